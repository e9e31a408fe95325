"""The frame around a plot, with its title and tools."""

from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from ..state.explorer import Explorer
from .controls import column, frame, row, small_button
from .icons import icon


class Card(QWidget):
    """It keeps the place of its `content` while that fills the window."""

    def __init__(self, explorer: Explorer, key: str, plot: QWidget, *header: object) -> None:
        super().__init__()
        self.key, self.plot, self._display = key, plot, explorer.display
        self._export = small_button("Export this plot", "Export or copy this plot as a figure")
        self._fill = small_button("Fill the window", "Fill the window with this plot, or go back")
        self._export.clicked.connect(lambda: explorer.exporter.ask_for_figure(key))
        self._fill.clicked.connect(partial(self._toggle, key))
        top = row(*header, self._export, self._fill, gap=3)
        top.setContentsMargins(7, 0, 1, 0)
        self.content = frame("card", column(top, (plot, 1), margin=3, gap=0))
        self._place = column(self.content)
        self.setLayout(self._place)
        self._display.restyled.connect(self._paint_icons)
        self._paint_icons()

    def move_to(self, layout: QLayout | None) -> None:
        (layout or self._place).addWidget(self.content)
        self.content.show()
        self._paint_icons()

    def _toggle(self, key: str, _checked: bool = False) -> None:
        self._display.fill(key)

    def _paint_icons(self) -> None:
        ink = self._display.theme.muted
        self._export.setIcon(icon("export", ink))
        self._fill.setIcon(icon("fill" if self.content.parent() is self else "unfill", ink))
