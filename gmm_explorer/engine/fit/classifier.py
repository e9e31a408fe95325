"""How a model attributes points. Everything is a cost: lower means a better match."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.arrays import Floats, Integers
from ...core.progress import chunks
from ..data.points import Points
from ..kernels import loading
from ..kernels.layout import COSTS_ONLY, HARD, MODEL, NO_SUMS, RUN, SOFT, UNREACHABLE, pack, slabs
from ..kernels.passes import NO_TABLE, NO_VALUES, make_pass
from ..model.mixture import Mixture


@dataclass(frozen=True)
class Attribution:
    """K×n responsibilities, with each point's cost and best cluster."""

    responsibilities: Floats
    costs: Floats
    labels: Integers


@dataclass(frozen=True, eq=False)
class Classifier:
    """The cost is −log(prior × density) or, if not `gaussian`, the squared distance with each
    column in units of its scale. A NaN in a point is a missing value.
    Noise comes after the clusters."""

    mixture: Mixture
    scale: Floats
    gaussian: bool
    soft: bool
    concentration: float = 0.0  # with the total weight, what variational Bayes needs
    total_weight: float = 0.0

    @cached_property
    def factors(self) -> Floats:
        loading.load("steps")
        from ..kernels.loop import prepare

        fit = slabs(3, clusters=self.mixture.clusters, dimensions=self.mixture.dimensions)
        pack(self.mixture, fit[MODEL])
        run, factors = np.zeros(1, RUN)[0], np.zeros_like(fit[MODEL])
        run["gaussian"], run["concentration"] = self.gaussian, self.concentration
        run["weight"] = self.total_weight
        prepare(fit, factors, np.array([self.scale], float), run)
        return np.asarray(factors)

    def costs(self, values: Floats) -> Floats:
        """K×n costs of D×n points."""
        table = np.full((self.mixture.groups, values.shape[1]), UNREACHABLE)
        self._pass(values, COSTS_ONLY, NO_VALUES, table)
        return table

    def attribute(self, values: Floats) -> Attribution:
        table, costs = np.zeros((self.mixture.groups, values.shape[1])), np.empty(values.shape[1])
        return Attribution(
            table, costs, self._pass(values, SOFT if self.soft else HARD, costs, table)
        )

    def attribute_in_chunks(self, values: Floats) -> Iterator[tuple[slice, Attribution]]:
        """For callers that boil the responsibilities down and so never need all K×N at once."""
        for part in chunks(values.shape[1], max(256, 200_000 // self.mixture.clusters)):
            yield part, self.attribute(values[:, part])

    def labels(self, values: Floats) -> Integers:
        return self._pass(values, COSTS_ONLY, NO_VALUES, NO_TABLE)

    def _pass(self, values: Floats, rule: int, costs: Floats, table: Floats) -> Integers:
        labels = np.zeros(values.shape[1], np.uint8)
        if labels.size:
            points = Points(np.require(values, np.float64, ["C", "W"]))
            if np.isnan(values.min()):
                gaps = np.isnan(points.values)
                points = Points(np.where(gaps, 0.0, points.values), gaps=gaps)
            make_pass(
                points, self.factors, rule, NO_SUMS, self.factors.copy(), labels, costs, table
            )
        return labels
