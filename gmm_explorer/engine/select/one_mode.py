"""Shapes with a single mode that are not normal, and that a mixture would cut into pieces."""

import numpy as np
from scipy.special import gammaln

from ...core.arrays import Floats
from ..data.points import Points
from .modes import Lines, best_mixtures
from .sampling import spread_in_intervals

_POWERS = 1.0, 1.4, 2.0  # of a tail's decay. A higher one would pass for two groups side by side.
_QUANTILES, _PEAKS = 200, 17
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
    lines = lines / (lines.std(axis=1, keepdims=True) + 1e-12)
    places = (1 - np.cos(np.linspace(0, np.pi, _PEAKS))) / 2  # closer together at the ends
    offsets = lines[:, None] - lines[:, (places * (size - 1)).round().astype(int), None]
    logs, gains = np.log(np.abs(offsets) + 1e-30), np.zeros(len(lines))
    sides = np.stack([offsets > 0, offsets <= 0], axis=2) / size
    for power in _POWERS:
        widths = (sides @ np.exp(power * logs)[..., None]) ** (1 / (power + 1))
        width = widths.sum(axis=(2, 3)).min(axis=1).clip(min=0.1)
        cost = ((power + 1) * np.log(width) + np.log(power) + 1) / power + gammaln(1 + 1 / power)
        price = (1 + (power < 2)) * np.log(count) / 2
        gains = np.maximum(gains, count * (np.log(2 * np.pi * np.e) / 2 - cost) - price)
    return gains
