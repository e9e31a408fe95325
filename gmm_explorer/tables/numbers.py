"""The fitted cells of a table as numbers: which rows count, their scales and their weights."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from ..core.arrays import Floats, Integers, Mask
from ..core.errors import InputError
from ..core.limits import MAX_MAGNITUDE
from ..core.progress import chunks, current_monitor
from ..core.threads import ordered_map
from ..engine.data.cells import Cells
from ..engine.data.filling import fill_from_neighbours
from ..engine.data.points import Points
from ..engine.data.transforms import Transform
from .table import Table

_MOST_WEIGHT = 1e15


def rows_with_numbers(
    table: Table, positions: Sequence[int], missing: str, answered: Iterable[Mask] = ()
) -> Mask:
    """`answered` marks, for each category, the rows that have a level, which counts as one."""
    found = np.full(table.row_count, missing == "skip")
    combine = np.logical_and if missing == "skip" else np.logical_or
    columns = [table.columns[at] for at in positions]
    if missing != "skip" and any(column.span for column in columns):
        return ~found
    for given in chain((np.isfinite(c.numbers) for c in columns if not c.span), answered):
        combine(found, given, out=found)
    return found


def named_transforms(table: Table, given: Iterable[tuple[str, str]]) -> dict[str, Transform]:
    return {table.names[table.position(name)]: Transform.parse(text) for name, text in given}


def row_weights(table: Table, position: int) -> Floats:
    weights = table.columns[position].exact_numbers
    wrong = np.flatnonzero((weights < 0) | (weights > _MOST_WEIGHT))
    name = table.names[position]
    if wrong.size:
        raise InputError(
            f"The weight in {table.line_word} {table.lines[wrong[0]]} of “{name}” is "
            f"{weights[wrong[0]]:g}; a weight must be from 0 to {_MOST_WEIGHT:g}."
        )
    if not (weights > 0).any():
        raise InputError(f"Column “{name}” holds no weight above 0.")
    return weights


def gathered(table: Table, positions: Sequence[int], used: Mask) -> Floats:
    """D×n, with NaN where a cell has no finite number."""
    columns, monitor = [table.columns[at] for at in positions], current_monitor()
    apart = all(column.numbers.flags.c_contiguous for column in columns)
    finite = all(column.span for column in columns)
    # Few rows at a time, so that an array of rows is read only once.
    parts = list(chunks(table.row_count, 262_144 if apart else 16_384))
    edges = np.cumsum([0, *(np.count_nonzero(used[part]) for part in parts)])
    values = np.empty((len(positions), edges[-1]))

    def fill(at: int) -> None:
        monitor.check()
        block, kept = values[:, edges[at] : edges[at + 1]], used[parts[at]]
        for target, column in zip(block, columns, strict=True):
            numbers = column.numbers[parts[at]]
            target[:] = numbers if len(target) == len(kept) else numbers[kept]
        if not finite and (infinite := np.isinf(block)).any():
            block[infinite] = np.nan

    list(ordered_map(fill, range(len(parts))))
    return values


def magnitude(column: Floats) -> float:
    return float(max(-np.fmin.reduce(column, initial=0), np.fmax.reduce(column, initial=0)))


def check_magnitude(name: str, column: Floats) -> None:
    """For a column to fit, whose squares must neither overflow nor vanish."""
    if (size := magnitude(column)) and not 1 / MAX_MAGNITUDE <= size <= MAX_MAGNITUDE:
        raise InputError(
            f"Column “{name}” reaches {size:g}; a column's largest value "
            f"must be between {1 / MAX_MAGNITUDE:g} and {MAX_MAGNITUDE:g} in size."
        )


def check_new_values(names: Sequence[str], values: Floats) -> None:
    """For rows to predict, which may be as small as they like."""
    for name, column in zip(names, values, strict=True):
        if magnitude(column) > MAX_MAGNITUDE:
            raise InputError(f"Column “{name}” has a value beyond ±{MAX_MAGNITUDE:g}.")


def gathered_limits(table: Table, positions: Sequence[int], used: Mask) -> Integers | None:
    sides = [table.columns[position].limits for position in positions]
    if all(side is None for side in sides):
        return None
    exact = np.zeros(np.count_nonzero(used), np.int8)
    return np.array([exact if side is None else side[used] for side in sides])


def points_of(
    table: Table,
    positions: Sequence[int],
    used: Mask,
    transforms: Mapping[str, Transform],
    weights: Floats | None,
    cells: Cells,
) -> Points:
    """In the cells' own units, which must suit the transforms."""
    values, names = gathered(table, positions, used), [table.names[at] for at in positions]
    spans, every = [table.columns[at].span for at in positions], values.shape[1] == len(used)
    for name, column, span in zip(names, values, spans, strict=True):
        check_magnitude(name, np.array(span) if span and every else column)
        if name in transforms:
            _check_domain(table, name, column, used, transforms[name])
    gaps = np.isnan(values) if not all(spans) and np.isnan(values.min(initial=0)) else None
    if gaps is not None:
        fill_from_neighbours(values, gaps)
    cells = replace(cells, limits=gathered_limits(table, positions, used))
    return Points(values, None if weights is None else weights[used], gaps, cells=cells)


def _check_domain(table: Table, name: str, column: Floats, used: Mask, how: Transform) -> None:
    if (undefined := np.isfinite(column) & ~np.isfinite(how.forward(column))).any():
        row = int(np.flatnonzero(used)[undefined.argmax()])
        raise InputError(
            f"Column “{name}” is {table.column(name).cell(row)} in {table.line_word} "
            f"{table.lines[row]}, which has no {how.kind}. The transform asinh takes any value."
        )
