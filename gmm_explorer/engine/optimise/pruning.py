"""The best fit under variational Bayes: EM's best, less the clusters that do not earn their keep.

A surplus cluster can take thousands of steps to fade, so each is taken out on trial.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ...core.progress import checkpoint, stage
from ..fit.algorithms import SOFT_EM
from ..fit.iterate import Iterate
from ..fit.problem import DEFAULT_TOLERANCE, Problem
from ..model.mixture import Mixture
from .numbering import numbered
from .single_k import find_best

_ROUNDS = 3
_TRIAL_STEPS, _LAST_STEPS = 30, 1000
_TRIAL_TOLERANCE = 1e-5
_WORTHWHILE = 0.01  # nats


def best_posterior(problem: Problem, clusters: int, rng: Generator, noise: str) -> Mixture:
    with stage(0, 2):
        start = find_best(replace(problem, algorithm=SOFT_EM), clusters, rng, noise)
    leader = _climbed(problem, problem.begin(start), _TRIAL_STEPS, _TRIAL_TOLERANCE)
    with stage(1, 2):
        for done in range(_ROUNDS):
            first = leader
            for tried, cluster in enumerate(np.argsort(leader.sizes).tolist()):
                checkpoint((done + tried / clusters) / _ROUNDS)
                leader = _without(problem, leader, cluster)
            if leader is first:
                break
        leader = _climbed(problem, leader, _LAST_STEPS, DEFAULT_TOLERANCE / 10)
    return numbered(leader.mixture, problem.points)


def _without(problem: Problem, leader: Iterate, cluster: int) -> Iterate:
    """The fit that is left when this cluster gives up its points, if that is the better one."""
    sizes = leader.sizes
    if not 0 < sizes[cluster] < sizes.sum():
        return leader
    sizes[cluster] = 0
    trial = problem.step(problem.begin(leader.mixture.replace(priors=sizes / sizes.sum())))
    trial = _climbed(problem, trial, _TRIAL_STEPS, _TRIAL_TOLERANCE)
    return trial if trial.cost < leader.cost - _WORTHWHILE else leader


def _climbed(problem: Problem, last: Iterate, steps: int, tol: float) -> Iterate:
    for _ in range(steps):
        last = problem.step(last)
        if last.gain < tol:
            break
    return last
