"""A table that shows a grid, copies it, and refuses bad edits in place."""

from functools import partial
from itertools import count

from PySide6.QtCore import QEvent, QMetaMethod, QModelIndex, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QMenu, QTableView

from ...charts.base.grid import Cell, Grid
from ...charts.text.wording import shortened
from ...core.errors import InputError
from ..state.exporter import Exporter
from .cell_editor import CellEditor
from .controls import elided
from .grid import GridModel, alignment
from .icons import icon, swatch

_MEASURED_COLUMNS, _MEASURED_ROWS, _WIDEST = 40, 24, 480
_SWATCH_ROOM, _ROW_HEIGHT = 19, 21
_DIGITS = frozenset("0123456789.,-")
_COPY = QKeySequence.StandardKey.Copy


class GridView(QTableView):
    marked_row: int | None = None
    editing = Signal()
    refused = Signal(str)
    deleting = Signal()  # the Delete key, if anything listens
    toggled = Signal(int, int)  # the check box in this row and column
    row_chosen = Signal(int)  # by the user, with the mouse or the keyboard

    def __init__(self, name: str, exporter: Exporter) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._exporter = exporter
        self.setTabKeyNavigation(False)
        self.mark_colour = "#000000"
        self._model, self._headings = GridModel(self), [""]
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(CellEditor(self))
        self.setSelectionMode(QAbstractItemView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultSectionSize(130)
        self.clicked.connect(self._announce_row)
        self.clicked.connect(self._toggle)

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
            self.updateGeometries()  # or the scroll bar would still have its old range
            self.verticalScrollBar().setValue(scrolled)
        self._model.grid = grid
        if grid.widths_key != old.widths_key:
            self._fit_columns()
        if marked_row != self.marked_row:
            self.marked_row = marked_row
            if marked_row != self.currentIndex().row():
                self.selectionModel().clear()
            self._show_marked_row()
        self.viewport().update()

    def edit_cell(self, row: int, column: int) -> None:
        self.setFocus()
        self.setCurrentIndex(index := self._model.index(row, column))
        self.edit(index)

    @property
    def wanted_height(self) -> int:
        """To show every row, and a scroll bar if the columns need one."""
        header, rows = self.horizontalHeader(), self.verticalHeader()
        scrolls = header.length() > self.width() - 12
        bar = self.horizontalScrollBar().sizeHint().height() if scrolls else 0
        return header.sizeHint().height() + rows.defaultSectionSize() * self.grid.rows + bar + 2

    def copy(self, exact: bool) -> None:
        """The selection if it is more than one cell, or else all, with the headings."""
        rows, columns = self._chosen()
        several = len(rows) * len(columns) > 1
        self._exporter.copy_table(self.grid, exact, (rows, columns) if several else None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy, rounded as shown", lambda: self.copy(exact=False))
        menu.addAction("Copy the exact values", lambda: self.copy(exact=True))
        menu.popup(event.globalPos())

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        if dx:  # what is drawn in a cell depends on how much of it is in view
            self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        """In one go: the stock view would ask the model seven questions about every cell."""
        grid, height, metrics = self.grid, self.rowHeight(0), self.fontMetrics()
        if not grid.rows:
            return
        first, width = max(0, self.rowAt(0)), self.viewport().width()
        rows = range(first, min(grid.rows, first + self.viewport().height() // height + 2))
        chosen_rows, chosen_columns = self._chosen()
        digit = metrics.horizontalAdvance("0") + 0.5  # most numbers fit without being measured
        wider: dict[int, int] = {}  # a number must never be cut
        with QPainter(self.viewport()) as painter:
            for column in range(max(0, self.columnAt(0)), grid.columns):
                if (x := self.columnViewportPosition(column)) > width:
                    break
                room, side = self.columnWidth(column), alignment(grid, column).value
                for row, y in zip(rows, count(self.rowViewportPosition(first), height)):
                    cell = grid.cell(row, column)
                    marked = row == self.marked_row or (
                        row in chosen_rows and column in chosen_columns
                    )
                    if fill := self.mark_colour if marked else cell.fill:
                        painter.fillRect(x, y, room, height, QColor(fill))
                    if cell.bars or cell.meter or cell.ticked is not None:
                        self._paint_extras(painter, cell, QRectF(x, y, room, height))
                    if cell.swatch:
                        left = x + 4
                        if column >= grid.worded:  # far from its own figure, it would mark the last
                            taken = metrics.horizontalAdvance(cell.text) + _SWATCH_ROOM + 4
                            left = max(left, min(x + room, width + 4) - taken)
                        swatch(cell.swatch).paint(painter, left, y + height // 2 - 7, 14, 14)
                    inset, text = 4 + _SWATCH_ROOM * bool(cell.swatch), cell.text
                    widest = digit if _DIGITS.issuperset(text) else 0.7 * height
                    start = max(0, x + inset)  # the table's own edges must not cut a number either
                    space = min(width, x + room - 4) - start
                    if widest * len(text) > space:
                        text = elided(metrics, text, space)
                        if text != cell.text and column >= grid.worded:
                            needed = metrics.horizontalAdvance(cell.text) + inset + 10
                            if needed > room + 4:  # not merely half out of view
                                wider[column] = max(wider.get(column, 0), min(needed, _WIDEST))
                    painter.drawText(start, y, space, height, side, text)
            if self.hasFocus():
                painter.drawRect(self.visualRect(self.currentIndex()).adjusted(0, 0, -1, -1))
        for column, needed in wider.items():
            if needed > self.columnWidth(column):
                QTimer.singleShot(0, self, partial(self.setColumnWidth, column, needed))

    def _paint_extras(self, painter: QPainter, cell: Cell, box: QRectF) -> None:
        accent, inner = self.palette().accent().color(), box.adjusted(4, 3, -4, -3)
        if cell.meter:
            ink, bar = QColor(cell.meter[1]), box.adjusted(2, 2, -2, -2)
            for share, opacity in ((1, 0.1), (cell.meter[0], 0.55)):
                ink.setAlphaF(opacity)
                painter.fillRect(bar.adjusted(0, 0, (share - 1) * bar.width(), 0), ink)
        for at, share in enumerate(cell.bars):
            width, height = inner.width() / len(cell.bars), max(inner.height() * share, share > 0)
            painter.fillRect(
                QRectF(inner.left() + at * width, inner.bottom() - height, width - 1, height),
                accent,
            )
        if cell.ticked is not None:
            frame = QRectF(box.left() + 8.5, box.center().y() - 6, 12, 12)
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(accent if cell.ticked else self.palette().placeholderText().color())
            painter.setBrush(accent if cell.ticked else Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(frame, 3, 3)
            if cell.ticked:
                icon("tick", self.palette().highlightedText().color().name()).paint(
                    painter, frame.adjusted(-1, -1, 1, 1).toRect()
                )
            painter.restore()

    def _toggle(self, index: QModelIndex) -> None:
        if index.isValid() and self.grid.cell(index.row(), index.column()).ticked is not None:
            self.toggled.emit(index.row(), index.column())

    def rows_with(self, row: int) -> range:
        """All the selected rows, if this is one of them."""
        rows = self._chosen()[0]
        return rows if row in rows else range(row, row + 1)

    def _chosen(self) -> tuple[range, range]:
        spans = self.selectionModel().selection()
        if spans.isEmpty():
            return range(0), range(0)
        span = spans.at(0)
        return range(span.top(), span.bottom() + 1), range(span.left(), span.right() + 1)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            edits = self._pastes(event) or self._deletes(event) or self._ticks(event)
            if edits or event.matches(_COPY):
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._pastes(event):
            self._paste()
        elif self._ticks(event):
            self._toggle(self.currentIndex())
        elif self._deletes(event):
            self.deleting.emit()
        elif event.matches(_COPY):
            self.copy(exact=True)
        else:
            before = self.currentIndex().row()
            super().keyPressEvent(event)
            if self.currentIndex().row() != before:
                self._announce_row(self.currentIndex())

    def viewportEvent(self, event: QEvent) -> bool:
        handled = super().viewportEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_columns()
        if event.type() == QEvent.Type.Resize:  # as when a scroll bar appears
            self._show_marked_row()
        return handled

    def _show_marked_row(self) -> None:
        if self.marked_row is not None and self.rowAt(0) >= 0:
            self.scrollTo(self._model.index(self.marked_row, max(0, self.columnAt(0))))

    def _ticks(self, event: QKeyEvent) -> bool:
        return event.key() == Qt.Key.Key_Space and self.isSignalConnected(
            QMetaMethod.fromSignal(self.toggled)
        )

    def _deletes(self, event: QKeyEvent) -> bool:
        heard = self.isSignalConnected(QMetaMethod.fromSignal(self.deleting))
        return heard and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)

    def _pastes(self, event: QKeyEvent) -> bool:
        return self.grid.edit is not None and event.matches(QKeySequence.StandardKey.Paste)

    def _paste(self) -> None:
        grid, index, text = self.grid, self.currentIndex(), QGuiApplication.clipboard().text()
        editable = index.isValid() and grid.cell(index.row(), index.column()).editable
        try:
            if not (grid.edit and editable and len(text.split()) == 1):
                raise InputError(
                    "Paste one number into a parameter. "
                    "To open a copied table, use Edit › Paste a table as data."
                )
            grid.edit(index.row(), index.column(), text.strip())
        except InputError as error:
            self.refused.emit(str(error))

    def _announce_row(self, index: QModelIndex) -> None:
        if index.isValid():
            self.row_chosen.emit(index.row())

    def _fit_columns(self) -> None:
        grid, metrics = self.grid, self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(max(_ROW_HEIGHT, metrics.height() + 4))
        padding = 14 if grid.snug and not self.horizontalHeader().isSortIndicatorShown() else 24
        rows = {*range(min(grid.rows, _MEASURED_ROWS)), grid.rows - 1} - {-1}
        for column, heading in enumerate(self._headings):
            cells = [
                *map(Cell, shortened(heading).split("\n")),
                *(grid.cell(row, column) for row in rows),
            ]
            widest = max(
                metrics.horizontalAdvance(c.text) + _SWATCH_ROOM * bool(c.swatch) + 4 * len(c.bars)
                for c in cells
            )
            least = (150 if column < grid.worded else 80) * any(
                c.editable and not c.meter for c in cells
            )
            self.setColumnWidth(column, min(max(widest + padding, least), _WIDEST))
