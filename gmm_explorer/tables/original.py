"""A text table as its user wrote it, so that exports can give every cell back."""

import io
import tempfile
import threading
import weakref
from collections.abc import Iterator
from typing import IO

_IN_MEMORY = 1_000_000  # bytes
_BLOCK, _FEW_LINES = 1_000_000, 64_000
LOST = "\N{REPLACEMENT CHARACTER}"


def decoded(content: bytes) -> str:
    return _with_plain_ends(content).decode(errors="replace")


def _with_plain_ends(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n") if b"\r" in content else content


def whole_lines(file: IO[bytes], start: int, size: int, longest: int = -1) -> bytes:
    """A little over `size` bytes. Finding their end first spares a copy."""
    file.seek(start + size)
    size += len(file.readline(longest))
    file.seek(start)
    return file.read(size)


class Original:
    """The text in UTF-8 from its first line on. It is given out with line ends as "\\n".

    It lies in a private temporary file: in memory it would be several times the numbers' size, and
    the user's own file may change or go. Any number of threads may read it once it is written.
    """

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        self.size, self.has_losses = 0, False
        weakref.finalize(self, self._file.close)

    def append(self, content: bytes) -> None:
        """UTF-8."""
        if len(content) > _IN_MEMORY:
            self._file.rollover()
        self._file.seek(0, io.SEEK_END)
        self._file.write(content)
        self.size += len(content)
        self.has_losses |= b"\xef" in content and LOST.encode() in content

    def read(self, start: int, size: int) -> bytes:
        """As it was appended."""
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)

    def blocks(self, size: int = _BLOCK) -> Iterator[bytes]:
        """Of whole lines."""
        done = 0
        while True:
            with self._lock:
                block = whole_lines(self._file, done, size)
            if not block:
                return
            done += len(block)
            yield _with_plain_ends(block)

    def lines(self) -> Iterator[str]:
        """Each with its line end. The first is line 1 of `Table.lines`."""
        for block in self.blocks(_FEW_LINES):
            yield from io.StringIO(block.decode(errors="replace"), newline="\n")

    def write_to(self, file: IO[bytes]) -> None:
        for block in self.blocks():
            file.write(block)
