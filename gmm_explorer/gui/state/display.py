"""How things are shown: the look, the projection, the theme and presentation mode."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication

from ...charts.projection import Projection
from ...charts.style import Style
from ...charts.themes import DARK, LIGHT, THEMES, Theme
from .preferences import Preferences
from .session import Session

_PRESENTATION_ZOOM = 1.5


class Display(QObject):
    changed = Signal()  # the look or the projection
    restyled = Signal()  # the theme or the size of text
    reframed = Signal()  # other axes, so the scatter must find its data again
    tab_wanted = Signal(str)

    def __init__(self, parent: QObject, session: Session, preferences: Preferences) -> None:
        super().__init__(parent)
        self._session, self._preferences = session, preferences
        self.style = Style(self._theme())
        self._standardized = session.entry.config.standardize
        self._clusters = session.snapshot.mixture.clusters
        self.projection = Projection.of(session.dataset, session.run.problem.scale)
        session.data_changed.connect(self._on_new_data)
        session.source_changed.connect(self._on_new_labels)
        session.moved.connect(self._follow_model)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)

    @property
    def presenting(self) -> bool:
        return self.style.zoom > 1

    def set(self, **changes: Any) -> None:
        style = replace(self.style, **changes)
        if style != self.style:
            restyled = (style.theme, style.zoom) != (self.style.theme, self.style.zoom)
            reframed = style.equal_scale != self.style.equal_scale
            self.style = style
            if restyled:
                self.restyled.emit()
            if reframed:
                self.reframed.emit()
            self.changed.emit()

    def select(self, cluster: int | None) -> None:
        self.set(selected=cluster)

    def select_next(self) -> None:
        following = 0 if self.style.selected is None else self.style.selected + 1
        self.select(following if following < self._clusters else None)

    def set_axes(self, axes: tuple[int, ...]) -> None:
        session = self._session
        self._standardized = session.entry.config.standardize
        self.projection = Projection.of(session.dataset, session.run.problem.scale, axes)
        self.reframed.emit()
        self.changed.emit()

    def set_presenting(self, on: bool) -> None:
        self.set(zoom=_PRESENTATION_ZOOM if on else 1.0)

    def choose_theme(self, name: str) -> None:
        self._preferences.theme = name
        self._restyle()
        self.changed.emit()

    def _theme(self) -> Theme:
        dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        return THEMES.get(self._preferences.theme, DARK if dark else LIGHT)

    def _restyle(self) -> None:
        self.set(theme=self._theme())

    def _on_new_data(self) -> None:
        self.style = replace(self.style, selected=None)
        self.set_axes((0, 1))

    def _on_new_labels(self) -> None:
        if not self._session.dataset.classes:
            by_class = self.style.colouring == "class"
            self.set(supervised=False, colouring="cluster" if by_class else self.style.colouring)

    def _follow_model(self) -> None:
        if self._clusters != self._session.snapshot.mixture.clusters:
            self._clusters = self._session.snapshot.mixture.clusters
            self.select(None)
        if self._standardized != self._session.entry.config.standardize:
            self.set_axes(self.projection.axes)
