"""The bar of pages, and that of the open page's tabs."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTabBar

from ..state.display import Display
from ..state.tabs import PAGES, TABS
from ..widgets.controls import describe


class _Bar(QTabBar):
    def __init__(self, role: str, chosen: Callable[[str], None]) -> None:
        super().__init__(drawBase=False, expanding=False, usesScrollButtons=False)
        self.setObjectName(role)
        describe(self, role.capitalize())
        self.keys: list[str] = []
        self.currentChanged.connect(lambda index: chosen(self.keys[index]))

    def offer(self, titles: Mapping[str, str], current: str) -> None:
        with QSignalBlocker(self):
            if self.keys != list(titles):
                self.keys = list(titles)
                while self.count():
                    self.removeTab(0)
                for title in titles.values():
                    self.addTab(title)
            self.setCurrentIndex(self.keys.index(current))


class TabBars:
    def __init__(self, display: Display) -> None:
        self._display = display
        self.pages, self.tabs = _Bar("pages", display.open_page), _Bar("tabs", display.open_tab)

    def refresh(self) -> None:
        display = self._display
        own = {
            k: tab.title
            for k, tab in TABS.items()
            if tab.page == display.page and display.offers(k)
        }
        self.pages.offer(PAGES, display.page)
        self.tabs.offer(own, display.tab)
        self.tabs.setHidden(len(own) < 2)
