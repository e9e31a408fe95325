"""Large data is searched on a sample. Clusters too small to be in it are found afterwards."""

import math

import numpy as np

from ...core.arrays import Integers
from ..fit.editing import inserted
from ..fit.problem import Problem
from ..model.mixture import Mixture
from .validity import least_rows

MOST_SMALL_CLUSTERS = 5
_WORST_ROWS = 200


def with_small_cluster(problem: Problem, mixture: Mixture) -> Mixture | None:
    """With one more cluster, on a knot of the rows that it explains worst, if that may pay."""
    points, least = problem.points, least_rows(problem.points)
    if not points.dimensions:
        return None
    worst = points.values[:, _worst_explained(problem, mixture)]
    count, typical = worst.shape[1], np.tensordot(mixture.priors, mixture.vars, 1)
    shapes, prior = typical[None].repeat(count, axis=0), 2 * least / points.total_weight
    knots = Mixture.unchecked(
        worst.T.copy(), shapes, np.full(count, prior), np.zeros(count, np.intp)
    )
    costs = problem.classifier(mixture).attribute(worst).costs
    savings = (costs - problem.classifier(knots).costs(worst)).clip(min=0)
    members = (savings > 0).sum(axis=1)
    gains = np.where(members >= least, savings.sum(axis=1), 0)
    best, price = gains.argmax(), (points.dimensions + 1) * math.log(points.total_weight) / 2
    if gains[best] <= price * problem.algorithm.objective.is_likelihood:
        return None
    mean, share = worst[:, savings[best] > 0].mean(axis=1), members[best] / points.total_weight
    return inserted(mixture, mixture.clusters, mean, typical, share)


def _worst_explained(problem: Problem, mixture: Mixture) -> Integers:
    rows, costs = np.empty(0, np.intp), np.empty(0)
    bar = -np.inf
    for part, found in problem.classifier(mixture).attribute_in_chunks(problem.points):
        above = np.flatnonzero(found.costs > bar)
        rows, costs = np.append(rows, above + part.start), np.append(costs, found.costs[above])
        if len(rows) > _WORST_ROWS:
            worst = np.argpartition(costs, -_WORST_ROWS)[-_WORST_ROWS:]
            rows, costs, bar = rows[worst], costs[worst], costs[worst].min()
    return np.sort(rows)
