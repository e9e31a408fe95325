"""The data, the runs on it, and the iteration on screen."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from ...engine.dataset import Dataset
from ...engine.mixture import Mixture
from ...engine.result import Outcome
from ...engine.run import Run
from ...engine.settings import STARTS, Settings
from ...engine.snapshot import Snapshot, preview
from ...files.source import Source
from .entries import Entry
from .lanes import Lane, is_instant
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
        self, parent: QObject, lane: Lane, notices: Notices, source: Source, entry: Entry
    ) -> None:
        super().__init__(parent)
        self._lane, self._notices = lane, notices
        self.source, self.entry, self.entries = source, entry, [entry]
        self.settings, self.snapshot = entry.settings, entry.snapshot
        self._numbered = entry.number = 1
        self._method = "heuristic"
        self._remember_method()
        lane.changed.connect(self._fall_back)

    @property
    def dataset(self) -> Dataset:
        return self.source.dataset

    @property
    def run(self) -> Run:
        return self.entry.run

    @property
    def building(self) -> bool:
        return self._lane.busy

    @property
    def others(self) -> list[Run]:
        return [entry.run for entry in self.entries if entry is not self.entry]

    @property
    def best(self) -> Run | None:
        """The best that a search has found for the task of the run on screen."""
        found = [e for e in self.entries if e.searched and e.task == self.entry.task]
        return min(found, key=lambda entry: entry.cost).run if found else None

    @property
    def drawn_settings(self) -> Settings:
        """The settings, with the last start method that is random and quick."""
        return replace(self.settings, init=self._method)

    def outcome(self) -> Outcome:
        return Outcome(self.dataset, self.entry.settings, self.run, self.entry.snapshot.iteration)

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
        frees_start = not self.settings.random and changes.keys() & {"clusters", "seed"}
        settings = replace(self.drawn_settings if frees_start else self.settings, **changes)
        self.start(settings if settings.random else replace(settings, clusters=None))

    def new_start(self) -> None:
        self.start(replace(self.drawn_settings, seed=self.unused_seed()))

    def unused_seed(self) -> int:
        seeds = [self.settings.seed, *(entry.settings.seed for entry in self.entries)]
        return (max(seeds) + 1) % _SEEDS

    def start(
        self, settings: Settings, until: int = 0, prepare: Callable[[Entry], None] | None = None
    ) -> None:
        """Build a run and show it. `prepare` sees it just before."""

        def arrive(entry: Entry) -> None:
            if prepare:
                prepare(entry)
            self.introduce(entry)

        self.leaving.emit()
        self.settings, dataset = settings, self.dataset
        self.settings_changed.emit()
        iterates = until or (isinstance(settings.init, str) and STARTS[settings.init].iterates)
        clusters = settings.clusters or self.snapshot.mixture.clusters
        self._lane.start(
            lambda: Entry.begin(dataset, settings, until),
            arrive,
            title="Searching for the best fit" if settings.init == "best" else "Making the start",
            instant=not iterates and is_instant(self.run.problem, clusters, 3),
        )

    def introduce(self, entry: Entry) -> None:
        if self._is_superseded_by(entry):
            self.entries.remove(self.entry)
            self._numbered -= self.entry.number == self._numbered
        self.activate(entry)

    def activate(self, entry: Entry, snapshot: Snapshot | None = None) -> None:
        self.leaving.emit()
        self._lane.cancel()
        self._take(entry, snapshot)
        self._announce()

    def add(self, entry: Entry) -> None:
        self._enlist(entry)
        self.runs_changed.emit()

    def forget_other_runs(self) -> None:
        self.entries = [self.entry]
        self.runs_changed.emit()

    def open(self, source: Source, entry: Entry, entries: list[Entry]) -> None:
        self.leaving.emit()
        self._lane.cancel()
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

    def _is_superseded_by(self, entry: Entry) -> bool:
        """A start that was never stepped is not worth listing, unless it is the user's work."""
        old = self.entry
        repeatable = isinstance(old.settings.init, str) or old.settings.init is entry.settings.init
        return not old.run.iteration and (old.edited if entry.edited else repeatable)

    def _enlist(self, entry: Entry) -> None:
        if entry not in self.entries:
            self._numbered += 1
            entry.number = self._numbered
            self.entries.append(entry)

    def _take(self, entry: Entry, snapshot: Snapshot | None = None) -> None:
        self._enlist(entry)
        self.entry, self.settings = entry, entry.settings
        self.snapshot = entry.snapshot = snapshot or entry.snapshot
        self._remember_method()

    def _announce(self) -> None:
        self._notices.withdraw("error")
        self.settings_changed.emit()
        self.moved.emit()
        self.runs_changed.emit()

    def _remember_method(self) -> None:
        init = self.settings.init
        if self.settings.random and isinstance(init, str) and not self.entry.searched:
            self._method = init

    def _fall_back(self) -> None:
        """After a start that failed or was cancelled, the old run is still the one on screen."""
        if not self._lane.busy and self.settings is not self.entry.settings:
            self.settings = self.entry.settings
            self.settings_changed.emit()
            self.end_preview()
