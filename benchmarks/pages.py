"""Each page and each command on rows, in the window, on a small, a large and a wide table."""

import time
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt

from gmm_explorer.charts.scatter.hit_testing import points_within
from gmm_explorer.gui.state.tabs import TABS

from .measure import mixture_rows, ms, print_table, seconds
from .window import as_the_app, keeps_waiting, opened, repainted, until, wait

SHAPES = ((2_000, 6), (1_000_000, 6), (2_000, 256))
HUGE = (10_000_000, 6)


def commands(window, folder):
    explorer, views, display = window.explorer, window.views, window.explorer.display

    def lasso():
        area, shown = window.scatter.area(), display.shown
        loop = np.array([[0.2, 0.2], [0.7, 0.3], [0.5, 0.8]]) * (area.width, area.height)
        explorer.picking.pick(
            partial(points_within, shown.dataset.points, shown.projection, area, loop)
        )

    def sort(column):
        views.rows.table.horizontalHeader().setSortIndicator(column, Qt.SortOrder.DescendingOrder)

    def show_parameters(part):
        choice = window.parameters.part
        choice.setCurrentText(part)

    def export(name, save, **options):
        return lambda: save(folder / name, **options)

    yield "Step", explorer.playback.step
    yield "Pairs of columns", partial(display.set, pairs=True)
    display.set(pairs=False)
    yield "To convergence", explorer.playback.converge
    for key, tab in list(TABS.items())[1:-1]:
        yield f"Open {tab.title}", partial(display.open_tab, key)
    yield "Sort by a number", partial(sort, 3)
    yield "Sort by a word", partial(sort, 4)
    yield "Filter", partial(views.rows.filter.setText, "certainty < 90% and site = s3")
    yield "Open Columns", partial(display.open_tab, "data")
    yield "Open Fit", partial(display.open_tab, "fit")
    yield "Lasso", lasso
    yield "Export the selection", export("part.csv", explorer.picking.export)
    yield "Exclude it and refit", explorer.picking.exclude
    yield "Undo", explorer.undo
    yield "Continue with Viterbi-EM", partial(explorer.editor.continue_with, "viterbi")
    yield "Open Side by side, two runs", partial(display.open_tab, "side")
    display.open_tab("fit")
    yield "Name a cluster", partial(explorer.editor.name_cluster, 0, "first")
    yield "Reorder clusters", partial(explorer.editor.move_cluster, 0, 2)
    for part in ("Covariances", "Means"):
        yield f"Show the {part.lower()}", partial(show_parameters, part)
    yield "Copy the parameters", lambda: explorer.exporter.copy_table(window.parameters.grid())
    yield "Copy as Python", explorer.exporter.copy_python
    yield "Export the model", export("model.json", explorer.exporter.save_model)
    yield (
        "Export a figure",
        export(
            "figure.png",
            explorer.exporter.save_figure,
            panel="all",
            dpi=200,
            inches=(12, 6),
            drawing=None,
        ),
    )
    yield "Export the report", export("report.html", explorer.exporter.save_report)
    yield "Save the workspace", export("work.gmmw", explorer.filing.save)


def timed(count, dimensions, folder):
    """For each command, the wait until all is drawn, and the longest stall on the way."""
    table = pd.DataFrame(mixture_rows(count, dimensions, 5)).add_prefix("m")
    table.insert(0, "site", np.char.add("s", (np.arange(count) % 7).astype(str)))
    model = "full" if dimensions < 100 else "diag"
    window = opened(table, 5, algorithm="em", init="kmeans++", covariance=model, tol=1e-5)
    found = {}
    for name, command in commands(window, folder):
        wait(0.2)
        repainted(window)
        start, turns = time.perf_counter(), iter(range(10**9))
        stall = seconds(command)
        stall = max(stall, until(lambda turns=turns: next(turns) > 2 and not keeps_waiting(window)))
        repainted(window)
        taken = time.perf_counter() - start
        found[name] = taken, max(stall, until(lambda: not window.explorer.busy))
    window.close()
    return found


def main(growth=False):
    shapes = (*SHAPES, HUGE) if growth else SHAPES
    with as_the_app() as folder:
        columns = [timed(*shape, folder) for shape in shapes]
    slowest_first = sorted(columns[0], key=lambda name: -max(found[name][0] for found in columns))
    print_table(
        ["Wait (longest stall)", *(f"{count:,} × {dimensions}" for count, dimensions in shapes)],
        (
            [name, *("{} ({})".format(*map(ms, found[name])) for found in columns)]
            for name in slowest_first
        ),
    )
