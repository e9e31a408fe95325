"""Freeing stuck points.

With few rows for many columns, every point bends its own cluster towards itself, so that EM
never lets it go. Here each point is judged by the clusters as they would be without it.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Integers
from ..kernels.classifier import ResponsibilityRule, in_proportion, winner_takes_all
from ..kernels.e_step import e_step
from ..model.mixture import Mixture
from ..problem import Problem

_SHOVE = 0.4  # nats per column


def leave_one_out(problem: Problem, mixture: Mixture, rng: Generator) -> Mixture:
    """Shove the borders, so that groups of points can cross, then let each point choose again."""
    if not _sticky(problem, mixture):
        return mixture
    handicaps = rng.normal(0, _SHOVE * mixture.dimensions, (mixture.clusters, 1))

    def shoved(costs: Floats) -> tuple[Floats, Integers]:
        costs += handicaps
        return winner_takes_all(costs)

    # Soft steps travel further; hard steps alone keep more of what the shove did.
    middle = [in_proportion] * 6 if rng.random() < 0.5 else [winner_takes_all] * 3
    for assign in [shoved] * 2 + middle + [winner_takes_all] * 3:
        if _sticky(problem, mixture):
            mixture = _held_out_step(problem, mixture, assign)
    return mixture


def _sticky(problem: Problem, mixture: Mixture) -> bool:
    """Whether single points sway their clusters, though none is so small as to hang on one."""
    if (
        not (problem.algorithm.objective.is_likelihood and problem.covariance_model.tilts)
        or problem.covariance_model.shared
    ):
        return False
    sizes, dimensions = mixture.priors * problem.points.total_weight, mixture.dimensions
    return bool(dimensions + 2 < sizes.min() < dimensions**2 and not mixture.regularized.any())


def _held_out_step(problem: Problem, mixture: Mixture, assign: ResponsibilityRule) -> Mixture:
    """A point's cost is what its joining would cost the cluster, by the Sherman-Morrison rule."""
    classifier = problem.classifier(mixture)
    assert classifier.penalties is not None
    penalties = classifier.penalties[:, None]
    sizes = mixture.priors[:, None] * problem.points.total_weight

    def held_out(costs: Floats) -> tuple[Floats, Integers]:
        distances = 2 * (costs - penalties)
        responsibilities = costs.copy()
        in_proportion(responsibilities)
        rest = sizes - responsibilities
        growth = sizes / rest
        # The determinant of the cluster's scatter without the point, over that with it.
        kept = (1 - responsibilities * distances / rest).clip(min=1e-9)
        costs[:] = penalties + (np.log(kept) + (mixture.dimensions + 2) * np.log(growth)) / 2
        costs += (rest + 1) / 2 * np.log1p(growth * distances / kept / (rest + 1))
        return assign(costs)

    statistics = e_step(problem.points, replace(classifier, assign=held_out), squares=True)
    return problem.m_step(mixture, statistics)
