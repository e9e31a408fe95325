"""The brushes, their size and their class. They float over the scatter, so no plot moves."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from ..state.explorer import Explorer
from ..state.painter import BRUSHES, RADII
from ..widgets.controls import row, tool_button
from ..widgets.fields import Choice, Slider


class BrushBar(QFrame):
    def __init__(self, plot: QWidget, explorer: Explorer, actions: Mapping[str, QAction]) -> None:
        super().__init__(plot)
        self.setObjectName("card")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        # A click between its controls must not paint under it.
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        painter = self._painter = explorer.painter
        self._display = explorer.display
        self._brushes = [tool_button(actions[key], "small", text=False) for key in BRUSHES]
        for brush in self._brushes:
            brush.setProperty("tool", True)
        self.radius = Slider(
            "Brush size", "The size of the brush", lambda at: painter.set_radius(RADII[at])
        )
        self.classes = Choice("Class", "The known class of new points", painter.choose_class)
        self.classes.setMinimumContentsLength(9)
        layout = row(*self._brushes, self.radius, self.classes, margin=3, gap=5)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        painter.changed.connect(self._refresh)
        self._display.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        painter, zoom = self._painter, self._display.style.zoom
        self.setVisible(painter.on_canvas)
        if not painter.on_canvas:
            return
        self.move(round(58 * zoom), 2)
        for brush in self._brushes:
            brush.setIconSize(QSize(20, 20) * zoom)
        self.radius.setFixedWidth(round(72 * zoom))
        self.radius.show_value(RADII.index(painter.radius), len(RADII) - 1)
        titles = {"": "No class"} | {name: f"Class {name}" for name in painter.classes}
        for name in (painter.class_name, painter.new_class):
            titles.setdefault(name, f"New class {name}")
        self.classes.offer([(*item, "") for item in titles.items()], painter.class_name)
