"""A classifier's verdict on every point, a part at a time, so that no copy of them is made."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import Floats, Integers
from ...core.progress import chunks
from ..data.points import Points
from ..model.mixture import Mixture
from .classifier import Attribution, Classifier

_MOST_SHARES = 500_000  # at a time


def all_labels(points: Points, classifier: Classifier) -> Integers:
    """Noise comes after the clusters."""
    labels = np.empty(points.count, np.uint8)
    for part in chunks(points.count):
        labels[part] = classifier.labels(points.part(part))
    return labels


def signed_labels(points: Points, classifier: Classifier) -> Integers:
    """As Python's users get them: −1 for noise."""
    return np.append(np.arange(classifier.mixture.clusters), -1)[all_labels(points, classifier)]


def all_shares(points: Points, classifier: Classifier) -> Floats:
    """Points × K responsibilities, without the noise's."""
    clusters = classifier.mixture.clusters
    if points.gaps is None and not np.isnan(points.values.min(initial=0)):  # nothing to copy
        return classifier.attribute(points).responsibilities[:clusters].T
    shares = np.empty((clusters, points.count))
    for part, found in _attributions(points, classifier):
        shares[:, part] = found.responsibilities[:clusters]
    return shares.T


def all_costs(points: Points, classifier: Classifier) -> Floats:
    costs = np.empty(points.count)
    for part, found in _attributions(points, classifier):
        costs[part] = found.costs
    return costs


def spread_over_gaps(mixture: Mixture, kmeans: Classifier, points: Points) -> Mixture:
    """K-means puts a gap on its cluster's mean. The variances here are of the real values alone."""
    if points.gaps is None:
        return mixture
    labels, weights = all_labels(points, kmeans), points.weights
    whole = np.bincount(labels, weights, mixture.clusters)
    there = ~points.gaps if weights is None else ~points.gaps * weights
    known = np.array([np.bincount(labels, column, mixture.clusters) for column in there])
    stretch = np.sqrt(np.divide(whole, known, out=np.ones_like(known), where=known > 0)).T
    return mixture.replace(vars=mixture.vars * stretch[:, :, None] * stretch[:, None, :])


def _attributions(points: Points, classifier: Classifier) -> Iterator[tuple[slice, Attribution]]:
    for part in chunks(points.count, _MOST_SHARES // classifier.mixture.groups):
        yield part, classifier.attribute(points.part(part))
