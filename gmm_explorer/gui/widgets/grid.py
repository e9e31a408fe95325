"""What a table holds. Cells are made only when they come into view."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)

from ...charts.wording import shortened
from ...exports.writing import as_text

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_DISPLAY, _ALIGNMENT = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.TextAlignmentRole


@dataclass(frozen=True)
class Cell:
    """`exact` is what gets copied and edited, if `text` is rounded."""

    text: str
    exact: str | None = None
    swatch: str | None = None
    fill: str | None = None
    editable: bool = False
    bars: tuple[float, ...] = ()  # a small histogram, with heights from 0 to 1
    ticked: bool | None = None  # a check box


@dataclass(frozen=True)
class Grid:
    """The first `worded` columns are set flush left. `edit` raises InputError to refuse."""

    rows: int = 0
    columns: int = 0
    heading: Callable[[int], str] = str
    cell: Callable[[int, int], Cell] = lambda row, column: Cell("")
    worded: int = 1
    edit: Callable[[int, int, str], None] | None = None
    widths_key: object = None  # the columns are measured again when this changes
    snug: bool = False

    def alignment(self, column: int) -> Qt.AlignmentFlag:
        return _LEFT if column < self.worded else _RIGHT

    def as_text(self, rows: range, columns: range, headed: bool) -> str:
        lines = [[as_text(self.heading(column)) for column in columns]] * headed
        for row in rows:
            cells = (self.cell(row, column) for column in columns)
            lines.append([as_text(cell.exact or cell.text) for cell in cells])
        text = io.StringIO()
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(lines)
        return text.getvalue()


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
        return self.grid.alignment(section) if role == _ALIGNMENT else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self.grid.edit else _READ_ONLY


_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable
