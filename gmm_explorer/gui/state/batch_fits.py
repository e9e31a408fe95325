"""Many fits at once: twenty starts, or a range of K and covariance models."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ...core.progress import stage
from ...engine.fit.algorithms import SOFT_EM
from ...engine.results.fit_table import FitTable, fit_table
from ...engine.select.criteria import Score
from ...engine.select.model_search import select_model
from ...engine.select.plan import Plan
from ...engine.select.selection import Scope
from ...workspace.comparison import Comparison
from ...workspace.runs import RunEntry
from ...workspace.study import Study
from ..workers import Worker
from .session import Session

TRIED_STARTS = 20


class BatchFits:
    """Results join their own study as they come, whichever one is on screen by then."""

    def __init__(self, worker: Worker, session: Session) -> None:
        self._worker, self._session = worker, session
        self._fit_table: FitTable | None = None
        session.travelling.connect(worker.cancel)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def try_starts(self) -> None:
        session = self._session
        source, seeds = session.entry.own_source, session.unused_seeds(TRIED_STARTS)
        config = session.drawn_config
        config = replace(config, clusters=config.clusters or session.snapshot.mixture.clusters)
        report = self._reporter(f"the {TRIED_STARTS} starts")

        def work() -> None:
            for index, seed in enumerate(seeds):
                with stage(index, TRIED_STARTS):
                    entry = RunEntry.begin(source, Plan(replace(config, seed=seed)), None)
                report(partial(Study.adding, entry=entry))

        self._worker.start(work, lambda _: None, title=f"Trying {TRIED_STARTS} starts")

    def compare(self, scope: Scope, asked: bool = True) -> None:
        """The criteria are about likelihoods, so this always uses soft EM. A table that nobody
        `asked` for is no step in the undo history."""
        self._fit_table = None if asked else self._fit_table
        source, report = self._session.entry.own_source, self._reporter("the comparison" * asked)
        config = replace(self._session.own_config, algorithm=SOFT_EM.key, init="best")

        def work() -> None:
            selection = select_model(source.dataset, config, scope)
            report(partial(Study.with_comparison, new=Comparison(source, config, selection)))

        self._worker.start(work, lambda _: None, title="Comparing models")

    @property
    def fit_table(self) -> FitTable | None:
        """The last one made, while the iteration that it is about is on screen."""
        if not (table := self._fit_table):
            return None
        made, shown = table.outcome, self._session.study.outcome()
        same = made.run.past is shown.run.past and made.iteration == shown.iteration
        return table if same else None

    def tabulate(self, done: Callable[[], None], draws: int | None = None) -> None:
        """With `draws`, the table on screen gets its likelihood-ratio tests."""

        def arrive(table: FitTable) -> None:
            self._fit_table = table
            done()

        if draws and (table := self.fit_table):
            self._worker.start(partial(table.tested, draws), arrive, title="Testing each K")
        else:
            work = partial(fit_table, self._session.study.outcome())
            self._worker.start(work, arrive, title="Fitting each K")

    def rank_by(self, criterion: str) -> None:
        session = self._session
        if old := session.study.comparison:
            scope = replace(old.selection.scope, criterion=criterion)
            new = replace(old, selection=replace(old.selection, scope=scope))
            session.amend(session.workspace.with_study(session.study.with_comparison(new)))

    def open(self, score: Score) -> None:
        if comparison := self._session.study.comparison:
            config = replace(
                comparison.config,
                clusters=score.k,
                algorithm=SOFT_EM.key,
                init="best",
                covariance=score.covariance,
            )
            fit = dict(comparison.selection.fits)[score]
            work = partial(RunEntry.towards, self._session.entry.own_source, config, fit)
            self._session.build("opening the fit", Plan(config), work)

    def _reporter(self, title: str) -> Callable[[Callable[[Study], Study]], None]:
        session, table, batch = self._session, self._session.study.table, object()

        def apply(change: Callable[[Study], Study]) -> None:
            if (study := session.workspace.study_of(table)) and title:
                session.commit_study(title, change(study), batch)
            elif study:
                before = session.workspace
                session.amend(before.with_study(change(study)))
                session.looked.emit(before)

        return lambda change: self._worker.report(partial(apply, change))
