"""What a model says of single rows, beyond their cluster."""

import numpy as np

from ...core.arrays import Floats, Integers, Mask
from ...core.wording import counted, listing
from ..data.dataset import Dataset
from ..data.points import Points
from ..fit.algorithms import SOFT_EM
from ..fit.classifier import Classifier
from ..fit.grouping import likeliest_members
from ..fit.labelling import all_labels
from ..model.blocks import NO_LEVEL
from ..model.mixture import Mixture

_OUTLIER_CHANCE = 0.001
_ROWS_NAMED = 5
_LEAST_PROBABILITY = 1e-15


def distances(
    mixture: Mixture, judge: Classifier, points: Points, labels: Integers
) -> tuple[Floats, Mask]:
    """Each row's Mahalanobis distance from its cluster, or a noise row's from the likeliest one,
    and whether it is an outlier: noise, or farther out than all but 1 in 1,000 members.

    A level adds 2 log(p of the likeliest level / its own p) to the square, as a number does with
    its density. `judge` gave the labels. Of clusters that share a name, the likeliest counts."""
    from scipy.special import chdtrc, chdtri

    even = np.full(mixture.clusters, 1 / mixture.clusters)
    plain = SOFT_EM.classifier(mixture.replace(priors=even, noise=None), np.ones(points.dimensions))
    noise, own = labels == mixture.clusters, likeliest_members(judge, points, labels).copy()
    if noise.any():
        own[noise] = plain.labels(points.part(np.flatnonzero(noise)))
    values = _within_limits(mixture, points, own)
    squares, rows, gaps = np.zeros(len(own)), np.arange(len(own)), np.isnan(values)
    if points.dimensions:
        at_the_mean = plain.costs(np.where(gaps, np.nan, mixture.means[own].T))
        squares = 2 * (plain.costs(values)[own, rows] - at_the_mean[own, rows]).clip(min=0)
    counts = (~gaps).sum(axis=0)
    if not mixture.levels:
        limits = np.append(np.inf, chdtri(np.arange(1, len(values) + 1), _OUTLIER_CHANCE))
        return np.sqrt(squares), noise | (squares > limits[counts])
    added, mean, variance = _level_squares(mixture, points, own)
    # The members' squares are taken as a scaled χ² with the same mean and variance.
    squares, mean, variance = squares + added, mean + counts + 1e-9, variance + 2 * counts + 1e-9
    chance = chdtrc(2 * mean * mean / variance, 2 * squares * mean / variance)
    return np.sqrt(squares), noise | ((chance < _OUTLIER_CHANCE) & (squares > 1))


def _within_limits(mixture: Mixture, points: Points, own: Integers) -> Floats:
    """A limit is a gap if the cluster expects a value beyond it. Else it is its bound."""
    values, limits = points.known(slice(None)), points.cells.limits
    if limits is None:
        return values
    unknown = np.where(limits != 0, np.nan, values)
    expected = completed(mixture, unknown, np.eye(mixture.clusters)[:, own])
    return np.where(limits * (expected - values) > 0, np.nan, values)


def _level_squares(mixture: Mixture, points: Points, own: Integers) -> Floats:
    """3×n: what the levels add to a row's square, and the mean and variance of that in members."""
    assert points.cells.codes is not None
    found = np.zeros((3, len(own)))
    for at, shares in enumerate(mixture.blocks.categorical.by_column(mixture.probabilities)):
        costs = 2 * np.log(shares.max(axis=1, keepdims=True) / shares.clip(_LEAST_PROBABILITY))
        mean = (shares * costs).sum(axis=1)
        variance = (shares * (costs - mean[:, None]) ** 2).sum(axis=1)
        codes = points.cells.codes[at]
        cost = costs[own, codes.clip(max=shares.shape[1] - 1)]
        found += np.array([cost, mean[own], variance[own]]) * (codes != NO_LEVEL)
    return found


def likeliest_levels(mixture: Mixture, column: int, responsibilities: Floats) -> Integers:
    """The best guess at a categorical column, for rows that have a gap there."""
    shares = mixture.blocks.categorical.by_column(mixture.probabilities)[column]
    own = responsibilities[: mixture.clusters]
    own = own + mixture.priors[:, None] * (1 - own.sum(axis=0))  # noise says nothing of it
    return np.asarray((shares.T @ own).argmax(axis=0))


def completed(mixture: Mixture, values: Floats, responsibilities: Floats) -> Floats:
    """D×n values, with each NaN replaced by its expected value, given the rest of its row."""
    filled, points = values.copy(), Points(values, gaps=np.isnan(values))
    if points.gaps is None:
        return filled
    groups, shares = points.by_gaps, responsibilities[: mixture.clusters]
    for lacks, first, last in zip(groups.patterns, groups.edges, groups.edges[1:], strict=False):
        if lacks.any():
            rows, has = groups.order[first:last], ~lacks
            offsets = values[np.ix_(has, rows)] - mixture.means[:, has, None]
            known = mixture.vars[:, :, has]
            guesses = known[:, lacks] @ np.linalg.solve(known[:, has], offsets)
            guesses += mixture.means[:, lacks, None]
            expected = (shares[:, None, rows] * guesses).sum(axis=0)
            # Noise says nothing of a row's other columns.
            noise = 1 - shares[:, rows].sum(axis=0) if mixture.noise else 0.0
            centre = (mixture.priors @ mixture.means)[lacks, None]
            filled[np.ix_(lacks, rows)] = expected + noise * centre
    return filled


def noise_rows(points: Points, classifier: Classifier) -> Integers:
    if not classifier.mixture.noise:
        return np.empty(0, np.intp)
    return np.flatnonzero(all_labels(points, classifier) == classifier.mixture.clusters)


def noise_account(dataset: Dataset, rows: Integers) -> list[str]:
    if not rows.size:
        return []
    places = listing(map(dataset.place, rows[:_ROWS_NAMED].tolist()))
    more = f" and {len(rows) - _ROWS_NAMED:,} more" if len(rows) > _ROWS_NAMED else ""
    return [f"Noise takes {counted(len(rows), 'row')}: {places}{more}."]
