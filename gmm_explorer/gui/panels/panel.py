"""What all panels share."""

from PySide6.QtCore import Signal, SignalInstance
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame

from ..state.explorer import Explorer


class Panel(QFrame):
    """On these signals and the display's it refreshes, if it is in view and out of date."""

    refreshed = Signal()

    def __init__(self, explorer: Explorer, *signals: SignalInstance) -> None:
        super().__init__()
        self.setObjectName("card")
        self._explorer, self._session, self._display = explorer, explorer.session, explorer.display
        self._shown: object = None
        for signal in (self._display.changed, *signals):
            signal.connect(self._refresh_if_stale)

    @property
    def wanted_height(self) -> int:
        """Where it stands under the plots."""
        return self.sizeHint().height()

    def state(self) -> object:
        """All that `refresh` depends on. None refreshes at every signal."""
        return None

    def refresh(self) -> None:
        raise NotImplementedError

    def _refresh_if_stale(self) -> None:
        if self.isVisible() and ((state := self.state()) is None or state != self._shown):
            self._shown = state
            self.refresh()
            self.refreshed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refreshed.emit()  # a narrower panel may want to be taller

    def showEvent(self, event: QShowEvent) -> None:
        self._shown = self.state()
        self.refresh()
        self.refreshed.emit()

    def _select_row(self, row: int) -> None:
        """Of a table that has the clusters, and then the noise."""
        self._display.select(row if row < self._session.snapshot.mixture.clusters else None)
