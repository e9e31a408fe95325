"""The Edit menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QGuiApplication

from ...charts.figures import PANELS
from ...charts.wording import shortened
from ...engine.errors import MAX_CLUSTERS
from ..state.explorer import Explorer
from .actions import Command, Menu, literal


def edit_menu(explorer: Explorer, parameters: Callable[[], str]) -> Menu:
    session, editor, display, exporter = (
        explorer.session,
        explorer.editor,
        explorer.display,
        explorer.exporter,
    )
    stack = session.undo_stack

    def on_selected(edit: Callable[[int], None]) -> None:
        if display.style.selected is not None:
            edit(display.style.selected)

    def can_drop() -> bool:
        return display.style.selected is not None and session.snapshot.mixture.clusters > 1

    figures = [
        Command(
            f"copy_{key}", title, partial(exporter.copy_figure, key), enabled=lambda: exporter.free
        )
        for key, title in PANELS.items()
    ]
    return Menu(
        "edit",
        "&Edit",
        [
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
            Command("select_next", "Select &next cluster", display.select_next, keys=("C",)),
            Command(
                "add_cluster",
                "&Add a cluster",
                editor.add_cluster_where_needed,
                "Where the model fits poorly. A double click in the scatter chooses the place.",
                ("Ins",),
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
            None,
            Command(
                "copy_parameters",
                "&Copy the parameters",
                lambda: exporter.copy(parameters(), "the parameters"),
                "As a table, for a spreadsheet",
                ("Ctrl+C",),
            ),
            Command(
                "copy_python",
                "Copy as &Python",
                exporter.copy_python,
                "A ready GaussianMixture",
                enabled=lambda: exporter.free,
            ),
            Command(
                "copy_matlab",
                "Copy as MAT&LAB",
                exporter.copy_matlab,
                "VITERB's result variables",
                enabled=lambda: exporter.free,
            ),
            Menu("copy_figure", "Copy a &figure", figures),
            Command(
                "paste",
                "Paste a &table as data",
                lambda: explorer.loader.paste(QGuiApplication.clipboard().text()),
                keys=("Ctrl+V",),
            ),
        ],
    )
