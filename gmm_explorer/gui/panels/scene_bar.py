"""The scene on stage: its title, its question, and its answer once that is asked for."""

from collections.abc import Mapping

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QAction, QColor, QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ..state.explorer import Explorer
from ..widgets.controls import Caption, column, label, link, row, tool_button
from ..widgets.style_sheet import TEXT_SIZE
from .panel import Panel

_HEIGHT = 70
_LINES = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignTop


class _Note(QWidget):
    """The size of its letters is chosen with the answer in place, so revealing moves nothing."""

    def __init__(self, explorer: Explorer) -> None:
        super().__init__()
        self._display, self._lesson = explorer.display, explorer.lesson
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (scene := self._lesson.scene):
            return
        style, room, texts = self._display.style, self.rect(), (scene.question, scene.answer)
        fonts = [QFont(self.font()), QFont(self.font())]
        fonts[0].setBold(True)
        for size in range(round(TEXT_SIZE * style.zoom), 6, -1):
            for font in fonts:
                font.setPixelSize(size)
            heights = [
                QFontMetrics(f).boundingRect(room, _LINES, t).height()
                for f, t in zip(fonts, texts, strict=True)
            ]
            if sum(heights) <= room.height():
                break
        with QPainter(self) as painter:
            painter.setPen(QColor(style.theme.text))
            for at in range(1 + self._lesson.revealed):
                painter.setFont(fonts[at])
                painter.drawText(QRect(room).translated(0, at * heights[0]), _LINES, texts[at])


class SceneBar(Panel):
    def __init__(self, explorer: Explorer, actions: Mapping[str, QAction]) -> None:
        super().__init__(explorer, explorer.lesson.changed)
        self._lesson = explorer.lesson
        self.note, self.place = _Note(explorer), label(role="muted")
        self.title = Caption("muted")
        self.place.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.answer = link("Answer", "Show or hide the answer (R)", actions["reveal"].trigger)
        last, following, self._leave = (
            tool_button(actions[key], "small", text=False)
            for key in ("last_scene", "next_scene", "leave_lesson")
        )
        controls = column(
            row(last, (self.place, 1), following, gap=0),
            row((self.answer, 1), self._leave, gap=0),
            gap=0,
        )
        layout = row((column(self.title, (self.note, 1), gap=0), 1), controls, margin=2)
        layout.setContentsMargins(10, 3, 3, 2)
        self.setLayout(layout)

    def state(self) -> object:
        return (
            self._lesson.scene,
            self._lesson.index,
            len(self._lesson.scenes),
            self._lesson.revealed,
            self._display.style.zoom,
        )

    def refresh(self) -> None:
        lesson, zoom = self._lesson, self._display.style.zoom
        self.setFixedHeight(round(_HEIGHT * zoom))
        self.place.setFixedWidth(round(46 * zoom))
        self._leave.setHidden(self._display.presenting)
        if scene := lesson.scene:
            self.title.setText(scene.title)
            self.place.setText(f"{(lesson.index or 0) + 1}/{len(lesson.scenes)}")
            self.answer.setText("Hide" if lesson.revealed else "Answer")
            self.answer.setEnabled(bool(scene.answer))
            self.note.setAccessibleName(
                f"{scene.question} {scene.answer if lesson.revealed else ''}".strip()
            )
            self.note.update()
