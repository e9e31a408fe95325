"""One cloud need not be an ellipse: it may bend, fan out, or end at a slanted edge, as a lowest
and a highest value do. A mixture would cut it into pieces."""

import numpy as np

from ...core.arrays import Floats
from ..data.points import Points
from .modes import Lines, best_mixtures
from .one_mode import peak_gains
from .relations import of_length_one

_DEGREES = (2, 1), (3, 2)  # of a column's mean, and of its log variance
_STEPS = 4
_EXPLAINED = 0.75  # of the clusters' gain, from which a bent cloud is the plainer account
_DOUBT = 3.0  # nats that it gains by chance, having a choice of shapes
MOST_COLUMNS = 16
_REACH = 3.0  # deviations, beyond which a polynomial would chase single rows


def bending_gain(scores: Floats) -> float:
    """What such a cloud gains over a Gaussian one, in nats less BIC's price. `scores` is D×n.

    Each column in turn has a mean and a spread that are smooth in its linear prediction from the
    earlier ones. What is left may be skewed or heavy-tailed.
    """
    if not 2 <= len(scores) <= MOST_COLUMNS:
        return 0.0
    scores = scores - scores.mean(axis=1, keepdims=True)
    units = of_length_one(scores)
    order = np.argsort(-((units @ units.T) ** 2).sum(axis=1).round(9), kind="stable")
    orders = {tuple(own) for own in (order, order[::-1], [order[1], order[0], *order[2:]])}
    return max(_gain(scores[list(own)]) for own in orders)


def accounted_for(bending: float) -> float:
    """The most that clusters may gain and still be pieces of a cloud with this `bending_gain`."""
    return (bending - _DOUBT) / _EXPLAINED


def margins_gain(points: Points) -> float:
    """What columns of any shape gain over normal ones, likewise."""
    values, variances = points.values, points.cells.variances
    order = values.argsort()
    spreads = np.take_along_axis(0 * values if variances is None else variances, order, 1)
    lines = Lines.of([*np.take_along_axis(values, order, 1)], [*spreads])
    normal, tied = (best_mixtures(lines, ks, False).scores for ks in ((1,), (1, 2, 3)))
    return float((np.maximum(tied, best_mixtures(lines, (2, 3, 5), True).scores) - normal).sum())


def _gain(scores: Floats) -> float:
    size, count = scores.shape
    root = np.linalg.cholesky(scores @ scores.T / count + 1e-9 * np.eye(size))
    rests: Floats = np.asarray(np.linalg.solve(root, scores), float)
    powers, widths = _powers(root, rests), _powers(np.abs(rests) @ rests.T, rests)
    first, gains = np.split(peak_gains(rests), [1])
    rests = rests[1:, None]
    # A mean or a rate spreads less as its count grows, though the count does not predict it.
    shapes = [(bend, powers[:, : fan + 1], np.array(fan)) for bend, fan in _DEGREES]
    for bend, spreads, fan in [*shapes, (1, widths[:, :2], np.arange(1, size))]:
        means = powers[:, : bend + 1]
        logs = np.zeros_like(rests)
        for _ in range(_STEPS):  # Fisher scoring
            weights: Floats = np.exp(-logs)
            left: Floats = rests - _smoothed(rests, means, weights)
            logs += _smoothed(left * left * weights - 1, spreads, 1.0).clip(-1, 1)
        left *= np.exp(-logs / 2)
        likelihoods = (rests * rests - logs - left * left).sum(axis=(1, 2)) / 2
        likelihoods += peak_gains(left[:, 0])
        gains = np.maximum(gains, likelihoods - (bend - 1 + fan) * np.log(count) / 2)
    return float(first[0] + gains.sum())


def _powers(weights: Floats, rests: Floats) -> Floats:
    """For each column but the first, the powers 0 to 3 of its weighted sum of the earlier ones."""
    sums = (np.tril(weights, -1) @ rests)[1:]
    sums = (sums / (sums.std(axis=1, keepdims=True) + 1e-12)).clip(-_REACH, _REACH)
    return np.stack([np.ones_like(sums), sums, sums**2, sums**2 * sums], 1)


def _smoothed(values: Floats, terms: Floats, weights: Floats | float) -> Floats:
    """For each column, the weighted least-squares fit of its terms."""
    weighted = terms * weights
    normal = weighted @ terms.swapaxes(1, 2) + 1e-6 * np.eye(terms.shape[1])
    return np.asarray(
        np.linalg.solve(normal, weighted @ values.swapaxes(1, 2)).swapaxes(1, 2) @ terms
    )
