"""Every view of the window, each made when it is first shown, and which of them a tab holds."""

from collections.abc import Mapping
from functools import cached_property

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from ..charts.drawing import Drawing
from ..charts.wording import shortened
from ..workspace.run_list import plotted_runs, runs_drawing
from .menus.actions import Actions
from .menus.toolbar import menu_button
from .panels.choose_k import ChooseKPanel
from .panels.cluster_list import ClusterList
from .panels.data import ColumnsPanel, ReadingPanel
from .panels.findings import ClassesPanel, OtherColumnsPanel, ProfilesPanel, TrustPanel
from .panels.parameters import ParametersPanel
from .panels.rows import RowsPanel
from .panels.runs import RunsPanel
from .panels.side_by_side import SideBySidePanel
from .plots.attribution import AttributionPlot
from .plots.curve import CurvePlot
from .plots.drawn import DrawnPlot, PairsPlot, ScorePlot
from .plots.plot import Plot
from .plots.scatter import ScatterPlot
from .state.explorer import Explorer
from .widgets.card import Card
from .widgets.controls import Panel, splitter, tool_button

# For each tab, the views at its right and below. At its left stands the scatter, unless named.
_PLACES = {
    "fit": ("charts", "parameters"),
    "profiles": ("profiles", "cluster_list"),
    "heat_map": ("heat_map", "cluster_list"),
    "other": ("other_columns", "cluster_list"),
    "classes": ("classes", "cluster_list"),
    "trust": ("trust", "cluster_list"),
    "runs": ("run_curves", "runs"),
    "choose_k": ("scores", "choose_k"),
    "side": ("rival", "side_by_side"),
    "rows": ("rows", ""),
    "data": ("rows", "reading", "columns"),
}


class Views(QObject):
    def __init__(self, parent: QWidget, explorer: Explorer) -> None:
        super().__init__(parent)
        self._explorer, self._display = explorer, explorer.display
        self._cards: dict[str, Card] = {}
        self.actions: Actions  # set by the window, whose menus need the plots
        shown = self._display.shown
        self.scatter, self.curve = ScatterPlot(explorer, shown), CurvePlot(explorer, shown)
        self.attribution, self.parameters = (
            AttributionPlot(explorer, shown),
            ParametersPanel(explorer),
        )
        self.scatter.view_chosen.connect(self._display.set_bounds)
        self._display.changed.connect(self._show_runs)
        explorer.rivalry.ready.connect(self._show_runs)

    def places(self) -> tuple[QWidget | None, QWidget | None, Panel | None]:
        """What stands at the left, at the right and below on the open tab."""
        right, below, *left = _PLACES[self._display.tab]
        if right == "rival" and not self._display.rival:
            right = ""
        return (
            self._view((*left, self._display.hero)[0]),
            self._view(right),
            getattr(self, below, None),
        )

    def card(self, key: str) -> Card:
        if key not in self._cards:
            tools = self._tools(key) if key in ("scatter", "pairs") else []
            self._cards[key] = getattr(self, key).in_card(key, *tools)
        return self._cards[key]

    def plots_in_view(self) -> dict[str, Drawing | None]:
        cards = (card for card in self._cards.values() if card.content.isVisible())
        return {card.key: getattr(self, card.key).drawing() for card in cards}

    @cached_property
    def charts(self) -> QWidget:
        return splitter(Qt.Orientation.Vertical, self.card("curve"), self.card("attribution"))

    @cached_property
    def pairs(self) -> PairsPlot:
        return PairsPlot(self._explorer)

    @cached_property
    def cluster_list(self) -> ClusterList:
        return ClusterList(self._explorer)

    @cached_property
    def profiles(self) -> ProfilesPanel:
        return ProfilesPanel(self._explorer)

    @cached_property
    def heat_map(self) -> DrawnPlot:
        plot = DrawnPlot(
            self._explorer, "Heat map of the profiles", self._explorer.findings.heat_map
        )
        self._explorer.findings.ready.connect(plot.fetch)
        return plot

    @cached_property
    def other_columns(self) -> OtherColumnsPanel:
        return OtherColumnsPanel(self._explorer)

    @cached_property
    def classes(self) -> ClassesPanel:
        return ClassesPanel(self._explorer)

    @cached_property
    def trust(self) -> TrustPanel:
        return TrustPanel(self._explorer)

    @cached_property
    def runs(self) -> RunsPanel:
        return RunsPanel(self._explorer, self._by_key)

    @cached_property
    def run_curves(self) -> DrawnPlot:
        def curves() -> Drawing:
            study, style = self._explorer.session.study, self._display.plain_style
            if style.likelihood:
                self._explorer.analyses.request_curves([e.run for e in plotted_runs(study, style)])
            return runs_drawing(study, style)

        return DrawnPlot(self._explorer, "Curves of the runs", curves)

    @cached_property
    def choose_k(self) -> ChooseKPanel:
        return ChooseKPanel(self._explorer)

    @cached_property
    def scores(self) -> ScorePlot:
        return ScorePlot(self._explorer)

    @cached_property
    def rival(self) -> ScatterPlot:
        plot = ScatterPlot(self._explorer, self._explorer.rivalry.right or self._display.shown)
        plot.view_chosen.connect(self._display.set_bounds)
        return plot

    @cached_property
    def side_by_side(self) -> SideBySidePanel:
        return SideBySidePanel(self._explorer)

    @cached_property
    def rows(self) -> RowsPanel:
        return RowsPanel(self._explorer)

    @cached_property
    def columns(self) -> ColumnsPanel:
        return ColumnsPanel(self._explorer)

    @cached_property
    def reading(self) -> ReadingPanel:
        return ReadingPanel(self._explorer)

    @property
    def _by_key(self) -> Mapping[str, QAction]:
        return self.actions.by_key

    def _view(self, name: str) -> QWidget | None:
        view: QWidget | None = getattr(self, name, None)
        return self.card(name) if isinstance(view, Plot) else view

    def _tools(self, key: str) -> list[QWidget]:
        tools = {
            name: tool_button(self._by_key[name], "small", text=False)
            for name in (("pairs", "lasso", "fit") if key == "scatter" else ("pairs",))
        }
        for name, tool in tools.items():
            tool.setProperty("tool", True)
            action = self._by_key[name]
            if name == "pairs":  # not for two columns
                action.enabledChanged.connect(tool.setVisible)
                tool.setHidden(not action.isEnabled())
        if key == "pairs":
            return list(tools.values())
        return [
            *tools.values(),
            menu_button(self.actions, "overlays", "Ellipses, colours and more", "small"),
        ]

    def _show_runs(self) -> None:
        rivalry, rival = self._explorer.rivalry, self._display.rival
        left, right = rivalry.left, rivalry.right
        self.scatter.prefix = (
            f"{shortened(self._explorer.session.entry.title, 16)}: " if rival else ""
        )
        for plot in (self.scatter, self.curve, self.attribution):
            plot.show_run(left)
        if rival and right:
            self.rival.prefix = f"{shortened(rival.title, 16)}: "
            self.rival.show_run(right)
