"""The point-attribution chart."""

import numpy as np

from ...drawing.marks import Chart
from ...drawing.strip import BOUNDS, Strip, make_strip, strip_chart
from ...drawing.viewport import Viewport
from ...engine.arrays import Floats
from ..state.explorer import Explorer
from ..state.lanes import Memo
from .plot import Plot


class AttributionPlot(Plot):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, "Point attribution")
        self._strip: Memo[Strip] = Memo(explorer.new_lane(), self.redraw)
        self.setMouseEnabled(False, False)
        self.hideAxis("bottom")
        self.plotItem.setContentsMargins(4, 9, 8, 9)
        self.name_axes("", "Share")
        self.setToolTip(
            "<p>A thin column for each point (of a sample, if there are many), grouped by cluster, "
            "surest first. The numbers are the clusters' sizes. Click to highlight one.</p>"
        )
        self.frame(BOUNDS)
        explorer.session.moved.connect(self.redraw)
        explorer.display.changed.connect(self.redraw)

    def chart(self, viewport: Viewport) -> Chart:
        snapshot, look = self.explorer.session.snapshot, self.explorer.display.look
        width = round(viewport.width * viewport.density)
        strip = self._strip.get(
            (snapshot, look, width), lambda: make_strip(snapshot, look, width), instant=True
        )
        assert strip is not None
        return strip_chart(snapshot, look, strip, viewport)

    def clicked(self, pixel: Floats) -> None:
        display, area = self.explorer.display, self.area()
        if self._strip.value and area.holds(pixel):
            cluster = (
                int(np.searchsorted(self._strip.value.edges, area.to_data(pixel)[0], "right")) - 1
            )
            display.select(None if cluster == display.look.selected else cluster)
