"""BIC or AIC against K. A click on a fit opens it."""

import numpy as np

from ...charts.marks import Chart
from ...charts.scores import score_bounds, score_chart, score_places
from ...charts.viewport import Viewport
from ...engine.arrays import Floats
from ..state.explorer import Explorer
from .plot import Plot

_REACH = 14  # pixels


class ScorePlot(Plot):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, "Model scores by number of clusters")
        self._batch_fits, self.measure = explorer.batch_fits, "bic"
        self.x_axis.whole = True
        self.setToolTip("Click a fit to open it. Scroll to zoom.")
        self._batch_fits.scored.connect(self._refresh)
        self._refresh()

    def show_measure(self, measure: str) -> None:
        self.measure = measure
        self._refresh()

    def chart(self, viewport: Viewport) -> Chart:
        theme = self.explorer.display.style.theme
        return score_chart(self._batch_fits.scores, self.measure, theme, viewport.bounds)

    def clicked(self, pixel: Floats) -> None:
        scores, area = self._batch_fits.scores, self.area()
        pixels = area.to_pixels(score_places(scores, self.measure)).clip(0, (np.inf, area.height))
        gaps = np.hypot(*(pixels - pixel).T)
        if scores and gaps.min() <= _REACH:
            self._batch_fits.open(scores[gaps.argmin()])

    def _refresh(self) -> None:
        self.forget_zoom()
        self.y_axis.setStyle(showValues=bool(self._batch_fits.scores))
        self.frame(score_bounds(self._batch_fits.scores, self.measure, self._batch_fits.ks))
        self.redraw()
