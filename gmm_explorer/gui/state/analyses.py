"""Figures that cost a pass over the data, worked out only when a view asks for them."""

import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from ...engine.data.dataset import Classes, Dataset
from ...engine.fit.starts import supervised
from ...engine.model.mixture import Mixture
from ...engine.optimise.single_k import find_best
from ...engine.run.config import FitConfig
from ...engine.run.run import Run
from ...workspace.run_list import accuracy_reached
from ...workspace.runs import RunEntry
from ..workers import Memo, Worker
from .session import Session

_BATCH_SECONDS = 0.15


class Analyses(QObject):
    ready = Signal()

    def __init__(self, parent: QObject, new_worker: Callable[[], Worker], session: Session) -> None:
        super().__init__(parent)
        self._session, self._dataset = session, session.dataset
        self._supervised: Memo[tuple[Classes, Mixture]] = Memo(new_worker(), self.ready.emit)
        self._likelihoods = new_worker()
        self._best: Memo[tuple[object, float]] = Memo(new_worker(), self.ready.emit)
        self._separation: Memo[tuple[object, str]] = Memo(new_worker(), self.ready.emit)
        self._accuracies: dict[tuple[object, ...], float | None] = {}
        session.changed.connect(self._drop_stale)

    def supervised(self, dataset: Dataset) -> Mixture | None:
        if not (classes := dataset.few_classes):
            return None
        if dataset.truth:
            return dataset.truth
        problem = FitConfig().problem(dataset.points)
        found = self._supervised.get(classes, lambda: (classes, supervised(problem, classes)))
        return found[1] if found and found[0] is classes else None

    def best_cost(self, entry: RunEntry) -> float | None:
        """Of the best fit that a search finds for this run's task."""
        problem, task, clusters = entry.run.problem, entry.task, entry.run.start.clusters

        def search() -> tuple[object, float]:
            noise = entry.config.noise if entry.run.start.noise else "off"
            best = find_best(problem, clusters, np.random.default_rng(0), noise)
            return task, problem.begin(best).cost

        found = self._best.get(task, search)
        return found[1] if found and found[0] == task else None

    def separation(self, entry: RunEntry) -> str:
        """Of the answer that a run leads to, or else of its end, once that is on screen."""
        dataset, shown = entry.source.dataset, entry.snapshot
        if entry.separation and not any(entry.naming.names):
            return entry.separation
        if not shown.stop_reason or entry.plan or dataset.pixels or entry.source.table.painted:
            return ""
        from ...engine.select.find_clusters import separation

        key = entry.run.past, shown.iteration, entry.naming.names
        found = self._separation.get(
            key, lambda: (key, separation(dataset, shown.grouped(entry.naming).classifier))
        )
        return found[1] if found and found[0] == key else ""

    def request_curves(self, runs: Sequence[Run]) -> None:
        """Fill in the mixture log-likelihood of every iteration of these runs."""
        self._in_batches(
            [
                (run.extend_likelihood_curve, iteration)
                for run in runs
                for iteration in range(len(run.likelihood_curve), run.iteration + 1)[:500]
            ]
        )

    def request_figures(self, entries: Sequence[RunEntry], likelihoods: bool) -> None:
        """The accuracy that these runs have reached and, if wanted, their log-likelihood."""

        def measure(entry: RunEntry, iteration: int) -> None:
            key = entry.run.past, iteration, entry.source.dataset.classes, entry.naming.names
            self._accuracies[key] = accuracy_reached(entry, iteration)

        tasks: list[tuple[Callable[[int], object], int]] = []
        for entry in entries:
            run = entry.run
            if likelihoods and run.known_log_likelihood(run.iteration) is None:
                tasks.append((run.log_likelihood, run.iteration))
            if entry.source.dataset.few_classes and self.accuracy(entry) is None:
                tasks.append((partial(measure, entry), run.iteration))
        self._in_batches(tasks)

    def accuracy(self, entry: RunEntry) -> float | None:
        key = entry.run.past, entry.run.iteration, entry.source.dataset.classes, entry.naming.names
        return self._accuracies.get(key)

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
            self._best.clear()
            self._accuracies = {}
