"""Freeing stuck points.

With few rows for many columns, every point bends its own cluster towards itself, so that EM
never lets it go. Here each point is judged by the clusters as they would be without it.
"""

import numpy as np
from numpy.random import Generator

from ..arrays import Floats
from ..kernels.layout import SCALARS
from ..model.mixture import Mixture
from ..problem import Problem

_SHOVE = 0.4  # nats per column


def leave_one_out(problem: Problem, mixture: Mixture, rng: Generator) -> Mixture:
    """Shove the borders, so that groups of points can cross, then let each point choose again."""
    if not _sticky(problem, mixture):
        return mixture
    handicaps = rng.normal(0, _SHOVE * mixture.dimensions, (mixture.clusters, 1))
    # Soft steps travel further; hard steps alone keep more of what the shove did.
    middle = [True] * 6 if rng.random() < 0.5 else [False] * 3
    for step, soft in enumerate([False] * 2 + middle + [False] * 3):
        if _sticky(problem, mixture):
            costs = _held_out_costs(problem, mixture) + (handicaps if step < 2 else 0)
            hard = np.eye(mixture.clusters).take(costs.argmin(axis=0), axis=1)
            mixture = problem.estimate(mixture, _softmax(costs) if soft else hard)
    return mixture


def _softmax(costs: Floats) -> Floats:
    odds = np.exp((costs.min(axis=0) - costs).clip(min=-50))
    return np.asarray(odds / odds.sum(axis=0))


def _sticky(problem: Problem, mixture: Mixture) -> bool:
    """Whether single points sway their clusters, though none is so small as to hang on one."""
    if (
        not (problem.algorithm.objective.is_likelihood and problem.covariance_model.tilts)
        or problem.covariance_model.shared
    ):
        return False
    sizes, dimensions = mixture.priors * problem.points.total_weight, mixture.dimensions
    return bool(dimensions + 2 < sizes.min() < dimensions**2 and not mixture.regularized.any())


def _held_out_costs(problem: Problem, mixture: Mixture) -> Floats:
    """What each point's joining would cost each cluster, by the Sherman-Morrison rule."""
    classifier = problem.classifier(mixture)
    costs, penalties = classifier.costs(problem.points.values), classifier.factors[:, SCALARS, :1]
    sizes = mixture.priors[:, None] * problem.points.total_weight
    distances, responsibilities = 2 * (costs - penalties), _softmax(costs)
    rest = sizes - responsibilities
    growth = sizes / rest
    # The determinant of the cluster's scatter without the point, over that with it.
    kept = (1 - responsibilities * distances / rest).clip(min=1e-9)
    costs = penalties + (np.log(kept) + (mixture.dimensions + 2) * np.log(growth)) / 2
    return np.asarray(costs + (rest + 1) / 2 * np.log1p(growth * distances / kept / (rest + 1)))
