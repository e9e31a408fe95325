from PySide6.QtGui import QTextCursor, QTextDocument
from PySide6.QtWidgets import QApplication


def test_a_table_pastes_into_a_document_as_a_table(launch):
    user = launch("iris", 3, algorithm="em").press("End").open("profiles")
    view = next(table for table in user.window.views.profiles.tables if table.grid.rows)
    view.setFocus()
    user.press("Ctrl+C")
    content, document = QApplication.clipboard().mimeData(), QTextDocument()
    document.setHtml(content.html())
    (table,) = document.rootFrame().childFrames()
    assert (table.rows(), table.columns()) == (view.grid.rows + 1, view.grid.columns)
    cursor = table.cellAt(0, 1).firstCursorPosition()
    cursor.select(QTextCursor.SelectionType.LineUnderCursor)
    assert cursor.block().text() == content.text().split("\t")[1]
