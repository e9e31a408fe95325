"""The named ways to start. Menus and the command line are built from `STARTS`."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..fit import starts
from ..fit.completion import around_classes
from ..fit.problem import Problem
from ..model.mixture import Mixture
from ..optimise.pruning import best_posterior
from ..optimise.single_k import find_best

# Takes K and the noise setting.
Draw = Callable[[Problem, int, np.random.Generator, str], Mixture]


@dataclass(frozen=True)
class StartMethod:
    key: str
    title: str
    summary: str
    # None for the start that comes from the labels, which has no K to choose and no randomness.
    draw: Draw | None
    iterates: bool = False  # it takes many passes over the data


def _simple(make: Callable[[Problem, int, np.random.Generator], Mixture]) -> Draw:
    """For a start that knows nothing of gaps, weights or noise."""

    def draw(problem: Problem, clusters: int, rng: np.random.Generator, noise: str) -> Mixture:
        points = problem.points.inliers if noise == "on" else problem.points.plain
        plain = replace(problem, points=points)
        start = make(plain.on_coordinates, clusters, rng)
        if plain.on_coordinates is plain:
            return start
        if problem.points.cells.classes:
            start = start.replace(means=around_classes(points, start.means))
        return plain.shaped(start.means, start.vars, start.priors)

    return draw


def _best(problem: Problem, clusters: int, rng: np.random.Generator, noise: str) -> Mixture:
    search = best_posterior if problem.algorithm.concentration else find_best
    return search(problem, clusters, rng, noise)


STARTS = {
    method.key: method
    for method in (
        StartMethod(
            "heuristic",
            "Heuristic",
            "VITERB's own: means drawn from one Gaussian fitted to all the data.",
            _simple(starts.heuristic),
        ),
        StartMethod(
            "points", "Data points", "Means on K random rows.", _simple(starts.data_points)
        ),
        StartMethod(
            "kmeans++",
            "k-means++",
            "Means on rows that lie far apart.",
            _simple(starts.kmeans_plus_plus),
        ),
        StartMethod(
            "kmeans",
            "K-means result",
            "K-means, run to convergence.",
            _simple(starts.kmeans_result),
            True,
        ),
        StartMethod("labels", "Known classes", "One Gaussian fitted to each class.", None),
        StartMethod(
            "best", "Find clusters", "The result of a search for the best optimum.", _best, True
        ),
    )
}
