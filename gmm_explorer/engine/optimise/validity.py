"""Which fits are real. A cluster on a few points can buy any likelihood, so it never wins."""

import numpy as np

from ...core.arrays import Floats, Integers, Mask
from ..fit.problem import Problem

_HANDFUL = 5  # rows


def least_size(problem: Problem) -> float:
    """The rows that a cluster needs. Tiny tables are let off."""
    return min(_HANDFUL, problem.points.total_weight / 5) - 0.5


def rows_for_a_tie(problem: Problem) -> float:
    """From so many rows on, a collapse is a real tie, such as zero spend, and no lack of rows."""
    points, model = problem.points, problem.covariance_model
    needed = 2 * (points.dimensions + 1 if model.tilts else 2) + _HANDFUL
    if model.shared:  # the covariance rests on all the rows
        return 0 if points.count >= needed else np.inf
    return needed


def flimsy(
    problem: Problem, priors: Floats, regularized: Floats | Integers, needed: Floats | None = None
) -> Mask:
    """Clusters of a handful of rows, or collapsed only because their rows are few.

    A collapse that the whole data has too is no cluster's fault.
    """
    points = problem.points
    sizes = priors * points.total_weight
    collapsed = (regularized > 0) & (
        sizes < (rows_for_a_tie(problem) if needed is None else needed)
    )
    if collapsed.any():
        collapsed &= regularized > points.flat_directions
    return np.asarray(collapsed | (sizes < least_size(problem)))
