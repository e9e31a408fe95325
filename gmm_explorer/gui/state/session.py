"""The data, the runs on it, and the iteration on screen."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from ...engine.config import STARTS, FitConfig
from ...engine.dataset import Dataset
from ...engine.model.mixture import Mixture
from ...engine.result import Outcome
from ...engine.run import Run
from ...engine.snapshot import Snapshot, preview
from ...tables.source import Source
from ..workers import Worker, is_instant
from .entries import RunEntry
from .notices import Notices

_SEEDS = 1_000_000


class Session(QObject):
    """`settings` are those last asked for. They differ from the entry's while its
    successor is being built."""

    leaving = Signal()  # the run on screen is about to be replaced
    data_changed = Signal()  # other points
    source_changed = Signal()  # other points, or only other labels
    runs_changed = Signal()
    settings_changed = Signal()
    moved = Signal()  # another snapshot

    def __init__(
        self, parent: QObject, worker: Worker, notices: Notices, source: Source, entry: RunEntry
    ) -> None:
        super().__init__(parent)
        self._worker, self._notices = worker, notices
        self.source, self.entry, self.entries = source, entry, [entry]
        self.config, self.snapshot = entry.config, entry.snapshot
        self._numbered = entry.number = 1
        self._method = "heuristic"
        self._remember_method()
        worker.changed.connect(self._fall_back)

    @property
    def dataset(self) -> Dataset:
        return self.source.dataset

    @property
    def run(self) -> Run:
        return self.entry.run

    @property
    def building(self) -> bool:
        return self._worker.busy

    @property
    def others(self) -> list[Run]:
        return [entry.run for entry in self.entries if entry is not self.entry]

    @property
    def best(self) -> Run | None:
        """The best that a search has found for the task of the run on screen."""
        found = [e for e in self.entries if e.searched and e.task == self.entry.task]
        return min(found, key=lambda entry: entry.cost).run if found else None

    @property
    def drawn_settings(self) -> FitConfig:
        """The settings, with the last start method that is random and quick."""
        return replace(self.config, init=self._method)

    def outcome(self) -> Outcome:
        return Outcome(self.dataset, self.entry.config, self.run, self.entry.snapshot.iteration)

    def show(self, snapshot: Snapshot) -> None:
        self.snapshot = self.entry.snapshot = snapshot
        self.moved.emit()

    def preview(self, mixture: Mixture) -> None:
        """Show a model in the middle of an edit. `start` or `end_preview` must follow."""
        self.leaving.emit()
        self.snapshot = preview(self.run.problem, mixture)
        self.moved.emit()

    def end_preview(self) -> None:
        if self.snapshot.previewed:
            self.show(self.entry.snapshot)

    def change(self, **changes: Any) -> None:
        """Start afresh with other settings. A start that fixes K gives way to a new K."""
        frees_start = not self.config.random and changes.keys() & {"clusters", "seed"}
        config = replace(self.drawn_settings if frees_start else self.config, **changes)
        self.start(config if config.random else replace(config, clusters=None))

    def new_start(self) -> None:
        self.start(replace(self.drawn_settings, seed=self.unused_seed()))

    def unused_seed(self) -> int:
        seeds = [self.config.seed, *(entry.config.seed for entry in self.entries)]
        return (max(seeds) + 1) % _SEEDS

    def start(
        self, config: FitConfig, until: int = 0, prepare: Callable[[RunEntry], None] | None = None
    ) -> None:
        """Build a run and show it. `prepare` sees it just before."""

        def arrive(entry: RunEntry) -> None:
            if prepare:
                prepare(entry)
            self.introduce(entry)

        self.leaving.emit()
        self.config, dataset = config, self.dataset
        self.settings_changed.emit()
        iterates = until or (isinstance(config.init, str) and STARTS[config.init].iterates)
        clusters = config.clusters or self.snapshot.mixture.clusters
        self._worker.start(
            lambda: RunEntry.begin(dataset, config, until),
            arrive,
            title="Searching for the best fit" if config.init == "best" else "Making the start",
            instant=not iterates and is_instant(self.run.problem, clusters, 3),
        )

    def introduce(self, entry: RunEntry) -> None:
        if self._is_superseded_by(entry):
            self.entries.remove(self.entry)
            self._numbered -= self.entry.number == self._numbered
        self.activate(entry)

    def activate(self, entry: RunEntry, snapshot: Snapshot | None = None) -> None:
        self.leaving.emit()
        self._worker.cancel()
        self._take(entry, snapshot)
        self._announce()

    def add(self, entry: RunEntry) -> None:
        self._enlist(entry)
        self.runs_changed.emit()

    def forget_other_runs(self) -> None:
        self.entries = [self.entry]
        self.runs_changed.emit()

    def open(self, source: Source, entry: RunEntry, entries: list[RunEntry]) -> None:
        self.leaving.emit()
        self._worker.cancel()
        self.source, self.entries = source, entries
        self._numbered = max((listed.number for listed in entries), default=0)
        self._take(entry)
        self.data_changed.emit()
        self.source_changed.emit()
        self._announce()

    def relabel(self, source: Source) -> None:
        """The same points with another label column: the runs stay."""
        self.source = source
        self.source_changed.emit()
        self.moved.emit()

    def _is_superseded_by(self, entry: RunEntry) -> bool:
        """A start that was never stepped is not worth listing, unless it is the user's work."""
        old = self.entry
        repeatable = isinstance(old.config.init, str) or old.config.init is entry.config.init
        return not old.run.iteration and (old.edited if entry.edited else repeatable)

    def _enlist(self, entry: RunEntry) -> None:
        if entry not in self.entries:
            self._numbered += 1
            entry.number = self._numbered
            self.entries.append(entry)

    def _take(self, entry: RunEntry, snapshot: Snapshot | None = None) -> None:
        self._enlist(entry)
        self.entry, self.config = entry, entry.config
        self.snapshot = entry.snapshot = snapshot or entry.snapshot
        self._remember_method()

    def _announce(self) -> None:
        self._notices.withdraw("error")
        self.settings_changed.emit()
        self.moved.emit()
        self.runs_changed.emit()

    def _remember_method(self) -> None:
        init = self.config.init
        if self.config.random and isinstance(init, str) and not self.entry.searched:
            self._method = init

    def _fall_back(self) -> None:
        """After a start that failed or was cancelled, the old run is still the one on screen."""
        if not self._worker.busy and self.config is not self.entry.config:
            self.config = self.entry.config
            self.settings_changed.emit()
            self.end_preview()
