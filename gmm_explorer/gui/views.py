"""Every view of the window, each made when it is first shown, and which of them a tab holds."""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Any

from propcache.api import cached_property
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QWidget

from ..charts.base.drawing import Drawing
from ..charts.runs.collapse import collapse_drawing
from ..charts.text.wording import shortened
from ..workspace.run_list import plotted_runs, runs_drawing
from .menus.actions import Actions
from .panels.brush_bar import BrushBar
from .panels.panel import Panel
from .panels.parameters import ParametersPanel
from .panels.runs import RunsPanel
from .panels.scene_bar import SceneBar
from .plots.attribution import AttributionPlot
from .plots.curve import CurvePlot
from .plots.drawn import DrawnPlot
from .plots.plot import Plot
from .plots.scatter import ScatterPlot
from .state.explorer import Explorer
from .state.tabs import TABS
from .widgets.card import Card
from .widgets.controls import W, splitter, tool_button

# For each tab, the views at its right and below. At its left stands the scatter, unless named.
_PLACES = {
    "fit": ("charts", "parameters"),
    "profiles": ("profiles", "cluster_list"),
    "heat_map": ("heat_map", "cluster_list", "profile_plot"),
    "other": ("other_columns", "cluster_list"),
    "classes": ("classes", ""),
    "trust": ("trust", ""),
    "runs": ("run_curves", "runs"),
    "choose_k": ("scores", "choose_k"),
    "side": ("rival", "side_by_side"),
    "rows": ("rows", ""),
    "data": ("rows", "reading", "columns"),
}
_BESIDE_PICTURE = 0.38  # of the width, for the scatter


def _when_needed(name: str) -> "cached_property[Any]":
    """Not even imported before then, for a quick launch."""
    return cached_property(
        lambda views: views.keep(resolve_name(f"{__package__}.{name}")(views.explorer))
    )


class Views(QWidget):
    """Never shown itself: it owns the views that have no place in the window yet."""

    pairs = _when_needed("plots.drawn:PairsPlot")
    picture = _when_needed("plots.drawn:PicturePlot")
    bound = _when_needed("plots.drawn:BoundPlot")
    cluster_list = _when_needed("panels.cluster_list:ClusterList")
    profiles = _when_needed("panels.findings:ProfilesPanel")
    other_columns = _when_needed("panels.findings:OtherColumnsPanel")
    classes = _when_needed("panels.findings:ClassesPanel")
    trust = _when_needed("panels.findings:TrustPanel")
    choose_k = _when_needed("panels.choose_k:ChooseKPanel")
    scores = _when_needed("plots.drawn:ScorePlot")
    side_by_side = _when_needed("panels.side_by_side:SideBySidePanel")
    rows = _when_needed("panels.rows:RowsPanel")
    columns = _when_needed("panels.data:ColumnsPanel")
    reading = _when_needed("panels.data:ReadingPanel")
    formulas = _when_needed("panels.formulas:FormulaPanel")

    def __init__(self, parent: QWidget, explorer: Explorer) -> None:
        super().__init__(parent)
        self.explorer, self._display = explorer, explorer.display
        self._cards: dict[str, Card] = {}
        self._pictured = False
        self.commands: Actions  # set by the window, whose menus need the plots
        shown = self._display.shown
        self.scatter, self.curve = ScatterPlot(explorer, shown), CurvePlot(explorer, shown)
        self.attribution = AttributionPlot(explorer, shown)
        self.parameters = ParametersPanel(explorer)
        for view in (self.scatter, self.curve, self.attribution, self.parameters):
            self.keep(view)
        self.hide()
        self.scatter.view_chosen.connect(self._display.set_bounds)
        self._display.changed.connect(self._show_runs)
        explorer.side_by_side.ready.connect(self._show_runs)

    def keep(self, view: W) -> W:
        view.setParent(self)
        return view

    def places(self) -> tuple[QWidget | None, QWidget | None, Panel | None]:
        """What stands at the left, at the right and below on the open tab."""
        right, below, *left = _PLACES[self._display.tab]
        if right == "rival" and not self._display.rival:
            right = ""
        if below == "parameters" and self._display.style.half_steps:
            below = "formulas"
        if self.explorer.painter.on_canvas:
            _ = self.brush_bar
        at_left = self._view(left[0] if left else self._display.hero)
        return at_left, self._view(right), getattr(self, below, None)

    @property
    def share(self) -> float:
        """The left side's part of the width."""
        tab, pictured = self._display.tab, self.explorer.session.dataset.pictured
        return _BESIDE_PICTURE if tab == "fit" and pictured else TABS[tab].share

    def choose_charts(self, only_one: bool) -> None:
        """A picture, above the curve, or a collapse takes the place of the attribution chart."""
        pictured = self.explorer.session.dataset.pictured
        if pictured and self.card("picture").parent() is not self.charts:
            self.charts.insertWidget(0, self.card("picture"))
        if "picture" in self._cards:
            self.card("picture").setVisible(pictured)
        self.card("curve").setHidden(only_one and pictured)
        collapsed = self._display.can_draw("collapse") and not (only_one or pictured)
        if collapsed and self.card("collapse").parent() is not self.charts:
            self.charts.addWidget(self.card("collapse"))
            self.charts.setSizes([10_000] * self.charts.count())
        if "collapse" in self._cards:
            self.card("collapse").setVisible(collapsed)
        self.card("attribution").setHidden(only_one or pictured or collapsed)
        if pictured != self._pictured:
            self._pictured = pictured
            self.charts.setSizes([21_000, 10_000, 10_000, 10_000])

    def card(self, key: str) -> Card:
        if key not in self._cards:
            self._cards[key] = self.keep(getattr(self, key).in_card(key, *self._tools(key)))
            if options := self._options(key):
                self._cards[key].offer(options)
        return self._cards[key]

    def plots_in_view(self) -> dict[str, Drawing | None]:
        cards = (card for card in self._cards.values() if card.content.isVisible())
        return {card.key: getattr(self, card.key).drawing() for card in cards}

    @cached_property
    def brush_bar(self) -> BrushBar:
        return BrushBar(self.scatter, self.explorer, self._by_key)

    @cached_property
    def charts(self) -> QSplitter:
        return splitter(Qt.Orientation.Vertical, self.card("curve"), self.card("attribution"))

    @cached_property
    def profile_plot(self) -> DrawnPlot:
        plot = DrawnPlot(self.explorer, "Profile plot", self.explorer.findings.profile_plot)
        self.explorer.findings.ready.connect(plot.fetch)
        return self.keep(plot)

    @cached_property
    def heat_map(self) -> DrawnPlot:
        plot = DrawnPlot(self.explorer, "Heat map of the profiles", self.explorer.findings.heat_map)
        self.explorer.findings.ready.connect(plot.fetch)
        return self.keep(plot)

    @cached_property
    def collapse(self) -> DrawnPlot:
        def drawing() -> Drawing | None:
            return collapse_drawing(self.explorer.session.snapshot, self._display.style)

        return self.keep(DrawnPlot(self.explorer, "Likelihood as a cluster shrinks", drawing))

    @cached_property
    def scene_bar(self) -> SceneBar:
        return self.keep(SceneBar(self.explorer, self._by_key))

    @cached_property
    def runs(self) -> RunsPanel:
        return self.keep(RunsPanel(self.explorer, self._by_key))

    @cached_property
    def run_curves(self) -> DrawnPlot:
        def curves() -> Drawing:
            study, style = self.explorer.session.study, self._display.plain_style
            if style.likelihood:
                self.explorer.analyses.request_curves([e.run for e in plotted_runs(study, style)])
            return runs_drawing(study, style)

        return self.keep(DrawnPlot(self.explorer, "Curves of the runs", curves))

    @cached_property
    def rival(self) -> ScatterPlot:
        plot = ScatterPlot(self.explorer, self.explorer.side_by_side.right or self._display.shown)
        plot.view_chosen.connect(self._display.set_bounds)
        return self.keep(plot)

    @property
    def _by_key(self) -> Mapping[str, QAction]:
        return self.commands.by_key

    def _view(self, name: str) -> QWidget | None:
        view: QWidget | None = getattr(self, name, None)
        return self.card(name) if isinstance(view, Plot) else view

    def _tools(self, key: str) -> list[QWidget]:
        """Each is in view only while it applies."""
        display, tools = self._display, []
        applies: dict[str, Callable[[], bool]] = {
            "pairs": lambda: len(self.explorer.session.dataset.columns) > 2,
            "lasso": lambda: display.tool == "lasso",
            "fit": lambda: display.view.bounds is not None,
        }
        for name in {"scatter": tuple(applies), "pairs": ("pairs",)}.get(key, ()):
            tool: QWidget = self.keep(tool_button(self._by_key[name], "small", text=False))
            tool.setProperty("tool", True)
            tool.setHidden(not applies[name]())
            display.changed.connect(lambda tool=tool, name=name: tool.setVisible(applies[name]()))
            tools.append(tool)
        return tools

    def _options(self, key: str) -> list[QAction]:
        menus = self.commands.menus
        if key == "scatter":
            return [*menus["overlays"].actions(), self._by_key["lasso"]]
        return menus["curves"].actions() if key in ("curve", "run_curves") else []

    def _show_runs(self) -> None:
        side_by_side, rival = self.explorer.side_by_side, self._display.rival
        left, right = side_by_side.left, side_by_side.right
        self.scatter.prefix = (
            f"{shortened(self.explorer.session.entry.title, 16)}: " if rival else ""
        )
        for plot in (self.scatter, self.curve, self.attribution):
            plot.show_run(left)
        if rival and right:
            self.rival.prefix = f"{shortened(rival.title, 16)}: "
            self.rival.show_run(right)
