"""How the workspace is shown: its view, together with the theme and presentation mode."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication

from ...charts.base.style import Style, Subset
from ...charts.base.themes import DARK, LIGHT, THEMES
from ...charts.base.viewport import Bounds
from ...charts.runs.collapse import lone_cluster
from ...charts.scatter.projection import SEPARATING, Projection
from ...charts.scatter.recolouring import in_mean_colours
from ...core.arrays import Mask
from ...engine.kernels import loading
from ...engine.results.lower_bound import has_bound
from ...tables.row_set import RowSet
from ...workspace.runs import RunEntry
from ...workspace.shown import Shown
from ...workspace.study import View
from .preferences import Preferences
from .session import Session
from .tabs import PLOTS, TABS

_PRESENTATION_ZOOM = 1.4


class Display(QObject):
    """All that it tells is derived when asked, so it cannot fall behind the workspace."""

    changed = Signal()  # anything
    restyled = Signal()  # the theme or the size of text

    def __init__(self, parent: QObject, session: Session, preferences: Preferences) -> None:
        super().__init__(parent)
        self._session, self._preferences = session, preferences
        self._projected: tuple[object, Projection] | None = None
        self._styled: tuple[object, Style] | None = None
        self._picked: tuple[object, Subset | None] = (None, None)
        self._last_tabs: dict[str, str] = {}
        self.presenting = False
        self.tool = ""  # what a drag in the scatter does, if not pan
        self._read_theme()
        session.changed.connect(self.changed)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)

    @property
    def view(self) -> View:
        return self._session.study.view

    @property
    def tab(self) -> str:
        tab = self._session.workspace.tab
        return tab if self.offers(tab) else "profiles" if tab in TABS else "fit"

    @property
    def page(self) -> str:
        return TABS[self.tab].page

    def offers(self, tab: str) -> bool:
        source = self._session.source
        if tab == "classes":
            return bool(source.dataset.few_classes)
        if tab == "other":
            taken = {*source.dataset.fitted_columns, source.dataset.weights_column}
            return not taken.issuperset(source.table.names)
        return tab in TABS

    @property
    def filled(self) -> str:
        plot = self._session.workspace.filled
        if plot == "rival" and not self.rival:
            return ""
        if not self.can_draw(plot):
            return ""
        return self.hero if plot in ("scatter", "pairs") else plot if plot in PLOTS else ""

    def can_draw(self, plot: str) -> bool:
        if plot == "collapse":  # a lesson's point, and no help with real data
            staged = self._session.workspace.scene is not None
            return staged and lone_cluster(self._session.snapshot) is not None
        if plot == "bound":
            return self.view.overlays.half_steps and has_bound(self._session.snapshot)
        return plot != "picture" or self._session.dataset.pictured

    @property
    def hero(self) -> str:
        return "pairs" if self.style.pairs else "scatter"

    @property
    def rival(self) -> RunEntry | None:
        """While two runs stand side by side."""
        return self._session.study.rival if self.tab == "side" else None

    @property
    def style(self) -> Style:
        """Asked for many times in each step, so it is kept while the workspace is the same."""
        session = self._session
        key = session.workspace, session.snapshot, loading.ready()
        if not self._styled or self._styled[0] != key:
            self._styled = key, self._make_style()
        return self._styled[1]

    @property
    def plain_style(self) -> Style:
        """For plots whose colours do not stand for clusters."""
        return replace(self.style, theme=self.theme)

    def _make_style(self) -> Style:
        overlays, session, tab = self.view.overlays, self._session, self.tab
        clusters = session.snapshot.mixture.clusters
        style: dict[str, Any] = vars(overlays) | {
            "supervised": overlays.supervised or tab == "classes",
            "pairs": overlays.pairs and len(session.dataset.columns) > 2 and tab != "side",
            "boundaries": overlays.boundaries
            or (
                tab == "profiles"
                and len(session.dataset.columns) == 1
                and not session.dataset.categories
            ),
            "trails": overlays.trails and tab in ("fit", "side"),
            "bare": bool(session.entry.plan) or not loading.ready(),
        }
        if not session.dataset.classes:
            style["supervised"] = False
            style["colouring"] = "cluster" if overlays.colouring == "class" else overlays.colouring
        if (overlays.selected or 0) >= clusters:
            style["selected"] = None
        zoom = _PRESENTATION_ZOOM if self.presenting else 1
        theme = self.theme
        if not style["bare"]:
            theme = in_mean_colours(theme, session.dataset, session.snapshot)
        plain = Style(**style, theme=theme, zoom=zoom, picked=self._picked_points())
        return plain.named(session.entry.naming, clusters)

    def _picked_points(self) -> Subset | None:
        rows, source = self.view.picked, self._session.source
        if self._picked[0] != (key := (rows, source.dataset.points)):
            mask = rows.mask[source.used] if rows else None
            self._picked = key, Subset(mask) if mask is not None and mask.any() else None
        return self._picked[1]

    @property
    def projection(self) -> Projection:
        entry, axes = self._session.entry, self.view.axes
        plane = entry.plane if axes == SEPARATING else None
        key = entry.points, entry.config.standardize, axes, plane
        if not self._projected or self._projected[0] != key:
            dataset, scale = entry.source.dataset, entry.run.problem.scale
            matrix = plane.matrix if plane else None
            self._projected = key, Projection.of(dataset, scale, axes, matrix)
        return self._projected[1]

    @property
    def shown(self) -> Shown:
        study, entry = self._session.study, self._session.entry
        return Shown(
            entry.source,
            entry.run,
            self._session.snapshot,
            self.style,
            self.projection,
            study.view.bounds,
            study.rivals(entry),
            study.best(entry),
            entry.edited,
            entry.plane,
        )

    def set_view(self, **changes: Any) -> None:
        self._session.amend(self._session.workspace.with_view(replace(self.view, **changes)))

    def set(self, **overlays: Any) -> None:
        bounds = None if "equal_scale" in overlays else self.view.bounds
        self.set_view(overlays=replace(self.view.overlays, **overlays), bounds=bounds)

    def set_axes(self, axes: tuple[int, ...]) -> None:
        self.set_view(axes=axes, bounds=None, overlays=replace(self.view.overlays, pairs=False))

    def set_bounds(self, bounds: Bounds | None) -> None:
        self.set_view(bounds=bounds)

    def open_tab(self, tab: str, filled: str = "") -> None:
        self._last_tabs[self.page] = self.tab
        self._session.amend(replace(self._session.workspace, tab=tab, filled=filled))

    def open_page(self, page: str) -> None:
        first = next(key for key, tab in TABS.items() if tab.page == page)
        self.open_tab(self.tab if page == self.page else self._last_tabs.get(page, first))

    def fill(self, plot: str) -> None:
        """Give the window to this plot or, if it has it, back to all."""
        if plot in ("", self.filled):
            self.open_tab(self.tab)
        else:
            in_view = plot == self.hero and self.tab != "data"
            self.open_tab(self.tab if in_view else PLOTS[plot][1], plot)

    def pick(self, rows: RowSet | None) -> None:
        self.set_view(picked=rows)

    def pick_points(self, points: Mask, adding: bool = False) -> None:
        picked = self.style.picked
        self.pick(
            self._session.source.row_set(points | picked.mask if adding and picked else points)
        )

    def take_tool(self, tool: str) -> None:
        """Taking the one in hand puts it away."""
        self.tool = "" if tool == self.tool else tool
        self.changed.emit()

    def select(self, cluster: int | None) -> None:
        self.set(selected=cluster)

    def select_next(self) -> None:
        following = 0 if self.style.selected is None else self.style.selected + 1
        self.select(following if following < self._session.snapshot.mixture.clusters else None)

    def set_presenting(self, on: bool) -> None:
        if on != self.presenting:
            self.presenting = on
            self._restyle()

    def choose_theme(self, name: str) -> None:
        self._preferences.theme = name
        self._restyle()

    def _read_theme(self) -> None:
        dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.theme = THEMES.get(self._preferences.theme, DARK if dark else LIGHT)

    def _restyle(self) -> None:
        self._read_theme()
        self._styled = None
        self.restyled.emit()
        self.changed.emit()
