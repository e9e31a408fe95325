"""When a fit gets a noise component (Banfield and Raftery 1993), and where it starts."""

from dataclasses import replace

import numpy as np

from ...core.limits import MAX_CLUSTERS
from ..data.points import Points
from ..fit.batch import optimum
from ..fit.problem import Problem
from ..model.mixture import Mixture, Noise

_FIRST_PRIOR = 0.05
_ROWS_A_COLUMN = 10  # with fewer, the box hugs the rows, and fits a Gaussian by chance
_SAMPLE, _NEIGHBOUR = 3000, 8
_WORTHWHILE = 10.0  # of BIC
_LEAST_NOISE = 0.01  # of the rows


def noise_on(points: Points, prior: float = _FIRST_PRIOR) -> Noise:
    low, high = points.bounds
    return Noise(prior, np.where(high > low, high - low, 1.0))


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


def may_hold_noise(problem: Problem, best: Mixture) -> bool:
    """Whether noise beside this fit, or for its broadest cluster, explains a sample better."""
    plain = problem.points.plain
    if plain.count < _ROWS_A_COLUMN * plain.dimensions:
        return False
    problem = replace(problem, points=plain.take(plain.spread_rows(_SAMPLE)))
    count = problem.points.count
    starts = [best]
    if best.clusters > max(1, plain.cells.classes):
        broadest = np.linalg.slogdet(best.vars)[1].argmax()
        starts.append(best.keeping(np.arange(best.clusters) != broadest))

    def charged(start: Mixture) -> tuple[float, float]:
        fit = optimum(problem, start, 15, 1e-4)
        parameters = problem.free_parameters(start.clusters) + 2 * bool(start.noise)
        return fit.costs[0] + parameters * np.log(count) / 2, fit.mixture().noise_prior

    bar = charged(best)[0] - _WORTHWHILE / 2
    tried = (charged(start.replace(noise=noise_on(plain))) for start in starts)
    return any(cost < bar and prior > _LEAST_NOISE for cost, prior in tried)


def least_lead(points: Points, noisy: Mixture) -> float:
    """By which a fit with noise must beat the best without. The box of a rounded column is one
    step too short, which flatters the noise."""
    steps = np.sqrt(2 * np.pi * points.least_variances)
    flattery = float(np.log1p(steps / noise_on(points).sides).sum())
    return _WORTHWHILE + 2 * points.total_weight * noisy.noise_prior * flattery
