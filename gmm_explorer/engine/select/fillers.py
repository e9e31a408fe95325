"""Gaps that were filled with the column's mean or median before the table came here.

Such cells form a cross through the middle of the rows, whose arms would pass for clusters.
"""

import numpy as np

from ...core.arrays import Floats

_LEAST_ROWS, _LEAST_VALUES = 3, 8
_NEAR = 0.1  # deviations from the mean, which may be that of other rows


def without_fillers(column: Floats, step: float) -> Floats:
    """With NaN for a central value that alone lies between the steps, or is the only heap."""
    known = column[~np.isnan(column)]
    levels, counts = np.unique(known, return_counts=True)
    if len(levels) < _LEAST_VALUES or counts[1:-1].max() < _LEAST_ROWS:
        return column
    central = np.abs(levels - known.mean()) < _NEAR * known.std() + step / 2
    central[np.searchsorted(counts.cumsum(), len(known) / 2)] = True
    places = (levels - levels[0]) / (step or np.inf)
    between = np.abs(places - places.round()) > 1e-3
    lone = between.sum() == 1 and (between & central).any()
    at = int((between if lone else counts * central).argmax())
    if not 0 < at < len(levels) - 1 or counts[at] < _LEAST_ROWS:
        return column
    rest = np.delete(counts, at)
    rival = max(rest[1:-1].max(), 1.5 * counts[[at - 1, at + 1]].max())
    # A tight group has few rows around it.
    around = rest[np.abs(np.delete(levels, at) - levels[at]) < known.std() / 2].sum()
    heaped = 2 * (rival + rival**0.5) < counts[at] < 2 * around
    return np.where((column == levels[at]) & (lone or heaped), np.nan, column)
