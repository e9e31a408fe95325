"""The Help menu, with the sheet of shortcuts and About."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialogButtonBox, QLabel, QWidget

from ...examples.data_sets import EXAMPLES
from ...version import __version__
from ..widgets.controls import Dialog, column, row
from .actions import Command, Menu
from .manual import Manual

_GESTURES = {
    "Move a mean": "Drag its number",
    "Reshape an ellipse": "Point at it, drag a handle",
    "Add a cluster": "Double-click",
    "Remove a cluster": "Right-click its number",
    "Highlight a cluster": "Click its number",
    "Select points": "Click one, or Shift+drag",
    "Zoom": "Scroll",
    "Pan": "Drag, or Shift+arrows",
}


def help_menu(window: QWidget) -> Menu:
    items: list[Command | Menu | None] = [
        Command("manual", "&Manual", lambda: Manual(window).show(), keys=("F1",)),
        Command("shortcuts", "&Keyboard and mouse", lambda: _show_shortcuts(window), keys=("?",)),
        Command("about", "&About GMM Explorer", lambda: _show_about(window)),
    ]
    return Menu("help", "&Help", items)


def _table(pairs: list[tuple[str, str]]) -> str:
    rows = (
        f"<tr><td>{html.escape(left)} &nbsp;</td><td><b>{html.escape(right)}</b></td></tr>"
        for left, right in pairs
    )
    return f"<table cellspacing='3'>{''.join(rows)}</table>"


def _show_shortcuts(window: QWidget) -> None:
    native = QKeySequence.SequenceFormat.NativeText
    keys = [
        (
            action.property("title").replace("&", "").removesuffix("…"),
            ", ".join(keys.toString(native) for keys in action.shortcuts()),
        )
        for action in window.actions()
        if action.shortcuts()
    ]
    third = (len(keys) + len(_GESTURES) + 5) // 3
    gestures = "<p>In the scatter:</p>" + _table(list(_GESTURES.items()))
    _show(
        window,
        "Keyboard and mouse",
        _table(keys[:third]),
        _table(keys[third : 2 * third]),
        _table(keys[2 * third :]) + gestures,
    )


def _show_about(window: QWidget) -> None:
    credits = "".join(
        f"<p style='margin: 3px 0'><b>{html.escape(example.title)}</b><br>"
        f"{html.escape(example.credit)}</p>"
        for example in EXAMPLES.values()
    )
    _show(
        window,
        "About GMM Explorer",
        f"<h2>GMM Explorer {__version__}</h2><p>Step through K-means, Viterbi-EM and soft EM. "
        f"After VITERB, a MATLAB teaching tool.</p><h3>Data</h3>{credits}",
    )


def _show(window: QWidget, title: str, *pages: str) -> None:
    dialog = Dialog(window, title)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    top = Qt.AlignmentFlag.AlignTop
    labels = [QLabel(page, textFormat=Qt.TextFormat.RichText, alignment=top) for page in pages]
    dialog.setLayout(column(row(*labels, gap=28), buttons, margin=16))
    dialog.show()
