"""Starting Qt and opening a window."""

import sys
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from ..engine.errors import InputError
from ..request import Request
from ..tables.table import MAX_BYTES
from .guard import Guard
from .loop import wait_until_closed
from .screen import refusing_without_display
from .state.opening import Opening
from .window import MainWindow

_SLOW_BYTES = 20_000_000


def application() -> QApplication:
    app = QApplication.instance()
    if not isinstance(app, QApplication):
        with refusing_without_display():
            app = QApplication(sys.argv[:1])
        app.setApplicationName("GMM Explorer")
        app.setStyle("Fusion")
    return app


def open_window(request: Request, store: QSettings | None = None) -> MainWindow:
    if request.is_choice:
        raise InputError("The window fits one model at a time. Use its Choose K tab, or fit.")
    config = request.config()
    opening = Opening.of(request.source(config), config)
    app = application()
    window = MainWindow(opening, store or QSettings("gmm-explorer", "gmm-explorer"))
    (app.findChild(Guard) or Guard(app)).watch(window)
    window.show()
    return window


def run_window(request: Request) -> None:
    """A large file is read after the window is up, with progress and Cancel."""
    path = Path(request.data).expanduser()
    if path.is_file() and _SLOW_BYTES < path.stat().st_size <= MAX_BYTES and not request.is_choice:
        request.config()  # bad options are refused before any window opens
        window = open_window(Request("allvow", algorithm=request.algorithm, init="heuristic"))
        window.explorer.loader.open_request(request)
    else:
        window = open_window(request)
    wait_until_closed(window)
