"""The columns that were not fitted, by segment."""

from dataclasses import dataclass

import numpy as np

from ..charts.base.grid import Cell, Grid
from ..charts.base.style import Style
from ..core.arrays import Mask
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
from .cells import share_cell, summary_cell, title_cell
from .segments import Members, Segment
from .summaries import Category, Summary, level_counts, summarise

_MOST_LEVELS = 8
_SAMPLE = 2000
_AMOUNTS = (Role.MEASUREMENT, Role.SPARSE)
_CATEGORIES = (Role.CLASS, Role.CATEGORY, Role.TEXT, Role.MIXED, Role.POSTCODE)


@dataclass(frozen=True, eq=False)
class OtherColumns:
    """`columns` begins with the one in which the segments differ most. It may be empty."""

    segments: tuple[Segment, ...]
    columns: tuple[Summary | Category, ...]

    @classmethod
    def of(cls, source: Source, outcome: Outcome) -> "OtherColumns":
        members, dataset = Members.of(outcome), outcome.dataset
        table = without_codes(source.table, source.spec.missing_codes or ())
        taken = {*dataset.fitted_columns, dataset.weights_column}
        columns: list[Summary | Category] = []
        for position, (name, role) in enumerate(zip(table.names, source.roles, strict=True)):
            checkpoint(position / len(table.names))
            if name in taken:
                continue
            if dataset.classes and name == dataset.classes.column:
                if nameable_classes(source).any() and not dataset.held_classes:
                    columns.append(_category(dataset.classes, members))
            elif role in _AMOUNTS and holds_numbers(table.columns[position]):
                numbers, used = table.columns[position].numbers, source.used
                summary = summarise(
                    name, (numbers[at][used[at]] for at in chunks(len(used))), members
                )
                if summary.separation or (summary.deviations > 0).any():
                    columns.append(summary)
            elif role in _CATEGORIES and (levels := _levels(source, table, position)):
                columns.append(_category(levels, members))
        columns.sort(key=lambda column: -column.separation)
        return cls(members.segments, tuple(columns))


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


def _category(levels: Classes, members: Members) -> Category:
    """The commonest level is first, and rare ones are pooled in the last."""
    counts = level_counts(levels.codes, len(levels.names), members)
    common = common_levels(levels)
    order = np.lexsort((-counts.sum(axis=1), ~common))
    counts, names = counts[order], [levels.names[code] for code in order]
    if len(names) > _MOST_LEVELS or not common.all():
        kept = min(_MOST_LEVELS - 1, int(common.sum()))
        counts = np.vstack([counts[:kept], counts[kept:].sum(axis=0)])
        names = [*names[:kept], counted(len(names) - kept, "other")]
    return Category.of(levels.column, names, counts, members)


def other_grid(found: OtherColumns, style: Style) -> Grid:
    """Laid out like the profiles, with a row for each level of a category."""
    headings = ["Not fitted", *(segment.title for segment in found.segments), "R²"]
    rows = [(line, n) for column in found.columns for n, line in enumerate(column.lines)]

    def cell(row: int, at: int) -> Cell:
        line, later = rows[row]
        if at > len(found.segments):
            return Cell("") if later else share_cell(line.separation)
        return summary_cell(line, at - 1, style.theme) if at else title_cell(line)

    return Grid(len(rows), len(headings), headings.__getitem__, cell, widths_key=found, snug=True)
