"""The rows of any table on the columns and scales of a fitted model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..engine.arrays import Floats, Mask
from ..engine.errors import MAX_MAGNITUDE, InputError, counted, listing
from ..engine.names import find_name, unnamed
from ..engine.transforms import Transform
from .missing_codes import code_warnings, without_codes
from .numbers import gathered, rows_with_numbers
from .source import codes_in_force, rows_of_totals
from .spec import DataSpec
from .table import Table


@dataclass(frozen=True, eq=False)
class Rows:
    """`values` is D×n for the rows marked in `used`, transformed, with NaN in the gaps.

    Where `gaps` is given, it marks them, and `values` may have anything there.
    """

    values: Floats
    used: Mask
    log_jacobians: Floats | float = 0.0
    warnings: tuple[str, ...] = ()
    gaps: Mask | None = None

    @property
    def columns_with_gaps(self) -> list[int]:
        marks = map(np.isnan, self.values) if self.gaps is None else self.gaps
        return [at for at, column in enumerate(marks) if column.any()]

    def known(self, part: slice) -> Floats:
        values = self.values[:, part]
        return values if self.gaps is None else np.where(self.gaps[:, part], np.nan, values)


def positions_of(table: Table, columns: Sequence[str]) -> list[int]:
    """By name. Where one side has no names, by order."""
    named = all(find_name(name, table.names) is not None for name in columns)
    if not named and (unnamed(table.names) or unnamed(columns)):
        if len(table.names) != len(columns):
            raise InputError(
                f"The model has {counted(len(columns), 'column')} ({listing(columns)}), "
                f"but {table.name} has {len(table.names)}, which cannot be matched by name."
            )
        return list(range(len(columns)))
    return [table.position(name) for name in columns]


def rows_for(
    given: Table, columns: Sequence[str], transforms: Mapping[str, Transform], spec: DataSpec
) -> Rows:
    positions, totals = positions_of(given, columns), rows_of_totals(given, spec)
    codes = codes_in_force(given, spec, totals)
    table, warnings = without_codes(given, codes), code_warnings(given, codes, sorted(positions))
    for position in positions:
        cells = table.columns[position]
        if cells.word_count and cells.word_count > cells.number_count:
            warnings.append(f"Column “{table.names[position]}” is mostly text, taken as missing.")
    used = np.ones(table.row_count, bool)
    values, jacobians = gathered(table, positions, used), np.zeros(())
    if not -MAX_MAGNITUDE <= values.min() <= values.max() <= MAX_MAGNITUDE:  # or there are gaps
        if (huge := (np.abs(values) > MAX_MAGNITUDE).any(axis=1)).any():
            raise InputError(
                f"Column “{columns[int(huge.argmax())]}” has a value beyond ±{MAX_MAGNITUDE:g}."
            )
        used = rows_with_numbers(table, positions, spec.missing)
    used[[*table.faults, *totals]] = False
    values = values if used.all() else values.compress(used, axis=1)
    undefined = np.zeros(values.shape[1], bool)
    for column, name in zip(values, columns, strict=True):
        if transform := transforms.get(name):
            scaled = transform.forward(column)
            if (wrong := np.isfinite(column) & ~np.isfinite(scaled)).any():
                warnings.append(
                    f"The model takes the {transform.kind} of “{name}”, which is not defined for "
                    f"{counted(int(wrong.sum()), 'value')}, such as {np.nanmin(column):g}."
                )
                undefined |= wrong
            jacobians, column[:] = jacobians + transform.log_slopes(column), scaled
    if undefined.any():
        used[np.flatnonzero(used)[undefined]] = False
        values, jacobians = values.compress(~undefined, axis=1), jacobians[~undefined]
    if skipped := int((~used).sum()):
        first = f"{table.line_word} {table.lines[int(used.argmin())]}"
        warnings.append(f"No cluster for {counted(skipped, 'row')}, first in {first}.")
    return Rows(values, used, jacobians, tuple(warnings))
