"""A criterion against K. A click on a fit opens it."""

import numpy as np

from ...charts.marks import Chart
from ...charts.scores import score_bounds, score_chart, score_places
from ...charts.viewport import Viewport
from ...engine.arrays import Floats
from ...engine.scores import Score
from ...workspace.shown import Shown
from ..state.explorer import Explorer
from .plot import Plot

_REACH = 14  # pixels


class ScorePlot(Plot):
    def __init__(self, explorer: Explorer, shown: Shown) -> None:
        super().__init__(explorer, shown, "Model scores by number of clusters")
        self.x_axis.whole = True
        self.setToolTip("Click a fit to open it. Scroll to zoom.")
        self.show_scores([], "bic")

    def show_scores(self, scores: list[Score], criterion: str) -> None:
        self.scores, self.criterion = scores, criterion
        self.forget_zoom()
        self.y_axis.setStyle(showValues=bool(scores))
        self.frame(score_bounds(scores, criterion))
        self.redraw()

    def chart(self, viewport: Viewport) -> Chart:
        return score_chart(self.scores, self.criterion, self.shown.style.theme)

    def clicked(self, pixel: Floats) -> None:
        scores, area = self.scores, self.area()
        pixels = area.to_pixels(score_places(scores, self.criterion)).clip(0, (np.inf, area.height))
        gaps = np.hypot(*(pixels - pixel).T)
        if scores and gaps.min() <= _REACH:
            self.explorer.batch_fits.open(scores[gaps.argmin()])
