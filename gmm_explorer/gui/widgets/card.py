"""The frame around a plot, with its title and tools."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QLayout, QToolButton, QWidget

from ..state.explorer import Explorer
from .controls import column, frame, row, small_button
from .icons import icon

_NARROW = 470  # pixels


class Card(QWidget):
    """It keeps the place of its `content` while that fills the window."""

    def __init__(self, explorer: Explorer, key: str, plot: QWidget, *header: object) -> None:
        super().__init__()
        self.key, self.plot, self._display = key, plot, explorer.display
        self._export = small_button("Export this plot", "Export or copy this plot as a figure")
        self._fill = small_button("Fill the window", "Fill the window with this plot, or go back")
        self._export.clicked.connect(lambda: explorer.exporter.ask_for_figure(key))
        self._fill.clicked.connect(lambda: explorer.display.fill(key))
        top = row(*header, self._export, self._fill, gap=3)
        top.setContentsMargins(7, 0, 1, 0)
        self.content = frame("card", column(top, (plot, 1), margin=3, gap=0))
        self._worded = [tool for tool in header if isinstance(tool, QToolButton) and tool.menu()]
        self.content.installEventFilter(self)
        self._place = column(self.content)
        self.setLayout(self._place)
        self._display.restyled.connect(self._paint_icons)
        self._paint_icons()

    def move_to(self, layout: QLayout | None) -> None:
        (layout or self._place).addWidget(self.content)
        self.content.show()
        self._paint_icons()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """In a narrow card the tools give up their words for the title."""
        if event.type() == QEvent.Type.Resize:
            styles = Qt.ToolButtonStyle
            roomy = self.content.width() > _NARROW * self._display.style.zoom
            for tool in self._worded:
                tool.setToolButtonStyle(
                    styles.ToolButtonTextBesideIcon if roomy else styles.ToolButtonIconOnly
                )
        return False

    def _paint_icons(self) -> None:
        ink = self._display.theme.muted
        self._export.setIcon(icon("export", ink))
        self._fill.setIcon(icon("fill" if self.content.parent() is self else "unfill", ink))
