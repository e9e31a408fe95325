"""Many fits at once: twenty starts, or a range of K and covariance types."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from ...engine.algorithms import SOFT_EM
from ...engine.config import FitConfig
from ...engine.progress import stage
from ...engine.result import Score
from ...engine.search.selection import sweep
from ..workers import Worker
from .entries import RunEntry
from .session import Session

TRIED_STARTS = 20


class BatchFits(QObject):
    scored = Signal()

    def __init__(self, parent: QObject, worker: Worker, session: Session) -> None:
        super().__init__(parent)
        self._worker, self._session = worker, session
        self.ks = range(1, 10)
        self._fits: dict[Score, FitConfig] = {}
        session.data_changed.connect(self._forget)
        worker.changed.connect(self.scored)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    @property
    def scores(self) -> list[Score]:
        return list(self._fits)

    def try_starts(self) -> None:
        session = self._session
        dataset, config, first = session.dataset, session.drawn_settings, session.unused_seed()
        config = replace(config, clusters=session.snapshot.mixture.clusters)

        def work() -> None:
            for index in range(TRIED_STARTS):
                with stage(index, TRIED_STARTS):
                    seeded = replace(config, seed=first + index)
                    entry = RunEntry.begin(dataset, seeded, config.max_iter)
                self._worker.report(partial(session.add, entry))

        self._worker.start(work, lambda _: None, title=f"Trying {TRIED_STARTS} starts")

    def score(self, ks: range, covariance_models: Sequence[str]) -> None:
        """BIC and AIC are about likelihoods, so this always uses soft EM."""
        dataset = self._session.dataset
        config = replace(self._session.config, algorithm=SOFT_EM.key, init="best")

        def work() -> None:
            possible = ks[: len(dataset.points.distinct_rows_up_to(ks[-1])) - ks[0] + 1]
            for score, outcome in sweep(dataset, config, possible or ks, covariance_models):
                start = outcome.config.starting_at(outcome.run.mixture, "From Choose K")
                self._worker.report(partial(self._note, score, start))

        self.ks, self._fits = ks, {}
        self._worker.start(work, lambda _: None, title="Comparing models")

    def open(self, score: Score) -> None:
        def mark(entry: RunEntry) -> None:
            entry.searched = True

        config = self._fits[score]
        self._session.start(config, config.max_iter, mark)

    def _note(self, score: Score, start: FitConfig) -> None:
        self._fits[score] = start
        self.scored.emit()

    def _forget(self) -> None:
        self._fits = {}
        self._worker.cancel()
        self.scored.emit()
