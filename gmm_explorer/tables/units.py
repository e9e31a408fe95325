"""Columns whose cells are written with one unit or currency, such as “9 cm” or “R 9.50”."""

import re
from dataclasses import replace

import numpy as np

from ..core.wording import listing
from .cells import is_missing, readings
from .samples import LONGEST_SCALE
from .table import Column, Table

_MEASURED = re.compile(
    r"(?P<figure>.{0,30}\d)\s?(?P<unit>(?<=\s)[^\W\d]{2,12}|[kcmµn]?m[²³]?|[kmµ]?g|[mµ]?[lL]|in|ft|mi|lbs?|oz|ms|sec|min|h|hrs?|days"
    r"|°[CF]?|km/h|m/s|mph|[kM]?Hz|k?Wh?|m?V|[hk]?Pa|mmHg|bpm|kcal|ppm|[kKMG]B)"
)
# Without the cents, it would be a code such as NGC 224.
_PRICED = re.compile(
    r"(?P<unit>[A-Z][A-Za-z]{0,3}[./]{0,2})\s?(?P<figure>\d[\d.,' ]{0,30}[.,]\d\d)"
)


def with_units_read(table: Table) -> Table:
    """Only a whole column can tell: in “9 cm” beside “2 m”, the numbers alone would mislead."""
    columns, said = list(table.columns), []
    for at, name in enumerate(table.names):
        if read := _measured(columns[at], table.read_as.decimal):
            columns[at] = read[0]
            said.append(f"“{name}” ({read[1]})")
    if not said:
        return table
    notes = (*table.notes, f"Read without their units: {listing(said)}.")
    return replace(table, columns=tuple(columns), notes=notes)


def _measured(column: Column, decimal: str | None) -> tuple[Column, str] | None:
    if column.codes is None:
        return None
    unit, figures = "", dict[int, str]()
    for at, text in enumerate(column.texts):
        if is_missing(text):
            continue
        parts = _MEASURED.fullmatch(text.strip()) or _PRICED.fullmatch(text.strip())
        if not parts or unit not in ("", parts["unit"]) or not readings(parts["figure"]):
            return None
        figures[at], unit = parts["figure"], parts["unit"]
    # A few values that recur, as doses do, are levels.
    if column.number_count or len({*figures.values()}) <= min(LONGEST_SCALE, len(column.codes) / 2):
        return None
    options = list(map(readings, figures.values()))
    marks = [mark for mark in ".," if all(mark in own for own in options)]
    if marks[1:] and decimal != "," and any("," in figure for figure in figures.values()):
        return None  # 1,234 may be either
    if not marks:
        return None
    mark = decimal if decimal in marks else marks[0]
    numbers = np.full(len(column.texts) + 1, np.nan)
    numbers[list(figures)] = [own[mark] for own in options]
    return Column(numbers[column.codes], column.codes, column.texts), unit
