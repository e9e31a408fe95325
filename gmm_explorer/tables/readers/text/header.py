"""Telling the row of names from titles, export details, units and data."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from ...cells import is_missing, is_number, is_word, readings
from ...table import AmbiguityError
from .annotations import annotates, is_prose, is_unit, numbers_the_columns
from .rows import Row, is_name, values_in

_DEEPEST = 80  # rows
_DIGITS = re.compile(r"\d+")
_LEAST_SHUFFLED = 10  # fewer ratings may all differ by chance
_MOST_DETAILS = 20  # rows above the header that look like data


def find_header(
    rows: list[Row], width: int, numeric: list[int], header: bool | None, spaced: bool
) -> tuple[Row | None, int]:
    """The row of names, if there is one, and the index of the first row of data."""
    prose = _prose(rows, width, numeric) if spaced else set()
    headings = _headings(rows, width, numeric, prose) if header is not False else []
    if header is not False and (at := _numbered_heading(rows, headings, numeric)) is not None:
        return rows[at], first_below(rows, at, numeric)
    if headings:
        top = last = headings[-1]
        while top - 1 in headings and annotates(rows[top], rows[top - 1], numeric):
            top -= 1
        return _best_named(rows, top, numeric), first_below(rows, last, numeric)
    filled = [
        index
        for index, row in enumerate(rows)
        if any(map(readings, row.at(numeric))) and len(row.cells) > numeric[-1]
    ]
    first = next((index for index in filled if index not in prose), filled[0])
    if header is None:
        header = _names_are_numbers(rows[first], rows[first + 1 : first + 200], numeric)
    return (rows[first], first_below(rows, first, numeric)) if header else (None, first)


def heads(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """Whether the row's cells differ in kind from the columns below it."""
    if row.has_number:
        return _numbers_are_names(row, below, numeric)
    cells = row.at([at for at in numeric if at] or numeric)
    return all(map(is_name, cells)) and not _repeats_a_label(row, below, numeric)


def _best_named(rows: list[Row], top: int, numeric: list[int]) -> Row:
    """A heading of units or with gaps gives way to one just above it that names more columns."""

    def names(row: Row) -> int:
        return len({cell for cell in row.at(numeric) if is_name(cell) and not is_unit(cell)})

    cells = rows[top].at(numeric)
    if len(set(cells)) == len(cells) or 3 * sum(not c or is_unit(c) for c in cells) < len(cells):
        return rows[top]
    near = rows[max(0, top - 3) : top][::-1]
    return max([rows[top], *(r for r in near if 2 * names(r) >= len(numeric))], key=names)


def _numbered_heading(rows: list[Row], headings: list[int], numeric: list[int]) -> int | None:
    """The first row full of numbers, if they are names, and no row above it has a name for each."""
    for index, row in enumerate(rows[:_DEEPEST]):
        if 2 * sum(bool(readings(cell)) for cell in row.at(numeric)) > len(numeric):
            above = (rows[at].at(numeric) for at in headings if at < index)
            if any(all(cells) and len(set(cells)) * 2 > len(cells) for cells in above):
                return None
            return index if _numbers_are_names(row, rows[index + 1 :][:60], numeric) else None
    return None


def _prose(rows: list[Row], width: int, numeric: list[int]) -> set[int]:
    """Sentences and titles, which spaces split as they do the table."""
    found = set()
    for index, (row, below) in enumerate(pairwise(rows[:_DEEPEST])):
        adjoins = below.line == row.line + 1
        if adjoins and len(row.cells) == width and all(map(readings, below.at(numeric))):
            continue  # “id from to”
        title = not adjoins and len(row.cells) < width and not row.has_number
        if title or is_prose(row, width, numeric):
            found.add(index)
    return found


def first_below(rows: list[Row], heading: int, numeric: list[int]) -> int:
    """The index of the first row of data below a heading and all that annotates it."""
    first = heading + 1
    while first < len(rows) and (
        (
            annotates(rows[first], rows[first - 1], numeric)
            and not _is_labelled(rows, first, numeric)
        )
        or numbers_the_columns(rows[first], rows[first + 1 : first + 200], numeric)
    ):
        first += 1
    return first


def _is_labelled(rows: list[Row], index: int, numeric: list[int]) -> bool:
    return _repeats_a_label(rows[index], rows[index + 1 : index + 200], numeric)


def _headings(rows: list[Row], width: int, numeric: list[int], prose: set[int]) -> list[int]:
    """The rows above the data that have words where the data has numbers."""
    found: list[int] = []
    data_may_have_begun = False
    for index, row in enumerate(rows[:_DEEPEST]):
        if index in prose:
            continue
        if found and numbers_the_columns(row, rows[index + 1 :], numeric):
            break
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
                bool(found) if width == 2 else 2 < row.filled <= width and _is_numbered(cells)
            )
            continue
        after_gap = index > 0 and row.line > rows[index - 1].line + 1
        fits = min(2, width) <= row.filled and len(row.cells) >= width - 1
        # A title split at its spaces is wider than the table; so is a header over empty columns.
        if row.filled > width and found and not after_gap:
            continue
        if (
            fits
            and (any(later.has_number for later in rows[index + 1 :]) or not data_may_have_begun)
            and (after_gap or not data_may_have_begun)
            and 2 * sum(map(is_name if found else is_word, cells)) >= len(cells)
            and not _is_labelled(rows, index, numeric)
        ):
            found.append(index)
    return found


def _is_numbered(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) >= sum(map(is_name, cells))


def _repeats_a_label(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """A class that comes again further down, or s1 above s2, marks a row of data with a typo.

    A column may also be named after one of its levels, so words that their columns lack count too.
    """
    rows = [other.cells for other in below if other.has_number]
    repeats, strangers = 0, set()
    for at, (cell, *others) in enumerate(zip_longest(row.cells, *rows, fillvalue="")):
        if not is_word(cell):
            continue
        # Among numbers only the very word counts, as the worded end of a scale does.
        numbered = at not in numeric and _DIGITS.search(cell)
        if cell in others or (
            numbered and _DIGITS.sub("0", cell) in (_DIGITS.sub("0", other) for other in others)
        ):
            repeats += 1
        elif is_name(cell) and (at in numeric or 3 * len(set(others)) <= len(others)):
            strangers.add(cell)
    return repeats > 0 and len(strangers) < 2 + repeats // 2


def _names_are_numbers(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """Whether a first row such as “0,1,2”, “id,400,410” or “country,2019,2020” holds names."""
    if below and row.cells == ["", *map(str, range(len(row.cells) - 1))] and row.cells[1:]:
        return all(other.cells[0] for other in below)  # pandas, with its index
    if numbers_the_columns(row, below, numeric) or _numbers_are_names(row, below[:60], numeric):
        return True
    names = _names_by_pattern(row, below, numeric)
    if not names and _stands_apart(row, below, numeric):
        raise _ambiguity(row)
    return names


def _numbers_are_names(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """Whether numbers, such as years, samples or doses, follow a name or an empty corner.

    It takes an order that the rows below lack, or cells of a kind that their columns lack.
    """
    places = [at for at, cell in enumerate(row.cells) if readings(cell)]
    own = [value for at in places for value in values_in([row], at)]
    if not below or not own or 2 * len(set(own)) < len(own):
        return False
    ends = [at for at in (0, len(row.cells) - 1) if not row.cells[at]]
    corner = any(
        all(is_word(c) or (c and not at) for o in below for c in o.at([at])) for at in ends
    )
    if not (corner or any(map(is_name, row.cells))) or _repeats_a_label(row, below, numeric):
        return False
    odd = corner + sum(_is_odd(cell, below, at) for at, cell in enumerate(row.cells) if cell)
    order = _order(own, places)
    if len(set(own)) < len(own) or any(value % 1 or value < 0 for value in own):
        # Less usual as names, so the name before them must stand out too.
        named = corner or any(_is_odd(c, below, at) for at, c in enumerate(row.cells) if is_name(c))
        if not (named and own == sorted(own) and len(below) >= 10):
            return False
    others = ([v for at in places for v in values_in([other], at)] for other in below)
    if 20 * sum(len(v) > 2 and _order(v) >= order for v in others) > len(below):
        order = 0
    if all(_kind(row.cells[at]) == "year" for at in places) and 2 * odd >= len(own):
        if len(own) > 2 or (own[1:] and abs(own[1] - own[0]) in (1, 5, 10)):
            return bool(_order(own))
        if not own[1:] and len(below) >= 10:
            return odd > 1 or all(value % 1 for value in values_in(below[:3], places[0]))
    if len(own) > 2 and len(own) + odd >= (math.inf, 7, 4)[order]:
        return True
    return len(own) > 2 and len(below) >= 10 and odd >= max(3, row.filled / 3)


def _order(values: list[float], places: Sequence[int] = ()) -> int:
    """2 for even steps, 1 if they only rise or only fall or are a shuffled numbering, else 0."""
    steps = _steps(values, places)
    if steps and (min(steps) > 0 or max(steps) < 0):
        return 1 + (len(steps) == 1)
    return int(len(values) >= _LEAST_SHUFFLED and _steps(sorted(values), ()) == {1})


def _steps(values: Sequence[float], places: Sequence[int]) -> set[float]:
    """A blank cell between two may stand for a step, or for none."""
    steps = [second - first for first, second in pairwise(values)]
    spread = {
        round(step / (b - a), 9) for step, (a, b) in zip(steps, pairwise(places), strict=False)
    }
    return spread if len(spread) == 1 else {round(step, 9) for step in steps}


def _kind(cell: str) -> str:
    for value in readings(cell).values():
        return "fraction" if value % 1 else "year" if 1800 <= value < 2100 else "whole"
    return "code" if _DIGITS.search(cell) or cell.isupper() else "word"


def _is_odd(cell: str, below: list[Row], at: int) -> bool:
    """Whether hardly a cell of its column is of its kind, or is the same where words recur."""
    column = [text for other in below if not is_missing(text := other.cell(at))]
    if is_word(cell) and 0 < 3 * len(set(column)) <= len(column):
        return cell not in column
    return 10 * list(map(_kind, column)).count(_kind(cell)) < len(column)


def _stands_apart(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """Whether the row rises, as wavelengths do, and lies far outside every one of its columns."""
    own = [value for at in numeric for value in values_in([row], at)]
    counts = own == list(range(len(own)))
    if len(below) < 10 or len(own) < len(numeric) or not (counts or own[1:]):
        return False
    for at, value in zip(numeric, own, strict=True):
        column = values_in(below, at) or [value]
        margin = (max(column) - min(column)) * (0.25 if counts else 1)
        if min(column) - margin <= value <= max(column) + margin:
            return False
    return all(first < second for first, second in pairwise(own))


def _names_by_pattern(row: Row, below: list[Row], numeric: list[int]) -> bool:
    cells = row.at(numeric)
    counted = [at for at in numeric if row.cell(at).isdecimal() and len(row.cell(at)) < 10]
    whole = list(map(int, row.at(counted)))
    steps = _steps(whole, counted)
    if not below or len(whole) < sum(bool(readings(cell)) for cell in cells):
        return False
    if min(steps, default=1) <= 0:
        return False
    if any(map(is_name, cells)):
        return True
    fractions = any(
        not cell.lstrip("-").isdecimal()
        for other in below
        for cell in other.at(counted)
        if readings(cell)
    )
    if whole[:1] == [0] and steps == {1} and fractions:
        return True  # pandas numbers the columns of an array
    named = any(map(is_name, row.cells)) and not _repeats_a_label(row, below, numeric)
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
