"""The first rows of a text table, split into cells so that its layout can be judged."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass

from propcache.api import cached_property

from ....core.errors import InputError
from ...cells import is_number, is_word, readings

WHITESPACE = " "
HEAD_LINES, HEAD_CHARACTERS = 400, 200_000
_LONGEST_HEAD, _LONGEST_PREFACE = 3_000_000, 60_000_000  # characters
_MISTYPED_NUMBER = re.compile(r"[+-]?[\d.,]++\w?[\d.,]*+")
_NO_READING = re.compile(r"[<>≤≥] ?(lo[dq]|[\d.,]+)|n\.?d\.?|bdl|fail(ed)?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    line: int  # where the row starts, from 0
    cells: list[str]

    @cached_property
    def has_number(self) -> bool:
        return any(map(is_number, self.cells))

    @cached_property
    def filled(self) -> int:
        """The width without empty cells at the end."""
        return next((at for at in range(len(self.cells), 0, -1) if self.cells[at - 1]), 0)

    def padded(self, width: int) -> list[str]:
        return (self.cells + [""] * width)[:width]

    def cell(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""

    def at(self, positions: list[int]) -> list[str]:
        return [self.cells[at] if at < len(self.cells) else "" for at in positions]


def head_of(opening: Iterable[str], above: int) -> list[str]:
    lines: list[str] = []
    characters = passed = 0
    for line in opening:
        if "\0" in line:
            raise InputError(
                f"line {len(lines) + 1} has a zero byte, as a binary file does; "
                "if it is UTF-16 text, choose the encoding utf-16-le or utf-16-be"
            )
        lines.append(line)
        if len(lines) <= above and (passed := passed + len(line)) < _LONGEST_PREFACE:
            continue
        if (characters := characters + len(line)) > _LONGEST_HEAD and len(lines) > above + 1:
            break
        if (len(lines) >= above + HEAD_LINES or characters > HEAD_CHARACTERS) and _has_data(lines):
            break
    return lines


def _has_data(lines: list[str]) -> bool:
    """Long blocks of comments must not use up the lines that the layout is judged on."""
    return sum(line.lstrip()[:1] not in "#%/" for line in lines[-100:]) > min(30, len(lines) // 2)


def split_rows(lines: list[str], separator: str) -> list[Row]:
    """The rows that are not empty."""
    if separator == WHITESPACE:
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, line = [], 0
    try:
        for cells in reader:
            if any(cells := list(map(str.strip, cells))):
                rows.append(Row(line, cells))
            line = reader.line_num
    except csv.Error:
        raise InputError(f"line {line + 1} has an endless cell; is a quote left open?") from None
    return rows


def is_name(cell: str) -> bool:
    return is_word(cell) and not (_MISTYPED_NUMBER.fullmatch(cell) or _NO_READING.fullmatch(cell))


def values_in(rows: list[Row], position: int) -> list[float]:
    return [value for row in rows for value in [*readings(row.cell(position)).values()][:1]]
