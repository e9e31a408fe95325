"""The File and Examples menus."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from ...examples.data_sets import EXAMPLES
from ..state.autosaver import described
from ..state.explorer import Explorer
from ..widgets.controls import literal
from .actions import Command, Menu
from .export_dialogs import ExportDialogs
from .file_dialogs import FileDialogs
from .making_menu import making_commands


def file_menu(
    explorer: Explorer, dialogs: FileDialogs, exports: ExportDialogs, close: Callable[[], object]
) -> Menu:
    def list_recent(menu: QMenu) -> None:
        for path in explorer.preferences.recent:
            menu.addAction(literal(str(path)), partial(dialogs.open_path, path))

    def list_leftovers(menu: QMenu) -> None:
        for leftover in explorer.autosaver.leftovers():
            menu.addAction(
                literal(described(leftover)), partial(explorer.autosaver.restore, leftover)
            )

    def can_export() -> bool:
        return explorer.exporter.free and not explorer.session.snapshot.previewed

    export = partial(Command, enabled=can_export)
    export_commands = [
        export(
            "export_model",
            "Export the &model…",
            exports.model,
            "Means, vars and priors",
            ("Ctrl+M",),
        ),
        export(
            "export_assignments",
            "Export the &assignments…",
            exports.assignments,
            "The table with each row's cluster",
        ),
        export(
            "export_profiles",
            "Export the &profiles…",
            exports.profiles,
            "Each cluster's mean and SD in each column",
        ),
        export(
            "export_history",
            "Export the &history…",
            exports.history,
            "The criterion at each iteration",
        ),
        None,
        export(
            "export_report",
            "Export a &report…",
            exports.report,
            "One page with the profiles, figures and methods",
        ),
        export(
            "export_figure",
            "Export a &figure or animation…",
            exports.figure,
            "PNG, SVG, PDF or GIF",
            ("Ctrl+E",),
        ),
        Command(
            "export_recoloured",
            "Export the recoloured &picture…",
            exports.recoloured,
            "Each pixel in its cluster's mean colour, at full size",
            enabled=can_export,
            offered=lambda: explorer.session.dataset.pixels,
        ),
    ]
    items: list[Command | Menu | None] = [
        Command(
            "open",
            "&Open…",
            dialogs.open_data,
            "Open a table, a picture, a workspace or a model",
            ("Ctrl+O",),
            "open",
        ),
        Menu("recent", "Open &recent", fill=list_recent, if_empty="No files yet"),
        Menu("leftovers", "&Bring back earlier work", fill=list_leftovers, if_empty="Nothing yet"),
        Command(
            "open_model",
            "Open a &model as the start…",
            dialogs.open_model,
            "Any model export, or your own means, vars and priors",
            ("Ctrl+Shift+O",),
        ),
        export(
            "apply",
            "A&pply to other data…",
            exports.apply_model,
            "Cluster new rows with the model on screen",
        ),
        None,
        Command(
            "save",
            "&Save the workspace",
            dialogs.save,
            "All data sets, runs and views in one file",
            ("Ctrl+S",),
        ),
        Command("save_as", "Save the workspace &as…", dialogs.save_as, keys=("Ctrl+Shift+S",)),
        Menu("export", "&Export", export_commands, "export"),
        None,
        Command(
            "close_data",
            "Close this &data set",
            explorer.editor.close_study,
            "Take it and its runs out of the workspace",
            offered=lambda: explorer.session.workspace.studies[1:],
        ),
        Command("quit", "&Close", close, keys=("Ctrl+Q", "Ctrl+W")),
    ]
    return Menu("file", "&File", items)


def examples_menu(explorer: Explorer) -> Menu:
    examples = [
        Command(key, example.title, partial(explorer.loader.open_example, example), example.summary)
        for key, example in EXAMPLES.items()
    ]
    making = Menu("making", "&Make your own", making_commands(explorer))
    return Menu("examples", "E&xamples", [*examples, None, making])
