"""The search for the best fit: short runs, then split-and-merge moves until none helps."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ..algorithms import SOFT_EM
from ..arrays import Integers, Mask
from ..kernels.threads import serial_blas
from ..model.mixture import Mixture, positive_definite
from ..problem import DEFAULT_MAX_ITERATIONS, DEFAULT_TOLERANCE, Problem
from ..progress import checkpoint, stage
from ..starts import kmeans_result, random_sample
from .leave_one_out import leave_one_out
from .numbering import numbered
from .split_merge import SPLITTERS, Splitter, merge, split
from .standing import flimsy

_SHORT_RUNS = 12  # at most; they end when three agree on the best
_SHORT_STEPS = 15
_STEPS = 150
_TOLERANCE = 1e-6
# The search ends when failed moves add up to its patience. A move that leads back to the same
# optimum says more than one that finds yet another, so it counts for more.
_PATIENCE, _CAME_BACK, _STRAYED = 18, 3, 1
_MOST_MOVES = 100
_SAMPLE = 20_000
_SLIVER = 1e-4  # least over greatest variance, in the shape of the typical cluster
_ISOLATED = 100.0  # column widths from every other mean


@dataclass(frozen=True)
class _Candidate:
    """Ranked by faults, then by cost."""

    mixture: Mixture
    faults: int
    cost: float

    @property
    def rank(self) -> tuple[int, float]:
        return self.faults, self.cost


def find_best(problem: Problem, clusters: int, rng: Generator) -> Mixture:
    points = problem.points
    size = max(_SAMPLE, 30 * clusters * (points.dimensions + 1))
    sample = problem
    if points.count > 1.5 * size:
        sample = replace(problem, points=random_sample(points, size, clusters, rng))
    with serial_blas:
        if clusters == 1:
            return problem.estimate(problem.around(points.mean[None].copy()))
        with stage(0, 2):
            found = _search(sample, clusters, rng)
        with stage(1, 2):
            if sample is not problem:
                found += _search_again_with_strays(problem, found[-1].mixture, size, rng)
            return numbered(_finish(problem, found), points)


def _search(problem: Problem, clusters: int, rng: Generator) -> list[_Candidate]:
    """Candidates from worst to best."""
    short_runs = []
    for attempt in range(_SHORT_RUNS):
        checkpoint(0.2 * attempt / _SHORT_RUNS)
        seeding = problem
        if problem.algorithm.objective.is_likelihood:
            scales = (problem.points.widths, problem.points.deviations)
            seeding = replace(problem, scale=scales[attempt % 2])
        start = problem.conform(kmeans_result(seeding, clusters, rng, steps=5))
        short_runs.append(_relax(problem, start, _SHORT_STEPS))
        best = min(short_runs, key=lambda candidate: candidate.rank)
        if sum(abs(run.cost - best.cost) < 100 * _margin(problem, best) for run in short_runs) > 2:
            break
    if problem.algorithm.objective.is_likelihood and not problem.algorithm.soft:
        # Hard attribution sticks at small optima that soft attribution slides past.
        with stage(0, 2):
            soft = _search(replace(problem, algorithm=SOFT_EM), clusters, rng)[-1]
        short_runs.append(_relax(problem, soft.mixture, _STEPS))
    short_runs.sort(key=lambda candidate: candidate.rank, reverse=True)
    leader = _relax(problem, short_runs.pop().mixture, _STEPS)
    patience = _patience(problem, leader.mixture)
    return short_runs + _improve(problem, leader, rng, lambda candidate: candidate, patience)


def _patience(problem: Problem, mixture: Mixture) -> int:
    """Many clusters that overlap have many optima of nearly the same height."""
    sample = problem.points.values[:, problem.points.spread_rows(1000)]
    doubt = 1 - problem.classifier(mixture).attribute(sample).responsibilities.max(axis=0).mean()
    return round(_PATIENCE * min(1 + 3 * doubt * max(0, mixture.clusters - 7), 4))


def _improve(
    problem: Problem,
    leader: _Candidate,
    rng: Generator,
    confirm: Callable[[_Candidate], _Candidate],
    patience: int,
) -> list[_Candidate]:
    """Each leader in turn. `confirm` gives the standing by which a challenger is judged."""
    leaders = [confirm(leader)]
    failures = 0
    for move in range(_MOST_MOVES):
        checkpoint(0.2 + 0.8 * move / (move + (patience - failures) / 2))
        splitter = SPLITTERS[move % len(SPLITTERS)]
        everywhere = move // len(SPLITTERS) % 2 == 0
        moved = _split_and_merge(problem, leaders[-1].mixture, splitter, everywhere, rng)
        best, margin = leaders[-1], _margin(problem, leaders[-1])
        challenger = _relax(problem, moved, _STEPS)
        if problem.algorithm.soft and margin < abs(challenger.cost - best.cost) < 60 * margin:
            # Where clusters overlap much, a close call is decided by the slow end of the climb.
            challenger = _relax(problem, challenger.mixture, _STEPS, _TOLERANCE / 30)
        challenger = confirm(challenger)
        failures += _CAME_BACK if abs(challenger.cost - best.cost) < 4 * margin else _STRAYED
        if challenger.rank < (best.faults, best.cost - margin):
            failures = 0
        if challenger.rank < best.rank:
            leaders.append(challenger)
        if failures >= patience:
            break
    return leaders


def _margin(problem: Problem, best: _Candidate) -> float:
    """A difference of cost that is too small to matter."""
    return 1e-5 * (
        problem.points.total_weight if problem.algorithm.objective.is_likelihood else best.cost
    )


def _split_and_merge(
    problem: Problem, mixture: Mixture, splitter: Splitter, everywhere: bool, rng: Generator
) -> Mixture:
    clusters = mixture.clusters
    chosen = rng.permutation(clusters) < (clusters if everywhere else math.ceil(clusters / 2))
    grown = problem.estimate(split(problem, mixture, chosen, splitter, rng))
    grown = _relax(problem, grown, _SHORT_STEPS).mixture
    while (excess := grown.clusters - clusters) > 0:
        faults = _faults(problem, grown)
        if faults.max() > faults.min():
            worst = np.argsort(-faults, kind="stable")[: min(excess, (faults > faults.min()).sum())]
            grown = grown.keeping(~np.isin(np.arange(grown.clusters), worst))
        else:
            grown = merge(problem, grown, math.ceil(excess / 2))
        grown = problem.estimate(grown)
    return leave_one_out(problem, grown, rng)


def _relax(
    problem: Problem, start: Mixture, steps: int, tolerance: float = _TOLERANCE
) -> _Candidate:
    fit = problem.optimum(start, steps, tolerance)
    mixture = fit.mixture()
    if not problem.algorithm.m_step.updates_vars:
        mixture = problem.estimate(mixture)
    return _judge(problem, mixture, float(fit.costs[0]))


def _judge(problem: Problem, mixture: Mixture, cost: float) -> _Candidate:
    """A cluster of very few points fits them by chance, so it must earn its BIC price."""
    count = problem.points.total_weight
    if problem.algorithm.objective.is_likelihood and not problem.covariance_model.shared:
        few = mixture.priors * count < 2 * (mixture.dimensions + 1)
        if few.any():
            few &= ~_isolated(problem, mixture)
        price = (
            (problem.covariance_model.free_parameters(1, mixture.dimensions) + 1)
            * math.log(count)
            / 2
        )
        cost += price * int(few.sum())
    return _Candidate(mixture, int(_faults(problem, mixture).sum()), cost)


def _faults(problem: Problem, mixture: Mixture) -> Integers:
    """How degenerate each cluster is. A collapse gains K-means nothing, so there it is no fault."""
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
        typical := np.tensordot(mixture.priors, mixture.vars, 1)
    ):
        whitener = np.linalg.inv(np.linalg.cholesky(typical))
        spreads = np.linalg.eigvalsh(whitener @ mixture.vars[slivers] @ whitener.T)
        slivers[slivers.copy()] = spreads[:, 0] < _SLIVER * spreads[:, -1]
    return slivers


def _isolated(problem: Problem, mixture: Mixture) -> Mask:
    """Clusters on wild outliers. Any healthy cluster that took those in would be ruined."""
    scaled = mixture.means / problem.points.widths
    gaps = np.array([np.abs(scaled - mean).max(axis=1) for mean in scaled])
    np.fill_diagonal(gaps, np.inf)
    return np.asarray(gaps.min(axis=1) > _ISOLATED)


def _search_again_with_strays(
    problem: Problem, mixture: Mixture, size: int, rng: Generator
) -> list[_Candidate]:
    """Small groups that the sample missed are among the points that the model explains worst.

    Those join a fresh sample at their true weight, and moves are judged on all the data.
    """
    points = problem.points
    strays = _worst_explained(problem, mixture, size // 10)
    others = np.setdiff1d(rng.integers(points.count, size=size), strays)
    weight = (points.count - len(strays)) / len(others)
    weights = np.concatenate([np.ones(len(strays)), np.full(len(others), weight)])
    sample = replace(problem, points=points.take(np.concatenate([strays, others]), weights))

    def on_all_data(candidate: _Candidate) -> _Candidate:
        return _relax(problem, candidate.mixture, 2)

    leader = _relax(sample, mixture, _STEPS)
    return _improve(sample, leader, rng, on_all_data, _CAME_BACK * len(SPLITTERS))


def _worst_explained(problem: Problem, mixture: Mixture, count: int) -> Integers:
    rows, costs = np.empty(0, np.intp), np.empty(0)
    bar = -np.inf
    for part, block in problem.classifier(mixture).attribute_blocks(problem.points.values):
        above = np.flatnonzero(block.costs > bar)
        rows, costs = np.append(rows, above + part.start), np.append(costs, block.costs[above])
        if len(rows) > count:
            worst = np.argpartition(costs, -count)[-count:]
            rows, costs, bar = rows[worst], costs[worst], costs[worst].min()
    return np.sort(rows)


def _finish(problem: Problem, found: list[_Candidate]) -> Mixture:
    """Converge the best on all the data. Should it collapse on the way, try the next."""
    finished: list[_Candidate] = []
    for candidate in reversed(found):
        if finished and min(done.faults for done in finished) <= candidate.faults:
            continue
        finished.append(
            _relax(problem, candidate.mixture, DEFAULT_MAX_ITERATIONS, DEFAULT_TOLERANCE / 10)
        )
    return min(finished, key=lambda candidate: candidate.rank).mixture
