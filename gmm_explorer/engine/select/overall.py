"""The score by which Find clusters ranks models.

BIC rewards any better fit of the density, so it cuts skewed or flat groups into slices. This score
is BIC with part of the gain over a single Gaussian taken back: for neighbours that no dip in
density separates, and for parameters that rest on few rows. ICL's charge for overlap can exceed
the gain, and then calls two real groups one; a share of the gain cannot.
"""

import math

import numpy as np

from ...core.arrays import Floats, Integers
from ...core.progress import chunks
from ..data.points import Points
from ..data.resolution import CONDITION, spreads_over_bound
from ..model.covariance import COVARIANCE_MODELS, variances

# Of the gain, for each value in the table. Else one far-off group would raise every charge.
_MOST_AT_STAKE = 0.5
_NEIGHBOURS = 8
_PATH = np.linspace(0, 1, 17)[:, None]  # from one mean to the other
_TINY = 1e-300


def overall_scores(
    points: Points,
    means: Floats,
    vars: Floats,
    priors: Floats,
    parameters: Floats,
    bics: Floats,
    noisy: bool = False,
) -> Floats:
    """For C fits with one K. Every array has them along its first axis."""
    if priors.shape[1] == 1:
        return bics
    rows = points.total_weight
    with np.errstate(all="ignore"):  # a model edited by hand may be of any scale
        # Unlike K, this does not grow with a cluster of a few rows.
        clusters = np.exp(-(priors * np.log(priors + _TINY)).sum(axis=1))
        slices = _heaviest_tree(_saddles(means, vars, priors))
        # Among many clusters each brings less of the gain, so a slice must cost less of it.
        slices /= np.maximum(np.sqrt(clusters), clusters / 3)
        rates = (slices + parameters / rows) / 2
        gains = np.maximum(_baseline(points, noisy) - bics, _TINY)
        rates *= np.minimum(1, _MOST_AT_STAKE * rows * points.dimensions / gains)
        return np.asarray(bics - gains * np.expm1(-rates))


def _baseline(points: Points, noisy: bool) -> float:
    """The BIC of a single Gaussian. Where there are gaps or outliers it is an estimate."""
    core, bic = points, -2 * points.log_jacobian
    if noisy and points.outliers.size:
        core, share = points.inliers, points.outliers.size / points.plain.count
        cost = np.log(points.bounds[1] - points.bounds[0] + _TINY).sum() - math.log(share) + 1
        bic += 2 * share * points.total_weight * cost
    if points.gaps is not None:
        lacking = np.average(points.gaps, axis=1, weights=points.weights) * points.total_weight
        bic -= float(lacking @ np.log(2 * np.pi * np.e * core.deviations**2))
    rows = points.total_weight * (1 if core is points else core.count / points.plain.count)
    return float(bic + _single_gaussian_bic(core, rows))


def _single_gaussian_bic(points: Points, rows: float) -> float:
    """Diagonal or full, whichever is better, within the bound that every fit obeys."""
    size, own = points.dimensions, points.covariance.diagonal()
    least = np.maximum(points.least_variances, CONDITION * own)
    spreads = {"diag": own / least}
    if points.count > size + 1:
        spreads["full"] = spreads_over_bound(points.covariance, least)[0]
    return min(
        rows * float((np.log(2 * np.pi * least * spread.clip(min=1)) + spread.clip(0, 1)).sum())
        + (size + COVARIANCE_MODELS[model].free_parameters(1, size)) * math.log(rows)
        for model, spread in spreads.items()
    )


def _saddles(means: Floats, vars: Floats, priors: Floats) -> Floats:
    """C×K×K: the density in the dip between two clusters, over that at the lower peak.

    It is 1 where there is no dip. Each pair is seen along the line that separates it best.
    """
    count, clusters, size = means.shape
    saddles, pairs = np.zeros((count, clusters, clusters)), _neighbours(means, vars, priors)
    for part in chunks(len(pairs[0]), max(1, 2**20 // size**2)):
        fit, first, second = (index[part] for index in pairs)
        one, both = vars[fit, first], vars[fit, first] + vars[fit, second]
        units = np.sqrt(variances(both))
        squares = units[:, :, None] * units[:, None, :]
        gaps = (means[fit, second] - means[fit, first]) / units
        lines = np.linalg.solve(both / squares + 1e-12 * np.eye(size), gaps[:, :, None])[:, :, 0]
        # Along the line the means are 1 apart, and the two variances add up to 1 / `apart`.
        apart = (lines * gaps).sum(axis=1)
        share = (np.einsum("pi,pij,pj->p", lines, one / squares, lines) / apart).clip(
            1e-9, 1 - 1e-9
        )
        density = _bell(_PATH, priors[fit, first], share / apart)
        density += _bell(1 - _PATH, priors[fit, second], (1 - share) / apart)
        before, after = np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1]
        heights = np.fmin((density / np.minimum(before, after)).min(axis=0), 1)
        saddles[fit, first, second] = saddles[fit, second, first] = heights
    return saddles


def _bell(offsets: Floats, priors: Floats, spreads: Floats) -> Floats:
    return np.asarray(priors / np.sqrt(spreads) * np.exp((-0.5 * offsets**2 / spreads).clip(-200)))


def _neighbours(means: Floats, vars: Floats, priors: Floats) -> tuple[Integers, ...]:
    """The fit and the two clusters of each pair that may touch."""
    count, clusters, _ = means.shape
    near = np.ones((count, clusters, clusters), bool)
    if clusters > _NEIGHBOURS + 1:
        for fit in range(count):
            scaled = means[fit] / np.sqrt(priors[fit] @ vars[fit].diagonal(axis1=1, axis2=2))
            distances = np.array([((scaled - mean) ** 2).sum(axis=1) for mean in scaled])
            near[fit] = distances <= np.sort(distances)[:, _NEIGHBOURS, None]
    return np.nonzero((near | near.swapaxes(1, 2)) & np.tri(clusters, k=-1, dtype=bool))


def _heaviest_tree(links: Floats) -> Floats:
    """The weight of each maximum spanning tree, by Prim's method. One group in n slices weighs
    n − 1, however many of the slices touch."""
    count, clusters, _ = links.shape
    fits, newest, total = np.arange(count), np.zeros(count, np.intp), np.zeros(count)
    reach, outside = np.zeros((count, clusters)), np.ones((count, clusters), bool)
    for _ in range(clusters - 1):
        outside[fits, newest] = False
        reach = np.where(outside, np.maximum(reach, links[fits, newest]), -1)
        newest = reach.argmax(axis=1)
        total += reach[fits, newest]
    return total
