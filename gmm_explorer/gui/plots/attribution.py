"""The point-attribution chart."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent

from ...charts.base.marks import Area, Chart
from ...charts.base.viewport import Viewport
from ...charts.runs.attribution import (
    MOST_SAMPLED,
    Bars,
    attribution_chart,
    attribution_frame,
    make_bars,
)
from ...charts.runs.leads import labels_at_hand
from ...core.arrays import Floats
from ...engine.run.snapshot import Snapshot
from ...workspace.shown import Shown
from ..state.explorer import Explorer
from ..workers import Memo, is_instant
from .plot import CLICK_SLACK, Plot

_INSTANT_LABELS = 2_000_000  # are counted in a few milliseconds


class AttributionPlot(Plot):
    def __init__(self, explorer: Explorer, shown: Shown) -> None:
        super().__init__(explorer, shown, "Point attribution")
        self._bars: Memo[tuple[Snapshot, Bars]] = Memo(explorer.new_worker(), self.redraw)
        self._swept: tuple[float, float] | None = None
        self.setMouseEnabled(False, False)
        self.plotItem.setContentsMargins(4, 9, 8, 2)
        self.setToolTip(
            "<p>A thin column for each point (of a sample, if there are many). The numbers count "
            "each cluster's points. Click to highlight a cluster; drag to select points.</p>"
        )
        self.refresh(shown)

    def refresh(self, before: Shown) -> None:
        bounds, axes = attribution_frame(self.shown.run.algorithm)
        self.set_axes(axes)
        self.frame(bounds)
        super().refresh(before)

    def chart(self, viewport: Viewport) -> Chart:
        run, snapshot, style = self.shown.run, self.shown.snapshot, self.shown.style
        if style.bare:
            return Chart("Point attribution", "", [])
        width = round(viewport.width * viewport.density)
        labels = labels_at_hand(run, snapshot.grouped(style.naming))
        points = snapshot.problem.points
        plain = points.weights is None and points.gaps is None
        counted = labels is not None and plain and points.count <= _INSTANT_LABELS
        rows = MOST_SAMPLED if counted else None
        made = self._bars.get(
            (snapshot, style, width),
            lambda: (snapshot, make_bars(run, snapshot, style, width, labels)),
            snapshot.estimated or is_instant(snapshot.problem, snapshot.mixture.clusters, 1, rows),
        )
        if not made or made[0].problem is not snapshot.problem:
            return Chart("Point attribution", "", [])
        chart = attribution_chart(made[0], style, made[1], viewport)
        if self._swept:
            corners = np.column_stack(
                [np.repeat(self._swept, 2), np.take(viewport.bounds, [2, 3, 3, 2])]
            )
            return replace(chart, marks=[*chart.marks, Area(corners, style.theme.accent, 0.3)])
        return chart

    def clicked(self, pixel: Floats) -> None:
        display, area = self.explorer.display, self.area()
        if self._bars.value and area.holds(pixel):
            edges = self._bars.value[1].edges
            cluster = int(np.searchsorted(edges, area.to_data(pixel)[0], "right")) - 1
            again = cluster == display.style.selected
            display.select(None if again or cluster >= self.shown.run.start.clusters else cluster)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        start, pixel = self._pressed_at, self.pixel_of(event)
        if start is not None and (self._swept or abs(pixel[0] - start[0]) > CLICK_SLACK):
            left, right = np.sort(self.area().to_data(np.array([start, pixel]))[:, 0]).clip(0, 1)
            self._swept = left, right
            self.redraw()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        swept, self._swept = self._swept, None
        super().mouseReleaseEvent(event)
        made = self._bars.value
        if swept and made and made[0].problem is self.shown.snapshot.problem:
            snapshot, bars = made
            adding = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self.explorer.picking.pick(partial(bars.points_between, snapshot, *swept), adding)
            self.redraw()
