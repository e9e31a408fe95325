"""One iteration, as pure functions of the data and a mixture."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .algorithms import SOFT_EM, Algorithm
from .arrays import Floats, Mask
from .classifier import Classifier
from .covariance import FAMILIES, Family, variances
from .floor import apply_floor, resolution
from .mixture import Mixture
from .points import Points
from .scan import Tally, scan
from .threads import serial_blas

_EMPTY_BELOW = 1e-8  # points; a soft cluster's size never reaches exactly 0
_FAR_MOVE = 100.0  # (shift of a mean / new deviation)² that costs two digits of a variance


@dataclass(frozen=True, eq=False)
class Problem:
    """What is fitted and how. `scale` holds the unit of each column.

    Standardizing sets the scale and leaves the data alone, so that every
    parameter stays in the data's own units.
    """

    points: Points
    algorithm: Algorithm
    family: Family
    scale: Floats
    spares_outliers: bool = True  # whether the search may leave a wild one in a cluster of its own

    @classmethod
    def on(
        cls,
        points: Points,
        algorithm: Algorithm,
        family: Family = FAMILIES["full"],
        standardize: bool = False,
    ) -> "Problem":
        scale = points.deviations if standardize else np.ones(points.dimensions)
        return cls(points, algorithm, family, scale)

    def classifier(self, mixture: Mixture) -> Classifier:
        return self.algorithm.classifier(mixture, self.scale)

    def attribute(self, mixture: Mixture, *, shapes: bool = False) -> Tally:
        """The E step. K-means skips the sums for the vars unless `shapes` asks for them."""
        squares = shapes or self.algorithm.uses_shapes
        return scan(self.points, self.classifier(mixture), squares=squares)

    def reestimate(self, mixture: Mixture, tally: Tally, *, afresh: bool = False) -> Mixture:
        """The M step. Without the sums for the vars, those of `mixture` are carried over.

        `afresh` gives every collapsed cluster the same floor, even if the criterion suffers.
        """
        empty = tally.sums.sizes < _EMPTY_BELOW
        sizes = np.where(empty, 0.0, tally.sums.sizes)
        priors = sizes / sizes.sum()
        means, scatters = _moments(tally, empty)
        if scatters is None:
            return Mixture.unchecked(means, mixture.vars, priors, mixture.floored)
        noise = variances(scatters) + resolution(means, self.points.widths)
        if ((means - tally.centres) ** 2 > _FAR_MOVE * noise).any():
            again = scan(self.points, self.classifier(mixture), squares=True, centres=means)
            means, scatters = _moments(again, empty)
            assert scatters is not None
        scatters[empty] = mixture.vars[empty]
        previous = None if afresh else mixture.vars
        return self.shaped(means, scatters, priors, previous)

    def shaped(
        self, means: Floats, scatters: Floats, priors: Floats, previous: Floats | None = None
    ) -> Mixture:
        """A mixture whose vars are these scatters, brought into the family and floored."""
        vars = self.family.project(scatters, priors, self.scale)
        extent = np.abs(means).max(axis=0, keepdims=True) if self.family.shared else means
        with serial_blas:
            vars, floored = apply_floor(vars, extent, self.points.widths, previous)
        if floored.any():
            vars = self._in_family(vars, priors)
        return Mixture.unchecked(means, vars, priors, floored)

    def conform(self, mixture: Mixture) -> Mixture:
        """A start brought into the family, so that the criterion is monotonic from it."""
        vars = self._in_family(mixture.vars, mixture.priors)
        return Mixture.unchecked(mixture.means, vars, mixture.priors, mixture.floored)

    def _in_family(self, vars: Floats, priors: Floats) -> Floats:
        projected = self.family.project(vars, priors, self.scale)
        # Vars that are in the family keep their last bit, so that an export loads exactly.
        return vars if np.allclose(projected, vars, rtol=1e-13, atol=0) else projected

    def with_shapes(self, mixture: Mixture) -> Mixture:
        """One full M step, vars included, from the attribution that `mixture` gives."""
        return self.reestimate(mixture, self.attribute(mixture, shapes=True), afresh=True)

    def log_likelihood(self, mixture: Mixture) -> float:
        return -scan(self.points, SOFT_EM.classifier(mixture, self.scale), squares=False).sums.cost

    @cached_property
    def data_covariance(self) -> Floats:
        """cov(data), with divisor N − 1 as in VITERB."""
        count = self.points.count
        return self.points.covariance * count / max(count - 1, 1)

    def around(self, means: Floats) -> Mixture:
        """These means, each with the covariance of all the data, and equal priors."""
        clusters = len(means)
        scatters = np.repeat(self.data_covariance[None], clusters, axis=0)
        vars, floored = apply_floor(scatters, self.points.mean[None], self.points.widths)
        priors = np.full(clusters, 1 / clusters)
        return self.conform(Mixture.unchecked(means, vars, priors, floored))


def _moments(tally: Tally, empty: Mask) -> tuple[Floats, Floats | None]:
    """Each cluster's mean, and its scatter about that mean. An empty one keeps its place."""
    per_point = 1 / np.where(empty, np.inf, tally.sums.sizes)
    shifts = tally.sums.offsets * per_point[:, None]
    means = tally.centres + shifts
    if tally.sums.squares is None:
        return means, None
    squares = tally.sums.squares + tally.sums.squares.transpose(0, 2, 1)
    return means, squares * (per_point / 2)[:, None, None] - shifts[:, :, None] * shifts[:, None, :]
