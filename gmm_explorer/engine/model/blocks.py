"""A cluster's density is a product of blocks, each over some of the columns.

A block says what its parameters are. Its costs, sums and M step are compiled, in the file of its
name in `kernels/`. Starts, splits and merges work on the moments of the rows' coordinates, and so
serve every block that can take its parameters from such moments.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ...core.arrays import Floats, Integers
from .covariance import CovarianceModel

if TYPE_CHECKING:
    from .mixture import Mixture


class Block(Protocol):
    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The arrays of a `Mixture` that hold its parameters, with their shapes in one cluster."""

    def free_parameters(self, clusters: int, covariance_model: CovarianceModel) -> int: ...

    def sample(self, mixture: Mixture, labels: Integers, rng: np.random.Generator) -> Floats:
        """A row of cells from each label's cluster."""


@dataclass(frozen=True)
class Gaussian:
    """The numeric columns."""

    size: int

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"means": (self.size,), "vars": (self.size, self.size)}

    def free_parameters(self, clusters: int, covariance_model: CovarianceModel) -> int:
        return clusters * self.size + covariance_model.free_parameters(clusters, self.size)

    def sample(self, mixture: Mixture, labels: Integers, rng: np.random.Generator) -> Floats:
        cells = rng.standard_normal((len(labels), self.size))
        for k, root in enumerate(np.linalg.cholesky(mixture.vars)):
            cells[labels == k] = mixture.means[k] + cells[labels == k] @ root.T
        return cells


def free_parameters(blocks: tuple[Block, ...], clusters: int, model: CovarianceModel) -> int:
    return clusters - 1 + sum(block.free_parameters(clusters, model) for block in blocks)
