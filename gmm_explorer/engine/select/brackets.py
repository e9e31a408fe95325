"""Rounding that is not even: brackets of income, titres that double, answers heaped on tens.

With one step for the whole column, empty space would part its values, and each would be a group.
"""

import numpy as np

from ...core.arrays import Floats

_LEAST_ROWS = 3  # on one value, for it to stand for a bracket
_LEAST_BRACKETS = 5  # fewer values may as well be groups
_LEAST_HEAPS, _HEAP_ROWS = 3, 6
_RARER, _CHANCE = 4, 6  # a neighbour must have a quarter of its rows, less so many
# Times the wider gap beside it, up to which a gap lies between brackets and not between groups.
_INNER, _OUTER = 1.6, 2.5
_LOPSIDED = 5.0  # the most that a bracket reaches farther to one side than to the other


def brackets(column: Floats, step: float) -> tuple[Floats, Floats]:
    """The centre and width of each cell. A value that rows share reaches halfway to the next that
    are about as common."""
    if not step:
        return column, np.zeros(len(column))
    values, places, counts = np.unique(column, return_inverse=True, return_counts=True)
    counts[np.isnan(values)] = 0
    if len(shared := counts[counts >= _LEAST_ROWS]) >= _LEAST_HEAPS:
        step *= _preferred_multiple(column[~np.isnan(column)], step)
    if len(shared) < _LEAST_BRACKETS or shared.sum() < counts.sum() / 2:
        return column, np.full(len(column), step)
    reaches = np.full((2, len(values)), step)
    needs = 2 ** np.log2(((counts - _CHANCE) / _RARER).clip(min=1)).astype(int)
    needs[counts < _LEAST_ROWS] = 0
    for need in set(needs.tolist()) - {0}:
        if (peers := counts >= need).sum() > 2:
            reaches[:, needs == need] = _gaps_beside(values[peers], step)[:, needs[peers] == need]
    below, above = reaches
    return (values + (above - below) / 4)[places], ((above + below) / 2)[places]


def _preferred_multiple(column: Floats, step: float) -> int:
    """10 or 5 where many answers are rounded to so many steps, and the rest lie evenly between."""
    if np.ptp(column) > step * 2**53:  # more steps than floats can count
        return 1
    units = np.rint((column - column.min()) / step).astype(np.int64)
    for multiple in (10, 5):
        middle, remainders = multiple // 2, np.bincount(units % multiple)
        if remainders.max() * multiple < 1.5 * len(units):  # it spares most columns the rest
            continue
        heaps, offsets = np.divmod(units - remainders.argmax() + middle, multiple)
        places = np.unique(heaps, return_inverse=True)[1]
        counts = np.bincount(places * multiple + offsets, minlength=(places.max() + 1) * multiple)
        counts = counts.reshape(-1, multiple)
        counts = counts[counts.sum(axis=1) >= _HEAP_ROWS]
        rest = np.delete(counts, middle, axis=1)
        heaped = counts[:, middle] > 2 * rest.max(axis=1)
        beside = rest[:, middle - 1 : middle + 1].sum()  # where groups would have their flanks
        if heaped.sum() >= max(_LEAST_HEAPS, 0.7 * len(counts)) and beside < 0.65 * rest.sum():
            return multiple
    return 1


def _gaps_beside(values: Floats, step: float) -> Floats:
    """2×n: below and above each. At an end, or by a true gap, the other side stands in."""
    gaps = np.zeros(len(values) + 1)
    gaps[1:-1] = values[1:] - values[:-1]
    most = np.maximum(gaps[:-2], gaps[2:]) * [_OUTER, *[_INNER] * (len(values) - 3), _OUTER]
    gaps[1:-1] *= gaps[1:-1] <= most
    sides = np.array([gaps[:-1], gaps[1:]])
    sides = np.where(sides > 0, sides, sides[::-1])
    return np.asarray(np.minimum(sides, _LOPSIDED * sides[::-1]).clip(min=step))
