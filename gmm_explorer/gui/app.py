"""Starting Qt and opening a window."""

import gc
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from ..api.request import Request, own_data
from ..core.errors import InputError
from ..core.wording import listing
from ..engine.kernels import loading
from ..exports.model_files.formats import is_model_file
from ..exports.model_files.saved_model import read_model
from ..tables.table import MAX_BYTES
from ..workspace.archive import is_workspace, open_workspace
from ..workspace.workspace import Workspace
from .guard import Guard
from .loop import wait_until_closed
from .screen import refusing_without_display
from .state.loader import first_run
from .state.preferences import settings_store
from .window import MainWindow

_QUICK_SEARCH = 10_000  # numbers
_HEAD_START = 60  # milliseconds
_SLOW_BYTES = 20_000_000


def application() -> QApplication:
    app = QApplication.instance()
    if not isinstance(app, QApplication):
        with refusing_without_display():
            app = QApplication(sys.argv[:1])
        app.setApplicationName("GMM Explorer")
        app.setStyle("Fusion")
    return app


def open_window(
    request: Request, store: QSettings | None = None, standalone: bool = False
) -> MainWindow:
    """A large table is read after a standalone window is up, with progress and Cancel."""
    request.config()  # bad options are refused before any window opens
    path, model, late = request.path, None, None
    if path and is_model_file(path):
        model = read_model(path)
        own = own_data(model)
        request = Request(own.data, **own.options | request.options) if own else Request(None)
    if standalone and _is_slow(request.path):
        late, request = request, Request(None)
    workspace = _first_workspace(request)
    app = application()
    window = MainWindow(workspace, store or settings_store(), standalone)
    (app.findChild(Guard) or Guard(app)).watch(window)
    explorer, table = window.explorer, workspace.study.table
    if path and is_workspace(path):
        explorer.filing.note_saved(workspace, path)
    elif table.path and not table.bundled:
        explorer.preferences.add_recent(table.path)
    explorer.loader.named = (late or request).carried_over()
    if late:
        saved = late.saved_model
        explorer.loader.open_request(
            late, partial(explorer.importer.offer_replay, saved) if saved else None
        )
    elif request.saved_model:
        explorer.importer.offer_replay(request.saved_model)
    elif model:
        explorer.importer.open_model(model.path)
    elif request.data is None:
        explorer.autosaver.offer()
    window.show()
    if loading.ready():
        explorer.prepare()
    else:  # importing Numba would hold up the first picture
        QTimer.singleShot(_HEAD_START, explorer, explorer.prepare)
    return window


def open_for_script(request: Request) -> MainWindow:
    """The script goes on at once, and may expect a run. Only a long search is left going."""
    from ..charts.scatter import blending  # loads Numba

    blending.load()
    window = open_window(request)
    points = window.explorer.session.dataset.points
    if points.values.size <= _QUICK_SEARCH:
        window.explorer.session.wait()
    return window


def run_window(request: Request) -> None:
    window = open_window(request, standalone=True)
    gc.freeze()  # what a launch makes is no garbage, and going through it would stall the window
    wait_until_closed(window)


def show_refusal(text: str) -> None:
    application()
    box = QMessageBox(text=text, textFormat=Qt.TextFormat.PlainText, icon=QMessageBox.Icon.Warning)
    box.setWindowTitle("GMM Explorer")
    box.exec()


def _is_slow(path: Path | None) -> bool:
    if not path or not path.is_file() or is_workspace(path):
        return False
    return _SLOW_BYTES < path.stat().st_size <= MAX_BYTES


def _first_workspace(request: Request) -> Workspace:
    if request.path and is_workspace(request.path):
        if request.options:
            raise InputError(
                f"A workspace opens as it was saved. Leave out: {listing(request.options)}."
            )
        return open_workspace(request.path)
    if request.data is None:
        example = _first_workspace(Request("allvow", **request.options))
        return replace(example, placeholder=True)
    source = request.source()
    workspace = Workspace.of(first_run(source, request.plan(source, in_window=True)))
    halves = bool(request.options.get("half_steps"))
    return workspace.with_view(workspace.study.view.with_overlays(half_steps=halves))
