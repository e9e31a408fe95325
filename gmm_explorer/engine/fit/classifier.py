"""How a model attributes points. Everything is a cost: lower means a better match."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from propcache.api import cached_property

from ...core.arrays import Floats, Integers
from ...core.progress import chunks
from ..data.cells import Cells
from ..data.points import Points
from ..kernels import loading
from ..kernels.layout import COSTS_ONLY, HARD, MODEL, NO_SUMS, RUN, SOFT, UNREACHABLE, pack, slabs
from ..kernels.passes import NO_TABLE, NO_VALUES, make_pass
from ..model.blocks import level_table
from ..model.mixture import Mixture

Rows = Points | Floats


@dataclass(frozen=True)
class Attribution:
    """K×n responsibilities, with each point's cost and best cluster."""

    responsibilities: Floats
    costs: Floats
    labels: Integers


@dataclass(frozen=True, eq=False)
class Classifier:
    """The cost is −log(prior × density) or, if not `gaussian`, the squared distance with each
    column in units of its scale. Noise comes after the clusters.

    Rows are `Points`, or bare D×n values, which are judged on the numeric columns alone.
    A NaN is a missing value.
    """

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

        fit = slabs(3, clusters=self.mixture.clusters, blocks=self.mixture.blocks)
        pack(self.mixture, fit[MODEL])
        run, factors = np.zeros(1, RUN)[0], np.zeros_like(fit[MODEL])
        run["gaussian"], run["concentration"] = self.gaussian, self.concentration
        run["weight"] = self.total_weight
        prepare(fit, factors, np.array([self.scale], float), level_table(self.mixture.blocks), run)
        return np.asarray(factors)

    def costs(self, rows: Rows) -> Floats:
        """K×n."""
        points = self._points(rows)
        table = np.full((self.mixture.groups, points.count), UNREACHABLE)
        self._pass(points, COSTS_ONLY, NO_VALUES, table)
        return table

    def attribute(self, rows: Rows) -> Attribution:
        points = self._points(rows)
        table, costs = np.zeros((self.mixture.groups, points.count)), np.empty(points.count)
        labels = self._pass(points, SOFT if self.soft else HARD, costs, table)
        return Attribution(table, costs, labels)

    def attribute_in_chunks(self, rows: Rows) -> Iterator[tuple[slice, Attribution]]:
        """For callers that boil the responsibilities down and so never need all K×N at once."""
        points = rows if isinstance(rows, Points) else Points(rows)
        for part in chunks(points.count, max(256, 200_000 // self.mixture.clusters)):
            yield part, self.attribute(points.part(part))

    def labels(self, rows: Rows) -> Integers:
        return self._pass(self._points(rows), COSTS_ONLY, NO_VALUES, NO_TABLE)

    def _points(self, rows: Rows) -> Points:
        """With only the blocks that the mixture has too."""
        given = rows if isinstance(rows, Points) else Points(rows)
        values, gaps = np.require(given.values, np.float64, ["C", "W"]), given.gaps
        if np.isnan(values.min(initial=0)):
            gaps = np.isnan(values) if gaps is None else gaps | np.isnan(values)
            values = np.where(gaps, 0.0, values)
        cells, blocks = given.cells, self.mixture.blocks
        if cells.levels != blocks.categorical.levels:
            cells = Cells(variances=cells.variances, limits=cells.limits)
        elif cells.classes != blocks.held.classes:
            cells = replace(cells, classes=0)
        points = Points(values, gaps=gaps, cells=cells)
        points.level_table = level_table(points.blocks)  # a pass needs no facts of the data
        return points

    def _pass(self, points: Points, rule: int, costs: Floats, table: Floats) -> Integers:
        labels = np.zeros(points.count, np.uint8)
        if labels.size:
            sums = self.factors.copy()
            make_pass(points, self.factors, rule, NO_SUMS, sums, labels, costs, table)
        return labels
