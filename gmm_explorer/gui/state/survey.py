"""Many fits at once: twenty starts, or a range of K and covariance types."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from ...engine.algorithms import SOFT_EM
from ...engine.progress import stage
from ...engine.result import Score
from ...engine.selection import sweep
from ...engine.settings import Settings
from .entries import Entry
from .lanes import Lane
from .session import Session

TRIED_STARTS = 20


class Survey(QObject):
    scored = Signal()

    def __init__(self, parent: QObject, lane: Lane, session: Session) -> None:
        super().__init__(parent)
        self._lane, self._session = lane, session
        self.ks = range(1, 10)
        self._fits: dict[Score, Settings] = {}
        session.data_changed.connect(self._forget)
        lane.changed.connect(self.scored)

    @property
    def busy(self) -> bool:
        return self._lane.busy

    @property
    def scores(self) -> list[Score]:
        return list(self._fits)

    def try_starts(self) -> None:
        session = self._session
        dataset, settings, first = session.dataset, session.drawn_settings, session.unused_seed()
        settings = replace(settings, clusters=session.snapshot.mixture.clusters)

        def work() -> None:
            for index in range(TRIED_STARTS):
                with stage(index, TRIED_STARTS):
                    seeded = replace(settings, seed=first + index)
                    entry = Entry.begin(dataset, seeded, settings.max_iter)
                self._lane.report(partial(session.add, entry))

        self._lane.start(work, lambda _: None, title=f"Trying {TRIED_STARTS} starts")

    def score(self, ks: range, families: Sequence[str]) -> None:
        """BIC and AIC are about likelihoods, so this always uses soft EM."""
        dataset = self._session.dataset
        settings = replace(self._session.settings, algorithm=SOFT_EM.key, init="best")

        def work() -> None:
            possible = ks[: len(dataset.points.distinct_rows_up_to(ks[-1])) - ks[0] + 1]
            for score, outcome in sweep(dataset, settings, possible or ks, families):
                start = outcome.settings.starting_at(outcome.run.mixture, "From Choose K")
                self._lane.report(partial(self._note, score, start))

        self.ks, self._fits = ks, {}
        self._lane.start(work, lambda _: None, title="Comparing models")

    def open(self, score: Score) -> None:
        def mark(entry: Entry) -> None:
            entry.searched = True

        settings = self._fits[score]
        self._session.start(settings, settings.max_iter, mark)

    def _note(self, score: Score, start: Settings) -> None:
        self._fits[score] = start
        self.scored.emit()

    def _forget(self) -> None:
        self._fits = {}
        self._lane.cancel()
        self.scored.emit()
