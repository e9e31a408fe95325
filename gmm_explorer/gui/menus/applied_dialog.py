"""The model on screen, applied to another table."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QWidget

from ...charts.base.grid import Cell, Grid
from ...core.arrays import Floats
from ...core.progress import chunks
from ...core.wording import counted
from ...engine.fit.labelling import all_labels
from ...engine.results.predictor import Predictor
from ...engine.results.result import Outcome
from ...engine.results.row_facts import distances
from ...findings.misfits import misfit_warnings
from ...tables.new_rows import Rows, rows_for
from ...tables.readers.formats import read_table
from ...tables.spec import DataSpec
from ...tables.table import ReadOptions, Table
from ..state.explorer import Explorer
from ..widgets.controls import Dialog, button, column, label, row
from ..widgets.grid_view import GridView


@dataclass(frozen=True, eq=False)
class Applied:
    """`sizes` has the rows of each cluster, in the model's own data, in the new, and in the new
    without its outliers."""

    model: Predictor
    table: Table
    rows: Rows
    names: tuple[str, str]
    sizes: tuple[Floats, Floats, Floats]
    warnings: tuple[str, ...]

    @classmethod
    def to(cls, path: Path, outcome: Outcome, missing: str) -> "Applied":
        model, table = outcome.model(), read_table(path, ReadOptions())
        rows, groups = rows_for(table, model, DataSpec(missing=missing)), model.mixture.groups
        fitted, points = outcome.dataset.points, rows.points
        own = np.bincount(all_labels(fitted, model.grouped), fitted.weights, groups).astype(float)
        labels, (new, near) = all_labels(points, model.grouped), np.zeros((2, groups))
        for part in chunks(points.count):
            far = distances(model.mixture, model.grouped, points.part(part), labels[part])[1]
            new += np.bincount(labels[part], minlength=groups)
            near += np.bincount(labels[part][~far], minlength=groups)
        warnings = (*rows.warnings, *misfit_warnings(model, points))
        names = outcome.dataset.name, table.name
        return cls(model, table, rows, names, (own, new, near), warnings)


class AppliedDialog(Dialog):
    def __init__(
        self, window: QWidget, applied: Applied, explorer: Explorer, export: Callable[[], None]
    ) -> None:
        super().__init__(window, "The model on other data")
        mixture, headings = applied.model.mixture, ("Cluster", *applied.names, "Without outliers")

        style, (own, new, _) = explorer.display.style, applied.sizes
        totals = own.sum(), new.sum(), new.sum()
        listed = applied.model.naming.listed(mixture.clusters, mixture.groups)

        def cell(line: int, at: int) -> Cell:
            k = listed[line]
            if not at:
                title, ink = style.key(k, mixture.clusters)
                return Cell(title, swatch=ink)
            sizes = applied.sizes[at - 1]
            return Cell(f"{sizes[k] / (totals[at - 1] or 1):.1%} ({sizes[k]:,.0f})")

        self.shares = GridView("Each cluster's share of the rows", explorer.exporter)
        self.shares.show_grid(Grid(len(listed), 4, headings.__getitem__, cell), style.theme.info)
        words = ["Each cluster's share of the rows. Nothing was refitted.", *applied.warnings]
        if excluded := explorer.session.source.spec.left_out:
            words.append(
                f"The fit excluded {counted(excluded.count, 'row')}; the new table is taken whole."
            )
        about = " ".join(words)
        buttons = row(
            None,
            button("Export the assignments…", "The new table with each row's cluster", export),
            button("Close", "", self.reject),
        )
        self.setLayout(column(label(about, wrap=True), (self.shares, 1), buttons, margin=12))
        self.resize(620, 170 + 26 * min(len(listed), 14))
