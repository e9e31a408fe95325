"""The likelihood curve."""

from PySide6.QtGui import QMouseEvent

from ...drawing.curves import Curves
from ...drawing.marks import Chart
from ...drawing.viewport import Viewport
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
        return self.curves.chart(self.explorer.display.look, viewport.bounds)

    def fit_to_data(self) -> None:
        self.forget_zoom()
        self._refresh()

    def clicked(self, pixel: Floats) -> None:
        iteration = round(self.area().to_data(pixel)[0])
        if self.area().holds(pixel) and 0 <= iteration <= self._session.run.iteration:
            self.explorer.transport.seek(iteration)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit_to_data()

    def _current_curves(self) -> Curves:
        session, look = self._session, self.explorer.display.look
        if look.likelihood:
            self.explorer.analyses.request_curves([session.run, *reversed(session.others)])
        return Curves.of(session.run, session.snapshot, look, session.others, session.best)

    def _refresh(self) -> None:
        before, self.curves = self.curves, self._current_curves()
        if before.criterion is not self.curves.criterion:
            self.forget_zoom()
        self.frame(self.curves.bounds())
        self.redraw()
