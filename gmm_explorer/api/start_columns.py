"""The columns that a user's own start asks for."""

from ..core.column_names import find_name, unnamed
from ..engine.run.given_start import GivenStart
from ..tables.table import Table


def columns_of_start(table: Table, init: str | GivenStart) -> tuple[str, ...] | None:
    """The table's columns that a start names, in the table's order, if it has them all."""
    names = () if isinstance(init, str) else (*(init.columns or ()), *init.categories)
    if not names or (unnamed(names) and table.all_measurements):
        return None
    positions = [find_name(name, table.names) for name in names]
    if None in positions:
        return None
    return tuple(name for position, name in enumerate(table.names) if position in positions)


def categories_of_start(
    table: Table, init: GivenStart, columns: tuple[str, ...] | None
) -> tuple[str, ...] | str:
    """So that each of `columns` is fitted as what it is in the start."""
    if not init.levels:
        return "none" if columns is None else ()
    among = table.names if columns is None else columns
    return tuple(name for name in init.categories if find_name(name, among) is not None) or "auto"
