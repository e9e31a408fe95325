"""Many rows on a column's lowest or highest value: a cut-off tail, or a group."""

import numpy as np

from ...core.arrays import Floats, Integers
from ..data.cells import ABOVE, BELOW

FEW_VALUES = 7  # a rating has no scale to choose, and too few values for a shallow dip
PILE = 0.04  # of the rows; a smaller one must stand out further


def cut_off_tails(column: Floats, limits: Integers) -> Integers:
    """The `limits`, and any floor or ceiling: an end that far more rows reach than its neighbours.

    A pile that lies apart from the rest is none. It is a group.
    """
    levels, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    piles = np.zeros(len(column), np.int8)
    for side, end, near in ((BELOW, 0, slice(1, 4)), (ABOVE, -1, slice(-4, -1))):
        piled = limits == side
        beside = counts[near].max(initial=0)
        least = max(4, 1.5 * beside, min(PILE * counts.sum(), 3 * beside + 1))
        if len(levels) > FEW_VALUES and counts[end] > least:
            piled |= column == levels[end]
        rest = column[~piled & (piles == 0) & ~np.isnan(column)]
        if piled.any() and len(rest) > FEW_VALUES:
            gap = (side * column[piled]).min() - (side * rest).max()
            piles[piled] = side * (gap < rest.std())
    return piles
