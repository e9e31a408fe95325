"""Many rows on a column's lowest or highest value: a cut-off tail, a group, or no amount at all."""

import numpy as np

from ...core.arrays import Floats, Integers, Mask
from ..data.cells import ABOVE, BELOW
from .relations import midranks, of_length_one

FEW_VALUES = 7  # a rating has no scale to choose, and too few values for a shallow dip
PILE = 0.04  # of the rows; a smaller one must stand out further
_NEXT, _LEAST_NEXT = 0.1, 8  # the share and the count of the rows next to a pile
_BEYOND_CHANCE = 2.5  # standard errors
_FORETOLD = 0.15  # R², from which a pile marks rows of a kind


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


def absent_amounts(values: Floats, limits: Integers) -> Mask:
    """The piles that only pass for a tail, such as 0 for "bought none". Their rows come from all
    over the other columns, so each group would get a twin on the pile."""
    tails = np.array(list(map(cut_off_tails, values, limits))).reshape(values.shape)
    absent = np.zeros(values.shape, bool)
    if len(values) < 2 or not (piles := tails * (limits == 0)).any():
        return absent
    rest, whole = _scores(np.where(tails, np.nan, values)), _scores(values)
    # Each column as the others foretell it. No row has a say in its own weights.
    squares = rest * rest
    expected = (rest @ rest.T) @ rest - rest * (squares.sum(axis=0) - squares + 1)
    precision = np.asarray(np.linalg.inv(whole @ whole.T + 1e-6 * np.eye(len(values))))
    for side in (BELOW, ABOVE):
        for at in np.flatnonzero((piles == side).sum(axis=1) > 1).tolist():
            piled, others = piles[at] == side, (tails[at] == 0) & ~np.isnan(values[at])
            outwards = side * expected[at]
            if _turns_back(outwards[piled], outwards[others], side * values[at, others]):
                absent[at] |= piled & (_foretold(piled, whole, precision, at) < _FORETOLD)
    return absent


def _scores(values: Floats) -> Floats:
    return of_length_one(np.nan_to_num(midranks(values) - 0.5))


def _turns_back(piled: Floats, others: Floats, places: Floats) -> bool:
    """A tail would be expected further out than the `others` that have the outermost `places`."""
    if len(others) < 2 * _LEAST_NEXT:
        return False
    near = others[places >= np.sort(places)[-max(_LEAST_NEXT, int(_NEXT * len(others)))]]
    error = np.sqrt(near.var(ddof=1) / len(near) + piled.var(ddof=1) / len(piled))
    return bool(near.mean() - piled.mean() > _BEYOND_CHANCE * error + 1e-12)


def _foretold(piled: Mask, scores: Floats, precision: Floats, own: int) -> float:
    """The adjusted R² of being on the pile, given all columns but its own."""
    size, count = scores.shape
    correlations = scores @ (piled - piled.mean()) / (piled.std() * np.sqrt(count))
    slopes = precision @ correlations
    explained = slopes @ correlations - slopes[own] ** 2 / precision[own, own]
    return float(1 - (1 - explained) * (count - 1) / (count - size)) if count > size else 1.0
