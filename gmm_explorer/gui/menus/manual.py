"""The manual, inside the app."""

import re
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QTextCursor
from PySide6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QWidget

from ...examples.data_sets import FOLDER
from ..widgets.controls import Dialog, column, named, row

_DOCS = FOLDER.parent / "docs"  # beside the data, in a wheel as in a checkout
_FIRST = ("window", "findings", "lab", "teaching", "making-data", "input", "real-data")
_FOR_DEVELOPERS = ("architecture",)


def pages() -> list[Path]:
    found = (page for page in _DOCS.glob("*.md") if page.stem not in _FOR_DEVELOPERS)
    return sorted(found, key=lambda page: ((*_FIRST, page.stem).index(page.stem), page.stem))


class Manual(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "GMM Explorer's manual")
        self._texts = {page.name: page.read_text(encoding="utf-8") for page in pages()}
        self.contents = named(QListWidget(), "Contents")
        self.contents.addItems(
            [text.partition("\n")[0].lstrip("# ") for text in self._texts.values()]
        )
        self.contents.setWordWrap(True)
        self.contents.setFixedWidth(210)
        self.search = named(QLineEdit(placeholderText="Search, then Enter"), "Search")
        self.search.setFixedWidth(210)
        self.page = named(QTextBrowser(openLinks=False), "Page")
        self.page.document().setDocumentMargin(14)
        self.setLayout(
            row(column(self.search, (self.contents, 1)), (self.page, 1), margin=10, gap=10)
        )
        self.contents.currentRowChanged.connect(self._show)
        self.page.anchorClicked.connect(self._follow)
        self.search.returnPressed.connect(self._find)
        self.contents.setCurrentRow(0)
        self.resize(min(1000, parent.width() - 60), min(760, parent.height() - 60))

    def _show(self, at: int) -> None:
        """Without its screenshots: the window itself is at hand."""
        self.page.setMarkdown(re.sub(r"!\[.*?\]\(.*?\)\n?", "", list(self._texts.values())[at]))

    def _follow(self, link: QUrl) -> None:
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
            return
        if link.fileName() in self._texts:
            self.contents.setCurrentRow(list(self._texts).index(link.fileName()))
        block = self.page.document().begin()
        while block.isValid():
            slug = re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and slug == link.fragment():
                self.page.moveCursor(QTextCursor.MoveOperation.End)
                self.page.setTextCursor(QTextCursor(block))
            block = block.next()

    def _find(self) -> None:
        """On from the last hit, through all pages."""
        for _ in range(len(self._texts) + 1):
            if self.page.find(self.search.text()):
                return
            self.contents.setCurrentRow((self.contents.currentRow() + 1) % len(self._texts))
