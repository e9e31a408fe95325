"""Finding rows of totals, which are not points."""

import re

import numpy as np

from ..engine.progress import checkpoint
from .table import Column, Table

_OPENS_A_FOOTER = (
    r"(grand )?totals?|sums?|summe|gesamt|totaal|totale|somme|suma|means?|averages?|avg|mittelwert"
)
_FOOTER = re.compile(_OPENS_A_FOOTER, re.IGNORECASE)
_SUMMARY = re.compile(
    _OPENS_A_FOOTER + r"|(grand |sub-? ?)?totals?( .*)?|.* total|median|variance|count"
    r"|st(d|andard)?\.? ?(dev(iation)?|err(or)?)|std|sd|sem|cv ?%?|min(imum)?|max(imum)?",
    re.IGNORECASE,
)
_LAST_ROWS = 12
_ROUNDING = 0.3  # standard deviations by which a typed mean may be off
_LEAST_SUMMED = 4  # among fewer rows, one is too easily the sum of the others by chance


def find_totals(table: Table, numeric: list[Column]) -> list[int]:
    """Rows named as a summary at either end, and rows that add up those above them."""
    count = table.row_count
    worded = [column for column in table.columns if column.codes is not None]
    totals = _subtotals(worded, numeric)
    if count > 2 and _named_as_summary(worded, 0):
        totals.append(0)
    # Whatever stands below a total or a mean is more of the kind, by any name.
    tail = range(max(2, count // 2, count - _LAST_ROWS), count)
    footer = next((row for row in tail if _opens_a_footer(worded, numeric, row)), count)
    totals += [row for row in range(footer, count) if _has_number(numeric, row)]
    last = footer - 1
    # Notes may stand below the totals, and a mean below a sum.
    while last > max(1, count - _LAST_ROWS):
        if _named_as_summary(worded, last) or (
            last >= _LEAST_SUMMED and _adds_up(numeric, 0, last)
        ):
            totals.append(last)
        elif last not in totals and _has_number(numeric, last):
            break
        last -= 1
    return sorted(set(totals))


def _has_number(numeric: list[Column], row: int) -> bool:
    return any(np.isfinite(column.numbers[row]) for column in numeric)


def _named_as_summary(worded: list[Column], row: int, words: re.Pattern[str] = _SUMMARY) -> bool:
    """A word such as “average” that other rows carry too is the name of a class."""
    for column in worded:
        text = column.text(row)
        if column.codes is not None and text and words.fullmatch(text.strip(" :.")):
            namesakes = np.flatnonzero(column.texts == text)
            if np.isin(column.codes, namesakes).sum() == 1:
                return True
    return False


def _opens_a_footer(worded: list[Column], numeric: list[Column], row: int) -> bool:
    """The name alone may be a person's. Another summary must follow, or the numbers bear it out."""
    if not _named_as_summary(worded, row, _FOOTER):
        return False
    if row + 1 < len(worded[0].numbers) and _named_as_summary(worded, row + 1):
        return True
    matches = []
    for column in numeric:
        checkpoint()
        value, above = column.numbers[row], column.numbers[:row]
        if np.isfinite(value) and (above := above[np.isfinite(above)]).size:
            is_sum = abs(value - above.sum()) <= 1e-2 * abs(value)
            matches.append(is_sum or abs(value - above.mean()) <= _ROUNDING * above.std())
    return 2 * sum(matches) > len(matches)  # a counter or a count may be among them


def _subtotals(worded: list[Column], numeric: list[Column]) -> list[int]:
    rows: set[int] = set()
    for column in worded:
        if column.codes is not None and len(column.texts) < 100_000:
            named = [code for code, text in enumerate(column.texts) if "total" in text.lower()]
            if named:
                rows.update(np.flatnonzero(np.isin(column.codes, named))[:10_000].tolist())
    found, start = [], 0
    for row in sorted(rows):
        if _adds_up(numeric, start, row):
            found.append(row)
        start = row + 1
    return found


def _adds_up(numeric: list[Column], start: int, row: int) -> bool:
    """Whether some column holds its sum here, and each other one its sum, mean or next count."""
    evidence = False
    for column in numeric:
        checkpoint()
        value = column.numbers[row]
        if np.isfinite(value):
            above = column.numbers[start:row]
            total = np.sum(above, where=np.isfinite(above))
            if abs(value - total) > 1e-3 * abs(total) + 1e-9:
                mean = total / max(1, int(np.isfinite(above).sum()))
                counts_on = np.array_equal(
                    column.numbers[row - 3 : row + 1] - value, [-3, -2, -1, 0]
                )
                if counts_on or abs(value - mean) <= 5e-3 * abs(mean):
                    continue
                return False
            # Standing out from every row above rules out a match by chance, as in centred data.
            evidence = evidence or bool(np.any(above) and not (np.abs(above) >= abs(value)).any())
    return evidence
