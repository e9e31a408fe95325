"""Equal values in pictures that are too small for dots of several sizes."""

import numpy as np

from ...core.arrays import Floats

_REACH, _FARTHEST = 0.3, 0.08  # of the step between two values, and of their range
_ROWS_A_VALUE = 4  # with fewer, few dots hide each other


def spread_out(values: Floats, seed: int) -> Floats:
    """Or a dot would stand for many rows, in the last one's colour. Each axis has its `seed`."""
    distinct, counts = np.unique(values, return_counts=True)
    piles = distinct[counts > 1]
    if len(piles) < 2 or _ROWS_A_VALUE * len(distinct) > len(values):
        return values
    reaches = np.minimum(_REACH * np.gradient(piles), _FARTHEST * np.ptp(distinct))
    shakes = np.random.default_rng(seed).uniform(-1, 1, len(values))
    return np.asarray(values + shakes * np.interp(values, piles, reaches))
