"""The iteration slider and, in half steps, the line that says what has just happened."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from ...charts.wording import half_step
from ..state.explorer import Explorer
from ..widgets.controls import Caption, Slider, column, label, row


class Timeline(QWidget):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__()
        self._session, self._playback = explorer.session, explorer.playback
        self.slider = Slider("Iteration", "Go to any iteration so far", self._playback.seek)
        self.lesson = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.lesson.setMinimumWidth(100)
        self._count = Caption(align=Qt.AlignmentFlag.AlignRight)
        layout = column(self.lesson, row(label("Iteration"), (self.slider, 7), (self._count, 1)))
        layout.setContentsMargins(6, 0, 6, 0)
        self.setLayout(layout)
        self._session.changed.connect(self._refresh)
        self._playback.changed.connect(self._refresh)
        explorer.work_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        snapshot = self._session.snapshot
        last = 0 if snapshot.previewed else self._session.run.iteration
        self.slider.show_value(snapshot.iteration, last)
        self.slider.setEnabled(last > 0 and not self._session.building)
        self._count.setText(f"{snapshot.iteration:,} of {last:,}")
        self.lesson.setVisible(self._playback.half_steps)
        if self._playback.half_steps:
            self.lesson.setText(half_step(snapshot))
