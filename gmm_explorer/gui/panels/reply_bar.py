"""Where a student types the answer to the scene on stage."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from ...workspace.replies import reply_to, with_reply
from ..state.explorer import Explorer
from ..widgets.controls import action_button, named, row
from .panel import Panel

_MOST_LINES = 3


class _Box(QPlainTextEdit):
    """Esc gives the keys back to the window's shortcuts."""

    def __init__(self, leave: Callable[[], object]) -> None:
        super().__init__(tabChangesFocus=True)
        self._leave = leave
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setPlaceholderText("Type your answer here. Esc takes you back to the plots.")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            if event.type() == QEvent.Type.KeyPress:
                self._leave()
            event.accept()
            return True
        return super().event(event)


class ReplyBar(Panel):
    """Every key is at once part of the workspace, so there is nothing to confirm."""

    def __init__(
        self, explorer: Explorer, actions: Mapping[str, QAction], leave: Callable[[], object]
    ) -> None:
        super().__init__(explorer)
        self._lesson, self._asked = explorer.lesson, ("", "")
        self.box = named(_Box(leave), "Your answer")
        self.box.textChanged.connect(self._keep)
        self.box.document().documentLayout().documentSizeChanged.connect(self._fit_height)
        layout = row((self.box, 1), action_button(actions["hand_in"], flat=True))
        layout.setContentsMargins(6, 1, 8, 1)
        self.setLayout(layout)

    def state(self) -> object:
        return self._lesson.scene, self._session.workspace.replies, self._display.style.zoom

    def refresh(self) -> None:
        if scene := self._lesson.scene:
            text = reply_to(scene, self._session.workspace.replies)
            # Setting the text clears the box's undo, which must not reach into another scene.
            if text != self.box.toPlainText() or self._asked != (scene.title, scene.question):
                with QSignalBlocker(self.box):
                    self.box.setPlainText(text)
            self._asked = scene.title, scene.question
        self._fit_height()

    def _keep(self) -> None:
        if scene := self._lesson.scene:
            workspace = self._session.workspace
            replies = with_reply(workspace.replies, scene, self.box.toPlainText())
            self._session.amend(replace(workspace, replies=replies))

    def _fit_height(self) -> None:
        lines = max(1, min(_MOST_LINES, round(self.box.document().size().height())))
        height = lines * (self.box.fontMetrics().lineSpacing() + 1) + 11
        self.box.setFixedHeight(height)
        self.setFixedHeight(height + 4)
