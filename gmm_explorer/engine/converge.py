"""Iterating to a fixed point when only the end matters, not the path."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .kernels.e_step import SufficientStatistics
from .model.covariance import variances
from .model.mixture import Mixture, positive_definite
from .problem import Problem


@dataclass(frozen=True)
class Fit:
    mixture: Mixture
    cost: float


def converge(problem: Problem, mixture: Mixture, steps: int, tolerance: float) -> Fit:
    """Up to `steps` iterations. Soft EM leaps ahead along its path where that helps."""
    statistics = problem.attribute(mixture)
    path = [mixture]
    longest_leap = 4.0
    for _ in range(steps):
        before = statistics
        mixture = problem.reestimate(mixture, statistics)
        path.append(mixture)
        if len(path) == 3 and problem.algorithm.soft:
            mixture, statistics, longest_leap = _squarem(problem, path, before, longest_leap)
            path = []  # the next plain step damps what the leap stirred up
            continue
        path = path[-2:]
        statistics = problem.attribute(mixture)
        gain = (before.sums.cost - statistics.sums.cost) / problem.points.total_weight
        changed = int(np.count_nonzero(statistics.labels != before.labels))
        if problem.algorithm.stop.met(changed, gain, tolerance):
            break
    return Fit(mixture, statistics.sums.cost)


def _squarem(
    problem: Problem, path: list[Mixture], to_beat: SufficientStatistics, longest: float
) -> tuple[Mixture, SufficientStatistics, float]:
    """Squared extrapolation (SQUAREM) from three successive iterations, kept only if it gains."""
    last = path[-1]
    deviations = np.sqrt(variances(last.vars))
    units = (deviations, deviations[:, :, None] * deviations[:, None, :], np.ones(1))
    origins, speeds, bends = [], [], []
    for first, second, third in zip(*((m.means, m.vars, m.priors) for m in path), strict=True):
        origins.append(first)
        speeds.append(second - first)
        bends.append((third - second) - (second - first))

    def length(parts: list[Floats]) -> float:
        return float(np.sqrt(sum(((p / u) ** 2).sum() for p, u in zip(parts, units, strict=True))))

    stride = min(length(speeds) / max(length(bends), 1e-300), longest)
    if stride > 1.5:
        means, vars, priors = (
            origin + 2 * stride * speed + stride**2 * bend
            for origin, speed, bend in zip(origins, speeds, bends, strict=True)
        )
        # A leap that shrinks a cluster this much is heading for a collapse, not an optimum.
        if (priors >= last.priors / 4).all() and positive_definite(vars - last.vars / 4):
            leapt = Mixture.unchecked(means, vars, priors / priors.sum(), last.regularized)
            statistics = problem.attribute(leapt)
            if statistics.sums.cost < to_beat.sums.cost:
                return leapt, statistics, longest * 2 if stride == longest else longest
        longest = max(2.0, stride / 2)
    return last, problem.attribute(last), longest
