"""The best fit with one K: short runs, then split-and-merge moves until none helps."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ...core.arrays import Integers
from ...core.progress import checkpoint, stage
from ...core.threads import serial_blas
from ..data.points import Points
from ..fit.algorithms import SOFT_EM
from ..fit.batch import Batch, Moments, optimum
from ..fit.problem import DEFAULT_MAX_ITERATIONS, DEFAULT_TOLERANCE, Problem
from ..fit.starts import random_sample, spread_seeds
from ..fit.views import View
from ..kernels.passes import pass_work
from ..model.mixture import Mixture
from .large_data import MOST_SMALL_CLUSTERS, with_small_cluster
from .latent_classes import Ladder, suits
from .leave_one_out import LeaveOneOut
from .moves import SPLITS, Members, merged
from .noise import searched_points
from .numbering import numbered
from .quasi_newton import converged
from .validity import Candidate, best_of, faults

_SHORT_ROUNDS = 3  # at most, of four runs each; they end when three runs agree on the best
_STUCK_STEPS, _SHORT_STEPS, _CROWD_STEPS, _STEPS = 2, 12, 24, 150
_SHORT_TOLERANCE, _TOLERANCE = 1e-4, 1e-6
# The search ends when failed moves add up to its patience. A move that leads back to the same
# optimum says more than one that finds yet another, so it counts for more. Where points stick,
# no move leads back, and the time is better spent on perturbations.
_PATIENCE, _STUCK, _CAME_BACK, _ELSEWHERE = 15, 8, 3, 1
_FEW_CLUSTERS, _CROWD = 7, 32
_LEAST_MOVES, _MOST_MOVES, _MOVES_WORK = 10, 100, 4e8  # the last is moves × one pass's work
_CLUSTER_WORK = 1e5
# In a round, likewise.
_LEAST_PERTURBATIONS, _MOST_PERTURBATIONS, _PERTURBATIONS_WORK = 5, 10, 2.5e6
_PERTURBING_ROUNDS = 8
_SAMPLE = 20_000
_EXACT_STEPS = 1000  # with the gaps, weights and noise that the search leaves aside
# A run from the result must stop at once. On large data, each further digit costs seconds.
_LAST_TOLERANCE, _LAST_TOLERANCE_OF_LARGE = DEFAULT_TOLERANCE / 10, 0.8 * DEFAULT_TOLERANCE


def find_best(problem: Problem, clusters: int, rng: Generator, noise: str = "off") -> Mixture:
    searched, first_noise = searched_points(problem, noise, clusters)
    if searched is problem.points and not first_noise:
        return _find_among_plain(problem, clusters, rng)
    start = _find_among_plain(replace(problem, points=searched), clusters, rng)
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
    points, inliers, clusters = problem.points, problem.points.inliers, start.clusters
    sample = replace(problem, points=points.take(points.spread_rows(_SAMPLE)))
    starts = [first := optimum(sample, start, _STEPS, _TOLERANCE).mixture()]
    rows = inliers.spread_rows(5 * _SAMPLE)
    claimed = rows[problem.classifier(first).labels(inliers.part(rows)) < clusters]
    for searched, wanted in ((inliers.take(claimed), clusters), (inliers.take(rows), clusters + 1)):
        if len(searched.distinct_rows_up_to(wanted)) == wanted:
            found = _find_among_plain(replace(problem, points=searched), wanted, rng)
            narrowest = np.linalg.slogdet(found.vars)[1].argsort().argsort() < clusters
            if found.priors[narrowest].any():
                starts.append(found.keeping(narrowest).replace(noise=start.noise))
    steps = _STEPS if points.count <= _SAMPLE else _SHORT_STEPS
    judge = replace(problem, points=points.take(points.spread_rows(5 * _SAMPLE)))
    return best_of(Batch.of(judge, starts).converge(steps, _TOLERANCE)).fit.mixture()


def _find_among_plain(problem: Problem, clusters: int, rng: Generator) -> Mixture:
    points = problem.points
    size = max(_SAMPLE, 30 * clusters * (points.dimensions + 1))
    sample = problem
    if sampled := points.count > 1.5 * size:
        sample = replace(problem, points=random_sample(points, size, clusters, rng))
    if clusters >= _CROWD and points.dimensions:
        sample = replace(sample, points=sample.points.take(_neighbours_together(sample.points)))
    with serial_blas:
        if clusters == 1:
            return problem.estimate(problem.around(points.mean[None].copy()))
        with stage(0, 2):
            found = _Search(sample, clusters, rng).from_scratch(perturb=not sampled)
        with stage(1, 2):
            if sampled:
                found[:0] = _with_small_clusters(problem, found[0].fit.mixture())
            return numbered(_finish(problem if sampled else sample, found), points)


def _neighbours_together(points: Points) -> Integers:
    """An order in which a pass can skip most clusters for most strips of rows."""
    from scipy.spatial import KDTree

    return np.asarray(KDTree((points.values / points.widths[:, None]).T).indices)


class _Search:
    def __init__(self, problem: Problem, clusters: int, rng: Generator) -> None:
        self._problem, self._clusters, self._rng = problem, clusters, rng
        self._leave_one_out = LeaveOneOut(problem)
        self._work = pass_work(problem.points, clusters)

    def from_scratch(self, perturb: bool) -> list[Candidate]:
        """Each fit that has led at some time, the best first. Points that stick in a sample need
        no `perturb`: all the rows will free them."""
        if suits(self._problem, self._clusters):
            return [Ladder(self._problem, self._rng).best(self._clusters)]
        problem, found = self._problem, self._short_runs()
        if problem.algorithm.objective.is_likelihood and not problem.algorithm.soft:
            # Hard attribution sticks at small optima that soft attribution slides past.
            with stage(0, 2):
                soft = _Search(replace(problem, algorithm=SOFT_EM), self._clusters, self._rng)
                start = soft.from_scratch(perturb)[0].fit.mixture()
            found = sorted([*found, self.relaxed(Batch.of(problem, [start]))])
        steps = _CROWD_STEPS if self._clusters >= _CROWD else _STEPS
        leader = self.relaxed(found[0].fit[[0]], steps)
        found = self.improved(leader, self._patience(leader.fit.mixture())) + found
        return sorted([self._perturbed(found[0]), *found] if perturb else found)

    def relaxed(self, fits: Batch, steps: int = _STEPS, tol: float = _TOLERANCE) -> Candidate:
        return best_of(fits.converge(steps, tol))

    def improved(self, leader: Candidate, patience: int) -> list[Candidate]:
        """Every leader that the moves have led to, the last one first."""
        leaders, failures, parents = [leader], 0, None
        # A crowd's move changes many clusters at once, and costs more than its passes.
        work = self._work + _CLUSTER_WORK * self._clusters * (self._clusters >= _CROWD)
        for move in range(int(np.clip(_MOVES_WORK / work, _LEAST_MOVES, _MOST_MOVES))):
            checkpoint(0.2 + 0.8 * move / (move + (patience - failures) / 2))
            parents = parents or Members(leader.fit)
            stuck = self._clusters <= _FEW_CLUSTERS and self._leave_one_out.sticks(
                leader.fit.mixture()
            )
            start = self._moved(parents, move, _STUCK_STEPS if stuck else _SHORT_STEPS)
            challenger = self._challenger(start, leader)
            gain = (leader.cost - challenger.cost) / self._margin(leader)
            failures += _STUCK if stuck else _CAME_BACK if abs(gain) < 4 else _ELSEWHERE
            if challenger < leader:
                if gain > 1 or challenger.faults < leader.faults:
                    failures, parents = 0, None
                leaders.insert(0, leader := challenger)
            if failures >= patience:
                break
        return leaders

    def _short_runs(self) -> list[Candidate]:
        problem, found, costs = self._problem, list[Candidate](), list[float]()
        likely = problem.algorithm.objective.is_likelihood
        metrics = [View.scaled(problem, units * likely) for units in ("widths", "deviations")]
        for done in range(1 if self._clusters >= _CROWD else _SHORT_ROUNDS):
            checkpoint(0.2 * done / _SHORT_ROUNDS)
            starts = [
                m.moments([spread_seeds(m.kmeans, self._clusters, self._rng) for _ in range(2)], 5)
                for m in metrics
            ]
            fits = Batch.from_moments(problem, Moments.joined(starts)).converge(_STUCK_STEPS)
            if stuck := list(
                filter(self._leave_one_out.sticks, map(fits.mixture, range(len(fits))))
            ):
                found.append(self._freed(self._leave_one_out.freed(stuck)))
                if len(stuck) > 1 and self._clusters <= _FEW_CLUSTERS:
                    return sorted([*found, best_of(fits)])
            found = sorted([*found, self.relaxed(fits, _SHORT_STEPS, _SHORT_TOLERANCE)])
            costs.extend(fits.costs)
            if (np.abs(np.array(costs) - found[0].cost) < 100 * self._margin(found[0])).sum() > 2:
                break
        return found

    def _perturbed(self, leader: Candidate) -> Candidate:
        perturbations = int(
            np.clip(_PERTURBATIONS_WORK / self._work, _LEAST_PERTURBATIONS, _MOST_PERTURBATIONS)
        )
        for _ in range(_PERTURBING_ROUNDS):
            if not self._leave_one_out.sticks(leader.fit.mixture()):
                break
            starts = self._leave_one_out.perturbed(leader.fit.mixture(), perturbations, self._rng)
            last, leader = leader, min(leader, self._freed(starts))
            if last.cost - leader.cost < 1:
                break
        return leader

    def _freed(self, starts: Moments) -> Candidate:
        return self.relaxed(
            self.relaxed(Batch.from_moments(self._problem, starts), _STUCK_STEPS).fit
        )

    def _patience(self, mixture: Mixture) -> int:
        """Many clusters that overlap have many optima of nearly the same height."""
        if mixture.clusters <= _FEW_CLUSTERS:
            return _PATIENCE
        points, classifier = self._problem.points, self._problem.classifier(mixture)
        shares = classifier.attribute(points.part(points.spread_rows(1000))).responsibilities
        overlap = 1 - float(shares.max(axis=0).mean())
        return round(_PATIENCE * min(1 + 3 * overlap * (mixture.clusters - _FEW_CLUSTERS), 4))

    def _margin(self, best: Candidate) -> float:
        """A difference of cost that is too small to matter."""
        in_nats = self._problem.algorithm.objective.is_likelihood
        return 1e-5 * (self._problem.points.total_weight if in_nats else best.cost + 1e-300)

    def _moved(self, parents: Members, move: int, steps: int) -> Moments:
        problem, clusters = self._problem, self._clusters
        turn, kind = divmod(move, len(SPLITS))
        chosen = self._rng.permutation(clusters) < (clusters / 2 if turn % 2 else clusters)
        grown = Batch.from_moments(problem, parents.split(chosen, SPLITS[kind], self._rng))
        flaws = faults(grown.converge(steps, _SHORT_TOLERANCE))[0]
        if dropped := min(len(flaws) - clusters, (flaws > flaws.min()).sum()):
            kept = np.argsort(np.argsort(-flaws, kind="stable")) >= dropped
            grown = optimum(problem, grown.mixture().keeping(kept), 1)
        return merged(grown, clusters)

    def _challenger(self, start: Moments, leader: Candidate) -> Candidate:
        problem, margin = self._problem, self._margin(leader)
        if self._clusters >= _CROWD:  # some cluster is always still moving, and moves gain more
            return self.relaxed(Batch.from_moments(problem, start), _CROWD_STEPS, _SHORT_TOLERANCE)
        challenger = self.relaxed(Batch.from_moments(problem, start), _STEPS, 10 * _TOLERANCE)
        if not problem.algorithm.soft:
            return challenger
        if challenger < leader or margin < challenger.cost - leader.cost < 200 * margin:
            challenger = self.relaxed(challenger.fit)
        if margin < abs(challenger.cost - leader.cost) < 60 * margin:
            # Where clusters overlap much, a close call is decided by the slow end of the climb.
            challenger = self.relaxed(challenger.fit, _STEPS, _TOLERANCE / 30)
        return challenger


def _with_small_clusters(problem: Problem, mixture: Mixture) -> list[Candidate]:
    """Each takes the place of the pair of clusters that matters least, if that is a gain."""
    found: list[Candidate] = []
    while len(found) < MOST_SMALL_CLUSTERS and (grown := with_small_cluster(problem, mixture)):
        start = merged(optimum(problem, problem.conform(grown), 2), mixture.clusters)
        rival = best_of(Batch.from_moments(problem, start).converge(3))
        if not rival < best_of(optimum(problem, mixture, 3)):
            break
        mixture, found = rival.fit.mixture(), [rival, *found]
    return found


def _last_tolerance(problem: Problem) -> float:
    return _LAST_TOLERANCE if problem.points.count <= _SAMPLE else _LAST_TOLERANCE_OF_LARGE


def _finish(problem: Problem, found: list[Candidate]) -> Mixture:
    """Converge the best on all the data. Should it collapse on the way, try the next."""
    finished: list[Candidate] = []
    tol = _last_tolerance(problem)
    for candidate in found:
        if not finished or candidate.faults < min(finished).faults:
            fit = converged(problem, candidate.fit.mixture(), DEFAULT_MAX_ITERATIONS, tol)
            finished.append(best_of(fit))
    best = min(finished).fit.mixture()
    return best if problem.algorithm.m_step.updates_vars else problem.estimate(best)
