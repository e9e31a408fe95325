"""The status line, what is selected, and the progress of whatever the user is waiting for."""

from collections.abc import Mapping

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from ...charts.text.wording import shortened, status
from ..state.explorer import Explorer
from ..widgets.controls import Caption, action_button, button, frame, label, plain_tip, row

_POLL_MILLISECONDS = 150  # work that ends sooner never shows a bar
_WORD_MILLISECONDS = 5000
_ON_ROWS = ("exclude_rows", "fit_alone", "copy_rows", "export_rows", "select_none")


class StatusBar(QStatusBar):
    def __init__(self, explorer: Explorer, actions: Mapping[str, QAction]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._explorer = explorer
        self.line, self.word, self._title = Caption(), label(role="heading"), label()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setMaximumWidth(140)
        self._bar.setAccessibleName("Progress")
        self.cancel = button("Cancel", "Stop this work (Esc)", explorer.cancel_job)
        self.cancel.setStyleSheet("padding: 0 10px")
        self.progress = QWidget()
        self.progress.setLayout(row(self._title, self._bar, self.cancel))
        self.setContentsMargins(10, 0, 8, 2)
        self.setMinimumHeight(27)
        self.addPermanentWidget(self.line, 1)
        self.addPermanentWidget(self.word)
        self.addPermanentWidget(self.progress)
        self.chosen = label(role="heading")
        remedies = (action_button(actions[key], flat=True) for key in _ON_ROWS)
        self.selection = frame("info", row(self.chosen, *remedies, gap=4))
        self.selection.setContentsMargins(8, 0, 2, 0)
        self.addPermanentWidget(self.selection)
        self.progress.hide()
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._show_progress)
        self._fade = QTimer(self, interval=_WORD_MILLISECONDS, singleShot=True)
        self._fade.timeout.connect(self.word.clear)
        explorer.display.changed.connect(self._show_status)
        explorer.work_changed.connect(self._watch_work)
        explorer.notices.said.connect(self._say)
        self._show_status()

    def _show_status(self) -> None:
        session = self._explorer.session
        halves = self._explorer.playback.half_steps
        self.line.setText("" if session.entry.plan else status(session.snapshot, halves))
        chosen = self._explorer.picking.title
        self.chosen.setText(shortened(chosen, 30))
        self.selection.setVisible(bool(chosen) and not self._explorer.display.presenting)

    def _say(self, text: str) -> None:
        self.word.setText(shown := shortened(text))
        self.word.setToolTip(plain_tip(text if shown != text else ""))
        self._fade.start()

    def _watch_work(self) -> None:
        if not self._explorer.job:
            self._poll.stop()
            self.progress.hide()
        elif not self._poll.isActive():
            self._poll.start()

    def _show_progress(self) -> None:
        if (job := self._explorer.job) and job.monitor:
            fraction = job.monitor.fraction
            self._title.setText(shortened(job.title))
            self._bar.setMaximum(0 if fraction is None else 1000)
            self._bar.setValue(round(1000 * (fraction or 0)))
            self.progress.show()
