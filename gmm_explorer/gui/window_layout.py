"""Where the views stand, in the normal window and in a presentation."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from .state.explorer import Explorer
from .widgets.controls import column, row

_SIZE = (1360, 860)
_FRAME = 40  # for the title bar, whose height is unknown until the window shows
_SHARES = {"plots": (620, 380), "charts": (520, 480), "details": (715, 285)}


class WindowLayout(QObject):
    def __init__(
        self,
        window: QMainWindow,
        explorer: Explorer,
        cards: Sequence[QWidget],
        *,
        sidebar: QWidget,
        messages: QWidget,
        timeline: QWidget,
        tabs: QWidget,
    ) -> None:
        super().__init__(window)
        self._window, self._display, self._preferences = (
            window,
            explorer.display,
            explorer.preferences,
        )
        self._extras = (sidebar, tabs, window.menuBar())
        self._presenting, self._state = False, window.windowState()
        self._splitters: dict[str, QSplitter] = {}
        scatter, curve, attribution = cards
        charts = self._splitter("charts", Qt.Orientation.Vertical, curve, attribution)
        plots = self._splitter("plots", Qt.Orientation.Horizontal, scatter, charts)
        stage, centre = QWidget(), QWidget()
        stage.setLayout(column(messages, (plots, 1), timeline))
        details = self._splitter("details", Qt.Orientation.Vertical, stage, tabs)
        centre.setLayout(row(sidebar, (details, 1)))
        centre.setContentsMargins(8, 8, 8, 0)
        window.setCentralWidget(centre)
        self.reset()
        window.restoreGeometry(self._preferences.layout("window"))
        for name, splitter in self._splitters.items():
            splitter.restoreState(self._preferences.layout(name))
        self._display.restyled.connect(self._follow_mode)

    def reset(self) -> None:
        room = self._window.screen().availableSize()
        if self._window.isVisible():
            self._display.set_presenting(False)
            self._window.showNormal()
        self._window.resize(min(_SIZE[0], room.width()), min(_SIZE[1], room.height() - _FRAME))
        for name, splitter in self._splitters.items():
            splitter.setSizes([10 * share for share in _SHARES[name]])

    def save(self) -> None:
        if not self._presenting:
            parts = {name: splitter.saveState() for name, splitter in self._splitters.items()}
            self._preferences.save_layout(parts | {"window": self._window.saveGeometry()})

    def _splitter(self, name: str, orientation: Qt.Orientation, *widgets: QWidget) -> QSplitter:
        splitter = self._splitters[name] = QSplitter(
            orientation, childrenCollapsible=False, handleWidth=6
        )
        for widget in widgets:
            splitter.addWidget(widget)
        return splitter

    def _follow_mode(self) -> None:
        presenting = self._display.presenting
        if presenting == self._presenting:
            return
        if presenting:
            self.save()
            self._state = self._window.windowState()
        self._presenting = presenting
        for widget in self._extras:
            widget.setVisible(not presenting)
        self._window.setWindowState(Qt.WindowState.WindowFullScreen if presenting else self._state)
