"""Where a segment's rows lie along a column, which its mean does not tell."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats, Integers, Mask
from ..engine.data.dataset import Dataset
from ..engine.model.blocks import NO_LEVEL
from .segments import Members
from .summaries import ratio

_SAMPLE = 20_000
_STRAYS = 0.1  # the share of a segment's rows that a word need not hold for
_PASSED = 0.7  # the share of the other rows that a high segment's median must exceed
_AT_THE_WRONG_END = 0.25  # the share of a high segment's rows that may have the lowest value
_NARROW = 0.6  # of all rows' span


@dataclass(frozen=True, eq=False)
class Spans:
    """A sample of the rows that are not noise."""

    values: dict[str, Floats]
    known: dict[str, Mask]  # of the columns in which the model lets the clusters differ
    labels: Integers
    weights: Floats
    zeros: dict[str, float]  # where a transformed column has its 0

    @classmethod
    def of(cls, dataset: Dataset, members: Members) -> "Spans":
        rows = dataset.points.spread_rows(_SAMPLE)
        rows = rows[members.labels[rows] < members.clustered.stop]
        values = dict(zip(dataset.columns, dataset.points.known(rows), strict=True))
        weights = np.ones(len(rows)) if members.weights is None else members.weights[rows]
        known = {name: ~np.isnan(own) for name, own in values.items()}
        if (codes := dataset.points.cells.codes) is not None:
            known |= zip(dataset.categories, codes[:, rows] != NO_LEVEL, strict=False)
        known = {name: own for name, own in known.items() if name not in dataset.unrelated_columns}
        zeros = {name: how.forward(np.zeros(1))[0] for name, how in dataset.transforms.items()}
        return cls(values, known, members.labels[rows], weights, zeros)

    def share_of_zeros(self, column: str, segment: int) -> float:
        own = (self.labels == segment) & self.known[column]
        none = self.values[column] == self.zeros.get(column, 0)
        return float(self.weights[own & none].sum() / (self.weights[own].sum() or 1))

    def without_zeros(self, column: str) -> "Spans":
        """Of this column alone."""
        values = self.values[column]
        values = np.where(values == self.zeros.get(column, 0), np.nan, values)
        return replace(self, values={column: values}, known={column: ~np.isnan(values)})

    def can_tell(self, column: str, segment: int) -> bool:
        """Neither a bystander describes a segment, nor a column that most of its rows lack."""
        own = self.labels == segment
        if column not in self.known:
            return False
        return bool(2 * self.weights[own & self.known[column]].sum() >= self.weights[own].sum())

    def keeps_to_its_side(self, column: str, segment: int, high: bool) -> bool:
        """Whether nearly all its rows lie on that side of the other rows' median, and its own
        median beyond most of them, unlike that of a segment between two others."""
        own, sign = self.labels == segment, 1 if high else -1
        near, middle = self._quantiles(column, own, _STRAYS if high else 1 - _STRAYS, 0.5)
        (others,) = self._quantiles(column, ~own, 0.5)
        rest = ~own & self.known[column]
        beaten = (1 + sign * np.sign(middle - self.values[column][rest])) / 2  # a tie is half
        # Where most rows are 0, every row is on the high side of the median.
        (end,) = self._quantiles(column, self.labels >= 0, 0 if high else 1)
        (tail,) = self._quantiles(column, own, _AT_THE_WRONG_END if high else 1 - _AT_THE_WRONG_END)
        return not (
            tail == end
            or sign * (near - others) < 0
            or sign * (middle - others) <= 0
            or self.weights[rest] @ beaten < _PASSED * self.weights[rest].sum()
        )

    def keeps_to_the_middle(self, column: str, segment: int) -> bool:
        """Whether its span is narrow, with another segment's mean beyond each end."""
        own, whole = (
            self._quantiles(column, rows, _STRAYS, 1 - _STRAYS)
            for rows in (self.labels == segment, self.labels >= 0)
        )
        weights = self.weights * self.known[column]
        weights[self.labels == segment] = 0
        sums = np.bincount(self.labels, weights * np.nan_to_num(self.values[column]))
        means = ratio(sums.astype(float), np.bincount(self.labels, weights).astype(float))
        flanked = (means < own[0]).any() and (means > own[1]).any()
        return bool(flanked and np.ptp(own) <= _NARROW * np.ptp(whole))

    def _quantiles(self, column: str, rows: Mask, *shares: float) -> Floats:
        """NaN where the sample has no value."""
        rows = rows & ~np.isnan(self.values[column])
        if not rows.any():
            return np.full(len(shares), np.nan)
        values, weights = self.values[column][rows], self.weights[rows]
        return np.asarray(np.quantile(values, shares, weights=weights, method="inverted_cdf"))
