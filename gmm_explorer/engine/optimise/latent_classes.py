"""The best fits of a table of categories alone, each grown or pruned from the one next to it.

On the way up, a fit gains a class that leans towards one row's answers. On the way down, it loses
each class in turn. That needs no K-means and no scatters, which would be most of the work.
"""

import numpy as np
from numpy.random import Generator

from ...core.arrays import Floats
from ...core.progress import checkpoint
from ...core.threads import ordered_map
from ..fit.batch import Batch
from ..fit.problem import Problem
from ..kernels.layout import MODEL, SCALARS, arrays_in, slabs
from .validity import Candidate, best_of, faults

_MOST_CLASSES = 24  # beyond which a rung for each costs too much
_MOST_LEVELS = 100  # among more, a class that leans towards one row wins no other
_LEAN = 1 / 3  # of the way from the data's shares to the row's answers
_LOOSEN = 0.1  # of the way back to the data's shares: EM never leaves a probability of 0
# Of each heat of a race: how many runs go on, and for how many steps.
_UP, _DOWN = ((8, 12), (2, 60)), ((_MOST_CLASSES + 1, 2), (2, 60))
_TOLERANCE = 3e-6
_FINISH = 90, 1e-7  # steps, and tolerance
_PATIENCE = 4  # trips to the next rung and back that gain nothing


def suits(problem: Problem, clusters: int) -> bool:
    points = problem.points
    alone = not points.dimensions and not points.cells.classes
    small = clusters <= _MOST_CLASSES and sum(points.cells.levels) <= _MOST_LEVELS
    return alone and problem.algorithm.soft and small


class Ladder:
    """`rungs` holds the best fit so far by K."""

    def __init__(self, problem: Problem, rng: Generator) -> None:
        self._problem, self._points, self._rng = problem, problem.points, rng
        levels = self._points.cells.levels
        self._columns = np.arange(len(levels)).repeat(levels)
        self._codes = np.concatenate([np.arange(count) for count in levels])
        self.rungs: dict[int, Candidate] = {}
        self._race(np.ones((1, 1)), self._points.marginals[None, None], ((1, 1),))

    def extend(self, most: int, least: int = 2) -> None:
        """Up to one rung beyond `most`, and back down to `least`."""
        for k in range(len(self.rungs) + 1, most + 2):
            checkpoint(0.8 * (k / (most + 2)) ** 2)
            self._grow(k)
        for k in range(most, max(2, least) - 1, -1):
            checkpoint()
            self._prune(k)
        # Surplus classes creep along a ridge, where the races stop early.
        fits = [self.rungs[k].fit for k in range(most, max(2, least) - 1, -1)]
        finished = ordered_map(lambda fit: best_of(fit[[0]].converge(*_FINISH)), fits)
        for found in finished:
            k = found.fit.priors.shape[1]
            self.rungs[k] = min(self.rungs[k], found)

    def best(self, clusters: int) -> Candidate:
        """For one K alone, which is worth more trips."""
        self.extend(clusters, clusters - 1)
        failures = 0
        while failures < _PATIENCE:
            checkpoint()
            before = self.rungs[clusters].cost
            del self.rungs[clusters + 1]
            self._grow(clusters)
            self._grow(clusters + 1)
            self._prune(clusters)
            failures = 0 if self.rungs[clusters].cost < before - 0.1 else failures + 1
        return self.rungs[clusters]

    def _grow(self, k: int) -> None:
        points, tries = self._points, _UP[0][0]
        assert points.cells.codes is not None
        rows = self._rng.integers(points.count, size=tries)
        answers = self._codes == points.cells.codes[:, rows][self._columns].T
        priors, shares = np.full((tries, k), 1 / k), np.empty((tries, k, len(self._codes)))
        priors[:, :-1], shares[:, :-1] = self._loosened(k - 1)
        shares[:, -1] = points.blocks.categorical.normalised(
            (1 - _LEAN) * points.marginals + _LEAN * answers
        )
        self._race(priors, shares, _UP)

    def _prune(self, k: int) -> None:
        priors, shares = self._loosened(k + 1)
        kept = np.arange(k) + (np.arange(k) >= np.arange(k + 1)[:, None])
        self._race(priors[kept], shares[kept], _DOWN)

    def _loosened(self, k: int) -> tuple[Floats, Floats]:
        fit = self.rungs[k].fit
        shares = arrays_in(fit.fits[0, MODEL], self._points.blocks)["probabilities"]
        return fit.priors[0] + 1e-6, (1 - _LOOSEN) * shares + _LOOSEN * self._points.marginals

    def _race(self, priors: Floats, shares: Floats, heats: tuple[tuple[int, int], ...]) -> None:
        (count, k), blocks = priors.shape, self._points.blocks
        fits = slabs(count, 3, clusters=k, blocks=blocks)
        arrays_in(fits, blocks)["probabilities"][:, MODEL] = shares
        fits[:, MODEL, :, SCALARS, 0] = priors / priors.sum(axis=1, keepdims=True)
        runs = Batch(self._problem, fits, self._problem.new_run.repeat(count))
        for kept, steps in heats:
            if kept < len(runs):
                runs = runs[np.lexsort((runs.costs, faults(runs).sum(axis=1)))[:kept]]
            runs.converge(steps, _TOLERANCE)
        found = best_of(runs)
        self.rungs[k] = min(self.rungs.get(k, found), found)
