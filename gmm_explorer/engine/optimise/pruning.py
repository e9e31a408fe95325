"""The best fit under variational Bayes: EM's best, less the clusters that do not earn their keep.

A surplus cluster can take thousands of steps to fade, so each is taken out on trial.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ...core.progress import checkpoint, stage
from ..fit.algorithms import SOFT_EM
from ..fit.batch import Batch, optimum
from ..fit.editing import inserted
from ..fit.problem import DEFAULT_TOLERANCE, Problem
from ..model.mixture import Mixture
from .numbering import numbered
from .single_k import find_best

_TRIAL = 30, 1e-5  # steps and tolerance
_FIRST_CLUSTERS, _SPARE = 7, 2
_WORTHWHILE = 0.01  # nats


def best_posterior(problem: Problem, clusters: int, rng: Generator, noise: str) -> Mixture:
    """EM is slowest with many surplus clusters, so their number is doubled only while needed."""
    found: list[Batch] = []
    tried = min(clusters, _FIRST_CLUSTERS)
    while True:
        with stage(len(found), len(found) + 2):
            start = find_best(replace(problem, algorithm=SOFT_EM), tried, rng, noise)
            for _ in range(clusters - tried):
                start = inserted(start, start.clusters, start.means[0], start.vars[0], 0.0)
            found.append(_pruned(optimum(problem, start, *_TRIAL)))
        if tried == clusters or (found[-1].sizes[0] >= 1).sum() <= tried - _SPARE:
            break
        tried = min(clusters, 2 * tried)
    leader = min(found, key=lambda fit: fit.costs[0])
    return numbered(leader.converge(1000, DEFAULT_TOLERANCE / 10).mixture(), problem.points)


def _pruned(leader: Batch) -> Batch:
    for _ in range(3):
        first = leader
        for cluster in np.argsort(leader.priors[0]).tolist():
            checkpoint()
            leader = _without(leader, cluster)
        if leader is first:
            break
    return leader


def _without(leader: Batch, cluster: int) -> Batch:
    """The fit that is left when this cluster gives up its points, if that is the better one."""
    sizes = leader.sizes[0].copy()
    if not 0 < sizes[cluster] < sizes.sum():
        return leader
    sizes[cluster] = 0
    trial = optimum(leader.problem, leader.mixture().replace(priors=sizes / sizes.sum()), *_TRIAL)
    return trial if trial.costs[0] < leader.costs[0] - _WORTHWHILE else leader
