"""Finding rows of totals, which are not points."""

import re

import numpy as np

from .table import Column, Table

_SUMMARY = re.compile(
    r"(grand |sub-? ?)?totals?( .*)?|.* total|sums?|summe|gesamt|totaal|totale|somme|suma"
    r"|means?|averages?|avg|median|mittelwert|std(\.? ?dev)?|sd|stdev|min|max|count",
    re.IGNORECASE,
)
_LAST_ROWS = 8
_LEAST_SUMMED = 4  # among fewer rows, one is too easily the sum of the others by chance


def find_totals(table: Table, numeric: list[Column]) -> list[int]:
    """Rows named as a summary at either end, and rows that add up those above them."""
    count = table.row_count
    worded = [column for column in table.columns if column.codes is not None]
    totals = _subtotals(worded, numeric)
    if count > 2 and _named_as_summary(worded, 0):
        totals.append(0)
    last = count - 1
    # Notes may stand below the totals, and a mean below a sum.
    while last > max(1, count - _LAST_ROWS):
        if _named_as_summary(worded, last) or (
            last >= _LEAST_SUMMED and _adds_up(numeric, 0, last)
        ):
            totals.append(last)
        elif last not in totals and any(np.isfinite(column.numbers[last]) for column in numeric):
            break
        last -= 1
    return sorted(set(totals))


def _is_summary(text: str | None) -> bool:
    return bool(text and _SUMMARY.fullmatch(text.strip(" :.")))


def _named_as_summary(worded: list[Column], row: int) -> bool:
    """A word such as “average” that other rows carry too is the name of a class."""
    for column in worded:
        if column.codes is not None and _is_summary(text := column.text(row)):
            namesakes = np.flatnonzero(column.texts == text)
            if np.isin(column.codes, namesakes).sum() == 1:
                return True
    return False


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
    evidence = False
    for column in numeric:
        value = column.numbers[row]
        if np.isfinite(value):
            above = column.numbers[start:row]
            total = np.sum(above, where=np.isfinite(above))
            if abs(value - total) > 1e-3 * abs(total) + 1e-9:
                return False
            # Standing out from every row above rules out a match by chance, as in centred data.
            evidence = evidence or bool(np.any(above) and not (np.abs(above) >= abs(value)).any())
    return evidence
