"""What a model says of single rows, beyond their cluster. Values are D×n, with NaN in gaps."""

import numpy as np

from ...core.arrays import Floats, Integers, Mask
from ...core.wording import counted, listing
from ..data.dataset import Dataset
from ..data.points import Points
from ..fit.algorithms import SOFT_EM
from ..fit.classifier import Classifier
from ..fit.grouping import likeliest_members
from ..fit.labelling import all_labels
from ..model.mixture import Mixture

_OUTLIER_CHANCE = 0.001
_ROWS_NAMED = 5


def distances(
    mixture: Mixture, judge: Classifier, values: Floats, labels: Integers
) -> tuple[Floats, Mask]:
    """Each row's Mahalanobis distance from its cluster, or a noise row's from the likeliest one,
    and whether it is an outlier: noise, or farther out than all but 1 in 1,000 members.

    `judge` gave the labels. Of clusters that share a name, the likeliest counts."""
    from scipy.special import chdtri

    even = np.full(mixture.clusters, 1 / mixture.clusters)
    classifier = SOFT_EM.classifier(mixture.replace(priors=even, noise=None), np.ones(len(values)))
    costs, rows, gaps = classifier.costs(values), np.arange(len(labels)), np.isnan(values)
    noise = labels == mixture.clusters
    own = np.where(noise, costs.argmin(axis=0), likeliest_members(judge, values, labels))
    at_the_mean = classifier.costs(np.where(gaps, np.nan, mixture.means[own].T))
    squares = 2 * (costs[own, rows] - at_the_mean[own, rows]).clip(min=0)
    limits = chdtri(np.arange(1, len(values) + 1), _OUTLIER_CHANCE)
    return np.sqrt(squares), noise | (squares > limits[(~gaps).sum(axis=0) - 1])


def completed(mixture: Mixture, values: Floats, responsibilities: Floats) -> Floats:
    """Each gap with its expected value, given the rest of its row."""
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


def noise_account(dataset: Dataset, classifier: Classifier) -> list[str]:
    points, mixture = dataset.points, classifier.mixture
    if not mixture.noise:
        return []
    rows = np.flatnonzero(all_labels(points, classifier) == mixture.clusters)
    if not rows.size:
        return []
    places = listing(map(dataset.place, rows[:_ROWS_NAMED].tolist()))
    more = f" and {len(rows) - _ROWS_NAMED:,} more" if len(rows) > _ROWS_NAMED else ""
    return [f"Noise takes {counted(len(rows), 'row')}: {places}{more}."]
