"""A text as blocks of whole lines, which stay UTF-8 bytes unless something in them needs care."""

import io
from collections.abc import Iterable, Iterator
from itertools import count, islice

import numpy as np
from propcache.api import cached_property

from ....core.arrays import Integers
from ....core.progress import checkpoint
from ...original import Original, decoded

# For each byte: 0 in a word or number, 2 if no row begins with it for sure, else 1.
_SIGNS = bytes(2 if c in b"\r\n#%/`" else c < 128 and not chr(c).isalnum() for c in range(256))
_MOST_SIGNS = 50
_PIECE = 100_000  # bytes


def _begin_rows(codes: Integers, places: Integers) -> bool:
    """Whether from each place a letter or a digit comes before any comment mark or line end."""
    for _ in range(_MOST_SIGNS):
        signs = np.frombuffer(codes.take(places, mode="clip").tobytes().translate(_SIGNS), np.uint8)
        if (worst := signs.max(initial=0)) != 1:
            return not worst
        places = places.compress(signs.view(bool)) + 1
    return False


class Block:
    """Parsing it may show `ends` and `plain`, which spares looking for them."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self._codes = np.frombuffer(content, np.uint8)

    @cached_property
    def ends(self) -> int:
        """Of lines. Several times as fast as `bytes.count`."""
        return int(np.count_nonzero(self._codes == 10))

    @cached_property
    def plain(self) -> bool:
        """Whether every line is sure to be a row: none is empty, a comment or a rule."""
        codes, ends = self._codes, np.flatnonzero(self._codes[:-1] == 10)
        return _begin_rows(codes, np.zeros(1, int)) and _begin_rows(codes[1:], ends)

    @cached_property
    def text(self) -> str:
        return decoded(self.content)

    @property
    def is_open(self) -> bool:
        """Whether its last line has no end."""
        return not self.content.endswith(b"\n")

    @property
    def line_count(self) -> int:
        return self.ends + self.is_open

    def lines(self) -> Iterator[str]:
        return map(decoded, io.BytesIO(self.content))

    def pieces(self) -> Iterator["Block"]:
        """So that one empty line does not have a whole block gone through line by line."""
        start = 0
        while start < len(self.content):
            stop = self.content.find(b"\n", start + _PIECE) + 1 or len(self.content)
            yield Block(self.content[start:stop])
            start = stop

    def between(self, start: int, stop: int | None) -> "Block":
        """Of these lines, from 0."""
        first = self._place_of(start)
        content = self.content[first : None if stop is None else self._place_of(stop)]
        return self if len(content) == len(self.content) else Block(content)

    def _place_of(self, line: int) -> int:
        return sum(map(len, islice(io.BytesIO(self.content), max(0, line))))


class Blocks:
    """A text that is kept in an `Original` as it is read, so that it can be gone through again."""

    def __init__(self, contents: Iterable[bytes], size: int) -> None:
        """`size` is roughly that of all contents."""
        self.original, self.size = Original(), size
        self._unread, self._sizes = filter(None, contents), list[int]()
        self.first = Block(self._next() or b"\n")

    def _next(self) -> bytes:
        checkpoint()
        if content := next(self._unread, b""):
            self.original.append(content)
            self._sizes.append(len(content))
        return content

    def read_to_the_end(self) -> None:
        while self._next():
            pass

    def __iter__(self) -> Iterator[Block]:
        yield self.first
        offset = len(self.first.content)
        for at in count(1):
            known = at < len(self._sizes)
            content = self.original.read(offset, self._sizes[at]) if known else self._next()
            if not content:
                return
            checkpoint()
            yield Block(content)
            offset += len(content)

    def between(self, start: int, stop: int | None) -> Iterator[Block]:
        """Of these lines, from 0. It reports the progress."""
        line = done = 0
        for block in self:
            if stop is not None and line >= stop:
                return
            checkpoint(done / max(1, self.size))
            done += len(block.content)
            if line >= start and stop is None:
                yield block
                continue
            if (part := block.between(start - line, stop and stop - line)).content:
                yield part
            line += block.ends
