"""Painting a chart's marks with Qt, in the pixels of the plot's area."""

import math
from functools import lru_cache

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontMetricsF, QImage, QPainter, QPen, QPolygonF

from ...charts.base.marks import Area, Bitmap, Dots, Image, Legend, Line, Mark, Text
from ...charts.base.style import Style
from ...charts.base.viewport import Viewport
from ...core.arrays import Floats
from ..widgets.controls import elided
from ..widgets.style_sheet import SMALL_SIZE

_FARTHEST = 30_000.0  # pixels; Qt's rasteriser overflows beyond this
_LONGEST_ENTRY = 260


def _within(place: float, before: float, after: float, room: float) -> float:
    """The nearest place from which a span lies in the room. NaN if it is too long, or outside."""
    if after - before > room or place + after < 0 or place + before > room:
        return math.nan
    return min(max(place, -before), room - after)


def as_qimage(image: Image) -> QImage:
    """A view of the array, which must outlive it."""
    height, width, _ = image.shape
    return QImage(image.data, width, height, 4 * width, QImage.Format.Format_RGBA8888)


# Making these takes longer than most of the drawing that is done with them.
@lru_cache(2048)
def _brush(colour: str | None, opacity: float = 1.0) -> QBrush:
    if not colour:
        return QBrush()
    ink = QColor(colour)
    ink.setAlphaF(opacity)
    return QBrush(ink)


@lru_cache(2048)
def _pen(
    colour: str | None, width: float = 1.0, opacity: float = 1.0, dashed: bool = False
) -> QPen:
    if not colour:
        return QPen(Qt.PenStyle.NoPen)
    pen = QPen(_brush(colour, opacity), width)
    if dashed:
        pen.setDashPattern([4, 3])
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    return pen


@lru_cache(16)
def _font(base: QFont, size: int, bold: bool) -> tuple[QFont, QFontMetricsF]:
    font = QFont(base)
    font.setPixelSize(size)
    font.setBold(bold)
    return font, QFontMetricsF(font)


class MarkPainter:
    def __init__(self, painter: QPainter, viewport: Viewport, style: Style) -> None:
        self._painter, self._viewport, self._style = painter, viewport, style
        base, size = QFont(painter.font()), round(SMALL_SIZE * style.zoom)
        self._fonts = [_font(base, size, bold) for bold in (False, True)]

    @np.errstate(all="ignore")
    def paint(self, marks: list[Mark]) -> None:
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for mark in marks:
            match mark:
                case Line():
                    self._line(mark)
                case Area():
                    self._area(mark)
                case Dots():
                    self._dots(mark)
                case Text():
                    self._text(mark)
                case Bitmap():
                    self._bitmap(mark)
                case Legend():
                    self._legend(mark)

    def _pixels(self, places: Floats) -> Floats:
        """Every place passes through here, since Qt crashes on a huge one or on NaN."""
        return np.fmax(np.fmin(self._viewport.to_pixels(places), _FARTHEST), -_FARTHEST)

    def _polygon(self, places: Floats) -> QPolygonF:
        polygon: QPolygonF = create_qpolygonf(len(places))
        ndarray_from_qpolygonf(polygon)[:] = self._pixels(places)
        return polygon

    def _bitmap(self, mark: Bitmap) -> None:
        left, right, bottom, top = mark.bounds
        start, end = self._pixels(np.array([[left, top], [right, bottom]])).tolist()
        box = QRectF(QPointF(*start), QPointF(*end))
        if max(map(abs, (*start, *end))) < _FARTHEST:
            self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            self._painter.drawImage(QRectF(box.toRect()), as_qimage(mark.image))
            self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _line(self, mark: Line) -> None:
        if len(mark.points) < 2:
            return
        width = mark.width * self._style.zoom
        self._painter.setPen(_pen(mark.colour, width, mark.opacity, mark.dashed))
        self._painter.drawPolyline(self._polygon(mark.points))

    def _area(self, mark: Area) -> None:
        self._painter.setPen(_pen(None))
        self._painter.setBrush(_brush(mark.colour, mark.opacity))
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # thrice as fast
        self._painter.drawPolygon(self._polygon(mark.points))
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _dots(self, mark: Dots) -> None:
        if not len(mark.places):
            return
        painter, zoom = self._painter, self._style.zoom
        painter.setPen(_pen(mark.rim, mark.rim_width * zoom))
        painter.setBrush(_brush(mark.fill))
        for x, y in self._pixels(mark.places).tolist():
            painter.drawEllipse(QPointF(x, y), mark.radius * zoom, mark.radius * zoom)

    def _text(self, mark: Text) -> None:
        painter, (font, metrics), zoom = self._painter, self._fonts[mark.bold], self._style.zoom
        x, y = self._pixels(mark.place).tolist()
        width = metrics.horizontalAdvance(mark.text)
        left = -mark.anchor[0] * width
        baseline = metrics.ascent() - mark.anchor[1] * metrics.height()
        x, y = x + mark.offset[0] * zoom, y + mark.offset[1] * zoom
        if any(map(str.isdigit, mark.text)):  # cut by the edge, it would read as another number
            top = baseline - metrics.capHeight()
            along, across = (left, left + width), (top, baseline)
            spans = (across, (-along[1], -along[0])) if mark.upright else (along, across)
            x = _within(x, *spans[0], self._viewport.width)
            y = _within(y, *spans[1], self._viewport.height)
            if math.isnan(x + y):
                return
        painter.save()
        painter.translate(x, y)
        if mark.upright:
            painter.rotate(-90)
        if mark.backed:
            box = QRectF(left - 2, baseline - metrics.ascent(), width + 4, metrics.height())
            painter.fillRect(box, _brush(self._style.theme.paper, 0.78))
        painter.setFont(font)
        painter.setPen(_pen(mark.colour))
        painter.drawText(QPointF(left, baseline), mark.text)
        painter.restore()

    def _legend(self, mark: Legend) -> None:
        painter, theme, zoom = self._painter, self._style.theme, self._style.zoom
        (font, metrics), pad, indent = self._fonts[0], 7 * zoom, 15 * zoom
        entries = [
            (elided(metrics, text, _LONGEST_ENTRY * zoom), ink) for text, ink in mark.entries
        ]
        line = metrics.height() + 2 * zoom
        width = max(metrics.horizontalAdvance(text) + indent * bool(ink) for text, ink in entries)
        box = self._placed(mark, width + 2 * pad, line * len(entries) + 2 * pad)
        painter.setFont(font)
        painter.setPen(_pen(theme.border))
        painter.setBrush(_brush(theme.paper, 0.94))
        painter.drawRoundedRect(box, 6, 6)
        for index, (text, ink) in enumerate(entries):
            left, middle = box.left() + pad, box.top() + pad + (index + 0.5) * line
            if ink:
                painter.setPen(_pen(None))
                painter.setBrush(_brush(ink))
                painter.drawEllipse(QPointF(left + 5 * zoom, middle), 4.5 * zoom, 4.5 * zoom)
            painter.setPen(_pen(theme.text))
            baseline = middle + metrics.ascent() - metrics.height() / 2
            painter.drawText(QPointF(left + indent * bool(ink), baseline), text)

    def _placed(self, mark: Legend, width: float, height: float) -> QRectF:
        box = QRectF(self._viewport.width - width - 3.5, 2.5, width, height)
        if mark.avoid is not None and self._pixels(mark.avoid)[0] > box.left() - 30:
            box.moveLeft(6.5)
        return box
