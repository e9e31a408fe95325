"""Choosing K and the covariance model: Find clusters, or a range that the user gave."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..algorithms import SOFT_EM
from ..config import FitConfig
from ..dataset import Dataset
from ..degeneracy import degeneracies, explained
from ..errors import MAX_CLUSTERS, InputError, counted
from ..kernels.layout import NEW
from ..kernels.passes import work_per_point
from ..kernels.threads import serial_blas
from ..model.covariance import COVARIANCE_MODELS, distinct_models
from ..model.mixture import Mixture
from ..problem import DEFAULT_TOLERANCE, Fits, Problem
from ..progress import stage
from ..run import build_run
from ..scores import CRITERIA, NotFitted, Score, ranked, winner
from ..starts import random_sample
from .best_fit import find_best
from .numbering import numbered
from .standing import flimsy, least_size
from .sweep import Sweep, enough_rows

_USUAL_MOST = 9
_WIDENING_MODELS = 4
_CLIMB = 4  # values of K below a range, from which its fits are grown
_ALL_DATA_WORK = 2.5e10  # for carrying a sample's fits over to all the data: about a second
_CONTENDERS = 4
_NEAR_TIE = 2.0


@dataclass(frozen=True)
class Scope:
    """What to choose among. Without `ks`, K goes as high as the data calls for."""

    ks: tuple[int, ...] | None = None
    models: tuple[str, ...] = tuple(COVARIANCE_MODELS)
    criterion: str = "overall"


@dataclass(frozen=True)
class Selection:
    scope: Scope
    fits: tuple[tuple[Score, Mixture], ...]
    not_fitted: tuple[NotFitted, ...] = ()

    @property
    def scores(self) -> list[Score]:
        return [score for score, _ in self.fits]

    @property
    def best(self) -> tuple[Score, Mixture]:
        if not (won := winner(self.scores, self.scope.criterion)):
            causes: list[Score | NotFitted] = [*self.scores, *self.not_fitted]
            raise InputError(
                f"None of the models can be fitted soundly. With K = {causes[0].k}: "
                f"{causes[0].reason} Try fewer clusters, or a simpler covariance model."
            )
        return won, dict(self.fits)[won]

    @property
    def warnings(self) -> list[str]:
        if not (won := winner(self.scores, self.scope.criterion)):
            return []
        larger = [score for score in self.scores if score.k > won.k]
        if larger and all(score.degenerate for score in larger):
            return [
                f"No fit with more clusters could be chosen. With K = {larger[0].k}: {larger[0].reason}"
            ]
        if self.scope.ks and self.scope.ks[1:] and won.k == self.scope.ks[-1]:
            return [f"The best K, {won.k}, is the last one tried. A wider range may do better."]
        return []

    @property
    def near_tie(self) -> str:
        criterion = self.scope.criterion
        healthy = [score for score in ranked(self.scores, criterion) if not score.degenerate]
        if len(healthy) < 2:
            return ""
        first, second = healthy[:2]
        if (gap := getattr(second, criterion) - getattr(first, criterion)) > _NEAR_TIE:
            return ""
        title = COVARIANCE_MODELS[second.covariance].title
        return f"A near tie: {title} with K = {second.k} is only {gap:.1f} behind ({CRITERIA[criterion]})."

    def with_fit(self, score: Score, mixture: Mixture) -> "Selection":
        same = score.k, score.covariance
        fits = ((score, mixture) if (s.k, s.covariance) == same else (s, m) for s, m in self.fits)
        return replace(self, fits=tuple(fits))


def select_model(dataset: Dataset, config: FitConfig, scope: Scope) -> Selection:
    """A range under a hard algorithm or a named start compares the fits that those give.
    Otherwise the fits are the best that soft EM finds."""
    points = dataset.points
    most = len(points.distinct_rows_up_to(scope.ks[-1] if scope.ks else _USUAL_MOST))
    ks = [k for k in scope.ks or range(1, most + 1) if k <= most]
    if not ks and scope.ks:
        points.distinct_rows(scope.ks[0])
    models = distinct_models(scope.models, points.dimensions)
    with serial_blas:
        if scope.ks and (config.init != "best" or config.algorithm != SOFT_EM.key):
            return Selection(scope, tuple(_one_by_one(dataset, config, ks, models)))
        soft = replace(config, algorithm=SOFT_EM.key)
        return _Chooser(dataset, soft, scope, models).choose(ks)


def judged(
    problem: Problem, mixture: Mixture, columns: Sequence[str], totals: Sequence[float]
) -> Score:
    reason, points = "", problem.points
    faulty = np.flatnonzero(flimsy(problem, mixture.priors, mixture.regularized)).tolist()
    if faulty:
        named = [found for found in degeneracies(mixture, points) if found.cluster in faulty]
        rows = counted(round(mixture.priors[faulty[0]] * points.total_weight), "row")
        reason = (
            explained(named[0], mixture, points, columns)
            if named
            else f"A cluster has only {rows}."
        )
    return Score.of(problem, mixture, totals[0], totals[1], totals[2], reason)


def evaluated(problem: Problem, mixture: Mixture, columns: Sequence[str]) -> Score:
    seen = problem.posterior(mixture)
    return judged(problem, mixture, columns, (seen.cost, seen.doubt, seen.entropy))


def _one_by_one(
    dataset: Dataset, config: FitConfig, ks: Sequence[int], models: Sequence[str]
) -> Iterator[tuple[Score, Mixture]]:
    grid = list(product(ks, models))
    for index, (k, model) in enumerate(grid):
        with stage(index, len(grid)):
            run = build_run(dataset, replace(config, clusters=k, covariance=model))
            run.converge()
        yield evaluated(run.problem, run.mixture, dataset.columns), run.mixture


class _Chooser:
    """Sweeps a sample of the rows, carries the fits over to all of them, and finishes the best."""

    def __init__(
        self, dataset: Dataset, config: FitConfig, scope: Scope, models: Sequence[str]
    ) -> None:
        self._dataset, self._scope, self._models = dataset, scope, models
        self._problem, self._rng = (
            config.problem(dataset.points),
            np.random.default_rng(config.seed),
        )
        self._fits: dict[tuple[int, str], tuple[Score, Mixture]] = {}

    def choose(self, ks: list[int]) -> Selection:
        points, scope = self._dataset.points, self._scope
        size = max(
            int(np.clip(points.count // 10, 2500, 10_000)), 15 * ks[-1] * (points.dimensions + 1)
        )
        sample = (
            random_sample(points, size, ks[-1], self._rng) if points.count > 1.5 * size else points
        )
        sweep = Sweep(replace(self._problem, points=sample), self._models, self._rng)
        with stage(0, 2):
            sweep.extend(range(max(1, ks[0] - _CLIMB), ks[-1] + 1))
        with stage(1, 2):
            self._take(sweep, ks)
            while not scope.ks and (more := self._widening(ks[-1])):
                leaders = ranked((score for score, _ in self._fits.values()), scope.criterion)
                wanted = list(dict.fromkeys(score.covariance for score in leaders))
                sweep.extend(more, np.isin(self._models, wanted[:_WIDENING_MODELS]))
                self._take(sweep, [ks[-1], *more])
                ks += more
            self._finish(searching=len(ks) == 1)
        order = [(k, model) for k in ks for model in self._models]
        lacking = (
            NotFitted(
                k,
                model,
                f"{counted(points.count, 'row')} are too few for {counted(points.dimensions, 'column')}.",
            )
            for k, model in order
            if not enough_rows(COVARIANCE_MODELS[model], k, points.count, points.dimensions)
        )
        return Selection(
            scope, tuple(self._fits[cell] for cell in order if cell in self._fits), tuple(lacking)
        )

    def _widening(self, last: int) -> range:
        """More values of K, while the best is at or next to the end."""
        points = self._dataset.points
        won = winner((score for score, _ in self._fits.values()), self._scope.criterion)
        if not won or won.k < last - 1 or last < _USUAL_MOST:
            return range(0)
        most = min(
            last + last // 2, MAX_CLUSTERS, int(points.total_weight / least_size(self._problem))
        )
        return range(last + 1, len(points.distinct_rows_up_to(most)) + 1)

    def _take(self, sweep: Sweep, ks: Sequence[int]) -> None:
        points, rows = self._dataset.points, {k: sweep.rows[k] for k in ks if k in sweep.rows}
        work = sum(
            row.fitted.sum() * work_per_point(k, points.dimensions) for k, row in rows.items()
        )
        steps = min(30, int(_ALL_DATA_WORK / (1 + work * points.count)) - 1)
        for k, row in rows.items():
            fitted = np.flatnonzero(row.fitted)
            fits = row.fits[fitted]
            if sweep.problems[0].points is not points:
                fits.runs["phase"], fits.runs["weight"] = NEW, points.total_weight
                self._problem.converge(fits, max(0, steps), 1e-6)
            for which, at in enumerate(fitted):
                self._note(self._models[at], fits, which)

    def _note(self, model: str, fits: Fits, which: int = 0) -> None:
        mixture, run = numbered(fits.mixture(which), self._dataset.points), fits.runs[which]
        totals = [float(run[name]) for name in ("cost", "doubt", "entropy")]
        score = judged(self._of(model), mixture, self._dataset.columns, totals)
        self._fits[score.k, model] = score, mixture

    def _of(self, model: str) -> Problem:
        return replace(self._problem, covariance_model=COVARIANCE_MODELS[model])

    def _finish(self, searching: bool) -> None:
        """The sweep stops early, so the contenders converge before one of them wins."""
        finished: set[tuple[int, str]] = set()
        points, criterion = self._dataset.points, self._scope.criterion
        while True:
            leaders = ranked((score for score, _ in self._fits.values()), criterion)[:_CONTENDERS]
            waiting = [
                s for s in leaders if (s.k, s.covariance) not in finished and not s.degenerate
            ]
            if not waiting or (len(finished) >= _CONTENDERS and waiting[0] is not leaders[0]):
                return
            cell = waiting[0].k, waiting[0].covariance
            finished.add(cell)
            problem, steps = self._of(cell[1]), 1000
            if waiting[0] is not leaders[0]:
                work = points.count * work_per_point(cell[0], points.dimensions)
                steps = int(np.clip(_ALL_DATA_WORK / 10 / work, 2, 200))
            fit = problem.optimum(self._fits[cell][1], steps, DEFAULT_TOLERANCE)
            if searching and len(finished) <= 2:
                other = problem.optimum(find_best(problem, cell[0], self._rng), 0)
                sound = not flimsy(problem, other.priors, other.regularized).any()
                fit = other if sound and other.costs[0] < fit.costs[0] else fit
            self._note(cell[1], fit)
