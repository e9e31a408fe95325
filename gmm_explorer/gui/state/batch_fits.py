"""Many fits at once: twenty starts, or a range of K and covariance models."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ...engine.algorithms import SOFT_EM
from ...engine.model.mixture import Mixture
from ...engine.progress import stage
from ...engine.result import Score
from ...engine.search.selection import sweep
from ...workspace.runs import Comparison, RunEntry
from ...workspace.study import Study
from ..workers import Worker
from .session import Session

TRIED_STARTS = 20


class BatchFits:
    """Results join their own study as they come, whichever one is on screen by then."""

    def __init__(self, worker: Worker, session: Session) -> None:
        self._worker, self._session = worker, session
        session.travelling.connect(worker.cancel)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def try_starts(self) -> None:
        session = self._session
        source, seeds = session.source, session.unused_seeds(TRIED_STARTS)
        config = replace(session.drawn_config, clusters=session.snapshot.mixture.clusters)
        report = self._reporter(f"the {TRIED_STARTS} starts")

        def work() -> None:
            for index, seed in enumerate(seeds):
                with stage(index, TRIED_STARTS):
                    entry = RunEntry.begin(source, replace(config, seed=seed), config.max_iter)
                report(partial(Study.adding, entry=entry))

        self._worker.start(work, lambda _: None, title=f"Trying {TRIED_STARTS} starts")

    def compare(self, ks: range, covariance_models: Sequence[str]) -> None:
        """BIC and AIC are about likelihoods, so this always uses soft EM."""
        source, report = self._session.source, self._reporter("the comparison")
        config = replace(self._session.config, algorithm=SOFT_EM.key, init="best")

        def work() -> None:
            fits: list[tuple[Score, Mixture]] = []
            for score, outcome in sweep(source.dataset, config, ks, covariance_models):
                fits.append((score, outcome.run.mixture))
                report(
                    partial(Study.with_comparison, new=Comparison(source, config, ks, tuple(fits)))
                )

        self._worker.start(work, lambda _: None, title="Comparing models")

    def open(self, score: Score) -> None:
        if comparison := self._session.study.comparison:
            config = replace(comparison.config, covariance=score.covariance)
            config = config.starting_at(dict(comparison.fits)[score], "From Choose K")
            self._session.start("opening the fit", config, config.max_iter, searched=True)

    def _reporter(self, title: str) -> Callable[[Callable[[Study], Study]], None]:
        session, table, batch = self._session, self._session.study.table, object()

        def apply(change: Callable[[Study], Study]) -> None:
            if study := session.workspace.study_of(table):
                session.commit(title, session.workspace.with_study(change(study)), batch)

        return lambda change: self._worker.report(partial(apply, change))
