"""The point-attribution chart."""

import numpy as np

from ...charts.attribution import BOUNDS, Bars, attribution_chart, make_bars
from ...charts.marks import Chart
from ...charts.viewport import Viewport
from ...engine.arrays import Floats
from ...workspace.shown import Shown
from ..state.explorer import Explorer
from ..workers import Memo
from .plot import Plot


class AttributionPlot(Plot):
    def __init__(self, explorer: Explorer, shown: Shown) -> None:
        super().__init__(explorer, shown, "Point attribution")
        self._bars: Memo[Bars] = Memo(explorer.new_worker(), self.redraw)
        self.setMouseEnabled(False, False)
        self.hideAxis("bottom")
        self.plotItem.setContentsMargins(4, 9, 8, 9)
        self.name_axes("", "Share")
        self.setToolTip(
            "<p>A thin column for each point (of a sample, if there are many), grouped by cluster, "
            "surest first. The numbers are the clusters' sizes. Click to highlight one.</p>"
        )
        self.frame(BOUNDS)

    def chart(self, viewport: Viewport) -> Chart:
        snapshot, style = self.shown.snapshot, self.shown.style
        if style.bare:
            return Chart("Point attribution", "", [])
        width = round(viewport.width * viewport.density)
        bars = self._bars.get(
            (snapshot, style, width), lambda: make_bars(snapshot, style, width), instant=True
        )
        assert bars is not None
        return attribution_chart(snapshot, style, bars, viewport)

    def clicked(self, pixel: Floats) -> None:
        display, area = self.explorer.display, self.area()
        if self._bars.value and area.holds(pixel):
            cluster = (
                int(np.searchsorted(self._bars.value.edges, area.to_data(pixel)[0], "right")) - 1
            )
            display.select(None if cluster == display.style.selected else cluster)
