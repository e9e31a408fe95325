"""The search's moves: split every cluster in two, then merge back the pairs that matter least."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ..arrays import Floats, Integers, Mask
from ..model.mixture import Mixture
from ..problem import Problem
from ..progress import checkpoint

# Two children, each as (offset from the parent's mean, covariance, share of its prior).
Children = list[tuple[Floats, Floats, float]]
# (members as D×n offsets from the mean, covariance, column units, randomness)
Splitter = Callable[[Floats, Floats, Floats, Generator], Children]

_PARTNERS = 2


def _apart(direction: Floats, covariance: Floats) -> Children:
    """Halves either side of the mean; `direction` is one standard deviation long."""
    step = 0.8 * direction
    narrowed = covariance - np.outer(step, step)
    return [(step, narrowed, 0.5), (-step, narrowed, 0.5)]


def _along_longest_axis(
    members: Floats, covariance: Floats, units: Floats, rng: Generator
) -> Children:
    values, vectors = np.linalg.eigh(covariance / np.outer(units, units))
    direction = vectors[:, -1] * np.sqrt(values[-1]) * units
    return _apart(direction * np.sign(direction @ (members[:, 0] / units**2) or 1), covariance)


def _across_a_gap(members: Floats, covariance: Floats, units: Floats, rng: Generator) -> Children:
    """Along the direction of least kurtosis, which is where two groups lie side by side."""
    factor = np.linalg.cholesky(covariance)
    white = np.linalg.solve(factor, members)
    vectors = np.linalg.eigh((white * (white**2).sum(axis=0)) @ white.T).eigenvectors
    return _apart(factor @ vectors[:, 0], covariance)


def _at_a_stray(members: Floats, covariance: Floats, units: Floats, rng: Generator) -> Children:
    """A small child on a far-out member, where a small group may have been swallowed."""
    distances = (np.linalg.solve(np.linalg.cholesky(covariance), members) ** 2).sum(axis=0)
    odds = (distances / (distances.max() or 1)) ** 4 + 1e-300
    stray = members[:, rng.choice(len(odds), p=odds / odds.sum())]
    return [(0 * stray, covariance, 0.9), (stray, covariance / 2, 0.1)]


def _at_a_knot(members: Floats, covariance: Floats, units: Floats, rng: Generator) -> Children:
    """A tight child where the members crowd more than one Gaussian explains."""
    count = members.shape[1]
    white = np.linalg.solve(np.linalg.cholesky(covariance), members)
    white = white[:, rng.permutation(count)[:1024]]
    probes, lengths = white[:, :64], (white**2).sum(axis=0)
    gaps = lengths[:64, None] + lengths - 2 * probes.T @ white
    # The gain in likelihood from a child of prior 0.1 and a quarter of the variance.
    odds = len(white) * np.log(2) - 2 * gaps + lengths / 2
    np.fill_diagonal(odds, -np.inf)  # a probe is no evidence for itself
    gains = np.logaddexp(np.log(0.9), np.log(0.1) + odds).sum(axis=1)
    knot = np.linalg.cholesky(covariance) @ probes[:, gains.argmax()]
    return [(0 * knot, covariance, 0.8), (knot, covariance / 4, 0.2)]


def _towards_a_member(
    members: Floats, covariance: Floats, units: Floats, rng: Generator
) -> Children:
    member = members[:, rng.integers(members.shape[1])]
    length = np.linalg.norm(np.linalg.solve(np.linalg.cholesky(covariance), member))
    return _apart(member / (length or 1), covariance)


SPLITTERS: tuple[Splitter, ...] = (
    _along_longest_axis,
    _at_a_stray,
    _across_a_gap,
    _at_a_knot,
    _towards_a_member,
)


def split(
    problem: Problem, mixture: Mixture, chosen: Mask, splitter: Splitter, rng: Generator
) -> Mixture:
    """Replace each chosen cluster that has points by two children."""
    values = problem.points.values
    labels = problem.classifier(mixture).labels(values)
    units = problem.points.widths if problem.algorithm.objective.is_likelihood else problem.scale
    clusters = []
    for k, (mean, covariance) in enumerate(zip(mixture.means, mixture.vars, strict=True)):
        checkpoint()
        members = values[:, labels == k] - mean[:, None]
        children: Children = [(0 * mean, covariance, 1.0)]
        if chosen[k] and members.shape[1] > 1:
            children = splitter(members, covariance, units, rng)
        clusters += [(mean + to, shape, mixture.priors[k] * share) for to, shape, share in children]
    return problem.shaped(*(np.array(part) for part in zip(*clusters, strict=True)))


def merge(problem: Problem, mixture: Mixture, most: int) -> Mixture:
    """Merge between one and `most` separate pairs: those that cost the criterion least."""
    pairs = _neighbours(problem, mixture)
    merged = _pooled(problem, mixture, pairs)
    losses = _merge_losses(problem, mixture, pairs, merged)
    means, vars, priors = mixture.means.copy(), mixture.vars.copy(), mixture.priors.copy()
    kept, touched = np.ones(mixture.clusters, bool), np.zeros(mixture.clusters, bool)
    # Only the cheapest few are tried: pairs further down may be real, separate clusters.
    for index in np.argsort(losses, kind="stable")[:most]:
        first, second = pairs[index]
        if not touched[pairs[index]].any():
            means[first], vars[first] = merged.means[index], merged.vars[index]
            priors[first] = merged.priors[index]
            touched[pairs[index]], kept[second] = True, False
    return problem.shaped(means[kept], vars[kept], priors[kept])


def _neighbours(problem: Problem, mixture: Mixture) -> Integers:
    """P×2 pairs: each cluster with those that would take its mean if it were gone."""
    costs = problem.classifier(mixture).costs(mixture.means.T)
    np.fill_diagonal(costs, np.nan)  # sorts last
    partners = np.argsort(costs, axis=0)[: min(_PARTNERS, mixture.clusters - 1)]
    own = np.broadcast_to(np.arange(mixture.clusters), partners.shape)
    return np.unique(np.sort(np.stack([own.ravel(), partners.ravel()], axis=1)), axis=0)


def _pooled(problem: Problem, mixture: Mixture, pairs: Integers) -> Mixture:
    """For each pair, the one Gaussian with the same moments. The priors do not add up to 1."""
    first, second = pairs.T
    priors = mixture.priors[first] + mixture.priors[second]
    share = (mixture.priors[second] / np.maximum(priors, 1e-300))[:, None]
    gap = mixture.means[second] - mixture.means[first]
    means = mixture.means[first] + share * gap
    if problem.covariance_model.shared:
        return Mixture.unchecked(means, mixture.vars[first], priors, mixture.regularized[first])
    share = share[:, :, None]
    within = (1 - share) * mixture.vars[first] + share * mixture.vars[second]
    between = share * (1 - share) * gap[:, :, None] * gap[:, None, :]
    return replace(problem, covariance_model=problem.covariance_model.unshared).shaped(
        means, within + between, priors
    )


def _merge_losses(problem: Problem, mixture: Mixture, pairs: Integers, merged: Mixture) -> Floats:
    points, candidates = problem.points, problem.classifier(merged)
    losses = np.zeros(len(pairs))
    for part, now in problem.classifier(mixture).attribute_blocks(points.values):
        costs = candidates.costs(points.values[:, part]) - now.costs
        shares = now.responsibilities.astype(
            np.float32
        )  # whose exp and log are several times faster
        others = (1 - shares[pairs[:, 0]] - shares[pairs[:, 1]]).clip(min=0)
        # Each point chooses between the merged cluster and all those outside the pair.
        if problem.algorithm.soft:
            extra = -np.log(others + np.exp(-costs.clip(-80, 80).astype(np.float32)))
        else:
            extra = np.where(others > 0, np.minimum(costs, 0), costs)
        losses += (
            extra.sum(axis=1, dtype=float)
            if points.weights is None
            else extra @ points.weights[part]
        )
    return losses
