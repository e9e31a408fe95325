"""What distinguishes the segments: each fitted column's mean and spread, and a line in words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from propcache.api import cached_property

from ..charts.base.grid import Cell, Grid
from ..charts.base.style import Style
from ..charts.text.wording import percent, size
from ..core.arrays import Floats
from ..core.progress import checkpoint, chunks
from ..engine.data.points import Points
from ..engine.results.result import Outcome
from ..tables.source import Source
from .cells import exact, rounded, share_cell, summary_cell, title_cell
from .segments import Members, Segment, are_several
from .spans import Spans
from .summaries import Category, Summary, level_counts, summarise

_MOST_WORDS = 3
_NOTABLE = 0.5  # standard deviations between a segment and the other rows
_EXTREME = 2.0  # as a z-score
_CENTRAL = 0.75  # as a z-score; the middle half of a Gaussian ends near here
_OFTEN, _MOSTLY = 0.25, 0.6  # a bare majority is not “mostly”
_FEW_ROWS = 5
_FEW_OTHERS = 0.1  # beside which a segment spans nearly every column, and is neither high nor low
_UNEVEN = 1 / 3  # the share by which one deviation falls short of another
_TELLING = 0.5  # the R² from which it is worth saying that a segment lies in the middle


@dataclass(frozen=True, eq=False)
class Profiles:
    """`columns` begins with the one that separates best.

    Means and deviations are in the data's own units. A transformed column's z-scores and R² are on
    the scale that was fitted, where its tail does not decide them.
    """

    segments: tuple[Segment, ...]
    sizes: Floats
    columns: tuple[Summary | Category, ...]
    spans: Spans
    limited: frozenset[str]  # the columns with cells such as <0.5
    rescaled: bool

    @classmethod
    def of(cls, source: Source, outcome: Outcome) -> "Profiles":
        members, dataset = Members.of(outcome), outcome.dataset
        columns: list[Summary | Category] = []
        for at, name in enumerate(dataset.columns):
            checkpoint(at / len(dataset.columns))
            summary = summarise(name, _fitted_values(dataset.points, at), members)
            if transform := dataset.transforms.get(name):
                values = map(transform.inverse, _fitted_values(dataset.points, at))
                own = summarise(name, values, members)
                summary = replace(summary, means=own.means, deviations=own.deviations)
            columns.append(summary)
        for at, (name, levels) in enumerate(dataset.categories.items()):
            checkpoint()
            assert dataset.points.cells.codes is not None
            counts = level_counts(dataset.points.cells.codes[at], len(levels), members)
            columns.append(Category.of(name, levels, counts, members))
        columns.sort(key=lambda column: -column.separation)
        limits = dataset.points.cells.limits
        each = zip(dataset.columns, () if limits is None else limits, strict=False)
        limited = frozenset(name for name, own in each if own.any())
        spans = Spans.of(dataset, members)
        rescaled = bool(dataset.transforms)
        return cls(members.segments, members.sizes(), tuple(columns), spans, limited, rescaled)

    @cached_property
    def lines(self) -> tuple[Summary, ...]:
        """One for each numeric column, and for each level."""
        return tuple(line for column in self.columns for line in column.lines)

    @cached_property
    def shown_lines(self) -> tuple[Summary, ...]:
        """Of two levels, the second says it all."""
        each = (column.lines for column in self.columns)
        return tuple(line for lines in each for line in lines[len(lines) == 2 :])

    @property
    def shares(self) -> Floats:
        return np.asarray(self.sizes / self.sizes.sum())

    @cached_property
    def words(self) -> tuple[str, ...]:
        """For each segment, such as “high proline, low hue”."""
        places = range(len(self.segments))
        words = list(map(self._in_words, places))
        phrases = [set(text.split(", ")) for text in words]
        # Neither “always 0” nor “mostly 0” parts a segment from one that is “low”.
        loose = [set(self._in_words(at, always=False).split(", ")) for at in places]
        fixed = [" always " in text for text in words]

        def covers(b: int, a: int) -> bool:
            return phrases[a] <= phrases[b] if fixed[a] and fixed[b] else loose[a] <= loose[b]

        words = [words[a] + self._unlike(a, [b for b in places if covers(b, a)]) for a in places]
        # Two may differ from a third in the same way.
        for _ in places:
            twins = ([b for b in places if words[b] == words[a]] for a in places)
            clauses = [self._unlike(at, alike) for at, alike in enumerate(twins)]
            if not any(clauses):
                break
            words = [own + clause for own, clause in zip(words, clauses, strict=True)]
        return tuple(words)

    def size_text(self, segment: int) -> str:
        return f"{size(self.sizes[segment])} ({percent(self.shares[segment])})"

    def _in_words(self, at: int, always: bool = True) -> str:
        if not self.sizes[at]:
            return "no rows"
        if self.segments[at].noise:
            return "rows that fit no cluster"
        clustered = self.sizes[[not segment.noise for segment in self.segments]]
        others = np.delete(clustered, at).sum() / clustered.sum()
        if not others:
            return "all rows" if self.shares[at] == 1 else "all rows but the noise"
        # A category is told by the level that most exceeds its average here.
        columns = (c for c in self.columns if self.spans.can_tell(c.name, at))
        lines = [
            max(c.lines, key=lambda line: (self._has_rows_enough(line, at), line.scores[at]))
            for c in columns
        ]
        scores = np.array([line.scores[at] for line in lines])
        # A large segment is close to the average because it makes the average.
        signs = [np.sign(line.scores[at]) if line.level is None else 1 for line in lines]
        contrasts = scores * signs / others
        notable = [c for c in np.argsort(-contrasts, kind="stable") if contrasts[c] >= _NOTABLE]
        if bulk := others < _FEW_OTHERS:
            notable = [c for c in notable if lines[c].level or self._is_constant(lines[c], at)]
        throughout = (c for c in notable if self._holds_throughout(lines[c], at))
        told = list(islice(throughout, _MOST_WORDS))
        words = [self._phrase(lines[c], at, always) for c in told]
        if bulk:
            return ", ".join(words) or "the bulk of the rows"
        if lines and len(told) < _MOST_WORDS and 0 not in told and self._is_medium(lines[0], at):
            same = always and self._is_constant(lines[0], at)
            words.append(self._phrase(lines[0], at, always) if same else f"medium {lines[0].name}")
        amounts = (lines[c] for c in notable if c not in told and scores[c] > 0)
        high = (line for line in amounts if self._is_high_unless_zero(line, at))
        words += [f"high {line.name} or 0" for line in islice(high, _MOST_WORDS - len(words))]
        if notable and not words:
            sides = (("lower", "higher")[int(scores[c] > 0)] + f" {lines[c].name}" for c in notable)
            return f"on average {', '.join(islice(sides, _MOST_WORDS))}"
        whole = len(lines) == len(self.columns)
        return ", ".join(words) or "near the average" + " in every column" * whole

    def _phrase(self, line: Summary, at: int, always: bool) -> str:
        mean, score = line.means[at], line.scores[at]
        if line.level is not None:
            how = "mostly" if mean >= _MOSTLY else "often" if mean >= _OFTEN else "more often"
            return f"{line.name} {'always' if always and mean == 1 else how} {line.level}"
        # “Low” would hide that the rows only share a value, which may stand for none or missing.
        if always and self._is_constant(line, at):
            return f"{line.name} always {rounded(mean, 0)}"
        exact_zeros = always and score < 0 and line.name not in self.limited
        if exact_zeros and self.spans.share_of_zeros(line.name, at) >= _MOSTLY:
            return f"{line.name} mostly 0"
        return (
            f"{'very ' * bool(abs(score) >= _EXTREME)}{'high' if score > 0 else 'low'} {line.name}"
        )

    def _has_rows_enough(self, line: Summary, at: int) -> bool:
        """One row with a rare level gives its segment a high z-score, but does not describe it."""
        share = line.means[at]
        return bool(share >= _OFTEN or share * self.sizes[at] >= _FEW_ROWS)

    def _is_constant(self, line: Summary, at: int) -> bool:
        return bool(line.deviations[at] == 0) and line.name not in self.limited

    def _is_high_unless_zero(self, line: Summary, at: int) -> bool:
        """Rows that bought none would otherwise hide what the others spend."""
        if line.level is not None or line.name in self.limited:
            return False
        if not 0 < self.spans.share_of_zeros(line.name, at) < _MOSTLY:
            return False
        return self.spans.without_zeros(line.name).keeps_to_its_side(line.name, at, high=True)

    def _is_medium(self, line: Summary, at: int) -> bool:
        telling = line.level is None and line.separation >= _TELLING
        central = telling and abs(line.scores[at]) < _CENTRAL
        return bool(central and self.spans.keeps_to_the_middle(line.name, at))

    def _unlike(self, at: int, alike: list[int]) -> str:
        """What parts a segment from the nearest of those that its words also describe."""
        others = [other for other in alike if other != at and self.sizes[other]]
        lines = [line for line in self.lines if others and self.spans.can_tell(line.name, at)]
        if not lines:
            return ""
        gaps = np.nan_to_num([line.scores[at] - line.scores[others] for line in lines])
        other = others[int(np.abs(gaps).max(axis=0).argmin())]
        title = self.segments[other].title
        line = max(lines, key=lambda line: _lead(line, at, other))
        if slight := _lead(line, at, other) < _NOTABLE / 2:
            varied = max(lines, key=lambda line: _unevenness(line, at, other))
            if _unevenness(varied, at, other) >= _UNEVEN:
                more = varied.deviations[at] > varied.deviations[other]
                return f"; {'more' if more else 'less'} varied {varied.name} than {title}"
        if _lead(line, at, other) <= 0:
            return ""
        if line.level is not None:
            return f"; {line.name} {'slightly ' * slight}more often {line.level} than {title}"
        side = "higher" if line.means[at] > line.means[other] else "lower"
        return f"; {'slightly ' * slight}{side} {line.name} than {title}"

    def _holds_throughout(self, line: Summary, at: int) -> bool:
        if line.level is not None:
            return True
        return self.spans.keeps_to_its_side(line.name, at, line.scores[at] > 0)

    def frame(self) -> Any:
        """A DataFrame with a row for each column, and a mean, SD and z-score for each segment.

        A category has a row for each level, whose share is its mean.
        Its `attrs` hold each segment's size, share and words.
        """
        import pandas as pd

        titles, columns = [segment.title for segment in self.segments], self.lines
        table: dict[tuple[str, str], list[float]] = {}
        for at, title in enumerate(titles):
            table[title, "mean"] = [column.means[at] for column in columns]
            table[title, "sd"] = [column.deviations[at] for column in columns]
            table[title, "z"] = [column.scores[at] for column in columns]
        table["separation", ""] = [column.separation for column in columns]
        frame = pd.DataFrame(table, pd.Index([column.title for column in columns], name="column"))
        facts = {"size": self.sizes.tolist(), "share": self.shares.tolist(), "words": self.words}
        frame.attrs = {key: dict(zip(titles, facts[key], strict=True)) for key in facts}
        return frame


def _lead(line: Summary, at: int, other: int) -> float:
    """In z-scores. It is none where the means in the data's own units say the opposite."""
    gap = line.scores[at] - line.scores[other]
    if not gap * (line.means[at] - line.means[other]) > 0:
        return 0.0
    return float(abs(gap) if line.level is None else gap)


def _unevenness(line: Summary, at: int, other: int) -> float:
    low, high = np.sort(line.deviations[[at, other]])
    return float(1 - low / high) if high > 0 else 0.0


def _fitted_values(points: Points, column: int) -> Iterator[Floats]:
    for part in chunks(points.count):
        values = points.values[column, part]
        yield values if points.gaps is None else np.where(points.gaps[column, part], np.nan, values)


def profile_grid(profiles: Profiles, style: Style) -> Grid:
    """The sizes, then a row for each column. The segments stand between its name and its R²."""
    segments, lines = profiles.segments, profiles.shown_lines
    kinds = dict.fromkeys("Mean ± SD" if line.level is None else "Share" for line in lines)
    headings = [" / ".join(sorted(kinds)), *(segment.title for segment in segments)]
    headings += ["R²"] * are_several(segments)

    def size_cell(at: int) -> Cell:
        whole = f"{exact(profiles.sizes[at])} ({exact(100 * profiles.shares[at])}%)"
        return Cell(profiles.size_text(at), whole, swatch=segments[at].colour(style))

    def cell(row: int, at: int) -> Cell:
        if not row:
            return size_cell(at - 1) if 0 < at <= len(segments) else Cell("" if at else "Size")
        column = lines[row - 1]
        if not at:
            return title_cell(column)
        if at > len(segments):
            later = row > 1 and lines[row - 2].name == column.name
            return Cell("") if later else share_cell(column.separation)
        return summary_cell(column, at - 1, style.theme)

    rows = 1 + len(lines)
    return Grid(rows, len(headings), headings.__getitem__, cell, widths_key=profiles, snug=True)
