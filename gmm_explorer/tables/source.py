"""From a table to the points that are fitted, with an account of all that was left out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..engine.arrays import Mask
from ..engine.dataset import Classes, Dataset
from ..engine.errors import (
    MAX_COLUMNS,
    MAX_MAGNITUDE,
    InputError,
    check_limit,
    counted,
    listing,
)
from ..engine.names import tidy
from ..engine.points import Points
from ..engine.progress import checkpoint, chunks
from .cells import is_missing, number_text
from .roles import Role, guess_label, guess_role, holds_numbers
from .spec import NO_LABELS, DataSpec
from .table import Column, Table
from .totals import find_totals

_MOST_CLASSES = 10_000
_SKIPS_NAMED = 5


@dataclass(frozen=True, eq=False)
class Source:
    """A table and the data set made from it. `used` marks the table's rows that are points."""

    table: Table
    spec: DataSpec
    dataset: Dataset
    used: Mask
    roles: list[Role]

    def why_skipped(self, row: int) -> str:
        return _why_skipped(self.table, self.dataset.columns, self.spec.excluded or (), row)

    def sharing_points(self, others: Iterable["Source"]) -> "Source":
        """On the very points of another source that has the same, so that their runs compare."""
        for other in others:
            same = other.table is self.table and other.dataset.columns == self.dataset.columns
            if same and np.array_equal(other.used, self.used):
                if other.spec == self.spec:
                    return other
                return replace(self, dataset=replace(self.dataset, points=other.dataset.points))
        return self

    def row_of_point(self, point: int) -> int:
        for part in chunks(len(self.used)):
            here = int(np.count_nonzero(self.used[part]))
            if point < here:
                return int(part.start + np.flatnonzero(self.used[part])[point])
            point -= here
        raise IndexError(point)


def select(table: Table, spec: DataSpec | None = None) -> Source:
    spec = spec or DataSpec()
    columns, label_column = spec.columns, spec.label_column
    totals = list(spec.excluded or ())
    if spec.excluded is None and not table.all_measurements:
        totals = find_totals(table, [column for column in table.columns if holds_numbers(column)])
    roles = [guess_role(table, position, totals) for position in range(len(table.names))]
    label = table.position(label_column) if label_column else None
    if columns is None:
        chosen = [at for at, role in enumerate(roles) if role is Role.MEASUREMENT and at != label]
    else:
        chosen = _named_columns(table, columns)
    if label_column is None and (label := guess_label(table, roles)) in chosen:
        label = None
    fitted, used = _usable(table, chosen, totals, roles)
    for position in set(chosen) - set(fitted):
        roles[position] = Role.CONSTANT
    names = tuple(table.names[position] for position in fitted)
    left_out = [
        position
        for position in (range(len(roles)) if columns is None else chosen)
        if position not in fitted and position != label
    ]
    warnings, notes = _account(table, roles, left_out)
    skipped = np.flatnonzero(~used)
    if lost := np.setdiff1d(skipped, totals, assume_unique=True).tolist():
        reasons = [_why_skipped(table, names, totals, row) for row in lost[:_SKIPS_NAMED]]
        more = f"; and {len(lost) - len(reasons):,} more" if lost[len(reasons) :] else ""
        warnings.append(f"Skipped {counted(len(lost), 'row')}: {'; '.join(reasons)}{more}.")
    if totals:
        lines = listing(table.lines[row] for row in totals)
        warnings.append(f"Left out as totals: {table.line_word} {lines}.")
    classes = None if label is None else _classes(table, label, used)
    if classes and label_column is None:
        notes.append(f"Column “{classes.column}” is not fitted; it gives the known classes.")
    dataset = Dataset(
        table.name,
        names,
        _gather(table, fitted, used),
        classes,
        len(skipped),
        tuple(position in fitted for position in chosen),
        tuple(warnings),
        (*table.notes, *notes),
        table.origin,
        table.options.chosen(),
    )
    made = DataSpec(
        tuple(table.names[position] for position in chosen),
        classes.column if classes else NO_LABELS,
        tuple(totals),
    )
    return Source(table, made, dataset, used, roles)


def _named_columns(table: Table, names: Sequence[str]) -> list[int]:
    positions = [table.position(name) for name in names]
    if not positions:
        raise InputError("Choose at least one column to fit.")
    for position in positions:
        if positions.count(position) > 1:
            raise InputError(f"Column “{table.names[position]}” is named twice.")
        if not table.columns[position].number_count:
            raise InputError(f"Column “{table.names[position]}” holds no numbers to fit.")
    return positions


def _usable(
    table: Table, chosen: list[int], totals: list[int], roles: list[Role]
) -> tuple[list[int], Mask]:
    """The chosen columns that vary, and the rows that have a number in each of those."""
    if not chosen:
        reasons = (
            f"{name} is {role.value or 'the label'}"
            for name, role in zip(table.names, roles, strict=True)
        )
        raise InputError(f"{table.name} has no column of measurements to fit: {listing(reasons)}.")
    sound = np.ones(table.row_count, bool)
    sound[[*table.faults, *totals]] = False
    # A gap in a constant column must not cost a row.
    varying = [position for position in chosen if _varies(table, position, sound)]
    check_limit(len(varying), MAX_COLUMNS, "columns to fit")
    used = sound
    for position in varying:
        used &= np.isfinite(table.columns[position].numbers)
    names = listing(table.names[position] for position in chosen)
    if not used.any():
        raise InputError(f"No row of {table.name} has a number in every fitted column ({names}).")
    fitted = [position for position in varying if _varies(table, position, used)]
    if not fitted:
        raise InputError(
            f"Every fitted column of {table.name} is constant ({names}): it has 1 distinct row."
        )
    return fitted, used


def _varies(table: Table, position: int, rows: Mask) -> bool:
    numbers = table.columns[position].numbers
    low, high = np.inf, -np.inf
    for part in chunks(len(numbers), 16_384):
        values = numbers[part][rows[part] & np.isfinite(numbers[part])]
        low, high = values.min(initial=low), values.max(initial=high)
        if low < high:
            return True
    return False


def _gather(table: Table, fitted: list[int], used: Mask) -> Points:
    values = np.empty((len(fitted), int(np.count_nonzero(used))))
    for target, position in zip(values, fitted, strict=True):
        done = 0
        for part in chunks(table.row_count):
            taken = table.columns[position].numbers[part][used[part]]
            target[done : done + len(taken)] = taken
            done += len(taken)
    points = Points(values)
    low, high = points.bounds
    for position, size in zip(fitted, np.maximum(-low, high), strict=True):
        if not 1 / MAX_MAGNITUDE <= size <= MAX_MAGNITUDE:
            raise InputError(
                f"Column “{table.names[position]}” reaches {size:g}; a column's largest value "
                f"must be between {1 / MAX_MAGNITUDE:g} and {MAX_MAGNITUDE:g} in size."
            )
    return points


def _account(table: Table, roles: list[Role], left_out: list[int]) -> tuple[list[str], list[str]]:
    """Warnings for columns that may have been meant as measurements, notes for the rest."""
    warnings: list[str] = []
    notes: list[str] = []
    for role in Role:
        if names := [f"“{table.names[at]}”" for at in left_out if roles[at] is role]:
            subject = f"Columns {listing(names)} are" if names[1:] else f"Column {names[0]} is"
            surprising = role in (Role.CONSTANT, Role.MIXED, Role.SPARSE)
            (warnings if surprising else notes).append(f"{subject} not fitted ({role.value}).")
    return warnings, notes


def _why_skipped(table: Table, fitted: Sequence[str], totals: Sequence[int], row: int) -> str:
    place = f"{table.line_word} {table.lines[row]}"
    if row in totals:
        return f"{place}: it holds totals"
    if row in table.faults:
        return f"{place}: {table.faults[row]}"
    name = next(name for name in fitted if not np.isfinite(table.column(name).numbers[row]))
    cell = table.column(name).cell(row)
    fault = f"“{cell[:40]}” is not a number" if cell else "the value is missing"
    return f"{place}, column “{name}”: {fault}"


def _classes(table: Table, position: int, used: Mask) -> Classes | None:
    column, name = table.columns[position], table.names[position]
    ids: dict[str, int] = {}
    parts = []
    for part in chunks(table.row_count):
        parts.append(_class_ids(column[part][used[part]], ids))
        check_limit(len(ids), _MOST_CLASSES, f"or more classes in “{name}”")
    if not ids:
        raise InputError(f"The label column “{name}” is empty.")
    names = sorted(ids, key=_natural_order)
    renumbered = np.full(len(ids) + 1, -1, np.int16)
    renumbered[[ids[label] for label in names]] = np.arange(len(names))
    checkpoint()
    return Classes(name, tuple(names), np.concatenate([renumbered[part] for part in parts]))


def _class_ids(column: Column, ids: dict[str, int]) -> np.typing.NDArray[np.int32]:
    """Numbers each label, adding new ones to `ids`."""

    def number(label: str) -> int:
        # “None” and “nil” are missing among numbers, but good names for a class.
        missing = is_missing(label) and label.casefold() not in ("none", "nil")
        return -1 if missing else ids.setdefault(label, len(ids))

    found = np.full(len(column.numbers), -1, np.int32)
    numbered = np.isfinite(column.numbers)
    if column.codes is not None:
        worded = column.codes >= 0
        codes, inverse = np.unique(column.codes[worded], return_inverse=True)
        found[worded] = np.array([number(tidy(column.texts[code])) for code in codes])[inverse]
        numbered &= ~worded
    values, inverse = np.unique(column.numbers[numbered], return_inverse=True)
    found[numbered] = np.array([number(number_text(value)) for value in values.tolist()])[inverse]
    return found


def _natural_order(label: str) -> tuple[float, str]:
    return (float(label) if label.removeprefix("-").isdecimal() else np.inf), label
