"""What each numeric column shows by itself: its scale, any pile at its ends, and its modes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ...core.arrays import Floats
from ..data.scales import cell_variances
from ..data.transforms import Transform, first_step
from .modes import Line, best_mixtures, dip_is_seen, even_score, has_a_valley

_FEW_VALUES = 7  # a rating has no scale to choose, and no dip between its values
_PILE = 0.04  # of the rows
_EVIDENCE = 2.0  # nats beyond BIC's price, for a second mode


@dataclass(frozen=True, eq=False)
class Column:
    """`values` and `variances` are standardized, on the scale of the `transform`."""

    transform: Transform | None
    values: Floats
    variances: Floats
    multimodal: bool


def examined(
    values: Floats, steps: Floats, scales: list[list[Transform | None]], spread: Floats
) -> list[Column]:
    """Of D×n values with NaN in the gaps. Each column gets the one of its `scales` on which a
    mixture of up to three Gaussians explains it best. `spread` is any variance that cells have."""
    if not len(values):
        return []
    piles = [_piles(column[~np.isnan(column)]) for column in values]
    ordered = [
        np.sort(column[~np.isnan(column) & (column != low) & (column != high)])
        for column, (low, high) in zip(values, piles, strict=True)
    ]
    fine = [np.count_nonzero(np.diff(column)) >= _FEW_VALUES for column in ordered]
    trials = [(at, how) for at, own in enumerate(scales) for how in (own if fine[at] else own[:1])]
    lines, jacobians = [], np.zeros(len(trials))
    for trial, (at, how) in enumerate(trials):
        own = ordered[at]
        lines.append(Line.of(how.forward(own) if how else own, cell_variances(own, steps[at], how)))
        if how:  # it counts as one parameter
            jacobians[trial] = how.log_slopes(own, first_step(own)).sum() - np.log(len(own)) / 2
    single, tied = best_mixtures(lines, (1,), False), best_mixtures(lines, (2, 3), False)
    scores = np.maximum(single.scores, tied.scores) + jacobians
    owners = np.array([at for at, _ in trials])
    best = [
        max(np.flatnonzero(owners == at).tolist(), key=scores.item) for at in range(len(values))
    ]
    looser, columns = best_mixtures([lines[trial] for trial in best], (2, 3, 5), True), []
    for at, trial in enumerate(best):
        how, even = trials[trial][1], _spread_out(ordered[at], steps[at])
        scaled = how.forward(np.sort(np.abs(even))) if how and ordered[at][0] >= 0 else even
        scaled = how.forward(even) if how and ordered[at][0] < 0 else scaled
        fits, which = (looser, at) if looser.scores[at] > tied.scores[trial] else (tied, trial)
        one = max((single.scores + jacobians)[owners == at].max(), even_score(even))
        modes = bool(fine[at]) and (
            (
                fits.scores[which] + jacobians[trial] > one + _EVIDENCE
                and dip_is_seen(fits, which, scaled)
            )
            or (has_a_valley(even, steps[at]) and has_a_valley(scaled))
        )
        columns.append(
            Column(how, *_scaled(values[at], steps[at], how, piles[at], spread[at]), modes)
        )
    return columns


def _spread_out(ordered: Floats, step: float) -> Floats:
    """With ties spread evenly over their interval."""
    starts = np.flatnonzero(np.r_[True, np.diff(ordered) > 0, True])
    runs = np.diff(starts)
    places = (np.arange(len(ordered)) - starts[:-1].repeat(runs) + 0.5) / runs.repeat(runs)
    return np.sort(ordered + step * (places - 0.5))


def possible_scales(column: Floats, least: float) -> list[Transform | None]:
    """`least` is the lowest value in the whole table, of which the column is a sample."""
    positive = column[column > 0]
    if least < 0 or not positive.size or positive.max() < 2 * least:
        return [None]
    if least > 0:
        return [None, Transform("sqrt"), Transform("log")]
    cofactor = float(f"{np.partition(positive, len(positive) // 10)[len(positive) // 10]:.3g}")
    return [None, Transform("sqrt"), Transform("asinh", cofactor)]


def _piles(column: Floats) -> tuple[float, float]:
    """The floor and the ceiling, or NaN: an end that far more rows reach than its neighbours."""
    levels, counts = np.unique(column, return_counts=True)
    found = [np.nan, np.nan]
    for end, near in ((0, slice(1, 4)), (-1, slice(-4, -1)))[: 2 * (len(levels) > _FEW_VALUES)]:
        if counts[end] > max(_PILE * len(column), 4, 1.5 * counts[near].max()):
            # A pile that lies apart from the rest is a group.
            gap = abs(levels[end] - levels[1 + 3 * end])
            found[end] = levels[end] if gap < column[column != levels[end]].std() else np.nan
    return found[0], found[1]


def _scaled(
    column: Floats, step: float, how: Transform | None, piles: tuple[float, float], spread: Floats
) -> tuple[Floats, Floats]:
    """A pile is read as the cut-off tail of a normal."""
    values, variances = (
        how.forward(column) if how else column.copy(),
        cell_variances(column, step, how),
    )
    if how and spread.any():
        spread = spread * np.exp(2 * how.log_slopes(column, first_step(column)))
    known = ~np.isnan(column)
    for sign, pile in zip((1, -1), piles, strict=True):
        if (piled := column == pile).any():
            rest, share = np.sort(sign * values[known & ~piled]), piled.sum() / known.sum()
            scores = ndtri(share + (1 - share) * (np.arange(len(rest)) + 0.5) / len(rest))
            deviation, edge = np.cov(scores, rest)[0, 1] / scores.var(ddof=1), ndtri(share)
            hazard = np.exp(-edge * edge / 2) / np.sqrt(2 * np.pi) / share
            values[piled] -= sign * deviation * (edge + hazard)
            variances[piled] = deviation**2 * (1 - hazard * (edge + hazard))
    unit = values[known].std() or 1.0
    return ((values - values[known].mean()) / unit).round(9), (variances + spread) / unit**2
