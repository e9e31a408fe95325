"""The fitted cells of a table as numbers: which rows count, their scales and their weights."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.errors import InputError
from ..core.limits import MAX_MAGNITUDE
from ..core.progress import chunks
from ..engine.data.filling import fill_from_neighbours
from ..engine.data.points import Points
from ..engine.data.transforms import Transform, first_step
from .table import Table

_MOST_WEIGHT = 1e15
_COMMON = 0.02  # of the rows, on one value


def rows_with_numbers(table: Table, positions: Sequence[int], missing: str) -> Mask:
    found = np.full(table.row_count, missing == "skip")
    for position in positions:
        combine = np.logical_and if missing == "skip" else np.logical_or
        combine(found, np.isfinite(table.columns[position].numbers), out=found)
    return found


def named_transforms(table: Table, given: Iterable[tuple[str, str]]) -> dict[str, Transform]:
    return {table.names[table.position(name)]: Transform.parse(text) for name, text in given}


def row_weights(table: Table, position: int) -> Floats:
    weights = table.columns[position].numbers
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
    values = np.empty((len(positions), int(np.count_nonzero(used))))
    done = 0
    for part in chunks(table.row_count, 16_384):  # so that an array of rows is read only once
        count = int(np.count_nonzero(kept := used[part]))
        for target, position in zip(values, positions, strict=True):
            numbers = table.columns[position].numbers[part]
            target[done : done + count] = numbers if count == len(kept) else numbers[kept]
        block, done = values[:, done : done + count], done + count
        if (infinite := np.isinf(block)).any():
            block[infinite] = np.nan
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


def points_of(
    table: Table,
    positions: Sequence[int],
    used: Mask,
    transforms: Mapping[str, Transform],
    weights: Floats | None,
) -> Points:
    values, jacobian = gathered(table, positions, used), 0.0
    weights = None if weights is None else weights[used]
    rounding = np.zeros(len(values))
    for at, column in enumerate(values):
        name = table.names[positions[at]]
        check_magnitude(name, column)
        if transform := transforms.get(name):
            scaled, slopes, undefined = transform.apply(column, first_step(column))
            if undefined.any():
                wrong = int(undefined.argmax())
                line = table.lines[np.flatnonzero(used)[wrong]]
                raise InputError(
                    f"Column “{name}” is {column[wrong]:g} in {table.line_word} {line}, "
                    f"which has no {transform.kind}. The transform asinh takes any value."
                )
            jacobian += float(slopes.sum() if weights is None else slopes @ weights)
            rounding[at] = _stretched_rounding(column, transform)
            column[:] = scaled
    gaps = np.isnan(values) if np.isnan(values.min()) else None
    if gaps is not None:
        fill_from_neighbours(values, gaps)
    return Points(values, weights, gaps, jacobian, rounding)


def _stretched_rounding(column: Floats, transform: Transform) -> float:
    """A transform moves small counts apart, and each would pass for a cluster of its own."""
    given = Points(column[None, np.isfinite(column)])
    distinct, counts = np.unique(given.values[0, given.spread_rows(5000)], return_counts=True)
    common = counts >= max(5, _COMMON * counts.sum())
    slopes = transform.log_slopes(distinct, first_step(distinct))[common]
    return float(given.least_variances[0] * np.exp(2 * slopes.max())) if slopes.size else 0.0
