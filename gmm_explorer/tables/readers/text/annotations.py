"""Rows near the header that hold neither names nor data: units, questions, numbers of columns."""

import re

from ...cells import is_word, readings
from .rows import Row, is_name, values_in

_UNIT = re.compile(
    r"[(\[].*[)\]]|[-%°]|°[CF]|K|[pnµμumcdkMG]?(m|g|s|l|L|Hz|V|A|W|N|J|Pa|mol)[23²³]?"
    r"|\w+/\w+(\^?[23²³])?"
    r"|(?i:mins?|minutes?|secs?|seconds?|h|hrs?|hours?|days?|yrs?|years|in|inch(es)?|ft|lbs?|deg"
    r"|degrees|rad|px|ppm|db|units?|a\.u\.|usd|eur|\w*grams?|\w*met(er|re)s?|hertz|\w*volts?"
    r"|deg ?[cf]|m?bar|psi|atm|torr|rpm|bpm|nm|kwh|k?cal|ohms?|lux|ppb|mmhg|sccm|mph|kph|pct"
    r"|mag|mas|arc(sec|min)|[km]?pc|m?jy|percent|celsius|kelvin|unitless)"
)
# A column's type, how a logger sampled it, or a survey tool's key for it.
_TAG = re.compile(
    r"\{.*\}|<\w+>|RN|Smp|Avg|Tot|\d\d?[sdn]|(?i:(float|int)\d*|integer|double|numeric|continuous|discrete)"
)
_PROSE = re.compile(r"\w:( |$)|^\d+[.)] [^\W\d]| (the|of|and|is|are|was|were|from|for|with|by) ")


def is_unit(cell: str) -> bool:
    return bool(_UNIT.fullmatch(cell) or _TAG.fullmatch(cell))


def holds_units(row: Row, numeric: list[int]) -> bool:
    cells = [cell for cell in row.at(numeric) if cell]
    if any(map(readings, cells)) or not any(map(is_word, cells)):
        return False
    units = sum(map(is_unit, cells))
    return units == len(cells) or (len(cells) > 2 and 2 * units >= len(cells))


def annotates(row: Row, above: Row, numeric: list[int]) -> bool:
    """Whether `row` says more about columns that are named higher up."""
    if holds_units(row, numeric):
        return True
    cells, upper = row.at(numeric), above.at(numeric)
    if any(map(readings, cells)) or not any(map(is_name, cells)):
        return False
    if holds_units(above, numeric) and not all(cells):
        return True
    if not all(upper) or len(set(upper)) < len(upper):
        return False  # a title, or headings over groups of columns
    filled = list(filter(None, cells))
    if len(set(filled)) < len(filled):
        return True
    if row.line > above.line + 1 + "".join(above.cells).count("\n"):
        return False
    pairs = list(zip(row.cells, above.cells, strict=False))
    return (
        any(_bare(cell) == _bare(name) != "" for cell, name in pairs)
        or any("?" in cell and " " in cell and " " not in name for cell, name in pairs)
        or (
            len(pairs) > 2
            and not any(" " in name for name in above.cells)
            and 2 * sum(" " in cell for cell in row.cells) > len(pairs)
        )
    )


def _bare(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).casefold()


def numbers_the_columns(row: Row, below: list[Row], numeric: list[int]) -> bool:
    """Whether the row is 1, 2, 3… and cannot be one of those below it."""
    cells = [cell.strip("()[]") for cell in row.cells[: row.filled]]
    if len(cells) < 3 or cells != [str(at + 1) for at in range(len(cells))] or not below:
        return False
    if all(cell.startswith(("(", "[")) for cell in row.cells[: row.filled]):
        return True
    if any(all(is_word(other.cell(at)) for other in below) for at in range(len(cells))):
        return True
    columns = {at + 1: values_in(below, at) for at in numeric}
    return len(below) >= 10 and 2 * sum(
        not 2 * min(column) - max(column) <= number <= 2 * max(column) - min(column)
        for number, column in columns.items()
        if len(set(column)) > 1
    ) > len(cells)


def is_prose(row: Row, width: int, numeric: list[int]) -> bool:
    """Whether a line split at its spaces is a sentence that happens to fit the table."""
    cells = row.at(numeric)
    if 2 * sum(map(is_word, cells)) < len(cells):
        return False
    # A wider line without numbers may be names such as “No. of legs”.
    return (row.has_number or len(row.cells) <= width) and bool(_PROSE.search(" ".join(row.cells)))
