"""Edits by hand. Each starts a new run from the edited model, and can be undone."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from ...engine import editing
from ...engine.arrays import Floats
from ...engine.config import FitConfig
from ...engine.errors import InputError
from ...engine.model.mixture import Mixture
from ...engine.problem import Problem
from ...engine.snapshot import Snapshot
from .entries import RunEntry
from .notices import Notices
from .session import Session

_Moment = tuple[RunEntry, Snapshot]
_MOST_UNDOS = 200


class Editor(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, session: Session, notices: Notices) -> None:
        super().__init__(parent)
        self._session, self._notices = session, notices
        self._past: list[_Moment] = []
        self._future: list[_Moment] = []
        self._rng = np.random.default_rng(0)
        session.data_changed.connect(self._forget)

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def commit(self, mixture: Mixture) -> None:
        self._session.preview(mixture)
        self.begin(self._session.entry.config.starting_at(mixture, "Edited by hand"), edited=True)

    def add_cluster(self, mean: Floats) -> None:
        self._try(lambda problem, model: editing.with_cluster(problem, model, mean, model.clusters))

    def add_cluster_where_needed(self) -> None:
        problem, mixture = self._session.run.problem, self._session.snapshot.mixture
        self.add_cluster(editing.neglected_point(problem, mixture, self._rng))

    def remove_cluster(self, cluster: int) -> None:
        self._try(lambda _, model: editing.without_cluster(model, cluster))

    def reseed_cluster(self, cluster: int) -> None:
        self._try(lambda problem, model: editing.reseeded(problem, model, cluster, self._rng))

    def continue_with(self, algorithm: str) -> None:
        entry, snapshot = self._session.entry, self._session.snapshot
        title = f"{entry.run.algorithm.title} at iteration {snapshot.iteration:,}"
        config = entry.config.starting_at(snapshot.mixture, title)
        self.begin(replace(config, algorithm=algorithm))

    def begin(self, config: FitConfig, edited: bool = False) -> None:
        """Start a run in a way that can be undone."""

        def record(entry: RunEntry) -> None:
            entry.edited = edited
            self._past = [*self._past[-_MOST_UNDOS:], self._now()]
            self._future = []
            self.changed.emit()

        self._session.start(config, prepare=record)

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def _now(self) -> _Moment:
        return self._session.entry, self._session.entry.snapshot

    def _travel(self, towards: list[_Moment], away_from: list[_Moment]) -> None:
        if towards:
            away_from.append(self._now())
            self._session.activate(*towards.pop())
            self.changed.emit()

    def _try(self, edit: Callable[[Problem, Mixture], Mixture]) -> None:
        try:
            self.commit(edit(self._session.run.problem, self._session.snapshot.mixture))
        except InputError as error:
            self._notices.refuse(error)

    def _forget(self) -> None:
        self._past, self._future = [], []
        self.changed.emit()
