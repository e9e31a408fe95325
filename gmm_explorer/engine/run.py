"""A run: one algorithm from one start, a step at a time, with its history."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import starts
from .algorithms import LIKELIHOOD, Algorithm
from .config import FitConfig
from .converge import converge
from .dataset import Dataset
from .errors import InputError, counted
from .given import GivenStart
from .history import Checkpoints, History, Record
from .kernels.threads import serial_blas
from .model.mixture import Mixture
from .points import Points
from .problem import Iterate, Problem
from .start_methods import STARTS


class Run:
    """Iteration 0 is the start, attributed. A step re-estimates, attributes and evaluates.

    The iterations follow from the data, the model and the start alone, so `past` is a cache that
    runs with other stopping rules share. A cancelled step changes nothing.
    """

    config: FitConfig
    problem: Problem
    past: History

    def __init__(
        self, data: ArrayLike | Points, start: Mixture, algorithm: str = "em", **options: Any
    ) -> None:
        points = data if isinstance(data, Points) else Points.from_rows(data)
        if not isinstance(start, Mixture):
            raise InputError("The start must be a Mixture(means, vars, priors).")
        if start.dimensions != points.dimensions:
            raise InputError(
                f"The start has {counted(start.dimensions, 'dimension')}, "
                f"but the data has {counted(points.dimensions, 'column')}."
            )
        if (asked := options.pop("clusters", None)) not in (None, start.clusters):
            raise InputError(
                f"{asked} clusters were asked for, but the start has {start.clusters}."
            )
        points.distinct_rows(start.clusters)
        options.setdefault("init", GivenStart.at(start))
        self.config = FitConfig(start.clusters, algorithm, **options)
        self.problem = self.config.problem(points)
        start = self.problem.conform(start)
        with np.errstate(over="ignore", invalid="ignore"):
            first = self.problem.begin(start)
        sums = first.statistics.sums
        if not math.isfinite(sums.cost):
            raise InputError("The start is too far from the data, or its vars are too small.")
        records = [Record(sums.sizes, 0, 0.0)]
        self.past = History(Checkpoints([start], start), [self._value(first)], records, first)

    @classmethod
    def resumed(cls, points: Points, config: FitConfig, past: History) -> "Run":
        run = cls.__new__(cls)
        run.config, run.problem, run.past = config, config.problem(points), past
        return run

    def stopping_at(self, **rule: Any) -> "Run":
        """The same iterations under another `tol` or `max_iter`."""
        return Run.resumed(self.problem.points, replace(self.config, **rule), self.past)

    @property
    def algorithm(self) -> Algorithm:
        return self.problem.algorithm

    @property
    def start(self) -> Mixture:
        return self.past.checkpoints.kept[0]

    @property
    def iteration(self) -> int:
        return self.past.checkpoints.iteration

    @property
    def history(self) -> list[float]:
        return self.past.values

    @property
    def likelihood_curve(self) -> list[float]:
        """The mixture log-likelihood from iteration 0, as far as it is known."""
        own = self.algorithm.objective is LIKELIHOOD
        return self.history if own else self.past.likelihood_curve

    @property
    def converged(self) -> bool:
        return self.converged_at(self.iteration)

    @property
    def finished(self) -> bool:
        return self.converged or self.iteration >= self.config.max_iter

    @property
    def mixture(self) -> Mixture:
        return self.mixture_at(self.iteration)

    def converged_at(self, iteration: int) -> bool:
        record = self.past.records[iteration]
        return iteration > 0 and self.algorithm.stop.met(
            record.changed, record.gain, self.config.tol
        )

    def step(self) -> None:
        """One more iteration, whether or not the run has converged."""
        with serial_blas:
            self._step(self._last())

    def converge(self, until: int | None = None) -> None:
        """Step until the stopping rule is met, or up to iteration `until` if that comes first."""
        limit = self.config.max_iter if until is None else min(until, self.config.max_iter)
        if not self.converged and self.iteration < limit:
            with serial_blas:
                steps = limit - self.iteration
                converge(self.problem, self._last(), self._step, steps, self.config.tol)

    def working_mixture(self, iteration: int) -> Mixture:
        """All that the attribution needs. Under K-means its vars may be out of date."""
        reached, mixture = self.past.checkpoints.at_or_before(iteration)
        if reached == iteration:
            return mixture
        last = self.problem.begin(mixture)
        for past in range(reached, iteration):
            last = self._successor(past, last)
        return last.mixture

    def mixture_at(self, iteration: int) -> Mixture:
        """The whole model. K-means pays for its vars here, when they are asked for."""
        if self.algorithm.m_step.updates_vars or iteration == 0:
            return self.working_mixture(iteration)
        mixture = self.past.shaped.get(iteration)
        if mixture is None:
            lean = self.working_mixture(iteration)
            shapes = self.problem.with_shapes(self.working_mixture(iteration - 1))
            mixture = shapes.replace(means=lean.means, priors=lean.priors)
            self.past.shaped = {iteration: mixture}
        return mixture

    def log_likelihood(self, iteration: int) -> float:
        """The mixture log-likelihood, which costs the hard algorithms a pass the first time."""
        known = self.known_log_likelihood(iteration)
        if known is None:
            known = self.problem.log_likelihood(self.mixture_at(iteration))
            self.past.likelihoods[iteration] = known
        return known

    def extend_likelihood_curve(self, until: int) -> None:
        for iteration in range(len(self.likelihood_curve), until + 1):
            # A slice, not append: another thread may be extending the curve too.
            self.likelihood_curve[iteration : iteration + 1] = [self.log_likelihood(iteration)]

    def known_log_likelihood(self, iteration: int) -> float | None:
        if iteration < len(self.likelihood_curve):
            return self.likelihood_curve[iteration]
        return self.past.likelihoods.get(iteration)

    def _last(self) -> Iterate:
        return self.past.last or self.problem.begin(self.past.checkpoints.newest)

    def _step(self, last: Iterate) -> Iterate:
        last = self._successor(self.iteration, last)
        self.past.append(last, self._value(last))
        return last

    def _successor(self, iteration: int, last: Iterate) -> Iterate:
        just_emptied = (last.statistics.sums.sizes == 0) & ~last.mixture.empty
        if not self.algorithm.m_step.updates_vars and just_emptied.any():
            last = replace(last, mixture=self.mixture_at(iteration))  # it keeps its true last shape
        return self.problem.step(last)

    def _value(self, iterate: Iterate) -> float:
        return self.algorithm.objective.sign * iterate.statistics.sums.cost


def build_run(dataset: Dataset, config: FitConfig, spares_outliers: bool = True) -> Run:
    """The command line, the Python API and the window all come through here."""
    problem = replace(config.problem(dataset.points), spares_outliers=spares_outliers)
    with serial_blas:
        start = _make_start(dataset, config, problem)
    return Run(dataset.points, start, **vars(config))


def _make_start(dataset: Dataset, config: FitConfig, problem: Problem) -> Mixture:
    if isinstance(config.init, GivenStart):
        return config.init.on(dataset, problem)
    draw = STARTS[config.init].draw
    if draw is None:
        if dataset.classes is None:
            raise InputError("Starting from the labels needs a label column (--label-column).")
        return starts.supervised(problem, dataset.classes)
    if config.clusters is None:
        raise InputError("Say how many clusters to fit: -k 3, or -k 1-9 to choose by BIC.")
    dataset.points.distinct_rows(config.clusters)
    return draw(problem, config.clusters, np.random.default_rng(config.seed))
