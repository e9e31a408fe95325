"""A run: one algorithm from one start, a step at a time, with its history."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.limits import MAX_CLUSTERS, check_limit
from ...core.threads import serial_blas
from ...core.wording import counted
from ..data.dataset import Dataset
from ..data.points import Points
from ..fit import starts
from ..fit.algorithms import LIKELIHOOD, Algorithm
from ..fit.completion import check_classes
from ..fit.iterate import Iterate
from ..fit.labelling import spread_over_gaps
from ..fit.problem import Problem
from ..model.mixture import Mixture
from ..optimise.noise import as_set
from .config import FitConfig
from .given_start import GivenStart
from .history import Checkpoints, History, Record
from .start_methods import STARTS

_SETTLED, _DRIFTING = 1e-11, 1e-6  # of the criterion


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
        options.pop("clusters", None)
        points.distinct_rows(start.clusters)
        options.setdefault("init", GivenStart.at(start))
        self.config = FitConfig(start.clusters, algorithm, **options)
        problem = self.config.problem(points)
        start = problem.conform(as_set(problem, self.config.noise, start))
        self.problem = problem.anchored(start)
        first = self.problem.begin(start)
        if not abs(first.cost) < 1e290:
            raise InputError("The start is too far from the data, or its vars are too small.")
        records = [Record(first.sizes, 0, 0.0)]
        self.past = History(
            Checkpoints([start], start),
            [self.algorithm.objective.sign * first.cost],
            records,
            first,
        )

    @classmethod
    def resumed(cls, points: Points, config: FitConfig, past: History) -> "Run":
        run = cls.__new__(cls)
        run.config, run.past = config, past
        run.problem = config.problem(points).anchored(run.start)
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
        if self.problem.points.incomplete and not self.algorithm.soft:
            # The estimates of the gaps move on after the last point has changed its cluster.
            gained = record.gain * self.problem.points.total_weight
            # A cluster that lies wholly beyond a limit drifts away for ever, with ever less gain.
            least = _SETTLED if self.problem.points.cells.limits is None else _DRIFTING
            if gained > least * abs(self.history[iteration]):
                return False
        return iteration > 0 and self.algorithm.stop.met(
            record.changed, record.gain, self.config.tol
        )

    def step(self) -> None:
        """One more iteration, whether or not the run has converged."""
        last = self.past.last or self.problem.begin(self.past.checkpoints.newest)
        last = self._successor(self.iteration, last)
        self.past.append(last, self.algorithm.objective.sign)

    def converge(self, until: int | None = None) -> None:
        """Step until the stopping rule is met, or up to iteration `until` if that comes first."""
        while not self.finished and (until is None or self.iteration < until):
            self.step()

    def halfway(self, iteration: int) -> float:
        """The objective after this iteration's M step: of its model, with the attribution before.

        For soft EM that is the lower bound. Where it was not kept, it costs a step.
        """
        record = self.past.records[iteration]
        if math.isnan(record.halfway):
            before = self.problem.begin(self.working_mixture(iteration - 1))
            value = self.algorithm.objective.sign * self.problem.step(before).halfway
            record = self.past.records[iteration] = replace(record, halfway=value)
        return record.halfway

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
        if self.algorithm.e_step.gaussian or iteration == 0:
            return self.working_mixture(iteration)
        mixture = self.past.shaped.get(iteration)
        if mixture is None:
            lean = self.working_mixture(iteration)
            shapes = self.problem.estimate(self.working_mixture(iteration - 1))
            mixture = shapes.replace(means=lean.means, priors=lean.priors)
            mixture = spread_over_gaps(mixture, self.problem.classifier(lean), self.problem.points)
            self.past.shaped = {iteration: mixture}
        return mixture

    def ended_by_chance(self, iteration: int) -> bool:
        """Whether it has converged here, from a start that no search vouches for.

        Under a prior, a cluster that ends without points is no mishap.
        """
        unvouched = self.config.init != "best" and not self.algorithm.concentration
        return unvouched and self.converged_at(iteration)

    def posterior(self, iteration: int) -> Iterate:
        mixture, last = self.mixture_at(iteration), self.past.last
        known = self.algorithm.objective is LIKELIHOOD and last and last.mixture is mixture
        return last if known and last else self.problem.posterior(mixture)

    def log_likelihood(self, iteration: int) -> float:
        """The mixture log-likelihood, which costs the hard algorithms a pass the first time."""
        known = self.known_log_likelihood(iteration)
        if known is None:
            known = -self.posterior(iteration).cost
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

    def _successor(self, iteration: int, last: Iterate) -> Iterate:
        if not self.algorithm.e_step.gaussian and (~last.mixture.empty & (last.sizes == 0)).any():
            last = self.problem.begin(self.mixture_at(iteration))  # so it keeps its true last shape
        return self.problem.step(last)


def build_run(dataset: Dataset, config: FitConfig) -> Run:
    """The command line, the Python API and the window all come through here."""
    problem = config.problem(dataset.points)
    with serial_blas:
        start = _make_start(dataset, config, problem)
    return Run(dataset.points, start, **vars(config))


def check_start(dataset: Dataset, config: FitConfig) -> None:
    """The refusals that need no kernel, and so can come before a window opens."""
    clusters = config.clusters
    if isinstance(config.init, GivenStart):
        clusters = config.init.on(dataset, _unit_clusters).clusters
    elif not config.random:
        if dataset.classes is None:
            raise InputError("Starting from the labels needs a label column.")
        clusters = len(dataset.classes.names)
        check_limit(clusters, MAX_CLUSTERS, f"classes in “{dataset.classes.column}”")
    if config.clusters not in (None, clusters):
        raise InputError(
            f"{config.clusters} clusters were asked for, but the start has {clusters}."
        )
    dataset.points.distinct_rows(clusters or 1)
    check_classes(dataset.points, clusters or MAX_CLUSTERS)


def _unit_clusters(means: Floats) -> Mixture:
    clusters, dimensions = means.shape
    vars, priors = np.tile(np.eye(dimensions), (clusters, 1, 1)), np.full(clusters, 1 / clusters)
    return Mixture.unchecked(means, vars, priors, np.zeros(clusters, np.intp))


def _make_start(dataset: Dataset, config: FitConfig, problem: Problem) -> Mixture:
    check_start(dataset, config)
    if isinstance(config.init, GivenStart):
        return config.init.on(dataset, problem.around)
    draw = STARTS[config.init].draw
    if draw is None:
        assert dataset.classes
        return starts.supervised(problem, dataset.classes)
    if config.clusters is None:
        raise InputError("This start needs a number of clusters.")
    return draw(problem, config.clusters, np.random.default_rng(config.seed), config.noise)
