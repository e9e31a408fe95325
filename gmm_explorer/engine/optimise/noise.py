"""When a fit gets a noise component (Banfield and Raftery 1993), and where it starts."""

import numpy as np

from ...core.limits import MAX_CLUSTERS
from ...core.progress import chunks
from ..data.points import Points
from ..fit.problem import Problem
from ..model.mixture import Mixture, Noise

_FIRST_PRIOR = 0.05
_SAMPLE, _NEIGHBOUR = 3000, 8


def noise_on(points: Points, prior: float = _FIRST_PRIOR, standardized: bool = False) -> Noise:
    """Its volume is mclust's: that of the columns' box or, if smaller, the principal axes' box.
    Those axes turn with the columns' units, unless they are `standardized`."""
    low, high = points.bounds
    sides = np.where(high > low, high - low, 1.0)
    if 1 < points.dimensions < points.count / 2 and not points.flat_directions:
        units = points.deviations if standardized else np.ones(points.dimensions)
        axes = np.linalg.eigh(points.covariance / np.outer(units, units))[1].T / units
        parts = (axes @ points.values[:, part] for part in chunks(points.count))
        turned = np.ptp([(part.min(axis=1), part.max(axis=1)) for part in parts], axis=(0, 1))
        if (turned > 0).all():
            sides = sides * min(1.0, np.exp(np.log(turned * units / sides).mean()))
    return Noise(prior, sides)


def allows_noise(problem: Problem, setting: str, clusters: int) -> bool:
    """K-means has no density, and the noise needs a label of its own."""
    return setting != "off" and problem.algorithm.e_step.gaussian and clusters < MAX_CLUSTERS


def as_set(problem: Problem, setting: str, start: Mixture) -> Mixture:
    if not allows_noise(problem, setting, start.clusters):
        return start.replace(noise=None) if start.noise else start
    lacks = setting == "on" and not start.noise
    return start.replace(noise=noise_on(problem.points)) if lacks else start


def searched_points(problem: Problem, setting: str, clusters: int) -> tuple[Points, Noise | None]:
    """The points on which to look for clusters, and the noise that takes the others."""
    points = problem.points
    if not allows_noise(problem, setting, clusters):
        return points.plain, None
    if setting == "on":
        core, noise = _dense(points.inliers), noise_on(points)
    elif points.outliers.size:
        core, noise = points.inliers, noise_on(points, points.outliers.size / points.plain.count)
    else:
        return points.plain, None
    enough = len(core.distinct_rows_up_to(clusters)) == clusters
    return core if enough else points.plain, noise


def _dense(points: Points) -> Points:
    """A sample without its noise, which shows in the distance to a row's neighbours (Byers and
    Raftery 1998)."""
    from scipy.spatial import KDTree

    rows = points.spread_rows(_SAMPLE)
    if len(rows) < 5 * _NEIGHBOUR:
        return points
    scaled = points.coordinates.values[:, rows].T / points.coordinates.widths
    logs = np.log(KDTree(scaled).query(scaled, [_NEIGHBOUR + 1])[0][:, 0] + 1e-6)
    border = logs.max()
    for _ in range(20):  # two-means, from the far end
        near, far = logs[logs < border], logs[logs >= border]
        border = (near.mean() + far.mean()) / 2 if near.size else np.inf
        if border == np.inf:
            break
    return points.take(rows[logs <= max(border, np.median(logs))])
