"""How wide the columns are, how thin a cluster may be, and which rows lie far out."""

import numpy as np
from propcache.api import cached_property

from ...core.arrays import Floats, Integers
from ...core.limits import MAX_MAGNITUDE
from .outliers import FAR, outlying_rows
from .resolution import gaps_between, least_deviation, rounding_step, spreads_over_bound
from .rows import SAMPLE, Rows

_STEPS_SAMPLE = 200_000


class WidthFacts(Rows):
    @cached_property
    def widths(self) -> Floats:
        """How much of each axis the points occupy: distinct values × their median gap.

        Unlike a variance or a quantile range, this ignores outliers and the
        empty space between clusters.
        """
        widths = np.empty(self.dimensions)
        for index, gaps in enumerate(self._sample_gaps):
            if gaps.size:
                widths[index] = gaps.size * gaps[(gaps.size - 1) // 2]
            else:
                widths[index] = np.ptp(self.values[index]) or 1.0
        return np.maximum(widths, 1 / MAX_MAGNITUDE)

    @cached_property
    def rounding_steps(self) -> Floats:
        """The step to which each column is rounded, or 0."""
        steps, rows = np.zeros(self.dimensions), self.spread_rows(_STEPS_SAMPLE)
        for at, column in enumerate(self.values):
            exact = self.exact(at)
            steps[at] = rounding_step(np.sort(column[rows if exact is None else rows[exact[rows]]]))
        return steps

    @cached_property
    def least_variances(self) -> Floats:
        # Where cells are intervals, their own variance stands in for a bound on ties.
        variances, exact = self.cells.variances, np.ones(self.dimensions, bool)
        if variances is not None:
            exact &= ~variances.any(axis=1)
        columns = self._ordered_sample, self._sample_gaps, self.widths, exact
        seen = np.square(list(map(least_deviation, *columns)))
        return np.asarray(np.maximum(seen, self._floors))

    @cached_property
    def least_covariance(self) -> Floats:
        return np.diag(self.least_variances)

    @cached_property
    def flat_directions(self) -> int:
        """Those in which the data has no spread, as when a column is the sum of others."""
        if self.count <= 2 * self.dimensions:  # then the cause is a lack of rows
            return 0
        return int((spreads_over_bound(self.core_covariance, self.least_variances)[0] <= 1).sum())

    @cached_property
    def core_covariance(self) -> Floats:
        """Without outliers, beside which float64 would see all others on one line."""
        middle = self._ordered_sample[:, self._ordered_sample.shape[1] // 2, None]
        sample = self.values.take(self.spread_rows(SAMPLE), axis=1) - middle
        near = (np.abs(sample) < 1e4 * self.widths[:, None]).all(axis=0)
        offsets = sample[:, near] if near.any() else sample
        offsets = offsets - offsets.mean(axis=1, keepdims=True)
        return np.asarray(offsets @ offsets.T / offsets.shape[1])

    @cached_property
    def outliers(self) -> Integers:
        """Rows of `plain` that are far from all others."""
        return self.beyond(FAR)

    def beyond(self, gap: float) -> Integers:
        return outlying_rows(self.plain.values, self._ordered_sample, self.widths, gap)

    @cached_property
    def _sample_gaps(self) -> list[Floats]:
        return list(map(gaps_between, self._ordered_sample))

    @cached_property
    def _ordered_sample(self) -> Floats:
        return np.sort(self.plain.values.take(self.plain.spread_rows(SAMPLE), axis=1))
