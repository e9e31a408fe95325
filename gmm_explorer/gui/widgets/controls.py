"""Small controls. Each has a name for screen readers, and shows users' text as plain text.

Most take the keyboard focus only by Tab, so that after a click the arrow keys still step.
"""

import html
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QFontMetrics, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QBoxLayout,
    QCheckBox,
    QDialog,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QSplitter,
    QToolButton,
    QWidget,
)

from ...charts.text.wording import cut

W = TypeVar("W", bound=QWidget)


def plain_tip(text: str) -> str:
    return f"<p>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """A name that may hold an ampersand, as the title of a button or a menu item."""
    return text.replace("&", "&&")


def elided(
    metrics: QFontMetrics | QFontMetricsF, text: str, width: float, middle: bool = False
) -> str:
    """As Qt does it, but never within a number."""
    mode = Qt.TextElideMode.ElideMiddle if middle else Qt.TextElideMode.ElideRight
    shown = metrics.elidedText(text, mode, max(0, int(width)))
    if shown in (text, ""):
        return shown
    head = next((at for at, letter in enumerate(shown) if letter != text[at]), len(shown) - 1)
    return cut(text, head, max(0, len(shown) - head - 1))


def named(widget: W, name: str) -> W:
    widget.setAccessibleName(name)
    return widget


def describe(widget: QWidget, name: str, tip: str = "") -> None:
    if not isinstance(widget, QAbstractSpinBox):
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setAccessibleName(name)
    widget.setToolTip(plain_tip(tip))


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setObjectName(role)
    return made


def _box(
    direction: QBoxLayout.Direction, items: Iterable[Any], margin: int, gap: int
) -> QBoxLayout:
    """An item is a widget, a layout, None for a spring, or (widget or layout, stretch)."""
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)
    return layout


def row(*items: Any, margin: int = 0, gap: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, margin, gap)


def column(*items: Any, margin: int = 0, gap: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margin, gap)


def frame(role: str, layout: QLayout) -> QFrame:
    made = QFrame()
    made.setObjectName(role)
    made.setLayout(layout)
    return made


def splitter(orientation: Qt.Orientation, *widgets: QWidget) -> QSplitter:
    made = QSplitter(orientation, childrenCollapsible=False, handleWidth=5)
    for widget in widgets:
        made.addWidget(widget)
    made.setSizes([10_000] * len(widgets))
    return made


def small_button(name: str, tip: str) -> QToolButton:
    made = QToolButton()
    made.setObjectName("small")
    describe(made, name, tip)
    return made


def link(text: str, tip: str, pressed: Callable[[], object]) -> QPushButton:
    """A button that takes no more room than a line of text."""
    made = button(text, tip, pressed)
    made.setObjectName("link")
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    return made


def fold(
    title: str, tip: str, toggled: Callable[[bool], object], opened: bool = False
) -> QToolButton:
    made = small_button(title, tip)
    made.setCheckable(True)
    made.setChecked(opened)
    made.toggled.connect(lambda on: made.setText(f"{'▾' if on else '▸'} {title}"))
    made.toggled.emit(opened)
    made.toggled.connect(lambda on: toggled(on))
    return made


def button(text: str, tip: str, pressed: Callable[[], object]) -> QPushButton:
    made = QPushButton(literal(text))
    describe(made, text, tip)
    made.clicked.connect(lambda: pressed())
    return made


def action_button(action: QAction, flat: bool = False) -> QPushButton:
    made = (link if flat else button)(action.iconText(), "", action.trigger)

    def follow() -> None:
        made.setEnabled(action.isEnabled())
        made.setIcon(action.icon())
        made.setToolTip(action.toolTip())

    action.changed.connect(follow)
    follow()
    return made


def tool_button(action: QAction, role: str = "", text: bool = True) -> QToolButton:
    made = QToolButton()
    made.setObjectName(role)
    describe(made, action.iconText())
    made.setDefaultAction(action)
    if text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def check_box(text: str, tip: str, toggled: Callable[[bool], object]) -> QCheckBox:
    made = QCheckBox(text)
    describe(made, text, tip)
    made.clicked.connect(lambda: toggled(made.isChecked()))
    return made


class Caption(QWidget):
    """One line that is cut short rather than widening the window, and is cheap to change."""

    dispensable = False  # whether it is better left out than cut in mid-word

    def __init__(
        self, role: str = "", align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft
    ) -> None:
        super().__init__()
        self.setObjectName(role)
        self._text, self._align = "", align
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleName(text)
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 2)

    def shown(self) -> str:
        metrics, parts = self.fontMetrics(), self._text.split(" · ")
        shorter = [self._text]
        if self.dispensable:  # of a key such as “hollow: estimated”, half says nothing
            shorter += [" · ".join(parts[:count]) for count in reversed(range(len(parts)))]
        elif parts[1:]:
            shorter.append(" · ".join([*parts[:-1], parts[-1].partition(": ")[0]]))
        fitting = (text for text in shorter if metrics.horizontalAdvance(text) <= self.width())
        return elided(metrics, next(fitting, self._text), self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.shown()
        self.setToolTip(plain_tip(self._text if shown != self._text else ""))
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self._align | Qt.AlignmentFlag.AlignVCenter, shown)


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
