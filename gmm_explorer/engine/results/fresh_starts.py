"""Starts for the bootstrap that know nothing of the fit but its K and its model."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ...core.errors import InputError
from ...core.progress import checkpoint, stage
from ..data.points import Points
from ..fit import starts
from ..fit.batch import Batch
from ..fit.problem import Problem
from ..fit.views import View
from ..model.mixture import Mixture
from ..run.run import build_run
from .result import Outcome

_QUICK, _SEARCHED = 8, 4
_SAMPLE, _ROWS_A_CLUSTER = 2000, 30
_TRIAL_STEPS, _TRIAL_TOLERANCE = 40, 1e-5
_AS_GOOD = 0.005  # of the criterion, for each row


def fresh_starts(outcome: Outcome, rng: Generator) -> Batch:
    """They are made on draws of the rows. They are K-means results where those mostly lead
    to as good a fit. Elsewhere they would blame the clusters for a weak start, so a search is made.
    """
    problem, fit = outcome.run.problem, outcome.run.mixture_at(outcome.iteration)
    points = problem.points.inliers if fit.noise else problem.points.plain
    halves = (
        _from_kmeans(problem, _draw(points, fit.clusters, rng), fit, scale_free, rng)
        for scale_free in (False, True)
    )
    quick = [start for pair in zip(*halves, strict=True) for start in pair]
    if outcome.run.config.init != "best" and not problem.algorithm.soft:
        return Batch.of(problem, quick)
    trial = replace(problem, points=starts.random_sample(problem.points, _SAMPLE, 1, rng))
    costs = (
        Batch.of(problem, [fit, *quick]).on(trial).converge(_TRIAL_STEPS, _TRIAL_TOLERANCE).costs
    )
    if np.median(costs[1:]) <= costs[0] + _AS_GOOD * trial.points.total_weight:
        return Batch.of(problem, quick)
    searched = []
    for _ in range(_SEARCHED):
        checkpoint()
        dataset = replace(outcome.dataset, points=_draw(points, fit.clusters, rng), classes=None)
        config = replace(outcome.run.config, clusters=fit.clusters, init="best")
        # Without noise of its own, the search would spend a cluster on the scattered rows.
        config = replace(config, noise="on" if fit.noise else "off", seed=int(rng.integers(2**31)))
        with suppress(InputError), stage(0, 1000):  # a draw may lack a held class
            searched.append(build_run(dataset, config).start.replace(noise=fit.noise))
    return Batch.of(problem, [*quick[:_SEARCHED], *searched])


def _draw(points: Points, clusters: int, rng: Generator) -> Points:
    size = min(points.count, max(_SAMPLE, _ROWS_A_CLUSTER * clusters))
    rows = np.unique(rng.integers(points.count, size=size))
    return points.take(np.union1d(rows, points.distinct_rows_up_to(clusters)))


def _from_kmeans(
    problem: Problem, sample: Points, fit: Mixture, scale_free: bool, rng: Generator
) -> list[Mixture]:
    plain = replace(problem, points=sample, anchor=None)
    view = View.scaled(plain, "deviations" * (scale_free and problem.algorithm.e_step.gaussian))
    seeds = [starts.spread_seeds(view.kmeans, fit.clusters, rng) for _ in range(_QUICK // 2)]
    return [
        plain.shaped(means, scatters, sizes / sizes.sum()).replace(noise=fit.noise)
        for sizes, means, scatters in zip(*view.moments(seeds, 3), strict=True)
    ]
