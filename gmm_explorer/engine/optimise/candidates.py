"""How the search for one model ranks the fits that it finds."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Integers, Mask
from ..fit.batch import Batch
from ..fit.problem import Problem
from ..model.mixture import Mixture, positive_definite
from .validity import flimsy

_SLIVER = 1e-4  # least over greatest variance, in the shape of the typical cluster
_ISOLATED = 100.0  # column widths from every other mean


@dataclass(frozen=True)
class Candidate:
    """Ranked by faults, then by cost."""

    fit: Batch
    mixture: Mixture
    faults: int
    cost: float

    def __lt__(self, other: "Candidate") -> bool:
        return (self.faults, self.cost) < (other.faults, other.cost)


def best_of(problem: Problem, fits: Batch) -> Candidate:
    """Judging is dear and can only lower a fit's rank, so it stops once none is left to win."""
    first, *others = np.argsort(fits.costs)
    best = _judged(problem, fits[[first]])
    for which in others:
        if best.faults or fits.costs[which] < best.cost:
            best = min(best, _judged(problem, fits[[which]]))
    return best


def _judged(problem: Problem, fit: Batch) -> Candidate:
    """A cluster of very few points fits them by chance, so it must earn its BIC price."""
    count, mixture, cost = problem.points.total_weight, fit.mixture(), float(fit.costs[0])
    model, few = problem.covariance_model, mixture.priors * count < 2 * (mixture.dimensions + 1)
    if few.any() and problem.algorithm.objective.is_likelihood and not model.shared:
        price = (model.free_parameters(1, mixture.dimensions) + 1) * math.log(count) / 2
        cost += price * int((few & ~_isolated(problem, mixture)).sum())
    return Candidate(fit, mixture, int(faults_of(problem, mixture).sum()), cost)


def faults_of(problem: Problem, mixture: Mixture) -> Integers:
    """How degenerate each cluster is. A collapse gains K-means nothing, so there it is none."""
    flat = np.zeros(mixture.clusters, bool)
    if problem.algorithm.objective.is_likelihood:
        flat = flimsy(problem, mixture.priors, mixture.regularized) | _slivers(problem, mixture)
    if flat.any():
        flat &= ~_isolated(problem, mixture)
    return np.where(mixture.empty, 2, flat)


def _slivers(problem: Problem, mixture: Mixture) -> Mask:
    """All but collapsed: a few points that happen to line up, as rounded values often do."""
    slivers = mixture.priors * problem.points.total_weight < 10 * (mixture.dimensions + 1)
    if slivers.any() and positive_definite(
        typical := np.einsum("k,kij->ij", mixture.priors, mixture.vars)
    ):
        whitener = np.linalg.inv(np.linalg.cholesky(typical))
        spreads = np.linalg.eigvalsh(whitener @ mixture.vars[slivers] @ whitener.T)
        slivers[slivers.copy()] = spreads[:, 0] < _SLIVER * spreads[:, -1]
    return slivers


def _isolated(problem: Problem, mixture: Mixture) -> Mask:
    """Clusters on wild outliers. Any healthy cluster that took those in would be ruined."""
    gaps = np.zeros((mixture.clusters, mixture.clusters))
    for column in (mixture.means / problem.points.widths).T:
        np.maximum(gaps, np.abs(column - column[:, None]), out=gaps)
    np.fill_diagonal(gaps, np.inf)
    return np.asarray(gaps.min(axis=1) > _ISOLATED)
