"""Elliptical clouds that one shrunk Gaussian fits badly, and so would lose to a mixture."""

import numpy as np
from scipy.special import gammaln, ndtr, stdtrit

from ...core.arrays import Floats
from ..data.points import Points
from ..model.covariance import PRIOR_ROWS

_FACTORS, _FACTOR_STEPS = 3, 6
_FREEDOMS = (3.0, 5.0, 9.0, 20.0)


def _correlation(points: Points) -> Floats:
    variances = points.cells.variances
    rounding = points.least_variances + (0 if variances is None else variances.mean(axis=1))
    covariance = points.covariance + np.diag(rounding)
    return np.asarray(covariance / np.sqrt(np.outer(*[covariance.diagonal()] * 2)))


def correlations_gain(points: Points) -> float:
    """What a full covariance gains over independent columns, unshrunk and before any price."""
    return float(-points.count * np.linalg.slogdet(_correlation(points))[1] / 2)


def factors_gain(points: Points, let_off: float) -> float:
    """What a few common factors gain over independent columns. In few rows they describe a long
    cloud better than a shrunk covariance does, whose loss a row of clusters would make up."""
    if (size := points.dimensions) < 3:
        return 0.0
    count, correlation = points.count, _correlation(points)
    factors = np.arange(1, min(_FACTORS, size // 2) + 1)
    own, common = np.full((len(factors), size, 1), 0.5), np.arange(size)[::-1] < factors[:, None]
    for _ in range(_FACTOR_STEPS):
        spreads, axes = np.linalg.eigh(correlation / np.sqrt(own * own.swapaxes(1, 2)))
        fitted = np.where(common, spreads.clip(min=1), 1)
        misfit = np.log(own).sum(axis=(1, 2)) + (np.log(fitted) + spreads / fitted - 1).sum(axis=1)
        own = (1 - own * (axes**2 @ (fitted - 1)[..., None])).clip(min=0.005)
    prices = (size - (factors - 1) / 2) * factors * (1 - let_off) * np.log(count)
    return max(0.0, float((-count * misfit - prices).max()) / 2)


def tails_gain(scores: Floats, copula: bool) -> float:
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
