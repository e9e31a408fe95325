"""A table as text that a spreadsheet or a word processor can paste."""

import csv
import io
from collections.abc import Iterable

from ..charts.base.grid import Grid
from ..core.progress import checkpoint
from .writing import as_text


def grid_text(
    grid: Grid, rows: Iterable[int], columns: range, headed: bool = True, exact: bool = True
) -> str:
    lines = [[as_text(grid.heading(column)) for column in columns]] if headed else []
    for row in rows:
        checkpoint()
        cells = (grid.cell(row, column) for column in columns)
        lines.append([as_text((exact and cell.exact) or _legible(cell.text)) for cell in cells])
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(lines)
    return text.getvalue()


def _legible(text: str) -> str:
    """A spreadsheet takes a typeset minus sign for a letter."""
    return text.replace("\N{MINUS SIGN}", "-")
