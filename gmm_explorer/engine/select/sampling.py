"""The rows that Find clusters looks at, in an order that the table's own order does not decide."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ...core.arrays import Floats, Integers
from ..data.points import Points
from ..model.blocks import NO_LEVEL

_POINT_MASS, _BY_CHANCE = 0.02, 0.02  # of the rows
# Of z-scores, so that the last bits, which units and order change, do not count. A row's key needs
# more: beside a few huge values, the others differ only far behind the point.
_DIGITS, _KEY_DIGITS = 6, 12
_samples: WeakKeyDictionary[Points, dict[int, tuple[Integers, Integers]]] = WeakKeyDictionary()


def sampled_rows(points: Points, most: int) -> tuple[Integers, Integers]:
    """Rows, each as often as it weighs, and an order of the numeric columns."""
    if most not in (known := _samples.setdefault(points, {})):
        known[most] = _sampled(points, most)
    return known[most]


def at_most(points: Points, most: int) -> Points:
    return points if points.count <= most else unweighted(points, sampled_rows(points, most)[0])


def _sampled(points: Points, most: int) -> tuple[Integers, Integers]:
    key, signatures = np.zeros(points.count), np.zeros(points.dimensions)
    for at, column in enumerate(points.values):
        known = column if points.gaps is None else column[~points.gaps[at]]
        if not known.size:  # as in a part of the table
            continue
        scores = (column - known.mean()) / (known.std() or 1)
        scores = scores if points.gaps is None else scores * ~points.gaps[at]
        signatures[at] = _signature(scores, points.weights)
        key += scores * (1.5 + np.sin(1e3 * signatures[at]))
    for at in range(len(points.cells.levels)):
        assert points.cells.codes is not None
        codes = points.cells.codes[at]
        shares = np.bincount(codes, points.weights, NO_LEVEL + 1) / points.total_weight
        key += np.sin(1e3 * (shares + (shares * shares).sum()) + np.arange(len(shares)))[codes]
    rows = np.argsort(key.round(_KEY_DIGITS), kind="stable")
    if points.weights is not None:
        reach = np.cumsum(points.weights[rows])
        size = round(min(most, max(reach[-1], min(points.count, 10))))
        rows = rows[np.searchsorted(reach, (np.arange(size) + 0.5) * reach[-1] / size)]
    elif len(rows) > most:  # one from each stratum, at random: even steps would thin the tails
        rows = rows[points.spread_rows(most)]
    return rows, np.argsort(signatures, kind="stable")


def without_copies(points: Points, rows: Integers) -> Integers:
    """Where rows are alike far beyond chance, as after a join or with weights, a copy is no
    evidence. Many copies of one row are a group, though."""
    values = np.nan_to_num(points.known(rows), nan=np.inf)
    cells = (
        values if points.cells.codes is None else np.vstack([values, points.cells.codes[:, rows]])
    )
    first = np.r_[True, (cells[:, 1:] != cells[:, :-1]).any(axis=0)]  # copies lie side by side
    copies = np.diff(np.flatnonzero(np.r_[first, True]))
    weights = points.weights
    counted = weights is None or np.median(weights) == 1  # unlike a survey's weights
    heaped = counted and copies.max() > _POINT_MASS * len(rows)
    if heaped or (first.mean() > 0.9 and weights is None) or not points.dimensions:
        return rows
    # The chance that two rows agree in the two finest columns; the others may follow from those.
    sizes = [np.unique(column, return_counts=True)[1] for column in values[:, first]]
    chance = np.prod(sorted((own**2).sum() / own.sum() ** 2 for own in sizes)[:2])
    return rows[first] if chance * len(copies) < _BY_CHANCE else rows


def _signature(scores: Floats, weights: Floats | None) -> float:
    return round(float(np.average(np.abs(scores - 0.3), weights=weights)), _DIGITS)


def unweighted(points: Points, rows: Integers) -> Points:
    sample = points.take(rows)
    sample.weights, sample.total_weight = None, float(len(rows))
    return sample


def with_categories(points: Points, kept: Integers) -> Points:
    """With only these of the categorical columns."""
    cells = points.cells
    if cells.codes is None:
        return points
    rows = [*kept, *[-1] * bool(cells.classes)]
    levels, codes = tuple(cells.levels[at] for at in kept), cells.codes[rows] if rows else None
    return Points(points.values, cells=replace(cells, codes=codes, levels=levels))


def spread_in_intervals(points: Points) -> Floats:
    """The coordinates, with rounding undone at random. Or any two values would have a dip."""
    values = points.coordinates.values.copy()
    if (variances := points.cells.variances) is not None:
        draws = np.random.default_rng(0).uniform(-1, 1, variances.shape)
        values[: points.dimensions] += draws * np.sqrt(3 * variances)
    return values
