"""The numbers being fitted, in each form that a run needs."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from propcache.api import cached_property

from ...core.arrays import Floats, Integers, as_floats
from ...core.errors import InputError
from ...core.limits import MAX_COLUMNS, MAX_MAGNITUDE, MAX_ROWS, check_limit
from .distinct import tally
from .level_facts import LevelFacts
from .width_facts import WidthFacts

_MOST_COPIES = 100_000


class Points(LevelFacts, WidthFacts):
    """Rows with all their facts, and the other forms that starts and passes take of them."""

    @classmethod
    def from_rows(cls, data: ArrayLike) -> Points:
        """Check and copy an N×D array, or a vector of N values."""
        rows = as_floats(data, "data")
        if rows.ndim not in (1, 2) or not rows.size:
            raise InputError(f"The data must be an N×D array with values; it is {rows.shape}.")
        rows = rows.reshape(len(rows), -1)
        check_limit(len(rows), MAX_ROWS, "rows")
        check_limit(rows.shape[1], MAX_COLUMNS, "columns to fit")
        if not -MAX_MAGNITUDE <= rows.min() <= rows.max() <= MAX_MAGNITUDE:
            row, column = np.argwhere(~(np.abs(rows) <= MAX_MAGNITUDE))[0]
            raise InputError(
                f"Row {row + 1}, column {column + 1} of the data is {rows[row, column]}; "
                f"values must be finite and within ±{MAX_MAGNITUDE:g}."
            )
        return cls(np.array(rows.T, order="C"))

    def take(self, rows: Integers, weights: Floats | None = None) -> Points:
        """A subset that keeps the whole's widths, so that both have the same regularization.

        With `weights`, its rows stand for the whole.
        """
        jacobian = 0.0 if weights is None else self.log_jacobian
        if self.weights is not None:
            weights = self.weights[rows] * (1 if weights is None else weights)
        gaps = None if self.gaps is None else self.gaps[:, rows]
        subset = Points(
            self.values.take(rows, axis=1), weights, gaps, jacobian, cells=self.cells.take(rows)
        )
        subset.widths, subset.least_variances = self.widths, self.least_variances
        return subset

    def part(self, rows: Integers | slice) -> Points:
        """All that a classifier needs of these rows."""
        gaps = None if self.gaps is None else self.gaps[:, rows]
        values = self.values[:, rows] if isinstance(rows, slice) else self.values.take(rows, axis=1)
        return Points(values, gaps=gaps, cells=self.cells.take(rows))

    @property
    def coordinates(self) -> Points:
        """The rows as numbers alone, for starts and moves: levels become scores on their axes."""
        return self if self.cells.codes is None else self._coordinates

    @cached_property
    def _coordinates(self) -> Points:
        cells, values = self.cells, self.values
        if cells.levels and cells.codes is not None:
            values = np.vstack([values, self.level_axes.scores(cells.codes)])
        points, ones = Points(values, self.weights), np.ones(len(values) - self.dimensions)
        # The scores share one unit, so that the weak axes stay weak.
        points.deviations, points.widths = (
            np.r_[self.deviations, ones],
            np.r_[self.widths, 2 * ones],
        )
        points.least_variances = np.r_[self.least_variances, 0.01 * ones]
        return points

    @cached_property
    def by_gaps(self) -> ByGaps:
        return ByGaps(self)

    @property
    def tallied(self) -> Points:
        """For sums alone: a small table of categories has each of its patterns once, weighted."""
        return self if self.dimensions or self.count > _MOST_COPIES else self._tallied

    @cached_property
    def _tallied(self) -> Points:
        assert self.cells.codes is not None
        rows, weights = tally(self.cells.codes, self.weights)
        patterns = Points(np.empty((0, len(rows))), weights, cells=self.cells.take(rows))
        patterns.level_table = self.level_table
        return patterns

    @cached_property
    def copies(self) -> Integers:
        """Each row's number as often as its weight says, or else in proportion to it."""
        if self.weights is None:
            return np.arange(self.count)
        whole = (self.weights == self.weights.round()).all()
        wanted = self.total_weight if whole else max(self.total_weight, 4 * self.count)
        size = round(min(wanted, max(_MOST_COPIES, self.count)))
        places = (np.arange(size) + 0.5) * (self.total_weight / size)
        return np.searchsorted(np.cumsum(self.weights), places).clip(max=self.count - 1)

    @property
    def plain(self) -> Points:
        return self._plain if self.incomplete or self.weights is not None else self

    @cached_property
    def _plain(self) -> Points:
        values, cells = self.values, self.cells
        if cells.limits is not None:  # a value beyond a limit is a wide interval next to it
            reach = cells.limits * (self.deviations[:, None] / 3)
            variances = reach * reach + (0 if cells.variances is None else cells.variances)
            values, cells = values + reach, replace(cells, limits=None, variances=variances)
        if self.weights is not None:
            values, cells = values.take(self.copies, 1), cells.take(self.copies)
        return Points(values, floors=self._floors, cells=cells)

    @property
    def inliers(self) -> Points:
        """`plain` without its outliers."""
        return self._inliers if self.outliers.size else self.plain

    @cached_property
    def _inliers(self) -> Points:
        return self.plain.take(np.delete(np.arange(self.plain.count), self.outliers))


class ByGaps(Points):
    """Points in another `order`: from `edges[p]` on, they lack the columns in `patterns[p]`."""

    def __init__(self, points: Points) -> None:
        gaps = np.zeros(points.values.shape, bool) if points.gaps is None else points.gaps
        keys = np.packbits(gaps, axis=0)
        self.order = order = np.lexsort(keys)
        self.places = np.empty_like(order)
        self.places[order] = np.arange(len(order))
        firsts = np.append(0, 1 + np.flatnonzero(np.diff(keys[:, order]).any(axis=0)))
        self.edges = np.append(firsts, len(order)).astype(np.int64)
        self.patterns = np.ascontiguousarray(gaps[:, order[firsts]].T)
        weights = None if points.weights is None else points.weights[order]
        super().__init__(points.values.take(order, axis=1), weights, cells=points.cells.take(order))
        self.level_table = points.level_table
