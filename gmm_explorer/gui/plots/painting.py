"""Painting a chart's marks with Qt, in the pixels of the plot's area."""

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPen, QPolygonF

from ...charts.marks import Area, Bitmap, Dots, Legend, Line, Mark, Text
from ...charts.raster import Image
from ...charts.style import Style
from ...charts.viewport import Viewport
from ...engine.arrays import Floats
from ..widgets.style_sheet import SMALL_SIZE

_FARTHEST = 30_000.0  # pixels; Qt's rasteriser overflows beyond this
_LONGEST_ENTRY = 260


def as_qimage(image: Image) -> QImage:
    """A view of the array, which must outlive it."""
    height, width, _ = image.shape
    return QImage(image.data, width, height, 4 * width, QImage.Format.Format_RGBA8888)


class MarkPainter:
    def __init__(self, painter: QPainter, viewport: Viewport, style: Style) -> None:
        self._painter, self._viewport, self._style = painter, viewport, style
        self._fonts = [QFont(painter.font()), QFont(painter.font())]
        for bold, font in enumerate(self._fonts):
            font.setPixelSize(round(SMALL_SIZE * style.zoom))
            font.setBold(bool(bold))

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
        with np.errstate(all="ignore"):
            pixels = self._viewport.to_pixels(places)
        return np.fmax(np.fmin(pixels, _FARTHEST), -_FARTHEST)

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
        colour = QColor(mark.colour)
        colour.setAlphaF(mark.opacity)
        pen = QPen(colour, mark.width * self._style.zoom)
        if mark.dashed:
            pen.setDashPattern([4, 3])
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        self._painter.setPen(pen)
        self._painter.drawPolyline(self._polygon(mark.points))

    def _area(self, mark: Area) -> None:
        colour = QColor(mark.colour)
        colour.setAlphaF(mark.opacity)
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(colour)
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # thrice as fast
        self._painter.drawPolygon(self._polygon(mark.points))
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _dots(self, mark: Dots) -> None:
        painter, zoom = self._painter, self._style.zoom
        painter.setPen(
            QPen(QColor(mark.rim), mark.rim_width * zoom) if mark.rim else Qt.PenStyle.NoPen
        )
        painter.setBrush(QColor(mark.fill) if mark.fill else Qt.BrushStyle.NoBrush)
        for x, y in self._pixels(mark.places).tolist():
            painter.drawEllipse(QPointF(x, y), mark.radius * zoom, mark.radius * zoom)

    def _text(self, mark: Text) -> None:
        painter, font, zoom = self._painter, self._fonts[mark.bold], self._style.zoom
        metrics = QFontMetricsF(font)
        x, y = self._pixels(mark.place).tolist()
        width = metrics.horizontalAdvance(mark.text)
        left = -mark.anchor[0] * width
        baseline = metrics.ascent() - mark.anchor[1] * metrics.height()
        painter.save()
        painter.translate(x + mark.offset[0] * zoom, y + mark.offset[1] * zoom)
        if mark.upright:
            painter.rotate(-90)
        if mark.backed:
            backing = QColor(self._style.theme.paper)
            backing.setAlphaF(0.78)
            box = QRectF(left - 2, baseline - metrics.ascent(), width + 4, metrics.height())
            painter.fillRect(box, backing)
        painter.setFont(font)
        painter.setPen(QColor(mark.colour))
        painter.drawText(QPointF(left, baseline), mark.text)
        painter.restore()

    def _legend(self, mark: Legend) -> None:
        painter, theme, zoom = self._painter, self._style.theme, self._style.zoom
        metrics, pad, indent = QFontMetricsF(self._fonts[0]), 7 * zoom, 15 * zoom
        entries = [
            (metrics.elidedText(text, Qt.TextElideMode.ElideRight, _LONGEST_ENTRY * zoom), ink)
            for text, ink in mark.entries
        ]
        line = metrics.height() + 2 * zoom
        width = max(metrics.horizontalAdvance(text) + indent * bool(ink) for text, ink in entries)
        box = self._placed(mark, width + 2 * pad, line * len(entries) + 2 * pad)
        backing = QColor(theme.paper)
        backing.setAlphaF(0.94)
        painter.setFont(self._fonts[0])
        painter.setPen(QColor(theme.border))
        painter.setBrush(backing)
        painter.drawRoundedRect(box, 6, 6)
        for index, (text, ink) in enumerate(entries):
            left, middle = box.left() + pad, box.top() + pad + (index + 0.5) * line
            if ink:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(ink))
                painter.drawEllipse(QPointF(left + 5 * zoom, middle), 4.5 * zoom, 4.5 * zoom)
            painter.setPen(QColor(theme.text))
            baseline = middle + metrics.ascent() - metrics.height() / 2
            painter.drawText(QPointF(left + indent * bool(ink), baseline), text)

    def _placed(self, mark: Legend, width: float, height: float) -> QRectF:
        box = QRectF(self._viewport.width - width - 3.5, 2.5, width, height)
        if mark.avoid is not None and self._pixels(mark.avoid)[0] > box.left() - 30:
            box.moveLeft(6.5)
        return box
