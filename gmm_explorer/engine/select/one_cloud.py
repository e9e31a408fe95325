"""One group, or several?

Two to four clusters must beat one cloud by most of BIC's price, and do so twice: on the columns'
own scales, and once every column is made normal. There any elliptical cloud, with any margins, is
one component. A cloud that bends or fans out must not explain their gain.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.special import gammaln, ndtr, ndtri, stdtrit

from ...core.arrays import Floats
from ..data.points import Points
from ..model.covariance import PRIOR_ROWS
from ..optimise.degeneracy import determines
from .bent_cloud import bending_gain, margins_gain
from .candidates import QUICK, Candidate, sweep, valid_fits
from .preparation import Prepared, reduced
from .relations import midranks
from .separation import are_clear

_SAMPLE = 2500  # rows
_LET_OFF = 0.4  # of BIC's price; slices of one cloud seldom gain the other 0.6
_CHANCE = 3.0  # nats beyond that, which a few dozen rows of one cloud reach now and then
_EXPLAINED = 0.75  # of the clusters' gain, from which a bent cloud is the plainer account
_DOUBT = 2.0  # nats that it gains by chance, having a choice of shapes
_MOST_COLUMNS = 16
_SWEEPS = 6
_FREEDOMS = (3.0, 5.0, 9.0, 20.0)


def judged(data: Prepared) -> tuple[Prepared, bool]:
    """Without any block of columns that is one cloud beside another's groups, and whether there
    are several groups."""
    blocks = [data.blocks == block for block in np.unique(data.blocks)]
    parted = len(blocks) > 1 and not data.unreduced.cells.classes
    if parted and (grouped := [block for block in blocks if _several_groups(data.only(block))]):
        return data.only(np.any(grouped, axis=0)), True
    return data, _several_groups(data)


def _several_groups(data: Prepared) -> bool:
    if data.multimodal.any() or data.points.cells.classes > 1:
        return True
    if data.empty or data.points.count < 10 or not determines(data.points, 2):
        return False
    rng, rows = np.random.default_rng(0), data.points.spread_rows(_SAMPLE)
    own = data.points.take(rows)
    fits = _fits(own, np.random.default_rng(0))
    if not own.dimensions:
        return _clusters_gain(fits, 0.0)[0] > 0
    gain, best = _clusters_gain(fits, _LET_OFF)
    if not best or gain < _CHANCE:
        return False
    sample = data.unreduced.take(rows)
    scores = _normal_scores(np.where(data.gaps[:, rows], np.nan, sample.values), rng)
    bent, found = _bending(scores), False
    for view, tails in _views(Points(scores, cells=replace(sample.cells, variances=None))):
        on_scores = _clusters_gain(_fits(view, rng), _LET_OFF)[0]
        if on_scores > max(tails, (bent - _DOUBT) / _EXPLAINED):
            return True
        found |= on_scores > tails
    if own.dimensions < 2:
        return False
    # Normal scores can make Gaussian groups pass for a bent cloud, or blur a thin gap.
    rival = max(_bending(own.values), _heavy_tails(own.values / own.deviations[:, None], False))
    if gain > rival and not own.cells.levels and are_clear(own, best.labels, beyond_doubt=False):
        return True
    return found and _clusters_gain(fits, 0.0)[0] > max(rival, bent + margins_gain(own))


def _bending(values: Floats) -> float:
    return bending_gain(values) if len(values) <= _MOST_COLUMNS else 0.0


def _views(points: Points) -> Iterator[tuple[Points, float]]:
    """Each with the gain of heavy tails. Along principal axes, a cluster has fewer parameters."""
    size, few = points.dimensions, int(np.clip(points.count / 20, 4, _MOST_COLUMNS))
    tails = 0.0
    if size <= _MOST_COLUMNS:
        yield points, (tails := _heavy_tails(points.values, copula=True))
    if size > 1:
        points = reduced(points, few)
        if size > few:
            tails = _heavy_tails(points.values / points.deviations[:, None], copula=False)
        yield points, tails


def _fits(points: Points, rng: Generator) -> list[Candidate]:
    return valid_fits(sweep(points, range(1, 5), rng, effort=QUICK))


def _clusters_gain(fits: list[Candidate], let_off: float) -> tuple[float, Candidate | None]:
    """Of the best clusters over one Gaussian cloud, in nats less BIC's price."""

    def cost(fit: Candidate) -> float:
        return float(fit.bic - let_off * (fit.bic - 2 * fit.fit.costs[0])) / 2

    best = min((fit for fit in fits if fit.k > 1), key=cost, default=None)
    one = min((cost(fit) for fit in fits if fit.k == 1), default=np.inf)
    return one - cost(best) if best else -np.inf, best


def _normal_scores(values: Floats, rng: Generator) -> Floats:
    """Ties and gaps are drawn from one cloud, given the other columns (Hoff 2007)."""
    size, count = values.shape
    ranks, gaps = midranks(values), np.isnan(values)
    halves = np.array([_tie_sizes(column) for column in ranks]).reshape(values.shape)
    halves = halves / (2 * (~gaps).sum(axis=1, keepdims=True).clip(min=1))
    ranks[gaps] = halves[gaps] = 0.5
    scores = ndtri(ranks + halves * rng.uniform(-0.99, 0.99, values.shape))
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
    return np.asarray((scores @ scores.T + size * np.eye(size)) / (count + size))


def _heavy_tails(scores: Floats, copula: bool) -> float:
    """What the best Student-t copula, or distribution, gains over the Gaussian one by BIC."""
    size, count = scores.shape
    if size < 2:
        return 0.0

    doubt = (1 - np.corrcoef(scores) ** 2).sum() / (size * (size - 1))
    prior = PRIOR_ROWS * size * doubt * min(1.0, 5 * size / count) + 1e-6

    def fitted(values: Floats, weights: Floats) -> tuple[Floats, float]:
        scatter = (values * weights) @ values.T / count
        scatter *= (count + prior * np.eye(size)) / (count + prior)
        root = np.linalg.cholesky(scatter)
        return ((np.linalg.inv(root) @ values) ** 2).sum(axis=0), float(
            np.log(root.diagonal()).sum()
        )

    squares, volume = fitted(scores, np.ones(count))
    best = gaussian = float(((scores * scores).sum() - squares.sum()) / 2 - count * volume)
    knots = np.linspace(scores.min(), scores.max(), 61)
    for freedom in _FREEDOMS:
        values = np.interp(scores, knots, stdtrit(freedom, ndtr(knots))) if copula else scores
        weights = np.ones(count)
        for _ in range(4):
            squares, volume = fitted(values, weights)
            weights = (freedom + size) / (freedom + squares)
            weights /= weights.mean()
        own = _student(squares, size, freedom) - count * volume - np.log(count) / 2
        if copula:
            own -= _student(values * values, 1, freedom)
        else:
            own += ((scores * scores).sum() + scores.size * np.log(2 * np.pi)) / 2
        best = max(best, own)
    return float(best - gaussian)


def _student(squares: Floats, size: int, freedom: float) -> float:
    """The log-likelihood of points at these squared distances."""
    constant = (
        gammaln((freedom + size) / 2) - gammaln(freedom / 2) - size / 2 * np.log(freedom * np.pi)
    )
    return float((constant - (freedom + size) / 2 * np.log1p(squares / freedom)).sum())
