"""Categorical cells, and the coordinates that give them a place beside numbers."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Integers
from ...core.progress import chunks
from ...core.threads import serial_blas
from ..model.blocks import NO_LEVEL, Categorical

_MOST_AXES = 24
_UNIT = 2**0.5  # an even yes/no column then spreads like one standardized number
_LEAST_SHARE = 0.02  # of the data's, in a start: EM never leaves a probability of 0


@dataclass(frozen=True, eq=False)
class LevelAxes:
    """The principal axes of the levels' indicators. `loadings` is axes × levels."""

    block: Categorical
    marginals: Floats
    loadings: Floats

    @classmethod
    def of(cls, block: Categorical, marginals: Floats, sample: Integers) -> "LevelAxes":
        centred = cls(block, marginals, np.eye(0))._centred(sample)
        with serial_blas:
            spreads, axes = np.linalg.eigh(centred @ centred.T)
        count = min(_MOST_AXES, max(1, int((spreads > 1e-9 * spreads[-1]).sum())))
        loadings = axes[:, : -count - 1 : -1].T
        # An uneven sum settles each sign, also where two levels mirror each other.
        signs = np.where(loadings @ np.sqrt(np.arange(len(marginals))) < 0, -1, 1)
        return cls(block, marginals, loadings * signs[:, None])

    def scores(self, codes: Integers, count: int | None = None) -> Floats:
        """Axes × rows. A gap lies at its column's mean."""
        loadings = self.loadings[:count] * _UNIT
        scores = np.empty((len(loadings), codes.shape[1]))
        with serial_blas:
            for part in chunks(codes.shape[1], 1 + 2**19 // len(self.marginals)):
                scores[:, part] = loadings @ self._centred(codes[:, part])
        return scores

    def centres(self, probabilities: Floats) -> Floats:
        """The mean scores of clusters with these probabilities."""
        return np.asarray((probabilities - self.marginals) @ self.loadings.T * _UNIT)

    def probabilities(self, centres: Floats) -> Floats:
        """Of starts with these mean scores."""
        shares = self.marginals + centres @ self.loadings / _UNIT
        return self.block.normalised(np.maximum(shares, _LEAST_SHARE * self.marginals))

    def _centred(self, codes: Integers) -> Floats:
        levels = self.block.levels
        cells = codes[np.arange(len(levels)).repeat(levels)]
        own = np.concatenate([np.arange(count) for count in levels])[:, None]
        return np.asarray((cells == own) - self.marginals[:, None] * (cells != NO_LEVEL))
