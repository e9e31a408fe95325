"""The toolbar: open, the transport, export."""

from bisect import bisect_left
from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from ...core.limits import MAX_CLUSTERS
from ...engine.fit.algorithms import ALGORITHMS
from ..panels.sidebar import options_of
from ..panels.tuning import TuningPanel
from ..state.explorer import Explorer
from ..state.playback import SPEEDS
from ..widgets.controls import label, row, tool_button
from ..widgets.fields import Choice, Slider, WholeNumber
from .actions import Actions

_ICON = 18


def _split(button: QToolButton, more: Sequence[QAction]) -> None:
    menu = QMenu(button.parentWidget(), toolTipsVisible=True)
    menu.addActions(more)
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)


class Toolbar(QToolBar):
    def __init__(self, explorer: Explorer, actions: Actions) -> None:
        super().__init__("Toolbar", movable=False)
        self.toggleViewAction().setVisible(False)
        self._explorer = explorer
        self._display, self._playback = explorer.display, explorer.playback
        keys = ("open", "reset", "back", "step", "run", "converge", "present")
        self.buttons = {key: tool_button(actions.by_key[key]) for key in keys}
        self.buttons["step"].setObjectName("primary")
        self.speed = Slider(
            "Speed", "How fast Run steps", lambda at: self._playback.set_speed(SPEEDS[at])
        )
        self.speed.setFixedWidth(80)
        self._pace, spring = label(role="muted"), QWidget()
        spring.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._everyday = [
            self.addWidget(self.buttons["open"]),
            self.addSeparator(),
        ]
        for key in keys[1:-1]:
            self.addWidget(self.buttons[key])
        self._pacing = [self.addWidget(self.speed), self.addWidget(self._pace)]
        self._usual_speed, self._paced = self._playback.speed, False
        self._spring = self.addWidget(spring)
        self._pace.setIndent(6)
        self.buttons["find"] = tool_button(actions.by_key["find"])
        self._everyday += [self.addWidget(self.buttons["find"]), self.addSeparator()]
        export = tool_button(actions.by_key["export"])
        export.setMenu(actions.menus["export"])
        export.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        actions.by_key["export"].setToolTip("Save the iteration on screen")
        self._everyday.append(self.addWidget(export))
        self.buttons["find"].setObjectName("split")
        _split(self.buttons["step"], actions.menus["pace"].actions())
        _split(self.buttons["find"], [actions.by_key[key] for key in ("find", "best")])
        self._on_stage = [self.addWidget(self.buttons["present"])]
        self.algorithm: Choice | None = None
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._display.changed.connect(self._show_speed)
        actions.by_key["run"].triggered.connect(self._offer_speed)
        self._display.restyled.connect(self._restyle)
        self._show_speed()
        self._restyle()

    def _offer_speed(self) -> None:
        self._paced = True
        self._show_speed()

    def _show_speed(self) -> None:
        """The slider comes with the first use of Run or of another speed, and then stays."""
        speed = self._playback.speed
        self._paced |= speed != self._usual_speed
        for action in self._pacing:
            action.setVisible(self._paced and not self._display.presenting)
        self.speed.show_value(bisect_left(SPEEDS, speed), len(SPEEDS) - 1)
        self._pace.setText(f"{speed:g} step{'s' * (speed != 1)} a second")

    def _add_stage_controls(self) -> None:
        """What a lecture needs of the sidebar, which is then hidden."""
        session = self._explorer.session
        self.algorithm = choice = Choice(
            "Algorithm", "G takes the next one", lambda key: session.change(algorithm=key)
        )
        choice.setMinimumContentsLength(13)
        self.clusters = WholeNumber(
            "Clusters",
            "The number of clusters",
            1,
            MAX_CLUSTERS,
            lambda k: session.change(clusters=k),
        )
        self.clusters.setPrefix("K = ")
        self.clusters.setFixedWidth(128)
        self.tuning, holder = TuningPanel(self._explorer), QWidget()
        self.tuning.setFixedWidth(300)
        holder.setLayout(row(choice, self.clusters, self.tuning, gap=14))
        holder.setMinimumHeight(56)  # with or without the slider
        self._on_stage.append(self.insertWidget(self._spring, holder))
        self._show_algorithm()
        session.changed.connect(self._show_algorithm)

    def _show_algorithm(self) -> None:
        if self.algorithm:
            session = self._explorer.session
            self.algorithm.offer(options_of(ALGORITHMS), session.config.algorithm)
            self.clusters.show_value(session.config.clusters or session.snapshot.mixture.clusters)

    def _restyle(self) -> None:
        zoom, presenting = self._display.style.zoom, self._display.presenting
        for button in self.findChildren(QToolButton):
            button.setIconSize(QSize(_ICON, _ICON) * zoom)
        self.buttons["run"].setMinimumWidth(round(84 * zoom))  # as wide as Pause
        for key in ("reset", "back", "converge"):
            style = Qt.ToolButtonStyle
            self.buttons[key].setToolButtonStyle(
                style.ToolButtonIconOnly if presenting else style.ToolButtonTextBesideIcon
            )
        if presenting and not self.algorithm:
            self._add_stage_controls()
        for action in self._on_stage:
            action.setVisible(presenting)
        for action in self._everyday:
            action.setVisible(not presenting)
