"""The first rows of a text table, split into cells so that its layout can be judged."""

import csv
import io
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....core.errors import InputError
from ...cells import is_word, readings

WHITESPACE = " "
HEAD_LINES, HEAD_CHARACTERS = 400, 200_000
# For each byte: 0 in a word or number, 2 if no row begins with it for sure, else 1.
_SIGNS = np.array(
    [2 if c in b"\n#%/`" else c < 128 and not chr(c).isalnum() for c in range(256)], np.uint8
)
_MISTYPED_NUMBER = re.compile(r"[+-]?[\d.,]++\w?[\d.,]*+")
_NO_READING = re.compile(r"[<>≤≥] ?(lo[dq]|[\d.,]+)|n\.?d\.?|bdl|fail(ed)?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    line: int  # where the row starts, from 0
    cells: list[str]

    @cached_property
    def has_number(self) -> bool:
        return any(map(readings, self.cells))

    @cached_property
    def filled(self) -> int:
        """The width without empty cells at the end."""
        return max((at for at, cell in enumerate(self.cells, 1) if cell), default=0)

    def padded(self, width: int) -> list[str]:
        return (self.cells + [""] * width)[:width]

    def at(self, positions: list[int]) -> list[str]:
        return [self.cells[at] if at < len(self.cells) else "" for at in positions]


def head_of(opening: str, above: int) -> list[str]:
    lines: list[str] = []
    characters = 0
    for line in io.StringIO(opening):
        if "\0" in line:
            raise InputError(
                f"line {len(lines) + 1} has a zero byte, as a binary file does; "
                "if it is UTF-16 text, choose the encoding utf-16-le or utf-16-be"
            )
        lines.append(line)
        if len(lines) <= above:
            continue
        characters += len(line)
        if (len(lines) >= above + HEAD_LINES or characters > HEAD_CHARACTERS) and _has_data(lines):
            break
    return lines


def _has_data(lines: list[str]) -> bool:
    """Long blocks of comments must not use up the lines that the layout is judged on."""
    return sum(line.lstrip()[:1] not in "#%/" for line in lines[-100:]) > min(30, len(lines) // 2)


def line_ends(content: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(content, np.uint8) == 10))


def is_plain(content: bytes) -> bool:
    """Whether every line is sure to be a row.

    An empty line, a comment or a rule shows in its first two bytes. NumPy finds those several
    times as fast as a search of the text does.
    """
    codes = np.frombuffer(b"\n" + content, np.uint8)
    ends = np.flatnonzero(codes[:-1] == 10)
    signs = _SIGNS.take(codes[1:].take(ends))
    seconds = codes.take(ends.compress(signs) + 2, mode="clip")
    return bool(signs.max(initial=0) < 2 and not _SIGNS.take(seconds).any())


def split_rows(lines: list[str], separator: str) -> list[Row]:
    """The rows that are not empty."""
    if separator == WHITESPACE:
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, line = [], 0
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                rows.append(Row(line, cells))
            line = reader.line_num
    except csv.Error:
        raise InputError(f"line {line + 1} has an endless cell; is a quote left open?") from None
    return rows


def is_name(cell: str) -> bool:
    return is_word(cell) and not (_MISTYPED_NUMBER.fullmatch(cell) or _NO_READING.fullmatch(cell))


def values_in(rows: list[Row], position: int) -> list[float]:
    return [value for row in rows for value in [*readings(row.at([position])[0]).values()][:1]]
