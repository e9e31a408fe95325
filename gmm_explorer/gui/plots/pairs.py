"""The pair matrix, for data of more than two columns. A click picks the scatter's axes."""

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ...charts.pairs import pair_cells, pair_image
from ...workspace.shown import Shown
from ..widgets.controls import plain_tip
from .painting import as_qimage


class PairMatrix(QWidget):
    pair_chosen = Signal(object)

    def __init__(self, shown: Shown) -> None:
        super().__init__(mouseTracking=True, accessibleName="Pairs of columns")
        self.shown = shown
        self.setFixedHeight(126)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setHidden(not shown.projection.hides_columns)

    def show_run(self, shown: Shown) -> None:
        self.shown = shown
        self.setVisible(shown.projection.hides_columns)
        self.update()

    def boxes(self) -> dict[tuple[int, int], QRect]:
        cells = pair_cells(self.shown.dataset.points.dimensions)
        side = 1 + max((row for _, row in cells.values()), default=0)
        width, height = self.width() // side, self.height() // side
        return {
            pair: QRect(column * width, row * height, width, height)
            for pair, (column, row) in cells.items()
        }

    def paintEvent(self, event: QPaintEvent) -> None:
        style, boxes, density = self.shown.style, self.boxes(), self.devicePixelRatioF()
        if not boxes:
            return
        cell = boxes[0, 1].size() * density
        image = pair_image(
            self.shown.snapshot, style, (cell.width(), cell.height()), round(1.6 * density)
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(QColor(style.theme.paper))
            for pair, box in boxes.items():
                shown = set(pair) == set(self.shown.projection.axes)
                painter.setPen(
                    QPen(QColor(style.theme.accent if shown else style.theme.border), 1 + shown)
                )
                painter.drawRoundedRect(QRectF(box).adjusted(1.5, 1.5, -1.5, -1.5), 3, 3)
            whole = QRectF(0, 0, image.shape[1] / density, image.shape[0] / density)
            painter.drawImage(whole, as_qimage(image))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pair, names = self._pair_at(event.position().toPoint()), self.shown.dataset.columns
        self.setToolTip(plain_tip(f"{names[pair[1]]} against {names[pair[0]]}" if pair else ""))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if pair := self._pair_at(event.position().toPoint()):
            self.pair_chosen.emit(pair)

    def _pair_at(self, point: QPoint) -> tuple[int, int] | None:
        return next((pair for pair, box in self.boxes().items() if box.contains(point)), None)
