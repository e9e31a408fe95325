"""Typing into a cell of a table."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractItemModel, QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from ...core.errors import InputError
from .grid import Index, alignment

if TYPE_CHECKING:
    from .grid_view import GridView


class CellEditor(QStyledItemDelegate):
    """An editor that stays open on a value that is refused."""

    def __init__(self, table: "GridView") -> None:
        super().__init__(table)
        self._table = table
        self._edited = (0, 0)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> Any:
        if not self._table.grid.cell(index.row(), index.column()).editable:
            return None
        self._edited = index.row(), index.column()
        self._table.editing.emit()
        return QLineEdit(parent, alignment=alignment(self._table.grid, index.column()))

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
        pending = not editor.property("done")
        if grid.edit and pending and editor.text() != grid.cell(row, column).exact:
            try:
                grid.edit(row, column, editor.text())
            except InputError as error:
                editor.setProperty("refused", True)
                editor.style().polish(editor)
                self._table.refused.emit(str(error))
                return False
            editor.setProperty("done", True)
        return True
