"""Values that fill a cell, but measure nothing: the column's mean in a gap, a form's default, or 0
for "bought none". Their rows lie on a plane, which would give each group a twin."""

import numpy as np

from ...core.arrays import Floats, Integers, Mask
from ..data.cells import ABOVE, BELOW
from .piles import cut_off_tails
from .relations import midranks, precision_of, rank_scores

_LEAST_ROWS, _LEAST_VALUES = 3, 8
_NEAR = 0.1  # deviations from the mean, which may be that of other rows
_NEXT, _LEAST_NEXT = 0.1, 8  # the share and the count of the rows next to a pile
_BEYOND_CHANCE = 2.5  # standard errors
_FORETOLD = 0.15  # R², from which a value marks rows of a kind


def fillers(values: Floats, steps: Floats, limits: Integers) -> Mask:
    """Off the centre, the rows must come from all over the other columns."""
    found, suspects = np.zeros(values.shape, bool), []
    for at, (column, step) in enumerate(zip(values, steps, strict=True)):
        value, central = _lone_value(column, step)
        if central:
            found[at] = column == value
        elif not np.isnan(value):
            suspects.append((at, column == value))
    values, (size, count) = np.where(found, np.nan, values), values.shape
    if 1 < size < count and (suspects := suspects + _false_tails(values, limits)):
        scores = rank_scores(midranks(values))
        precision = precision_of(scores)
        for at, rows in suspects:
            found[at] |= rows & (_foretold(rows, scores, precision, at) < _FORETOLD)
    return found


def _lone_value(column: Floats, step: float) -> tuple[float, bool]:
    """One that alone lies between the steps at the centre, or is the only heap, or else NaN. And
    whether it is central."""
    known = column[~np.isnan(column)]
    levels, counts = np.unique(known, return_counts=True)
    if len(levels) < _LEAST_VALUES or counts[1:-1].max() < _LEAST_ROWS:
        return np.nan, False
    central = np.abs(levels - known.mean()) < _NEAR * known.std() + step / 2
    central[np.searchsorted(counts.cumsum(), len(known) / 2)] = True
    places = (levels - levels[0]) / (step or np.inf)
    between = np.abs(places - places.round()) > 1e-3
    lone = between.sum() == 1 and (between & central)[1:-1].any()
    at = 1 + int((between if lone else counts)[1:-1].argmax())
    rest = np.delete(counts, at)
    rival = max(rest[1:-1].max(), 1.5 * counts[[at - 1, at + 1]].max())
    # A tight group has few rows around it.
    around = rest[np.abs(np.delete(levels, at) - levels[at]) < known.std() / 2].sum()
    heaped = 2 * (rival + rival**0.5) < counts[at] < 2 * around
    filled = (lone or heaped) and counts[at] >= _LEAST_ROWS
    return (levels[at], bool(central[at])) if filled else (np.nan, False)


def _false_tails(values: Floats, limits: Integers) -> list[tuple[int, Mask]]:
    """The column and rows of each pile that the other columns do not place at its end."""
    tails = np.array(list(map(cut_off_tails, values, limits)))
    if not (piles := tails * (limits == 0)).any():
        return []
    rest = rank_scores(midranks(np.where(tails, np.nan, values)))
    # Each column as the others foretell it. No row has a say in its own weights.
    squares = rest * rest
    expected = (rest @ rest.T) @ rest - rest * (squares.sum(axis=0) - squares + 1)
    found = []
    for side in (BELOW, ABOVE):
        for at in np.flatnonzero((piles == side).sum(axis=1) > 1).tolist():
            piled, others = piles[at] == side, (tails[at] == 0) & ~np.isnan(values[at])
            outwards = side * expected[at]
            if _turns_back(outwards[piled], outwards[others], side * values[at, others]):
                found.append((at, piled))
    return found


def _turns_back(piled: Floats, others: Floats, places: Floats) -> bool:
    """A tail would be expected further out than the `others` that have the outermost `places`."""
    if len(others) < 2 * _LEAST_NEXT:
        return False
    near = others[places >= np.sort(places)[-max(_LEAST_NEXT, int(_NEXT * len(others)))]]
    error = np.sqrt(near.var(ddof=1) / len(near) + piled.var(ddof=1) / len(piled))
    return bool(near.mean() - piled.mean() > _BEYOND_CHANCE * error + 1e-12)


def _foretold(rows: Mask, scores: Floats, precision: Floats, own: int) -> float:
    """The adjusted R² of being among the rows, given all columns but their own."""
    size, count = scores.shape
    correlations = scores @ (rows - rows.mean()) / (rows.std() * np.sqrt(count))
    slopes = precision @ correlations
    explained = slopes @ correlations - slopes[own] ** 2 / precision[own, own]
    return float(1 - (1 - explained) * (count - 1) / (count - size))
