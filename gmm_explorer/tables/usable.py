"""Of the chosen columns, those that vary; the rows that have any of them; and their codes."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..core.arrays import Integers, Mask
from ..core.errors import InputError
from ..core.limits import MAX_COLUMNS, check_limit
from ..core.progress import chunks
from ..core.wording import listing
from ..engine.data.cells import Cells
from ..engine.data.dataset import Classes
from ..engine.model.blocks import NO_LEVEL
from .choice import Choice, is_offered, shown_role
from .levels import MAX_ALL_LEVELS, MAX_LEVELS, Levels, levels_of
from .numbers import rows_with_numbers
from .roles import Role
from .spec import DataSpec
from .table import Table


def usable(
    table: Table, choice: Choice, sound: Mask, roles: list[Role], missing: str
) -> tuple[list[int], dict[str, Levels], Mask]:
    """The columns of numbers, the categories on the rows that are used, and those rows."""
    chosen = [*choice.numbers, *choice.categories]
    if not chosen:
        raise InputError(_why_nothing(table, choice, roles))
    # A gap in a constant column must not cost a row.
    varying = [position for position in choice.numbers if _varies(table, position, sound)]
    levels = {
        table.names[at]: own
        for at in choice.categories
        if (own := levels_of(table.columns[at])) and own.among(sound).names[1:]
    }
    check_limit(len(varying) + len(levels), MAX_COLUMNS, "columns to fit")
    used = sound
    if varying or levels:
        used = sound & rows_with_numbers(
            table, varying, missing, [v.given for v in levels.values()]
        )
    names = listing(table.names[position] for position in chosen)
    if not used.any():
        cell = "value" if levels else "number"
        raise InputError(f"No row of {table.name} has a {cell} in every fitted column ({names}).")
    fitted = [position for position in varying if _varies(table, position, used)]
    levels = {name: part for name, own in levels.items() if (part := own.among(used)).names[1:]}
    if not (fitted or levels):
        raise InputError(
            f"Every fitted column of {table.name} is constant ({names}): it has 1 distinct row."
        )
    total = sum(len(own.names) for own in levels.values())
    check_limit(total, MAX_ALL_LEVELS, "levels in the categories together")
    return fitted, levels, used


def _why_nothing(table: Table, choice: Choice, roles: list[Role]) -> str:
    reasons = []
    for at, (name, role) in enumerate(zip(table.names, roles, strict=True)):
        beside = {choice.label: "the label", choice.weights: "the weights"}.get(at)
        reasons.append(f"{name} is {shown_role(table.columns[at], role).value or beside}")
    offered = [n for at, n in enumerate(table.names) if is_offered(table, at, roles[at])]
    hint = " To fit a category, name it with --categories." if offered else ""
    if len(offered) == 1:
        hint = f" Its only category is “{offered[0]}”, and it takes several to tell classes apart."
    return f"{table.name} has no column of measurements to fit: {listing(reasons)}.{hint}"


def _varies(table: Table, position: int, rows: Mask) -> bool:
    column = table.columns[position]
    if column.span and rows.all():
        return column.span[0] < column.span[1]
    numbers, low, high = column.numbers, np.inf, -np.inf
    for part in chunks(len(numbers), 16_384):
        values = numbers[part][rows[part] & np.isfinite(numbers[part])]
        low, high = values.min(initial=low), values.max(initial=high)
        if low < high:
            return True
    return False


def cells_of(
    spec: DataSpec, numbers: Sequence[str], levels: Mapping[str, Levels], classes: Classes | None
) -> Cells:
    """`spec` has every choice made."""
    codes, names = [own.codes for own in levels.values()], [*numbers, *levels]
    if spec.hold_labels:
        codes.append(_held_labels(classes, names))
    if idle := set(spec.unrelated) - {*(spec.columns or ()), *spec.categories}:
        raise InputError(f"Column “{min(idle)}” is named as unrelated, but is not fitted.")
    if set(names) <= set(spec.unrelated):
        raise InputError("Every fitted column is named as unrelated, so no clusters could differ.")
    return Cells(
        np.array(codes) if codes else None,
        tuple(len(own.names) for own in levels.values()),
        len(classes.names) if classes and spec.hold_labels else 0,
        unrelated=tuple(at for at, name in enumerate(names) if name in spec.unrelated),
    )


def _held_labels(classes: Classes | None, fitted: Sequence[str]) -> Integers:
    if not classes:
        raise InputError(
            "Holding labels needs a label column. Name the one with the known classes."
        )
    if classes.column in fitted:
        raise InputError(f"Column “{classes.column}” holds the labels, so it cannot be fitted too.")
    check_limit(len(classes.names), MAX_LEVELS, f"classes to hold in “{classes.column}”")
    return np.where(classes.codes < 0, NO_LEVEL, classes.codes).astype(np.uint8)
