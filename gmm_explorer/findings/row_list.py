"""The table's rows with their clusters: what each is taken for, sorted and filtered."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..charts.base.grid import Cell, Grid
from ..charts.base.style import Style
from ..core.arrays import Floats, Integers, Mask
from ..core.column_names import find_name
from ..core.errors import InputError
from ..core.progress import checkpoint, chunks
from ..core.wording import listing
from ..engine.fit.algorithms import SOFT_EM
from ..engine.fit.grouping import grouped
from ..engine.model.cluster_names import ClusterNames
from ..engine.results.row_facts import distances
from ..engine.run.snapshot import Snapshot
from ..tables.cells import readings
from ..tables.row_set import RowSet
from ..tables.source import Source
from ..tables.table import Column

_FACTS = 4  # the columns before the table's own
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_CONDITION = re.compile(f"(.+?)({'|'.join(_OPERATORS)})(.*)", re.DOTALL)
_SORTED_LETTERS = 24


@dataclass(frozen=True, eq=False)
class RowFacts:
    """For each row of the table; NaN where it was not fitted. Clusters count from 1, noise is 0."""

    source: Source
    clusters: int
    cluster: Floats
    certainty: Floats
    distance: Floats
    outlier: Mask

    @classmethod
    def of(cls, source: Source, snapshot: Snapshot | None, naming: ClusterNames) -> "RowFacts":
        """Without a snapshot, no row has a cluster yet."""
        cluster, certainty, distance = np.full((3, source.table.row_count), np.nan)
        outlier, points = np.zeros(source.table.row_count, bool), source.dataset.points
        if not snapshot:
            return cls(source, 0, cluster, certainty, distance, outlier)
        mixture, soft = snapshot.mixture, snapshot.classifier.soft
        judge = posterior = grouped(snapshot.classifier, naming)
        if not soft:
            posterior = grouped(SOFT_EM.classifier(mixture, snapshot.problem.scale), naming)
        for part in chunks(points.count, 200_000 // mixture.clusters):
            checkpoint(part.start / points.count)
            some, rows = points.part(part), source.rows[part]
            found = posterior.attribute(some)
            labels = (found.labels if soft else judge.labels(some)).astype(np.intp)
            cluster[rows] = (labels + 1) % (mixture.clusters + 1)
            certainty[rows] = found.responsibilities[labels, np.arange(len(rows))]
            distance[rows], outlier[rows] = distances(mixture, judge, some, labels)
        return cls(source, mixture.clusters, cluster, certainty, distance, outlier)

    @property
    def headings(self) -> tuple[str, ...]:
        """Rows go by their place in the file, as they do in every message."""
        table = self.source.table
        return table.line_word.capitalize(), "Cluster", "Certainty", "Distance", *table.names

    def column(self, at: int, naming: ClusterNames) -> Column:
        if at >= _FACTS:
            return self.source.table.columns[at - _FACTS]
        if at == 1:
            names = ["noise", *map(naming.name, range(self.clusters))]
            codes = np.nan_to_num(self.cluster, nan=-1).astype(np.int32)
            return Column(self.cluster, codes, np.array(names, object))
        if at == 0:
            return Column(np.asarray(self.source.table.lines, float))
        return Column((self.certainty, self.distance)[at - 2])


def matching(facts: RowFacts, naming: ClusterNames, query: str) -> Mask:
    """Conditions such as “age > 40 and region = north”. Other words are sought in all cells."""
    found = np.ones(len(facts.cluster), bool)
    for part in filter(None, map(str.strip, re.split(r"\s+and\s+|;", query, flags=re.IGNORECASE))):
        if not (condition := _CONDITION.fullmatch(part)):
            anywhere = np.zeros_like(found)
            for at in (1, *range(_FACTS, len(facts.headings))):
                anywhere |= _holding(facts.column(at, naming), part, whole=False)
            found &= anywhere
            continue
        name, sign, value = map(str.strip, condition.groups())
        own = find_name(name, facts.source.table.names)
        position = find_name(name, facts.headings[:_FACTS]) if own is None else own + _FACTS
        if position is None:
            raise InputError(f"There is no column “{name}”. There are: {listing(facts.headings)}.")
        column = facts.column(position, naming)
        if sign in ("=", "==", "!="):
            found &= _holding(column, value, whole=True) != (sign == "!=")
        elif (number := _number(value)) is None:
            raise InputError(f"“{name} {sign}” needs a number after it.")
        else:
            found &= _OPERATORS[sign](column.numbers, number)
    return found


def _number(text: str) -> float | None:
    values = readings(text.removesuffix("%"))
    number = values.get(".", values.get(","))
    return number / 100 if number is not None and text.endswith("%") else number


def _holding(column: Column, text: str, whole: bool) -> Mask:
    checkpoint()
    number, wanted = _number(text), text.strip("\"'").casefold()
    found = np.zeros(len(column.numbers), bool) if number is None else column.numbers == number
    if column.codes is not None:
        hits = np.zeros(len(column.texts) + 1, bool)
        for part in chunks(len(column.texts), 20_000):
            texts = (each.strip().casefold() for each in column.texts[part])
            hits[part] = [wanted == each if whole else wanted in each for each in texts]
        found |= hits[column.codes]
    if not wanted:
        found |= np.isnan(column.numbers) & (True if column.codes is None else column.codes < 0)
    return np.asarray(found)


def in_order(column: Column, rows: Integers, descending: bool) -> Integers:
    """Empty cells come last either way."""
    keys = column.numbers[rows]
    if column.codes is not None and column.word_count > column.number_count:
        texts = np.empty(len(column.texts), f"U{_SORTED_LETTERS}")
        for part in chunks(len(texts), 20_000):
            texts[part] = [text.casefold() for text in column.texts[part]]
        keys = np.append(np.unique(texts, return_inverse=True)[1], np.nan)[column.codes[rows]]
    checkpoint()
    # Stable, so that ties keep their order in the file, unless that would keep the user waiting.
    return rows[np.argsort(-keys if descending else keys, stable=len(rows) < 200_000)]


def row_grid(
    facts: RowFacts, rows: Sequence[int] | Integers, style: Style, picked: RowSet | None = None
) -> Grid:
    source, theme, headings = facts.source, style.theme, facts.headings

    def cell(shown: int, at: int) -> Cell:
        row = int(rows[shown])
        fill = None if source.used[row] else theme.window
        if picked and picked.mask[row]:
            fill = theme.info
        if at >= _FACTS:
            text = source.table.columns[at - _FACTS].cell(row)
            return Cell(text[:200], text, fill=fill)
        if at == 0:
            return Cell(f"{source.table.lines[row]:,}", str(source.table.lines[row]), fill=fill)
        if np.isnan(number := facts.cluster[row]):
            text = "not fitted" if at == 1 and not source.used[row] else ""
            return Cell(text, fill=fill, tip=source.why_skipped(row))
        if at == 1:
            title, ink = style.key(int(number - 1) % (facts.clusters + 1), facts.clusters)
            return Cell(title, swatch=ink, fill=fill)
        value = float((facts.certainty, facts.distance)[at - 2][row])
        text = f"{value:.1%}" if at == 2 else f"{value:,.2f}{' !' if facts.outlier[row] else ''}"
        tip = "An outlier" if at == 3 and facts.outlier[row] else ""
        return Cell(text, repr(value), fill=fill, tip=tip)

    key = source, style.naming, facts.clusters
    return Grid(len(rows), len(headings), headings.__getitem__, cell, 2, widths_key=key, snug=True)
