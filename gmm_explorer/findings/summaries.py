"""One column's mean and spread in each segment, and how far the segments differ in it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Integers
from ..core.limits import MAX_MAGNITUDE
from ..core.progress import chunks
from .segments import Members


@dataclass(frozen=True, eq=False)
class Summary:
    """By segment, with NaN where one has too few values.

    `scores` are the means as z-scores, and `separation` is R²: the share of the column's variance
    that lies between the segments. Both measure by the rows that are not noise, since one outlier
    would flatten them. Of a category's `level`, the means are its shares.
    """

    name: str
    means: Floats
    deviations: Floats
    scores: Floats
    separation: float
    level: str | None = None

    @property
    def title(self) -> str:
        return self.name if self.level is None else f"{self.name}: {self.level}"

    @property
    def lines(self) -> tuple["Summary", ...]:
        return (self,)


@dataclass(frozen=True, eq=False)
class Category:
    """`shares` and `scores` are levels × segments, of the rows that have a level.

    `separation` is Goodman and Kruskal's tau, which is the R² of the levels' indicators.
    """

    name: str
    levels: tuple[str, ...]
    shares: Floats
    scores: Floats
    separation: float

    @classmethod
    def of(cls, name: str, levels: Iterable[str], counts: Floats, members: Members) -> "Category":
        sizes = counts.sum(axis=0)
        shares = ratio(counts, sizes)
        parts = [standardised(sizes, p, p * (1 - p), members.clustered) for p in shares]
        scores, between, total = map(np.array, zip(*parts, strict=True))
        return cls(name, tuple(levels), shares, scores, float(between.sum() / (total.sum() or 1)))

    @property
    def lines(self) -> tuple[Summary, ...]:
        """One for each level."""
        none = np.full(self.shares.shape[1], np.nan)
        return tuple(
            Summary(self.name, shares, none, scores, self.separation, level)
            for level, shares, scores in zip(self.levels, self.shares, self.scores, strict=True)
        )


def level_counts(codes: Integers, levels: int, members: Members) -> Floats:
    """Levels × segments. A code that is no level's is a gap."""
    width = len(members.segments)
    cells = np.zeros((levels + 1) * width)
    for part in chunks(len(codes)):
        own = codes[part].astype(np.intp)
        places = np.where((own >= 0) & (own < levels), own, levels) * width + members.labels[part]
        cells += np.bincount(places, members.weights_at(part), len(cells))
    return cells.reshape(-1, width)[:levels]


class Moments(NamedTuple):
    """By segment. `sizes` are the weights of the `rows`, by which the variances divide."""

    rows: Floats
    sizes: Floats
    means: Floats
    variances: Floats


def moments(blocks: Iterable[Floats], members: Members) -> Moments:
    """`blocks` hold a value for each point in turn, or NaN."""
    count, done = len(members.segments), 0
    anchors = np.full(count, np.nan)
    rows, sizes, sums, squares = np.zeros((4, count))
    for values in blocks:
        part, done = slice(done, done + len(values)), done + len(values)
        labels, weights = members.labels[part].astype(np.intp), members.weights_at(part)
        if not (known := np.abs(values) <= MAX_MAGNITUDE).all():
            values, labels = values[known], labels[known]
            weights = None if weights is None else weights[known]
        # Offsets from one of the segment's own values lose no digit, and are 0 if all are equal.
        if np.isnan(anchors).any():
            fresh = anchors.copy()
            fresh[labels] = values
            anchors = np.where(np.isnan(anchors), fresh, anchors)
        offsets = values - anchors[labels]
        weighted = offsets if weights is None else offsets * weights
        counted = np.bincount(labels, minlength=count)
        rows += counted
        sizes += counted if weights is None else np.bincount(labels, weights, count)
        sums += np.bincount(labels, weighted, count)
        squares += np.bincount(labels, weighted * offsets, count)
    shifts = ratio(sums, sizes)
    return Moments(rows, sizes, anchors + shifts, (ratio(squares, sizes) - shifts**2).clip(min=0))


def summarise(name: str, blocks: Iterable[Floats], members: Members) -> Summary:
    rows, sizes, means, variances = moments(blocks, members)
    copies = np.maximum(sizes, rows)  # a row with a weight below 1 is still a row
    deviations = np.sqrt(variances * ratio(copies, copies - 1))
    scores, between, total = standardised(sizes, means, variances, members.clustered)
    return Summary(name, means, deviations, scores, between / total if total else 0.0)


def standardised(
    sizes: Floats, means: Floats, variances: Floats, clustered: slice
) -> tuple[Floats, float, float]:
    """The means' z-scores, their variance, and the variance of all values."""
    filled = np.flatnonzero(sizes[clustered])
    if not filled.size:
        return np.full(len(means), np.nan), 0.0, 0.0
    shares, offsets = sizes[filled] / sizes[filled].sum(), means - means[filled[0]]
    offsets -= shares @ offsets[filled]
    between = float(shares @ offsets[filled] ** 2)
    total = between + float(shares @ variances[filled])
    return offsets / (np.sqrt(max(total, 0)) or np.inf), between, total


def ratio(above: Floats, below: Floats) -> Floats:
    """NaN where there is nothing to divide by."""
    return np.asarray(above / np.where(below > 0, below, np.nan))
