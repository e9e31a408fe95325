"""Writing the scenes' notes, and putting the scenes in order."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLineEdit, QListWidget, QPlainTextEdit, QWidget

from ...core.errors import InputError
from ...workspace.scene import typed_stops
from ..state.explorer import Explorer
from ..widgets.controls import Dialog, button, column, label, named, row


class ScenesDialog(Dialog):
    """Each change is made at once, and can be undone."""

    def __init__(self, parent: QWidget, explorer: Explorer, chosen: int) -> None:
        super().__init__(parent, "The lesson's scenes")
        self._lesson, self._batch = explorer.lesson, object()
        self.scenes = named(QListWidget(), "Scenes")
        self.title = named(QLineEdit(maxLength=80), "Title")
        self.question = named(QLineEdit(), "Question")
        self.answer = named(QPlainTextEdit(tabChangesFocus=True), "Answer")
        self.stops = named(QLineEdit(placeholderText="none: one press plays to the end"), "Stops")
        self.stops.setToolTip("Iterations such as 1, 2, 10. With half steps, 0.5 is after M step 1")
        self.refusal = label(role="refusal", wrap=True)
        self.stops.textEdited.connect(self._set_stops)
        self._left = label(role="muted")
        self.up, self.down = (
            button(name, "", partial(self._move, by)) for name, by in (("Up", -1), ("Down", 1))
        )
        self._on_one = (
            button("Remove", "", self._remove),
            button(
                "Take the present state",
                "In place of this scene's, keeping its note",
                lambda: self._lesson.retake(self._at),
            ),
            self.title,
            self.question,
            self.answer,
            self.stops,
        )
        done = button("Done", "File › Save the workspace makes the file to hand out", self.accept)
        done.setDefault(True)
        words = column(
            label("Title"), self.title, label("Question, shown first"), self.question,
            row(label("Answer, on request or at the end"), None, self._left), (self.answer, 1),
            row(label("Page Down stops at iterations"), (self.stops, 1)), self.refusal,
            row(self._on_one[1], None, done),
        )  # fmt: skip
        order = column((self.scenes, 1), row(self.up, self.down, self._on_one[0]))
        self.setLayout(row((order, 2), (words, 3), margin=12, gap=14))
        self.resize(780, 340)
        self.scenes.currentRowChanged.connect(self._show_scene)
        for changed in (self.title.textEdited, self.question.textEdited, self.answer.textChanged):
            changed.connect(self._reword)
        self._list(chosen)
        self.title.setFocus()
        self.title.selectAll()

    @property
    def _at(self) -> int:
        return self.scenes.currentRow()

    def _list(self, chosen: int) -> None:
        with QSignalBlocker(self.scenes):
            self.scenes.clear()
            self.scenes.addItems([f"{n}. {s.title}" for n, s in enumerate(self._lesson.scenes, 1)])
            self.scenes.setCurrentRow(min(chosen, self.scenes.count() - 1))
        self._show_scene()

    def _show_scene(self) -> None:
        scene, self._batch = self._lesson.scenes[self._at] if self._at >= 0 else None, object()
        for control in self._on_one:
            control.setEnabled(bool(scene))
        self.up.setEnabled(self._at > 0)
        self.down.setEnabled(0 <= self._at < self.scenes.count() - 1)
        if scene:
            self.title.setText(scene.title)
            self.question.setText(scene.question)
            self.stops.setText(", ".join(f"{stop:.10g}" for stop in scene.stops))
            self.refusal.clear()
            with QSignalBlocker(self.answer):
                self.answer.setPlainText(scene.answer)

    def _reword(self) -> None:
        title, answer = self.title.text(), self.answer.toPlainText()
        self._lesson.reword(self._at, (title, self.question.text(), answer), self._batch)
        self.scenes.currentItem().setText(f"{self._at + 1}. {title}")
        self._left.setText("long: it will be set small" if len(answer) > 220 else "")

    def _set_stops(self, text: str) -> None:
        self.refusal.clear()
        try:
            self._lesson.set_stops(self._at, typed_stops(text), self._batch)
        except InputError as error:
            self.refusal.setText(str(error))

    def _move(self, by: int) -> None:
        self._lesson.move(self._at, self._at + by)
        self._list(self._at + by)

    def _remove(self) -> None:
        self._lesson.remove(self._at)
        self._list(self._at)
