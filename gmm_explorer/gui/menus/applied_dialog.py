"""The model on screen, applied to another table."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ...core.wording import counted
from ...engine.results.result import Outcome
from ...findings.applied import Applied, applied_grid
from ...findings.applied_plot import applied_drawing
from ...tables.new_rows import Rows, as_fitted, rows_for
from ...tables.readers.formats import read_table
from ...tables.spec import DataSpec
from ...tables.table import ReadOptions, Table
from ..plots.drawn import DrawnPlot
from ..state.explorer import Explorer
from ..widgets.controls import Dialog, button, column, label, row
from ..widgets.grid_view import GridView

_TALLEST_TABLE = 150


@dataclass(frozen=True, eq=False)
class OtherTable:
    outcome: Outcome
    table: Table
    rows: Rows
    applied: Applied

    @classmethod
    def read(cls, path: Path, outcome: Outcome, missing: str) -> "OtherTable":
        model = outcome.model()
        table = as_fitted(read_table(path, ReadOptions()), model.compensated)
        rows = rows_for(table, model, DataSpec(missing=missing))
        return cls(outcome, table, rows, Applied.of(table.name, rows.points, model, outcome))


class AppliedDialog(Dialog):
    """`exports` has a title, a tip and an action for each button."""

    def __init__(
        self,
        window: QWidget,
        other: OtherTable,
        explorer: Explorer,
        exports: list[tuple[str, str, Callable[[], None]]],
    ) -> None:
        applied, display = other.applied, explorer.display
        super().__init__(window, f"The model on {applied.name}")
        style = display.style
        # Other data may have come on screen while the table was read.
        same = explorer.session.dataset.points is other.outcome.dataset.points
        view = display.projection if same else None
        drawing = applied_drawing(applied, style, other.outcome, view)
        self.plot = DrawnPlot(explorer, "Both tables under the same model", lambda: drawing)
        self.shares = GridView("Each cluster's share of the rows", explorer.exporter)
        self.shares.show_grid(applied_grid(applied, style), style.theme.info)
        words = [applied.method, *other.rows.warnings, *applied.warnings]
        if excluded := explorer.session.source.spec.left_out:
            words.append(
                f"The fit excluded {counted(excluded.count, 'row')}; the new table is taken whole."
            )
        buttons = row(None, *(button(*e) for e in exports), button("Close", "", self.reject))
        about = label(" ".join(words), wrap=True)
        heading = row(self.plot.title, (self.plot.caption, 1))
        self.setLayout(column(heading, (self.plot, 1), self.shares, about, buttons, margin=12))
        self.resize(780, 660)
        self.shares.setFixedHeight(min(self.shares.wanted_height, _TALLEST_TABLE))
