"""The answer for one cloud: a single cluster, with its best slices as the alternatives."""

from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset
from ..fit.algorithms import KMEANS, SOFT_EM
from ..fit.batch import Batch, optimum
from ..fit.problem import Problem
from ..fit.starts import spread_seeds
from ..model.covariance import COVARIANCE_MODELS, SHRUNK
from ..model.mixture import Mixture
from ..optimise.single_k import find_best
from ..optimise.validity import best_of
from .preparation import Prepared
from .ranking import MOST_SLICES, SEARCHED_ROWS
from .sampling import unweighted
from .selection import Scope, Selection
from .settling import scored, settled

_STEPS = 100


def sliced_cloud(dataset: Dataset, data: Prepared, scope: Scope) -> Selection:
    """A mixture would fit one cloud with clusters inside each other, so K-means cuts the slices."""
    cut = replace(dataset.treatment, transforms=data.treatment.transforms)
    points = dataset.treated(cut).points
    sample = unweighted(points, data.rows[data.points.spread_rows(SEARCHED_ROWS)])
    kmeans, rows = Problem.on(sample, KMEANS, standardize=True), {}
    for k in scope.ks or range(1, len(sample.distinct_rows_up_to(MOST_SLICES)) + 1):
        own = dataset.points if k == 1 else points
        start = _slices(kmeans, k) if k > 1 else None
        if start and data.apart:  # the sample is without them, but the run is not
            whole = Problem.on(points, KMEANS, standardize=True)
            start = whole.estimate(optimum(whole, start, _STEPS).mixture())
        problem = Problem.on(own, SOFT_EM, COVARIANCE_MODELS["full"] if start else SHRUNK)
        fit = optimum(problem, start or problem.around(own.mean[None]), int(not start))
        rows[k] = scored(fit, 1 - 1 / k)
    treatments = {k: dataset.treatment if k == 1 else cut for k in rows}
    # K-means gives a far row a slice to itself.
    sound = (k for k, (_, fit) in rows.items() if fit.priors.min() * points.count > 1.5)
    answers = tuple(scope.ks or sound)[:MOST_SLICES] or tuple(rows)[:1]
    found = Selection(scope, tuple(rows.values()), (), treatments, answers, dataset.treatment, True)
    return settled(dataset, found, answers[0])


def _slices(kmeans: Problem, count: int) -> Mixture:
    """A few cuts of one cloud have so few optima that a handful of starts find the best."""
    rng = np.random.default_rng(0)
    if count > MOST_SLICES or kmeans.points.inliers is not kmeans.points:
        return find_best(kmeans, count, rng)
    seeds = np.array([spread_seeds(kmeans, count, rng) for _ in range(8)])
    return kmeans.estimate(best_of(Batch.at_means(kmeans, seeds).converge(_STEPS)).fit.mixture())
