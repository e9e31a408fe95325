"""What every run needs to know of the rows' categories and held classes."""

import numpy as np
from propcache.api import cached_property

from ...core.arrays import Floats, Integers
from ..model.blocks import (
    MARGINAL,
    NO_LEVEL,
    NOISE_COST,
    UNRELATED_LEVEL,
    level_table,
    tiled_levels,
)
from .categories import LevelAxes
from .rows import SAMPLE, Rows


class LevelFacts(Rows):
    @cached_property
    def level_table(self) -> Floats:
        if not (cells := self.cells).levels:
            return level_table(self.blocks)
        table = level_table(self.blocks).copy()
        for at, rows in enumerate(self.blocks.categorical.by_column(table.T)):
            assert cells.codes is not None
            counts = np.bincount(cells.codes[at], self.weights, NO_LEVEL)[: rows.shape[1]] + 1e-300
            rows[MARGINAL] = counts / counts.sum()
            rows[UNRELATED_LEVEL] = self.dimensions + at in cells.unrelated
        return table

    @cached_property
    def level_noise_costs(self) -> Floats:
        return self.level_table[:, NOISE_COST].copy()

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
        sample = self.plain.cells.take(self.plain.spread_rows(2 * SAMPLE)).codes
        assert sample is not None
        return LevelAxes.of(self.blocks.categorical, self.marginals, sample)

    @cached_property
    def class_centres(self) -> Floats:
        """The mean coordinates of each held class."""
        assert self.cells.codes is not None
        labels = self.cells.codes[-1]
        rows = [np.flatnonzero(labels == code)[:SAMPLE] for code in range(self.cells.classes)]
        centres = [self.values[:, own].mean(axis=1) if own.size else self.mean for own in rows]
        if not self.cells.levels:
            return np.array(centres)
        scores = (self.level_axes.scores(self.cells.codes[:, own]) for own in rows)
        return np.hstack([centres, [own.sum(axis=1) / max(1, own.shape[1]) for own in scores]])
