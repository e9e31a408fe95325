"""From bytes to text: the encoding, and word of any bytes that do not follow it."""

from collections.abc import Iterator
from pathlib import Path

from ...original import LOST, Original

_SAMPLE_BYTES = 65_536
LIKELY_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]


def guess_encoding(path: Path) -> str:
    with path.open("rb") as raw:
        blocks = iter(lambda: raw.read(_SAMPLE_BYTES), b"")
        # Plain ASCII says nothing about the encoding, so the first other block is the sample.
        sample = next((b for b in blocks if not b.isascii() or b"\0" in b), None)
        if sample is None:
            return "utf-8"
        sample += raw.readline() if b"\0" not in sample else b""
    from bs4 import UnicodeDammit

    return str(UnicodeDammit(sample, user_encodings=LIKELY_ENCODINGS).original_encoding)


def loss_notes(original: Original, encoding: str) -> Iterator[str]:
    """Names the first line with a replacement character."""
    if original.has_losses:
        line = next(at for at, text in enumerate(original.lines(), 1) if LOST in text)
        yield (
            f"From line {line} on, “{LOST}” stands for bytes that could not be read as "
            f"text. If the file is not in {encoding}, choose its encoding."
        )
