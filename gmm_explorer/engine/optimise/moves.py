"""The optimiser's moves: split a cluster in two, or merge two. Both act on moments alone."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...core.arrays import Floats, Integers, Mask
from ...core.progress import checkpoint
from ..data.points import Points
from ..fit.batch import Batch, Moments
from ..fit.problem import Problem
from ..model.covariance import COVARIANCE_MODELS, PRIOR_ROWS

_HALF_GAP = 0.8  # deviations from a Gaussian's mean to that of either half
_PARTNERS = 2
_PROBES, _WITNESSES = 48, 512
_OVERLAP_SAMPLE = 30_000


class Split(NamedTuple):
    """`aim` sees a cluster's members along its axes, the longest last, each one deviation long.

    The cluster is halved in the direction that it gives. With a `bud`, a child with that share of
    the points and of the variance starts there instead.
    """

    aim: Callable[[Floats, Generator], Floats]
    bud: tuple[float, float] | None = None


def _far_member(members: Floats, rng: Generator) -> Floats:
    """Where a small group may have been swallowed."""
    distances = (members**2).sum(axis=0)
    reach = np.cumsum((distances / (distances.max() or 1)) ** 4)
    return members[:, reach.searchsorted(rng.random() * reach[-1])]


def _least_kurtosis(members: Floats, rng: Generator) -> Floats:
    """The direction in which two groups lie side by side."""
    return np.linalg.eigh((members * (members**2).sum(axis=0)) @ members.T)[1][:, 0]


def _densest_knot(members: Floats, rng: Generator) -> Floats:
    some = members[:, rng.permutation(members.shape[1])[:_WITNESSES]]
    probes, lengths = some[:, :_PROBES], (some**2).sum(axis=0)
    # The gain in likelihood from a child of prior 0.1 and a quarter of the variance.
    odds = 4 * probes.T @ some + (len(some) * np.log(2) - 1.5 * lengths)
    odds -= 2 * lengths[:_PROBES, None]
    np.fill_diagonal(odds, -np.inf)  # a probe is no evidence for itself
    gains = np.log(9 + np.exp(odds.clip(-30, 80).astype(np.float32))).sum(axis=1)
    return probes[:, gains.argmax()]


SPLITS = (
    Split(lambda members, rng: np.eye(len(members))[-1]),
    Split(_far_member, (0.1, 0.5)),
    Split(_least_kurtosis),
    Split(_densest_knot, (0.2, 0.25)),
    Split(lambda members, rng: members[:, rng.integers(members.shape[1])]),
)


def _children(parents: Moments, aims: Floats, bud: tuple[float, float] | None) -> list[Moments]:
    """`aims` are offsets from the means. For halves, they are one deviation long."""
    sizes, means, scatters = parents
    if bud:
        child = Moments(sizes * bud[0], means + aims, scatters * bud[1])
        return [Moments(sizes - child.sizes, means, scatters), child]
    steps = _HALF_GAP * aims
    narrowed = scatters - steps[:, :, None] * steps[:, None, :]
    return [Moments(sizes / 2, means + sign * steps, narrowed) for sign in (1, -1)]


def pooled(first: Moments, second: Moments) -> Moments:
    """Of the union of each cluster in one list with its partner in the other."""
    sizes, gaps = first.sizes + second.sizes, second.means - first.means
    share = (second.sizes / (sizes + 1e-300))[:, None, None]
    spread = first.scatters + share * gaps[:, :, None] * gaps[:, None, :]
    scatters = (1 - share) * spread + share * second.scatters
    return Moments(sizes, first.means + share[:, 0] * gaps, scatters)


def _replaced(fits: Moments, clusters: Integers, new: Moments) -> Moments:
    for part, entries in zip(fits, new, strict=True):
        part[np.arange(len(part)), clusters] = entries
    return fits


def each_split(points: Points, fits: Moments, most: int) -> Moments:
    """For each fit in turn, `most` starts with a cluster halved along its longest axis.
    The largest and longest clusters come first."""
    units, (count, clusters) = points.deviations, fits.sizes.shape
    scaled = fits.scatters / np.outer(units, units)
    axes = np.ones_like(fits.means) + np.arange(len(units)) / len(units)
    for _ in range(3):  # the power method, by squaring
        scaled = scaled @ scaled
        scaled /= np.trace(scaled, axis1=2, axis2=3)[..., None, None] + 1e-300
    axes = (scaled @ axes[..., None])[..., 0]
    axes /= np.sqrt((axes * axes).sum(axis=2, keepdims=True)) + 1e-300
    # Where the other columns lie, on average, one deviation along the axis.
    reach = (fits.scatters @ (axes / units)[..., None])[..., 0]
    lengths = np.sqrt((reach * axes / units).sum(axis=2).clip(min=1e-300))
    chosen = np.argsort(-fits.sizes * lengths, axis=1, kind="stable")[:, :most].ravel()
    at = (parent := np.arange(count).repeat(most)), chosen
    first, second = _children(fits.take(at), reach[at] / lengths[at][:, None], None)
    grown = fits.take((parent[:, None], np.arange(clusters + 1) % clusters))
    return _replaced(_replaced(grown, chosen, first), np.array(clusters), second)


def each_merge(points: Points, fits: Moments, most: int) -> Moments:
    """For each fit in turn, `most` starts with two clusters joined: the pairs that cost least."""
    first, second = np.nonzero(np.tri(fits.sizes.shape[1], k=-1))
    pairs = np.argsort(_ward(points, fits, first, second), axis=1)[:, :most].ravel()
    parent = np.arange(len(fits.sizes)).repeat(most)
    first, second, kept = first[pairs], second[pairs], np.arange(fits.sizes.shape[1] - 1)
    # `second` lies before `first`, and so stays in its place.
    rest = fits.take((parent[:, None], kept + (kept >= first[:, None])))
    return _replaced(rest, second, pooled(fits.take((parent, first)), fits.take((parent, second))))


def _ward(points: Points, fits: Moments, first: Integers, second: Integers) -> Floats:
    """Fits × pairs: what a merge costs if all clusters have one covariance."""
    sizes, means, scatters = fits
    typical = (sizes[..., None, None] * scatters).sum(axis=1) / points.total_weight
    typical += (points.least_variances + 1e-6 * typical) * np.eye(points.dimensions)
    gaps, both = means[:, first] - means[:, second], sizes[:, first] + sizes[:, second] + 1e-300
    distances = (gaps @ np.linalg.inv(typical) * gaps).sum(axis=2)
    return np.asarray(distances * sizes[:, first] * sizes[:, second] / (2 * both))


class Members:
    """The points of each cluster of one fit, as a `Split` sees them."""

    def __init__(self, fit: Batch) -> None:
        problem = fit.problem.on_coordinates
        points = problem.points
        units = points.widths if problem.algorithm.objective.is_likelihood else problem.scale
        self._parents = _, means, scatters = fit.moments().take(0)
        scatters += np.diag(points.least_variances)
        spreads, axes = np.linalg.eigh(scatters / np.outer(units, units))
        lengths = np.sqrt(np.maximum(spreads, 1e-14 * np.abs(spreads[:, -1:]) + 1e-200))[:, None]
        self._roots, whiteners = units[:, None] * axes * lengths, axes / lengths / units[:, None]
        labels = fit.labels()
        self._members = [
            whitener.T @ (points.values.compress(labels == k, axis=1) - mean[:, None])
            for k, (mean, whitener) in enumerate(zip(means, whiteners, strict=True))
        ]

    def split(self, chosen: Mask, how: Split, rng: Generator) -> Moments:
        """With two children in place of each chosen cluster that has points."""
        chosen = chosen & [members.shape[1] > 1 for members in self._members]
        aims = np.zeros_like(self._parents.means)
        for k in np.flatnonzero(chosen):
            checkpoint()
            aim = how.aim(self._members[k], rng)
            aims[k] = self._roots[k] @ aim / (1 if how.bud else np.sqrt(aim @ aim) or 1)
        children = _children(self._parents.take(chosen), aims[chosen], how.bud)
        return Moments.joined([self._parents.take(~chosen), *children]).take(None)


def merged(fit: Batch, clusters: int, price: float = -np.inf) -> Moments:
    """With only so many clusters left, or fewer while merges cost less than the `price`.

    A merged cluster takes over its parts' shares of each point, so one pass serves all the rounds.
    """
    problem, mixture, left = fit.problem, fit.mixture(), fit.moments().take(0)
    points, classifier = problem.points, problem.classifier(mixture)
    remoteness = classifier.costs(mixture.means.T)
    if points.cells.levels:  # merges are then judged as if all had one covariance
        problem = replace(problem.on_coordinates, covariance_model=COVARIANCE_MODELS["tied"])
        scaled = left.means / problem.points.deviations
        remoteness = ((scaled[:, None] - scaled) ** 2).sum(axis=2)
    rows = points.spread_rows(_OVERLAP_SAMPLE if problem.algorithm.soft else 0)
    shares = classifier.attribute(points.part(rows)).responsibilities.astype(np.float32) + 1e-20
    weight = points.total_weight / max(1, len(rows))
    while (excess := len(left.sizes) - (clusters if price == -np.inf else 1)) > 0:
        checkpoint()
        first, second = _neighbours(remoteness)
        unions = pooled(left.take(first), left.take(second))
        losses = _losses(problem, left, first, second, unions)
        # The overlap of the two was part of the likelihood.
        own = _negentropies(shares)
        losses += weight * (
            _negentropies(shares[first] + shares[second]) - own[first] - own[second]
        )
        kept, touched = np.ones(len(left.sizes), bool), set[int]()
        # Only the cheapest few are tried: pairs further down may be real, separate clusters.
        for pair in np.argsort(losses, kind="stable")[: (excess + 1) // 2]:
            if losses[pair] > price and kept.sum() <= clusters:
                break
            stays, goes = int(first[pair]), int(second[pair])
            if touched.isdisjoint((stays, goes)):
                touched |= {stays, goes}
                kept[goes] = False
                for part_left, union in zip(left, unions, strict=True):
                    part_left[stays] = union[pair]
                shares[stays] += shares[goes]
                for table in (remoteness, remoteness.T):
                    np.minimum(table[stays], table[goes], out=table[stays])
        if kept.all():
            break
        left, shares, remoteness = left.take(kept), shares[kept], remoteness[kept][:, kept]
    return left.take(None)


def _neighbours(remoteness: Floats) -> tuple[Integers, ...]:
    """Pairs: each cluster with those that would take its mean if it were gone."""
    count = len(remoteness)
    np.fill_diagonal(remoteness, np.inf)
    near = np.zeros((count, count), bool)
    near[np.argsort(remoteness, axis=0)[:_PARTNERS], np.arange(count)] = True
    return np.nonzero((near | near.T) & np.tri(count, k=-1, dtype=bool))


def _negentropies(shares: np.ndarray) -> Floats:
    return np.asarray(np.einsum("kn,kn->k", shares, np.log(shares)), float)


def _losses(
    problem: Problem, parts: Moments, first: Integers, second: Integers, unions: Moments
) -> Floats:
    """What merging each pair costs the criterion, if no point changes sides."""
    sizes, _, scatters = Moments.joined([parts, unions])
    model, bound, losses = problem.covariance_model, problem.points.least_variances, np.zeros(1)
    if model.shrunk:  # a cluster's own scatter may be singular
        pull = 1 / (1 + sizes[:, None, None] / (PRIOR_ROWS * len(bound)))
        scatters = scatters + pull * (np.average(parts.scatters, 0, parts.sizes) - scatters)
    spreads = scatters.diagonal(axis1=1, axis2=2)
    costs = -np.log(sizes + 1e-300)
    if not problem.algorithm.objective.is_likelihood:
        costs = spreads @ problem.scale**-2.0
    elif model.shared:
        losses = _ward(problem.points, parts.take(None), first, second)[0]
    elif model.round:
        costs += len(bound) * np.log((spreads + bound) @ problem.scale**-2.0) / 2
    elif model.tilts:
        floor = (1e-10 * np.abs(scatters) + bound) * np.eye(len(bound))
        costs += np.linalg.slogdet(scatters + floor)[1] / 2
    else:
        costs += np.log(np.abs(spreads) + bound).sum(axis=1) / 2
    costs = costs * sizes
    return np.asarray(losses + costs[len(parts.sizes) :] - costs[first] - costs[second])
