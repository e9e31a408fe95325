"""What a table holds, for the window and the report. Cells are made only when they are needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Cell:
    """`exact` is what gets copied and edited, if `text` is rounded."""

    text: str
    exact: str | None = None
    swatch: str | None = None
    fill: str | None = None
    editable: bool = False
    bars: tuple[float, ...] = ()  # a small histogram, with heights from 0 to 1
    ticked: bool | None = None  # a check box
    tip: str = ""
    meter: tuple[float, str] | None = None  # a bar behind the text: its share and its colour


@dataclass(frozen=True)
class Grid:
    """The first `worded` columns are set flush left. `edit` raises InputError to refuse."""

    rows: int = 0
    columns: int = 0
    heading: Callable[[int], str] = str
    cell: Callable[[int, int], Cell] = lambda row, column: Cell("")
    worded: int = 1
    edit: Callable[[int, int, str], None] | None = None
    widths_key: object = None  # the columns are measured again when this changes
    snug: bool = False

    def part(
        self, rows: Sequence[int] | None = None, columns: Sequence[int] | None = None
    ) -> "Grid":
        """Only to be read."""
        down = range(self.rows) if rows is None else rows
        across = range(self.columns) if columns is None else columns
        return Grid(
            len(down),
            len(across),
            lambda at: self.heading(across[at]),
            lambda row, at: self.cell(down[row], across[at]),
            sum(at < self.worded for at in across),
        )
