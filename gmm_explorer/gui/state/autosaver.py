"""Autosave, and bringing back what an earlier window left.

Each workspace has a folder of its own, locked while its window lives, so none overwrites another.
"""

import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from ...core.errors import InputError
from ...workspace.autosave import Autosave, Leftover, SavedFile, leftovers, worth_keeping
from ...workspace.workspace import Workspace
from ..workers import Worker
from .filing import Filing
from .notices import Notice, Notices, Remedy
from .preferences import autosave_root
from .session import Session

_MILLISECONDS = 1000


def _locked(folder: Path) -> QLockFile | None:
    lock = QLockFile(f"{folder}.lock")
    lock.setStaleLockTime(0)  # only the death of its process frees it
    return lock if lock.tryLock(0) else None


def described(leftover: Leftover) -> str:
    return f"{leftover.title}, {time.strftime('%d %b %H:%M', time.localtime(leftover.written))}"


class Autosaver(QObject):
    def __init__(
        self, parent: QObject, loads: Worker, session: Session, filing: Filing, notices: Notices
    ) -> None:
        super().__init__(parent)
        self._loads, self._session, self._filing, self._notices = loads, session, filing, notices
        self._root, self._worker = autosave_root(), Worker(self, self._warn)
        self._slot = Autosave(self._root)
        self._lock: QLockFile | None = None
        self._written: tuple[Workspace, SavedFile | None, bool] | None = None
        self._superseded: Leftover | None = None
        self._worked = self._failed = False
        self._choices = self._present_choices
        self._timer = QTimer(self, interval=_MILLISECONDS, singleShot=True)
        self._timer.timeout.connect(self._save)
        for signal in (session.changed, filing.changed, self._worker.changed):
            signal.connect(self._schedule)
        filing.dropping.connect(self._set_aside)
        filing.secure = self._secure

    def leftovers(self) -> list[Leftover]:
        """Those of windows that are gone, newest first."""
        found = leftovers(self._root)
        return [left for left in found if left != self._superseded and _locked(left.folder)]

    def offer(self) -> None:
        if found := self.leftovers():
            self._offer(found[0], "Your last work was kept")

    def restore(self, leftover: Leftover) -> None:
        def arrive(workspace: Workspace) -> None:
            self._filing.take(workspace, leftover.file, leftover.modified)
            self._superseded, self._worked = leftover, True
            self._schedule()

        if leftover.kind == "saved" and leftover.file:
            self._filing.open(leftover.file.path)
        elif self._filing.may_drop():
            self._loads.start(leftover.open, arrive, title="Bringing back your work")

    def close(self) -> None:
        self._flush()
        self._worker.close()

    @property
    def _state(self) -> tuple[Workspace, SavedFile | None, bool]:
        return self._session.workspace, self._filing.file, self._filing.modified

    @property
    def _due(self) -> bool:
        return self._worked and self._state != self._written

    @property
    def _present_choices(self) -> tuple[object, ...]:
        entry = self._session.entry
        return entry.source.table, entry.source.spec, entry.config

    def _note_work(self) -> None:
        """A window that was only looked at must not take the place of the last real work."""
        workspace, file, modified = self._state
        before, self._choices = self._choices, self._present_choices
        chose = before[0] is workspace.study.table and before != self._choices
        if modified and (file or chose or workspace.is_work or not workspace.study.table.origin):
            self._worked = True

    def _schedule(self) -> None:
        self._note_work()
        if not self._timer.isActive() and not self._worker.busy and self._due:
            self._timer.start()

    def _save(self) -> None:
        if self._due:
            self._start(partial(self._slot.write, *self._state))

    def _start(self, write: Callable[[], None]) -> None:
        self._written = self._state
        work = partial(self._write, self._slot.folder, write, self._superseded)
        self._worker.start(work, self._succeed)

    def _write(self, folder: Path, write: Callable[[], None], superseded: Leftover | None) -> None:
        try:
            if first := not self._lock:
                self._root.mkdir(0o700, parents=True, exist_ok=True)
                self._lock = _locked(folder)
            write()
            if superseded:
                superseded.discard()
            if first:
                self._prune()
        except OSError as error:
            raise InputError(
                f"Autosave failed: {error.strerror}. File › Save the workspace keeps your work."
            ) from error

    def _prune(self) -> None:
        """The oldest, and folders whose first save was cut short."""
        kept = worth_keeping(self._root)
        for folder in self._root.iterdir():
            if folder.is_dir() and folder not in kept and _locked(folder):
                shutil.rmtree(folder, ignore_errors=True)

    def _secure(self) -> bool:
        """Save now, also what failed before. Gives whether the work is safe."""
        self._worker.wait()
        if self._failed:
            self._written = None
        self._save()
        self._worker.wait()
        return not self._failed

    def _flush(self) -> None:
        self._worker.wait()
        workspace, file, modified = self._state
        if self._worked and file and file.intact and not modified:
            self._start(partial(self._slot.point_to, workspace, file))
            self._worker.wait()
        else:
            self._secure()
        self._timer.stop()
        if self._lock:
            self._lock.unlock()

    def _set_aside(self) -> None:
        self._flush()
        folder, unnamed = self._slot.folder, not self._filing.file
        self._slot, self._lock = Autosave(self._root), None
        self._written = self._superseded = None
        self._worked = self._failed = False
        self._notices.withdraw("recovery")
        for leftover in leftovers(self._root):
            if leftover.folder == folder and unnamed:
                self._offer(leftover, "The work before was kept")

    def _offer(self, leftover: Leftover, words: str) -> None:
        remedy = Remedy("Bring it back", partial(self.restore, leftover))
        self._notices.post(
            "recovery", Notice("info", f"{words}: {described(leftover)}.", (remedy,))
        )

    def _succeed(self, _: None) -> None:
        self._failed = False
        self._notices.withdraw("autosave")

    def _warn(self, error: InputError) -> None:
        self._failed = True
        self._notices.post("autosave", Notice("warning", str(error)))
