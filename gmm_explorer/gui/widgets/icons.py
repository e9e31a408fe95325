"""Line icons, drawn in the colour of the theme."""

from functools import cache
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

FOLDER = Path(__file__).parent / "assets"

# SVG paths on a 24 × 24 grid.
_PATHS = {
    "open": "M3 18V6h6l2 2h8v3M3 18l3-7h16l-3 7z",
    "reset": "M4 5v5h5M4.5 10a8 8 0 1 1 .3 5",
    "back": "M6 6v12M18 6v12l-8-6z",
    "step": "M18 6v12M6 6v12l8-6z",
    "run": "M7 5v14l12-7z",
    "pause": "M7 5h3v14H7zM14 5h3v14h-3z",
    "converge": "M21 6v12M3 6v12l7-6zM11 6v12l7-6z",
    "export": "M12 15V4M8 8l4-4 4 4M5 13v7h14v-7",
    "dice": "M5 5h14v14H5zM9 9h.1M15 9h.1M12 12h.1M9 15h.1M15 15h.1",
    "find": "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L20.5 20.5"
    "M8 9.5h.1M12.5 8.5h.1M11 13h.1",
    "fit": "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L20.5 20.5M8 10.5h5",
    "unfill": "M14 4v6h6M20 4l-6 6M10 20v-6H4M4 20l6-6",
    "lasso": "M7 15C1 11 5 4 13 4s10 7 4 10c-3 1.5-7 2-10 1c-3 2 3 3 0 6",
    "spray": "M4 11h8v10H4zM6 11V6h4v5M14.5 6h.1M17.5 4h.1M17.5 8h.1M21 3h.1M21 6h.1M21 10h.1",
    "erase": "M9 20l-5.5-5.5L14 4l7 7-9 9zM8 10l7 7M12 20h8",
    "move": "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
    "pairs": "M4 4h7v16H4zM4 12h16v8H4",
    "more": "M5 11.5v1h1v-1zM11.5 11.5v1h1v-1zM18 11.5v1h1v-1z",
    "earlier": "M15 6l-6 6 6 6",
    "later": "M9 6l6 6-6 6",
    "tick": "M6 12.5l4 4 8-9",
    "close": "M7 7l10 10M17 7L7 17",
}


@cache
def _shapes(name: str) -> list[QPixmap]:
    """In black, small and large."""
    svg = (
        f'<svg viewBox="0 0 24 24"><path d="{_PATHS[name]}" fill="none" stroke="black" '
        'stroke-width="1.9" stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    renderer, shapes = QSvgRenderer(svg.encode()), [QPixmap(side, side) for side in (18, 54)]
    for shape in shapes:
        shape.fill(Qt.GlobalColor.transparent)
        with QPainter(shape) as painter:
            renderer.render(painter)
    return shapes


def _tinted(shape: QPixmap, colour: str) -> QPixmap:
    pixmap = shape.copy()
    with QPainter(pixmap) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(pixmap.rect(), QColor(colour))
    return pixmap


@cache
def icon(name: str, colour: str) -> QIcon:
    drawn = QIcon()
    for shape in _shapes(name):
        drawn.addPixmap(_tinted(shape, colour))
        drawn.addPixmap(_tinted(shape, "#8c95a3"), QIcon.Mode.Disabled)
    return drawn


@cache
def swatch(colour: str) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(6, 6, 36, 36)
    drawn = QIcon(pixmap)
    drawn.addPixmap(pixmap, QIcon.Mode.Selected)
    return drawn


def app_icon() -> QIcon:
    return QIcon(str(FOLDER / "icon.svg"))
