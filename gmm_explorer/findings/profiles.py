"""What distinguishes the segments: each fitted column's mean and spread, and a line in words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..charts.base.grid import Cell, Grid
from ..charts.base.style import Style
from ..charts.text.wording import shortened, size
from ..core.arrays import Floats
from ..core.progress import checkpoint, chunks
from ..engine.data.points import Points
from ..engine.results.result import Outcome
from ..tables.source import Source
from .cells import exact, percent, share_cell, summary_cell
from .segments import Members, Segment
from .summaries import Summary, summarise

_MOST_WORDS = 3
_NOTABLE = 0.5  # standard deviations between a segment and the other rows
_EXTREME = 2.0  # as a z-score
_TELLING = 0.5  # the R² from which it is worth saying that a segment lies in the middle


@dataclass(frozen=True, eq=False)
class Profiles:
    """`columns` begins with the one that separates best.

    Means and deviations are in the data's own units. A transformed column's z-scores and R² are on
    the scale that was fitted, where its tail does not decide them.
    """

    segments: tuple[Segment, ...]
    sizes: Floats
    columns: tuple[Summary, ...]

    @classmethod
    def of(cls, source: Source, outcome: Outcome) -> "Profiles":
        members, dataset, columns = Members.of(outcome), source.dataset, []
        for at, name in enumerate(dataset.columns):
            checkpoint(at / len(dataset.columns))
            summary = summarise(name, _fitted_values(dataset.points, at), members)
            if transform := dataset.transforms.get(name):
                values = map(transform.inverse, _fitted_values(dataset.points, at))
                own = summarise(name, values, members)
                summary = replace(summary, means=own.means, deviations=own.deviations)
            columns.append(summary)
        columns.sort(key=lambda column: -column.separation)
        return cls(members.segments, members.sizes(), tuple(columns))

    @property
    def shares(self) -> Floats:
        return np.asarray(self.sizes / self.sizes.sum())

    @cached_property
    def words(self) -> tuple[str, ...]:
        """For each segment, such as “high proline, low hue”."""
        return tuple(map(self._in_words, range(len(self.segments))))

    def size_text(self, segment: int) -> str:
        return f"{size(self.sizes[segment])} ({percent(self.shares[segment])})"

    def _in_words(self, at: int) -> str:
        if not self.sizes[at]:
            return "no rows"
        if self.segments[at].noise:
            return "rows that fit no cluster"
        clustered = self.sizes[[not segment.noise for segment in self.segments]]
        others = np.delete(clustered, at).sum() / clustered.sum()
        if not others:
            return "all rows" if self.shares[at] == 1 else "all rows but the noise"
        scores = np.array([column.scores[at] for column in self.columns])
        # A large segment is close to the average because it makes the average.
        contrasts = np.abs(scores) / others
        notable = [c for c in np.argsort(-contrasts, kind="stable") if contrasts[c] >= _NOTABLE]
        words = [f"{_level(scores[c])} {self.columns[c].name}" for c in notable[:_MOST_WORDS]]
        best = self.columns[0]
        if len(words) < _MOST_WORDS and contrasts[0] < _NOTABLE and best.separation >= _TELLING:
            words.append(f"medium {best.name}")
        return ", ".join(words) or "near the average in every column"

    def frame(self) -> Any:
        """A DataFrame with a row for each column, and a mean, SD and z-score for each segment.

        Its `attrs` hold each segment's size, share and words.
        """
        import pandas as pd

        titles, columns = [segment.title for segment in self.segments], self.columns
        table: dict[tuple[str, str], list[float]] = {}
        for at, title in enumerate(titles):
            table[title, "mean"] = [column.means[at] for column in columns]
            table[title, "sd"] = [column.deviations[at] for column in columns]
            table[title, "z"] = [column.scores[at] for column in columns]
        table["separation", ""] = [column.separation for column in columns]
        frame = pd.DataFrame(table, pd.Index([column.name for column in columns], name="column"))
        facts = {"size": self.sizes.tolist(), "share": self.shares.tolist(), "words": self.words}
        frame.attrs = {key: dict(zip(titles, facts[key], strict=True)) for key in facts}
        return frame


def _fitted_values(points: Points, column: int) -> Iterator[Floats]:
    for part in chunks(points.count):
        values = points.values[column, part]
        yield values if points.gaps is None else np.where(points.gaps[column, part], np.nan, values)


def _level(score: float) -> str:
    level = "high" if score > 0 else "low"
    return f"very {level}" if abs(score) >= _EXTREME else level


def profile_grid(profiles: Profiles, style: Style) -> Grid:
    """The sizes, then a row for each column. The segments stand between its name and its R²."""
    segments = profiles.segments
    headings = ["Mean ± SD", *(segment.title for segment in segments), "R²"]

    def size_cell(at: int) -> Cell:
        whole = f"{exact(profiles.sizes[at])} ({exact(100 * profiles.shares[at])}%)"
        return Cell(profiles.size_text(at), whole, swatch=segments[at].colour(style))

    def cell(row: int, at: int) -> Cell:
        if not row:
            return size_cell(at - 1) if 0 < at <= len(segments) else Cell("" if at else "Size")
        column = profiles.columns[row - 1]
        if not at:
            return Cell(shortened(column.name), column.name)
        if at > len(segments):
            return share_cell(column.separation)
        return summary_cell(column, at - 1, style.theme)

    rows = 1 + len(profiles.columns)
    return Grid(rows, len(headings), headings.__getitem__, cell, widths_key=profiles, snug=True)
