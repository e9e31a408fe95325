import gc
import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication

from gmm_explorer.api.request import Request
from gmm_explorer.gui.app import open_window
from gmm_explorer.gui.loop import window_first
from tests.gui.user import User


@pytest.fixture
def launch(qtbot, tmp_path, monkeypatch):
    """Opens windows. Afterwards no thread or widget may be left, and no slot may have raised."""
    windows, threads = [], set(threading.enumerate())

    def launch(data="allvow", clusters=None, standalone=False, **options):
        if isinstance(data, np.ndarray | list):
            options.setdefault("init", "heuristic")  # a test of the default route names a file
        store = QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat)
        windows.append(open_window(Request(data, clusters, **options), store, standalone))
        windows[-1].resize(1280, 720)
        qtbot.waitUntil(windows[-1].isActiveWindow)
        return User(windows[-1], monkeypatch).settle()

    with window_first():  # as in the app, or a worker thread might collect a Qt object
        yield launch
    QApplication.clipboard().clear()  # the offscreen one outlives Python, and would crash the exit
    for window in windows:
        window.close_without_asking()
        window.empty()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert {t for t in threading.enumerate() if not t.name.startswith("gmm-pass")} <= threads
    gc.collect()
    assert len(QApplication.allWidgets()) == 0
