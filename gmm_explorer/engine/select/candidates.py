"""The fits among which Find clusters chooses."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator
from propcache.api import cached_property

from ...core.arrays import Integers
from ..data.points import Points
from ..fit.algorithms import SOFT_EM
from ..fit.batch import Batch, Moments, optimum
from ..fit.classifier import Classifier
from ..fit.problem import Problem
from ..fit.views import View
from ..model.covariance import SHRUNK, CovarianceModel
from ..optimise.grid import Effort, Grid
from ..optimise.single_k import find_best
from ..optimise.validity import least_rows
from .criteria import NOISE_PARAMETERS

USUAL_MOST = 9  # clusters
ROWS_A_COLUMN = 10  # from which the rows alone settle a covariance
# They start each other from elsewhere, and all have a vote.
FAMILIES = (SHRUNK, CovarianceModel("EEE", shrunk=True), CovarianceModel("VVI", shrunk=True))
# Those that give answers. Where the vote is close, clusters keep their own shapes.
STANDING = {SHRUNK: 1.0, FAMILIES[1]: 0.95}
_VIEWS = View.scaled, partial(View.whitened, power=0.5), partial(View.whitened, power=1)
ROUGH, QUICK = Effort(_VIEWS, 2, 1e-4), Effort(_VIEWS[::2], 1, 1e-4)


@dataclass(frozen=True, eq=False)
class Candidate:
    fit: Batch
    model: CovarianceModel

    @property
    def k(self) -> int:
        return int(self.fit.fits.shape[2])

    @cached_property
    def parameters(self) -> int:
        noise = NOISE_PARAMETERS * self.fit.has_noise
        return self.fit.problem.points.free_parameters(self.k, self.model) + noise

    @cached_property
    def bic(self) -> float:
        rows = self.fit.problem.points.total_weight
        return float(2 * self.fit.costs[0] + self.parameters * np.log(rows))

    @property
    def aic(self) -> float:
        return float(2 * (self.fit.costs[0] + self.parameters))

    @property
    def icl(self) -> float:
        return self.bic + 2 * float(self.fit.runs["entropy"][0])

    @cached_property
    def labels(self) -> Integers:
        return self.fit.labels()

    @property
    def clustered(self) -> tuple[Points, Integers]:
        """The points that are no noise, and their labels."""
        kept = np.flatnonzero(self.labels < self.k)
        return self.fit.problem.points.take(kept), self.labels[kept]

    @property
    def all_win_rows(self) -> bool:
        """A cluster inside another may have a fair share of every row, and win hardly any."""
        points = self.fit.problem.points
        least = 1 if points.cells.classes else least_rows(points)
        return bool(np.bincount(self.labels, minlength=self.k).min() >= least)

    @cached_property
    def classifier(self) -> Classifier:
        return self.fit.problem.classifier(self.fit.mixture())

    def labels_of(self, points: Points) -> Integers:
        return self.labels if points is self.fit.problem.points else self.classifier.labels(points)


def sweep(
    points: Points,
    ks: range,
    rng: Generator,
    models: tuple[CovarianceModel, ...] = FAMILIES,
    effort: Effort = ROUGH,
) -> Grid:
    models = models if points.dimensions > 1 else models[: 1 + points.dimensions]
    grid = Grid(Problem.on(points, SOFT_EM, models[0]), models, rng, effort)
    grid.extend(ks)
    return grid


def best_at(points: Points, clusters: int, rng: Generator) -> Candidate:
    """For a K that was asked for, and that a sweep does not give."""
    problem = Problem.on(points, SOFT_EM, SHRUNK)
    return Candidate(optimum(problem, find_best(problem, clusters, rng), 0), SHRUNK)


def in_best_family(
    points: Points, start: Moments, steps: int, models: tuple[CovarianceModel, ...] = FAMILIES[:2]
) -> Candidate:
    """Whichever BIC prefers."""
    fits = (
        Candidate(
            Batch.from_moments(Problem.on(points, SOFT_EM, model), start).converge(steps), model
        )
        for model in models
    )
    return min(fits, key=lambda fit: fit.bic)


def valid_fits(grid: Grid) -> list[Candidate]:
    return [
        Candidate(replace(row.best[[at]], problem=problem), problem.covariance_model)
        for row in grid.rows.values()
        for at, problem in enumerate(grid.problems)
        if not row.faults[at]
    ]
