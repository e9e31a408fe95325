"""The formulas of the M and the E step, and the numbers of the selected point."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPaintEvent, QPixmap
from PySide6.QtWidgets import QSizePolicy

from ...charts.base.themes import ink_on
from ...charts.runs.half_steps import step_colours
from ...charts.text.formulas import MOST_CLUSTERS, PointNumbers, formulas, point_numbers
from ...charts.text.typesetting import Typeset, typeset
from ...charts.text.wording import half_step
from ..state.explorer import Explorer
from ..widgets.style_sheet import SMALL_SIZE, TEXT_SIZE
from ..workers import Memo
from .panel import Panel

# In pixels at normal text size.
_HEIGHT, _HEADER, _PAD, _TAB = 124, 24, 6, 20
_FORMULA_SIZE = 19
_SHARES = {"M": 0.37, "E": 0.31}  # of the width; the point has the rest
_HINT = "Select a point to see its own numbers."
_LEFT, _RIGHT, _CENTRE = (
    side | Qt.AlignmentFlag.AlignVCenter
    for side in (
        Qt.AlignmentFlag.AlignLeft,
        Qt.AlignmentFlag.AlignRight,
        Qt.AlignmentFlag.AlignHCenter,
    )
)

Lines = dict[str, tuple[Typeset, ...]]


class FormulaPanel(Panel):
    """Its parts keep their places. What would not fit its place is drawn smaller."""

    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer)
        self.setObjectName("")  # it paints its own card
        self._typeset = Memo[tuple[object, Lines]](explorer.new_worker(), self.refresh)
        self._drawn: dict[str, tuple[object, QPixmap]] = {}
        self.lines: Lines = {}
        self.step, self.words = "", ""  # of the step just made
        self.numbers: PointNumbers | None = None
        self.setAccessibleName("Formulas")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._display.restyled.connect(self._fix_height)
        self._fix_height()

    def state(self) -> object:
        shown = self._display.shown
        return shown.snapshot, shown.style, shown.point

    def refresh(self) -> None:
        shown = self._display.shown
        snapshot, point, ready = shown.snapshot, shown.point, not shown.style.bare
        texts = formulas(snapshot)
        found = self._typeset.get(
            texts, lambda: (texts, {key: tuple(map(typeset, two)) for key, two in texts.items()})
        )
        self.lines = found[1] if found and found[0] == texts else {}
        self.step = "E" if snapshot.attributed else "M"
        self.words = half_step(snapshot) if ready else ""
        self.numbers = None
        if ready and point is not None:
            self.numbers = point_numbers(shown.dataset, snapshot, shown.style, point)
        self.setAccessibleDescription(self.words)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        style = self._display.style
        width, colours = self.width() / style.zoom, step_colours(style.theme)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(style.theme.border))
            painter.setBrush(QColor(style.theme.paper))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            painter.scale(style.zoom, style.zoom)
            left = float(_PAD)
            for letter, share in _SHARES.items():
                box = QRectF(left, _HEADER, share * width - _PAD, _HEIGHT - _HEADER - _PAD)
                self._paint_step(painter, box, letter)
                left += share * width
            header = QRectF(_PAD + 4, 1, left - 2 * _PAD - 4, _HEADER - 1)
            _write(painter, header, self.words, colours.get(self.step, style.theme.text), bold=True)
            box = QRectF(left + _PAD, 1, width - left - 3 * _PAD, _HEIGHT - _PAD - 1)
            if self.numbers:
                self._paint_numbers(painter, box, self.numbers)
            else:
                _write(painter, box, _HINT, style.theme.muted, _CENTRE, SMALL_SIZE)

    def _fix_height(self) -> None:
        self.setFixedHeight(round(_HEIGHT * self._display.style.zoom))

    def _paint_step(self, painter: QPainter, box: QRectF, letter: str) -> None:
        style, active = self._display.style, letter == self.step
        theme, colour = style.theme, step_colours(style.theme)[letter]
        tint = QColor(colour)
        tint.setAlphaF(0.07 if active else 0)
        painter.setPen(QColor(colour if active else theme.border))
        painter.setBrush(tint)
        painter.drawRoundedRect(box, 5, 5)
        tab = QRectF(box.left(), box.top(), _TAB, box.height())
        painter.setBrush(QColor(colour if active else theme.window))
        painter.drawRoundedRect(tab, 5, 5)
        _write(painter, tab, letter, ink_on(colour) if active else colour, _CENTRE, bold=True)
        if lines := self.lines.get(letter):
            room = box.adjusted(_TAB + _PAD + 2, 4, -_PAD, -4)
            density = style.zoom * self.devicePixelRatioF()
            look = lines, room, density, colour if active else theme.muted
            if letter not in self._drawn or self._drawn[letter][0] != look:
                self._drawn[letter] = look, _filled(*look)
            # On whole pixels, or the strokes would blur.
            corner = (room.topLeft() * density).toPoint().toPointF() / density
            painter.drawPixmap(corner, self._drawn[letter][1])

    def _paint_numbers(self, painter: QPainter, box: QRectF, numbers: PointNumbers) -> None:
        theme, table = self._display.style.theme, [numbers.headings, *numbers.rows]
        header = QRectF(box.left(), box.top(), box.width(), _HEADER - 1)
        _write(painter, header, numbers.title, theme.text, bold=True)
        metrics, dot = QFontMetricsF(_font(painter, TEXT_SIZE)), 12
        widths = [
            max(map(metrics.horizontalAdvance, cells)) + 7 for cells in zip(*table, strict=True)
        ]
        stretch = min(1.25, (box.width() - dot) / sum(widths))
        height, size = (box.height() - _HEADER) / (MOST_CLUSTERS + 1), TEXT_SIZE * min(1, stretch)
        for line, cells in enumerate(table):
            left, top = box.left() + dot, _HEADER + line * height
            if line:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(numbers.colours[line - 1]))
                painter.drawEllipse(QPointF(box.left() + 5, top + height / 2), 4.5, 4.5)
            for cell, width in zip(cells, widths, strict=True):
                place = QRectF(left, top, width * stretch, height)
                _write(painter, place, cell, theme.text if line else theme.muted, _RIGHT, size)
                left += place.width()


def _font(painter: QPainter, size: float, bold: bool = False) -> QFont:
    font = QFont(painter.font())
    font.setPixelSize(max(1, int(size)))
    font.setBold(bold)
    return font


def _write(
    painter: QPainter,
    box: QRectF,
    text: str,
    colour: str,
    align: Qt.AlignmentFlag = _LEFT,
    size: float = TEXT_SIZE,
    bold: bool = False,
) -> None:
    needed = QFontMetricsF(_font(painter, size, bold)).horizontalAdvance(text)
    painter.setFont(_font(painter, size * min(1, box.width() / max(1, needed)), bold))
    painter.setPen(QColor(colour))
    painter.drawText(box, align | Qt.TextFlag.TextDontClip, text)


def _filled(lines: tuple[Typeset, ...], room: QRectF, density: float, colour: str) -> QPixmap:
    """The lines one below the other, as large as fits the room."""
    pixmap = QPixmap((room.size() * density).toSize())
    pixmap.setDevicePixelRatio(density)
    pixmap.fill(Qt.GlobalColor.transparent)
    widest, tall = max(line.width for line in lines), sum(line.height for line in lines)
    size = min(_FORMULA_SIZE, (room.width() - 2) / widest, (room.height() - 12) / tall)
    gap = (room.height() - size * tall) / (len(lines) + 1)
    outlines, top = QPainterPath(), gap
    outlines.setFillRule(Qt.FillRule.WindingFill)
    for line in lines:
        for polygon in line.polygons:
            outlines.addPolygon([QPointF(1 + x, top + y) for x, y in (size * polygon).tolist()])
        top += size * line.height + gap
    if not pixmap.isNull():
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(outlines, QColor(colour))
    return pixmap
