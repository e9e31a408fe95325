"""The message bar: notices, each with its remedies as buttons."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from ..state.explorer import Explorer
from ..state.notices import Notice, Topic
from ..widgets.controls import button, column, frame, label, row, small_button
from ..widgets.icons import icon

_MOST_SHOWN = 3


class MessageBar(QWidget):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(accessibleName="Messages")
        self._notices = explorer.notices
        self._rows: list[QFrame] = []
        self._layout = column(gap=4)
        self.setLayout(self._layout)
        self._notices.changed.connect(self._refresh)
        self._fill()
        self.setHidden(not self._rows)

    def _refresh(self) -> None:
        self._fill()
        self.setVisible(bool(self._rows))

    def _fill(self) -> None:
        for old in self._rows:
            old.hide()
            old.deleteLater()
        urgent_first = sorted(self._notices.posted.items(), key=lambda item: item[0] != "error")
        self._rows = [self._row(*posted) for posted in urgent_first[:_MOST_SHOWN]]
        for new in self._rows:
            self._layout.addWidget(new)

    def _row(self, topic: Topic, notice: Notice) -> QFrame:
        text = label(notice.text, wrap=True)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        text.setMinimumWidth(100)  # a long path must not widen the window
        close = small_button("Dismiss", "Dismiss this message")
        close.setIcon(icon("close", "#7f8a9b"))
        close.clicked.connect(partial(self._dismiss, topic))
        remedies = [button(remedy.title, "", remedy.apply) for remedy in notice.remedies]
        layout = row((text, 1), *remedies, close)
        layout.setContentsMargins(10, 4, 4, 4)
        return frame(notice.level, layout)

    def _dismiss(self, topic: Topic, _checked: bool = False) -> None:
        self._notices.withdraw(topic)
