"""How the workspace is shown: its view, together with the theme and presentation mode."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication

from ...charts.projection import Projection
from ...charts.style import Style
from ...charts.themes import DARK, LIGHT, THEMES
from ...charts.viewport import Bounds
from ...engine.kernels import loading
from ...workspace.shown import Shown
from ...workspace.study import View
from .preferences import Preferences
from .session import Session

_PRESENTATION_ZOOM = 1.5


class Display(QObject):
    """All that it tells is derived when asked, so it cannot fall behind the workspace."""

    changed = Signal()  # anything
    restyled = Signal()  # the theme or the size of text

    def __init__(self, parent: QObject, session: Session, preferences: Preferences) -> None:
        super().__init__(parent)
        self._session, self._preferences = session, preferences
        self._projected: tuple[object, Projection] | None = None
        self.presenting = False
        self._read_theme()
        session.changed.connect(self.changed)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)

    @property
    def view(self) -> View:
        return self._session.study.view

    @property
    def tab(self) -> str:
        tab = self._session.workspace.tab
        return "parameters" if tab == "classes" and not self._session.dataset.classes else tab

    @property
    def style(self) -> Style:
        overlays, session = self.view.overlays, self._session
        style: dict[str, Any] = vars(overlays) | {
            "supervised": overlays.supervised or self.tab == "classes"
        }
        if not session.dataset.classes:
            style["supervised"] = False
            style["colouring"] = "cluster" if overlays.colouring == "class" else overlays.colouring
        if (overlays.selected or 0) >= session.snapshot.mixture.clusters:
            style["selected"] = None
        style["bare"] = bool(session.entry.plan) or not loading.ready()
        return Style(**style, theme=self._theme, zoom=_PRESENTATION_ZOOM if self.presenting else 1)

    @property
    def projection(self) -> Projection:
        entry, axes = self._session.entry, self.view.axes
        key = entry.points, entry.config.standardize, axes
        if not self._projected or self._projected[0] != key:
            self._projected = (
                key,
                Projection.of(entry.source.dataset, entry.run.problem.scale, axes),
            )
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
        )

    def set_view(self, **changes: Any) -> None:
        self._session.amend(self._session.workspace.with_view(replace(self.view, **changes)))

    def set(self, **overlays: Any) -> None:
        bounds = None if "equal_scale" in overlays else self.view.bounds
        self.set_view(overlays=replace(self.view.overlays, **overlays), bounds=bounds)

    def set_axes(self, axes: tuple[int, ...]) -> None:
        self.set_view(axes=axes, bounds=None)

    def set_bounds(self, bounds: Bounds | None) -> None:
        self.set_view(bounds=bounds)

    def open_tab(self, tab: str) -> None:
        self._session.amend(replace(self._session.workspace, tab=tab))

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
        self._theme = THEMES.get(self._preferences.theme, DARK if dark else LIGHT)

    def _restyle(self) -> None:
        self._read_theme()
        self.restyled.emit()
        self.changed.emit()
