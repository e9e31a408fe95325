"""Comparing clusters with known classes, and runs with each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.arrays import Floats, Integers
from ...core.progress import chunks
from ..data.dataset import Classes
from ..data.points import Points
from ..fit.classifier import Classifier

_SAME_OPTIMUM = 1e-6  # relative difference of the criterion


@dataclass(frozen=True, eq=False)
class Agreement:
    """`confusion` is classes × clusters, then noise. `matches` pairs a class with its cluster."""

    confusion: Integers
    matches: dict[int, int]
    accuracy: float
    adjusted_rand_index: float


def compare(points: Points, classifier: Classifier, classes: Classes) -> Agreement:
    """A held row is judged as a new one would be, without its label."""
    shape = (len(classes.names), classifier.mixture.groups)
    counts: Any = np.zeros(shape[0] * shape[1], np.int64 if points.weights is None else float)
    for part in chunks(points.count):
        codes = classes.codes[part].astype(np.intp)
        cells = codes * shape[1] + classifier.labels(_unlabelled(points.part(part)))
        weights = None if points.weights is None else points.weights[part][codes >= 0]
        counts += np.bincount(cells[codes >= 0], weights, minlength=len(counts))
    return agreement_of(counts.reshape(shape), classifier.mixture.clusters)


def _unlabelled(points: Points) -> Points:
    cells = points.cells
    if not cells.classes or cells.codes is None:
        return points
    cells = replace(cells, codes=cells.codes[:-1] if cells.levels else None, classes=0)
    return Points(points.values, gaps=points.gaps, cells=cells)


def agreement_of(confusion: Integers, clusters: int) -> Agreement:
    rows, columns = np.arange(len(confusion)), confusion[:, :clusters].argmax(axis=1)
    if len(set(columns.tolist())) < len(rows):  # two classes want one cluster
        from scipy.optimize import linear_sum_assignment  # slow to import

        rows, columns = linear_sum_assignment(confusion[:, :clusters], maximize=True)
    shared = confusion[rows, columns] > 0  # a cluster that is merely left over matches nothing
    return Agreement(
        confusion,
        dict(zip(rows[shared].tolist(), columns[shared].tolist(), strict=True)),
        float(confusion[rows, columns].sum() / confusion.sum()),
        _adjusted_rand_index(confusion),
    )


def _adjusted_rand_index(confusion: Integers) -> float:
    def pairs(counts: Integers) -> float:
        return float((counts * (counts - 1.0) / 2).sum())

    both, total = pairs(confusion), pairs(confusion.sum(keepdims=True))
    in_class, in_cluster = pairs(confusion.sum(axis=1)), pairs(confusion.sum(axis=0))
    chance = in_class * in_cluster
    room = (in_class + in_cluster) * total - 2 * chance
    return 2 * (both * total - chance) / room if room else 1.0


def number_optima(costs: Sequence[float]) -> list[int]:
    """For each run's final cost, which optimum it is: 1 for the best, 2 for the next, …"""
    numbers = [0] * len(costs)
    number, leader = 0, -np.inf
    for index in np.argsort(costs):
        if costs[index] - leader > _SAME_OPTIMUM * abs(costs[index]):
            number, leader = number + 1, costs[index]
        numbers[index] = number
    return numbers


def dominant_column(points: Points) -> tuple[int, float] | None:
    """The column, if any, whose sheer scale decides distances, with its share of the variance."""
    if points.dimensions < 2:
        return None
    spread: Floats = np.diag(points.covariance)
    share = float(spread.max() / spread.sum())
    return (int(spread.argmax()), share) if share > 0.95 else None
