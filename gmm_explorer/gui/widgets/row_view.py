"""A table whose rows are picked whole. Qt's own selection is too slow for a million of them."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QAbstractItemView

from ..state.exporter import Exporter
from .grid_view import GridView

_KEYS = Qt.KeyboardModifier


class RowView(GridView):
    swept = Signal(object, bool)  # a range of rows, and whether they join those picked before
    copying = Signal(bool)  # exactly or not

    def __init__(self, name: str, exporter: Exporter) -> None:
        super().__init__(name, exporter)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self._anchor = 0

    def copy(self, exact: bool) -> None:
        self.copying.emit(exact)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._sweep(self.indexAt(event.position().toPoint()), event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before = self.currentIndex().row()
        super().mouseMoveEvent(event)
        if event.buttons() & Qt.MouseButton.LeftButton and self.currentIndex().row() != before:
            self._sweep(self.currentIndex(), event.modifiers() | _KEYS.ShiftModifier)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self.swept.emit(range(self.grid.rows), False)
            return
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        if self.currentIndex().row() != before:
            self._sweep(self.currentIndex(), event.modifiers() & _KEYS.ShiftModifier)

    def _sweep(self, index: QModelIndex | QPersistentModelIndex, held: Qt.KeyboardModifier) -> None:
        if index.isValid():
            self._anchor = self._anchor if held & _KEYS.ShiftModifier else index.row()
            first, last = sorted((min(self._anchor, self.grid.rows - 1), index.row()))
            self.swept.emit(range(first, last + 1), bool(held & _KEYS.ControlModifier))
