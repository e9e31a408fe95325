"""Qt aborts the process when it cannot reach a display. These checks come first."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler

from ..core.errors import InputError

_ADVICE = "To fit without a window, use: gmm-explorer fit DATA"


@contextmanager
def refusing_without_display() -> Iterator[None]:
    """For the creation of the QApplication."""
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    needs_server = sys.platform not in ("win32", "darwin") and platform in ("", "xcb", "wayland")
    if needs_server and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise InputError(f"There is no display to open a window on. {_ADVICE}")
    complaints: list[str] = []

    def listen(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
        complaints.append(message.strip())
        if kind == QtMsgType.QtFatalMsg:  # no exception can get past Qt from here
            cause = complaints[0].splitlines()[0].rstrip(".")
            print(
                f"gmm-explorer: Cannot open a window on the display ({cause}). {_ADVICE}",
                file=sys.stderr,
                flush=True,
            )
            os._exit(1)

    previous = qInstallMessageHandler(listen)
    try:
        yield
    finally:
        qInstallMessageHandler(previous)
