"""The File and Examples menus."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from ...examples.data_sets import EXAMPLES
from ...examples.scenes import IDEA_SCENES, LAB_SCENES, Scene
from ..state.explorer import Explorer
from .actions import Command, Menu, literal
from .file_dialogs import FileDialogs


def file_menu(explorer: Explorer, dialogs: FileDialogs, window: QWidget) -> Menu:
    def list_recent(menu: QMenu) -> None:
        menu.clear()
        for path in explorer.preferences.recent:
            menu.addAction(literal(str(path)), partial(explorer.loader.open_path, path))
        if menu.isEmpty():
            menu.addAction("No files yet").setEnabled(False)

    def can_export() -> bool:
        return explorer.exporter.free and not explorer.session.snapshot.previewed

    export = partial(Command, enabled=can_export)
    exports = [
        export(
            "export_model",
            "Export the &model…",
            dialogs.export_model,
            "Means, vars and priors",
            ("Ctrl+S",),
        ),
        export(
            "export_assignments",
            "Export the &assignments…",
            dialogs.export_assignments,
            "The table with each row's cluster",
        ),
        export(
            "export_history",
            "Export the &history…",
            dialogs.export_history,
            "The criterion at each iteration",
        ),
        None,
        export(
            "export_figure",
            "Export a &figure or animation…",
            dialogs.export_figure,
            "PNG, SVG, PDF or GIF",
            ("Ctrl+E",),
        ),
    ]
    return Menu(
        "file",
        "&File",
        [
            Command("open", "&Open…", dialogs.open_data, "Open a table", ("Ctrl+O",), "open"),
            Menu("recent", "Open &recent", fill=list_recent),
            Command(
                "open_model",
                "Open a &model as the start…",
                dialogs.open_model,
                "Any model export, or your own means, vars and priors",
                ("Ctrl+Shift+O",),
            ),
            None,
            Menu("export", "&Export", exports, "export"),
            None,
            Command("quit", "&Close", window.close, keys=("Ctrl+Q", "Ctrl+W")),
        ],
    )


def examples_menu(explorer: Explorer) -> Menu:
    def staged(scene: Scene) -> Command:
        return Command(scene.key, scene.title, partial(explorer.loader.open_scene, scene))

    examples = [
        Command(key, example.title, partial(explorer.loader.open_example, example), example.summary)
        for key, example in EXAMPLES.items()
    ]
    lab = Menu("lab", "The lab's five starts", [staged(scene) for scene in LAB_SCENES])
    return Menu(
        "examples", "E&xamples", [*examples, None, lab, *map(staged, IDEA_SCENES)], "examples"
    )
