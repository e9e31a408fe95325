"""What each numeric column shows by itself: its scale, any pile at its ends, and its modes."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from propcache.api import cached_property
from scipy.special import ndtri

from ...core.arrays import Floats, Integers
from ..data.cells import ABOVE, BELOW
from ..data.scales import cell_variances, even_variances, interval_ends
from ..data.transforms import Transform, first_step, on_scales
from .brackets import brackets
from .modes import Lines, Mixtures, are_a_pair, best_mixtures, dip_is_seen, even_score, has_a_valley
from .one_mode import one_mode_score
from .piles import FEW_VALUES, PILE, cut_off_tails
from .relations import of_length_one

_FEW_COLUMNS = 5  # among more, one would have two modes by chance
_WORTH_SHARING = 0.03  # nats a row
_LOOSER = 2, 3, 5  # clusters
_EVIDENCE = 2.0  # nats beyond BIC's price, for a second mode
_SHOULDER = 3.0  # and beyond that, for one too small to leave a dip


@dataclass(frozen=True, eq=False)
class Column:
    """`values` and `variances` are standardized, on the column's chosen scale."""

    values: Floats
    variances: Floats
    multimodal: bool


class Examination:
    """Of D×n values with NaN in the gaps. Each column gets the one of its `scales` on which a
    mixture of up to three Gaussians, or an even spread, explains it best."""

    def __init__(
        self, values: Floats, steps: Floats, scales: list[list[Transform | None]], limits: Integers
    ) -> None:
        self._steps, self._piles = steps, list(map(cut_off_tails, values, limits))
        self.piled = any(own.any() for own in self._piles)
        self._cells = list(map(np.array, map(brackets, values, steps)))
        self._ordered = list(map(_ordered, self._cells, self._piles))
        self._fine = [np.count_nonzero(np.diff(own)) >= FEW_VALUES for own, _ in self._ordered]
        trials = [
            (at, how)
            for at, own in enumerate(scales)
            for how in own[: None if self._fine[at] else 1]
        ]
        self._scales = [how for _, how in trials]
        midpoints, variances, self._jacobians = [], [], np.zeros(len(trials))
        for trial, (at, how) in enumerate(trials):
            own, widths = self._ordered[at]
            middles, spreads = _on_scale(own, widths, how)
            midpoints.append(middles)
            variances.append(spreads)
            if how:  # it counts as one parameter, and as three if it is laid over the values
                price = (3 if how.origin else 1) * np.log(len(own)) / 2
                self._jacobians[trial] = how.log_slopes(own, first_step(own)).sum() - price
        self._best: list[int] = []
        if trials:
            self._lines = Lines.of(midpoints, variances)
            self._tied = best_mixtures(self._lines, (2, 3), False)
            single = best_mixtures(self._lines, (1,), False).scores + self._jacobians
            even = list(map(even_score, midpoints, variances))
            scores = np.maximum(single, np.maximum(self._tied.scores, even) + self._jacobians)
            owners = np.array([at for at, _ in trials])
            groups = (np.flatnonzero(owners == at) for at in range(len(values)))
            self._trials = [self._in_the_running(own, scores) for own in groups]
            self._best = _best_together(values, self._scales, self._trials, scores)
            self._single = [single[own].max() for own in self._trials]
        self.transforms = [self._scales[trial] for trial in self._best]

    def _in_the_running(self, trials: Integers, scores: Floats) -> list[int]:
        """Unlike groups are lopsided too, and some origin always evens them out. So a shifted
        scale must also win where all have more clusters, with spreads of their own."""
        own: list[int] = trials.tolist()
        shifted = np.array([bool((how := self._scales[at]) and how.origin) for at in own])
        if shifted.all() or not shifted.any():
            return own
        looser = best_mixtures(self._lines.take(own), _LOOSER, True).scores
        best = np.maximum(scores[own], looser + self._jacobians[own])
        return list(compress(own, ~shifted | (best > best[~shifted].max())))

    @cached_property
    def columns(self) -> list[Column]:
        if not self._best:
            return []
        lines = self._lines.take(self._best)
        looser, more = best_mixtures(lines, _LOOSER, True), best_mixtures(lines, (4, 5), False)
        columns = []
        for at, (trial, how) in enumerate(zip(self._best, self.transforms, strict=True)):
            rivals = (self._tied, trial), (looser, at), (more, at)
            fits, which = max(rivals, key=lambda rival: rival[0].scores[rival[1]])
            scaled = _scaled(self._cells[at][0], self._cells[at][1], how, self._piles[at])
            columns.append(Column(*scaled, self._has_modes(at, fits, which)))
        return columns

    def _has_modes(self, at: int, fits: Mixtures, which: int) -> bool:
        (ordered, widths), best = self._ordered[at], self._best[at]
        even = _spread_out(ordered, widths) if self._steps[at] else ordered
        tries = max(1.0, len(self._best) / _FEW_COLUMNS)
        beaten = fits.scores[which] + self._jacobians[best] - _EVIDENCE - np.log(tries)

        def on_scale(trial: int) -> Floats:
            """An interval may reach below 0, where the scale does not."""
            if not (how := self._scales[trial]):
                return even
            least = ordered[0]
            return how.forward(np.sort(np.abs(even)).clip(min=least / 4) if least >= 0 else even)

        def beats_one_mode(bar: float) -> bool:
            """On every scale: the best one for a mixture may bend a single peak into two."""
            peaks = (one_mode_score(on_scale(t)) + self._jacobians[t] for t in self._trials[at])
            return bool(self._single[at] < bar and all(peak < bar for peak in peaks))

        scaled = on_scale(best)
        if self._fine[at] and self._single[at] < beaten:
            dip = dip_is_seen(fits, which, scaled)
            if (dip or are_a_pair(fits, which)) and beats_one_mode(beaten - _SHOULDER * (not dip)):
                return True
        return has_a_valley(even, self._steps[at]) and has_a_valley(scaled)


def _best_together(
    values: Floats, scales: list[Transform | None], trials: list[list[int]], scores: Floats
) -> list[int]:
    """Of each column's `trials`, the best. But scales of their own would bend the line on which
    close columns lie. So all take the first, or the last, if their correlation gains more."""
    size, count = values.shape
    if (whole := ~np.isnan(values).any(axis=0)).mean() > 0.5:  # gaps would blur that line
        values = values[:, whole]

    def joint_score(chosen: tuple[int, ...]) -> float:
        rows = on_scales(values, [scales[trial] for trial in chosen])
        rows = of_length_one(np.nan_to_num(rows - np.nanmean(rows, axis=1, keepdims=True)))
        correlation = rows @ rows.T + np.eye(size) * max(1e-3, 0.1 * size / count)
        return float(scores[list(chosen)].sum() - count * np.linalg.slogdet(correlation)[1] / 2)

    choices = zip(*((max(own, key=scores.item), own[0], own[-1]) for own in trials), strict=True)
    own, *shared = dict.fromkeys(choices)
    bar = joint_score(own) + _WORTH_SHARING * count if shared else 0.0
    better = {chosen: score for chosen in shared if (score := joint_score(chosen)) > bar}
    return list(max(better, key=better.__getitem__, default=own))


def _ordered(cells: Floats, piles: Integers) -> Floats:
    """Centres and widths, without gaps and piles."""
    kept = cells[:, ~np.isnan(cells[0]) & (piles == 0)]
    return kept[:, kept[0].argsort()]


def _on_scale(column: Floats, step: Floats, how: Transform | None) -> tuple[Floats, Floats]:
    """The midpoint and variance of each cell."""
    if how and step.any():
        low, high = interval_ends(column, step, how)
        return (low + high) / 2, even_variances(high - low)
    return how.forward(column) if how else column.copy(), cell_variances(column, step, None)


def _spread_out(ordered: Floats, step: Floats) -> Floats:
    """With ties spread evenly over their interval."""
    starts = np.flatnonzero(np.r_[True, np.diff(ordered) > 0, True])
    runs = np.diff(starts)
    places = (np.arange(len(ordered)) - starts[:-1].repeat(runs) + 0.5) / runs.repeat(runs)
    return np.sort(ordered + step * (places - 0.5))


def _heaps(column: Floats) -> Floats:
    """Values that far more rows share than those next to them."""
    levels, counts = np.unique(column, return_counts=True)
    beside = np.maximum(np.r_[0, counts[:-1]], np.r_[counts[1:], 0])
    heaped = counts > np.maximum(max(PILE * len(column), 4), 4 * beside)
    return np.asarray(levels[heaped & (len(levels) > FEW_VALUES)])


def _scaled(
    column: Floats, step: Floats, how: Transform | None, piles: Integers
) -> tuple[Floats, Floats]:
    """A pile is read as the cut-off tail of a normal that carries on from the rows next to it."""
    values, variances = _on_scale(column, step, how)
    known = ~np.isnan(column)
    for side in (BELOW, ABOVE):
        if count := int((piled := piles == side).sum()):
            near, share = (
                np.sort(-side * values[known & (piles == 0)])[: max(count, 20)],
                count / known.sum(),
            )
            scores = ndtri(share + (np.arange(len(near)) + 0.5) / known.sum())
            deviation, edge = np.cov(scores, near)[0, 1] / scores.var(ddof=1), ndtri(share)
            deviation = min(deviation, 2 * values[known].std())
            hazard = np.exp(-edge * edge / 2) / np.sqrt(2 * np.pi) / share
            # A code for "below the limit", such as 0, says nothing of how far below.
            width = np.sqrt(12 * variances[-side * values == near[0]].max())
            ends = (side * values[piled]).clip(max=2 * width - near[0])
            values[piled] = side * (ends + deviation * (edge + hazard))
            variances[piled] += deviation**2 * (1 - hazard * (edge + hazard))
    for heap in _heaps(column[known & (piles == 0)]):  # or a spike on it would gain without end
        rest = values[known & (column != heap)]
        variances[column == heap] += (
            rest.var() * min(1.0, (len(column) / len(rest) - 1) * 2.5) ** 2 / 12
        )
    unit = values[known].std() or 1.0
    return ((values - values[known].mean()) / unit).round(9), variances / unit**2
