"""The tabs under the plots."""

from collections.abc import Sequence

from PySide6.QtWidgets import QTabWidget, QWidget

from ..state.explorer import Explorer

TITLES = {
    "parameters": "Parameters",
    "runs": "Runs",
    "classes": "Known classes",
    "choose_k": "Choose K",
    "data": "Data",
}
_LEAST_HEIGHTS = {"parameters": 170, "classes": 205, "choose_k": 235}  # while that tab is open


class Tabs(QTabWidget):
    def __init__(self, explorer: Explorer, panels: Sequence[QWidget]) -> None:
        super().__init__()
        self._analyses, self._panels = explorer.analyses, dict(zip(TITLES, panels, strict=True))
        self.tabBar().setAccessibleName("Details")
        for key, title in TITLES.items():
            self.addTab(self._panels[key], title)
        self.currentChanged.connect(self._make_room)
        self._make_room(self.currentIndex())
        explorer.display.tab_wanted.connect(self._open)
        explorer.session.source_changed.connect(self._refresh)
        self._refresh()

    def _open(self, key: str) -> None:
        self.setCurrentWidget(self._panels[key])

    def _make_room(self, index: int) -> None:
        self.setMinimumHeight(_LEAST_HEIGHTS.get(list(TITLES)[index], 0))

    def _refresh(self) -> None:
        classes, labelled = self._panels["classes"], self._analyses.classes is not None
        if not labelled and self.currentWidget() is classes:
            self.setCurrentIndex(0)
        self.setTabVisible(self.indexOf(classes), labelled)
