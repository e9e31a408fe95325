"""The loop that steps to a fixed point, and a quicker step for when only the end matters."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .model.covariance import variances
from .model.mixture import Mixture, positive_definite
from .problem import Iterate, Problem

DEFAULT_TOLERANCE = 1e-8
DEFAULT_MAX_ITERATIONS = 10_000


@dataclass(frozen=True)
class Fit:
    mixture: Mixture
    cost: float


def converge(
    problem: Problem, last: Iterate, step: Callable[[Iterate], Iterate], steps: int, tol: float
) -> Iterate:
    for _ in range(steps):
        last = step(last)
        if problem.algorithm.stop.met(last.changed, last.gain, tol):
            break
    return last


def optimum(problem: Problem, start: Mixture, steps: int, tol: float) -> Fit:
    """Where up to `steps` iterations lead, by any path."""
    step = _Squarem(problem, start) if problem.algorithm.soft else problem.step
    last = converge(problem, problem.begin(start), step, steps, tol)
    return Fit(last.mixture, last.statistics.sums.cost)


class _Squarem:
    """A step that, every third time, extrapolates along the path."""

    def __init__(self, problem: Problem, start: Mixture) -> None:
        self._problem, self._path, self._longest = problem, [start], 4.0

    def __call__(self, last: Iterate) -> Iterate:
        if len(self._path) < 2:
            last = self._problem.step(last)
            self._path.append(last.mixture)
            return last
        path, self._path = [*self._path, self._problem.m_step(last.mixture, last.statistics)], []
        last, self._longest = _extrapolated(self._problem, path, last, self._longest)
        return last


def _extrapolated(
    problem: Problem, path: list[Mixture], to_beat: Iterate, longest: float
) -> tuple[Iterate, float]:
    """Squared extrapolation from three successive iterations, kept only if it gains."""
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
            leapt = problem.begin(
                last.replace(means=means, vars=vars, priors=priors / priors.sum())
            )
            if leapt.statistics.sums.cost < to_beat.statistics.sums.cost:
                return leapt, longest * 2 if stride == longest else longest
        longest = max(2.0, stride / 2)
    return problem.begin(last), longest
