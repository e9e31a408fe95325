"""The iteration slider."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ..state.explorer import Explorer
from ..widgets.controls import Caption, label, row
from ..widgets.fields import Slider


class Timeline(QWidget):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__()
        self._session, self._playback = explorer.session, explorer.playback
        self.slider = Slider("Iteration", "Go to any iteration so far", self._playback.seek)
        self._count = Caption(align=Qt.AlignmentFlag.AlignRight)
        layout = row(label("Iteration"), (self.slider, 7), (self._count, 1))
        layout.setContentsMargins(6, 0, 6, 0)
        self.setLayout(layout)
        self._session.changed.connect(self._refresh)
        self._playback.changed.connect(self._refresh)
        explorer.work_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        now, last = 0, 0
        if not self._session.snapshot.previewed:
            now = (self._playback.position + 1) // 2
            last = max(entry.run.iteration for entry in self._playback.entries)
        self.slider.show_value(now, last)
        self.slider.setEnabled(last > 0 and not self._session.building)
        self._count.setText(f"{now:,} of {last:,}")
