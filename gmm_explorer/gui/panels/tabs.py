"""The tabs under the plots."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTabWidget, QWidget

from ..state.explorer import Explorer

TITLES = {
    "parameters": "Parameters",
    "runs": "Runs",
    "classes": "Known classes",
    "choose_k": "Choose K",
    "data": "Data",
}
_LEAST_HEIGHTS = {
    "parameters": 170,
    "classes": 205,
    "choose_k": 235,
    "data": 270,
}  # while that tab is open


class Tabs(QTabWidget):
    def __init__(self, explorer: Explorer, panels: Sequence[QWidget]) -> None:
        super().__init__()
        self._analyses, self._panels = explorer.analyses, dict(zip(TITLES, panels, strict=True))
        self.tabBar().setAccessibleName("Details")
        for key, title in TITLES.items():
            self.addTab(self._panels[key], title)
        self._display = explorer.display
        self._refresh()
        self.currentChanged.connect(self._choose)
        self._display.changed.connect(self._refresh)

    def _choose(self, index: int) -> None:
        self._display.open_tab(list(TITLES)[index])

    def _refresh(self) -> None:
        labelled, tab = self._analyses.classes is not None, self._display.tab
        if tab not in TITLES or (tab == "classes" and not labelled):
            tab = "parameters"
        classes = self.indexOf(self._panels["classes"])
        with QSignalBlocker(self):
            if self.isTabVisible(classes) != labelled:
                self.setTabVisible(classes, labelled)
            self.setCurrentWidget(self._panels[tab])
        self.setMinimumHeight(_LEAST_HEIGHTS.get(tab, 0))
