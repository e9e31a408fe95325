"""What all plots share. pyqtgraph gives the axes, zoom and pan; the marks are painted on top."""

import html
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
import shiboken6
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QSinglePointEvent,
)
from PySide6.QtWidgets import QWidget

from ...charts.base.drawing import Axis, Drawing
from ...charts.base.marks import Chart
from ...charts.base.scale_ticks import own_tick_text, own_ticks
from ...charts.base.viewport import Bounds, Viewport, round_step
from ...charts.text.wording import shortened, tick, ticks
from ...core.arrays import Floats
from ...engine.data.transforms import Transform
from ...workspace.shown import Shown
from ..overrides import errors_reported
from ..state.explorer import Explorer
from ..widgets.card import Card
from ..widgets.controls import Caption, label
from ..widgets.style_sheet import SMALL_SIZE, TEXT_SIZE
from .painting import MarkPainter

CLICK_SLACK = 4  # pixels that the pointer may slip during a click
_LOW = 150  # pixels


def _multiples(spacing: float, low: float, high: float) -> list[float]:
    return [
        step * spacing for step in range(math.ceil(low / spacing), math.floor(high / spacing) + 1)
    ]


class _Axis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        self.room, self.whole = 0.0, False  # pixels between ticks; whether they count things
        self.scale_of: Transform | None = None
        self.ticked = self.exposed = True
        self._fitted_to: object = None
        super().__init__(side, maxTickLength=4)
        self.enableAutoSIPrefix(False)
        self.setStyle(tickTextOffset=6, hideOverlappingLabels=False)

    def paint(self, *given: Any) -> None:
        if self.exposed:
            super().paint(*given)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        if not (size > 0 and high > low and self.room and self.ticked):
            return []
        if self.scale_of:
            return [(1.0, own_ticks(self.scale_of, low, high, size / self.room / 1.3))]
        spacing = round_step((high - low) * self.room / size)
        if self.orientation == "bottom":  # long labels need more room
            needed = len(tick(max(-low, high), spacing)) * self.room / 6.5
            spacing = round_step((high - low) * max(self.room, needed) / size)
            finer = round_step(spacing / 3)  # for the second label, unless they would touch
            needed = (1 + len(tick(max(-low, high), finer))) * self.room / 6.5
            if len(_multiples(spacing, low, high)) < 2 and finer * size > (high - low) * needed:
                spacing = finer
        else:  # it takes two labels to give a scale, so a short axis may crowd them
            while (
                len(_multiples(spacing, low, high)) < 2
                and spacing * size > 0.9 * (high - low) * self.room
            ):
                spacing = round_step(spacing / 3)
        spacing = max(spacing, self.whole)
        return [(spacing, _multiples(spacing, low, high))]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self.scale_of:
            return [own_tick_text(self.scale_of, value) for value in values]
        return ticks(values, spacing)

    def fit_width(self) -> None:
        """Left alone, an axis finds its width only after a repaint that drops the wide labels."""
        if not self.isVisible():
            return
        metrics = QFontMetrics(self.style["tickFont"])
        texts = [
            text
            for spacing, values in self.tickValues(self.range[0], self.range[1], self.height())
            for text in self.tickStrings(values, 1, spacing)
        ]
        name = 1.5 * metrics.height() * bool(self.labelText)
        # Rounding up keeps the plot's area still while the labels change a little.
        width = 8 * math.ceil(
            (max(map(metrics.horizontalAdvance, texts), default=0) + name + 12) / 8
        )
        # On equal scales its width changes the range, and so its labels. If nothing else has
        # changed it only grows, or two widths could take turns for ever.
        asked = self.linkedView().targetRange(), self.parentItem().size()
        setting = asked, self.height(), self.labelText, self.room, self.ticked, self.scale_of
        if width != self.fixedWidth and (setting != self._fitted_to or width > self.fixedWidth):
            self.setWidth(width)
        self._fitted_to = setting


class Plot(pg.PlotWidget):
    """It draws the run that it is given. A subclass says how in `chart`, at every repaint."""

    def __init__(self, explorer: Explorer, shown: Shown, name: str) -> None:
        self.x_axis, self.y_axis = _Axis("bottom"), _Axis("left")
        super().__init__(axisItems={"bottom": self.x_axis, "left": self.y_axis}, enableMenu=False)
        self.explorer, self.shown = explorer, shown
        self.title = label(role="heading")
        self.caption = Caption("muted", Qt.AlignmentFlag.AlignRight)
        self.drawn = Chart("", "", [])
        self.caption.dispensable = True
        self.title.setMinimumWidth(1)
        self.title.setContentsMargins(0, 0, 6, 0)
        self.zoomed = False
        self.prefix = ""  # of the title
        self._axes: tuple[Axis, Axis] | None = (Axis(), Axis())
        self._pressed_at: Floats | None = None
        self._framed: Bounds | None = None
        self._box = self.plotItem.vb
        self._box.disableAutoRange()
        self._box.sigRangeChangedManually.connect(self._note_zoom)
        self.plotItem.hideButtons()
        for side in ("top", "right"):  # though hidden, they would follow each change of range
            self.plotItem.getAxis(side).unlinkFromView()
        # pyqtgraph makes this menu even when it is switched off, and gives it no owner. With one,
        # its many widgets would be styled along with the window.
        shiboken6.delete(self.plotItem.ctrlMenu)
        self.plotItem.ctrlMenu = None
        self.plotItem.setContentsMargins(4, 7, 14, 2)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(160, 70)
        self.setAcceptDrops(False)  # files dropped here are for the window
        self.viewport().setAcceptDrops(False)
        self.setViewportUpdateMode(self.ViewportUpdateMode.BoundingRectViewportUpdate)
        explorer.display.restyled.connect(self._restyle)
        self._restyle()
        self._box.sigYRangeChanged.connect(self.y_axis.fit_width)
        self._box.sigResized.connect(self.y_axis.fit_width)
        self.plotItem.geometryChanged.connect(self._spare_the_area)

    @property
    def live(self) -> bool:
        """Whether its run is the one that the window's commands act on."""
        return self.shown.run is self.explorer.session.run and not self.shown.style.bare

    def show_run(self, shown: Shown) -> None:
        before, self.shown = self.shown, shown
        self.refresh(before)

    def refresh(self, before: Shown) -> None:
        if (before.snapshot, before.style) != (self.shown.snapshot, self.shown.style):
            self.redraw()

    def chart(self, viewport: Viewport) -> Chart:
        raise NotImplementedError

    def clicked(self, pixel: Floats) -> None:
        """A left click without a drag."""

    def drawing(self) -> Drawing | None:
        """What it shows, for a figure. The plots of a run leave that to `RunDrawings`."""
        return None

    def in_card(self, key: str, *tools: QWidget) -> Card:
        return Card(self.explorer, key, self, self.title, (self.caption, 1), *tools)

    def set_axes(self, axes: tuple[Axis, Axis] | None) -> None:
        if axes == self._axes:
            return
        self._axes = axes
        for item, axis in zip((self.x_axis, self.y_axis), axes or (Axis(), Axis()), strict=True):
            item.setVisible(bool(axes))
            item.whole, item.scale_of, item.ticked = axis.whole, axis.scale, axis.ticks
            item.picture = None
            item.setStyle(showValues=axis.ticks)
        self._name_axes()

    def redraw(self) -> None:
        """The area only: the axes look after themselves."""
        self.viewport().update(self._box.sceneBoundingRect().toAlignedRect())

    def area(self) -> Viewport:
        (left, right), (bottom, top) = self._box.viewRange()
        width, height = max(1.0, self._box.width()), max(1.0, self._box.height())
        return Viewport((left, right, bottom, top), width, height, self.devicePixelRatioF())

    def corner(self) -> Floats:
        """Where the area's top left lies in the widget."""
        return np.array(self._box.scenePos().toTuple()).round()

    def pixel_of(self, event: QSinglePointEvent) -> Floats:
        return np.asarray(np.array(event.position().toTuple()) - self.corner())

    def frame(self, bounds: Bounds) -> None:
        """Show these bounds, unless the user has chosen a view."""
        if not self.zoomed and bounds != self._framed:
            self._framed = bounds
            self._box.setRange(xRange=bounds[:2], yRange=bounds[2:], padding=0)

    def forget_zoom(self) -> None:
        self.zoomed, self._framed = False, None

    def zoom(self, factor: float) -> None:
        self._box.scaleBy([factor if free else 1 for free in self._box.mouseEnabled()])
        self._note_zoom()

    def _name_axes(self) -> None:
        style = self.explorer.display.style
        css = {"color": style.theme.text, "font-size": f"{round(TEXT_SIZE * style.zoom)}px"}
        if self._axes:
            for item, axis in zip((self.x_axis, self.y_axis), self._axes, strict=True):
                item.setLabel(html.escape(shortened(axis.name)), **css)
            self.y_axis.fit_width()
            self._spare_the_area()

    def _spare_the_area(self) -> None:
        """A low curve has more use for the room than for a name that goes without saying."""
        low = self.plotItem.height() < _LOW * self.explorer.display.style.zoom
        named = bool(self.x_axis.labelText) and not (low and self.x_axis.labelText == "Iteration")
        if named != self.x_axis.label.isVisibleTo(self.x_axis):
            self.x_axis.showLabel(named)

    def paintEvent(self, event: QPaintEvent) -> None:
        """An axis counts a margin as its own, and so would be painted along with the area."""
        exposed = not self._box.sceneBoundingRect().contains(QRectF(event.rect()))
        self.x_axis.exposed = self.y_axis.exposed = exposed
        super().paintEvent(event)

    @errors_reported()
    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        viewport = self.area()
        self.drawn = chart = self.chart(viewport)
        self.title.setText(self.prefix + chart.title)
        self.caption.setText(chart.caption)
        painter.save()
        painter.translate(*self.corner())
        painter.setClipRect(QRectF(0, 0, viewport.width, viewport.height))
        try:
            MarkPainter(painter, viewport, self.shown.style).paint(chart.marks)
        finally:
            painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.RightButton:
            self._pressed_at = self.pixel_of(event)
            super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            return
        super().mouseReleaseEvent(event)
        pixel, pressed_at, self._pressed_at = self.pixel_of(event), self._pressed_at, None
        if pressed_at is not None and np.abs(pixel - pressed_at).max() <= CLICK_SLACK:
            self.clicked(pixel)

    def _note_zoom(self, _: Any = None) -> None:
        self.zoomed = True

    def _restyle(self) -> None:
        style = self.explorer.display.style
        font = QFont(self.font())
        font.setPixelSize(round((SMALL_SIZE - 1) * style.zoom))
        self.setBackground(style.theme.paper)
        for axis, room in ((self.x_axis, 60), (self.y_axis, 34)):
            axis.room = room * style.zoom
            axis.setTickFont(font)
            axis.setPen(QColor(style.theme.axis))
            axis.setTextPen(QColor(style.theme.muted))
        self._name_axes()
