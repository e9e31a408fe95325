"""The layout of a table of words, such as a questionnaire, where no numbers show the way."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from ....core.errors import InputError
from .rows import WHITESPACE, Row, split_rows

_PLAIN_NUMBERS = re.compile(r"(?:^|[,;\t])[-+\d.]+[,;\t]|[,;\t][-+\d.]+$")
_TRIAL_ROWS = 60
_LEAST_SURE = 3  # columns, in which only a heading would be unlike every other cell


def separator_of_words(lines: list[str], separators: Sequence[str]) -> str | None:
    """The one that cuts the last lines into even rows of recurring words, if few have numbers."""
    found: dict[str, int] = {}
    if _ends_in_numbers(lines):
        return None
    for separator in separators:
        try:
            rows = split_rows(lines, separator)[-_TRIAL_ROWS:]
        except InputError:
            continue
        width = usual_width(rows) if rows else 0
        even = [row for row in rows if len(row.cells) == width]
        if len(even) < (1 if separator == WHITESPACE else 0.7) * len(rows) or not even:
            continue
        numbered, recurring = sum(row.has_number for row in even), len(_recurring(even, width))
        if width > 1 and 2 * numbered >= len(even) and separator != WHITESPACE:
            return None
        if 2 * numbered < len(even) and 2 * recurring > (width if numbered else 0):
            found[separator] = width
        if found.get(separator, 0) > 1:
            return separator
    # One column, unless some separator finds numbers in it.
    alone = found and not any(map(str.isdigit, "".join(lines[-_TRIAL_ROWS:][1:])))
    return next(iter(found)) if alone else None


def _ends_in_numbers(lines: list[str]) -> bool:
    """Spares a table of numbers the trials."""
    return bool(lines[-10:]) and all(_PLAIN_NUMBERS.search(line) for line in lines[-10:])


def usual_width(rows: list[Row]) -> int:
    return Counter(len(row.cells) for row in rows[-_TRIAL_ROWS:]).most_common(1)[0][0]


def header_of_words(rows: list[Row], width: int, header: bool | None) -> tuple[Row | None, int]:
    """The row of names, if there is one, and the index of the first row of data."""
    positions = _recurring(rows[-_TRIAL_ROWS:], width)

    def answers(index: int, spelt: Callable[[str], str] = str.casefold) -> int:
        below = rows[index + 1 :]
        return sum(
            any(spelt(cell) == spelt(row.cell(at)) for row in below)
            for at, cell in zip(positions, rows[index].at(positions), strict=True)
            if cell
        )

    full = (at for at, row in enumerate(rows) if 2 * sum(map(bool, row.cells)) > width)
    top = next((at for at in full if len(rows[at].cells) >= width - 1), 0)
    top = next((at for at in range(top) if answers(at)), top)
    unnamed = header is None and 2 * answers(top) >= max(1, sum(map(bool, rows[top].at(positions))))
    if unnamed and not answers(top, str):  # the columns A, B and C may have the levels a, b and c
        unnamed = len(set(rows[top].cells)) < len(rows[top].cells)
    first = top if header is False or unnamed else top + 1
    # Survey tools put the questions below the names.
    while len(positions) >= _LEAST_SURE and len(rows) - first > 20 and first < top + 3:
        if answers(first) or not all(rows[first].at(positions)):
            break
        first += 1
    return None if header is False or unnamed else rows[top], first


def _recurring(rows: list[Row], width: int) -> list[int]:
    columns = zip(*(row.padded(width) for row in rows), strict=True)
    answers = ([cell.casefold() for cell in cells if cell] for cells in columns)
    return [at for at, cells in enumerate(answers) if 0 < 2 * len(set(cells)) <= len(cells) + 1]
