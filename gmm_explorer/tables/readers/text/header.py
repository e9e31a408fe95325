"""Telling the row of names from titles, export details, units and data."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from ...cells import is_word, readings
from ...table import AmbiguityError

_DEEPEST = 80  # rows
_MISTYPED_NUMBER = re.compile(r"[+-]?[\d.,]+\w?[\d.,]*")
_NO_READING = re.compile(r"[<>≤≥] ?(lo[dq]|[\d.,]+)|n\.?d\.?|bdl|fail(ed)?", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_MOST_DETAILS = 20  # rows above the header that look like data
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%°]|°[CF]|K|[pnµμumcdkMG]?(m|g|s|l|L|Hz|V|A|W|N|J|Pa|mol)[23²³]?|\w+/\w+[²³]?"
    r"|(?i:mins?|minutes?|secs?|seconds?|h|hrs?|hours?|days?|yrs?|years|in|inch(es)?|ft|lbs?|deg"
    r"|degrees|rad|px|ppm|db|units?|a\.u\.|usd|eur|\w*grams?|\w*met(er|re)s?|hertz"
    r"|deg ?[cf]|m?bar|psi|atm|torr|rpm|bpm|nm|kwh|k?cal|ohms?|lux|ppb|mmhg|sccm|mph|kph|pct)"
)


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


def find_header(
    rows: list[Row], width: int, numeric: list[int], header: bool | None
) -> tuple[Row | None, int]:
    """The row of names, if there is one, and the index of the first row of data."""
    headings = _headings(rows, width, numeric) if header is not False else []
    if headings:
        last = headings[-1]
        if last - 1 in headings and _holds_units(rows[last], numeric):
            return rows[last - 1], last + 1
        units_follow = any(_holds_units(row, numeric) for row in rows[last + 1 : last + 2])
        return rows[last], last + 1 + units_follow
    first = next(
        index
        for index, row in enumerate(rows)
        if any(map(readings, row.at(numeric))) and len(row.cells) > numeric[-1]
    )
    if header is None:
        header = _names_are_numbers(rows[first], rows[first + 1 : first + 200], numeric)
    return (rows[first], first + 1) if header else (None, first)


def _is_name(cell: str) -> bool:
    return is_word(cell) and not (_MISTYPED_NUMBER.fullmatch(cell) or _NO_READING.fullmatch(cell))


def _headings(rows: list[Row], width: int, numeric: list[int]) -> list[int]:
    """The rows above the data that have words where the data has numbers."""
    found: list[int] = []
    data_may_have_begun = False
    for index, row in enumerate(rows[:_DEEPEST]):
        cells = row.at(numeric)
        if any(map(readings, cells)):
            if len(row.cells) <= numeric[-1]:
                continue
            like_data = 0 not in numeric and not any(map(is_word, cells))
            # Such as “Samples,272” or “Range,0,10”.
            detail = row.filled <= 2 or not like_data or (not found and index < _MOST_DETAILS)
            if not (detail and is_word(row.cells[0])):
                break
            data_may_have_begun |= 0 not in numeric and (
                bool(found) if width == 2 else row.filled > 2
            )
            continue
        after_gap = index > 0 and row.line > rows[index - 1].line + 1
        fits = min(2, width) <= row.filled and len(row.cells) >= width - 1
        # A title split at its spaces is wider than the table; so is a header over empty columns.
        if row.filled > width and found:
            continue
        if (
            fits
            and (any(later.has_number for later in rows[index + 1 :]) or not data_may_have_begun)
            and (after_gap or not data_may_have_begun)
            and 2 * sum(map(_is_name if found else is_word, cells)) >= len(cells)
            and not _repeats_a_label(row, rows[index + 1 : index + 200], numeric)
        ):
            found.append(index)
    return found


def _repeats_a_label(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """A class that comes again further down, or s1 above s2, marks a row of data with a typo."""
    return any(
        _DIGITS.sub("0", other.at([at])[0]) == _DIGITS.sub("0", cell) and other.has_number
        for at, cell in enumerate(row.cells)
        if at not in numeric and is_word(cell)
        for other in below
    )


def _holds_units(row: Row, numeric: list[int]) -> bool:
    cells = [cell for cell in row.at(numeric) if cell]
    if any(map(readings, cells)) or not any(map(_is_name, cells)):
        return False
    units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells)
    repeats = len(set(cells)) < len(cells)
    return repeats or units == len(cells) or (len(cells) > 2 and 2 * units >= len(cells))


def _names_are_numbers(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """Whether a first row such as “0,1,2”, “id,400,410” or “country,2019,2020” holds names."""
    if below and row.cells == ["", *map(str, range(len(row.cells) - 1))] and row.cells[1:]:
        return all(other.cells[0] for other in below)  # pandas, with its index
    names = _names_by_pattern(row, below, numeric)
    if not names and _stands_apart(row, below, numeric):
        raise _ambiguity(row)
    return names


def _stands_apart(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """Whether the row rises, as wavelengths do, and lies far outside every one of its columns."""

    def values(rows: list[Row], at: int) -> list[float]:
        return [value for other in rows for value in [*readings(other.at([at])[0]).values()][:1]]

    own = [value for at in numeric for value in values([row], at)]
    counts = own == list(range(len(own)))
    if len(below) < 10 or len(own) < len(numeric) or not (counts or own[1:]):
        return False
    for at, value in zip(numeric, own, strict=True):
        column = values(below, at) or [value]
        margin = (max(column) - min(column)) * (0.25 if counts else 1)
        if min(column) - margin <= value <= max(column) + margin:
            return False
    return all(first < second for first, second in pairwise(own))


def _names_by_pattern(row: Row, below: list[Row], numeric: list[int]) -> bool:
    cells = row.at(numeric)
    whole = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    steps = {second - first for first, second in pairwise(whole)}
    if not below or len(whole) < sum(bool(readings(cell)) for cell in cells):
        return False
    if min(steps, default=1) <= 0:
        return False
    if any(map(_is_name, cells)):
        return True
    counted = [at for at in numeric if row.at([at])[0].isdecimal()]
    fractions = any(
        not cell.lstrip("-").isdecimal()
        for other in below
        for cell in other.at(counted)
        if readings(cell)
    )
    if whole == list(range(len(whole))) and len(whole) > 1 and fractions:
        return True  # pandas numbers the columns of an array
    named = any(map(_is_name, row.cells)) and not _repeats_a_label(row, below, numeric)
    years = 1900 <= whole[0] <= whole[-1] <= 2100
    if len(steps) == 1 and (years or (fractions and len(whole) + named > 2)):
        raise _ambiguity(row)
    return False


def _ambiguity(row: Row) -> AmbiguityError:
    return AmbiguityError(
        f"line {row.line + 1} ({', '.join(row.cells[:4])}) could be column names or data.",
        "Say which with --header yes or --header no.",
        "header",
        {"Column names": True, "Data": False},
    )
