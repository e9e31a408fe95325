"""Clusters that a sweep can overlook: many more than it tried, or too few rows for its sample."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ..fit.algorithms import KMEANS
from ..fit.problem import Problem
from ..fit.starts import spread_seeds
from ..model.covariance import COVARIANCE_MODELS
from ..model.mixture import Mixture
from .single_k import worst_explained
from .validity import least_size

_PROBES = (16, 24, 36, 54)  # values of K
_ROWS_EACH = 8
_STRAYS = 200


def probes(problem: Problem, rng: Generator) -> dict[int, float]:
    """The BIC of a rough fit at each of a few large values of K.

    Dozens of evenly spread groups look like one to a few clusters, so small K gives no hint.
    """
    points = problem.points
    most = len(points.distinct_rows_up_to(_PROBES[-1]))
    ks = [k for k in _PROBES if k <= min(most, points.count / _ROWS_EACH)]
    if not ks:
        return {}
    plain = replace(problem, covariance_model=COVARIANCE_MODELS["EEI"])
    metric = replace(problem, algorithm=KMEANS, scale=points.deviations)
    seeds, bics = spread_seeds(metric, ks[-1], rng), {}
    for k in ks:
        cells = metric.moments(metric.optimum(metric.around(seeds[:k]), 5))
        cost = plain.converge(plain.summed(cells), 10, 1e-3).costs[0]
        parameters = plain.covariance_model.free_parameters(k, points.dimensions)
        bics[k] = 2 * cost + parameters * math.log(points.total_weight)
    return bics


def with_strays(problem: Problem, mixture: Mixture) -> Mixture | None:
    """With one more cluster, on a knot of the rows that it explains worst, if that may pay."""
    points, least = problem.points, least_size(problem)
    strays = points.values[:, worst_explained(problem, mixture, _STRAYS)]
    count, size = strays.shape[1], points.dimensions
    typical = np.tensordot(mixture.priors, mixture.vars, 1)
    shapes, prior = typical[None].repeat(count, axis=0), 2 * least / points.total_weight
    knots = Mixture.unchecked(
        strays.T.copy(), shapes, np.full(count, prior), np.zeros(count, np.intp)
    )
    costs = problem.classifier(mixture).attribute(strays).costs
    savings = (costs - problem.classifier(knots).costs(strays)).clip(min=0)
    members = (savings > 0).sum(axis=1)
    gains = np.where(members >= least, savings.sum(axis=1), 0)
    best = gains.argmax()
    if 2 * gains[best] <= (size + 1) * math.log(points.total_weight):
        return None
    share = members[best] / points.total_weight
    return Mixture.unchecked(
        np.vstack([mixture.means, strays[:, savings[best] > 0].mean(axis=1)]),
        np.concatenate([mixture.vars, typical[None]]),
        np.append(mixture.priors * (1 - share), share),
        np.append(mixture.regularized, 0),
        mixture.noise,
    )
