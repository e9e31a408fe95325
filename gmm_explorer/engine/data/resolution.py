"""The least variance that a cluster may have along each column.

The bound is fixed for the data, so EM stays monotonic, and a cluster above it is untouched.
"""

import numpy as np

from ...core.arrays import Floats

ROUNDING = 8 * float(np.finfo(np.float64).eps)
CONDITION = 1e-11  # float64 holds no direction thinner than this share of a column's variance

_THICKNESS = 3e-4  # a standard deviation, as a share of the width that a column's values occupy
_LEAST_ROUNDED_ROWS = 30  # a sum done by hand is to come out as in the textbook
_FEW_VALUES = 3
_FINEST = 2000  # steps across a column, beyond which its rounding changes nothing
_PARTS = np.arange(1.0, 11)


def gaps_between(ordered: Floats) -> Floats:
    """The gaps between a sorted column's distinct values, from the smallest."""
    gaps = ordered[1:] - ordered[:-1]
    gaps = gaps[gaps > ROUNDING * np.abs(ordered[1:])]
    gaps.sort()
    return np.asarray(gaps)


def rounding_step(ordered: Floats) -> float:
    """A short gap between neighbouring values, or the part of it of which most are multiples.
    0 if the values do not repeat."""
    gaps = gaps_between(ordered)
    if not 0 < gaps.size < min(0.95 * len(ordered) - 1, _FINEST):
        return 0.0
    short = gaps[gaps.size // 4]
    multiples = _PARTS[:, None] * gaps / short
    whole = (np.abs(multiples - np.rint(multiples)) < 0.01).sum(axis=1) > 0.8 * gaps.size
    return float(f"{short / _PARTS[whole.argmax()]:.9g}")


def least_deviation(ordered: Floats, gaps: Floats, width: float, bounds_ties: bool) -> float:
    """For values rounded to steps of h, it is h/√(2π): a density then never claims more than
    probability 1 for one value, so fits on ties compare fairly."""
    if gaps.size:  # a tight cluster shows in the smallest gaps
        width = min(width, 20 * gaps.size * gaps[gaps.size // 10])
    least = max(_THICKNESS * width, ROUNDING * abs(ordered[len(ordered) // 2]))
    tied = len(ordered) >= _LEAST_ROUNDED_ROWS and 0 < gaps.size < 0.95 * len(ordered)
    if tied and bounds_ties:
        step = gaps[gaps.size // 4] / (4 if gaps.size < _FEW_VALUES else 1)
        least = max(least, step / np.sqrt(2 * np.pi))
    return float(least)


def spreads_over_bound(covariance: Floats, bounds: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues, thinnest first, and eigenvectors, in units of the least variances."""
    least = np.sqrt(np.maximum(bounds, CONDITION * covariance.diagonal()))
    return np.linalg.eigh(covariance / np.outer(least, least))
