"""The workspace's own file: saving it, opening another, and whether anything is unsaved."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ...workspace.archive import open_workspace, save_workspace
from ...workspace.autosave import SavedFile
from ...workspace.workspace import Workspace
from ..workers import Worker
from .notices import Notices
from .preferences import Preferences
from .session import Session


class Filing(QObject):
    changed = Signal()  # the file, or what it holds
    dropping = Signal()  # the workspace is about to give way to another

    def __init__(
        self,
        parent: QObject,
        workers: tuple[Worker, Worker],
        session: Session,
        notices: Notices,
        preferences: Preferences,
    ) -> None:
        super().__init__(parent)
        (self._loads, self._saves), self._session = workers, session
        self._notices, self._preferences = notices, preferences
        self.file: SavedFile | None = None
        self.ask_to_drop: Callable[[], bool] = lambda: True
        self.secure: Callable[[], bool] = lambda: True  # whether the autosave has it all
        self._saved: Workspace | None = session.workspace
        # Every data file that this window has had open. No export may replace one.
        self.data_files: set[Path] = set()
        session.changed.connect(self._note_data_files)
        session.looked.connect(self._excuse)
        self._note_data_files()

    @property
    def modified(self) -> bool:
        return not self._is_saved(self._session.workspace)

    def content_of(self, path: Path) -> Workspace | None:
        """What this file is known to hold."""
        own = self.file and self.file.path == path.absolute() and self.file.intact
        return self._saved if own else None

    def finish_saving(self) -> None:
        """Until a save has ended, `file` is out of date and another save would cancel it."""
        self._saves.wait()

    def may_drop(self) -> bool:
        """Work without a name may go once it is autosaved. A named file should be up to date."""
        self.finish_saving()
        at_risk = self.modified and (self.file or not self.secure())
        return not at_risk or self.ask_to_drop()

    def save(self, path: Path) -> None:
        def done(_: None) -> None:
            self.note_saved(workspace, path)
            self._notices.confirm(f"Saved {path.name}")

        workspace, protected = self._session.workspace, tuple(self.data_files)
        self._saves.start(
            partial(save_workspace, workspace, path, protected), done, title=f"Saving {path.name}"
        )

    def save_now(self, path: Path) -> None:
        """Raises if it fails."""
        self.finish_saving()
        save_workspace(self._session.workspace, path, self.data_files)
        self.note_saved(self._session.workspace, path)

    def open(self, path: Path) -> None:
        def arrive(workspace: Workspace) -> None:
            self.take(workspace, SavedFile.at(path), modified=False)
            self._preferences.add_recent(path.absolute())

        if self.may_drop():
            self._loads.start(partial(open_workspace, path), arrive, title=f"Opening {path.name}")

    def take(self, workspace: Workspace, file: SavedFile | None, modified: bool) -> None:
        self.finish_saving()
        self.dropping.emit()
        self.file, self._saved = file, None if modified else workspace
        self._session.open(workspace)
        self.changed.emit()

    def note_saved(self, workspace: Workspace, path: Path) -> None:
        self.file, self._saved = SavedFile.at(path), workspace
        self._preferences.add_recent(path.absolute())
        self.changed.emit()

    def _is_saved(self, workspace: Workspace) -> bool:
        """The page that is open is no change."""
        saved = self._saved
        return bool(saved and replace(workspace, tab=saved.tab, filled=saved.filled) == saved)

    def _excuse(self, before: Workspace) -> None:
        """Nor is what a page works out by itself, since it would do so again."""
        if self._is_saved(before):
            self._saved = self._session.workspace
            self.changed.emit()

    def _note_data_files(self) -> None:
        self.data_files.update(table.path for table in self._session.workspace.tables if table.path)
