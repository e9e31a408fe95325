"""Where a segment's rows lie along a column, which its mean does not tell."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Integers, Mask
from ..engine.data.dataset import Dataset
from .segments import Members

_SAMPLE = 20_000
_STRAYS = 0.1  # the share of a segment's rows that a word need not hold for
_NARROW = 0.6  # of all rows' span


@dataclass(frozen=True, eq=False)
class Spans:
    """A sample of the rows that are not noise."""

    values: dict[str, Floats]
    labels: Integers
    weights: Floats

    @classmethod
    def of(cls, dataset: Dataset, members: Members) -> "Spans":
        rows = dataset.points.spread_rows(_SAMPLE)
        rows = rows[members.labels[rows] < members.clustered.stop]
        values = dict(zip(dataset.columns, dataset.points.known(rows), strict=True))
        weights = np.ones(len(rows)) if members.weights is None else members.weights[rows]
        return cls(values, members.labels[rows], weights)

    def keeps_to_its_side(self, column: str, segment: int, high: bool) -> bool:
        """Whether nearly all its rows lie on that side of the other rows' median."""
        own, sign = self.labels == segment, 1 if high else -1
        near, middle = self._quantiles(column, own, _STRAYS if high else 1 - _STRAYS, 0.5)
        (others,) = self._quantiles(column, ~own, 0.5)
        return not (sign * (near - others) < 0 or sign * (middle - others) <= 0)

    def is_narrow(self, column: str, segment: int) -> bool:
        own, whole = (
            np.ptp(self._quantiles(column, rows, _STRAYS, 1 - _STRAYS))
            for rows in (self.labels == segment, self.labels >= 0)
        )
        return bool(own <= _NARROW * whole)

    def _quantiles(self, column: str, rows: Mask, *shares: float) -> Floats:
        """NaN where the sample has no value."""
        rows = rows & ~np.isnan(self.values[column])
        if not rows.any():
            return np.full(len(shares), np.nan)
        values, weights = self.values[column][rows], self.weights[rows]
        return np.asarray(np.quantile(values, shares, weights=weights, method="inverted_cdf"))
