"""How far apart neighbouring clusters lie, on the line that separates each pair best."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property

from ...core.arrays import Floats, Integers
from ..data.points import Points
from ..model.covariance import PRIOR_ROWS
from .candidates import Candidate
from .modes import have_two_modes
from .sampling import spread_in_intervals

_NEIGHBOURS = 2
_CLEAR, _WIDE = 2.0, 2.5  # margins; slices of a flat cloud have 1.7
_TILES = 1.85  # the margin between squares and hexagons of a flat cloud
_LEAST_ROWS, _ROWS_A_COLUMN = 15, 3  # with fewer, a line finds a dip by chance
_FREE_COLUMNS = 12  # more give a line little more room, as it borrows more with them
_LEAST_GAP = 2.0  # deviations within the clusters, around a small one
_CLUSTERS_A_FAILURE = 10  # among many clusters, a few may touch


@dataclass(frozen=True, eq=False)
class _Pair:
    """Two neighbours, and the places of their rows on their line."""

    clusters: tuple[int, int]
    first: Floats
    second: Floats

    @cached_property
    def margin(self) -> float:
        """The distance of their means, over the sum of their deviations."""
        distance = self.second.mean() - self.first.mean()
        return float(distance / (self.first.std() + self.second.std() + 1e-100))

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.first), len(self.second)

    @property
    def line(self) -> Floats:
        return np.sort(np.r_[self.first, self.second])


def _pairs(points: Points, labels: Integers) -> Iterator[_Pair]:
    """For its line, a pair borrows from the scatter of all clusters."""
    values, present = spread_in_intervals(points), np.unique(labels).tolist()
    groups = [values[:, np.flatnonzero(labels == k)] for k in present]
    means = np.array([group.mean(axis=1) for group in groups])
    offsets = [group - mean[:, None] for group, mean in zip(groups, means, strict=True)]
    floor = np.diag(points.coordinates.least_variances)
    scatters = np.array([own @ own.T + own.shape[1] * floor for own in offsets])
    within = scatters.sum(axis=0)
    borrowed = within * PRIOR_ROWS * len(values) / len(labels)
    whitened = np.linalg.solve(np.linalg.cholesky(within), means.T)
    distances = ((whitened[:, :, None] - whitened[:, None]) ** 2).sum(axis=0)
    nearest = np.argsort(distances)[:, 1 : 1 + _NEIGHBOURS]
    for a, b in sorted({(min(a, b), max(a, b)) for a, own in enumerate(nearest) for b in own}):
        line = np.linalg.solve(scatters[a] + scatters[b] + borrowed, means[b] - means[a])
        yield _Pair((present[a], present[b]), line @ groups[a], line @ groups[b])


def halves(fit: Candidate) -> list[tuple[int, int]]:
    """Neighbours that look like parts of one group, the closest first. They must be much closer
    than others, or groups that all touch would be joined one after another."""
    pairs = list(_pairs(fit.fit.problem.points, fit.labels))
    usual = np.quantile([pair.margin for pair in pairs] or [0], 0.75)
    close = [pair for pair in pairs if pair.margin < min(_WIDE, usual / 1.7)]
    close.sort(key=lambda pair: pair.margin)
    dips = have_two_modes([pair.line for pair in close]) if close else ()
    return [pair.clusters for pair, dip in zip(close, dips, strict=True) if not dip]


def mostly_apart(fit: Candidate) -> bool:
    """Whether the usual margin is wider than between tiles of an even cloud, which the fewer rows
    suit the better. Dozens of pairs can show that where no single one has a sure dip."""
    margins = list(_fair_margins(*fit.clustered))
    rows = np.median(np.bincount(fit.labels))
    return bool(margins and np.median(margins) > _TILES + 2 / np.sqrt(max(1, rows)))


def plainly_apart(fit: Candidate, clearly: bool = False) -> bool:
    """Whether a dip parts neighbours that are large, and a wide margin those that are not."""
    allowed = fit.k // _CLUSTERS_A_FAILURE
    points, failures, close = fit.fit.problem.points, 0, []
    if points.cells.levels or not points.dimensions:  # any two levels have a dip between them
        return False
    size = points.dimensions
    members, labels = fit.clustered
    if len(np.unique(labels)) < 2:
        return False
    for pair in _pairs(members, labels):
        rows = min(pair.sizes)
        chance = np.sqrt(min(size, _FREE_COLUMNS) / rows)  # of the line, which suits the rows
        if pair.margin < max(_WIDE, _CLEAR * (1 + chance)):
            if rows >= _LEAST_ROWS + _ROWS_A_COLUMN * size and not clearly:
                close.append(pair.line)
            else:
                failures += 1
        if failures > allowed:
            return False
    failures += int((~have_two_modes(close)).sum()) if close else 0
    return failures <= allowed


def are_clear(points: Points, labels: Integers) -> bool:
    chance = points.coordinates.dimensions / len(labels)  # of labels that suit the rows
    return have_margins(points, labels, _CLEAR * (1 + chance))


def are_many_groups(points: Points, labels: Integers) -> bool:
    """Dozens of groups can look like one cloud, but nearly all lie apart beyond doubt."""
    if len(np.unique(labels)) < _CLUSTERS_A_FAILURE:
        return False
    least = max(_WIDE, _CLEAR * (1 + points.coordinates.dimensions / len(labels)))
    narrow = [margin < least for margin in _fair_margins(points, labels)]
    return sum(narrow) <= len(narrow) // _CLUSTERS_A_FAILURE


def have_margins(points: Points, labels: Integers, least: float = _CLEAR) -> bool:
    return all(margin >= least for margin in _fair_margins(points, labels))


def _fair_margins(points: Points, labels: Integers) -> Iterator[float]:
    """A line that is fitted to the rows flatters their margin."""
    size = points.coordinates.dimensions
    for pair in _pairs(points, labels):
        rows = min(len(labels), sum(pair.sizes) + PRIOR_ROWS * size)
        square = max(0, pair.margin) ** 2 * (1 - size / rows)
        yield max(0, square - size * sum(1 / n for n in pair.sizes) / 4) ** 0.5


def stands_alone(points: Points, labels: Integers, cluster: int) -> bool:
    """Whether a small cluster is no tail of another: empty space lies between it and the rest."""
    own, sizes = labels == cluster, np.bincount(labels).clip(min=1)
    if not 2 <= own.sum() < len(labels) or not points.dimensions:
        return False
    distances = np.zeros(len(labels))
    values = spread_in_intervals(points)[: points.dimensions]  # no space lies between 0 and 1
    for column, least in zip(values, points.least_variances, strict=True):
        means = np.bincount(labels, column) / sizes
        distances += (column - means[cluster]) ** 2 / (np.var(column - means[labels]) + least)
    inside, outside = distances[own], distances[~own]
    places = np.minimum([1, len(inside)], len(outside) - 1)
    gap, reach = np.sqrt(np.partition(outside, places)[places])
    # A cap on a long tail has no width, but the rows before it are as sparse as the gap.
    return bool(gap > max(2 * np.sqrt(np.quantile(inside, 0.8)), reach - gap, _LEAST_GAP))


def silhouette(values: Floats, labels: Integers) -> float:
    """The simplified one, by distances to the clusters' means. `values` is D×n."""
    members = np.unique(labels)[:, None] == labels
    means = members @ values.T / members.sum(axis=1, keepdims=True)
    distances = np.array([np.linalg.norm(values.T - mean, axis=1) for mean in means]) + 1e-100
    own, other = distances.T[members.T], np.where(members, np.inf, distances).min(axis=0)
    return float((np.minimum(1, other / own) - np.minimum(1, own / other)).mean().round(9))
