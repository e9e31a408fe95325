"""Whether values on a line have several modes, by small mixtures fitted to many lines at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Mask
from ..kernels import loading
from ..kernels.lines import SCRATCH_ROWS, fit_lines

_DIP = 0.75  # of the lower peak
_SEEN_DIP = 0.85  # the same in the rows themselves
_SLACK = 0.1  # where a fit to the whole table has found the two modes already
_LARGE = 0.03  # of the rows, for a cluster to be a mode
_PAIR_MARGIN = 1.35  # times the sum of their deviations
_BINS, _WIDEST_GAPS, _PADDED = 40, 8, 64
_PATH = np.linspace(0, 1, 48)
_WINDOWS = np.array([-0.7, -0.3, 0.3, 0.7])[:, None]  # in deviations of the narrowest cluster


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
        bins = np.zeros((len(there), 3, _PADDED))
        bins[..., : _BINS + _WIDEST_GAPS] = np.diff(np.take_along_axis(sums, edges[:, None], 2))
        bins[:, 1:] /= bins[:, :1].clip(min=1)
        return cls(bins, centres[:, 0], units[:, 0])

    def take(self, which: Sequence[int]) -> "Lines":
        return Lines(*(part[list(which)] for part in self))


class Mixtures(NamedTuple):
    """Of each line's best: its penalised log-likelihood, and its clusters' priors, means and
    variances on the standardized line."""

    scores: Floats
    clusters: Floats
    lines: Lines


def best_mixtures(lines: Lines, ks: tuple[int, ...], own_spreads: bool) -> Mixtures:
    """`ks` must rise."""
    loading.load()
    best, scores = np.zeros((len(lines.bins), 3, ks[-1])), np.full(len(lines.bins), -np.inf)
    scratch = np.zeros((3, ks[-1])), np.zeros((SCRATCH_ROWS + ks[-1], _PADDED)), np.zeros(4)
    for k in ks:
        fit_lines(lines.bins, k, own_spreads, best, scores, *scratch)
    return Mixtures(scores - lines.bins[:, 0].sum(axis=1) * np.log(lines.units), best, lines)


def _deepest_dip(density: Floats) -> Floats:
    """Along the last axis: the density in the deepest dip, over that at the lower peak by it."""
    left = np.maximum.accumulate(density, axis=-1)
    right = np.maximum.accumulate(density[..., ::-1], axis=-1)[..., ::-1]
    return np.asarray(((density + 1e-300) / (np.minimum(left, right) + 1e-300)).min(axis=-1))


def dip_is_seen(fits: Mixtures, at: int, ordered: Floats, slack: float = 0.0) -> bool:
    """Gaussians side by side have a dip even where they stand for one flat or cut-off group."""
    priors, means, spreads = fits.clusters[at][:, fits.clusters[at, 0] > 0, None]
    large = priors > _LARGE
    path = means[large].min() + np.ptp(means[large]) * _PATH
    densities = priors / np.sqrt(spreads) * np.exp((path - means) ** 2 * (-0.5 / spreads))
    if not _deepest_dip(densities.sum(axis=0)) < _DIP + slack:
        return False
    places = path + np.sqrt(spreads[large].min()) * _WINDOWS
    places = fits.lines.centres[at] + fits.lines.units[at] * places
    counts = [-1, -1, 1, 1] @ np.searchsorted(ordered, places)
    return bool(_deepest_dip(counts) < _SEEN_DIP + slack)


def are_a_pair(fits: Mixtures, at: int) -> bool:
    """Whether just two Gaussians fit best, as far apart as two equal ones with a dip."""
    priors, means, spreads = fits.clusters[at][:, fits.clusters[at, 0] > 0]
    apart = np.ptp(means) > _PAIR_MARGIN * np.sqrt(spreads).sum()
    return bool(len(priors) == 2 and priors.min() > _LARGE and apart)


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
    heights = np.zeros(len(ordered) + peak)
    heights[peak:-peak] = peak / (ordered[peak:] - ordered[:-peak] + 2 * step + 1e-200)
    left, right = np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1]
    for rows in (1, 4, 16, 64):
        if (count := len(ordered) - rows) > 0:
            sides = np.minimum(left[:count], right[rows + peak : rows + peak + count])
            if (sides * (ordered[rows:] - ordered[:-rows]) > 4 * rows + 36).any():
                return True
    return False
