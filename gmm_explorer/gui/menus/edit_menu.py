"""The Edit menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QGuiApplication

from ...charts.base.grid import Grid
from ...charts.figures import PANELS
from ...charts.text.wording import shortened
from ...core.limits import MAX_CLUSTERS
from ..state.explorer import Explorer
from ..widgets.controls import literal
from .actions import Command, Menu
from .export_dialogs import ExportDialogs


def edit_menu(explorer: Explorer, parameters: Callable[[], Grid], exports: ExportDialogs) -> Menu:
    session = explorer.session
    editor = explorer.editor
    display = explorer.display
    exporter = explorer.exporter
    stack = session.undo_stack

    def on_selected(edit: Callable[[int], None]) -> None:
        if display.style.selected is not None:
            edit(display.style.selected)

    def can_drop() -> bool:
        return display.style.selected is not None and session.snapshot.mixture.clusters > 1

    def can_copy(panel: str) -> bool:
        needs = {"picture": session.dataset.pictured, "probabilities": session.dataset.categories}
        return exporter.free and bool(needs.get(panel, True))

    figures = [
        Command(
            f"copy_{key}", title, partial(exporter.copy_figure, key), enabled=partial(can_copy, key)
        )
        for key, title in PANELS.items()
    ]
    picking = explorer.picking
    export = partial(Command, enabled=lambda: exporter.free)
    on_rows = partial(Command, enabled=lambda: picking.title and exporter.free)
    selection = [
        Command(
            "lasso",
            "&Lasso",
            partial(display.take_tool, "lasso"),
            "Select points by drawing around them. Shift+drag does so at any time",
            ("A",),
            "lasso",
            checked=lambda: display.tool == "lasso",
        ),
        None,
        on_rows("exclude_rows", "E&xclude", picking.exclude, "Fit again without these rows"),
        on_rows(
            "fit_alone", "&Fit alone", picking.fit_alone, "Find clusters among these rows only"
        ),
        on_rows(
            "copy_rows", "&Copy", picking.copy, "These rows with their clusters, for a spreadsheet"
        ),
        on_rows(
            "export_rows",
            "&Export…",
            exports.rows,
            "These rows with their clusters, as a file",
            short="Export…",
        ),
        on_rows("select_none", "&Deselect", picking.clear),
        None,
        Command(
            "put_back",
            "&Put excluded rows back",
            explorer.loader.put_back,
            enabled=lambda: session.source.spec.left_out,
        ),
    ]
    clusters = [
        Command("select_next", "Select &next cluster", display.select_next, keys=("C",)),
        Command(
            "add_cluster",
            "&Add a cluster",
            editor.add_cluster_where_needed,
            "Where the model fits poorly. A double click in the scatter chooses the place.",
            ("K", "Ins"),
            enabled=lambda: (
                not display.style.bare and session.snapshot.mixture.clusters < MAX_CLUSTERS
            ),
        ),
        Command(
            "remove_cluster",
            "Re&move the selected cluster",
            partial(on_selected, editor.remove_cluster),
            keys=("Del",),
            enabled=can_drop,
        ),
        Command(
            "reseed_cluster",
            "Re-&seed the selected cluster",
            partial(on_selected, editor.reseed_cluster),
            enabled=can_drop,
        ),
    ]
    copies: list[Command | Menu] = [
        Command(
            "copy_parameters",
            "The &parameters",
            lambda: exporter.copy_table(parameters()),
            "As a table, for a spreadsheet",
            ("Ctrl+C",),
        ),
        export("copy_python", "As P&ython", exporter.copy_python, "A ready GaussianMixture"),
        export("copy_matlab", "As &MATLAB", exporter.copy_matlab, "VITERB's result variables"),
        Menu("copy_figure", "A &figure", figures),
    ]
    items: list[Command | Menu | None] = [
        Command(
            "undo",
            "&Undo",
            explorer.undo,
            keys=("Ctrl+Z",),
            enabled=lambda: explorer.can_undo,
            face=lambda: (f"&Undo {literal(shortened(stack.undoText()))}".strip(), ""),
        ),
        Command(
            "redo",
            "&Redo",
            session.redo,
            keys=("Ctrl+Shift+Z", "Ctrl+Y"),
            enabled=stack.canRedo,
            face=lambda: (f"&Redo {literal(shortened(stack.redoText()))}".strip(), ""),
        ),
        None,
        Menu("selection", "Se&lection", selection),
        Menu("clusters", "Clu&sters", clusters),
        None,
        Menu("copy", "&Copy", copies),
        Command(
            "paste",
            "Paste a &table as data",
            lambda: explorer.loader.paste(QGuiApplication.clipboard().text()),
            keys=("Ctrl+V",),
        ),
    ]
    return Menu("edit", "&Edit", items)
