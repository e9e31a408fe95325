"""Soft EM's last climb on large data, in few passes.

Where clusters overlap, EM crawls along a ridge. Its step is the gradient in the metric of the
complete data, so L-BFGS can learn the ridge from those steps (Jamshidian and Jennrich 1997).
Models are written as raw moments, in which the ridge is nearly straight.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ..fit.algorithms import SOFT_EM
from ..fit.batch import Batch, optimum
from ..fit.problem import Problem
from ..kernels.layout import FULL_SUMS
from ..kernels.passes import work_per_point
from ..model.mixture import Mixture, Noise
from ..model.schema import positive_definite

_LEAST_WORK = 1e7  # of a pass; below it, the compiled loop's many passes cost less
_ROWS_EACH = 50  # for each cluster and column
_MEMORY = 20
_MOST_NUMBERS = 2_000_000  # in memory
_MOST_FAILURES = 3  # in a row
_PLAIN_STEPS = 30  # after a climb that has stalled, before the next
_HALVINGS = 12
_MOST_STRETCH = 100  # of EM's step, in directions that no earlier move has tried


def converged(problem: Problem, start: Mixture, steps: int, tol: float) -> Batch:
    """What `optimum` gives. Plain steps have the last word on whether it has converged."""
    points = problem.points
    work = points.count * work_per_point(start.clusters, start.dimensions)
    ample = points.count >= _ROWS_EACH * start.means.size
    if problem.algorithm is SOFT_EM and problem.covariance_model.shrunk:
        return _confirmed(optimum(problem, start, steps, tol), steps, tol)
    if (
        problem.algorithm is not SOFT_EM
        or points.cells.codes is not None
        or work < _LEAST_WORK
        or not ample
        or not _sound(start)
    ):
        return optimum(problem, start, steps, tol)
    while True:
        fit, passes = _Climb(problem, start).to_the_top(steps, tol)
        fit.converge(int(np.clip(steps - passes, 1, _PLAIN_STEPS)), tol)
        start, steps = fit.mixture(), steps - passes - _PLAIN_STEPS
        if fit.runs["stopped"][0] or steps <= 0:
            return fit
        if not _sound(start):
            return fit.converge(steps, tol)


def _confirmed(fit: Batch, steps: int, tol: float) -> Batch:
    """While the targets adapt, the gain may pass through 0 far from the end."""
    while (left := steps - int(fit.runs["iteration"][0])) > 0:
        if not abs(fit.converge(1).runs["gain"][0]) >= tol:
            break
        fit.converge(left - 1, tol)
    return fit


def _sound(mixture: Mixture) -> bool:
    """An empty or collapsed cluster is at a border, where the gradient misleads."""
    return not (mixture.empty | mixture.collapsed).any() and positive_definite(mixture.vars)


class _Place(NamedTuple):
    fit: Batch
    moments: Floats
    step: Floats  # EM's own


class _Climb:
    """Raw moments are K × (D + 1) × (D + 1): share × E[(x, 1)(x, 1)ᵀ], with x taken from the
    cluster's first mean. The noise has the share that is left."""

    def __init__(self, problem: Problem, start: Mixture) -> None:
        self._problem, self._start = problem, start

    def to_the_top(self, steps: int, tol: float) -> tuple[Batch, int]:
        """The best fit that it reaches, and the passes that it made."""
        here, failures, passes = self._visit(self._start), 0, 0
        memory = min(_MEMORY, _MOST_NUMBERS // here.step.size)
        pairs = deque[tuple[Floats, Floats]](maxlen=memory)
        while passes < steps and failures < _MOST_FAILURES:
            if not _sound(mixture := here.fit.mixture()):
                break
            vectors = np.array([here.step, *(part for pair in pairs for part in pair)])
            products = self._products(mixture, vectors)
            if not products[0, 0] >= tol:
                break
            move = np.tensordot(_two_loops(products), vectors, 1) / 4**failures
            if (moved := self._moved(here.moments, move)) is None:
                break
            there, passes = self._visit(moved), passes + 1
            pairs.append((there.moments - here.moments, here.step - there.step))
            if there.fit.costs[0] < here.fit.costs[0]:
                here, failures = there, 0
            else:
                failures += 1
        return here.fit, passes

    def _visit(self, mixture: Mixture) -> _Place:
        problem = self._problem
        fit = optimum(problem, mixture, 0)
        summed = fit[[0]]
        summed.runs["sums"] = FULL_SUMS  # no second pass for covariances that the model ignores
        sizes, means, scatters = summed.moments().take(0)
        shares = sizes / problem.points.total_weight
        moments = self._raw(mixture)
        return _Place(fit, moments, self._raw(self._shaped(shares, means, scatters)) - moments)

    def _shaped(self, shares: Floats, means: Floats, scatters: Floats) -> Mixture:
        mixture = self._problem.shaped(means, scatters, shares / shares.sum())
        noise = self._start.noise
        return (
            mixture.replace(noise=Noise(max(0.0, 1 - shares.sum()), noise.sides))
            if noise
            else mixture
        )

    def _raw(self, mixture: Mixture) -> Floats:
        offsets = np.c_[mixture.means - self._start.means, np.ones(mixture.clusters)]
        raw = offsets[:, :, None] * offsets[:, None, :]
        raw[:, :-1, :-1] += mixture.vars
        return np.asarray(raw * mixture.shares[:, None, None])

    def _moved(self, moments: Floats, move: Floats) -> Mixture | None:
        """As far as no share or variance falls below a quarter, which would head for a collapse."""
        for _ in range(_HALVINGS):
            rest = 0.75 * moments + move
            noise_stays = not self._start.noise or rest[:, -1, -1].sum() < 0.75
            if noise_stays and positive_definite(rest):
                raw = moments + move
                shares = raw[:, -1, -1]
                offsets = raw[:, -1, :-1] / shares[:, None]
                scatters = raw[:, :-1, :-1] / shares[:, None, None]
                scatters -= offsets[:, :, None] * offsets[:, None, :]
                return self._shaped(shares, self._start.means + offsets, scatters)
            move = move / 2
        return None

    def _products(self, mixture: Mixture, vectors: Floats) -> Floats:
        """Of each vector with each, by the Fisher information of one complete point."""
        size, offsets = mixture.dimensions, mixture.means - self._start.means
        whiteners = np.tile(np.eye(size + 1), (mixture.clusters, 1, 1))
        whiteners[:, :-1, -1] = -offsets
        whiteners[:, :-1] = np.linalg.solve(np.linalg.cholesky(mixture.vars), whiteners[:, :-1])
        changes = whiteners @ vectors @ whiteners.swapaxes(1, 2)
        growth = changes[:, :, -1, -1].copy()
        changes -= growth[:, :, None, None] * np.eye(size + 1)
        changes[:, :, -1, -1] = 2**0.5 * growth
        flat = (changes / np.sqrt(2 * mixture.shares)[:, None, None]).reshape(len(vectors), -1)
        if mixture.noise_prior:
            flat = np.c_[flat, vectors[:, :, -1, -1].sum(axis=1) / mixture.noise_prior**0.5]
        return np.asarray(flat @ flat.T)


def _two_loops(products: Floats) -> Floats:
    """L-BFGS's move, as weights of the step, then of each earlier move and its change of step."""
    weights = np.eye(len(products))[0]
    moves = [s for s in range(1, len(products), 2) if products[s, s + 1] > 1e-6 * products[s, s]]
    shares = {}
    for s in reversed(moves):
        shares[s] = products[s] @ weights / products[s, s + 1]
        weights[s + 1] -= shares[s]
    for s in moves[-1:]:
        weights *= np.clip(products[s, s + 1] / products[s + 1, s + 1], 1, _MOST_STRETCH)
    for s in moves:
        weights[s] += shares[s] - products[s + 1] @ weights / products[s, s + 1]
    return np.asarray(weights)
