"""The one owner of the workspace. It is changed whole, and `changed` is signalled once."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from ...engine.config import FitConfig
from ...engine.dataset import Dataset
from ...engine.model.mixture import Mixture
from ...engine.run import Run
from ...engine.snapshot import Snapshot, preview
from ...engine.start_methods import STARTS
from ...tables.source import Source
from ...workspace.runs import RunEntry
from ...workspace.study import Study
from ...workspace.workspace import Workspace
from ..undo import Exchange
from ..workers import Worker, is_instant
from .notices import Notices

LARGEST_SEED = 2**31 - 1  # that a spin box holds
_MOST_UNDOS = 200


class Session(QObject):
    """Two things on screen are not yet part of the workspace: a model in the middle of a drag,
    and the options of a run that is being built."""

    leaving = Signal()  # the run on screen is about to be replaced
    travelling = Signal()  # to another point in the undo history, or to another workspace
    changed = Signal()

    def __init__(
        self, parent: QObject, worker: Worker, notices: Notices, workspace: Workspace
    ) -> None:
        super().__init__(parent)
        self._worker, self._notices = worker, notices
        self.workspace = workspace
        self.undo_stack = QUndoStack(self, undoLimit=_MOST_UNDOS)
        self._draft: Snapshot | None = None
        self._asked: FitConfig | None = None
        self._batch: object = None
        worker.changed.connect(self._fall_back)

    @property
    def study(self) -> Study:
        return self.workspace.study

    @property
    def entry(self) -> RunEntry:
        return self.study.entry

    @property
    def source(self) -> Source:
        return self.entry.source

    @property
    def dataset(self) -> Dataset:
        return self.source.dataset

    @property
    def run(self) -> Run:
        return self.entry.run

    @property
    def snapshot(self) -> Snapshot:
        return self._draft or self.entry.snapshot

    @property
    def config(self) -> FitConfig:
        return self._asked or self.entry.config

    @property
    def drawn_config(self) -> FitConfig:
        """With the last start method that is random and quick."""
        return replace(self.config, init=self.workspace.method)

    @property
    def building(self) -> bool:
        return self._worker.busy

    def amend(self, workspace: Workspace) -> None:
        """A change that is no step of its own in the undo history."""
        if workspace != self.workspace:
            self.workspace = workspace
            self.changed.emit()

    def commit(self, title: str, workspace: Workspace, batch: object = None) -> None:
        """Changes in a row with the same `batch` are undone together."""
        if batch is not None and batch is self._batch:
            self.amend(workspace)
        elif workspace != self.workspace:
            self._batch = batch
            self.undo_stack.push(Exchange(title, workspace, lambda: self.workspace, self.go_to))

    def go_to(self, workspace: Workspace) -> None:
        """Show a workspace that may have another run on screen."""
        if workspace.study.entry.run is not self.run:
            self.leaving.emit()
            self._draft = self._asked = None
            self._worker.cancel()
            self._notices.withdraw("error")
        self.workspace = workspace
        self.changed.emit()

    def undo(self) -> None:
        """A start that is still being made is the last thing that was asked for."""
        pending = self.building
        self._prepare_to_travel()
        if not pending:
            self.undo_stack.undo()

    def redo(self) -> None:
        self._prepare_to_travel()
        self.undo_stack.redo()

    def open(self, workspace: Workspace) -> None:
        self._prepare_to_travel()
        self.undo_stack.clear()
        self.go_to(workspace)

    def show(self, snapshot: Snapshot) -> None:
        entry = replace(self.entry, snapshot=snapshot)
        self.amend(self.workspace.with_study(self.study.with_entry(entry)))

    def preview(self, mixture: Mixture) -> None:
        """Show a model in the middle of an edit. `start` or `end_preview` must follow."""
        self.leaving.emit()
        self._draft = preview(self.run.problem, mixture)
        self.changed.emit()

    def end_preview(self) -> None:
        if self._draft:
            self._draft = None
            self.changed.emit()

    def change(self, **changes: Any) -> None:
        """Other options start a new run, unless they only say when to stop."""
        if changes.keys() <= set(FitConfig.names("stopping")) and not self.building:
            study = self.study.with_entry(self.entry.stopping_at(**changes))
            self.commit("the stopping rule", self.workspace.with_study(study))
            return
        # A start that fixes K gives way to a new K.
        frees_start = not self.config.random and changes.keys() & {"clusters", "seed"}
        config = replace(self.drawn_config if frees_start else self.config, **changes)
        self.start(
            "the change of options", config if config.random else replace(config, clusters=None)
        )

    def new_start(self) -> None:
        self.start("the new start", replace(self.drawn_config, seed=self.unused_seeds(1)[0]))

    def unused_seeds(self, count: int) -> range:
        used = {self.config.seed, *(entry.config.seed for entry in self.study.runs)}
        last = max((seed for seed in used if seed < LARGEST_SEED - 10**6), default=-1)
        return range(last + 1, last + 1 + count)

    def start(self, title: str, config: FitConfig, until: int = 0, **facts: Any) -> None:
        """Build a run and show it. `facts` are fields of its entry."""
        self.leaving.emit()
        self._asked, source = config, self.source
        self.changed.emit()
        iterates = until or (isinstance(config.init, str) and STARTS[config.init].iterates)
        clusters = config.clusters or self.snapshot.mixture.clusters
        self._worker.start(
            lambda: RunEntry.begin(source, config, until),
            lambda entry: self.introduce(title, replace(entry, source=self.source, **facts)),
            title="Searching for the best fit" if config.init == "best" else "Making the start",
            instant=not iterates and is_instant(self.run.problem, clusters, 3),
        )

    def introduce(self, title: str, entry: RunEntry) -> None:
        self.commit(title, self.workspace.introducing(entry))

    def _prepare_to_travel(self) -> None:
        self._batch = None
        self.leaving.emit()
        self.travelling.emit()
        self._worker.cancel()
        self.end_preview()

    def _fall_back(self) -> None:
        """After a start that failed or was cancelled, the old run is still the one on screen."""
        if not self._worker.busy and self._asked:
            self._draft = self._asked = None
            self.changed.emit()
