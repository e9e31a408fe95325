"""The numbers being fitted, and the facts about them that every run needs."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from propcache.api import cached_property

from ...core.arrays import Floats, Integers, Mask, as_floats
from ...core.errors import InputError
from ...core.limits import MAX_COLUMNS, MAX_MAGNITUDE, MAX_ROWS, check_limit
from ...core.progress import chunks
from ...core.threads import serial_blas
from ...core.wording import counted
from ..model.blocks import (
    MARGINAL,
    NO_LEVEL,
    UNRELATED_LEVEL,
    Blocks,
    Categorical,
    Gaussian,
    HeldLabels,
    level_table,
    tiled_levels,
)
from ..model.covariance import COVARIANCE_MODELS, CovarianceModel
from .categories import LevelAxes
from .cells import NUMBERS_ALONE, Cells
from .distinct import first_distinct, tally
from .outliers import FAR, outlying_rows
from .resolution import gaps_between, least_deviation, spreads_over_bound

_WIDTH_SAMPLE = 4096
_MOST_COPIES = 100_000


@lru_cache(4)  # a window asks for the same at every step
def _spread(count: int, most: int) -> Integers:
    edges = np.linspace(0, count, most + 1).astype(np.intp)
    # A fixed stride would lock onto data whose classes repeat in a cycle.
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


class Points:
    """N finite points, stored D×N so that a tile of them is D contiguous runs.

    A weight of 3 counts as three copies. Where `gaps` marks a value as missing, `values` has a
    stand-in, which no pass uses. `log_jacobian` turns a log-likelihood of transformed values
    into one of the data in its own units, and `floors` are least variances that they do not show.
    """

    def __init__(
        self,
        values: Floats,
        weights: Floats | None = None,
        gaps: Mask | None = None,
        log_jacobian: float = 0.0,
        floors: Floats | float = 0.0,
        cells: Cells = NUMBERS_ALONE,
    ) -> None:
        self.gaps = gaps if gaps is not None and gaps.any() else None
        self.log_jacobian, self._floors = log_jacobian, floors
        unlimited = cells.limits is not None and not cells.limits.any()
        self.cells = replace(cells, limits=None) if unlimited else cells
        self.values = values
        self.weights = weights
        self.dimensions: int = values.shape[0]
        self.count: int = values.shape[1]
        self.total_weight = float(self.count if weights is None else weights.sum())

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

    @cached_property
    def blocks(self) -> Blocks:
        cells = self.cells
        return Blocks(
            Gaussian(self.dimensions), Categorical(cells.levels), HeldLabels(cells.classes)
        )

    def free_parameters(self, clusters: int, model: CovarianceModel) -> int:
        """Unrelated columns have one cluster's."""
        size, apart = self.dimensions, self.cells.unrelated
        levels = tuple(n for at, n in enumerate(self.cells.levels, size) if at not in apart)
        related = Blocks(Gaussian(size - sum(at < size for at in apart)), Categorical(levels))
        diagonal = COVARIANCE_MODELS["diag"]
        alike = self.blocks.free_parameters(1, diagonal) - related.free_parameters(1, diagonal)
        return related.free_parameters(clusters, model, self.total_weight) + alike

    @property
    def incomplete(self) -> bool:
        """Whether a pass must estimate some numbers: those in gaps, or beyond limits."""
        return self.gaps is not None or self.cells.limits is not None

    def exact(self, column: int) -> Mask | None:
        """The rows that have a value there, if not all do."""
        if self.cells.limits is None:
            return None if self.gaps is None else ~self.gaps[column]
        exact = self.cells.limits[column] == 0
        return np.asarray(exact if self.gaps is None else exact & ~self.gaps[column])

    @cached_property
    def level_table(self) -> Floats:
        table, cells = level_table(self.blocks).copy(), self.cells
        for at, rows in enumerate(self.blocks.categorical.by_column(table.T)):
            assert cells.codes is not None
            counts = np.bincount(cells.codes[at], self.weights, NO_LEVEL)[: rows.shape[1]] + 1e-300
            rows[MARGINAL] = counts / counts.sum()
            rows[UNRELATED_LEVEL] = self.dimensions + at in cells.unrelated
        return table

    @cached_property
    def tiled_levels(self) -> Integers:
        codes = () if self.cells.codes is None else self.cells.codes[: len(self.cells.levels)]
        return tiled_levels(self.blocks, tuple(c.max(initial=0) < NO_LEVEL for c in codes))

    @cached_property
    def marginals(self) -> Floats:
        """The share of each level in its column."""
        return self.level_table[: sum(self.cells.levels), MARGINAL]

    @cached_property
    def level_axes(self) -> LevelAxes:
        sample = self.plain.cells.take(self.plain.spread_rows(2 * _WIDTH_SAMPLE)).codes
        assert sample is not None
        return LevelAxes.of(self.blocks.categorical, self.marginals, sample)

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
    def class_centres(self) -> Floats:
        """The mean coordinates of each held class."""
        assert self.cells.codes is not None
        labels = self.cells.codes[-1]
        rows = [
            np.flatnonzero(labels == code)[:_WIDTH_SAMPLE] for code in range(self.cells.classes)
        ]
        centres = [self.values[:, own].mean(axis=1) if own.size else self.mean for own in rows]
        if not self.cells.levels:
            return np.array(centres)
        scores = (self.level_axes.scores(self.cells.codes[:, own]) for own in rows)
        return np.hstack([centres, [own.sum(axis=1) / max(1, own.shape[1]) for own in scores]])

    def known(self, rows: Integers | slice) -> Floats:
        """The values of these rows, with NaN in the gaps."""
        values = self.values[:, rows] if isinstance(rows, slice) else self.values.take(rows, axis=1)
        return values if self.gaps is None else np.where(self.gaps[:, rows], np.nan, values)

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
        """Much the same points without gaps, limits or weights, for starts and searches."""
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

    @cached_property
    def outliers(self) -> Integers:
        """Rows of `plain` that are far from all others."""
        return self.beyond(FAR)

    def beyond(self, gap: float) -> Integers:
        return outlying_rows(self.plain.values, self._ordered_sample, self.widths, gap)

    @property
    def inliers(self) -> Points:
        """`plain` without its outliers."""
        return self._inliers if self.outliers.size else self.plain

    @cached_property
    def _inliers(self) -> Points:
        return self.plain.take(np.delete(np.arange(self.plain.count), self.outliers))

    def spread_rows(self, most: int) -> Integers:
        """At most `most` row numbers from all over the data, the same on every call."""
        if self.count <= most:
            return np.arange(self.count)
        return _spread(self.count, most).copy()

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        return self.values.min(axis=1), self.values.max(axis=1)

    @cached_property
    def mean(self) -> Floats:
        weighted = self.values if self.weights is None else self.values * self.weights
        return np.asarray(weighted.sum(axis=1) / self.total_weight)

    @cached_property
    def covariance(self) -> Floats:
        """The covariance of all points, with divisor N."""
        total = np.zeros((self.dimensions, self.dimensions))
        # Finding BLAS takes longer than a small product, which it never shares among threads.
        with serial_blas if self.values.size * self.dimensions > 2**17 else nullcontext():
            for part in chunks(self.count, 2**18 // max(1, self.dimensions)):
                offsets = self.values[:, part] - self.mean[:, None]
                weighted = offsets if self.weights is None else offsets * self.weights[part]
                total += weighted @ offsets.T
        return total / self.total_weight

    @cached_property
    def deviations(self) -> Floats:
        deviations = np.sqrt(np.diag(self.covariance))
        return np.where(deviations > 0, deviations, 1.0)

    @cached_property
    def widths(self) -> Floats:
        """How much of each axis the points occupy: distinct values × their median gap.

        Unlike a variance or a quantile range, this ignores outliers and the
        empty space between clusters.
        """
        widths = np.empty(self.dimensions)
        for index, gaps in enumerate(map(gaps_between, self._ordered_sample)):
            if gaps.size:
                widths[index] = gaps.size * gaps[(gaps.size - 1) // 2]
            else:
                widths[index] = np.ptp(self.values[index]) or 1.0
        return np.maximum(widths, 1 / MAX_MAGNITUDE)

    @cached_property
    def least_variances(self) -> Floats:
        # Where cells are intervals, their own variance stands in for a bound on ties.
        variances, exact = self.cells.variances, np.ones(self.dimensions, bool)
        if variances is not None:
            exact &= ~variances.any(axis=1)
        seen = np.square(list(map(least_deviation, self._ordered_sample, self.widths, exact)))
        return np.asarray(np.maximum(seen, self._floors))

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
        sample = self.values.take(self.spread_rows(_WIDTH_SAMPLE), axis=1) - middle
        near = (np.abs(sample) < 1e4 * self.widths[:, None]).all(axis=0)
        offsets = sample[:, near] if near.any() else sample
        offsets = offsets - offsets.mean(axis=1, keepdims=True)
        return np.asarray(offsets @ offsets.T / offsets.shape[1])

    @cached_property
    def _ordered_sample(self) -> Floats:
        return np.sort(self.plain.values.take(self.plain.spread_rows(_WIDTH_SAMPLE), axis=1))

    def distinct_rows(self, wanted: int, first: Integers | None = None) -> Integers:
        """The numbers of `wanted` rows that all differ, trying those in `first` before the rest."""
        found = self.distinct_rows_up_to(wanted, first)
        if len(found) < wanted:
            raise InputError(
                f"{wanted} clusters need {wanted} different points, but the data has only "
                f"{counted(len(found), 'distinct row')}."
            )
        return found

    def distinct_rows_up_to(self, wanted: int, first: Integers | None = None) -> Integers:
        return first_distinct(self.values, self.cells.codes, wanted, first)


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
