"""The rows of any table on the columns and scales of a fitted model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats, Integers, Mask
from ..core.column_names import find_name, unnamed
from ..core.errors import InputError
from ..core.limits import MAX_MAGNITUDE
from ..core.wording import counted, listing
from ..engine.data.cells import NUMBERS_ALONE, Cells
from ..engine.data.dataset import MissingCodes
from ..engine.data.points import Points
from ..engine.data.scales import with_intervals
from ..engine.model.blocks import NO_LEVEL
from ..engine.results.predictor import Predictor
from .levels import coded_as
from .missing_codes import code_places, code_warnings, codes_of, without_codes
from .numbers import gathered, gathered_limits, magnitude, rows_with_numbers
from .ratings import rated
from .readers.formats import read_table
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
    cells: Cells = NUMBERS_ALONE

    @property
    def columns_with_gaps(self) -> list[int]:
        marks = map(np.isnan, self.values) if self.gaps is None else self.gaps
        return [at for at, column in enumerate(marks) if column.any()]

    @property
    def points(self) -> Points:
        """For a classifier, which takes NaN as a gap."""
        return Points(self.values, gaps=self.gaps, cells=self.cells)

    def known(self, part: slice) -> Floats:
        values = self.values[:, part]
        return values if self.gaps is None else np.where(self.gaps[:, part], np.nan, values)


def positions_of(table: Table, model: Predictor) -> list[int]:
    """By name. Where one side has no names, by order, or as in a table like the fitted one."""
    columns, width = model.fitted_columns, len(table.own_names)
    if table.nameless:
        by_name = width == model.input_columns
    else:
        found = all(find_name(name, table.names) is not None for name in columns)
        by_name = found or not (unnamed(table.names) or unnamed(columns))
    if by_name:
        return [table.position(name) for name in columns]
    if width != len(columns):
        among = f" out of {model.input_columns}" if model.input_columns else ""
        raise InputError(
            f"The model has {counted(len(columns), 'column')} ({listing(columns)}){among}, "
            f"but {table.name} has {width}, which cannot be matched by name."
        )
    return list(range(width))


def as_fitted(table: Table, compensated: bool | None) -> Table:
    """A cytometer's events are compensated for a model only if its own were, or the user asks."""
    if compensated or not (table.compensated and table.path) or table.options.table is not None:
        return table
    return read_table(table.path, replace(table.options, table=table.uncompensated_part))


def _of_compensation(table: Table, model: Predictor) -> list[str]:
    has_choice = any(part.endswith("uncompensated") for part in table.parts)
    if table.compensated in (None, model.compensated) or not has_choice:
        return []
    read = "compensated" if table.compensated else "uncompensated"
    fitted = "was fitted on others"
    if model.compensated is None:
        fitted = "does not say which it was fitted on (those of release 1.0: uncompensated)"
    return [f"These events are {read}; the model {fitted}. --table chooses."]


def rows_for(given: Table, model: Predictor, spec: DataSpec) -> Rows:
    """The codes for “missing” are the model's, unless the spec names any."""
    positions, totals = positions_of(given, model), rows_of_totals(given, spec)
    codes, warnings = _codes(given, model, spec, positions, totals)
    warnings += _of_compensation(given, model)
    table = without_codes(given, codes)
    positions, categorical = positions[: len(model.columns)], positions[len(model.columns) :]
    table = _with_ratings(table, model, positions, warnings)
    for position in positions:
        own = table.columns[position]
        if own.word_count and own.word_count > own.number_count:
            warnings.append(f"Column “{table.names[position]}” is mostly text, taken as missing.")
    levels = [
        _known_levels(table, position, names, warnings)
        for position, names in zip(categorical, model.categories.values(), strict=True)
    ]
    used = np.ones(table.row_count, bool)
    values, jacobians = gathered(table, positions, used), np.zeros(())
    if levels or np.isnan(values.min(initial=0)):  # reading an array's columns one by one is slow
        answered = (own != NO_LEVEL for own in levels)
        used = rows_with_numbers(table, positions, spec.missing, answered)
    used[[*table.faults, *totals]] = False
    if not used.all():
        del values  # or both copies would be held at once
        values = gathered(table, positions, used)
    cells = Cells(
        np.array([own[used] for own in levels]) if levels else None,
        model.mixture.levels,
        limits=gathered_limits(table, positions, used),
    )
    steps = np.array([model.rounding_steps.get(name, 0.0) for name in model.columns])
    cells = with_intervals(cells, values, list(map(model.transforms.get, model.columns)), steps)
    undefined = np.zeros(values.shape[1], bool)
    for at, (column, name) in enumerate(zip(values, model.columns, strict=True)):
        if magnitude(column) > MAX_MAGNITUDE:
            huge = np.abs(column) > MAX_MAGNITUDE
            many = counted(int(huge.sum()), "value")
            warnings.append(f"Column “{name}” has {many} beyond ±{MAX_MAGNITUDE:g}.")
            undefined |= huge
        if transform := model.transforms.get(name):
            scaled, slopes, wrong = transform.apply(column, model.sqrt_steps.get(name, 1.0))
            if wrong.any():
                warnings.append(
                    f"The model takes the {transform.kind} of “{name}”, which is not defined for "
                    f"{counted(int(wrong.sum()), 'value')}, such as {np.nanmin(column):g}."
                )
                undefined |= wrong
                slopes[wrong] = 0
            if cells.limits is not None:  # a limit has a probability, the same on any scale
                slopes[cells.limits[at] != 0] = 0
            jacobians, column[:] = jacobians + slopes, scaled
    if undefined.any():
        used[np.flatnonzero(used)[undefined]] = False
        values, cells = values.compress(~undefined, axis=1), cells.take(np.flatnonzero(~undefined))
        jacobians = jacobians[~undefined] if jacobians.ndim else jacobians
    if skipped := int((~used).sum()):
        first = f"{table.line_word} {table.lines[int(used.argmin())]}"
        warnings.append(f"No cluster for {counted(skipped, 'row')}, first in {first}.")
    return Rows(values, used, jacobians, tuple(warnings), cells=cells)


def _with_ratings(
    table: Table, model: Predictor, positions: list[int], warnings: list[str]
) -> Table:
    columns = list(table.columns)
    for position, name in zip(positions, model.columns, strict=True):
        if steps := model.ratings.get(name):
            columns[position], unseen = rated(columns[position], steps)
            warnings += _of_unseen(table, position, unseen)
    return replace(table, columns=tuple(columns))


def _known_levels(
    table: Table, position: int, names: Sequence[str], warnings: list[str]
) -> Integers:
    codes, unseen = coded_as(table.columns[position], names)
    warnings += _of_unseen(table, position, unseen)
    return codes


def _of_unseen(table: Table, position: int, unseen: Mask) -> list[str]:
    if not unseen.any():
        return []
    first = int(unseen.argmax())
    return [
        f"Column “{table.names[position]}” has {counted(int(unseen.sum()), 'cell')} with a "
        f"level that the model has not seen, taken as missing; the first is "
        f"“{table.columns[position].cell(first)[:40]}” in {table.line_word} {table.lines[first]}."
    ]


def _codes(
    table: Table, model: Predictor, spec: DataSpec, positions: list[int], totals: list[int]
) -> tuple[MissingCodes, list[str]]:
    """A guess only warns: acting on it would make a row's cluster depend on the other rows."""
    suspects: dict[str, str] = {}
    if spec.missing_codes is not None:
        codes = codes_in_force(table, spec, totals)
    else:
        names = tuple(table.names[at] for at in positions)
        codes = tuple(
            (name, code)
            for name, fitted in zip(names, model.fitted_columns, strict=True)
            for code in codes_of(fitted, model.missing_codes)
        )
        part = replace(table, names=names, columns=tuple(table.columns[at] for at in positions))
        guessed = codes_in_force(part, spec, totals)
        suspects = code_places(table, tuple(one for one in guessed if one not in codes), positions)
    return codes, code_warnings(table, codes, sorted(positions)) + [
        f"Took {code} as a value in {places}. "
        "If it means “missing”, name it among the missing codes."
        for code, places in suspects.items()
    ]
