"""The classification table: how surely the rows of each cluster belong to it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..charts.base.grid import Cell, Grid
from ..charts.base.style import Style
from ..core.arrays import Floats
from ..engine.fit.algorithms import SOFT_EM
from ..engine.results.result import Outcome
from .cells import NO_VALUE, exact
from .segments import Members, Segment, pooling
from .summaries import ratio

_ROWS_A_COLUMN = 5  # in a cluster; with fewer, each row bends its cluster towards itself
_MOST_ACROSS = 12


def flattery(outcome: Outcome) -> str:
    """A sentence to follow any figure of certainty, where that is not to be trusted."""
    points, clusters = outcome.dataset.points, outcome.run.start.clusters
    if clusters == 1 or points.count >= _ROWS_A_COLUMN * clusters * points.dimensions:
        return ""
    return " With so few rows for the columns, the model may be surer of them than of new rows."


@dataclass(frozen=True, eq=False)
class Classification:
    """`means` is assigned segment × segment, with NaN for one that was assigned no row."""

    segments: tuple[Segment, ...]
    means: Floats
    caption: str

    @classmethod
    def of(cls, outcome: Outcome) -> "Classification":
        """A hard algorithm is always sure, so its Gaussians are asked instead."""
        members, run, points = Members.of(outcome), outcome.run, outcome.dataset.points
        caption = "Mean responsibilities of the rows assigned to each cluster."
        if run.algorithm.soft:
            judge = outcome.model().classifier
        else:
            judge = SOFT_EM.classifier(run.mixture_at(outcome.iteration), run.problem.scale)
            caption += f" {run.algorithm.title} has none, so they are those of its Gaussians."
        if points.cells.classes:
            caption += " A row with a held label counts as certain."
        count = len(members.segments)
        sums = np.zeros((judge.mixture.groups, count))
        for part, found in judge.attribute_in_chunks(points):
            weights = members.weights_at(part)
            shares = found.responsibilities * (1 if weights is None else weights)
            sums += [np.bincount(members.labels[part], own, count) for own in shares]
        means = ratio(sums.T @ pooling(members.segments), members.sizes()[:, None])
        return cls(members.segments, means, caption + flattery(outcome))

    def frame(self) -> Any:
        import pandas as pd

        titles = [segment.title for segment in self.segments]
        frame = pd.DataFrame(self.means, pd.Index(titles, name="assigned"), titles)
        frame.attrs["notes"] = [self.caption]
        return frame


def classification_grid(found: Classification, style: Style) -> Grid:
    if len(found.segments) > _MOST_ACROSS:
        return _rivals_grid(found, style)
    headings = ["Assigned to", *(segment.title for segment in found.segments)]

    def cell(row: int, at: int) -> Cell:
        if not at:
            return found.segments[row].cell(style)
        if np.isnan(value := found.means[row, at - 1]):
            return NO_VALUE
        return Cell(f"{value:.3f}", exact(value), fill=style.theme.info if at == row + 1 else None)

    rows = len(found.segments)
    return Grid(rows, rows + 1, headings.__getitem__, cell, widths_key=found, snug=True)


def _rivals_grid(found: Classification, style: Style) -> Grid:
    """Of many clusters nearly all entries are 0, so each shows only its own and the next."""
    headings = ("Assigned to", "For it", "Next likeliest", "For that")

    def cell(row: int, at: int) -> Cell:
        if not at:
            return found.segments[row].cell(style)
        means = found.means[row]
        rival = int(np.where(np.arange(len(means)) == row, -1, means).argmax())
        value = means[row if at == 1 else rival]
        if np.isnan(value) or (at > 1 and value < 0.0005):
            return NO_VALUE
        return found.segments[rival].cell(style) if at == 2 else Cell(f"{value:.3f}", exact(value))

    return Grid(len(found.segments), 4, headings.__getitem__, cell, widths_key=found, snug=True)
