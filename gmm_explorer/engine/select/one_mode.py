"""Shapes with a single mode that are not normal, and that a mixture would cut into pieces."""

import numpy as np
from scipy.special import gammaln

from ...core.arrays import Floats
from ..data.points import Points
from .modes import Lines, best_mixtures
from .sampling import spread_in_intervals

# Of a tail's decay. A higher one would pass for two groups side by side.
_POWERS = np.array([[1.0], [1.4], [2.0]])
_COSTS = (np.log(_POWERS) + 1) / _POWERS + gammaln(1 + 1 / _POWERS) - np.log(2 * np.pi * np.e) / 2
_QUANTILES, _PEAKS = 200, 17
_PLACES = (1 - np.cos(np.linspace(0, np.pi, _PEAKS))) / 2  # closer together at the ends
_SHOULDERS = np.array([0, 0.01, 0.03, 0.07, 0.15])  # shares of the rows, at either end
_FLAT_AXES = 3
_ROOT_TAU = np.sqrt(2 * np.pi)


def one_mode_score(ordered: Floats) -> float:
    """What a plateau or a single peak gets, on the scale of `Mixtures.scores`."""
    line = ordered[None]
    return float(np.maximum(_plateau_scores(line), _normal_scores(line) + peak_gains(line))[0])


def flat_gain(points: Points) -> float:
    """What plateaus gain over normals, where two normals do no better: along the longest axes, or
    in one column, which the others follow."""
    values = spread_in_intervals(points)[: points.dimensions]
    values -= values.mean(axis=1, keepdims=True)
    axes = np.linalg.eigh(values @ values.T)[1].T[-_FLAT_AXES:]
    lines = np.sort(np.vstack([axes @ values, values]))
    scores = _plateau_scores(lines)
    gains = (scores - _normal_scores(lines)).clip(min=0)
    if gains.any():
        gains *= scores > best_mixtures(Lines.of([*lines]), (2,), own_spreads=False).scores
    return float(max(gains[: len(axes)].sum(), gains.max()))


def _normal_scores(lines: Floats) -> Floats:
    count = lines.shape[1]
    variances = lines.var(axis=1) + 1e-300
    return np.asarray(-count * np.log(2 * np.pi * np.e * variances) / 2 - np.log(count))


def _plateau_scores(ordered: Floats) -> Floats:
    """Of an even spread, which may end in the two halves of a normal."""
    count = ordered.shape[1]
    outside = (_SHOULDERS * count).round().astype(int)
    low, high = ordered[:, outside, None], ordered[:, -1 - outside, None]
    squares = ((ordered[:, None] - ordered[:, None].clip(low, high)) ** 2).mean(axis=2) + 1e-200
    lengths, deviations = (high - low)[..., 0], np.sqrt(squares)
    for _ in range(4):
        deviations = np.cbrt(squares * (lengths / _ROOT_TAU + deviations))
    costs = np.log(lengths + _ROOT_TAU * deviations) + squares / (2 * deviations**2)
    return np.asarray(-(count * costs + np.log(count) * (1 + (outside > 0) / 2)).min(axis=1))


def peak_gains(lines: Floats) -> Floats:
    """For each line, what one peak with a width of its own on either side gains over a normal.

    The density is exp(−|x / width|^power). Given the peak's place, the widths have a closed form.
    """
    count = lines.shape[1]
    size = min(count, _QUANTILES)
    lines = np.sort(lines)[:, ((np.arange(size) + 0.5) * count / size).astype(int)]
    lines -= lines[:, size // 2, None]
    lines = (lines / (lines.std(axis=1, keepdims=True) + 1e-12)).astype(np.float32)
    peaks = (_PLACES * (size - 1)).round().astype(int)
    distances = np.abs(lines[:, None] - lines[:, peaks, None])
    between = np.exp(_POWERS.item(1) * np.log(distances + 1e-20))
    powered = np.array([distances, between, distances * distances])
    above = np.arange(size)[:, None] > peaks[:, None, None]
    sides = np.concatenate([above, ~above], axis=2, dtype=np.float32)
    sums = (powered.reshape(-1, _PEAKS, size).swapaxes(0, 1) @ sides).astype(float) / size
    widths = sums.reshape(_PEAKS, len(_POWERS), -1, 2) ** (1 / (_POWERS[..., None] + 1))
    width = (widths[..., 0] + widths[..., 1]).min(axis=0).clip(min=0.1)
    costs = (1 + 1 / _POWERS) * np.log(width) + _COSTS
    prices = (1 + (_POWERS < 2)) * np.log(count) / 2
    return np.asarray((-count * costs - prices).max(axis=0, initial=0))
