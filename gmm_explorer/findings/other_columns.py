"""The columns that were not fitted, by segment, corrected for uncertain assignment."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..charts.base.grid import Cell, Grid
from ..charts.base.style import Style
from ..core.arrays import Floats, Mask
from ..core.errors import InputError
from ..core.progress import checkpoint, chunks
from ..core.wording import counted
from ..engine.data.dataset import Classes
from ..engine.results.result import Outcome
from ..tables.categories import common_levels
from ..tables.classes import known_classes
from ..tables.missing_codes import without_codes
from ..tables.roles import Role, holds_numbers
from ..tables.source import Source
from ..tables.table import Table
from .cells import NO_VALUE, exact, share_cell, summary_cell, title_cell
from .correction import Correction, Tested
from .segments import Segment, are_several
from .summaries import Category, Summary, level_counts

_MOST_LEVELS = 8
_SAMPLE = 2000
_AMOUNTS = (Role.MEASUREMENT, Role.SPARSE)
_CATEGORIES = (Role.CLASS, Role.CATEGORY, Role.TEXT, Role.MIXED, Role.POSTCODE, Role.UNIT)


@dataclass(frozen=True, eq=False)
class OtherColumns:
    """`tested` begins with the column in which the segments differ most. It may be empty.

    `coded` has the means of the categories whose levels are numbers, such as 0 and 1.
    """

    segments: tuple[Segment, ...]
    tested: tuple[Tested, ...]
    coded: dict[str, Tested]
    corrected: bool

    @classmethod
    def of(cls, source: Source, outcome: Outcome) -> "OtherColumns":
        correction, dataset = Correction.of(outcome), outcome.dataset
        table = without_codes(source.table, source.spec.missing_codes or ())
        taken = {*dataset.fitted_columns, dataset.weights_column}
        found, coded = [], {}
        for position, (name, role) in enumerate(zip(table.names, source.roles, strict=True)):
            checkpoint(position / len(table.names))
            if name in taken:
                continue
            numeric, levels = holds_numbers(table.columns[position]), None
            values = partial(_values, table, position, source.used)
            if dataset.classes and name == dataset.classes.column:
                if nameable_classes(source).any() and not dataset.held_classes:
                    levels = dataset.classes
            elif role in _AMOUNTS and numeric:
                if _varies(amount := correction.number(name, values)):
                    found.append(amount)
            elif role in _CATEGORIES:
                levels = _levels(source, table, position)
            if levels:
                found.append(_category(levels, correction))
                if numeric:
                    coded[name] = correction.number(name, values)
        found.sort(key=lambda each: -each.column.separation)
        return cls(correction.members.segments, tuple(found), coded, correction.possible)

    @property
    def columns(self) -> tuple[Summary | Category, ...]:
        return tuple(each.column for each in self.tested)

    @property
    def caption(self) -> str:
        if not are_several(self.segments):
            return "Mean ± SD or shares of the columns that were not fitted."
        how = "corrected for uncertain assignment (BCH)"
        if not self.corrected:
            how = "by assigned cluster, since K-means has no probabilities to correct them with"
        return (
            f"Mean ± SD or shares of the columns that were not fitted, {how}. "
            "A small p says that the clusters differ."
        )

    def frame(self) -> Any:
        """A row for each column with its means and p, and after a category one for each level."""
        import pandas as pd

        titles = [segment.title for segment in self.segments]
        names, rows = [], []
        for each in self.tested:
            name = each.column.name
            amount = self.coded.get(name, each).column
            means = amount.means if isinstance(amount, Summary) else np.full(len(titles), np.nan)
            levels = [line for line in each.column.lines if line.level is not None]
            names += [name, *(line.title for line in levels)]
            rows += [[*means, each.p], *([*line.means, np.nan] for line in levels)]
        return pd.DataFrame(rows, pd.Index(names, name="column"), [*titles, "p"], float)


def _values(table: Table, position: int, used: Mask) -> Iterator[Floats]:
    numbers = table.columns[position].numbers
    return (numbers[at][used[at]] for at in chunks(len(used)))


def _varies(amount: Tested) -> bool:
    return bool(amount.column.separation or (amount.column.lines[0].deviations > 0).any())


def nameable_classes(source: Source) -> Mask:
    """Which known classes are the common levels of a real category."""
    if not (classes := source.dataset.classes):
        return np.zeros(0, bool)
    return common_levels(classes) & (not is_personal(source, classes.column))


def is_personal(source: Source, column: str) -> bool:
    role = source.roles[source.table.position(column)]
    return role in (Role.IDENTIFIER, Role.PHONE, Role.METADATA)


def _levels(source: Source, table: Table, position: int) -> Classes | None:
    """None for names, dates and free text, where hardly a value repeats."""
    rows = np.random.default_rng(0).choice(table.row_count, min(table.row_count, _SAMPLE), False)
    cells = list(filter(None, map(table.columns[position].cell, rows.tolist())))
    if 2 * len(set(cells)) > len(cells):
        return None
    try:
        levels = known_classes(table, position, source.used)
    except InputError:  # it has too many, or none in the fitted rows
        return None
    return levels if len(levels.names) > 1 and common_levels(levels).any() else None


def _category(levels: Classes, correction: Correction) -> Tested:
    """The commonest level is first, and rare ones are pooled in the last."""
    counts = level_counts(levels.codes, len(levels.names), correction.members)
    common = common_levels(levels)
    order = np.lexsort((-counts.sum(axis=1), ~common))
    names, kept = [levels.names[code] for code in order], len(order)
    if len(names) > _MOST_LEVELS or not common.all():
        kept = min(_MOST_LEVELS - 1, int(common.sum()))
        names = [*names[:kept], counted(len(names) - kept, "other")]
    merging = np.eye(len(names))[:, np.argsort(order).clip(max=kept)]
    return correction.category(levels.column, names, levels.codes, merging)


def other_grid(found: OtherColumns, style: Style) -> Grid:
    """Laid out like the profiles, with a row for each level of a category."""
    headings = ["Not fitted", *(segment.title for segment in found.segments)]
    headings += ["R²", "p"] * are_several(found.segments)
    rows = [(line, n, each.p) for each in found.tested for n, line in enumerate(each.column.lines)]

    def cell(row: int, at: int) -> Cell:
        line, later, p = rows[row]
        if at <= len(found.segments):
            return summary_cell(line, at - 1, style.theme) if at else title_cell(line)
        if later:
            return Cell("")
        if at < len(headings) - 1:
            return share_cell(line.separation)
        return NO_VALUE if np.isnan(p) else Cell("<0.001" if p < 0.001 else f"{p:.3f}", exact(p))

    return Grid(len(rows), len(headings), headings.__getitem__, cell, widths_key=found, snug=True)
