"""A text table as its user wrote it, so that exports can give every cell back."""

import io
import tempfile
import threading
import weakref
from collections.abc import Iterator
from typing import IO

_IN_MEMORY = 1_000_000  # bytes
_BLOCK = 1_000_000
LOST = "\N{REPLACEMENT CHARACTER}"


class Original:
    """The decoded text from its first line on, with line ends as "\\n".

    It lies in a private temporary file: in memory it would be several times the numbers' size, and
    the user's own file may change or go. Any number of threads may read it once it is written.
    """

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        self.has_losses = False
        weakref.finalize(self, self._file.close)

    def append(self, content: bytes) -> None:
        """UTF-8."""
        self._file.write(content)
        self.has_losses |= b"\xef" in content and LOST.encode() in content

    def blocks(self, size: int = _BLOCK) -> Iterator[bytes]:
        """Of whole lines, a little over `size` each."""
        done = 0
        while True:
            with self._lock:
                self._file.seek(done)
                block = self._file.read(size) + self._file.readline()
            if not block:
                return
            done += len(block)
            yield block

    def lines(self) -> Iterator[str]:
        """Each with its line end. The first is line 1 of `Table.lines`."""
        for block in self.blocks():
            yield from io.StringIO(block.decode(errors="replace"), newline="\n")

    def write_to(self, file: IO[bytes]) -> None:
        for block in self.blocks():
            file.write(block)
