"""A grid as Qt's model of a table."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from ...charts.base.grid import Grid
from ...charts.text.wording import shortened
from .controls import plain_tip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_TIP = Qt.ItemDataRole.ToolTipRole
_DISPLAY, _ALIGNMENT = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.TextAlignmentRole


def alignment(grid: Grid, column: int) -> Qt.AlignmentFlag:
    return _LEFT if column < grid.worded else _RIGHT


class GridModel(QAbstractTableModel):
    grid = Grid()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.grid.rows

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self.grid.columns

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TIP):
            return None
        cell = self.grid.cell(index.row(), index.column())
        if role == _DISPLAY:
            return cell.text
        return plain_tip(cell.tip or (cell.text if len(cell.text) > 30 else "")) or None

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
