"""The likelihood curve."""

from dataclasses import replace

from PySide6.QtGui import QMouseEvent

from ...charts.base.drawing import Axis
from ...charts.base.marks import Chart
from ...charts.base.viewport import Viewport
from ...charts.runs.curves import Curves
from ...core.arrays import Floats
from ...workspace.shown import Shown
from ..state.explorer import Explorer
from .plot import Plot


class CurvePlot(Plot):
    def __init__(self, explorer: Explorer, shown: Shown) -> None:
        super().__init__(explorer, shown, "Likelihood curve")
        self.setToolTip("Click to go to an iteration. Scroll to zoom, double-click to see all.")
        self.curves = self._current_curves()
        explorer.analyses.ready.connect(self._refresh)
        self._refresh()

    def refresh(self, before: Shown) -> None:
        if before.run.past is not self.shown.run.past:
            self.forget_zoom()
        if replace(before, bounds=self.shown.bounds) != self.shown:
            self._refresh()

    def chart(self, viewport: Viewport) -> Chart:
        return self.curves.chart(self.shown.style, viewport.bounds)

    def fit_to_data(self) -> None:
        self.forget_zoom()
        self._refresh()

    def clicked(self, pixel: Floats) -> None:
        iteration = round(self.area().to_data(pixel)[0])
        if self.live and self.area().holds(pixel) and 0 <= iteration <= self.shown.run.iteration:
            self.explorer.playback.seek(iteration)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit_to_data()

    def _current_curves(self) -> Curves:
        shown = self.shown
        if shown.style.bare:
            return Curves(shown.run.algorithm.objective, [], 0, [])
        if shown.style.likelihood:
            self.explorer.analyses.request_curves([shown.run, *reversed(shown.others)])
        return Curves.of(shown.run, shown.snapshot, shown.style, shown.others, shown.best)

    def _refresh(self) -> None:
        before, self.curves = self.curves, self._current_curves()
        if before.objective is not self.curves.objective:
            self.forget_zoom()
        self.set_axes((Axis("Iteration", whole=True), Axis(ticks=not self.shown.style.bare)))
        self.frame(self.curves.bounds())
        self.redraw()
