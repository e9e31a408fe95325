"""The scales on which a column may be fitted."""

import math

import numpy as np

from ...core.arrays import Floats
from ..data.transforms import Transform

_LOPSIDED = 2.0  # how much further a column must reach from its median one way than the other
_END = 0.01  # of the rows, which may lie beyond an end
_DIGITS = 6


def possible_scales(column: Floats, least: float) -> list[Transform | None]:
    """The raw scale first, and last the one that columns may share. `least` is the lowest value in
    the whole table, of which the column is a sample."""
    ordered = np.sort(column[~np.isnan(column)])
    count = len(ordered)
    beyond, middle = min(math.ceil(_END * count), count // 2), ordered[count // 2]
    short, long = sorted(ordered[[beyond, -1 - beyond]].tolist(), key=lambda end: abs(end - middle))
    lopsided = abs(long - middle) > _LOPSIDED * abs(short - middle)
    shifted = _from_the_end(ordered, short, long) if lopsided else []
    if least < 0 or ordered[-1] <= 0 or ordered[-1] < 2 * least:
        return [None, *shifted]
    if least > 0:  # a log will do for a tail that starts near 0
        far = (how for how in shifted if how.origin > 2 * how.cofactor)
        return [None, *far, Transform("sqrt"), Transform("log")]
    if shifted and short:
        return [None, *shifted]
    return [None, Transform("sqrt"), _asinh(_reach(ordered, 0.0, 0.1))]


def _from_the_end(ordered: Floats, short: float, long: float) -> list[Transform]:
    """For z-scores, profits or degrees, whose 0 says nothing of where their tail starts. Each is
    like a log from a point beyond the short end, but takes a new row beyond that point too."""
    margins = dict.fromkeys(_reach(ordered, short, share) for share in (0.1, 0.5))
    return [_asinh(own / 2, short - math.copysign(own, long - short)) for own in margins]


def _reach(ordered: Floats, start: float, share: float) -> float:
    """The distance from the start within which this share of the other values lies."""
    distances = np.sort(np.abs(ordered[ordered != start] - start))
    return float(distances[int(share * len(distances))])


def _asinh(cofactor: float, origin: float = 0.0) -> Transform:
    places = _DIGITS - 1 - math.floor(math.log10(cofactor))
    return Transform("asinh", round(cofactor, places), round(origin, places))
