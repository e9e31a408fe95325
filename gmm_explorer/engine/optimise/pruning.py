"""The best fit under variational Bayes: EM's best, less the clusters that do not earn their keep.

A surplus cluster can take thousands of steps to fade, so each is taken out on trial.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ...core.progress import checkpoint, stage
from ..fit.algorithms import SOFT_EM
from ..fit.batch import Batch, optimum
from ..fit.problem import DEFAULT_TOLERANCE, Problem
from ..model.mixture import Mixture
from .numbering import numbered
from .single_k import find_best

_TRIAL = 30, 1e-5  # steps and tolerance
_WORTHWHILE = 0.01  # nats


def best_posterior(problem: Problem, clusters: int, rng: Generator, noise: str) -> Mixture:
    with stage(0, 2):
        start = find_best(replace(problem, algorithm=SOFT_EM), clusters, rng, noise)
    leader = optimum(problem, start, *_TRIAL)
    with stage(1, 2):
        for _ in range(3):
            first = leader
            for tried, cluster in enumerate(np.argsort(leader.priors[0]).tolist()):
                checkpoint(tried / clusters)
                leader = _without(leader, cluster)
            if leader is first:
                break
    return numbered(leader.converge(1000, DEFAULT_TOLERANCE / 10).mixture(), problem.points)


def _without(leader: Batch, cluster: int) -> Batch:
    """The fit that is left when this cluster gives up its points, if that is the better one."""
    sizes = leader.sizes[0].copy()
    if not 0 < sizes[cluster] < sizes.sum():
        return leader
    sizes[cluster] = 0
    trial = optimum(leader.problem, leader.mixture().replace(priors=sizes / sizes.sum()), *_TRIAL)
    return trial if trial.costs[0] < leader.costs[0] - _WORTHWHILE else leader
