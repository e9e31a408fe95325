"""Means and shares of a column by true segment, where rows may have been given to the wrong one.

Grouping rows by their likeliest segment mixes the segments, and so shrinks their differences.
The weights of Bolck, Croon and Hagenaars (BCH) unmix them. A row's weights depend only on the
segment that it was given to, so all follows from the moments of those groups.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from propcache.api import cached_property

from ..core.arrays import Floats, Integers, Mask
from ..core.progress import checkpoint
from ..engine.results.result import Outcome
from .segments import Members, pooling
from .summaries import Category, Summary, level_counts, moments, ratio, standardised

_LEAST_VARIANCE = 1e-12  # of a mean, over the column's: keeps a test defined without any spread


@dataclass(frozen=True, eq=False)
class Tested:
    """`p` tests that all clusters are alike."""

    column: Summary | Category
    p: float


@dataclass(frozen=True, eq=False)
class Correction:
    """`unmixing` is given segment × true segment: the inverse of the chances of each mistake.

    K-means has no probabilities, so there it is not `possible` and changes nothing.
    """

    members: Members
    unmixing: Floats
    possible: bool

    @classmethod
    def of(cls, outcome: Outcome) -> "Correction":
        members, classifier = Members.of(outcome), outcome.model().classifier
        count = len(members.segments)
        if not classifier.gaussian:
            return cls(members, np.eye(count), False)
        joint, points = np.zeros((classifier.mixture.groups, count)), outcome.dataset.points
        for part, found in replace(classifier, soft=True).attribute_in_chunks(points):
            checkpoint()
            labels, weights = members.labels[part].astype(np.intp), members.weights_at(part)
            shares = found.responsibilities * (1 if weights is None else weights)
            joint += [np.bincount(labels, own, count) for own in shares]
        joint = pooling(members.segments).T @ joint
        # A segment that was given no row cannot be told from the others.
        filled = np.flatnonzero((joint.sum(axis=0) > 0) & (joint.sum(axis=1) > 0))
        unmixing, block = np.zeros((count, count)), np.ix_(filled, filled)
        unmixing[block] = np.linalg.pinv(joint[block] / joint[filled].sum(axis=1, keepdims=True))
        return cls(members, unmixing, True)

    @cached_property
    def _sampled(self) -> Members | None:
        """With squared weights, unless they are whole: those count rows, others weigh a sample."""
        weights = self.members.weights
        if weights is None or (weights == weights.round()).all():
            return None
        return replace(self.members, weights=weights**2)

    def number(self, name: str, blocks: Callable[[], Iterable[Floats]]) -> Tested:
        """`blocks` gives a value for each point in turn, or NaN."""
        given = moments(blocks(), self.members)
        spread = moments(blocks(), self._sampled) if self._sampled else given
        filled = given.sizes > 0
        origin = given.means[given.sizes.argmax()]  # offsets from it lose no digit
        pull, sizes = self._pull(given.sizes)
        parts = pull * given.sizes[:, None]
        centres = np.nan_to_num(given.means - origin)
        offsets = centres @ parts
        squares = np.nan_to_num(given.variances)[:, None] + (centres[:, None] - offsets) ** 2
        variances = (parts * squares).sum(axis=0)
        copies = np.maximum(given.sizes, given.rows) if spread is given else given.rows
        bessel = ratio(copies, copies - 1)
        deviations = np.sqrt(np.where(variances >= 0, variances, np.nan) * bessel)
        scores, between, total = standardised(sizes, offsets, variances, self.members.clustered)
        separation = min(between / total, 1.0) if total > 0 else 0.0
        # Unmixing can overshoot, as to a share below 0. The test needs the means as they are.
        summary = Summary(
            name, (origin + offsets).clip(*_ends(blocks())), deviations, scores, separation
        )

        # The sandwich: the rows' spread within each given segment, and that segment's offset.
        within = np.nan_to_num(spread.sizes * spread.variances * bessel)
        misses = pull * (np.nan_to_num(spread.means - origin)[:, None] - offsets)
        covariance = (pull.T * within) @ pull + (misses.T * spread.sizes) @ misses
        effective = ratio(given.sizes**2, spread.sizes)
        tested = self._tested(filled & (sizes > 0) & (effective > 1))
        p = np.nan
        if len(tested) > 1 and total > 0:
            own = covariance[np.ix_(tested, tested)] / total + _LEAST_VARIANCE * np.eye(len(tested))
            p = _welch(offsets[tested] / np.sqrt(total), own, effective[tested])
        return Tested(summary, p)

    def category(
        self, name: str, levels: Iterable[str], codes: Integers, merging: Floats
    ) -> Tested:
        """`merging` is `levels` × codes, with a 1 where a code belongs to a level."""
        from scipy.special import chdtrc  # slow to import

        counts = merging @ level_counts(codes, merging.shape[1], self.members)
        squared = counts
        if self._sampled:
            squared = level_counts(codes, merging.shape[1], self._sampled)
        pull, sizes = self._pull(counts.sum(axis=0))
        shares = counts @ pull
        # Unmixing can take a rare level's share below 0, or lend a trace of it to a segment that
        # has no such row. The test needs it as it is.
        shown = np.where(counts > 0, np.nan_to_num(shares).clip(min=0), 0.0)
        shown = np.nan_to_num(ratio(shown, shown.sum(axis=0))) * sizes
        found = Category.of(name, levels, shown, self.members)
        tested = self._tested(sizes > 0)
        common = counts[:, tested].sum(axis=1)
        if len(tested) < 2 or (seen := common > 0).sum() < 2:
            return Tested(found, np.nan)
        # The spread is that of the common shares, since a level that a cluster lacks shows none.
        covariance = (pull[:, tested].T * squared.sum(axis=0)) @ pull[:, tested]
        scaled = shares[seen][:, tested] / np.sqrt(common[seen, None] / common.sum())
        statistic = sum(_wald(level, covariance) for level in scaled)
        return Tested(found, float(chdtrc((len(tested) - 1) * (seen.sum() - 1), statistic)))

    def _pull(self, given_sizes: Floats) -> tuple[Floats, Floats]:
        """What a row of each given segment adds to each true one's mean, and the true sizes."""
        sizes = np.where(given_sizes > 0, given_sizes @ self.unmixing, 0.0).clip(min=0)
        return ratio(self.unmixing, sizes), sizes

    def _tested(self, usable: Mask) -> Integers:
        return np.flatnonzero(usable[self.members.clustered])


def _ends(blocks: Iterable[Floats]) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for values in blocks:
        low, high = np.fmin.reduce(values, initial=low), np.fmax.reduce(values, initial=high)
    return low, high


def _wald(means: Floats, covariance: Floats) -> float:
    """The statistic for all means being equal."""
    contrasts = np.diff(np.eye(len(means)), axis=0)
    gaps = contrasts @ means
    return float(gaps @ np.linalg.lstsq(contrasts @ covariance @ contrasts.T, gaps, 1e-15)[0])


def _welch(means: Floats, covariance: Floats, rows: Floats) -> float:
    """Wald's statistic against Welch's F, since χ² rejects too often in small clusters."""
    from scipy.special import fdtrc  # slow to import

    count, precisions = len(means), 1 / covariance.diagonal()
    doubt = float(((1 - precisions / precisions.sum()) ** 2 / (rows - 1)).sum()) / (count**2 - 1)
    statistic = _wald(means, covariance) / (count - 1) / (1 + 2 * (count - 2) * doubt)
    return float(fdtrc(count - 1, 1 / (3 * doubt), max(statistic, 0.0)))
