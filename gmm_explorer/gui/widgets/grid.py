"""A grid as Qt's model of a table, and as text for the clipboard."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)

from ...charts.grid import Grid
from ...charts.wording import shortened
from ...engine.progress import checkpoint
from ...exports.writing import as_text

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_DISPLAY, _ALIGNMENT = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.TextAlignmentRole


def alignment(grid: Grid, column: int) -> Qt.AlignmentFlag:
    return _LEFT if column < grid.worded else _RIGHT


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


class GridModel(QAbstractTableModel):
    grid = Grid()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.grid.rows

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self.grid.columns

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        return self.grid.cell(index.row(), index.column()).text if role == _DISPLAY else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= self.grid.columns:
            return None
        if role == _DISPLAY:
            return shortened(self.grid.heading(section))
        return alignment(self.grid, section) if role == _ALIGNMENT else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self.grid.edit else _READ_ONLY


_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable
