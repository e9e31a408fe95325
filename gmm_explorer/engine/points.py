"""The numbers being fitted, and the facts about them that every run needs."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Integers
from .errors import MAX_COLUMNS, MAX_MAGNITUDE, MAX_ROWS, InputError, check_limit, counted
from .kernels.threads import serial_blas
from .model.regularization import gaps_between, least_deviation, spreads_over_bound
from .progress import chunks

_WIDTH_SAMPLE = 4096


def as_floats(values: ArrayLike, what: str) -> Floats:
    try:
        if np.iscomplexobj(values):
            raise TypeError
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"The {what} must be a regular array of real numbers.") from None


class Points:
    """N finite points, stored D×N so that a block of them is D contiguous runs."""

    def __init__(self, values: Floats, weights: Floats | None = None) -> None:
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
        """A subset that keeps the whole's widths, so that both have the same regularization."""
        subset = Points(self.values.take(rows, axis=1), weights)
        subset.widths, subset.least_variances = self.widths, self.least_variances
        return subset

    def spread_rows(self, most: int) -> Integers:
        """At most `most` row numbers from all over the data, the same on every call."""
        if self.count <= most:
            return np.arange(self.count)
        edges = np.linspace(0, self.count, most + 1).astype(np.intp)
        # A fixed stride would lock onto data whose classes repeat in a cycle.
        return np.random.default_rng(0).integers(edges[:-1], edges[1:])

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        return self.values.min(axis=1), self.values.max(axis=1)

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(self.values.mean(axis=1))

    @cached_property
    def covariance(self) -> Floats:
        """The covariance of all points, with divisor N."""
        total = np.zeros((self.dimensions, self.dimensions))
        with serial_blas:
            for part in chunks(self.count, 2**18 // self.dimensions):
                offsets = self.values[:, part] - self.mean[:, None]
                total += offsets @ offsets.T
        return total / self.count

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
        return np.square(list(map(least_deviation, self._ordered_sample, self.widths)))

    @cached_property
    def flat_directions(self) -> int:
        """Those in which the data has no spread, as when a column is the sum of others."""
        if self.count <= 2 * self.dimensions:  # then the cause is a lack of rows
            return 0
        return int((spreads_over_bound(self.core_covariance, self.least_variances)[0] <= 1).sum())

    @cached_property
    def core_covariance(self) -> Floats:
        """Without wild rows, beside which float64 would see all others on one line."""
        middle = self._ordered_sample[:, self._ordered_sample.shape[1] // 2, None]
        sample = self.values.take(self.spread_rows(_WIDTH_SAMPLE), axis=1) - middle
        tame = (np.abs(sample) < 1e4 * self.widths[:, None]).all(axis=0)
        offsets = sample[:, tame] if tame.any() else sample
        offsets = offsets - offsets.mean(axis=1, keepdims=True)
        return np.asarray(offsets @ offsets.T / offsets.shape[1])

    @cached_property
    def _ordered_sample(self) -> Floats:
        return np.sort(self.values.take(self.spread_rows(_WIDTH_SAMPLE), axis=1))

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
        found: list[int] = []

        def collect(rows: Integers) -> None:
            known = 0
            while rows.size and len(found) < wanted:
                if known == len(found):
                    found.append(int(rows[0]))
                same = self.values.take(rows, axis=1) == self.values[:, found[known], None]
                rows = rows[~same.all(axis=0)]
                known += 1

        if first is not None:
            collect(first)
        for part in chunks(self.count, 8192):
            collect(np.arange(part.start, part.stop))
            if len(found) == wanted:
                break
        return np.array(found)
