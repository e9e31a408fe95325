"""The best fit of every model in a grid of K and covariance models.

The cells start from each other. At each K a few scouts try many starts: K-means, and splits of the
fits with one cluster less. The other models start from what the scouts found. On the way back down,
each cell tries the leaders beside it and merges of the fits above. Short runs pick whom to finish.
All the runs of one such wave are one batch, so Python's overhead does not grow with the models.
"""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ..algorithms import KMEANS
from ..arrays import Floats, Integers, Mask
from ..kernels.layout import blocks
from ..model.covariance import COVARIANCE_MODELS, CovarianceModel
from ..problem import Fits, Moments, Problem
from ..progress import checkpoint
from ..starts import spread_seeds
from .neighbours import merges, splits
from .standing import flimsy, least_size, rows_for_a_tie

P = lambda n, d: type(d)(os.environ.get(n, d))

_SCOUTS = tuple(P("SC", "full,tied,diag,EII").split(","))
_SHORT_STEPS = P("SHORT", 3)
_STEPS = P("STEPS", 60)
_TOLERANCE = P("TOL", 2e-5)  # gain per point
_SCOUT_SPLITS, _OWN_SPLITS, _MERGES, _LEADERS = P("SPL", 8), P("OWN", 2), P("MER", 2), P("LEAD", 3)
_FINISHED = P("FIN", 2)  # of each model's starts in a wave, at most
_HOPE = P("HOPE", 8.0)  # times its last gain that a short run may still be expected to make
_BATCH_BYTES = 100_000_000
_UNFITTED = 1000  # faults


def enough_rows(model: CovarianceModel, clusters: int, rows: int, dimensions: int) -> bool:
    """Whether the covariances can be other than singular."""
    needed = dimensions if model.tilts else 1
    return rows >= (clusters * (needed + 1) if model.code[2] == "V" else clusters + needed)


class Row:
    """The best fit so far of each model at one K."""

    def __init__(self, problems: Sequence[Problem], clusters: int) -> None:
        points, models = problems[0].points, [problem.covariance_model for problem in problems]
        self._problem, size = problems[0], points.dimensions
        self._new_runs = np.array([problem.new_run[0] for problem in problems])
        self._needed = np.array([[rows_for_a_tie(problem)] for problem in problems])
        parameters = np.array([model.free_parameters(clusters, size) for model in models])
        self._charges = parameters * np.log(points.total_weight) / 2
        self._moments: Moments | None = None
        self.possible = np.array([enough_rows(m, clusters, points.count, size) for m in models])
        empty = blocks(len(models), 3, clusters=clusters, dimensions=size)
        self.fits = Fits(empty, self._new_runs.copy(), size)
        self.faults = np.full(len(models), _UNFITTED)

    @property
    def fitted(self) -> Mask:
        return np.asarray(self.faults < _UNFITTED)

    @property
    def moments(self) -> Moments:
        """Those of a model that has no fit are the leader's."""
        if self._moments is None:
            models = np.where(self.fitted, np.arange(len(self.faults)), self.leaders(1))
            self._moments = self._problem.moments(self.fits[models])
        return self._moments

    def leaders(self, count: int) -> Integers:
        ranked = np.lexsort((self.fits.costs + self._charges, self.faults > 0))
        return ranked[self.fitted[ranked]][:count]

    def race(self, starts: Moments, tries: Mask) -> None:
        """`tries` is models × starts."""
        tries = tries & self.possible[:, None]
        models, chosen = np.nonzero(tries)
        room = max(1, _BATCH_BYTES // self.fits.blocks[0].nbytes)
        for at in range(0, len(models), room):
            self._race(models[at : at + room], starts.take(chosen[at : at + room]))

    def _race(self, models: Integers, starts: Moments) -> None:
        problem, weight = self._problem, self._problem.points.total_weight
        fits = problem.summed(starts, self._new_runs.take(models))
        faults = self._converge(fits, models, _SHORT_STEPS)
        order = np.lexsort((fits.costs, faults, models))
        models, faults, costs = models[order], faults[order], fits.costs[order]
        places = np.arange(len(models)) - np.searchsorted(models, models)
        hopes = costs - weight * (
            _HOPE * np.nan_to_num(fits.runs["gain"][order], posinf=0) - _TOLERANCE
        )
        twins = (places > 0) & (np.abs(costs - np.roll(costs, 1)) < 0.01)
        for place in range(_FINISHED):
            held = self.faults[models]
            hopeful = (faults < held) | ((faults == held) & (hopes < self.fits.costs[models]))
            chosen = np.flatnonzero((places == place) & hopeful & ~twins & np.isfinite(costs))
            if chosen.size:
                self._finish(fits[order[chosen]], models[chosen])

    def _finish(self, fits: Fits, models: Integers) -> None:
        faults, held = self._converge(fits, models, _STEPS), self.faults[models]
        better = (faults < held) | ((faults == held) & (fits.costs < self.fits.costs[models]))
        if better.any():
            won = models[better]
            self.fits.blocks[won], self.fits.runs[won] = fits.blocks[better], fits.runs[better]
            self.faults[won], self._moments = faults[better], None

    def _converge(self, fits: Fits, models: Integers, steps: int) -> Integers:
        problem = self._problem
        problem.converge(fits, steps, _TOLERANCE, least_size(problem) / 2)
        return flimsy(problem, fits.priors, fits.regularized, self._needed[models]).sum(axis=1)


class Sweep:
    """`rows` holds the fits by K, in the order of `models`. `extend` adds more values of K."""

    def __init__(self, problem: Problem, models: Sequence[str], rng: Generator) -> None:
        self._problem, self._rng, self._points = problem, rng, problem.points
        self.problems = [replace(problem, covariance_model=COVARIANCE_MODELS[m]) for m in models]
        self._scouts = np.array([key in _SCOUTS or len(models) <= len(_SCOUTS) for key in models])
        self._own = np.eye(len(models), dtype=bool)
        self.rows: dict[int, Row] = {}

    def extend(self, ks: range, wanted: Mask | None = None) -> None:
        """`wanted` leaves some models out."""
        scales = self._points.deviations, self._problem.scale
        metrics = [replace(self._problem, algorithm=KMEANS, scale=scale) for scale in scales]
        seeds = [(metric, spread_seeds(metric, ks[-1], self._rng)) for metric in metrics]
        for k in ks:
            checkpoint(0.7 * (k - ks[0]) / len(ks))
            row = Row(self.problems, k)
            row.possible &= True if wanted is None else wanted
            self._climb(row, k, [_kmeans(metric, means[:k]) for metric, means in seeds[:k]])
            if row.fitted.any():
                self.rows[k] = row
        for k in reversed(range(max(2, ks[0] - 1), ks[-1] + 1)):
            checkpoint(1 - 0.3 * (k - ks[0] + 1) / len(ks))
            if k in self.rows:
                self._descend(self.rows[k], self.rows.get(k + 1))

    def _climb(self, row: Row, k: int, kmeans: list[Moments]) -> None:
        scouts = self._scouts & row.possible
        if k == 1 or not scouts.any():
            scouts = row.possible
        everyone = np.ones((len(scouts), 1), bool)
        starts, tries = kmeans, [everyone] * len(kmeans)
        if smaller := self.rows.get(k - 1):
            each = min(k - 1, _SCOUT_SPLITS)
            grown = splits(self._points, smaller.moments, each)
            parents = self._own.copy()
            parents[:, smaller.leaders(1)] = True
            starts, tries = [*starts, grown], [*tries, parents.repeat(each, axis=1)]
        row.race(Moments.joined(starts), np.hstack(tries) & scouts[:, None])
        if (scouts == row.possible).all() or not row.fitted.any():
            return
        starts, tries = [row.moments], [everyone & row.fitted]
        if smaller:
            first_few = np.tile(np.arange(each) < _OWN_SPLITS, len(scouts))
            starts, tries = [*starts, grown], [*tries, self._own.repeat(each, axis=1) & first_few]
        row.race(Moments.joined(starts), np.hstack(tries) & ~scouts[:, None])

    def _descend(self, row: Row, larger: Row | None) -> None:
        led = np.zeros_like(self._own)
        led[:, row.leaders(_LEADERS)] = True
        starts, tries = [row.moments], [led & ~self._own]
        if larger:
            parents = self._own & larger.fitted
            parents[:, larger.leaders(1)] = True
            starts.append(merges(self._points, larger.moments, _MERGES))
            tries.append(parents.repeat(_MERGES, axis=1))
        row.race(Moments.joined(starts), np.hstack(tries))


def _kmeans(metric: Problem, means: Floats) -> Moments:
    return metric.moments(metric.optimum(metric.around(means), 8))
