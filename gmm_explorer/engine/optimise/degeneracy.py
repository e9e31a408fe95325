"""Names the clusters of a mixture that are empty, collapsed or starved, and the cause."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...core.wording import counted, listing
from ..data.points import Points
from ..data.resolution import spreads_over_bound
from ..model.mixture import Mixture

_STARVED = 0.02  # of an equal share
_INVOLVED = 0.01  # of a column that lies in the flat directions


@dataclass(frozen=True)
class Degeneracy:
    cluster: int
    kind: str


def degeneracies(
    mixture: Mixture, points: Points, ended_by_chance: bool = False
) -> list[Degeneracy]:
    """Only a run that no search vouches for, at its end, can have starved a cluster."""
    empty, collapsed = mixture.empty, mixture.collapsed
    if collapsed.any():
        collapsed &= mixture.regularized > points.flat_directions
    starved = (mixture.priors < _STARVED / mixture.clusters) & ended_by_chance
    return [
        Degeneracy(k, "empty" if empty[k] else "collapsed" if collapsed[k] else "starved")
        for k in np.flatnonzero(empty | collapsed | starved).tolist()
    ]


def explained(found: Degeneracy, mixture: Mixture, points: Points, columns: Sequence[str]) -> str:
    k, size = found.cluster, mixture.dimensions
    rows, flat = round(mixture.priors[k] * points.total_weight), int(mixture.regularized[k])
    if found.kind == "empty":
        cause = "it has no points and its prior is 0"
    elif found.kind == "starved":
        cause = f"it ended with {rows:,} of {counted(points.count, 'point')}"
    elif 1 < rows <= size:
        cause = f"{rows} rows are too few for {counted(size, 'column')}"
    else:
        involved, weights = _flat_columns(mixture.vars[k], flat, points, columns)
        if flat == size > 1 or rows <= 1:
            cause = f"it sits on a single point{_far_column(mixture.means[k], points, columns)}"
        elif (weights > 0.95).all():
            cause = f"its points all have the same {involved}"
        else:
            cause = f"its points lie on a line or plane in {involved}"
    return f"Cluster {k + 1} is {found.kind}: {cause}."


def dependence(points: Points, columns: Sequence[str]) -> list[str]:
    """A warning, if some columns follow from each other in every row."""
    if not points.dimensions or not points.flat_directions:
        return []
    involved, _ = _flat_columns(points.core_covariance, points.flat_directions, points, columns)
    return [
        f"The columns {involved} depend on each other: all rows lie on a line or plane. "
        "The clusters are found within it, but the likelihood depends on the rounding."
    ]


def _flat_columns(
    covariance: Floats, flat: int, points: Points, columns: Sequence[str]
) -> tuple[str, Floats]:
    weights = (spreads_over_bound(covariance, points.least_variances)[1][:, :flat] ** 2).sum(axis=1)
    involved = np.flatnonzero(weights > _INVOLVED * weights.max()).tolist()
    return listing((f"“{columns[at]}”" for at in involved), 6), weights[involved]


def _far_column(mean: Floats, points: Points, columns: Sequence[str]) -> str:
    distances = np.abs(mean - np.median(points.values[:, points.spread_rows(1001)], axis=1))
    at = int((distances / points.widths).argmax())
    return f", where “{columns[at]}” is {mean[at]:g}"
