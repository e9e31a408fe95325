"""The likelihood curve."""

from PySide6.QtGui import QMouseEvent

from ...charts.curves import Curves
from ...charts.marks import Chart
from ...charts.viewport import Viewport
from ...engine.arrays import Floats
from ..state.explorer import Explorer
from .plot import Plot


class CurvePlot(Plot):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, "Likelihood curve")
        session = self._session = explorer.session
        self.x_axis.whole = True
        self.name_axes("Iteration", "")
        self.setToolTip("Click to go to an iteration. Scroll to zoom, double-click to see all.")
        self.curves = self._current_curves()
        for signal in (session.moved, session.runs_changed, explorer.display.changed):
            signal.connect(self._refresh)
        explorer.analyses.ready.connect(self._refresh)
        session.settings_changed.connect(self.forget_zoom)
        self._refresh()

    def chart(self, viewport: Viewport) -> Chart:
        return self.curves.chart(self.explorer.display.style, viewport.bounds)

    def fit_to_data(self) -> None:
        self.forget_zoom()
        self._refresh()

    def clicked(self, pixel: Floats) -> None:
        iteration = round(self.area().to_data(pixel)[0])
        if self.area().holds(pixel) and 0 <= iteration <= self._session.run.iteration:
            self.explorer.playback.seek(iteration)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit_to_data()

    def _current_curves(self) -> Curves:
        session, style = self._session, self.explorer.display.style
        if style.likelihood:
            self.explorer.analyses.request_curves([session.run, *reversed(session.others)])
        return Curves.of(session.run, session.snapshot, style, session.others, session.best)

    def _refresh(self) -> None:
        before, self.curves = self.curves, self._current_curves()
        if before.objective is not self.curves.objective:
            self.forget_zoom()
        self.frame(self.curves.bounds())
        self.redraw()
