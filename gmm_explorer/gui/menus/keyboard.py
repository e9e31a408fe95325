"""Sharing the plain keys between the window's shortcuts and the control that has the focus."""

import sys

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QListView,
    QTabBar,
    QTableView,
    QWidget,
)

_Key = Qt.Key
_ARROWS = {_Key.Key_Left, _Key.Key_Right, _Key.Key_Home, _Key.Key_End}
_PAGES = {_Key.Key_PageUp, _Key.Key_PageDown}
_TYPING = {_Key.Key_Minus, _Key.Key_Plus, _Key.Key_0, _Key.Key_5}
_NEEDED: tuple[tuple[type[QWidget], set[Qt.Key]], ...] = (
    (QAbstractItemView, _ARROWS | _PAGES),
    (QTableView, _TYPING),
    (QListView, {_Key.Key_Space}),
    (QAbstractSlider, _ARROWS),
    (QTabBar, _ARROWS),
    (QAbstractButton, {_Key.Key_Space}),
    (QComboBox, {_Key.Key_Space}),
)


# Qt makes Ctrl the Command key by itself. These are keys that a Mac lacks or keeps for itself.
_ON_A_MAC = {
    "F11": "Ctrl+Meta+F",
    "F1": "Ctrl+?",
    "Ctrl+M": "Ctrl+Shift+M",
    "Ins": "",
    "Del": "Backspace",
    "Home": "Ctrl+Left",
    "End": "Ctrl+Right",
    "Ctrl+Y": "",
}


def on_platform(keys: tuple[str, ...], platform: str = sys.platform) -> list[str]:
    if platform != "darwin":
        return list(keys)
    kept = (key for key in keys if key in ("Del", "Home", "End"))  # a large keyboard has them
    return list(filter(None, dict.fromkeys([*(_ON_A_MAC.get(key, key) for key in keys), *kept])))


class KeyKeeper(QObject):
    """A focus that has lost its place goes `home`. Qt would hand it to the toolbar, where Space
    and the arrows do other things."""

    def __init__(self, window: QWidget, home: QWidget) -> None:
        super().__init__(window)
        self._window, self._home = window, home
        window.installEventFilter(self)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._catch_focus)

    def _catch_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if not old or not new or old.isVisible() or new.isAncestorOf(old):
            return
        if old.window() is new.window() is self._window:
            self._go_home()

    def _go_home(self) -> None:
        (self._home if self._home.isVisible() else self._window).setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowDeactivate and not self._window.focusWidget():
            self._go_home()
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            focused = QApplication.focusWidget()
            if any(isinstance(focused, kind) and event.key() in keys for kind, keys in _NEEDED):
                event.accept()
                return True
        return False
