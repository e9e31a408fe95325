"""The frame around a plot, with its title and tools."""

from collections.abc import Sequence

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLayout, QMenu, QToolButton, QWidget

from ..state.explorer import Explorer
from .controls import column, frame, row, small_button
from .icons import icon


class Card(QWidget):
    """It keeps the place of its `content` while that fills the window."""

    def __init__(self, explorer: Explorer, key: str, plot: QWidget, *header: object) -> None:
        super().__init__()
        self.key, self.plot, self._display = key, plot, explorer.display
        self.menu = QMenu(self, toolTipsVisible=True)
        self.menu.addAction(
            "Export or copy this plot…", lambda: explorer.exporter.ask_for_figure(key)
        )
        self._fill = self.menu.addAction("Fill the window", lambda: explorer.display.fill(key))
        self._more = small_button("Options of this plot", "What this plot shows, and its export")
        self._more.setMenu(self.menu)
        self._more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._back = small_button("Back to all plots", "Back to all plots (Esc)")
        self._back.clicked.connect(lambda: explorer.display.fill(""))
        top = row(*header, self._back, self._more, gap=3)
        top.setContentsMargins(7, 0, 1, 0)
        self.content = frame("card", column(top, (plot, 1), margin=3, gap=0))
        self._place = column(self.content)
        self.setLayout(self._place)
        self._display.restyled.connect(self._dress)
        self._dress()

    def offer(self, actions: Sequence[QAction]) -> None:
        """At the top of its menu."""
        first = self.menu.actions()[0]
        self.menu.insertActions(first, actions)
        self.menu.insertSeparator(first)

    def move_to(self, layout: QLayout | None) -> None:
        (layout or self._place).addWidget(self.content)
        self.content.show()
        self._dress()

    def _dress(self) -> None:
        theme, fills = self._display.theme, self.content.parent() is not self
        self._more.setIcon(icon("more", theme.text))
        self._back.setIcon(icon("unfill", theme.muted))
        self._back.setVisible(fills)
        self._fill.setVisible(not fills)
