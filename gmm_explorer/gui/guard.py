"""While any window is open, an unexpected error in it is shown to the user."""

import atexit
import sys
import traceback
from types import TracebackType

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from ..core.errors import InputError
from ..version import __version__
from .window import MainWindow


class Guard(QObject):
    """Keeps open windows alive, so that a caller may drop the one that `explore` returned."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._windows: list[MainWindow] = []
        self._box: QMessageBox | None = None
        self._hook = sys.excepthook
        atexit.register(self._hide_all)

    def watch(self, window: MainWindow) -> None:
        if sys.excepthook != self._report and not self._windows:
            self._hook, sys.excepthook = sys.excepthook, self._report
        self._windows.append(window)
        window.closed.connect(self._empty_later)
        window.emptied.connect(self._release_closed)

    def _hide_all(self) -> None:
        """Qt crashes if it destroys the active window: that sends events to its dead parts."""
        for window in self._windows:
            window.hide()
            if hasattr(window, "explorer"):  # a dying undo stack also signals to dead menus
                window.explorer.session.undo_stack.blockSignals(True)

    def _empty_later(self) -> None:
        """Not from within the click or key that closed it."""
        QTimer.singleShot(0, self, self._empty_closed)

    def _empty_closed(self) -> None:
        for window in list(self._windows):
            window.empty()

    def _release_closed(self) -> None:
        self._windows = [window for window in self._windows if hasattr(window, "explorer")]
        if not self._windows and sys.excepthook == self._report:
            sys.excepthook = self._hook

    def _report(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        self._hook(kind, error, trace)
        # The caller's own mistakes, as at a Python prompt, are not ours to apologise for.
        modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(trace))
        ours = any(name.startswith(("gmm_explorer.gui", "pyqtgraph")) for name in modules)
        if isinstance(error, InputError | KeyboardInterrupt):
            return
        if not ours or not self._windows or self._box:
            return
        window = self._windows[-1]
        window.explorer.playback.pause()
        details = f"GMM Explorer {__version__}\n" + "".join(traceback.format_exception(error))
        # Not from here: the error may have come out of a repaint.
        self._box = box = _apology(window, f"{kind.__name__}: {error}"[:300], details)
        box.destroyed.connect(self._forget_box)
        QTimer.singleShot(0, box, box.show)

    def _forget_box(self) -> None:
        self._box = None


def _apology(window: MainWindow, summary: str, details: str) -> QMessageBox:
    box = QMessageBox(window, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle("Something went wrong")
    box.setText(
        f"Something went wrong in GMM Explorer. You can still export your model.\n\n{summary}"
    )
    box.setIcon(QMessageBox.Icon.Warning)
    box.setDetailedText(details)
    box.setModal(False)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    copy = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(details))
    box.addButton(QMessageBox.StandardButton.Close)
    return box
