"""Names the clusters that are empty, collapsed or starved, and what is undetermined."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Mask
from ...core.wording import counted, listing
from ..data.points import Points
from ..data.resolution import spreads_over_bound
from ..fit.algorithms import SOFT_EM
from ..fit.labelling import all_labels
from ..model.mixture import Mixture

_STARVED = 0.02  # of an equal share
_INVOLVED = 0.01  # of a column that lies in the flat directions
_EXACT, _CLOSE = 1e-6, 0.1  # distances from a plane, in the columns' standard deviations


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
    k = found.cluster
    if found.kind == "empty":
        cause = "it has no points and its prior is 0"
    elif found.kind == "starved":
        rows, total = round(mixture.shares[k] * points.total_weight), round(points.total_weight)
        cause = f"it ended with {rows:,} of {counted(total, 'point')}"
    else:
        cause = _why_collapsed(k, mixture, points, columns)
    return f"Cluster {k + 1} is {found.kind}: {cause}."


def _why_collapsed(k: int, mixture: Mixture, points: Points, columns: Sequence[str]) -> str:
    """A variance also reaches its bound on values that merely lie close, so the rows are asked."""
    size = mixture.dimensions
    labels = all_labels(points, SOFT_EM.classifier(mixture, np.ones(size)))
    values = points.known(np.flatnonzero(labels == k))
    rows = values.shape[1]
    same = np.fmax.reduce(values, axis=1, initial=-np.inf) == np.fmin.reduce(
        values, axis=1, initial=np.inf
    )
    if rows == 1 or (size > 1 and same.all()):
        return f"it sits on a single point{_far_column(mixture.means[k], points, columns)}"
    if 1 < rows <= size:
        return f"{rows} rows are too few for {counted(size, 'column')}"
    if same.any():
        return f"its points all have the same {_named(same, columns)}"
    if rows and not np.isnan(values).any():
        planes = _thin_directions(np.atleast_2d(np.cov(values)), _EXACT)
        if planes.shape[1] > points.flat_directions:
            return f"its points lie on a line or plane in {_named(_involved(planes), columns)}"
    involved = _at_the_bound(mixture.vars[k], int(mixture.regularized[k]), points)
    return f"along {_named(involved, columns)} it is as thin as the data's resolution allows"


def undetermined(mixture: Mixture, points: Points, columns: Sequence[str]) -> list[str]:
    """Warnings of parameters that could have other values, and fit just as well."""
    return [*_too_many_classes(mixture, points), *_beyond_a_limit(mixture, points, columns)]


def _class_counts(points: Points) -> tuple[int, int] | None:
    """The parameters of one class, and the possible patterns of answers. Numbers and held labels
    tell classes apart beyond what the answers do."""
    cells, size = points.cells, points.dimensions
    levels = [n for at, n in enumerate(cells.levels, size) if at not in cells.unrelated]
    if not levels or cells.classes or any(at not in cells.unrelated for at in range(size)):
        return None
    return 1 + sum(levels) - len(levels), math.prod(levels)


def determines(points: Points, clusters: int) -> bool:
    """Whether the patterns of answers are enough for so many classes."""
    counts = _class_counts(points)
    return not counts or clusters * counts[0] <= counts[1]


def _too_many_classes(mixture: Mixture, points: Points) -> list[str]:
    k = int(np.count_nonzero(~mixture.empty))
    if determines(points, k) or not (counts := _class_counts(points)):
        return []
    each, patterns = counts
    return [
        f"{k} classes have {k * each - 1:,} free parameters, but the {patterns:,} possible "
        f"patterns of answers determine only {patterns - 1:,}, so other classes fit just as well. "
        f"Fit at most {patterns // each}, or add columns."
    ]


def _beyond_a_limit(mixture: Mixture, points: Points, columns: Sequence[str]) -> list[str]:
    if (limits := points.cells.limits) is None:
        return []
    labels = all_labels(points, SOFT_EM.classifier(mixture, np.ones(mixture.dimensions)))
    beyond = np.zeros((mixture.clusters, points.dimensions), bool)
    for at, sides in enumerate(limits):
        if sides.any() and at not in points.cells.unrelated:
            below, above, exact = (
                np.bincount(labels[rows], minlength=mixture.groups)[: mixture.clusters] > 0
                for rows in (sides < 0, sides > 0, points.exact(at))
            )
            beyond[:, at] = (below != above) & ~exact
    return [
        f"Cluster {k + 1} lies wholly beyond a limit in {_named(which, columns)}, "
        "so its mean and spread there cannot be determined."
        for k, which in enumerate(beyond)
        if which.any()
    ]


def dependence(points: Points, columns: Sequence[str]) -> list[str]:
    """A warning, if in some direction the rows spread no more than their rounding."""
    if not points.dimensions or not (flat := points.flat_directions):
        return []
    covariance = points.core_covariance
    if not (close := _thin_directions(covariance, _CLOSE)[:, :flat]).size:
        names = _named(_at_the_bound(covariance, flat, points), columns)
        return [
            f"Along {names} the rows spread no more than their rounding, "
            "so the likelihood depends on it."
        ]
    planes = _thin_directions(covariance, _EXACT)
    if planes.size and _hold_in_every_row(planes, covariance, points):
        names = _named(_involved(planes), columns)
        finding = f"{names} depend on each other: all rows lie on a line or plane"
    else:
        names = _named(_involved(close), columns)
        finding = f"{names} nearly depend on each other: most rows are close to a line or plane"
    return [
        f"The columns {finding}. The fit follows it, but its likelihood depends on the rounding."
    ]


def _thin_directions(covariance: Floats, thickness: float) -> Floats:
    """Among the standardized columns, thinnest first. A constant column is part of none."""
    deviations = _deviations(covariance)
    correlations = covariance / np.outer(deviations, deviations)
    np.fill_diagonal(correlations, 1.0)
    spreads, directions = np.linalg.eigh(correlations)
    return np.asarray(directions[:, spreads < thickness**2])


def _deviations(covariance: Floats) -> Floats:
    return np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), 1.0))


def _hold_in_every_row(planes: Floats, covariance: Floats, points: Points) -> bool:
    heights = (planes.T / _deviations(covariance)) @ points.values
    return bool(np.ptp(heights, axis=1).max() < 100 * _EXACT)


def _at_the_bound(covariance: Floats, flat: int, points: Points) -> Mask:
    return _involved(spreads_over_bound(covariance, points.least_variances)[1][:, :flat])


def _involved(directions: Floats) -> Mask:
    weights = (directions**2).sum(axis=1)
    return np.asarray(weights > _INVOLVED * weights.max())


def _named(which: Mask, columns: Sequence[str]) -> str:
    return listing((f"“{columns[at]}”" for at in np.flatnonzero(which).tolist()), 4)


def _far_column(mean: Floats, points: Points, columns: Sequence[str]) -> str:
    distances = np.abs(mean - np.median(points.values[:, points.spread_rows(1001)], axis=1))
    at = int((distances / points.widths).argmax())
    return f", where “{columns[at]}” is {mean[at]:g}"
