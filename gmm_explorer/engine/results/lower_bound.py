"""The log-likelihood and EM's lower bound on it, along the way that one M step takes.

An M step moves all parameters at once, so the top of the bound lies on no parameter's own axis.
Here all move together: position 0 is the model before the step, and 1 the model after it.
"""

from dataclasses import dataclass, replace

import numpy as np
from propcache.api import cached_property

from ...core.arrays import Floats
from ..fit.algorithms import LIKELIHOOD
from ..fit.problem import Problem
from ..model.mixture import Mixture
from ..run.snapshot import Snapshot

_MOST_WORK = 250_000  # points × clusters × columns, for some fifty passes at each step
_LEAST_SHARE = 1e-300


def has_bound(snapshot: Snapshot) -> bool:
    """Under soft EM on exact numbers, where the clusters are all that is hidden."""
    problem, mixture = snapshot.problem, snapshot.mixture
    points, cells = problem.points, problem.points.cells
    return (
        problem.algorithm.objective is LIKELIHOOD
        and all(part is None for part in (points.gaps, cells.codes, cells.limits, cells.variances))
        and 0 < points.count * mixture.means.size <= _MOST_WORK
    )


@dataclass(frozen=True, eq=False)
class Climb:
    problem: Problem
    old: Mixture
    new: Mixture

    @classmethod
    def at(cls, snapshot: Snapshot) -> "Climb":
        """The M step that has just been made, or else the one to come."""
        problem, mixture = snapshot.problem, snapshot.mixture
        if snapshot.attributed:
            return cls(problem, mixture, problem.step(problem.begin(mixture)).mixture)
        return cls(problem, snapshot.classifier.mixture, mixture)

    def mixture(self, position: float) -> Mixture:
        """Means move evenly. Priors and vars move by even ratios, so they stay positive."""
        old, new = self.old, self.new
        ratios, axes = self._stretches
        vars = (axes * np.exp((position * ratios).clip(-60, 60))[:, None]) @ axes.swapaxes(1, 2)
        noise = old.noise
        if noise and new.noise:
            shares = (np.array([n.prior, 1 - n.prior]) for n in (noise, new.noise))
            noise = replace(noise, prior=float(_between(position, *shares)[0]))
        return old.replace(
            means=old.means + position * (new.means - old.means),
            vars=vars,
            priors=_between(position, old.priors, new.priors),
            noise=noise,
        )

    def heights(self, positions: Floats) -> Floats:
        """Three rows: the log-likelihood, and the bounds from an E step at `old` and at `new`."""
        points = self.problem.points
        weights = np.ones(points.count) if points.weights is None else points.weights
        heights = np.empty((3, len(positions)))
        for column, position in zip(heights.T, positions, strict=True):
            joint = self._log_joint(self.mixture(position))
            column[0] = _log_sum(joint) @ weights
            column[1:] = [
                (shares * (joint - logs)).sum(axis=0) @ weights for shares, logs in self._e_steps
            ]
        return heights - self.problem.offset

    def _log_joint(self, mixture: Mixture) -> Floats:
        return -self.problem.classifier(mixture).costs(self.problem.points).clip(max=1e200)

    @cached_property
    def _e_steps(self) -> list[tuple[Floats, Floats]]:
        """The responsibilities and their logarithms, at each end."""
        logs = [joint - _log_sum(joint) for joint in map(self._log_joint, (self.old, self.new))]
        return [(np.exp(log), log) for log in logs]

    @cached_property
    def _stretches(self) -> tuple[Floats, Floats]:
        """The axes along which both vars are diagonal, with the log ratio of new to old on each."""
        roots = np.linalg.cholesky(self.old.vars)
        whitened = np.linalg.solve(roots, np.linalg.solve(roots, self.new.vars).swapaxes(1, 2))
        ratios, turns = np.linalg.eigh(whitened)
        return np.log(ratios.clip(min=_LEAST_SHARE)), roots @ turns


def _log_sum(logs: Floats) -> Floats:
    top = logs.max(axis=0)
    return np.asarray(top + np.log(np.exp(logs - top).sum(axis=0)))


def _between(position: float, *shares: Floats) -> Floats:
    old, new = np.log(np.maximum(shares, _LEAST_SHARE))
    logs = old + position * (new - old)
    return np.asarray(np.exp(logs - _log_sum(logs)))
