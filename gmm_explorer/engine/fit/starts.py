"""Ways to make the model at iteration 0. Randomness is always an argument."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ...core.arrays import Floats
from ...core.limits import MAX_CLUSTERS, check_limit
from ...core.progress import checkpoint, chunks
from ..data.dataset import Classes
from ..data.points import Points
from ..model.mixture import Mixture
from .algorithms import KMEANS
from .batch import optimum
from .problem import Problem

_SEEDING_SAMPLE = 100_000


def heuristic(problem: Problem, clusters: int, rng: Generator) -> Mixture:
    """VITERB's own: means drawn from one Gaussian fitted to all the data."""
    scale = problem.scale
    values, vectors = np.linalg.eigh(problem.data_covariance / np.outer(scale, scale))
    root = (vectors * np.sqrt(values.clip(min=0))) @ vectors.T
    draws = rng.standard_normal((clusters, len(scale)))
    return problem.around(problem.points.mean + draws @ root * scale)


def data_points(problem: Problem, clusters: int, rng: Generator) -> Mixture:
    points = problem.points
    drawn = rng.choice(points.count, min(points.count, 16 * clusters + 1024), replace=False)
    return problem.around(points.values[:, points.distinct_rows(clusters, drawn)].T.copy())


def kmeans_plus_plus(problem: Problem, clusters: int, rng: Generator) -> Mixture:
    return problem.around(spread_seeds(problem, clusters, rng))


def spread_seeds(problem: Problem, clusters: int, rng: Generator) -> Floats:
    """Greedy k-means++: of a few far-off candidates, take the one that lowers J most."""
    pool = random_sample(problem.points, _SEEDING_SAMPLE, clusters, rng).values
    scaled = (pool - pool[:, :1]) / problem.scale[:, None]

    lengths, ones = np.einsum("dn,dn->n", scaled, scaled), np.ones(pool.shape[1])
    lifted = np.vstack([scaled, lengths, ones])
    # With these, a matrix product gives distances. It loses digits, but only ranks candidates.
    size = len(scaled)
    swapped, factors = np.array([*range(size), size + 1, size]), np.array([-2.0] * size + [1, 1])

    def exact(row: int) -> Floats:
        offsets = scaled - scaled[:, row, None]
        return np.asarray(np.einsum("dn,dn->n", offsets, offsets))

    chosen = [int(rng.integers(pool.shape[1]))]
    nearest = exact(chosen[0])
    for draws in rng.random((clusters - 1, 2 + int(math.log(clusters)), 1)):
        checkpoint()
        reach = nearest.cumsum()
        rows = reach[:-1].searchsorted(draws * reach[-1], side="right")
        distances = (lifted[swapped, rows] * factors) @ lifted
        chosen.append(rows.item(np.minimum(nearest, distances).sum(axis=1).argmin()))
        if len(chosen) < clusters:
            nearest = np.minimum(nearest, exact(chosen[-1]))
    return pool[:, chosen].T.copy()


def kmeans_result(problem: Problem, clusters: int, rng: Generator) -> Mixture:
    kmeans = replace(problem, algorithm=KMEANS)
    seeds = kmeans_plus_plus(kmeans, clusters, rng)
    return kmeans.estimate(optimum(kmeans, seeds, 10_000).mixture())


def supervised(problem: Problem, classes: Classes) -> Mixture:
    """Each class's own mean, covariance and share."""
    count = len(classes.names)
    check_limit(count, MAX_CLUSTERS, f"classes in “{classes.column}”")
    points = problem.points
    values = points.plain.coordinates.values
    dimensions = len(values)
    codes = classes.codes if points.weights is None else classes.codes[points.copies]
    sizes, means = np.zeros(count), np.zeros((count, dimensions))
    squares = np.zeros((count, dimensions, dimensions))
    for part in chunks(len(codes)):
        for code in range(count):
            members = values[:, part][:, codes[part] == code]
            if added := members.shape[1]:
                # Chan's update, which never squares a distance from the origin.
                centre = members[:, 0] + (members - members[:, :1]).mean(axis=1)
                offsets, shift = members - centre[:, None], centre - means[code]
                share = added / (sizes[code] + added)
                squares[code] += offsets @ offsets.T + sizes[code] * share * np.outer(shift, shift)
                means[code] += share * shift
                sizes[code] += added
    return problem.shaped(means, squares / sizes.clip(min=1)[:, None, None], sizes / sizes.sum())


def random_sample(points: Points, size: int, distinct: int, rng: Generator) -> Points:
    """About `size` random points, of which at least `distinct` differ."""
    if points.count <= size:
        return points
    rows = np.unique(rng.integers(points.count, size=size))
    return points.take(
        np.union1d(rows, points.distinct_rows(distinct, rng.permutation(rows)[:4096]))
    )
