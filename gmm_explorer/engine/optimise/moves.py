"""The search's moves: split many clusters in two, then merge back the pairs that matter least."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...core.arrays import Floats, Integers, Mask
from ...core.progress import checkpoint
from ..fit.batch import Batch, Moments
from ..fit.problem import Problem
from .neighbours import HALF_GAP, pooled

# Splitters see a cluster along its axes, the longest last, each of them one deviation long.
# They give two children, each as (share of the points, mean, covariance).
Children = list[tuple[float, Floats, Floats]]
Splitter = Callable[[Floats, Generator], Children]  # from the members, D×n

_PARTNERS = 2
_PROBES, _WITNESSES = 48, 512


def _apart(direction: Floats) -> Children:
    step = HALF_GAP * direction / (np.sqrt(direction @ direction) or 1)
    narrowed = np.eye(len(step)) - step[:, None] * step
    return [(0.5, step, narrowed), (0.5, -step, narrowed)]


def _budded(share: float, place: Floats, variance: float) -> Children:
    whole = np.eye(len(place))
    return [(1 - share, 0 * place, whole), (share, place, variance * whole)]


def _along_longest_axis(members: Floats, rng: Generator) -> Children:
    return _apart(np.eye(len(members))[-1])


def _across_a_gap(members: Floats, rng: Generator) -> Children:
    """Along the direction of least kurtosis, which is where two groups lie side by side."""
    return _apart(np.linalg.eigh((members * (members**2).sum(axis=0)) @ members.T)[1][:, 0])


def _at_a_stray(members: Floats, rng: Generator) -> Children:
    """A small child on a far-out member, where a small group may have been swallowed."""
    distances = (members**2).sum(axis=0)
    reach = np.cumsum((distances / (distances.max() or 1)) ** 4)
    return _budded(0.1, members[:, reach.searchsorted(rng.random() * reach[-1])], 0.5)


def _at_a_knot(members: Floats, rng: Generator) -> Children:
    """A tight child where the members crowd more than one Gaussian explains."""
    some = members[:, rng.permutation(members.shape[1])[:_WITNESSES]]
    probes, lengths = some[:, :_PROBES], (some**2).sum(axis=0)
    # The gain in likelihood from a child of prior 0.1 and a quarter of the variance.
    odds = 4 * probes.T @ some + (len(some) * np.log(2) - 1.5 * lengths)
    odds -= 2 * lengths[:_PROBES, None]
    np.fill_diagonal(odds, -np.inf)  # a probe is no evidence for itself
    gains = np.log(9 + np.exp(odds.clip(-30, 80).astype(np.float32))).sum(axis=1)
    return _budded(0.2, probes[:, gains.argmax()], 0.25)


def _towards_a_member(members: Floats, rng: Generator) -> Children:
    return _apart(members[:, rng.integers(members.shape[1])])


SPLITTERS: tuple[Splitter, ...] = (
    _along_longest_axis,
    _at_a_stray,
    _across_a_gap,
    _at_a_knot,
    _towards_a_member,
)


class Clusters:
    """Those of one fit, as the splitters see them."""

    def __init__(self, problem: Problem, fit: Batch) -> None:
        points = problem.points
        units = points.widths if problem.algorithm.objective.is_likelihood else problem.scale
        self._sizes, self._means, scatters = (part[0] for part in problem.moments(fit))
        scatters += np.diag(points.least_variances)
        spreads, axes = np.linalg.eigh(scatters / np.outer(units, units))
        lengths = np.sqrt(np.maximum(spreads, 1e-14 * np.abs(spreads[:, -1:]) + 1e-200))[:, None]
        self._roots, whiteners = units[:, None] * axes * lengths, axes / lengths / units[:, None]
        labels = problem.classifier(fit.mixture()).labels(points.values)
        self._members = [
            whitener.T @ (points.values.compress(labels == k, axis=1) - mean[:, None])
            for k, (mean, whitener) in enumerate(zip(self._means, whiteners, strict=True))
        ]

    def split(self, chosen: Mask, splitter: Splitter, rng: Generator) -> Moments:
        """With two children in place of each chosen cluster that has points."""
        size, children = self._means.shape[1], []
        whole: Children = [(1.0, np.zeros(size), np.eye(size))]
        for k, members in enumerate(self._members):
            checkpoint()
            parts = splitter(members, rng) if chosen[k] and members.shape[1] > 1 else whole
            children += [(k, *part) for part in parts]
        parents, shares, means, scatters = map(np.array, zip(*children, strict=True))
        roots = self._roots[parents]
        return Moments(
            (self._sizes[parents] * shares)[None],
            (self._means[parents] + (roots @ means[:, :, None])[:, :, 0])[None],
            (roots @ scatters @ roots.swapaxes(1, 2))[None],
        )


def merged(problem: Problem, fit: Batch, clusters: int) -> Moments:
    """With only so many clusters left. A merged cluster takes over its parts' shares of each
    point, so one pass serves all the rounds."""
    points, mixture = problem.points, fit.mixture()
    left, classifier = problem.moments(fit).take(0), problem.classifier(mixture)
    remoteness = classifier.costs(mixture.means.T)
    shares = np.empty((mixture.clusters, points.count if problem.algorithm.soft else 0), np.float32)
    if shares.size:
        for part, block in classifier.attribute_blocks(points.values):
            shares[:, part] = block.responsibilities + 1e-20
    while (excess := len(left.sizes) - clusters) > 0:
        checkpoint()
        first, second = _neighbours(remoteness)
        unions = pooled(left.take(first), left.take(second))
        losses = _losses(problem, left, first, second, unions)
        if shares.size:  # the doubt between the two was part of the likelihood
            own = _negentropies(problem, shares)
            losses += _negentropies(problem, shares[first] + shares[second])
            losses -= own[first] + own[second]
        kept, touched = np.ones(len(left.sizes), bool), set[int]()
        # Only the cheapest few are tried: pairs further down may be real, separate clusters.
        for pair in np.argsort(losses, kind="stable")[: (excess + 1) // 2]:
            stays, goes = int(first[pair]), int(second[pair])
            if touched.isdisjoint((stays, goes)):
                touched |= {stays, goes}
                kept[goes] = False
                for part_left, union in zip(left, unions, strict=True):
                    part_left[stays] = union[pair]
                shares[stays] += shares[goes]
                for table in (remoteness, remoteness.T):
                    np.minimum(table[stays], table[goes], out=table[stays])
        left, shares, remoteness = left.take(kept), shares[kept], remoteness[kept][:, kept]
    return left.take(None)


def _neighbours(remoteness: Floats) -> tuple[Integers, ...]:
    """Pairs: each cluster with those that would take its mean if it were gone."""
    count = len(remoteness)
    np.fill_diagonal(remoteness, np.inf)
    near = np.zeros((count, count), bool)
    near[np.argsort(remoteness, axis=0)[:_PARTNERS], np.arange(count)] = True
    return np.nonzero((near | near.T) & np.tri(count, k=-1, dtype=bool))


def _negentropies(problem: Problem, shares: NDArray[np.floating]) -> Floats:
    terms, weights = np.log(shares), problem.points.weights
    terms *= shares
    return np.asarray(terms.sum(axis=1) if weights is None else terms @ weights)


def _losses(
    problem: Problem, parts: Moments, first: Integers, second: Integers, unions: Moments
) -> Floats:
    """What merging each pair costs the criterion, if no point changes sides."""
    sizes, _, scatters = Moments.joined([parts, unions])
    model, bound = problem.covariance_model, problem.points.least_variances
    if not problem.algorithm.objective.is_likelihood:
        costs = scatters.diagonal(axis1=1, axis2=2) @ problem.scale**-2.0
    else:
        identity = np.eye(len(bound))
        if model.round:
            spreads = (scatters.diagonal(axis1=1, axis2=2) + bound) @ problem.scale**-2.0
            scatters = spreads[:, None, None] * identity
        else:
            diagonal = (1e-10 * np.abs(scatters) + bound) * identity
            scatters = diagonal + (scatters if model.tilts else scatters * identity)
        if model.shared:
            typical = np.tensordot(parts.sizes, scatters[: len(parts.sizes)], 1)
            spreads = (scatters * np.linalg.inv(typical / parts.sizes.sum())).sum(axis=(1, 2))
        else:
            spreads = np.linalg.slogdet(scatters)[1]
        costs = spreads / 2 - np.log(sizes + 1e-300)
    costs = costs * sizes
    return np.asarray(costs[len(parts.sizes) :] - costs[first] - costs[second])
