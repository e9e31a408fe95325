"""The fit beside the supervised model, as the report and the hand-in print it."""

from collections.abc import Sequence

from ...charts.base.style import Style
from ...charts.runs.parameters import ParameterColumns
from ...findings.classes import KnownClasses, class_grid
from .blocks import Table

_MOST_OF_A_KIND = 20  # parameters; each takes three rows for every class


def supervised_table(
    title: str, found: KnownClasses, style: Style, codes: Sequence[int] | None = None
) -> Table:
    """The window's table, for the classes with these `codes` or for all."""
    grid, kinds = class_grid(found, style), len(found.estimates)
    columns = ParameterColumns(found.columns, found.categories)
    listed, left = columns.printed(_MOST_OF_A_KIND)
    places = [*range(grid.worded), *(grid.worded + position for position in listed)]
    rows = None if codes is None else [code * kinds + at for code in codes for at in range(kinds)]
    caption = (
        f"{title} beside the supervised model{left}. Fitted is the cluster that matches a class, "
        "and supervised is from the class's own rows."
    )
    return Table.of(caption, grid.part(rows, places))
