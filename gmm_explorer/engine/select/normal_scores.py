"""Columns made normal, each keeping its order."""

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr, ndtri

from ...core.arrays import Floats
from .relations import midranks

_SWEEPS = 10


def normal_scores(values: Floats, rng: Generator) -> Floats:
    """Ties and gaps are drawn from one cloud, given the other columns (Hoff 2007)."""
    size, count = values.shape
    ranks, gaps = midranks(values), np.isnan(values)
    halves = np.array([_tie_sizes(column) for column in ranks]).reshape(values.shape)
    halves = halves / (2 * (~gaps).sum(axis=1, keepdims=True).clip(min=1))
    ranks[gaps] = halves[gaps] = 0.5
    # Draws soon forget too close an agreement of the columns, but are slow to find one. So ties
    # start in the order of the rows' sums, with one draw for each whole row.
    signs = np.where((ranks - 0.5) @ (ranks[0] - 0.5) < 0, -1, 1)[:, None]
    scores = ndtri(ranks + halves * signs * rng.uniform(-0.99, 0.99, count))
    order = np.lexsort((signs * (signs * scores).sum(axis=0), ranks))
    scores = np.where(gaps, scores, _grid(count)[order.argsort()])
    tied = np.flatnonzero((halves > 0.005 + 0.5 / count).any(axis=1))
    low, high = ndtri((ranks - halves).clip(1e-9, 1)), ndtri((ranks + halves).clip(0, 1 - 1e-9))
    for _ in range(_SWEEPS if tied.size and size > 1 else 0):
        precision = np.linalg.inv(_correlation(scores))
        for at in tied:
            spread = precision[at, at] ** -0.5
            centre = scores[at] - precision[at] @ scores / precision[at, at]
            bottom, top = ndtr((low[at] - centre) / spread), ndtr((high[at] - centre) / spread)
            drawn = centre + spread * ndtri(bottom + (top - bottom) * rng.random(count))
            scores[at] = np.where(np.isfinite(drawn), drawn, scores[at]).clip(low[at], high[at])
    return np.asarray(_grid(count)[scores.argsort().argsort()])


def _tie_sizes(column: Floats) -> Floats:
    _, places, counts = np.unique(column, return_inverse=True, return_counts=True)
    return np.asarray(counts[places])


def _grid(count: int) -> Floats:
    return np.asarray(ndtri((np.arange(count) + 0.5) / count))


def _correlation(scores: Floats) -> Floats:
    size, count = scores.shape
    seen = scores @ scores.T / count
    prior = size * max(0.01, (1 - seen**2).sum() / (size * (size - 1)))
    return np.asarray((count * seen + prior * np.eye(size)) / (count + prior))
