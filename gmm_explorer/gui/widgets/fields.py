"""Controls that hold a value. They tell only of the user's own changes."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QSizePolicy,
    QSlider,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
)

from .controls import describe, elided, plain_tip

Option = tuple[Any, str, str]  # value, title, tooltip
_ARROW_ROOM = 34  # pixels of a choice that its padding and arrow take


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
        option.currentText = elided(
            self.fontMetrics(), title, self.width() - _ARROW_ROOM, middle=True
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
