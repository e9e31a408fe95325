"""Numbers such as −999 that stand for “missing”."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.column_names import with_commas
from ..core.errors import InputError
from ..core.progress import checkpoint
from ..core.wording import listing
from ..engine.data.dataset import MissingCodes
from .cells import number_text
from .roles import holds_numbers
from .table import Column, Table

_USUAL = re.compile(
    r"-?(9{2,}(\.9+)?|9+[78]|7{2,}|8{2,}|3276[78]|214748364[78])|65535|-[1789]|-9\.9+|-200"
)
_FILL = 1e20  # and larger: what netCDF and its like write where there is no value
_MOST_AT_AN_END = 4


def guess_codes(table: Table, totals: Sequence[int]) -> MissingCodes:
    """A code stands apart from its column, and in more than one row of the table."""
    found: list[tuple[str, float]] = []
    rows: dict[float, set[int]] = defaultdict(set)
    for name, column in zip(table.names, table.columns, strict=True):
        checkpoint()
        exact = not totals and column.limits is None
        if exact and column.span and not any(map(_may_be_code, column.span)):
            continue
        if holds_numbers(column):
            values = np.delete(column.exact_numbers, totals) if totals else column.exact_numbers
            for code in _codes_apart(values):
                found.append((name, code))
                rows[code].update(np.flatnonzero(values == code)[:2].tolist())
    return tuple((name, code) for name, code in found if len(rows[code]) > 1)


def _is_usual(value: float) -> bool:
    # Seven digits, because −999.9 may have been stored in single precision.
    text = number_text(value) if value.is_integer() else f"{value:.7g}"
    return abs(value) >= _FILL or bool(_USUAL.fullmatch(text))


def _may_be_code(value: float) -> bool:
    return _is_usual(value) or (value <= -100 and value % 100 == 0)


def _codes_apart(values: Floats) -> list[float]:
    ends = (float(end.reduce(values, initial=np.nan)) for end in (np.fmin, np.fmax))
    if not any(map(_may_be_code, ends)):
        return []
    distinct = np.unique(values)
    distinct = distinct[np.isfinite(distinct)]
    below, above = _leading_codes(distinct), _leading_codes(distinct[::-1])
    # The most codes first: beside −998, −999 is not far from anything.
    for low in range(below, -1, -1):
        for high in range(above, -1, -1):
            rest = distinct[low : max(0, len(distinct) - high)]
            codes = [*distinct[:low].tolist(), *distinct[::-1][:high].tolist()]
            if len(rest) > 1 and all(_stands_apart(code, rest) for code in codes):
                return sorted(codes)
    return []


def _leading_codes(distinct: Floats) -> int:
    ends = distinct[:_MOST_AT_AN_END].tolist()
    return next((at for at, value in enumerate(ends) if not _may_be_code(value)), len(ends))


def _stands_apart(code: float, rest: Floats) -> bool:
    low, high = float(rest[0]), float(rest[-1])
    gap, span = max(low - code, code - high), high - low
    if code < 0 <= low and _is_usual(code):
        # Unless it is the scale's next step down, as in −1, 0, 1, 2.
        return gap > 1.5 * float(np.diff(rest[:1000]).min())
    if abs(code) < max(9, 2 * abs(low if code < low else high)):
        return False
    return gap > span * (10 if not _is_usual(code) else 2 if code > 0 else 1)


def checked_codes(table: Table, codes: MissingCodes) -> MissingCodes:
    """The user's codes, with their columns spelled as in the table."""
    for _, code in codes:
        if not np.isfinite(code):
            raise InputError(f"A code for “missing” must be a finite number, not {code}.")
    return tuple(
        dict.fromkeys(
            (None if name is None else table.names[table.position(name)], float(code))
            for name, code in codes
        )
    )


def codes_of(name: str, codes: MissingCodes) -> list[float]:
    return [code for column, code in codes if column in (None, name)]


def is_code(numbers: Floats, codes: Sequence[float]) -> Mask:
    found = np.zeros(len(numbers), bool)
    for code in codes:
        found |= numbers == code
        if not code.is_integer() or _FILL <= abs(code) < 3.403e38:
            with np.errstate(over="ignore"):
                found |= numbers == float(np.float32(code))
    return found


def blanked(column: Column, codes: Sequence[float]) -> Column:
    if not codes or not (missing := is_code(column.exact_numbers, codes)).any():
        return column
    texts = None if column.codes is None else np.where(missing, -1, column.codes)
    return Column(np.where(missing, np.nan, column.numbers), texts, column.texts, column.ordered)


def without_codes(table: Table, codes: MissingCodes) -> Table:
    """A copy in which the cells that hold a code are empty."""
    columns = []
    for name, column in zip(table.names, table.columns, strict=True):
        checkpoint()
        columns.append(blanked(column, codes_of(name, codes)))
    return replace(table, columns=tuple(columns))


def codes_text(table: Table, codes: MissingCodes) -> str:
    """As a user types them. A code names its columns if it is a value in some other."""
    cells = []
    for code in sorted({code for _, code in codes}):
        own = [name for name in table.names if code in codes_of(name, codes)]
        others = (c for name, c in zip(table.names, table.columns, strict=True) if name not in own)
        named = any(_holds(column, code) for column in others)
        cells += [f"{name}={number_text(code)}" for name in own] if named else [number_text(code)]
    return with_commas(cells)


def _holds(column: Column, code: float) -> bool:
    """The span spares a long table the pass, as codes mostly lie outside it."""
    low, high = column.span or (code, code)
    return bool(low <= code <= high and is_code(column.exact_numbers, [code]).any())


def code_places(table: Table, codes: MissingCodes, positions: Sequence[int]) -> dict[str, str]:
    """Each code that these columns hold, with their names and how often."""
    places: dict[float, list[str]] = defaultdict(list)
    for at in positions:
        for code in codes_of(table.names[at], codes):
            if count := np.count_nonzero(is_code(table.columns[at].exact_numbers, [code])):
                places[code].append(f"“{table.names[at]}” ({count:,})")
    return {number_text(code): listing(names) for code, names in places.items()}


def code_warnings(table: Table, codes: MissingCodes, positions: Sequence[int]) -> list[str]:
    places = code_places(table, codes, positions)
    return [f"Took {code} as missing in {names}." for code, names in places.items()]
