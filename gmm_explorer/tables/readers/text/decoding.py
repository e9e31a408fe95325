"""From a file to UTF-8: its encoding, and word of any bytes that do not follow it."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import numpy as np

from ....core.progress import checkpoint
from ...original import LOST, Original, whole_lines

BLOCK_BYTES = 2_000_000  # more would leave the processor's cache; less costs time in calling pandas
LIKELY_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
_LONGEST_LINE = 60_000_000
_SAMPLE_BYTES = 65_536


class TextFile:
    """Gives blocks of whole lines. What is sound UTF-8 already is passed on as it is."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self._path = path
        self._encoding = encoding and codecs.lookup(encoding).name

    @property
    def encoding(self) -> str:
        """A guess is final only once all is read, since plain ASCII says nothing."""
        return self._encoding or "utf-8"

    def __iter__(self) -> Iterator[bytes]:
        done = 0
        with self._path.open("rb") as raw:
            while block := whole_lines(raw, done, BLOCK_BYTES, _LONGEST_LINE):
                ascii_only = block.isascii()
                if not self._encoding and (not ascii_only or b"\0" in block):
                    self._encoding = _guess_encoding(block)
                if self.encoding != "utf-8" or _has_bare_returns(block):
                    break
                if not (ascii_only or _is_utf8(block)):
                    break
                yield block if done else block.removeprefix(codecs.BOM_UTF8)
                done += len(block)
            raw.seek(done)
            while not self._encoding and (block := raw.read(_SAMPLE_BYTES) + raw.readline(1000)):
                checkpoint()
                if not block.isascii():
                    self._encoding = _guess_encoding(block)
            raw.seek(done)
            stream = io.TextIOWrapper(raw, self.encoding, "replace")
            yield from encoded(stream, opening=not done)


def encoded(stream: TextIO, opening: bool = True) -> Iterator[bytes]:
    while block := stream.read(BLOCK_BYTES):
        block += stream.readline(_LONGEST_LINE)
        yield (block.removeprefix("\ufeff") if opening else block).encode(errors="replace")
        opening = False


def _guess_encoding(block: bytes) -> str:
    """By its first stretch that is not plain ASCII."""
    raw = io.BytesIO(block)
    stretches = iter(lambda: raw.read(_SAMPLE_BYTES), b"")
    sample = next(b for b in stretches if not b.isascii() or b"\0" in b)
    # The sample must not end within a character.
    sample = sample[: len(sample) // 4 * 4 or None] if b"\0" in sample else sample + raw.readline()
    from bs4 import UnicodeDammit

    guess = UnicodeDammit(sample, user_encodings=LIKELY_ENCODINGS).original_encoding
    return codecs.lookup(str(guess)).name


def _is_utf8(block: bytes) -> bool:
    try:
        block.decode()
    except UnicodeError:
        return False
    return True


def _has_bare_returns(block: bytes) -> bool:
    """The line ends of old Macs."""
    if b"\r" not in block:
        return False
    codes = np.frombuffer(block, np.uint8)
    return block.endswith(b"\r") or bool(((codes[:-1] == 13) > (codes[1:] == 10)).any())


def loss_notes(original: Original, encoding: str) -> Iterator[str]:
    """Names the first line with a replacement character."""
    if original.has_losses:
        line = next(at for at, text in enumerate(original.lines(), 1) if LOST in text)
        yield (
            f"From line {line} on, “{LOST}” stands for bytes that could not be read as "
            f"text. If the file is not in {encoding}, choose its encoding."
        )
