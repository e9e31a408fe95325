"""Plots that show a drawing, which they fetch anew whenever the state has changed."""

from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QMouseEvent, QShowEvent

from ...charts.base.drawing import Drawing
from ...charts.base.marks import Chart
from ...charts.base.viewport import Viewport
from ...charts.runs.bound import bound_drawing
from ...charts.runs.run_drawings import picture_drawing
from ...charts.runs.scores import score_drawing, score_places
from ...charts.scatter.pairs import PairLayout, pairs_drawing, telling_columns
from ...core.arrays import Floats
from ...engine.results.lower_bound import has_bound
from ...engine.select.criteria import Score
from ..state.explorer import Explorer
from .plot import Plot

_REACH = 14  # pixels


class DrawnPlot(Plot):
    def __init__(self, explorer: Explorer, name: str, make: Callable[[], Drawing | None]) -> None:
        super().__init__(explorer, explorer.display.shown, name)
        self._make = make
        self._drawing: Drawing | None = None
        self._chart: tuple[Viewport, Chart] | None = None
        explorer.display.changed.connect(self.fetch)
        explorer.analyses.ready.connect(self.fetch)

    def drawing(self) -> Drawing | None:
        return self._drawing

    def fetch(self) -> None:
        if not self.isVisible():
            return
        old, self.shown = self._drawing, self.explorer.display.shown
        self._drawing, self._chart = self._make(), None
        if new := self._drawing:
            self.set_axes(new.axes)
            self._box.setMouseEnabled(*[bool(new.axes)] * 2)
            if not old or old.bounds != new.bounds:
                self.forget_zoom()
            self.frame(new.bounds)
        self.viewport().update()

    def chart(self, viewport: Viewport) -> Chart:
        if not self._drawing:
            return Chart("Working…", "", [])
        if not self._chart or self._chart[0] != viewport:
            self._chart = viewport, self._drawing.chart(viewport)
        return self._chart[1]

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.fetch()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.forget_zoom()
        self.fetch()


class PairsPlot(DrawnPlot):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, "Pairs of columns", self._pairs)
        self.setToolTip("Click a pair to open it in the scatter")

    @property
    def pair_layout(self) -> PairLayout:
        plane = self.shown.plane
        columns = plane.columns if plane else telling_columns(self.shown.snapshot.mixture)
        return PairLayout(columns, self.area(), self.shown.style.zoom)

    def clicked(self, pixel: Floats) -> None:
        if pair := self.pair_layout.pair_at(pixel):
            self.explorer.display.set_axes(pair)

    def _pairs(self) -> Drawing:
        shown = self.shown
        return pairs_drawing(shown.dataset, shown.snapshot, shown.style, self.pair_layout.columns)


class PicturePlot(DrawnPlot):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, "Pictures", self._pictures)

    def _pictures(self) -> Drawing | None:
        dataset, snapshot, style = self.shown.dataset, self.shown.snapshot, self.shown.style
        return picture_drawing(dataset, snapshot, style) if dataset.pictured else None


class BoundPlot(DrawnPlot):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, "The lower bound under the likelihood", self._bound)

    def _bound(self) -> Drawing | None:
        shown = self.shown
        if shown.style.bare or not has_bound(shown.snapshot):
            return None
        return bound_drawing(shown.dataset, shown.snapshot, shown.style)


class ScorePlot(DrawnPlot):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, "Model scores by number of clusters", self._scores)
        self.setToolTip("Click a fit to open it. Scroll to zoom.")
        self.scores, self.criterion = list[Score](), "bic"

    def clicked(self, pixel: Floats) -> None:
        scores, area = self.scores, self.area()
        pixels = area.to_pixels(score_places(scores, self.criterion)).clip(0, (np.inf, area.height))
        gaps = np.hypot(*(pixels - pixel).T)
        if scores and gaps.min() <= _REACH:
            self.explorer.batch_fits.open(scores[gaps.argmin()])

    def _scores(self) -> Drawing:
        found = self.explorer.session.study.comparison
        self.scores = found.selection.scores if found else []
        self.criterion = found.selection.scope.criterion if found else "bic"
        style = self.explorer.display.plain_style
        return score_drawing(
            self.scores, self.criterion, style, self.shown.run.config.covariance, True
        )
