"""A run: one algorithm from one start, a step at a time, with its history."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .algorithms import ALGORITHMS, LIKELIHOOD
from .arrays import Floats
from .errors import InputError, counted, look_up
from .history import Checkpoints
from .kernels.e_step import SufficientStatistics
from .kernels.threads import serial_blas
from .model.covariance import COVARIANCE_MODELS
from .model.mixture import Mixture
from .points import Points
from .problem import Problem

DEFAULT_TOLERANCE = 1e-8
DEFAULT_MAX_ITERATIONS = 10_000


@dataclass(frozen=True, slots=True)
class Record:
    """What the attribution at one iteration came to."""

    sizes: Floats
    changed: int
    converged: bool


class Run:
    """Iteration 0 is the start, attributed. A step re-estimates, attributes and evaluates.

    One thread may step while others read past iterations. A cancelled step changes nothing.
    """

    def __init__(
        self,
        data: ArrayLike | Points,
        start: Mixture,
        algorithm: str = "em",
        *,
        covariance: str = "full",
        standardize: bool = False,
        tol: float = DEFAULT_TOLERANCE,
        max_iter: int = DEFAULT_MAX_ITERATIONS,
    ) -> None:
        points = data if isinstance(data, Points) else Points.from_rows(data)
        if not isinstance(start, Mixture):
            raise InputError("The start must be a Mixture(means, vars, priors).")
        if start.dimensions != points.dimensions:
            raise InputError(
                f"The start has {counted(start.dimensions, 'dimension')}, "
                f"but the data has {counted(points.dimensions, 'column')}."
            )
        points.distinct_rows(start.clusters)
        self.algorithm = look_up(ALGORITHMS, algorithm, "algorithm")
        covariance_model = look_up(COVARIANCE_MODELS, covariance, "covariance type")
        self.problem = Problem.on(points, self.algorithm, covariance_model, standardize)
        self.tol, self.max_iter = tol, max_iter
        self.start = self.problem.conform(start)
        self._checkpoints = Checkpoints(self.start)
        self._shaped = {0: self.start}
        self._likelihoods: dict[int, float] = {}
        with np.errstate(over="ignore", invalid="ignore"):
            self._statistics = self.problem.attribute(self.start)
        if not math.isfinite(self._statistics.sums.cost):
            raise InputError("The start is too far from the data, or its vars are too small.")
        self.history = [self._criterion(self._statistics)]
        # The mixture log-likelihood from iteration 0, as far as it is known.
        self.likelihood_curve = self.history if self.algorithm.objective is LIKELIHOOD else []
        self.records = [Record(self._statistics.sums.sizes, 0, False)]

    @property
    def iteration(self) -> int:
        return len(self.records) - 1

    @property
    def converged(self) -> bool:
        return self.records[-1].converged

    @property
    def finished(self) -> bool:
        return self.converged or self.iteration >= self.max_iter

    @property
    def mixture(self) -> Mixture:
        return self.mixture_at(self.iteration)

    def step(self) -> None:
        """One more iteration, whether or not the run has converged."""
        with serial_blas:
            mixture = self._successor(
                self.iteration, self.working_mixture(self.iteration), self._statistics
            )
            statistics = self.problem.attribute(mixture)
        changed = int(np.count_nonzero(statistics.labels != self._statistics.labels))
        gain = (
            self._statistics.sums.cost - statistics.sums.cost
        ) / self.problem.points.total_weight
        converged = self.algorithm.stop.met(changed, gain, self.tol)
        self._statistics = statistics
        self._checkpoints.append(mixture)
        self.history.append(self._criterion(statistics))
        # Appended last: this is what makes the iteration visible to other threads.
        self.records.append(Record(statistics.sums.sizes, changed, converged))

    def converge(self) -> None:
        """Step until the stopping rule is met or `max_iter` is reached."""
        with serial_blas:
            while not self.finished:
                self.step()

    def working_mixture(self, iteration: int) -> Mixture:
        """All that the attribution needs. Under K-means its vars may be out of date."""
        reached, mixture = self._checkpoints.at_or_before(iteration)
        for past in range(reached, iteration):
            mixture = self._successor(past, mixture, self.problem.attribute(mixture))
        return mixture

    def mixture_at(self, iteration: int) -> Mixture:
        """The whole model. K-means pays for its vars here, when they are asked for."""
        if self.algorithm.uses_shapes or iteration == 0:
            return self.working_mixture(iteration)
        mixture = self._shaped.get(iteration)
        if mixture is None:
            lean = self.working_mixture(iteration)
            shapes = self.problem.with_shapes(self.working_mixture(iteration - 1))
            mixture = Mixture.unchecked(lean.means, shapes.vars, lean.priors, shapes.regularized)
            self._shaped = {iteration: mixture}
        return mixture

    def trail(self, iteration: int, most: int) -> Floats:
        return self._checkpoints.trail(iteration, most)

    def log_likelihood(self, iteration: int) -> float:
        """The mixture log-likelihood, which costs the hard algorithms a pass the first time."""
        known = self.known_log_likelihood(iteration)
        if known is None:
            known = self.problem.log_likelihood(self.mixture_at(iteration))
            self._likelihoods[iteration] = known
        return known

    def extend_likelihood_curve(self, until: int) -> None:
        for iteration in range(len(self.likelihood_curve), until + 1):
            # A slice, not append: another thread may be extending the curve too.
            self.likelihood_curve[iteration : iteration + 1] = [self.log_likelihood(iteration)]

    def known_log_likelihood(self, iteration: int) -> float | None:
        if iteration < len(self.likelihood_curve):
            return self.likelihood_curve[iteration]
        return self._likelihoods.get(iteration)

    def _successor(
        self, iteration: int, mixture: Mixture, statistics: SufficientStatistics
    ) -> Mixture:
        just_emptied = (statistics.sums.sizes == 0) & ~mixture.empty
        if not self.algorithm.uses_shapes and just_emptied.any():
            mixture = self.mixture_at(iteration)  # an emptied cluster keeps its true last shape
        return self.problem.reestimate(mixture, statistics)

    def _criterion(self, statistics: SufficientStatistics) -> float:
        return self.algorithm.objective.sign * statistics.sums.cost
