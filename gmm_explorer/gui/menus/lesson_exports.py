"""The questions before a student hands in, and before a lecturer hands out."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QPushButton, QWidget

from ...core.errors import InputError
from ...core.wording import counted, listing
from ...tables.excerpt import Excerpt
from ...workspace.archive import SUFFIX, save_workspace
from ...workspace.hand_out import excerpts, hand_out
from ...workspace.replies import reply_to
from ...workspace.users_runs import users_runs
from ..state.explorer import Explorer
from ..widgets.controls import Dialog, button, column, label, named, row
from .file_dialogs import FileDialogs


class _ExportDialog(Dialog):
    def _lay_out(self, export: Callable[[], object], *parts: object) -> None:
        self.export: QPushButton = button("Export…", "", self.accept)
        self.export.setDefault(True)
        self.accepted.connect(export)
        buttons = row(None, button("Cancel", "", self.reject), self.export)
        self.setLayout(column(*parts, buttons, margin=14, gap=8))
        self.setMinimumWidth(460)


class HandInDialog(_ExportDialog):
    def __init__(self, parent: QWidget, explorer: Explorer, files: FileDialogs) -> None:
        super().__init__(parent, "Hand in")
        self._explorer, self._files = explorer, files
        explorer.playback.pause()
        workspace = explorer.session.workspace
        asked = {n: scene for n, scene in enumerate(workspace.scenes, 1) if scene.question}
        empty = [str(n) for n, s in asked.items() if not reply_to(s, workspace.replies).strip()]
        runs = sum(map(len, users_runs(workspace).values()))
        text = (
            f"One web page with your {counted(len(asked) - len(empty), 'answer')} "
            f"and the {counted(runs, 'run')} that you made."
        )
        if empty:
            text += f"\nNo answer yet in scene{'s' * bool(empty[1:])} {listing(empty, 30)}."
        self.summary = label(text, wrap=True)
        self.name = named(QLineEdit(workspace.student, maxLength=200), "Your name")
        self._lay_out(self._export, self.summary, row(label("Your name"), self.name))
        self.name.textChanged.connect(self._keep_name)
        self.export.setEnabled(bool(workspace.student))
        self.name.setFocus()

    def _keep_name(self, name: str) -> None:
        session = self._explorer.session
        session.amend(replace(session.workspace, student=name.strip()))
        self.export.setEnabled(bool(name.strip()))

    def _export(self) -> None:
        def work(path: Path, protected: tuple[Path, ...]) -> None:
            from ...workspace.hand_in import write_hand_in  # slow to import

            write_hand_in(workspace, path, protected)

        explorer, workspace = self._explorer, self._explorer.session.workspace
        suggestion = explorer.preferences.folder / "hand-in.html"
        if path := self._files.ask_for_path("Hand in", suggestion, {".html": "Web page"}):
            explorer.exporter.save_with(work, path)


class HandOutDialog(_ExportDialog):
    def __init__(self, parent: QWidget, explorer: Explorer, files: FileDialogs) -> None:
        super().__init__(parent, "Hand out the lesson")
        self._explorer, self._files, scenes = explorer, files, explorer.lesson.scenes
        lines = "\n".join(map(_described, excerpts(scenes).values()))
        self.contents = named(QPlainTextEdit(lines, readOnly=True), "The data in the file")
        self.contents.setTabChangesFocus(True)
        self.contents.setFixedHeight(110)
        self.answers = named(QCheckBox("With the answers"), "With the answers")
        text = f"The file holds {counted(len(scenes), 'scene')}, this data, and nothing else:"
        self._lay_out(self._export, label(text), self.contents, self.answers)
        self.answers.setVisible(any(scene.answer for scene in scenes))

    def _export(self) -> None:
        def work(path: Path, protected: tuple[Path, ...]) -> None:
            if own and path.exists() and own.path.exists() and path.samefile(own.path):
                raise InputError(
                    f"Cannot write {path}: it is your own workspace. Choose another name."
                )
            save_workspace(hand_out(scenes, answers), path, protected)

        explorer, answers = self._explorer, self.answers.isChecked()
        scenes, own = explorer.lesson.scenes, explorer.filing.file
        suggestion = explorer.preferences.folder / f"hand-out{SUFFIX}"
        if path := self._files.ask_for_path("Hand out the lesson", suggestion, {SUFFIX: "Lesson"}):
            explorer.exporter.save_with(work, path)


def _described(excerpt: Excerpt) -> str:
    table = excerpt.table
    return f"{table.name}: {counted(table.row_count, 'row')} of {', '.join(table.names)}"
