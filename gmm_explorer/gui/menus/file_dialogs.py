"""Asking which file to open or write."""

import html
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from ...core.errors import InputError
from ...core.wording import counted, listing
from ...exports.model_files.formats import MODEL_FORMATS, is_model_file
from ...tables.readers.formats import TABLE_SUFFIXES
from ...tables.table import ReadOptions, Table
from ...workspace.archive import SUFFIX, is_workspace
from ...workspace.own_tables import leaving_out, taken_along
from ..state.explorer import Explorer
from ..state.loader import is_text
from .reading_dialog import ReadingDialog


class FileDialogs:
    def __init__(self, window: QWidget, explorer: Explorer, asks: bool) -> None:
        """Without `asks`, unsaved changes go to the autosave with no question."""
        self._window, self._explorer = window, explorer
        self._filing = explorer.filing
        explorer.importer.ask_for_data = lambda: self.ask_to_open(
            "Open data", "Tables", TABLE_SUFFIXES
        )
        explorer.loader.ask_how_to_read = self._ask_how_to_read
        if asks:
            self._filing.ask_to_drop = self._ask_to_drop

    def open_path(self, path: Path) -> None:
        if is_workspace(path):
            self._filing.open(path)
        elif is_model_file(path):
            self._explorer.importer.open_model(path)
        else:
            self._filing.data_files.add(path.absolute())  # it may join a table with another path
            self._explorer.loader.open_path(path)

    def open_data(self) -> None:
        suffixes = (*TABLE_SUFFIXES, SUFFIX, ".json")
        if path := self.ask_to_open(
            "Open data", "Tables, pictures, workspaces and models", suffixes
        ):
            self.open_path(path)

    def save(self) -> None:
        if path := self._workspace_path():
            self._filing.save(path)

    def save_as(self) -> None:
        if path := self._ask_for_workspace_path():
            self._filing.save(path)

    def _ask_how_to_read(self, path: Path, options: ReadOptions) -> None:
        if is_text(path):
            chosen = partial(self._explorer.loader.open_path, path)
            ReadingDialog(self._window, path, options, chosen).open()

    def _workspace_path(self) -> Path | None:
        """A file that something else has written since is not replaced without a question."""
        self._filing.finish_saving()
        file = self._filing.file
        if not file or file.replaced:
            return self._ask_for_workspace_path()
        return file.path if self._agree_on_the_data(file.path) else None

    def _ask_for_workspace_path(self) -> Path | None:
        self._filing.finish_saving()
        file, formats = self._filing.file, {SUFFIX: "Workspace, with the data inside"}
        suggestion = file.path if file else self._suggestion("", SUFFIX)
        path = self.ask_for_path("Save the workspace, with your data inside", suggestion, formats)
        return path if path and self._agree_on_the_data(path) else None

    def _agree_on_the_data(self, path: Path) -> bool:
        """A file that is meant for a colleague must not take along whatever else was opened."""
        session = self._explorer.session
        while others := taken_along(session.workspace, self._filing.content_of(path)):
            asked_about = session.workspace.tables
            answer = self._ask_about(others, path)
            if answer is None:
                return False
            if session.workspace.tables == asked_about:  # or a file has arrived meanwhile
                if answer == "leave out":
                    session.commit("closing the data", leaving_out(session.workspace, others))
                break
        return True

    def _ask_about(self, others: list[Table], path: Path) -> str | None:
        self._explorer.playback.pause()
        names = listing((table.name for table in others), len(others))
        scenes = sum(scene.study.table in others for scene in self._explorer.lesson.scenes)
        box = QMessageBox(self._window, textFormat=Qt.TextFormat.PlainText)
        box.setWindowTitle("Other data sets")
        box.setText(f"{path.name} would also hold all the data of {names}.")
        closing = f"Close those, delete {counted(scenes, 'scene')}" if scenes else "Close those"
        roles = QMessageBox.ButtonRole
        whole = box.addButton("Save all", roles.AcceptRole)
        part = box.addButton(f"{closing}, then save", roles.DestructiveRole)
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.exec()
        box.deleteLater()
        clicked = box.clickedButton()
        return "all" if clicked is whole else "leave out" if clicked is part else None

    def _ask_to_drop(self) -> bool:
        file = self._filing.file
        question = (
            f"Save the changes to {html.escape(file.path.name)}?"
            if file
            else "Autosave failed, so this work would be lost. Save it?"
        )
        self._explorer.playback.pause()
        buttons = QMessageBox.StandardButton
        answer = QMessageBox.question(
            self._window,
            "Unsaved changes",
            f"<p>{question}</p>",
            buttons.Save | buttons.Discard | buttons.Cancel,
            buttons.Save,
        )
        if answer != buttons.Save or not (path := self._workspace_path()):
            return answer == buttons.Discard
        try:
            self._filing.save_now(path)
        except InputError as error:
            self._explorer.notices.refuse(error)
            return False
        return True

    def open_model(self) -> None:
        if path := self.ask_to_open("Open a model as the start", "Models", tuple(MODEL_FORMATS)):
            self._explorer.importer.open_model(path)

    def ask_to_open(self, title: str, kind: str, suffixes: tuple[str, ...]) -> Path | None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in suffixes)
        folder = str(self._explorer.preferences.folder)
        filters = f"{kind} ({patterns});;All files (*)"
        hide = QFileDialog.Option.HideNameFilterDetails
        name, _ = QFileDialog.getOpenFileName(self._window, title, folder, filters, options=hide)
        return Path(name) if name else None

    def _suggestion(self, ending: str, suffix: str) -> Path:
        stem = re.sub(r"\W+", "_", Path(self._explorer.session.dataset.name).stem).strip("_")
        return self._explorer.preferences.folder / f"{stem}{ending}{suffix}"

    def ask_to_save(self, what: str, formats: Mapping[str, str]) -> Path | None:
        suggestion = self._suggestion(f"_{what}", next(iter(formats)))
        return self.ask_for_path(f"Export the {what}", suggestion, formats)

    def ask_for_path(self, title: str, suggestion: Path, formats: Mapping[str, str]) -> Path | None:
        """The run pauses first, so that what is saved is what was on screen."""
        self._explorer.playback.pause()
        filters = {f"{name} (*{suffix})": suffix for suffix, name in formats.items()}
        name, chosen = QFileDialog.getSaveFileName(
            self._window, title, str(suggestion), ";;".join(filters)
        )
        if not name:
            return None
        path = Path(name)
        suffix = filters.get(chosen, suggestion.suffix)
        # Some dialogs leave the suggested suffix standing when another format is chosen.
        left_over = path.suffix == suggestion.suffix != suffix
        if path.suffix.lower() in formats and not left_over:
            return path
        # The dialog asked about replacing the name as typed, not the one with its suffix.
        path = path.with_suffix(suffix) if left_over else Path(name + suffix)
        return path if not path.exists() or self._may_replace(path) else None

    def _may_replace(self, path: Path) -> bool:
        buttons = QMessageBox.StandardButton
        question = f"<p>{html.escape(path.name)} already exists. Replace it?</p>"
        answer = QMessageBox.question(self._window, "Replace", question, defaultButton=buttons.No)
        return answer == buttons.Yes
