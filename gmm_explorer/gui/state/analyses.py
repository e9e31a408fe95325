"""Figures that cost a pass over the data, worked out only when a view asks for them."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, Signal

from ...engine.config import FitConfig
from ...engine.dataset import Classes, Dataset
from ...engine.errors import MAX_CLUSTERS
from ...engine.kernels.threads import serial_blas
from ...engine.metrics import Agreement, compare
from ...engine.model.mixture import Mixture
from ...engine.run import Run
from ...engine.search.best_fit import find_best
from ...engine.snapshot import Snapshot
from ...engine.starts import supervised
from ...workspace.runs import RunEntry
from ..workers import Memo, Worker
from .session import Session

_BATCH_SECONDS = 0.15


@dataclass(frozen=True, eq=False)
class Match:
    snapshot: Snapshot
    classes: Classes
    agreement: Agreement


class Analyses(QObject):
    ready = Signal()

    def __init__(self, parent: QObject, new_worker: Callable[[], Worker], session: Session) -> None:
        super().__init__(parent)
        self._session, self._dataset = session, session.dataset
        self._supervised: Memo[tuple[Classes, Mixture]] = Memo(new_worker(), self.ready.emit)
        self._match: Memo[Match] = Memo(new_worker(), self.ready.emit)
        self._likelihoods = new_worker()
        self._best: Memo[tuple[object, float]] = Memo(new_worker(), self.ready.emit)
        session.changed.connect(self._drop_stale)

    @property
    def classes(self) -> Classes | None:
        """The known classes, if there are few enough to stand beside the clusters."""
        classes = self._session.dataset.classes
        return classes if classes and len(classes.names) <= MAX_CLUSTERS else None

    def supervised(self, dataset: Dataset) -> Mixture | None:
        classes = dataset.classes
        if not classes or len(classes.names) > MAX_CLUSTERS:
            return None
        problem = FitConfig().problem(dataset.points)
        found = self._supervised.get(classes, lambda: (classes, supervised(problem, classes)))
        return found[1] if found and found[0] is classes else None

    def match(self) -> Match | None:
        if not (classes := self.classes) or self._session.entry.plan:
            return None
        self._drop_stale()
        snapshot = self._session.snapshot

        def compute() -> Match:
            agreement = compare(snapshot.problem.points, snapshot.classifier, classes)
            return Match(snapshot, classes, agreement)

        return self._match.get(snapshot, compute)

    def best_cost(self, entry: RunEntry) -> float | None:
        """Of the best fit that a search finds for this run's task."""
        problem, task, clusters = entry.run.problem, entry.task, entry.run.start.clusters

        def search() -> tuple[object, float]:
            with serial_blas:
                return task, problem.begin(
                    find_best(
                        problem,
                        clusters,
                        np.random.default_rng(0),
                        entry.config.noise if entry.run.start.noise else "off",
                    )
                ).cost

        found = self._best.get(task, search)
        return found[1] if found and found[0] == task else None

    def request_curves(self, runs: Sequence[Run]) -> None:
        """Fill in the mixture log-likelihood of every iteration of these runs."""
        self._in_batches(
            [
                (run.extend_likelihood_curve, iteration)
                for run in runs
                for iteration in range(len(run.likelihood_curve), run.iteration + 1)[:500]
            ]
        )

    def request_last_likelihoods(self, runs: Sequence[Run]) -> None:
        missing = [run for run in runs if run.known_log_likelihood(run.iteration) is None]
        self._in_batches([(run.log_likelihood, run.iteration) for run in missing])

    def _in_batches(self, tasks: Sequence[tuple[Callable[[int], object], int]]) -> None:
        """Do as many as fit in a moment. On `ready` the views ask again for what they lack."""

        def work() -> None:
            deadline = time.perf_counter() + _BATCH_SECONDS
            for task, iteration in tasks:
                task(iteration)
                if time.perf_counter() > deadline:
                    break

        if tasks and not self._likelihoods.busy:
            self._likelihoods.start(work, lambda _: self.ready.emit())

    def _drop_stale(self) -> None:
        """A view may hear of new data, and ask, before this object has heard of it."""
        if self._dataset is not self._session.dataset:
            self._dataset = self._session.dataset
            self._match.clear()
            self._best.clear()
