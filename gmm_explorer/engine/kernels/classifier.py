"""How a model attributes points. Everything is a cost: lower means a better match."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..model.covariance import variances
from ..model.mixture import Mixture
from ..progress import chunks
from .threads import serial_blas

# Turns K×B costs into each cluster's share of each point, in place.
# Returns the cost of each point and the cluster that it matches best.
ResponsibilityRule = Callable[[Floats], tuple[Floats, Integers]]

# exp() takes slow branches at 0 and below −512, so its arguments are kept between these.
_LEAST_EXPONENT, _GREATEST_EXPONENT = -500.0, 1.0


def block_size(clusters: int, dimensions: int, values: int = 100_000) -> int:
    """The B for which K×D×B comes to so many values, if that pays for NumPy's overhead."""
    return max(values // (clusters * dimensions), min(256, 16_384 // dimensions))


def label_type(clusters: int) -> np.dtype[np.unsignedinteger]:
    return np.min_scalar_type(clusters - 1)


def _cheapest(costs: Floats) -> tuple[Floats, Integers]:
    """Each column's minimum and its first position; many times faster than argmin(axis=0)."""
    last = len(costs) - 1
    least = costs.min(axis=0)
    countdown = np.arange(last, -1, -1).astype(label_type(len(costs)))[:, None]
    return least, last - ((costs == least).view(np.uint8) * countdown).max(axis=0)


def winner_takes_all(costs: Floats) -> tuple[Floats, Integers]:
    least, labels = _cheapest(costs)
    np.copyto(costs, labels == np.arange(len(costs), dtype=labels.dtype)[:, None])
    return least, labels


def in_proportion(costs: Floats) -> tuple[Floats, Integers]:
    least, labels = _cheapest(costs)
    least += _GREATEST_EXPONENT
    np.subtract(least, costs, out=costs)
    np.maximum(costs, np.full(len(least), _LEAST_EXPONENT), out=costs)
    np.exp(costs, out=costs)
    total = costs.sum(axis=0)
    costs *= 1 / total
    return least - np.log(total), labels


@dataclass(frozen=True)
class Attribution:
    """K×n shares, with each point's cost and best cluster."""

    responsibilities: Floats
    costs: Floats
    labels: Integers


@dataclass(frozen=True, eq=False)
class Classifier:
    """Cluster k costs a point ‖whitenerₖ·(x − meanₖ)‖² + penaltyₖ."""

    means: Floats
    whiteners: Floats | None
    penalties: Floats | None
    assign: ResponsibilityRule

    @classmethod
    def nearest_mean(
        cls, mixture: Mixture, scale: Floats, assign: ResponsibilityRule
    ) -> "Classifier":
        """The cost is the squared distance, with each column in units of its scale."""
        whiteners = None if (scale == 1).all() else np.diag(1 / scale)[None]
        return cls(mixture.means, whiteners, None, assign)

    @classmethod
    def bayes(cls, mixture: Mixture, scale: Floats, assign: ResponsibilityRule) -> "Classifier":
        """The cost is −log(prior × density), which no column's scale affects."""
        deviations = np.sqrt(variances(mixture.vars))
        with serial_blas:
            factors = np.linalg.cholesky(mixture.vars)
            # Inverting in units of each deviation keeps columns of very different size exact.
            inverses = np.linalg.inv(factors / deviations[:, :, None])
        whiteners = inverses * (0.5**0.5 / deviations[:, None, :])
        volumes = np.log(factors.diagonal(axis1=1, axis2=2)).sum(axis=1)
        with np.errstate(divide="ignore"):
            penalties = (
                volumes + mixture.dimensions / 2 * np.log(2 * np.pi) - np.log(mixture.priors)
            )
        return cls(mixture.means, whiteners, penalties, assign)

    def costs_of(
        self, offsets: Floats, spare: Floats | None = None, out: Floats | None = None
    ) -> Floats:
        """K×B costs from the K×D×B offsets of a block of points from the means."""
        if self.whiteners is not None:
            offsets = np.matmul(self.whiteners, offsets, out=spare)
        costs: Floats = np.einsum("kdb,kdb->kb", offsets, offsets, out=out)
        if self.penalties is not None:
            costs += self.penalties[:, None]
        return costs

    def costs(self, values: Floats) -> Floats:
        """K×n costs of D×n points."""
        costs = np.empty((len(self.means), values.shape[1]))
        with serial_blas:
            for part in chunks(values.shape[1], block_size(*self.means.shape)):
                self.costs_of(values[:, part] - self.means[:, :, None], out=costs[:, part])
        return costs

    def attribute(self, values: Floats) -> Attribution:
        responsibilities = self.costs(values)
        return Attribution(responsibilities, *self.assign(responsibilities))

    def attribute_blocks(self, values: Floats) -> Iterator[tuple[slice, Attribution]]:
        """For callers that boil the shares down and so never need all K×N at once."""
        for part in chunks(values.shape[1], block_size(*self.means.shape)):
            yield part, self.attribute(values[:, part])

    def labels(self, values: Floats) -> Integers:
        labels = np.empty(values.shape[1], label_type(len(self.means)))
        for part in chunks(values.shape[1], block_size(*self.means.shape)):
            labels[part] = _cheapest(self.costs(values[:, part]))[1]
        return labels
