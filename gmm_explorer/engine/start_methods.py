"""The named ways to start. Menus and the command line are built from `STARTS`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from . import starts
from .model.mixture import Mixture
from .problem import Problem
from .search.best_fit import find_best


@dataclass(frozen=True)
class StartMethod:
    key: str
    title: str
    summary: str
    # None for the start that comes from the labels, which has no K to choose and no randomness.
    draw: Callable[[Problem, int, np.random.Generator], Mixture] | None
    iterates: bool = False  # it takes many passes over the data


STARTS = {
    method.key: method
    for method in (
        StartMethod(
            "heuristic",
            "Heuristic",
            "VITERB's own: means drawn from one Gaussian fitted to all the data.",
            starts.heuristic,
        ),
        StartMethod("points", "Data points", "Means on K random rows.", starts.data_points),
        StartMethod(
            "kmeans++", "k-means++", "Means on rows that lie far apart.", starts.kmeans_plus_plus
        ),
        StartMethod(
            "kmeans", "K-means result", "K-means, run to convergence.", starts.kmeans_result, True
        ),
        StartMethod("labels", "Known classes", "One Gaussian fitted to each class.", None),
        StartMethod(
            "best", "Best fit", "The result of a search for the best optimum.", find_best, True
        ),
    )
}
