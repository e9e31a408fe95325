"""Turning a table whose columns are the things to cluster."""

from dataclasses import replace

import numpy as np

from ..core.errors import InputError
from ..core.progress import checkpoint
from ..core.wording import listing
from .readers.columns import names_column
from .table import Column, Table, unique_names

MOST_TURNED = 5000  # rows


def as_asked(table: Table) -> Table:
    return _transposed(table) if table.options.transpose else table


def naming_column(table: Table) -> int | None:
    """The first whose texts tell nearly all rows apart."""
    for at, column in enumerate(table.columns):
        if column.codes is not None and not column.number_count:
            distinct = len(np.unique(column.codes[column.codes >= 0]))
            if distinct >= 0.9 * table.row_count:
                return at
    return None


def _transposed(table: Table) -> Table:
    if table.row_count > MOST_TURNED:
        raise InputError(
            f"Transposed, {table.name} would have {table.row_count:,} columns; "
            f"the limit is {MOST_TURNED:,}."
        )
    naming = naming_column(table)
    if naming is None and (table.blank_first_name or is_axis(table)):
        naming = 0
    others = [at for at in range(len(table.names)) if at != naming]
    # Beside columns of numbers, one of text describes the rows, and is no sample.
    kept = [at for at in others if table.columns[at].number_count] or others
    if not kept:
        raise InputError(f"Transposed, {table.name} would have no rows.")
    rows = [row for row in range(table.row_count) if row not in table.faults]
    whole = Column.joined([table.columns[at] for at in kept])
    starts = table.row_count * np.arange(len(kept))
    columns = [_compact(whole[starts + row]) for row in rows]
    names = ["" if naming is None else table.columns[naming].cell(row) for row in rows]
    if not table.nameless:
        names = ["sample", *(name or f"x{row + 1}" for row, name in zip(rows, names, strict=True))]
        columns.insert(0, names_column([table.names[at] for at in kept]))
    lost = [f"“{table.names[at]}”" for at in sorted({*others} - {*kept})]
    lost += [f"{table.line_word} {table.lines[row]} ({why})" for row, why in table.faults.items()]
    note = "Transposed: each column is a row." + (f" Left out: {listing(lost)}." if lost else "")
    return replace(
        table,
        names=unique_names(names),
        columns=tuple(columns),
        lines=np.array(kept, np.int32) + 1,
        line_word="column",
        faults={},
        notes=(*table.notes, note),
        # Without a separator, exports take the cells from the columns, not from the lines.
        read_as=replace(table.read_as, separator=None, transpose=True),
        blank_first_name=False,
        picture=None,
        truth=None,
        bundled=False,
    )


def is_axis(table: Table) -> bool:
    """Whether the first column only rises or falls, as wavelengths and times do."""
    steps = np.diff(table.columns[0].numbers)
    return not table.nameless and len(steps) > 4 and bool((steps > 0).all() or (steps < 0).all())


def _compact(column: Column) -> Column:
    checkpoint()
    if column.codes is None or column.codes.max() < 0:
        return Column(column.numbers)
    own = names_column([column.text(row) or "" for row in range(len(column.numbers))])
    return Column(column.numbers, own.codes, own.texts)
