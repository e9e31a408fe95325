"""The search for the best fit: short runs, then split-and-merge moves until none helps."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ...core.arrays import Integers
from ...core.progress import checkpoint, stage
from ...core.threads import serial_blas
from ..fit.algorithms import KMEANS, SOFT_EM
from ..fit.batch import Batch, Moments
from ..fit.problem import DEFAULT_MAX_ITERATIONS, DEFAULT_TOLERANCE, Problem
from ..fit.starts import kmeans_moments, random_sample, spread_seeds
from ..kernels.passes import work_per_point
from ..model.mixture import Mixture
from .candidates import Candidate, best_of, faults_of
from .leave_one_out import LeaveOneOut
from .moves import SPLITTERS, Clusters, merged
from .noise import search_ground
from .numbering import numbered
from .quasi_newton import converged

_SHORT_ROUNDS = 3  # at most, of four runs each; they end when three runs agree on the best
_STUCK_STEPS, _SHORT_STEPS, _STEPS = 2, 12, 150
_SHORT_TOLERANCE, _TOLERANCE = 1e-4, 1e-6
# The search ends when failed moves add up to its patience. A move that leads back to the same
# optimum says more than one that finds yet another, so it counts for more. Where points stick,
# no move leads back, and the time is better spent on shoves.
_PATIENCE, _STUCK, _CAME_BACK, _STRAYED = 15, 8, 3, 1
_FEW_CLUSTERS = 7
_LEAST_MOVES, _MOST_MOVES, _MOVES_WORK = 10, 100, 4e8  # the last is moves × one pass's work
_LEAST_SHOVES, _MOST_SHOVES, _SHOVES_WORK = 5, 10, 2.5e6  # in a round, likewise
_SHOVE_ROUNDS = 8
_SAMPLE = 20_000
_EXACT_STEPS = 1000  # with the gaps, weights and noise that the search leaves aside
# A run from the result must stop at once. On large data, each further digit costs seconds.
_LAST_TOLERANCE, _LAST_TOLERANCE_OF_LARGE = DEFAULT_TOLERANCE / 10, 0.8 * DEFAULT_TOLERANCE


def find_best(problem: Problem, clusters: int, rng: Generator, noise: str = "off") -> Mixture:
    ground, first_noise = search_ground(problem, noise, clusters)
    if ground is problem.points and not first_noise:
        return _find_among_plain(problem, clusters, rng)
    start = _find_among_plain(replace(problem, points=ground), clusters, rng)
    start = start.replace(noise=first_noise)
    with serial_blas:
        if noise == "on" and first_noise:
            start = _search_again_beside_noise(problem, start, rng)
        fit = converged(problem, start, _EXACT_STEPS, _last_tolerance(problem))
    return numbered(fit.mixture(), problem.points)


def _search_again_beside_noise(problem: Problem, start: Mixture, rng: Generator) -> Mixture:
    """The first search saw only dense rows, which may lack the sparser clusters.

    A second sees all that its fit does not take for noise. A third sees the noise too, and has
    one more cluster for it.
    """
    points, tame, clusters = problem.points, problem.points.inliers, start.clusters
    sample = replace(problem, points=points.take(points.spread_rows(_SAMPLE)))
    starts = [first := sample.optimum(start, _STEPS, _TOLERANCE).mixture()]
    rows = tame.spread_rows(5 * _SAMPLE)
    claimed = rows[problem.classifier(first).labels(tame.known(rows)) < clusters]
    for ground, wanted in ((tame.take(claimed), clusters), (tame.take(rows), clusters + 1)):
        if len(ground.distinct_rows_up_to(wanted)) == wanted:
            found = _find_among_plain(replace(problem, points=ground), wanted, rng)
            narrowest = np.linalg.slogdet(found.vars)[1].argsort().argsort() < clusters
            if found.priors[narrowest].any():
                starts.append(found.keeping(narrowest).replace(noise=start.noise))
    steps = _STEPS if points.count <= _SAMPLE else _SHORT_STEPS
    judge = replace(problem, points=points.take(points.spread_rows(5 * _SAMPLE)))
    return best_of(judge, judge.converge(judge.fits(starts), steps, _TOLERANCE)).mixture


def _find_among_plain(problem: Problem, clusters: int, rng: Generator) -> Mixture:
    points = problem.points
    size = max(_SAMPLE, 30 * clusters * (points.dimensions + 1))
    sample = problem
    if points.count > 1.5 * size:
        sample = replace(problem, points=random_sample(points, size, clusters, rng))
    with serial_blas:
        if clusters == 1:
            return problem.estimate(problem.around(points.mean[None].copy()))
        with stage(0, 2):
            found = _Search(sample, clusters, rng).from_scratch()
        with stage(1, 2):
            if sample is not problem:
                found[:0] = _search_again_with_strays(problem, found[0].mixture, size, rng)
            return numbered(_finish(problem, found), points)


class _Search:
    def __init__(self, problem: Problem, clusters: int, rng: Generator) -> None:
        self._problem, self._clusters, self._rng = problem, clusters, rng
        self._leave_one_out = LeaveOneOut(problem)
        self._work = problem.points.count * work_per_point(clusters, problem.points.dimensions)

    def from_scratch(self) -> list[Candidate]:
        """Each fit that has led at some time, the best first."""
        problem, found = self._problem, self._short_runs()
        if problem.algorithm.objective.is_likelihood and not problem.algorithm.soft:
            # Hard attribution sticks at small optima that soft attribution slides past.
            with stage(0, 2):
                soft = _Search(replace(problem, algorithm=SOFT_EM), self._clusters, self._rng)
                start = soft.from_scratch()[0].mixture
            found = sorted([*found, self.relaxed(problem.fits([start]))])
        leader = self.relaxed(found[0].fit[[0]])
        found = self.improved(leader, self._patience(leader.mixture)) + found
        return sorted([self._shoved(found[0]), *found])

    def relaxed(self, fits: Batch, steps: int = _STEPS, tol: float = _TOLERANCE) -> Candidate:
        return best_of(self._problem, self._problem.converge(fits, steps, tol))

    def improved(self, leader: Candidate, patience: int) -> list[Candidate]:
        """Every leader that the moves have led to, the last one first."""
        leaders, failures, parents = [leader], 0, None
        for move in range(int(np.clip(_MOVES_WORK / self._work, _LEAST_MOVES, _MOST_MOVES))):
            checkpoint(0.2 + 0.8 * move / (move + (patience - failures) / 2))
            parents = parents or Clusters(self._problem, leader.fit)
            stuck = self._clusters <= _FEW_CLUSTERS and self._leave_one_out.sticks(leader.mixture)
            start = self._moved(parents, move, _STUCK_STEPS if stuck else _SHORT_STEPS)
            challenger = self._challenger(start, leader)
            gain = (leader.cost - challenger.cost) / self._margin(leader)
            failures += _STUCK if stuck else _CAME_BACK if abs(gain) < 4 else _STRAYED
            if challenger < leader:
                if gain > 1 or challenger.faults < leader.faults:
                    failures, parents = 0, None
                leaders.insert(0, leader := challenger)
            if failures >= patience:
                break
        return leaders

    def _short_runs(self) -> list[Candidate]:
        problem, found, costs = self._problem, list[Candidate](), list[float]()
        scales = [problem.scale] * 2
        if problem.algorithm.objective.is_likelihood:
            scales = [problem.points.widths, problem.points.deviations]
        metrics = [replace(problem, algorithm=KMEANS, scale=scale) for scale in scales]
        for done in range(_SHORT_ROUNDS):
            checkpoint(0.2 * done / _SHORT_ROUNDS)
            starts = [
                kmeans_moments(m, [spread_seeds(m, self._clusters, self._rng) for _ in range(2)], 5)
                for m in metrics
            ]
            fits = problem.converge(problem.summed(Moments.joined(starts)), _STUCK_STEPS)
            if stuck := list(
                filter(self._leave_one_out.sticks, map(fits.mixture, range(len(fits))))
            ):
                found.append(self._freed(self._leave_one_out.freed(stuck)))
                if len(stuck) > 1 and self._clusters <= _FEW_CLUSTERS:
                    return sorted([*found, best_of(problem, fits)])
            found = sorted([*found, self.relaxed(fits, _SHORT_STEPS, _SHORT_TOLERANCE)])
            costs.extend(fits.costs)
            if (np.abs(np.array(costs) - found[0].cost) < 100 * self._margin(found[0])).sum() > 2:
                break
        return found

    def _shoved(self, leader: Candidate) -> Candidate:
        shoves = int(np.clip(_SHOVES_WORK / self._work, _LEAST_SHOVES, _MOST_SHOVES))
        for _ in range(_SHOVE_ROUNDS):
            if not self._leave_one_out.sticks(leader.mixture):
                break
            starts = self._leave_one_out.shoved(leader.mixture, shoves, self._rng)
            last, leader = leader, min(leader, self._freed(starts))
            if last.cost - leader.cost < 1:
                break
        return leader

    def _freed(self, starts: Moments) -> Candidate:
        return self.relaxed(self.relaxed(self._problem.summed(starts), _STUCK_STEPS).fit)

    def _patience(self, mixture: Mixture) -> int:
        """Many clusters that overlap have many optima of nearly the same height."""
        if mixture.clusters <= _FEW_CLUSTERS:
            return _PATIENCE
        points, classifier = self._problem.points, self._problem.classifier(mixture)
        shares = classifier.attribute(points.values[:, points.spread_rows(1000)]).responsibilities
        doubt = 1 - float(shares.max(axis=0).mean())
        return round(_PATIENCE * min(1 + 3 * doubt * (mixture.clusters - _FEW_CLUSTERS), 4))

    def _margin(self, best: Candidate) -> float:
        """A difference of cost that is too small to matter."""
        in_nats = self._problem.algorithm.objective.is_likelihood
        return 1e-5 * (self._problem.points.total_weight if in_nats else best.cost + 1e-300)

    def _moved(self, parents: Clusters, move: int, steps: int) -> Moments:
        problem, clusters = self._problem, self._clusters
        turn, kind = divmod(move, len(SPLITTERS))
        chosen = self._rng.permutation(clusters) < (clusters / 2 if turn % 2 else clusters)
        grown = problem.summed(parents.split(chosen, SPLITTERS[kind], self._rng))
        problem.converge(grown, steps, _SHORT_TOLERANCE)
        mixture = grown.mixture()
        faults = faults_of(problem, mixture)
        if dropped := min(mixture.clusters - clusters, (faults > faults.min()).sum()):
            kept = np.argsort(np.argsort(-faults, kind="stable")) >= dropped
            grown = problem.optimum(mixture.keeping(kept), 1)
        return merged(problem, grown, clusters)

    def _challenger(self, start: Moments, leader: Candidate) -> Candidate:
        problem, margin = self._problem, self._margin(leader)
        challenger = self.relaxed(problem.summed(start), _STEPS, 10 * _TOLERANCE)
        if not problem.algorithm.soft:
            return challenger
        if challenger < leader or margin < challenger.cost - leader.cost < 200 * margin:
            challenger = self.relaxed(challenger.fit)
        if margin < abs(challenger.cost - leader.cost) < 60 * margin:
            # Where clusters overlap much, a close call is decided by the slow end of the climb.
            challenger = self.relaxed(challenger.fit, _STEPS, _TOLERANCE / 30)
        return challenger


def _search_again_with_strays(
    problem: Problem, mixture: Mixture, size: int, rng: Generator
) -> list[Candidate]:
    """Small groups that the sample missed are among the points that the model explains worst.

    Those join a fresh sample at their true weight, and what it yields is judged on all the data.
    """
    points = problem.points
    strays = worst_explained(problem, mixture, size // 10)
    others = np.setdiff1d(rng.integers(points.count, size=size), strays)
    weight = (points.count - len(strays)) / len(others)
    weights = np.concatenate([np.ones(len(strays)), np.full(len(others), weight)])
    sample = replace(problem, points=points.take(np.concatenate([strays, others]), weights))
    search = _Search(sample, mixture.clusters, rng)
    first = search.relaxed(sample.fits([mixture]))
    last = search.improved(first, _CAME_BACK * len(SPLITTERS))[0]
    if last.faults == first.faults and first.cost - last.cost < 1:
        return [last]
    return sorted(best_of(problem, problem.optimum(c.mixture, 2)) for c in (last, first))


def worst_explained(problem: Problem, mixture: Mixture, count: int) -> Integers:
    rows, costs = np.empty(0, np.intp), np.empty(0)
    bar = -np.inf
    for part, block in problem.classifier(mixture).attribute_blocks(problem.points.values):
        above = np.flatnonzero(block.costs > bar)
        rows, costs = np.append(rows, above + part.start), np.append(costs, block.costs[above])
        if len(rows) > count:
            worst = np.argpartition(costs, -count)[-count:]
            rows, costs, bar = rows[worst], costs[worst], costs[worst].min()
    return np.sort(rows)


def _last_tolerance(problem: Problem) -> float:
    return _LAST_TOLERANCE if problem.points.count <= _SAMPLE else _LAST_TOLERANCE_OF_LARGE


def _finish(problem: Problem, found: list[Candidate]) -> Mixture:
    """Converge the best on all the data. Should it collapse on the way, try the next."""
    finished: list[Candidate] = []
    tol = _last_tolerance(problem)
    for candidate in found:
        if not finished or candidate.faults < min(finished).faults:
            fit = converged(problem, candidate.mixture, DEFAULT_MAX_ITERATIONS, tol)
            finished.append(best_of(problem, fit))
    best = min(finished).mixture
    return best if problem.algorithm.m_step.updates_vars else problem.estimate(best)
