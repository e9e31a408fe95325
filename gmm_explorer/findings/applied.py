"""A model on other rows: each segment's share there and in the original, with intervals."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from ..charts.base.grid import Cell, Grid
from ..charts.base.style import Style
from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.progress import chunks, stage
from ..core.threads import serial_blas
from ..engine.data.points import Points
from ..engine.results.new_shares import priors_of, refit_errors, sampling_errors, shares_in
from ..engine.results.predictor import Predictor
from ..engine.results.result import Outcome
from ..engine.results.row_facts import distances
from .cells import exact
from .misfits import misfit_warnings
from .segments import Segment, pooling, segments_of
from .trust import LEVEL

RESAMPLES = 200
_Z = NormalDist().inv_cdf((1 + LEVEL) / 2)


@dataclass(frozen=True, eq=False)
class Applied:
    """By segment. `original`, `new` and `difference` are S×3: a value, then its interval's ends.

    `counts` is S×2: the new rows that were assigned to it, and the outliers among them.
    """

    name: str
    model: Predictor
    points: Points
    segments: tuple[Segment, ...]
    original: Floats
    new: Floats
    difference: Floats
    counts: Floats
    method: str
    warnings: tuple[str, ...]

    @classmethod
    def of(
        cls,
        name: str,
        points: Points,
        model: Predictor,
        outcome: Outcome | None,
        resamples: int = RESAMPLES,
    ) -> "Applied":
        """`outcome` is the model's fit. A model from a file has none, and no rows to resample."""
        if not points.count:
            raise InputError(f"{name} has no row that the model can use.")
        judge, segments = model.classifier, segments_of(model.mixture, model.naming)
        if not judge.soft:
            judge = model.grouped
        pooled = pooling(segments)
        refitted = bool(outcome and judge.soft and outcome.run.converged_at(outcome.iteration))
        with serial_blas:
            with stage(0, 2):
                shares = shares_in(points, judge) @ pooled
                errors = sampling_errors(points, judge, resamples, 0) @ pooled
            original, difference = np.full((2, len(segments), 3), np.nan)
            original[:, 0] = priors_of(model.mixture) @ pooled
            if outcome:
                own = outcome.dataset.points
                with stage(1, 2):
                    if refitted:
                        own_errors, moved = refit_errors(outcome, points, resamples, 0)
                        errors += moved @ pooled
                    else:
                        own_errors = sampling_errors(own, judge, resamples, 1)
                own_errors = own_errors @ pooled
                original = _with_interval(shares_in(own, judge) @ pooled, own_errors, own)
        new = _with_interval(shares, errors, points)
        difference[:, 0] = new[:, 0] - original[:, 0]
        if outcome:
            together = _correlations(own_errors, errors) if refitted else np.zeros(len(segments))
            difference = _difference(original, new, together)
        method = _method(judge.soft, outcome is not None, refitted, resamples)
        counts, warnings = pooled.T @ _counts(model, points), tuple(misfit_warnings(model, points))
        return cls(
            name, model, points, segments, original, new, difference, counts, method, warnings
        )

    def frame(self) -> Any:
        import pandas as pd

        table = {
            f"{key}{end}": getattr(self, key)[:, at]
            for key in ("original", "new", "difference")
            for at, end in enumerate(("", "_low", "_high"))
        }
        table |= dict(zip(("rows", "outliers"), self.counts.T.astype(int), strict=True))
        titles = pd.Index([segment.title for segment in self.segments], name="cluster")
        frame = pd.DataFrame(table, titles)
        frame.attrs["method"] = self.method
        return frame


def _with_interval(shares: Floats, errors: Floats, points: Points) -> Floats:
    """Wilson's for rows of known cluster, widened by the variance that the errors have beyond it.

    Unlike percentiles, it leaves room for a cluster of which no row was seen.
    """
    shares, rows = shares.clip(0, 1), points.total_weight
    pull, counting = _Z**2 / rows, shares * (1 - shares) / rows
    further = _Z**2 * (errors.var(axis=0, ddof=1) - counting).clip(min=0)
    reach = np.sqrt(_Z**2 * counting + pull**2 / 4)
    ends = {side: (shares + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1)}
    low, high = (shares + side * np.sqrt((ends[side] - shares) ** 2 + further) for side in ends)
    if len(shares) == 1:
        low = high = shares
    return np.column_stack([shares, low.clip(0, shares), high.clip(shares, 1)])


def _correlations(one: Floats, other: Floats) -> Floats:
    shared = ((one - one.mean(axis=0)) * (other - other.mean(axis=0))).mean(axis=0)
    return np.asarray(shared / (one.std(axis=0) * other.std(axis=0)).clip(min=1e-14))


def _difference(original: Floats, new: Floats, correlations: Floats) -> Floats:
    """Newcombe's interval, which joins the arms of the two shares' own."""
    old_arms, arms = (np.abs(own[:, 1:] - own[:, :1]) for own in (original, new))
    old_arms = old_arms[:, ::-1]
    squares = arms**2 + old_arms**2 - 2 * correlations[:, None] * arms * old_arms
    change = new[:, :1] - original[:, :1]
    return np.hstack([change, change + np.sqrt(squares.clip(min=0)) * (-1, 1)])


def _counts(model: Predictor, points: Points) -> Floats:
    groups = model.mixture.groups
    counts = np.zeros((groups, 2))
    for part in chunks(points.count):
        labels = model.grouped.labels(rows := points.part(part))
        far = distances(model.mixture, model.grouped, rows, labels)[1]
        counts += np.column_stack([np.bincount(own, None, groups) for own in (labels, labels[far])])
    return counts


def _method(soft: bool, has_rows: bool, refitted: bool, resamples: int) -> str:
    shares = (
        "The shares are estimated with the clusters held fixed, which allows for their overlap."
        if soft
        else "The shares count the rows in each cluster."
    )
    if refitted:
        return (
            f"{shares} The {LEVEL:.0%} intervals come from {resamples} resamples of both tables, "
            "and include the doubt about the clusters themselves."
        )
    lacking = " A model file has no rows, so the original and the difference have no interval."
    return f"{shares} The {LEVEL:.0%} intervals take the clusters as exact." + lacking * (
        not has_rows
    )


def applied_grid(applied: Applied, style: Style) -> Grid:
    """A row for each segment."""
    headings = ("Cluster", "Original, %", "New, %", "Difference, points", "New rows", "Outliers")

    def cell(row: int, at: int) -> Cell:
        if not at:
            return applied.segments[row].cell(style)
        if at > 3:
            return Cell(f"{(count := applied.counts[row, at - 4]):,.0f}", exact(count))
        figures = 100 * (applied.original, applied.new, applied.difference)[at - 1][row]
        pattern = "{}" if np.isnan(figures[1]) else "{} ({}, {})"
        shown = pattern.format(*(f"{figure:z.1f}".replace("-", "−") for figure in figures))
        return Cell(shown, pattern.format(*map(exact, figures[~np.isnan(figures)])))

    rows = len(applied.segments)
    return Grid(rows, len(headings), headings.__getitem__, cell, widths_key=applied, snug=True)
