"""What holds while any window is open: errors are shown, and garbage is collected safely."""

import gc
import sys
import traceback
from types import TracebackType

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from ..version import __version__
from .window import MainWindow

_SWEEP_MILLISECONDS = 100


class Guard(QObject):
    """Keeps open windows alive, so that a caller may drop the one that `explore` returned."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._windows: list[MainWindow] = []
        self._box: QMessageBox | None = None
        self._hook, self._collecting = sys.excepthook, gc.isenabled()
        # This timer also gives Python its chance to notice Ctrl+C.
        self._sweeper = QTimer(self, interval=_SWEEP_MILLISECONDS)
        self._sweeper.timeout.connect(self._sweep)

    def watch(self, window: MainWindow) -> None:
        if not self._windows:
            self._hook, self._collecting = sys.excepthook, gc.isenabled()
            sys.excepthook = self._report
            gc.disable()  # it would run on any thread, and Qt objects must die on their own
            self._sweeper.start()
        self._windows.append(window)
        window.closed.connect(self._release_closed)

    def _release_closed(self) -> None:
        was_watching = bool(self._windows)
        self._windows = [window for window in self._windows if window.isVisible()]
        if was_watching and not self._windows:
            self._sweeper.stop()
            if sys.excepthook == self._report:
                sys.excepthook = self._hook
            if self._collecting:
                gc.enable()

    def _sweep(self) -> None:
        due = [
            count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)
        ]
        if due[0]:
            gc.collect(2 if all(due) and gc.get_count()[2] > 100 else int(due[1]))

    def _report(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if issubclass(kind, KeyboardInterrupt):
            for window in list(self._windows):
                window.close()
            return
        self._hook(kind, error, trace)
        if not self._windows or self._box:
            return
        window = self._windows[-1]
        window.explorer.transport.pause()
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
