"""Choosing K and the covariance model among those that the user named."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from operator import attrgetter

import numpy as np

from ...core.errors import InputError
from ...core.limits import MAX_CLUSTERS
from ...core.progress import stage
from ...core.threads import serial_blas
from ...core.wording import counted
from ..data.dataset import Dataset
from ..fit.algorithms import SOFT_EM
from ..fit.batch import Batch, optimum
from ..fit.completion import check_classes
from ..fit.problem import DEFAULT_TOLERANCE, Problem
from ..fit.starts import random_sample
from ..kernels.layout import MODEL, pack_noise
from ..kernels.passes import work_per_point
from ..model.covariance import COVARIANCE_MODELS, distinct_models
from ..model.mixture import Mixture
from ..optimise.degeneracy import degeneracies, explained
from ..optimise.grid import Grid
from ..optimise.large_data import MOST_SMALL_CLUSTERS, with_small_cluster
from ..optimise.noise import searched_points
from ..optimise.numbering import numbered
from ..optimise.quasi_newton import converged
from ..optimise.single_k import find_best
from ..optimise.validity import can_be_valid, degenerate, least_rows
from ..run.config import FitConfig
from ..run.run import build_run
from .criteria import NotFitted, Score, ranked, winner
from .selection import AUTO, Scope, Selection
from .vote import Voter, merits, voting_rows

_USUAL_MOST = 9
_WIDENING_MODELS = 4
_WIDENED = ("EII", "full")  # always, as the leaders at too small a K say little
_CLIMB = 4  # values of K below a range, from which its fits are grown
_ALL_DATA_WORK = 2.5e10  # for carrying a sample's fits over to all the data: about a second
_SAMPLES = 2500, 10_000  # rows, at least and at most
_CONTENDERS = 4
_REACH = 0.01  # of the criterion, for each row: what a fit may yet gain
_LEAST_WEIGHT = 10.0  # in all, unless the rows are as few


def select_model(dataset: Dataset, config: FitConfig, scope: Scope) -> Selection:
    """A range under a hard algorithm or a named start compares the fits that those give.
    Otherwise the fits are the best that soft EM finds."""
    from .find_clusters import find_clusters

    points = dataset.points
    if points.total_weight < min(points.count / 2, _LEAST_WEIGHT):
        raise InputError(
            f"The weights add up to {points.total_weight:.3g}, which counts as too few rows "
            "to choose a model by. Scale them to add up to the number of observations."
        )
    with serial_blas:
        if scope.finds:
            return find_clusters(dataset, config, scope)
        asked = scope
        if not scope.ks and scope.criterion == "overall":
            k = find_clusters(dataset, config, replace(scope, models=AUTO)).answers[0]
            scope = replace(scope, ks=(k,))
        most = _USUAL_MOST + points.cells.classes
        most = len(points.distinct_rows_up_to(scope.ks[-1] if scope.ks else most))
        ks = [k for k in scope.ks or range(1, most + 1) if points.cells.classes <= k <= most]
        if not ks and scope.ks:
            check_classes(points, scope.ks[-1])
            points.distinct_rows(scope.ks[0])
        models = distinct_models(scope.models, points.dimensions)
        if asked.ks and (config.init != "best" or config.algorithm != SOFT_EM.key):
            found = Selection(scope, tuple(_one_by_one(dataset, config, ks, models)))
        else:
            found = _Chooser(dataset, replace(config, algorithm=SOFT_EM.key), scope, models).choose(
                ks
            )
        return replace(_with_overall(dataset, found), scope=asked)


def _with_overall(dataset: Dataset, found: Selection) -> Selection:
    """By the vote of Find clusters, among these fits."""
    from .find_clusters import has_groups

    points, ones = dataset.points, np.ones(dataset.points.dimensions)
    sample = points.part(voting_rows(points))
    voters = {
        score: Voter(
            SOFT_EM.classifier(fit, ones).labels(sample), score.k, score.icl, score.covariance
        )
        for score, fit in found.fits
        if score.k > 1 and not score.degenerate
    }
    overall = (
        dict(zip(voters, 1 - merits(points, [*voters.values()]), strict=True)) if voters else {}
    )
    single = [score for score in found.scores if score.k == 1]
    if found.scope.criterion == "overall" and single and not has_groups(dataset):
        overall |= dict.fromkeys(single, 0.0)
    fits = ((replace(s, overall=float(overall.get(s, 1.0))), fit) for s, fit in found.fits)
    return replace(found, fits=tuple(fits))


def evaluated(problem: Problem, mixture: Mixture, columns: Sequence[str]) -> Score:
    seen = problem.posterior(mixture)
    reason = _fault(problem, mixture, columns)
    return Score.of(problem, mixture, seen.cost, seen.hard_entropy, reason)


def _fault(problem: Problem, mixture: Mixture, columns: Sequence[str]) -> str:
    """Why the fit cannot win, if it cannot."""
    points = problem.points
    faulty = degenerate(Batch.of(problem, [mixture]))[0]
    if not faulty.any():
        return ""
    if named := [found for found in degeneracies(mixture, points) if faulty[found.cluster]]:
        return explained(named[0], mixture, points, columns)
    rows = round(mixture.priors[faulty.argmax()] * points.total_weight)
    return f"A cluster has only {counted(rows, 'row')}."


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
        self._problems = {
            model: replace(self._problem, covariance_model=COVARIANCE_MODELS[model])
            for model in models
        }
        self._noise_setting = config.noise
        self._criterion = "bic" if scope.criterion == "overall" else scope.criterion
        self._fits: dict[tuple[int, str], tuple[Score, Mixture]] = {}

    def choose(self, ks: list[int]) -> Selection:
        scope = self._scope
        points, self._noise = searched_points(self._problem, self._noise_setting, ks[-1])
        # Answers alone are cheap, and a sample of them often has its best optimum elsewhere.
        least = _SAMPLES[not points.dimensions]
        size = max(
            int(np.clip(points.count // 10, least, _SAMPLES[1])),
            15 * ks[-1] * (points.dimensions + 1),
        )
        sample = (
            random_sample(points, size, ks[-1], self._rng) if points.count > 1.5 * size else points
        )
        grid = Grid(
            replace(self._problem, points=sample),
            [COVARIANCE_MODELS[m] for m in self._models],
            self._rng,
        )
        with stage(0, 2):
            grid.extend(range(max(1, points.cells.classes, ks[0] - _CLIMB), ks[-1] + 1))
        with stage(1, 2):
            self._take(grid, ks)
            if not scope.ks:
                ks = self._widen(grid, ks)
            if sample is not points:
                ks = self._add_small_clusters(ks)
            self._finish_the_first_ruled_out()
            self._finish(searching=len(ks) == 1)
        points = self._dataset.points
        order = [(k, model) for k in ks for model in self._models]
        rows, columns = counted(points.count, "row"), counted(points.dimensions, "column")
        lacking = (
            NotFitted(
                k,
                model,
                "Not tried, as other models were far ahead."
                if can_be_valid(self._problems[model], k)
                else f"{rows} are too few for {columns}.",
            )
            for k, model in order
            if (k, model) not in self._fits
        )
        return Selection(
            scope, tuple(self._fits[cell] for cell in order if cell in self._fits), tuple(lacking)
        )

    def _ranked(self) -> list[Score]:
        return ranked((score for score, _ in self._fits.values()), self._criterion)

    def _widen(self, grid: Grid, ks: list[int]) -> list[int]:
        """More values of K, while the best is at or next to the end."""
        points, sampled = self._dataset.points, grid.problems[0]
        if ks[-1] < _USUAL_MOST or not self._fits:
            return ks
        limit = min(MAX_CLUSTERS - bool(self._noise), int(points.total_weight / least_rows(points)))
        while not (leaders := self._ranked())[0].degenerate:
            last = ks[-1]
            if leaders[0].k < last - 1:
                break
            most = len(sampled.points.distinct_rows_up_to(min(last + last // 2, limit)))
            if not (more := range(last + 1, most + 1)):
                break
            wanted = dict.fromkeys([*_WIDENED, *(score.covariance for score in leaders)])
            chosen = [model for model in wanted if model in self._models][:_WIDENING_MODELS]
            grid.extend(more, np.isin(self._models, chosen))
            self._take(grid, [last, *more])
            ks = [*ks, *more]
        return ks

    def _add_small_clusters(self, ks: list[int]) -> list[int]:
        """Give the winner the small, far-off clusters that the sample missed."""
        for _ in range(MOST_SMALL_CLUSTERS):
            won = winner(self._ranked(), self._criterion)
            if (
                not won
                or won.k + bool(self._noise) == MAX_CLUSTERS
                or (self._scope.ks and won.k + 1 not in ks)
            ):
                break
            start = with_small_cluster(self._problem, self._fits[won.k, won.covariance][1])
            if start is None:
                break
            unshared = COVARIANCE_MODELS[won.covariance].unshared.key
            for model in (m for m in self._models if m in (won.covariance, unshared)):
                problem, held = self._problems[model], self._fits.get((won.k + 1, model))
                fit = optimum(problem, problem.conform(start), 5, 1e-6)
                sound = not degenerate(fit).any()
                if sound and (
                    not held
                    or held[0].degenerate
                    or -fit.costs[0] - problem.offset > held[0].log_likelihood
                ):
                    self._note([model], fit)
                    ks = sorted({*ks, won.k + 1})
            if self._ranked()[0].k <= won.k:
                break
        return ks

    def _finish_the_first_ruled_out(self) -> None:
        """A warning quotes this fit, and only once converged does it sit on the row at fault."""
        won = winner(self._ranked(), self._criterion)
        larger = [score for score in self._ranked() if won and score.k > won.k]
        if larger and all(score.degenerate for score in larger):
            first = min(larger, key=lambda score: (score.k, self._models.index(score.covariance)))
            start = self._fits[first.k, first.covariance][1]
            self._note(
                [first.covariance], optimum(self._problems[first.covariance], start, 20, 0.0)
            )

    def _take(self, grid: Grid, ks: Sequence[int]) -> None:
        points, rows = self._dataset.points, {k: grid.rows[k] for k in ks if k in grid.rows}
        work = sum(
            row.fitted.sum() * work_per_point(k, points.dimensions) for k, row in rows.items()
        )
        # Each pattern of gaps costs about as much as this many rows.
        effort = points.count + (0 if points.gaps is None else 150 * len(points.by_gaps.patterns))
        steps = min(30, int(_ALL_DATA_WORK / (1 + work * effort)) - 1)
        for row in rows.values():
            fitted = np.flatnonzero(row.fitted)
            fits = row.best[fitted]
            if grid.problems[0].points is not points:
                if self._noise:
                    pack_noise(self._noise, fits.fits[:, MODEL])
                fits = fits.on(self._problem).converge(max(0, steps), 1e-6)
            self._note([self._models[at] for at in fitted.tolist()], fits)

    def _note(self, models: Sequence[str], fits: Batch) -> None:
        points, columns = self._dataset.points, self._dataset.columns
        costs, entropies = (fits.costs + self._problem.offset).tolist(), fits.runs["hard_entropy"]
        faulty = np.asarray(degenerate(fits).any(axis=1))
        for at, model in enumerate(models):
            problem, mixture = self._problems[model], numbered(fits.mixture(at), points)
            reason = _fault(problem, mixture, columns) if faulty[at] else ""
            score = Score.of(problem, mixture, costs[at], float(entropies[at]), reason)
            self._fits[score.k, model] = score, mixture

    def _finish(self, searching: bool) -> None:
        """The grid stops early, so the contenders converge before one of them wins."""
        finished: set[tuple[int, str]] = set()
        points, value = self._dataset.points, attrgetter(self._criterion)
        within = _REACH * (1000 + points.total_weight)
        while True:
            leaders = self._ranked()[:_CONTENDERS]
            leaders = [s for s in leaders if value(s) < value(leaders[0]) + within]
            waiting = [
                s for s in leaders if (s.k, s.covariance) not in finished and not s.degenerate
            ]
            if not waiting or (len(finished) >= _CONTENDERS and waiting[0] is not leaders[0]):
                return
            cell = waiting[0].k, waiting[0].covariance
            finished.add(cell)
            problem, steps = self._problems[cell[1]], 1000
            if waiting[0] is not leaders[0]:
                work = points.count * work_per_point(cell[0], points.dimensions)
                steps = int(np.clip(_ALL_DATA_WORK / 10 / work, 2, 200))
            fit = converged(problem, self._fits[cell][1], steps, DEFAULT_TOLERANCE)
            if searching and len(finished) <= 2:
                other = optimum(
                    problem, find_best(problem, cell[0], self._rng, self._noise_setting), 0
                )
                sound = not degenerate(other).any()
                fit = other if sound and other.costs[0] < fit.costs[0] else fit
            self._note([cell[1]], fit)
