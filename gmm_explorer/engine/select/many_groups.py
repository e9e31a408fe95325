"""Dozens of groups, which look like one cloud to any fit with a few clusters."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ...core.arrays import Integers, Mask
from ...core.limits import MAX_CLUSTERS
from ...core.progress import checkpoint
from ..data.points import Points
from ..fit.algorithms import SOFT_EM
from ..fit.batch import Batch, Moments, optimum
from ..fit.problem import Problem
from ..fit.starts import spread_seeds
from ..fit.views import View
from ..model.covariance import COVARIANCE_MODELS, SHRUNK
from ..model.mixture import Mixture
from ..optimise.moves import SPLITS, Members, merged, pooled
from ..optimise.noise import noise_on
from ..optimise.validity import degenerate
from .candidates import FAMILIES, USUAL_MOST, Candidate, in_best_family
from .sampling import with_categories
from .separation import are_many_groups, halves, mostly_apart, plainly_apart

_ROWS_EACH, _LARGE = 10, 30  # rows
_PROBES = 16, 40, 100, 256
_FEW_COLUMNS = 8  # in more, each further cluster gains; in so few, perhaps only the last ones
# In many columns, one tilted cluster covers two groups at little cost. A round one does not.
_FAMILIES = (*FAMILIES[:2], COVARIANCE_MODELS["VEI"])
_SPARSE = 5.0  # times the usual squared distance between neighbours
_COVERED = 3  # means of narrower clusters, as near to a cluster as its usual row
_CHANCE = 2.0  # nats a parameter; halves of a Gaussian gain up to 1, of a skewed group more
_ROUNDS = 6
_STEPS = 10, 1e-3


def many_in_one_cloud(points: Points) -> Candidate | None:
    """They must lie clearly apart."""

    def one_cluster(numbers: Points) -> float:
        problem = Problem.on(numbers, SOFT_EM, SHRUNK)
        return Candidate(optimum(problem, problem.around(numbers.mean[None]), 1), SHRUNK).bic

    many = many_groups(points, one_cluster, np.random.default_rng(0))
    return many if many and plainly_apart(many, clearly=True) else None


def many_groups(
    points: Points, to_beat: Callable[[Points], float], rng: Generator
) -> Candidate | None:
    """A fit of the numbers whose BIC is below the one `to_beat`. Sparse rows are its noise."""
    if points.cells.classes or not points.dimensions:
        return None
    if points.cells.levels:  # any two levels have a gap between them
        points = with_categories(points, np.empty(0, np.intp))
    problem = Problem.on(points, SOFT_EM, FAMILIES[1])
    if not (probes := _probes(problem, rng)) or min(probes) > (bar := to_beat(points)):
        return None
    probe, dense = probes[min(probes)], _in_dense_clusters([*probes.values()][-1])
    core, whole = probe, len(dense) == points.count
    if not whole:
        core = optimum(replace(problem, points=points.take(dense)), probe.mixture(), 1)
    if not (found := _grown(core, rng)):
        return None
    bic = _on_all_rows(found, points).bic
    # The sparse rows may also be a few wide groups.
    other = None if whole or bic > bar else _grown(probe, rng)
    if other and other.bic < bic and plainly_apart(other := _rejoined(other)):
        return other
    return _on_all_rows(_rejoined(found), points) if bic < bar else None


def are_groups(columns: Points, many: Candidate) -> bool:
    """Dozens of clusters may be the repeated measures of as many subjects. Those are small, or
    each has its own single value in some columns, such as an age."""
    members = (columns.values[:, many.labels == k] for k in np.unique(many.labels))
    singles = np.array([np.where(np.ptp(own, axis=1), np.nan, own[:, 0]) for own in members]).T
    mostly_single = singles[np.isnan(singles).mean(axis=1) < 0.5]
    fine = any(len(np.unique(own)) > USUAL_MOST + 1 for own in mostly_single)
    rows = float(np.median(np.bincount(many.labels)))
    if fine and not (rows >= _LARGE and len(mostly_single) == len(singles)):  # unless piles
        return False
    return (
        plainly_apart(many)
        or (rows >= _LARGE / 2 and are_many_groups(*many.clustered))
        or (rows >= _LARGE and many.k > USUAL_MOST and mostly_apart(many) and _are_compact(many))
    )


def _are_compact(fit: Candidate) -> bool:
    """Whether halving each gains little. Stretches of a time series gain far more."""
    split = Members(fit.fit).split(np.ones(fit.k, bool), SPLITS[0], np.random.default_rng(0))
    whole, halved = (
        Candidate(Batch.from_moments(fit.fit.problem, start).converge(*_STEPS), fit.model)
        for start in (fit.fit.moments(), split)
    )
    gain = whole.fit.costs[0] - halved.fit.costs[0]
    return bool(gain < _CHANCE * (halved.parameters - whole.parameters))


def _on_all_rows(fit: Candidate, points: Points) -> Candidate:
    if not (sparse := 1 - fit.fit.problem.points.count / points.count):
        return fit
    noise = noise_on(points, sparse) if fit.k < MAX_CLUSTERS else None  # it needs a label
    start = fit.fit.mixture().replace(noise=noise)
    return Candidate(optimum(Problem.on(points, SOFT_EM, fit.model), start, *_STEPS), fit.model)


def _probes(problem: Problem, rng: Generator) -> dict[float, Batch]:
    """Fits with ever more clusters, by a BIC with half its price, as they are rough."""
    points, probes = problem.points, dict[float, Batch]()
    most = len(points.distinct_rows_up_to(min(MAX_CLUSTERS, points.count // _ROWS_EACH)))
    if not (ks := sorted({min(k, most) for k in _PROBES if min(k, most) > USUAL_MOST})):
        return probes
    view, steady = View.scaled(problem), points.dimensions > _FEW_COLUMNS
    seeds = spread_seeds(view.kmeans, ks[:2][-1] if steady else ks[-1], rng)
    for k in ks:
        seeds = seeds if k <= len(seeds) else spread_seeds(view.kmeans, k, rng)
        probe = Batch.from_moments(problem, view.moments([seeds[:k]], 3)).converge(1)
        score = 2 * probe.costs[0] + problem.free_parameters(k) * np.log(points.count) / 2
        probes[score] = probe
        if steady and score > min(probes):
            break
    return probes


def _in_dense_clusters(probe: Batch) -> Integers:
    """The rows that are no background: that would blur the gaps, and draw clusters of its own."""
    points = probe.problem.points
    if points.dimensions > _FEW_COLUMNS:  # there a wide cluster is more often two groups
        return np.arange(points.count)
    sizes, _, scatters = probe.moments().take(0)
    labels = probe.labels()
    spreads = np.trace(scatters, axis1=1, axis2=2) + points.least_variances.sum()
    spreads /= sizes.clip(min=1) ** (2 / points.dimensions)
    dense = (sizes >= 3) & (spreads <= _SPARSE * np.median(spreads[labels]))
    return np.flatnonzero(dense[labels] | (dense[labels].mean() > 0.99))


def _grown(probe: Batch, rng: Generator) -> Candidate | None:
    """Every cluster is split, and pairs are merged back while BIC gains, round after round."""
    points = probe.problem.points
    few_rows = points.count < probe.priors.size * points.dimensions
    fit = in_best_family(points, probe.moments(), 5, _FAMILIES[few_rows:]).fit
    rounds: list[Candidate] = []
    for turn in range(_ROUNDS):
        checkpoint()
        split = Members(fit).split(np.ones(fit.priors.size, bool), SPLITS[turn % 2 * 2], rng)
        latest, promising = _thinned(fit.problem, split), True
        if not turn:
            latest, promising = _in_better_shapes(latest)
        rounds.append(latest)
        fit = latest.fit
        if (behind := _lie_behind(fit.mixture())).any() and not behind.all():
            # Only equal shapes keep another cluster from widening in its place.
            equal = _thinned(probe.problem, fit.moments().take((slice(None), ~behind)))
            return equal if mostly_apart(equal) else None
        if turn and latest.bic > min(own.bic for own in rounds[:-1]) - _price(fit):
            break
        if not promising:
            return None  # pieces of a few clouds, which more rounds would not mend
    return min(rounds, key=lambda own: own.bic)


def _in_better_shapes(rough: Candidate) -> tuple[Candidate, bool]:
    """Equal clusters trace unequal groups in pieces. With the fit, whether it is `mostly_apart`."""
    tries = [rough]
    if rough.model.shared:
        own_shapes = Problem.on(rough.fit.problem.points, SOFT_EM, SHRUNK)
        tries.append(_thinned(own_shapes, rough.fit.moments()))
    apart = list(filter(mostly_apart, tries))
    return min(apart or tries, key=lambda own: own.bic), bool(apart)


def _thinned(problem: Problem, start: Moments) -> Candidate:
    """Without the clusters that are not worth their price."""
    fit = Batch.from_moments(problem, start).converge(*_STEPS)
    fit = Batch.from_moments(problem, merged(fit, MAX_CLUSTERS, _price(fit))).converge(*_STEPS)
    if (small := degenerate(fit)[0]).any() and not small.all():
        fit = optimum(problem, fit.mixture().keeping(~small), *_STEPS)
    return Candidate(fit, problem.covariance_model)


def _lie_behind(mixture: Mixture) -> Mask:
    """Clusters that reach over several others. They hold those groups' tails, and would pass
    for a half of each."""
    offsets = mixture.means.T - mixture.means[:, :, None]
    squares = (offsets * np.linalg.solve(mixture.vars, offsets)).sum(axis=1)
    covered = squares < np.minimum(mixture.dimensions, squares.T / 2)
    return np.asarray(covered.sum(axis=1) >= _COVERED)


def _price(fit: Batch) -> float:
    """Of one more cluster by BIC, in nats."""
    fewer, more = (fit.problem.free_parameters(fit.priors.size + own) for own in (0, 1))
    return float((more - fewer) * np.log(fit.problem.points.count) / 2)


def _rejoined(fit: Candidate) -> Candidate:
    """BIC gives two clusters to a group that is not quite Gaussian. Each gets its own shape."""
    problem = Problem.on(fit.fit.problem.points, SOFT_EM, SHRUNK)
    for _ in range(_ROUNDS):  # more would only wear down pieces of a cloud
        parts, kept, joined = fit.fit.moments().take(0), np.ones(fit.k, bool), set[int]()
        for stays, goes in halves(fit):
            if joined.isdisjoint((stays, goes)):
                joined |= {stays, goes}
                kept[goes] = False
                union = pooled(parts.take([stays]), parts.take([goes]))
                for part, entry in zip(parts, union, strict=True):
                    part[stays] = entry[0]
        refitted = Batch.from_moments(problem, parts.take(kept).take(None)).converge(*_STEPS)
        if _lie_behind(refitted.mixture()).any():
            break
        fit = Candidate(refitted, SHRUNK)
        if kept.all() or fit.k <= USUAL_MOST:
            break
    return fit
