"""A table of texts that makes only the cells in view, copies itself, and refuses bad edits."""

import csv
import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from ...engine.errors import InputError
from ...files.writing import as_text
from .icons import swatch

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_SELECTED = QStyle.StateFlag.State_Selected
_FOCUSED = QStyle.StateFlag.State_HasFocus
_DISPLAY, _ALIGNMENT = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.TextAlignmentRole
_MEASURED_COLUMNS, _MEASURED_ROWS, _WIDEST = 40, 24, 320
_MOST_COPIED = 1_000_000


@dataclass(frozen=True)
class Cell:
    """`exact` is what gets copied and edited, if `text` is rounded."""

    text: str
    exact: str | None = None
    swatch: str | None = None
    fill: str | None = None
    editable: bool = False


@dataclass(frozen=True)
class Grid:
    """The first `worded` columns are set flush left. `edit` raises InputError to refuse."""

    rows: int = 0
    columns: int = 0
    heading: Callable[[int], str] = str
    cell: Callable[[int, int], Cell] = lambda row, column: Cell("")
    worded: int = 1
    edit: Callable[[int, int, str], None] | None = None

    def alignment(self, column: int) -> Qt.AlignmentFlag:
        return _LEFT if column < self.worded else _RIGHT

    def as_text(self, rows: range, columns: range, headed: bool) -> str:
        lines = [[as_text(self.heading(column)) for column in columns]] * headed
        for row in rows[: _MOST_COPIED // max(1, len(columns))]:
            cells = (self.cell(row, column) for column in columns)
            lines.append([as_text(cell.exact or cell.text) for cell in cells])
        text = io.StringIO()
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(lines)
        return text.getvalue()


class _Model(QAbstractTableModel):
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
            return self.grid.heading(section)
        return self.grid.alignment(section) if role == _ALIGNMENT else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self.grid.edit else _READ_ONLY


_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable


class _Delegate(QStyledItemDelegate):
    """Paints a cell in one call, where the stock delegate asks the model seven questions."""

    def __init__(self, table: "Table") -> None:
        super().__init__(table)
        self._table = table
        self._edited = (0, 0)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, column = self._table, index.column()
        cell, box, state = table.grid.cell(index.row(), column), option.rect, option.state
        marked = state & _SELECTED or index.row() == table.marked_row
        if fill := table.mark_colour if marked else cell.fill:
            painter.fillRect(box, QColor(fill))
        if state & _FOCUSED:
            painter.drawRect(box.adjusted(0, 0, -1, -1))
        box = box.adjusted(4, 0, -4, 0)
        if cell.swatch:
            swatch(cell.swatch).paint(painter, box.x(), box.center().y() - 6, 14, 14)
            box.setLeft(box.left() + 19)
        text = option.fontMetrics.elidedText(cell.text, Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, table.grid.alignment(column), text)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> Any:
        if not self._table.grid.cell(index.row(), index.column()).editable:
            return None
        self._edited = index.row(), index.column()
        self._table.editing.emit()
        return QLineEdit(parent, alignment=_RIGHT)

    def setEditorData(self, editor: Any, index: Index) -> None:
        editor.setText(self._table.grid.cell(index.row(), index.column()).exact)

    def setModelData(self, editor: Any, model: QAbstractItemModel, index: Index) -> None:
        self._submit(editor)

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        entered = (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)
        )
        if entered and isinstance(editor, QLineEdit) and not self._submit(editor):
            return True
        return super().eventFilter(editor, event)

    def _submit(self, editor: QLineEdit) -> bool:
        grid, (row, column) = self._table.grid, self._edited
        if (
            grid.edit
            and not editor.property("done")
            and editor.text() != grid.cell(row, column).exact
        ):
            try:
                grid.edit(row, column, editor.text())
            except InputError as error:
                editor.setProperty("refused", True)
                editor.style().polish(editor)
                self._table.refused.emit(str(error))
                return False
            editor.setProperty("done", True)
        return True


class Table(QTableView):
    editing = Signal()
    refused = Signal(str)
    row_chosen = Signal(int)  # by the user, with the mouse or the keyboard

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.marked_row: int | None = None
        self.mark_colour = "#000000"
        self._model, self._headings = _Model(self), [""]
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setSelectionMode(QAbstractItemView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(22)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultSectionSize(130)
        self.clicked.connect(self._announce_row)

    @property
    def grid(self) -> Grid:
        return self._model.grid

    def show_grid(self, grid: Grid, mark_colour: str, marked_row: int | None = None) -> None:
        old, self.mark_colour = self.grid, mark_colour
        headings = [grid.heading(column) for column in range(min(grid.columns, _MEASURED_COLUMNS))]
        if (grid.rows, grid.columns, headings) != (old.rows, old.columns, self._headings):
            scrolled = self.verticalScrollBar().value()
            self._model.beginResetModel()
            self._model.grid, self._headings = grid, headings
            self._model.endResetModel()
            self._fit_columns()
            self.verticalScrollBar().setValue(scrolled)
        self._model.grid = grid
        if marked_row != self.marked_row:
            self.marked_row = marked_row
            if marked_row != self.currentIndex().row():
                self.selectionModel().clear()
            if marked_row is not None and self.rowAt(0) >= 0:
                self.scrollTo(self._model.index(marked_row, max(0, self.columnAt(0))))
        self.viewport().update()

    def as_text(self) -> str:
        """The selection if it is more than one cell, or else all, with the headings."""
        grid, spans = self.grid, self.selectionModel().selection()
        if spans.isEmpty() or spans.at(0).width() * spans.at(0).height() < 2:
            return grid.as_text(range(grid.rows), range(grid.columns), headed=True)
        span = spans.at(0)
        rows, columns = range(span.top(), span.bottom() + 1), range(span.left(), span.right() + 1)
        return grid.as_text(rows, columns, headed=len(rows) == grid.rows)

    def event(self, event: QEvent) -> bool:
        overriding = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
        if (
            overriding
            and isinstance(event, QKeyEvent)
            and event.matches(QKeySequence.StandardKey.Copy)
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            QGuiApplication.clipboard().setText(self.as_text())
            return
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        if self.currentIndex().row() != before:
            self._announce_row(self.currentIndex())

    def _announce_row(self, index: QModelIndex) -> None:
        if index.isValid():
            self.row_chosen.emit(index.row())

    def _fit_columns(self) -> None:
        grid, metrics = self.grid, self.fontMetrics()
        rows = {*range(min(grid.rows, _MEASURED_ROWS)), grid.rows - 1} - {-1}
        for column, heading in enumerate(self._headings):
            cells = [Cell(heading), *(grid.cell(row, column) for row in rows)]
            widest = max(metrics.horizontalAdvance(c.text) + 19 * bool(c.swatch) for c in cells)
            self.setColumnWidth(column, min(max(widest + 26, 88 * bool(grid.edit)), _WIDEST))
