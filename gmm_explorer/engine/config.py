"""Everything that decides a run, and the one function that builds a run from it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Integral, Real

import numpy as np

from . import starts
from .algorithms import ALGORITHMS
from .dataset import Dataset
from .errors import MAX_CLUSTERS, InputError, check_limit, look_up
from .given import GivenStart
from .kernels.threads import serial_blas
from .model.covariance import COVARIANCE_MODELS
from .model.mixture import Mixture
from .problem import Problem
from .run import DEFAULT_MAX_ITERATIONS, DEFAULT_TOLERANCE, Run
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


@dataclass(frozen=True)
class FitConfig:
    """`init` names a start method or is the user's own start; that, or the labels, imply K."""

    clusters: int | None = None
    algorithm: str = "em"
    init: str | GivenStart = "best"
    covariance: str = "full"
    standardize: bool = False
    seed: int = 0
    max_iter: int = DEFAULT_MAX_ITERATIONS
    tol: float = DEFAULT_TOLERANCE
    spares_outliers: bool = True

    def __post_init__(self) -> None:
        look_up(ALGORITHMS, self.algorithm, "algorithm")
        look_up(COVARIANCE_MODELS, self.covariance, "covariance type")
        if not isinstance(self.init, GivenStart):
            look_up(STARTS, self.init, "start")
        if self.clusters is not None:
            _check_whole(self.clusters, 1, "The number of clusters")
            check_limit(self.clusters, MAX_CLUSTERS, "clusters")
        _check_whole(self.seed, 0, "The seed")
        _check_whole(self.max_iter, 0, "The iteration limit")
        if not (isinstance(self.tol, Real) and 0 <= self.tol < np.inf):
            raise InputError(f"The tolerance must be a number from 0 up, not {self.tol!r}.")

    @property
    def random(self) -> bool:
        """Whether the start is drawn, so that K and the seed are free to choose."""
        return isinstance(self.init, str) and STARTS[self.init].draw is not None

    @property
    def start_title(self) -> str:
        return self.init.title if isinstance(self.init, GivenStart) else STARTS[self.init].title

    def starting_at(self, mixture: Mixture, title: str) -> "FitConfig":
        start = GivenStart(mixture.means, mixture.vars, mixture.priors, title=title)
        return replace(self, init=start, clusters=mixture.clusters)

    def problem(self, dataset: Dataset) -> Problem:
        algorithm, covariance_model = ALGORITHMS[self.algorithm], COVARIANCE_MODELS[self.covariance]
        problem = Problem.on(dataset.points, algorithm, covariance_model, self.standardize)
        return replace(problem, spares_outliers=self.spares_outliers)


def _check_whole(value: object, least: int, what: str) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{what} must be a whole number from {least} up, not {value!r}.")


def build_run(dataset: Dataset, config: FitConfig) -> Run:
    """The command line, the Python API and the window all come through here."""
    with serial_blas:
        start = _make_start(dataset, config)
    if config.clusters not in (None, start.clusters):
        raise InputError(
            f"{config.clusters} clusters were asked for, but the start has {start.clusters}."
        )
    return Run(
        dataset.points,
        start,
        config.algorithm,
        covariance=config.covariance,
        standardize=config.standardize,
        tol=config.tol,
        max_iter=config.max_iter,
    )


def _make_start(dataset: Dataset, config: FitConfig) -> Mixture:
    problem = config.problem(dataset)
    if isinstance(config.init, GivenStart):
        return config.init.on(dataset, problem)
    draw = STARTS[config.init].draw
    if draw is None:
        if dataset.classes is None:
            raise InputError("Starting from the labels needs a label column (--label-column).")
        return starts.supervised(problem, dataset.classes)
    if config.clusters is None:
        raise InputError("Say how many clusters to fit: -k 3, or -k 1-9 to choose by BIC.")
    dataset.points.distinct_rows(config.clusters)
    return draw(problem, int(config.clusters), np.random.default_rng(config.seed))
