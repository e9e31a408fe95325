"""Working out from its first lines how a text table is laid out."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from ....engine.errors import InputError
from ...cells import CODE, is_word, readings
from .comments import MARK, comment_pattern, sparing_rows
from .header import Row, find_header
from .naming import lacks_row_name_heading, refuse_short_header, spaced_names

WHITESPACE = " "
_SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)  # a tie goes to the earlier one
_TRIAL_CHARACTERS = 12_000


@dataclass(frozen=True)
class Dialect:
    separator: str
    names: list[str]
    first_line: int  # of the data, from 0
    comment: re.Pattern[str]  # matches a whole comment line
    row_comment: re.Pattern[str] | None  # matches the first cell of a row that may be one
    sample: list[list[str]]  # the first rows of data, each as wide as `names`
    notes: tuple[str, ...]

    def holds_codes(self, position: int) -> bool:
        return any(CODE.fullmatch(row[position]) for row in self.sample)

    @cached_property
    def holds_text(self) -> list[bool]:
        return [
            2 * sum(map(is_word, cells)) > sum(bool(readings(cell)) for cell in cells)
            for cells in zip(*self.sample, strict=True)
        ]


def find_dialect(lines: list[str], header: bool | None, sheet: bool) -> Dialect:
    separator = "\t" if sheet else None
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\n?', lines[0], re.IGNORECASE):
        separator, lines = separator or declared[1], ["\n", *lines[1:]]
    comment = comment_pattern(lines, sheet)
    bare = ["\n" if comment.match(line) else line for line in lines]
    separator = separator or _likeliest_separator(bare)
    rows = _split(bare, separator)
    if not any(row.has_number for row in rows):
        raise InputError("no column holds numbers" if rows[2:] else "it has no rows of data")
    width = _usual_width(rows)
    numeric = _numeric_positions(rows, width)
    head, first = find_header(rows, width, numeric, header)
    body = rows[first:]
    if not body:
        raise InputError("it has no rows of data")
    delimited = separator != WHITESPACE and not sheet
    if head and lacks_row_name_heading(head, body, width, lines[body[0].line]):
        names = ["", *head.cells[: head.filled]]
    elif head and separator == WHITESPACE:
        names = spaced_names(head, lines[head.line], body, width)
    else:
        if delimited and first and header is not False:
            refuse_short_header(head or rows[first - 1], body[0], numeric)
        names = (
            head.cells[: head.filled]
            if head
            else _commented_names(lines, body[0], separator, width)
        )
    width = max(len(names), *(min(row.filled, width) for row in body))
    first_line, row_comment = body[0].line, None
    if delimited and 0 not in numeric:
        row_comment, comment = comment, sparing_rows(comment, separator, width)
        below_header = range(rows[first - 1].line + 1 if first else 0, first_line)
        spared = (n for n in below_header if bare[n] != lines[n] and not comment.match(lines[n]))
        first_line = next(spared, first_line)
    skipped_above = first > bool(head and names)
    return Dialect(
        separator,
        Row(0, names).padded(width),
        first_line,
        comment,
        row_comment,
        [row.padded(width) for row in body],
        (f"The data starts on line {first_line + 1}.",) if skipped_above else (),
    )


def _split(lines: list[str], separator: str) -> list[Row]:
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


def _usual_width(rows: list[Row]) -> int:
    """Later rows count for more, since titles and export details come first."""
    votes: Counter[int] = Counter()
    for weight, row in enumerate([row for row in rows if row.has_number] or rows, 5):
        votes[len(row.cells)] += weight
    return votes.most_common(1)[0][0]


def _likeliest_separator(lines: list[str]) -> str:
    trial, characters = [], 0
    for line in filter(str.strip, lines):
        trial.append(line)
        characters += len(line)
        if characters > _TRIAL_CHARACTERS and len(trial) > 80:
            break
    return max(_SEPARATORS, key=lambda separator: _merit(trial, separator))


def _merit(lines: list[str], separator: str) -> tuple[float, bool]:
    """The right separator leaves the most digits in whole numbers, under a header that fits."""
    try:
        rows = _split(lines, separator)
    except InputError:
        rows = []
    width = _usual_width(rows) if rows else 0
    body = [row for row in rows if len(row.cells) == width and row.has_number]
    if not body:
        return 0, False
    numbers = [cell for row in body for cell in row.cells if readings(cell)]
    # Cutting 1,05 in two leaves a leading zero behind.
    digits = sum(sum(map(str.isdigit, cell)) - 0.01 * bool(CODE.match(cell)) for cell in numbers)
    above = next((row.cells for row in reversed(rows) if row.line < body[0].line), [])
    if width > 1 and separator != WHITESPACE:
        digits *= 3 if len(above) == width else 1
    elif any(re.search(r"[,;\t|]", cell) for cell in above):
        digits /= 2
    elif above:
        digits += 0.001  # one heading over 1,5 means a decimal comma
    return digits, width > 1


def _numeric_positions(rows: list[Row], width: int) -> list[int]:
    body = [row.cells for row in rows if len(row.cells) == width and row.has_number][-60:]
    numbers = [sum(bool(readings(cell)) for cell in cells) for cells in zip(*body, strict=True)]
    words = [sum(map(is_word, cells)) for cells in zip(*body, strict=True)]
    numeric = [at for at in range(width) if numbers[at] >= max(1, words[at], max(numbers) / 4)]
    return numeric or [numbers.index(max(numbers))]


def _commented_names(lines: list[str], first: Row, separator: str, width: int) -> list[str]:
    """The names in a comment just above the data, as NumPy writes them."""
    line = lines[first.line - 1] if first.line else ""
    mark = MARK.match(line)
    rows = _split([line[mark.end() :]], separator) if mark else []
    return rows[0].cells if rows and len(rows[0].cells) == width and not rows[0].has_number else []
