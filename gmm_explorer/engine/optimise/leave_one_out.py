"""Freeing stuck points.

With few rows for many columns, every point bends its own cluster towards itself, so that EM
never lets it go. Here each point is judged by the clusters as they would be without it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from propcache.api import cached_property

from ...core.arrays import Floats, Integers
from ...core.progress import checkpoint
from ..fit.batch import Moments
from ..fit.problem import Problem
from ..model.mixture import Mixture

_HANDICAP = 0.4  # nats per column
_PERTURBED_STEPS, _FREE_STEPS, _LAST_STEPS = 2, 3, 2
_HARD = 100.0  # a sharpness at which points are no longer shared
_MOST_PRODUCTS = 12_000_000  # about 100 MB


class LeaveOneOut:
    """Works on many attributions at once. Each point is held as the products of its coordinates
    and 1, so that all the sums of a step are one matrix product, and all the distances another."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._points = problem, problem.points

    def sticks(self, mixture: Mixture) -> bool:
        """Whether single points sway their clusters, though none is so small as to hang on one."""
        problem, points = self._problem, self._points
        least = mixture.priors.min() * points.total_weight
        return bool(
            problem.algorithm.objective.is_likelihood
            and problem.covariance_model.code[2] == "V"
            and points.dimensions + 2 < least < points.dimensions**2
            and not mixture.regularized.any()
            and points.weights is None
            and points.cells.codes is None
            and not (points.cells.unrelated or problem.covariance_model.shrunk)
            and points.count * points.dimensions**2 / 2 < _MOST_PRODUCTS
        )

    def freed(self, mixtures: Sequence[Mixture]) -> Moments:
        """After each point has chosen again."""
        shares = np.concatenate([self._attribution(mixture) for mixture in mixtures])
        return self._settled(shares, 1.0)

    def perturbed(self, mixture: Mixture, count: int, rng: Generator) -> Moments:
        """The same after random shifts of the borders, so that groups of points can cross."""
        shares = self._attribution(mixture)
        handicaps = rng.normal(0, _HANDICAP * mixture.dimensions, (count, mixture.clusters, 1))
        for _ in range(_PERTURBED_STEPS):
            shares = _shares(self._held_out_costs(shares) + handicaps, _HARD)
        # Soft steps travel further; hard steps alone keep more of what the shift did.
        return self._settled(shares, np.resize([1.0, _HARD], (count, 1, 1)))

    def _attribution(self, mixture: Mixture) -> Floats:
        return _shares(self._problem.classifier(mixture).costs(self._points.values)[None], 1.0)

    def _settled(self, shares: Floats, sharpness: Floats | float) -> Moments:
        for step in range(_FREE_STEPS + _LAST_STEPS):
            costs = self._held_out_costs(shares)
            shares = _shares(costs, sharpness if step < _FREE_STEPS else _HARD)
        sums, units = self._sums(shares), self._points.deviations
        sizes = sums[..., 0, 0]
        sums = sums / sizes[..., None, None]
        means = sums[..., 0, 1:]
        scatters = sums[..., 1:, 1:] - means[..., None] * means[..., None, :]
        return Moments(sizes, self._points.mean + means * units, scatters * np.outer(units, units))

    @cached_property
    def _products(self) -> Floats:
        points = self._points
        scores = (points.values - points.mean[:, None]) / points.deviations[:, None]
        scores = np.vstack([np.ones(points.count), scores])
        return np.asarray(scores[self._pairs[0]] * scores[self._pairs[1]])

    @cached_property
    def _pairs(self) -> tuple[Integers, ...]:
        return np.tril_indices(self._points.dimensions + 1)

    @cached_property
    def _places(self) -> Integers:
        """Where each entry of a symmetric matrix is among the products."""
        (rows, columns), size = self._pairs, self._points.dimensions + 1
        places = np.empty((size, size), np.intp)
        places[rows, columns] = places[columns, rows] = np.arange(len(rows))
        return places

    def _sums(self, shares: Floats) -> Floats:
        places = self._places
        sums = shares.reshape(-1, self._points.count) @ self._products.T
        sums[:, places.diagonal()] += 1e-7  # for a cluster that has lost its points
        return np.asarray(sums.take(places, axis=1).reshape(shares.shape[:2] + places.shape))

    def _held_out_costs(self, shares: Floats) -> Floats:
        """What each point's joining would cost each cluster, by the Sherman-Morrison rule."""
        checkpoint()
        (rows, columns), size = self._pairs, self._points.dimensions
        sums = self._sums(shares)
        forms = np.linalg.inv(sums)[..., rows, columns] * (2 - (rows == columns))
        leverages = (forms.reshape(-1, len(rows)) @ self._products).reshape(shares.shape)
        # The determinant of the cluster's sums without the point, over that with it.
        kept = (1 - shares * leverages).clip(min=1e-9)
        rest = (sums[..., 0, :1] - shares).clip(min=1)
        volumes = np.linalg.slogdet(sums)[1][..., None] + np.log(kept) - (size + 3) * np.log(rest)
        growth = (1 + leverages.clip(min=0) / kept) * rest / (rest + 1)
        costs = (volumes + (rest + 1) * np.log(growth)) / 2
        return np.asarray(costs)


def _shares(costs: Floats, sharpness: Floats | float) -> Floats:
    odds = np.exp(((costs.min(axis=1, keepdims=True) - costs) * sharpness).clip(min=-50))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
