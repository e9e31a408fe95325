"""What a report is asked to show, and the view of it that all sections share."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from propcache.api import cached_property

from ...charts.base.drawing import Drawing
from ...charts.base.grid import Grid
from ...charts.base.style import Style
from ...charts.runs.run_drawings import RunDrawings, Setting
from ...engine.fit.algorithms import SOFT_EM
from ...engine.results.bootstrap import Bootstrap, Refits, quick_refits, refitted
from ...engine.results.fit_table import FitTable, fit_table
from ...engine.results.result import Outcome
from ...findings.applied import Applied
from ...findings.classes import KnownClasses
from ...findings.other_columns import OtherColumns
from ...findings.profiles import Profiles
from ...findings.segments import are_several
from ...findings.trust import Trust
from ...tables.source import Source
from .privacy import unnamed_where_rare

_QUICK_WORK = 300_000  # rows × columns × clusters, for which a fit table takes about a second
_QUICK_PAIRS = 1_000_000  # rows × numeric columns², since each pair of them has a covariance


@dataclass(frozen=True, eq=False)
class Report:
    """`setting` is the window's view of the scatter, and `runs` and `run_curves` compare its runs.

    `asked` are the options of a request that led straight to the outcome. Without them the fit is
    made once more, to check the command that the report gives. `tried` has each K that the window
    has fitted to this table.
    """

    source: Source
    outcome: Outcome
    bootstrap: Bootstrap | None = None
    runs: Grid | None = None
    run_curves: Drawing | None = None
    setting: Setting = field(default_factory=Setting)
    asked: Mapping[str, Any] | None = None
    fit_table: FitTable | None = None
    applied: Applied | None = None
    tried: frozenset[int] = frozenset()


class Subject:
    """Sections take `source`, `dataset` and `outcome` from here, where rare levels have no names.

    Those of `report` still have them.
    """

    def __init__(self, report: Report) -> None:
        self.report = report
        # Half a step shows one model with another's clusters, which no table could explain.
        self.whole = replace(report.outcome, attributed=True)
        treated = report.source.treated_as(report.outcome.dataset)
        self.source, self.outcome = unnamed_where_rare(treated, self.whole)
        self.dataset, outcome = self.source.dataset, self.outcome
        self.result, self.snapshot = outcome.result(), outcome.snapshot()
        # Paper is white, and knows no selection.
        self.style = Style(trails=False).named(outcome.naming, self.snapshot.mixture.clusters)
        view = Setting(self.style, report.setting.projection, report.setting.bounds)
        self.plots, self.profiles = RunDrawings(outcome, view), Profiles.of(self.source, outcome)

    @property
    def several(self) -> bool:
        return are_several(self.profiles.segments)

    @cached_property
    def trust(self) -> Trust | None:
        return Trust.of(self.report.bootstrap, self.outcome) if self.report.bootstrap else None

    @cached_property
    def refits(self) -> Refits | None:
        """The bootstrap's own, or without one those that cost little."""
        asked = self.report.bootstrap
        return (
            refitted(self.outcome, asked.resamples, asked.seed)
            if asked
            else quick_refits(self.outcome)
        )

    @cached_property
    def fit_table(self) -> FitTable | None:
        """Unless it was asked for, only where it is quick and has this fit as a row."""
        run, dataset = self.whole.run, self.dataset
        work = dataset.points.count * len(dataset.fitted_columns) * run.start.clusters
        pairs = dataset.points.count * len(dataset.columns) ** 2
        plain = run.algorithm.key == SOFT_EM.key and self.result.converged
        if self.report.fit_table or not plain or work > _QUICK_WORK or pairs > _QUICK_PAIRS:
            return self.report.fit_table
        return fit_table(self.whole)

    @cached_property
    def other_columns(self) -> OtherColumns:
        return OtherColumns.of(self.source, self.outcome)

    @cached_property
    def classes(self) -> KnownClasses | None:
        return KnownClasses.of(self.outcome)
