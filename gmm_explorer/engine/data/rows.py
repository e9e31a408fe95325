"""The cells being fitted, and their moments."""

from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache

import numpy as np
from propcache.api import cached_property

from ...core.arrays import Floats, Integers, Mask
from ...core.errors import InputError
from ...core.progress import chunks
from ...core.threads import serial_blas
from ...core.wording import counted
from ..model.blocks import (
    Blocks,
    Categorical,
    Gaussian,
    HeldLabels,
)
from ..model.covariance import COVARIANCE_MODELS, CovarianceModel
from .cells import NUMBERS_ALONE, Cells
from .distinct import first_distinct

SAMPLE = 4096  # rows, for facts that need not see all


@lru_cache(4)  # a window asks for the same at every step
def _spread(count: int, most: int) -> Integers:
    edges = np.linspace(0, count, most + 1).astype(np.intp)
    # A fixed stride would lock onto data whose classes repeat in a cycle.
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


def spread_rows(count: int, most: int) -> Integers:
    return np.arange(count) if count <= most else _spread(count, most).copy()


class Rows(ABC):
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

    @property
    @abstractmethod
    def plain(self) -> Rows:
        """Much the same rows without gaps, limits or weights, for starts and searches."""

    @cached_property
    def blocks(self) -> Blocks:
        cells = self.cells
        return Blocks(
            Gaussian(self.dimensions), Categorical(cells.levels), HeldLabels(cells.classes)
        )

    def free_parameters(self, clusters: int, model: CovarianceModel) -> int:
        """Unrelated columns have one cluster's."""
        size, apart = self.dimensions, self.cells.unrelated
        if not apart:
            return self.blocks.free_parameters(clusters, model, self.total_weight)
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

    def known(self, rows: Integers | slice) -> Floats:
        """The values of these rows, with NaN in the gaps."""
        values = self.values[:, rows] if isinstance(rows, slice) else self.values.take(rows, axis=1)
        return values if self.gaps is None else np.where(self.gaps[:, rows], np.nan, values)

    def spread_rows(self, most: int) -> Integers:
        """At most `most` row numbers from all over the data, the same on every call."""
        return spread_rows(self.count, most)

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
