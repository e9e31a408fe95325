"""The best fit of every model in a grid of K and covariance models.

The cells start from each other. At each K a few scouts try many starts: K-means, and splits of the
fits with one cluster less. The other models start from what the scouts found. On the way back down,
each cell tries the leaders beside it and merges of the fits above. Short runs pick whom to finish.
All the runs of one such wave are one batch, so Python's overhead does not grow with the models.

With many columns each fit is dear. There a model is searched only if a sketch of it comes near the
leader, and one that falls ever further behind is given up.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...core.arrays import Floats, Integers, Mask
from ...core.progress import checkpoint
from ..fit.batch import Batch, Moments
from ..fit.problem import Problem
from ..fit.starts import spread_seeds
from ..fit.views import View
from ..kernels.layout import RUN, slabs
from ..model.covariance import CovarianceModel
from .latent_classes import Ladder, suits
from .moves import each_merge, each_split
from .validity import Candidate, can_be_valid, faults, least_rows

_SCOUTS = ("full", "tied", "diag", "EII")
_SKETCH_STEPS, _SHORT_STEPS, _STEPS = 2, 3, 60
_OWN_SPLITS, _LEADERS = 2, 2
_BORROWED_MERGES = 2  # of the leader's fit
_FINISHED = 2  # of each model's starts in a wave, at most
_HOPE = 25.0  # times its last gain that a short run may still be expected to make
_WIDE, _WIDE_MOVES = 16, 3  # columns, and the splits or merges of a fit that has so many
_FAR_BEHIND = 10.0  # nats per column
_BATCH_BYTES = 100_000_000
_UNFITTED = 1000  # faults


class Effort(NamedTuple):
    """The `views` in which K-means gives starts, the splits or merges tried of each fit, and the
    gain per point at which a run ends."""

    views: tuple[Callable[[Problem], View], ...]
    moves: int
    tolerance: float


THOROUGH = Effort((partial(View.scaled, units="deviations"), View.scaled), 8, 2e-5)


class Row:
    """The best fit so far of each model at one K. Only the `searched` models take part in races."""

    def __init__(self, problems: Sequence[Problem], clusters: int, tolerance: float) -> None:
        self._tolerance = tolerance
        self._problem, points = problems[0], problems[0].points
        self._new_runs = np.frombuffer(b"".join(own.new_run.data for own in problems), RUN)
        parameters = np.array([problem.free_parameters(clusters) for problem in problems])
        self._charges = parameters * np.log(points.total_weight) / 2
        self._moments: Moments | None = None
        self.searched = np.array([can_be_valid(problem, clusters) for problem in problems])
        empty = slabs(len(problems), 3, clusters=clusters, blocks=points.blocks)
        self.best = Batch(self._problem, empty, self._new_runs.copy())
        self.faults = np.full(len(problems), _UNFITTED)

    @property
    def fitted(self) -> Mask:
        return np.asarray(self.faults < _UNFITTED)

    @property
    def moments(self) -> Moments:
        """Those of a model that has no fit are the leader's."""
        if self._moments is None:
            if (fitted := self.fitted).all():
                self._moments = self.best.moments()
            else:
                places = fitted.cumsum() - 1
                places[~fitted] = places[self.leaders(1)]
                self._moments = self.best[fitted.nonzero()[0]].moments().take(places)
        return self._moments

    @property
    def lags(self) -> Floats:
        """How far each model is behind the best, in nats: half the difference of BIC."""
        scores = np.where(self.faults == 0, self.best.costs + self._charges, np.inf)
        return np.asarray(scores - min(scores.min(), 1e300))

    def leaders(self, count: int) -> Integers:
        ranked = np.lexsort((self.best.costs + self._charges, self.faults > 0))
        return ranked[self.fitted[ranked]][:count]

    def race(self, starts: Moments, tries: Mask) -> None:
        """`tries` is models × starts."""
        tries = tries & self.searched[:, None]
        models, chosen = np.nonzero(tries)
        room = max(1, _BATCH_BYTES // self.best.fits[0].nbytes)
        for at in range(0, len(models), room):
            self._race(models[at : at + room], starts.take(chosen[at : at + room]))

    def _race(self, models: Integers, starts: Moments) -> None:
        fits = Batch.from_moments(self._problem, starts, self._new_runs.take(models))
        flaws, gains = self._converge(fits, _SHORT_STEPS), fits.runs["gain"].tolist()
        entries = zip(models.tolist(), flaws, fits.costs.tolist(), range(len(fits)), strict=True)
        queues: dict[int, list[tuple[int, float, int]]] = {}
        for model, flaw, cost, at in sorted(entry for entry in entries if math.isfinite(entry[2])):
            queues.setdefault(model, []).append((flaw, cost, at))
        weight = self._problem.points.total_weight
        for place in range(_FINISHED):
            held, chosen = self._standings(), []
            for model, queue in queues.items():
                if place >= len(queue):
                    continue
                flaw, cost, at = queue[place]
                gain = gains[at] if math.isfinite(gains[at]) else 0.0
                hope = cost - weight * (_HOPE * gain - self._tolerance)
                twin = place and abs(cost - queue[place - 1][1]) < 0.01
                if (flaw, hope) < held[model] and not twin:
                    chosen.append(at)
            if chosen:
                self._finish(fits[chosen], models.take(chosen))

    def sketch(self, start: Moments, chosen: Mask) -> None:
        """A few steps from one start, for each chosen model."""
        if (models := np.flatnonzero(chosen)).size:
            fits = Batch.from_moments(
                self._problem, start.take(0 * models), self._new_runs.take(models)
            )
            self._finish(fits, models, _SKETCH_STEPS)

    def hold(self, found: Candidate) -> None:
        """For every model, as they are all one where there are no numbers."""
        self.best.fits[:], self.best.runs[:] = found.fit.fits, found.fit.runs
        self.faults[:] = found.faults

    def _finish(self, fits: Batch, models: Integers, steps: int = _STEPS) -> None:
        flaws, held = self._converge(fits, steps), self._standings()
        for at, (model, cost) in enumerate(zip(models.tolist(), fits.costs.tolist(), strict=True)):
            if (flaws[at], cost) < held[model]:
                self.best.fits[model], self.best.runs[model] = fits.fits[at], fits.runs[at]
                self.faults[model], self._moments = flaws[at], None

    def _standings(self) -> list[tuple[int, float]]:
        return list(zip(self.faults.tolist(), self.best.costs.tolist(), strict=True))

    def _converge(self, fits: Batch, steps: int) -> list[int]:
        fits.converge(steps, self._tolerance, least_rows(self._problem.points) / 2)
        return list(map(sum, faults(fits).tolist()))


class Grid:
    """`rows` holds the fits by K, in the order of `models`. `extend` adds more values of K."""

    def __init__(
        self,
        problem: Problem,
        models: Sequence[CovarianceModel],
        rng: Generator,
        effort: Effort = THOROUGH,
    ) -> None:
        self._problem, self._rng, self._points = problem, rng, problem.points
        self._effort = effort
        self.problems = [replace(problem, covariance_model=m) for m in models]
        self._scouts = np.array([m.key in _SCOUTS or len(models) <= len(_SCOUTS) for m in models])
        self._own = np.eye(len(models), dtype=bool)
        self._dear = np.array([model.tilts and not model.shrunk for model in models])
        self._wide = self._points.dimensions >= _WIDE
        self._far = _FAR_BEHIND * self._points.dimensions
        self._ladder: Ladder | None = None
        self.rows: dict[int, Row] = {}

    def extend(self, ks: range, wanted: Mask | None = None) -> None:
        """`wanted` leaves some models out."""
        if suits(self._problem, ks[-1]):
            self._extend_ladder(ks)
            return
        views = [view(self._problem) for view in self._effort.views]
        seeds = [spread_seeds(view.kmeans, ks[-1], self._rng) for view in views]
        nested = [view.nested(own, ks, 8) for view, own in zip(views, seeds, strict=True)]
        for k, *kmeans in zip(ks, *nested, strict=True):
            checkpoint(0.6 * (k - ks[0]) / len(ks))
            row = Row(self.problems, k, self._effort.tolerance)
            row.searched &= True if wanted is None else wanted
            if (hopeful := row.searched & ~self._given_up(k)).any():
                row.searched = hopeful
            self._climb(row, k, kmeans[: 1 if k == 1 else None])
            if row.fitted.any():
                self.rows[k] = row
        for k in reversed(range(max(2, ks[0] - 1), ks[-1] + 1)):
            checkpoint(1 - 0.4 * (k - ks[0] + 1) / len(ks))
            if k in self.rows:
                self._descend(self.rows[k], k)

    def _extend_ladder(self, ks: range) -> None:
        self._ladder = self._ladder or Ladder(self._problem, self._rng)
        self._ladder.extend(ks[-1], ks[0])
        for k in ks:
            self.rows[k] = Row(self.problems, k, self._effort.tolerance)
            self.rows[k].hold(self._ladder.rungs[k])

    def _given_up(self, k: int) -> Mask:
        if not (self._wide and k - 1 in self.rows and k - 2 in self.rows):
            return np.zeros_like(self._dear)
        last, before = self.rows[k - 1].lags, self.rows[k - 2].lags
        return np.asarray(self._dear & (last >= before) & (last > self._far) & (last.min() == 0))

    def _climb(self, row: Row, k: int, kmeans: list[Moments]) -> None:
        scouts = self._scouts & row.searched
        if k == 1 or not scouts.any():
            scouts = row.searched
        everyone = np.ones((len(scouts), 1), bool)
        starts, tries = kmeans, [everyone] * len(kmeans)
        if smaller := self.rows.get(k - 1):
            each = min(k - 1, _WIDE_MOVES if self._wide else k, self._effort.moves)
            grown = each_split(self._points.coordinates, smaller.moments, each)
            parents = self._own.copy()
            parents[:, smaller.leaders(1)] = True
            starts, tries = [*starts, grown], [*tries, parents.repeat(each, axis=1)]
        row.race(Moments.joined(starts), np.hstack(tries) & scouts[:, None])
        if (scouts == row.searched).all() or not row.fitted.any():
            return
        scouted = row.fitted
        if self._wide:
            row.sketch(row.moments.take(row.leaders(1)), row.searched & ~scouts)
            if (near := row.searched & (row.lags < self._far)).any():
                row.searched = near
        starts, tries = [row.moments], [everyone & scouted]
        if smaller:
            first_few = np.tile(np.arange(each) < _OWN_SPLITS, len(scouts))
            starts, tries = [*starts, grown], [*tries, self._own.repeat(each, axis=1) & first_few]
        row.race(Moments.joined(starts), np.hstack(tries) & ~scouts[:, None])

    def _descend(self, row: Row, k: int) -> None:
        led = np.zeros_like(self._own)
        led[:, row.leaders(_LEADERS)] = True
        starts, tries = [row.moments], [led & ~self._own]
        if larger := self.rows.get(k + 1):
            each = min(k * (k + 1) // 2, _WIDE_MOVES if self._wide else k * k, self._effort.moves)
            parents = (self._own & larger.fitted)[:, :, None].repeat(each, axis=2)
            parents[:, larger.leaders(1), :_BORROWED_MERGES] = True
            starts.append(each_merge(self._points.coordinates, larger.moments, each))
            tries.append(parents.reshape(len(led), -1))
        row.race(Moments.joined(starts), np.hstack(tries))
