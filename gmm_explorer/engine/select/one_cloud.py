"""One group, or several?

Two to four clusters must beat one cloud by most of BIC's price, and do so twice: on the columns'
own scales, and once every column is made normal. There any elliptical cloud, with any margins, is
one component. A cloud that bends or fans out must not explain their gain.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import log

import numpy as np
from numpy.random import Generator
from propcache.api import cached_property

from ...core.arrays import Integers
from ..data.points import Points
from ..optimise.degeneracy import determines
from .bent_cloud import MOST_COLUMNS, accounted_for, bending_gain, margins_gain
from .candidates import QUICK, ROWS_A_COLUMN, Candidate, sweep, valid_fits
from .elliptical_cloud import correlations_gain, factors_gain, tails_gain
from .normal_scores import normal_scores
from .one_mode import flat_gain
from .overruling import gaussian_groups
from .preparation import Prepared, reduced
from .sampling import spread_in_intervals
from .separation import have_margins, plainly_apart
from .stand_ins import filled_as_one_cloud
from .traits import regressions_gain, traits_beat

_SAMPLE = 2500  # rows
_LET_OFF = 0.4  # of BIC's price; slices of one cloud seldom gain the other 0.6
_CHANCE = 5.0  # nats beyond that, which one cloud reaches now and then
_CODES, _FEW_CATEGORIES = 12, 3  # distinct rows, and columns
_COARSE = 0.04  # of a column's variance, from its rounding
_FEW_ROWS = 100  # among fewer some always lie together, so the price falls no further
_TINY = 15  # rows, in which the other tests would cut one cloud in ten


def judged(data: Prepared) -> tuple[Prepared, bool]:
    """The part in which to search, and whether there are several groups. Columns that are mostly
    gaps count only if the others show none, and then in the rows that have them."""
    if not data.gaps.any() or data.unreduced.cells.classes:
        return _by_blocks(data)
    sparse = data.sparse
    part, several = _by_blocks(data.only(~sparse))
    if sparse.any() and not several and (other := _by_blocks(data.having(sparse)))[1]:
        part, several = other
    return part.having() if several else part, several


def _by_blocks(data: Prepared) -> tuple[Prepared, bool]:
    """Without any block of columns that is one cloud, or a lone code, beside another's groups."""
    blocks = [data.blocks == block for block in np.unique(data.blocks)]
    parted = len(blocks) > 1 and not data.unreduced.cells.classes
    if parted and (grouped := [block for block in blocks if _several_groups(data.only(block))]):
        measured = [block for block in grouped if not _is_a_code(data.only(block).unreduced)]
        return data.only(np.any(measured or grouped, axis=0)), True
    if parted and not data.unreduced.dimensions:  # classes would tie their columns together
        return data, False
    if _several_groups(data) or (data.numbers and _by_blocks(data.numbers)[1]):
        return data, True
    leaner = data.leaner()
    return (leaner, True) if leaner and _several_groups(leaner) else (data, False)


def _is_a_code(block: Points) -> bool:
    """A dose, facts about a few regions, or a question and its follow-ups would repeat every
    group for each of their values."""
    if block.cells.levels:
        return not block.dimensions and len(block.cells.levels) <= _FEW_CATEGORIES
    most = _CODES
    if block.dimensions > 1:  # looked up, if one column settles the others
        finest = max(len(np.unique(own)) for own in block.values)
        most = max(most, min(block.count // 3, finest + 2))
    return len(block.distinct_rows_up_to(most + 1)) <= most


def _several_groups(data: Prepared) -> bool:
    if len(data.rows) <= _TINY and data.few_complete_rows:
        return data.exact_groups is not None
    if data.multimodal.any() or data.points.cells.classes > 1:
        return True
    if data.empty or data.points.count < 10 or not determines(data.points, 2):
        return False
    if data.gaps.any():
        data = replace(data, unreduced=filled_as_one_cloud(data.unreduced, data.gaps))
    contest = _Contest(data)
    if not contest.own.dimensions:
        return _clusters_gain(contest.fits, 0.0) > 0 and not traits_beat(contest.fits)
    if contest.gain < _CHANCE:
        return False
    return contest.clear_clusters_win() or (
        not contest.cloud_explains() and (contest.gaussians_win() or contest.win_on_scores())
    )


class _Contest:
    """Of clusters and single clouds, on a sample. Every gain is over one Gaussian."""

    def __init__(self, data: Prepared) -> None:
        self._data, self._rng = data, np.random.default_rng(0)
        self._rows = data.points.spread_rows(_SAMPLE)
        self.own = data.points.take(self._rows)
        self.fits = _fits(self.own, np.random.default_rng(0))
        dearer = max(1.0, log(_FEW_ROWS) / log(self.own.count))
        self._let_off = max(0.0, 1 - (1 - _LET_OFF) * dearer)

    @cached_property
    def gain(self) -> float:
        many = self.own.count >= _FEW_ROWS
        gains = self._gains if many else _gains(self.fits, _LET_OFF)
        return max(gains.values(), default=-np.inf)

    @cached_property
    def _gains(self) -> dict[Candidate, float]:
        return _gains(self.fits, self._let_off)

    @cached_property
    def _flat(self) -> float:
        return flat_gain(self.own)

    @cached_property
    def _bending(self) -> float:
        return bending_gain(spread_in_intervals(self.own)[: self.own.dimensions])

    @cached_property
    def _rival(self) -> float:
        return max(self._bending, tails_gain(self.own.values / self.own.deviations[:, None], False))

    @cached_property
    def _scores(self) -> Points:
        sample, gaps = self._data.unreduced.take(self._rows), self._data.gaps[:, self._rows]
        values = normal_scores(np.where(gaps, np.nan, sample.values), self._rng)
        return Points(values, cells=replace(sample.cells, variances=None))

    def clear_clusters_win(self) -> bool:
        """Normal scores can make Gaussian groups pass for a bent cloud, or blur a thin gap. But
        levels always have gaps between them."""
        if self.own.dimensions < 2 or self.own.cells.levels:
            return False
        for fit, gain in self._gains.items():
            lead = gain - _CHANCE * (gain < max(self._gains.values()))  # one of many tries
            if lead > 0 and self._are_apart(fit.labels) and lead > self._rival:
                return True
        return False

    def _are_apart(self, labels: Integers) -> bool:
        """Along principal axes, rounded values alone may leave gaps. Their scores have none."""
        return have_margins(self.own, labels) and (
            self._data.points is self._data.unreduced
            or have_margins(reduced(self._scores, self.own.dimensions), labels)
        )

    def cloud_explains(self) -> bool:
        """Skewed groups on a log scale pass for a bent cloud, so there a bend is not enough. So do
        two camps of ratings, each skewed by its end of the scale, but they have a dip."""
        as_they_are = not self._data.treatment.transforms
        if not (self.gain < self._flat or (as_they_are and self.gain < self._bending)):
            return False
        pairs = [fit for fit in self._gains if fit.k == 2]
        return not (pairs and plainly_apart(max(pairs, key=self._gains.__getitem__)))

    def gaussians_win(self) -> bool:
        """Normal scores hide a group that is only a shoulder in the columns. Of any other shape,
        further clusters would explain more, unless coarse steps hide that."""
        own = self.own
        rounding = 0 if own.cells.variances is None else own.cells.variances.mean(axis=1)
        return bool(
            own.dimensions > 1
            and (rounding < _COARSE * own.deviations**2).all()
            and gaussian_groups(list(self._gains))
            and self.gain > self._rival + self._flat + 2 * _CHANCE
        )

    def win_on_scores(self) -> bool:
        """If a bend would do there, they must also beat it at the full price on their scales."""
        bent, found = bending_gain(self._scores.values), False
        for view, tails in _views(self._scores):
            gain = _clusters_gain(fits := _fits(view, self._rng), self._let_off)
            if gain > tails and not traits_beat(fits):
                if gain > accounted_for(bent):
                    return True
                found = self.own.dimensions > 1
        return found and _clusters_gain(self.fits, 0.0) > max(
            self._rival + self._flat, bent + margins_gain(self.own)
        )


def _views(points: Points) -> Iterator[tuple[Points, float]]:
    """Each with the gain of heavy tails. Along principal axes, a cluster has fewer parameters."""
    size, few = points.dimensions, int(np.clip(points.count / 20, 4, MOST_COLUMNS))
    tails = 0.0
    if size <= MOST_COLUMNS:
        yield points, (tails := tails_gain(points.values, copula=True))
    if size > 1:
        points = reduced(points, few)
        if size > few:
            tails = tails_gain(points.values / points.deviations[:, None], copula=False)
        yield points, tails


def _fits(points: Points, rng: Generator) -> list[Candidate]:
    return valid_fits(sweep(points, range(1, 5), rng, effort=QUICK))


def _clusters_gain(fits: list[Candidate], let_off: float) -> float:
    return max(_gains(fits, let_off).values(), default=-np.inf)


def _gains(fits: list[Candidate], let_off: float) -> dict[Candidate, float]:
    """Of each fit with clusters over one Gaussian cloud, in nats less BIC's price."""

    def cost(fit: Candidate) -> float:
        return float(fit.bic - let_off * (fit.bic - 2 * fit.fit.costs[0])) / 2

    ones = {fit.model.tilts: fit for fit in sorted(fits, key=cost, reverse=True) if fit.k == 1}
    best = for_tilted = min(map(cost, ones.values()), default=np.inf)
    if upright := ones.get(False):
        points = upright.fit.problem.points
        best = for_tilted = min(best, cost(upright) - factors_gain(points, let_off))
        # A few factors, or principal axes, describe a cloud cheaply, but would so describe the
        # clusters too. With rows enough, these pay only for what they add to a textbook Gaussian.
        if True in ones and points.count >= max(_FEW_ROWS, ROWS_A_COLUMN * points.dimensions):
            price = cost(ones[True]) - ones[True].fit.costs[0] - _CHANCE
            for_tilted = max(best, upright.fit.costs[0] - correlations_gain(points) + price)
    if not (clustered := [fit for fit in fits if fit.k > 1]):
        return {}
    related = regressions_gain(clustered[0].fit.problem.points, let_off)
    return {f: (for_tilted if f.model.tilts else best) - related - cost(f) for f in clustered}
