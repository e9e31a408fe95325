"""A cluster's density is a product of blocks, each over some of the columns.

A block says what its parameters are. Its costs, sums and M step are compiled, in the file of its
name in `kernels/`. Starts, splits and merges work on the moments of the rows' coordinates, and so
serve every block that can take its parameters from such moments.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from ...core.arrays import Floats, Integers
from .covariance import CovarianceModel

if TYPE_CHECKING:
    from .mixture import Mixture

NO_LEVEL = 255  # the code of a gap
BARRED = 1e100  # what a row with a held label costs any other cluster
# The columns of a table of levels. The last two are facts of the data: its share of the level, and
# whether all clusters have that share.
COLUMN, CODE, NOISE_COST, MARGINAL, UNRELATED_LEVEL = range(5)
LEVEL, IMPLIED = 2, 3  # in a list of tiled levels: the row in that table, and any that is implied


class Block(Protocol):
    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The arrays of a `Mixture` that hold its parameters, with their shapes in one cluster."""

    def free_parameters(self, clusters: int, model: CovarianceModel, rows: float) -> int: ...

    def sample(self, mixture: Mixture, labels: Integers, rng: np.random.Generator) -> Floats:
        """A row of cells from each label's cluster."""


@dataclass(frozen=True)
class Gaussian:
    """The numeric columns."""

    size: int

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"means": (self.size,), "vars": (self.size, self.size)}

    def free_parameters(self, clusters: int, model: CovarianceModel, rows: float) -> int:
        return self.size and clusters * self.size + model.free_parameters(clusters, self.size, rows)

    def sample(self, mixture: Mixture, labels: Integers, rng: np.random.Generator) -> Floats:
        cells = rng.standard_normal((len(labels), self.size))
        for k, root in enumerate(np.linalg.cholesky(mixture.vars)):
            cells[labels == k] = mixture.means[k] + cells[labels == k] @ root.T
        return cells


@dataclass(frozen=True)
class Categorical:
    """Columns with so many levels each, independent within a cluster. A cell is a level's code."""

    levels: tuple[int, ...] = ()

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"probabilities": (sum(self.levels),)}

    def free_parameters(self, clusters: int, model: CovarianceModel, rows: float) -> int:
        return clusters * (sum(self.levels) - len(self.levels))

    def sample(self, mixture: Mixture, labels: Integers, rng: np.random.Generator) -> Floats:
        cells = np.empty((len(labels), len(self.levels)))
        for column, shares in zip(cells.T, self.by_column(mixture.probabilities), strict=True):
            edges, draws = shares.cumsum(axis=1)[:, :-1], rng.random(len(labels))
            column[:] = sum(draws >= edge[labels] for edge in edges.T)
        return cells

    def by_column(self, probabilities: Floats) -> list[Floats]:
        return np.split(probabilities, np.cumsum(self.levels, dtype=np.intp), axis=-1)[:-1]

    def normalised(self, counts: Floats) -> Floats:
        if not self.levels:
            return counts
        totals = np.add.reduceat(counts, np.cumsum((0, *self.levels[:-1])), axis=-1)
        return np.asarray(counts / totals.repeat(self.levels, axis=-1))


@dataclass(frozen=True)
class HeldLabels:
    """Known classes, each of which belongs to one cluster. Nothing is estimated, or drawn."""

    classes: int = 0

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"held": (self.classes,)}

    def free_parameters(self, clusters: int, model: CovarianceModel, rows: float) -> int:
        return 0

    def sample(self, mixture: Mixture, labels: Integers, rng: np.random.Generator) -> Floats:
        return np.empty((len(labels), 0))


class Blocks(NamedTuple):
    """Any of them may have no columns."""

    gaussian: Gaussian
    categorical: Categorical = Categorical()
    held: HeldLabels = HeldLabels()

    @property
    def level_count(self) -> int:
        return sum(self.categorical.levels) + self.held.classes

    def free_parameters(self, clusters: int, model: CovarianceModel, rows: float = 0.0) -> int:
        blocks: tuple[Block, ...] = self
        return clusters - 1 + sum(block.free_parameters(clusters, model, rows) for block in blocks)


@lru_cache(32)
def level_table(blocks: Blocks) -> Floats:
    """A row for each level, then one for each held class. To the noise, levels are all alike."""
    columns = [(count, math.log(count)) for count in blocks.categorical.levels]
    columns.append((blocks.held.classes, BARRED))
    rows = [(at, code, cost, 0, 0) for at, (n, cost) in enumerate(columns) for code in range(n)]
    return np.array(rows, float).reshape(-1, 5)


@lru_cache(32)
def tiled_levels(blocks: Blocks, whole: tuple[bool, ...] = ()) -> Integers:
    """Those that a pass needs an indicator for. `whole` marks the columns without gaps."""
    rows = []
    for level, (column, code) in enumerate(level_table(blocks)[:, :2].astype(int).tolist()):
        implies = column < len(whole) and whole[column] and blocks.categorical.levels[column] > 1
        if code or not implies:
            rows.append((column, code, level, level - code if implies else -1))
    return np.array(rows, np.int64).reshape(-1, 4)
