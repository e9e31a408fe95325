"""One iteration, as pure functions of the data and a mixture."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .algorithms import SOFT_EM, Algorithm
from .arrays import Floats, Mask
from .kernels.classifier import Classifier
from .kernels.e_step import SufficientStatistics, e_step
from .kernels.threads import serial_blas
from .model.covariance import COVARIANCE_MODELS, CovarianceModel, variances
from .model.mixture import Mixture
from .model.regularization import regularize, resolution
from .points import Points

_EMPTY_BELOW = 1e-8  # points; a soft cluster's size never reaches exactly 0
_FAR_MOVE = 100.0  # (shift of a mean / new deviation)² that costs two digits of a variance


@dataclass(frozen=True, eq=False)
class Iterate:
    """A mixture with its attribution, and what the step to it changed."""

    mixture: Mixture
    statistics: SufficientStatistics
    changed: int = 0
    gain: float = np.inf  # per point


@dataclass(frozen=True, eq=False)
class Problem:
    """What is fitted and how. `scale` holds the unit of each column.

    Standardizing sets the scale and leaves the data alone, so that every
    parameter stays in the data's own units.
    """

    points: Points
    algorithm: Algorithm
    covariance_model: CovarianceModel
    scale: Floats
    spares_outliers: bool = True  # whether the search may leave a wild one in a cluster of its own

    @classmethod
    def on(
        cls,
        points: Points,
        algorithm: Algorithm,
        covariance_model: CovarianceModel = COVARIANCE_MODELS["full"],
        standardize: bool = False,
    ) -> "Problem":
        scale = points.deviations if standardize else np.ones(points.dimensions)
        return cls(points, algorithm, covariance_model, scale)

    def classifier(self, mixture: Mixture) -> Classifier:
        return self.algorithm.classifier(mixture, self.scale)

    def e_step(self, mixture: Mixture, *, shapes: bool = False) -> SufficientStatistics:
        """K-means skips the sums for the vars unless `shapes` asks for them."""
        squares = shapes or self.algorithm.m_step.updates_vars
        return e_step(self.points, self.classifier(mixture), squares=squares)

    def m_step(
        self, mixture: Mixture, statistics: SufficientStatistics, *, afresh: bool = False
    ) -> Mixture:
        """Without the sums for the vars, those of `mixture` are carried over.

        `afresh` gives every collapsed cluster the same floor, even if the criterion suffers.
        """
        empty = statistics.sums.sizes < _EMPTY_BELOW
        sizes = np.where(empty, 0.0, statistics.sums.sizes)
        priors = sizes / sizes.sum()
        means, scatters = _moments(statistics, empty)
        if scatters is None:
            return mixture.replace(means=means, priors=priors)
        noise = variances(scatters) + resolution(means, self.points.widths)
        if ((means - statistics.centres) ** 2 > _FAR_MOVE * noise).any():
            again = e_step(self.points, self.classifier(mixture), squares=True, centres=means)
            means, scatters = _moments(again, empty)
            assert scatters is not None
        scatters[empty] = mixture.vars[empty]
        previous = None if afresh else mixture.vars
        return self.shaped(means, scatters, priors, previous)

    def begin(self, mixture: Mixture) -> Iterate:
        return Iterate(mixture, self.e_step(mixture))

    def step(self, last: Iterate) -> Iterate:
        mixture = self.m_step(last.mixture, last.statistics)
        before, after = last.statistics, self.e_step(mixture)
        changed = int(np.count_nonzero(after.labels != before.labels))
        gain = (before.sums.cost - after.sums.cost) / self.points.total_weight
        return Iterate(mixture, after, changed, gain)

    def shaped(
        self, means: Floats, scatters: Floats, priors: Floats, previous: Floats | None = None
    ) -> Mixture:
        """A mixture whose vars are these scatters, constrained and regularized."""
        vars = self.covariance_model.project(scatters, priors, self.scale)
        extent = np.abs(means).max(axis=0, keepdims=True) if self.covariance_model.shared else means
        with serial_blas:
            vars, regularized = regularize(vars, extent, self.points.widths, previous)
        if regularized.any():
            vars = self._constrained(vars, priors)
        return Mixture.unchecked(means, vars, priors, regularized)

    def conform(self, mixture: Mixture) -> Mixture:
        """Brought into the covariance model, so that the objective is monotonic from it."""
        return mixture.replace(vars=self._constrained(mixture.vars, mixture.priors))

    def _constrained(self, vars: Floats, priors: Floats) -> Floats:
        projected = self.covariance_model.project(vars, priors, self.scale)
        # Vars that already obey keep their last bit, so that an export loads exactly.
        return vars if np.allclose(projected, vars, rtol=1e-13, atol=0) else projected

    def with_shapes(self, mixture: Mixture) -> Mixture:
        """One full M step, vars included, from the attribution that `mixture` gives."""
        return self.m_step(mixture, self.e_step(mixture, shapes=True), afresh=True)

    def log_likelihood(self, mixture: Mixture) -> float:
        return -e_step(
            self.points, SOFT_EM.classifier(mixture, self.scale), squares=False
        ).sums.cost

    @cached_property
    def data_covariance(self) -> Floats:
        """cov(data), with divisor N − 1 as in VITERB."""
        count = self.points.count
        return self.points.covariance * count / max(count - 1, 1)

    def around(self, means: Floats) -> Mixture:
        """These means, each with the covariance of all the data, and equal priors."""
        clusters = len(means)
        scatters = np.repeat(self.data_covariance[None], clusters, axis=0)
        vars, regularized = regularize(scatters, self.points.mean[None], self.points.widths)
        priors = np.full(clusters, 1 / clusters)
        return self.conform(Mixture.unchecked(means, vars, priors, regularized))


def _moments(statistics: SufficientStatistics, empty: Mask) -> tuple[Floats, Floats | None]:
    """Each cluster's mean, and its scatter about that mean. An empty one keeps its place."""
    per_point = 1 / np.where(empty, np.inf, statistics.sums.sizes)
    shifts = statistics.sums.offsets * per_point[:, None]
    means = statistics.centres + shifts
    if statistics.sums.squares is None:
        return means, None
    squares = statistics.sums.squares + statistics.sums.squares.transpose(0, 2, 1)
    return means, squares * (per_point / 2)[:, None, None] - shifts[:, :, None] * shifts[:, None, :]
