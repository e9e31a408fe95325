"""Small controls. Each has a name for screen readers, and shows users' text as plain text.

Most take the keyboard focus only by Tab, so that after a click the arrow keys still step.
"""

import html
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QSlider,
    QSpinBox,
    QSplitter,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QWidget,
)

W = TypeVar("W", bound=QWidget)
Option = tuple[Any, str, str]  # value, title, tooltip
_ARROW_ROOM = 34  # pixels of a choice that its padding and arrow take


def plain_tip(text: str) -> str:
    return f"<p>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """A name that may hold an ampersand, as the title of a button or a menu item."""
    return text.replace("&", "&&")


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

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, parts = self.fontMetrics(), self._text.split(" · ")
        shorter = [
            self._text,
            " · ".join([*parts[:-1], parts[-1].partition(": ")[0]]) if parts[1:] else self._text,
        ]
        if self.dispensable:
            shorter += [" · ".join(parts[:count]) for count in reversed(range(len(parts)))]
        fitting = (text for text in shorter if metrics.horizontalAdvance(text) <= self.width())
        shown = metrics.elidedText(
            next(fitting, self._text), Qt.TextElideMode.ElideRight, self.width()
        )
        self.setToolTip(plain_tip(self._text if shown != self._text else ""))
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self._align | Qt.AlignmentFlag.AlignVCenter, shown)


class Choice(QComboBox):
    """`chosen` hears only of the user's own choices."""

    abridged = False  # whether, while closed, it shows a title only up to its colon

    def __init__(self, name: str, tip: str, chosen: Callable[[Any], object]) -> None:
        super().__init__(maxVisibleItems=16)
        self._options: list[Option] = []
        self._chosen = chosen
        describe(self, name, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.currentIndexChanged.connect(self._choose)

    def offer(self, options: Iterable[Option], current: Any) -> None:
        with QSignalBlocker(self):
            if (options := list(options)) != self._options:
                self._options = options
                self.clear()
                for index, (_, title, tip) in enumerate(options):
                    self.addItem(title)
                    self.setItemData(index, plain_tip(tip), Qt.ItemDataRole.ToolTipRole)
            self.setCurrentIndex([value for value, _, _ in options].index(current))

    @property
    def choice(self) -> Any:
        return self._options[self.currentIndex()][0]

    def paintEvent(self, event: QPaintEvent) -> None:
        """Cuts a long title in the middle, since long names tend to differ at their ends."""
        self.initStyleOption(option := QStyleOptionComboBox())
        title = self.currentText().partition(": ")[0] if self.abridged else self.currentText()
        option.currentText = self.fontMetrics().elidedText(
            title, Qt.TextElideMode.ElideMiddle, self.width() - _ARROW_ROOM
        )
        with (painter := QStylePainter(self)):
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 520))
        super().showPopup()

    def _choose(self) -> None:
        self._chosen(self.choice)


class WholeNumber(QSpinBox):
    """Gives the keyboard back to the window after Enter or a click on its arrows."""

    def __init__(
        self, name: str, tip: str, least: int, most: int, chosen: Callable[[int], object]
    ) -> None:
        super().__init__(minimum=least, maximum=most)
        self.setKeyboardTracking(False)
        describe(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(56)
        self.valueChanged.connect(lambda value: chosen(value))

    def show_value(self, value: int) -> None:
        with QSignalBlocker(self):
            self.setValue(min(value, self.maximum()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.clearFocus()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.clearFocus()


class Slider(QSlider):
    def __init__(self, name: str, tip: str, chosen: Callable[[int], object]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setPageStep(1)
        describe(self, name, tip)
        self.valueChanged.connect(lambda value: chosen(value))

    def show_value(self, value: int, most: int) -> None:
        with QSignalBlocker(self):
            self.setMaximum(most)
            if not self.isSliderDown():
                self.setValue(value)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Jump to the click, where a plain slider would move by a page."""
        self.setValue(
            round(self.maximum() * (event.position().x() - 7) / max(1, self.width() - 14))
        )
        super().mousePressEvent(event)


class Panel(QFrame):
    """On these signals it refreshes, if it is in view and what it shows has changed."""

    refreshed = Signal()

    def __init__(self, *signals: Any) -> None:
        super().__init__()
        self.setObjectName("card")
        self._shown: object = None
        for signal in signals:
            signal.connect(self._refresh_if_stale)

    @property
    def wanted_height(self) -> int:
        """Where it stands under the plots."""
        return self.sizeHint().height()

    def state(self) -> object:
        """All that `refresh` depends on. None refreshes at every signal."""
        return None

    def refresh(self) -> None:
        raise NotImplementedError

    def _refresh_if_stale(self) -> None:
        if self.isVisible() and ((state := self.state()) is None or state != self._shown):
            self._shown = state
            self.refresh()
            self.refreshed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refreshed.emit()  # a narrower panel may want to be taller

    def showEvent(self, event: QShowEvent) -> None:
        self._shown = self.state()
        self.refresh()
        self.refreshed.emit()
