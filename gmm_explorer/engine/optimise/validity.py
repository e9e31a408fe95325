"""When a fit is valid. A cluster on a few points can buy any likelihood, so it never wins."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Integers, Mask
from ..data.points import Points
from ..fit.batch import Batch
from ..fit.problem import Problem
from ..kernels.layout import IDENTITY, MODEL, VARYING, arrays_in

_HANDFUL = 5  # rows
_ISOLATED = 100.0  # column widths from every other mean


def least_rows(points: Points) -> float:
    """That a cluster needs. Tiny tables are let off."""
    return min(_HANDFUL, points.total_weight / 5) - 0.5


def degenerate(batch: Batch) -> Mask:
    """Fits × clusters: those of a handful of rows, or collapsed only because their rows are few.

    With enough rows a collapse is a real tie, such as zero spend. One that the whole data has too
    is no cluster's fault.
    """
    points = batch.problem.points
    sizes, collapsed = batch.priors * points.total_weight, batch.regularized > 0
    if collapsed.any():
        runs = batch.runs[:, None]
        shared = (runs["volume"] != VARYING) & (runs["shape"] != VARYING)
        rows = np.where(shared & (runs["orientation"] != VARYING), points.count, sizes)
        directions = np.where(runs["orientation"] == IDENTITY, 1, points.dimensions)
        collapsed &= rows < 2 * (directions + 1) + _HANDFUL
        collapsed &= batch.regularized > points.flat_directions
    small = sizes < least_rows(points)
    if points.cells.classes:  # a known class may be as small as it likes
        small &= ~arrays_in(batch.fits[:, MODEL], points.blocks)["held"].any(axis=2)
    return np.asarray(collapsed | small)


def can_be_valid(problem: Problem, clusters: int) -> bool:
    """Whether there are rows enough for covariances that are not singular."""
    model, points = problem.covariance_model, problem.points
    if model.shrunk or not points.dimensions:
        return points.count >= clusters
    needed = points.dimensions if model.tilts else 1
    return points.count >= (clusters * (needed + 1) if model.code[2] == "V" else clusters + needed)


def faults(batch: Batch) -> Integers:
    """Fits × clusters: what a search holds against each. An empty cluster counts twice.

    A collapse gains K-means nothing, and a cluster on a far outlier spares another from ruin.
    """
    found = degenerate(batch) & batch.problem.algorithm.objective.is_likelihood
    if not found.any():
        return np.where(batch.priors == 0, 2, 0)
    means = batch.means / batch.problem.points.widths
    if found.shape[1] > 1 and means.size and (means.max(1) - means.min(1)).max() > _ISOLATED:
        for own, its in zip(found, means, strict=True):
            gaps = np.abs(its[own, None] - its).max(axis=2)
            own[own.copy()] = (gaps <= _ISOLATED).sum(axis=1) > 1
    return np.where(batch.priors == 0, 2, found)


@dataclass(frozen=True)
class Candidate:
    """A batch of one, ranked by its faults and then by its cost."""

    fit: Batch
    faults: int
    cost: float

    def __lt__(self, other: "Candidate") -> bool:
        return (self.faults, self.cost) < (other.faults, other.cost)


def best_of(batch: Batch) -> Candidate:
    counts = faults(batch).sum(axis=1)
    best = np.lexsort((batch.costs, counts))[0]
    return Candidate(batch[[best]], int(counts[best]), float(batch.costs[best]))
