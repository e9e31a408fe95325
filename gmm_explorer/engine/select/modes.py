"""Whether values on a line have several modes, by small mixtures fitted to many lines at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Integers, Mask

_DIP = 0.75  # of the lower peak
_SEEN_DIP = 0.85  # the same in the rows themselves
_SLACK = 0.1  # where a fit to the whole table has found the two modes already
_BINS, _WIDEST_GAPS, _STEPS = 40, 8, 20
_PATH = np.linspace(0, 1, 48)


class Lines(NamedTuple):
    """`bins` has, for each line, the count and two moments of a few runs of its sorted values,
    standardized."""

    bins: Floats
    centres: Floats
    units: Floats

    @classmethod
    def of(cls, ordered: Sequence[Floats], variances: Sequence[Floats] = ()) -> "Lines":
        counts = np.array([len(own) for own in ordered])[:, None]
        there = np.arange(max(counts.max(), _WIDEST_GAPS + 1)) < counts
        values, spreads = np.zeros((2, *there.shape))
        values[there] = np.concatenate(ordered)
        spreads[there] = np.concatenate(variances) if len(variances) else 0
        centres = values.sum(axis=1, keepdims=True) / counts
        values = (values - centres) * there
        units = np.sqrt((values * values + spreads).sum(axis=1, keepdims=True) / counts)
        values /= (units := np.where(units > 0, units, 1.0))
        # Of equal gaps the last count as widest, whatever the rounding error.
        gaps = (np.diff(values) * there[:, 1:]).round(9) + np.linspace(0, 5e-10, len(there.T) - 1)
        widest = np.argpartition(gaps, -_WIDEST_GAPS)[:, -_WIDEST_GAPS:] + 1
        edges = np.sort(np.hstack([np.arange(_BINS + 1) * counts // _BINS, widest]))
        sums = np.zeros((len(there), 3, len(there.T) + 1))
        np.cumsum(
            np.stack([there, values, values**2 + spreads / units**2], 1), 2, out=sums[..., 1:]
        )
        bins = np.diff(np.take_along_axis(sums, edges[:, None], 2))
        bins[:, 1:] /= bins[:, :1].clip(min=1)
        return cls(bins, centres[:, 0], units[:, 0])

    def take(self, which: Sequence[int]) -> "Lines":
        return Lines(*(part[list(which)] for part in self))


class Mixtures(NamedTuple):
    """Of each line's best: its penalised log-likelihood, a `path` across its means, its deepest
    dip on that path, and the deviation of its narrowest cluster."""

    scores: Floats
    paths: Floats
    dips: Floats
    widths: Floats


def best_mixtures(lines: Lines, ks: tuple[int, ...], own_spreads: bool) -> Mixtures:
    """All fits run at once, as ks × lines × clusters × bins."""
    cells, centres, units = lines
    sizes, powers = cells[:, :1], np.concatenate([np.ones_like(cells[:, :1]), cells[:, 1:]], 1)
    clusters, places = np.array(ks)[:, None, None, None], np.arange(max(ks))[:, None]
    count, summed = sizes.sum(axis=-1, keepdims=True), (sizes * powers).swapaxes(1, 2).copy()
    first = (np.cumsum(sizes, axis=-1) - sizes / 2) * clusters // count
    shares = (first.clip(max=clusters - 1) == places).astype(float)
    for _ in range(_STEPS if max(ks) > 1 else 1):
        sums = shares @ summed
        weights = sums[..., :1] + 1e-30
        means = sums[..., 1:2] / weights
        scatters = np.maximum(sums[..., 2:] - means * sums[..., 1:2], 0)
        spreads = scatters.sum(axis=-2, keepdims=True) / count + 1e-12 + 0 * weights
        if own_spreads:
            spreads = (scatters + 3 * spreads) / (weights + 3)
        heights, slopes = np.log(weights / count / np.sqrt(2 * np.pi * spreads)), means / spreads
        logs = np.concatenate([heights - means * slopes / 2, slopes, -0.5 / spreads], -1) @ powers
        logs -= (top := logs.max(axis=-2, keepdims=True))
        shares = np.exp(logs, out=logs)
        shares /= (totals := shares.sum(axis=-2, keepdims=True))
    scores = (sizes * (np.log(totals) + top)).sum(axis=(-1, -2)) - count.ravel() * np.log(units)
    scores -= (clusters * (2 + own_spreads) / 2 * np.log(count))[..., 0, 0]
    best: tuple[Integers, Integers] = scores.argmax(axis=0), np.arange(len(cells))
    large, means, spreads = weights[best] > 0.03 * count, means[best], spreads[best]
    low, high = (sign * np.where(large, sign * means, np.inf).min(axis=1) for sign in (1, -1))
    paths = low + (high - low) * _PATH
    density = np.exp(heights[best] - (paths[:, None] - means) ** 2 * (0.5 / spreads)).sum(axis=1)
    widths = np.sqrt(np.where(large, spreads, np.inf).min(axis=(1, 2))) * units
    return Mixtures(
        scores[best], centres[:, None] + units[:, None] * paths, _deepest_dip(density), widths
    )


def _deepest_dip(density: Floats) -> Floats:
    """Along the last axis: the density in the deepest dip, over that at the lower peak by it."""
    left = np.maximum.accumulate(density, axis=-1)
    right = np.maximum.accumulate(density[..., ::-1], axis=-1)[..., ::-1]
    return np.asarray(((density + 1e-300) / (np.minimum(left, right) + 1e-300)).min(axis=-1))


def dip_is_seen(fits: Mixtures, at: int, ordered: Floats, slack: float = 0.0) -> bool:
    """Gaussians side by side have a dip even where they stand for one flat or cut-off group."""
    if not fits.dips[at] < _DIP + slack:
        return False
    reach = fits.widths[at] * np.array([-0.7, -0.3, 0.3, 0.7])[:, None]
    counts = [-1, -1, 1, 1] @ np.searchsorted(ordered, fits.paths[at] + reach)
    return bool(_deepest_dip(counts) < _SEEN_DIP + slack)


def even_score(ordered: Floats, variances: Floats | None = None) -> float:
    """What an even spread gets, on the scale of `Mixtures.scores`."""
    length = np.ptp(ordered) + (0 if variances is None else np.sqrt(3 * variances[[0, -1]]).sum())
    return float(-len(ordered) * np.log(length + 1e-300) - np.log(len(ordered)))


def have_two_modes(lines: list[Floats]) -> Mask:
    """Each line is sorted values."""
    fits = best_mixtures(Lines.of(lines), (1, 2), own_spreads=True)
    return np.array(
        [
            fits.scores[at] > even_score(values) and dip_is_seen(fits, at, values, _SLACK)
            for at, values in enumerate(lines)
        ]
    )


def has_a_valley(ordered: Floats, step: float = 0.0) -> bool:
    """For more modes than a small mixture can follow: whether some stretch has too few rows,
    beyond doubt, for the stretches on both its sides."""
    if len(ordered) < 4 * (peak := max(12, len(ordered) // 50)):
        return False
    heights = np.pad(peak / (ordered[peak:] - ordered[:-peak] + 2 * step + 1e-200), peak)
    left, right = np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1]
    for rows in (1, 4, 16, 64):
        if (count := len(ordered) - rows) > 0:
            sides = np.minimum(left[:count], right[rows + peak : rows + peak + count])
            if (sides * (ordered[rows:] - ordered[:-rows]) > 4 * rows + 36).any():
                return True
    return False
