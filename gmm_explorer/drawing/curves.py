"""What the likelihood plot shows of a run."""

from itertools import takewhile

import numpy as np

from ..engine.algorithms import LIKELIHOOD, Criterion
from ..engine.arrays import Floats
from ..engine.run import Run
from .look import Look

_MOST_POINTS = 600


def plotted_criterion(run: Run, look: Look) -> Criterion:
    return LIKELIHOOD if look.likelihood else run.algorithm.criterion


def same_quantity(run: Run, other: Run, look: Look) -> bool:
    """Whether two curves may share an axis. J in z-scores is not J in the data's units."""
    criterion = plotted_criterion(run, look)
    if criterion is not plotted_criterion(other, look):
        return False
    unit_free = criterion is LIKELIHOOD or run.algorithm.uses_shapes
    return unit_free or np.array_equal(run.problem.scale, other.problem.scale)


def curve_values(run: Run, look: Look) -> list[float]:
    """From iteration 0, as far as the values are known."""
    if plotted_criterion(run, look) is run.algorithm.criterion:
        return run.history[: run.iteration + 1]
    values = map(run.known_log_likelihood, range(run.iteration + 1))
    return [
        value for value in takewhile(lambda value: value is not None, values) if value is not None
    ]


def curve_points(values: list[float], first: float = 0, last: float = np.inf) -> Floats:
    """n×2 points between two iterations, thinned to what a plot can show."""
    start, end = max(0, int(first)), int(min(last + 1, len(values) - 1))
    if end < start:
        return np.empty((0, 2))
    iterations = np.unique(np.linspace(start, end, min(end - start + 1, _MOST_POINTS)).round())
    return np.column_stack([iterations, [values[int(i)] for i in iterations]])
