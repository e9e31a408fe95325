"""For drawings that write their own labels, and so are laid out in pixels."""

import numpy as np
from numpy.typing import ArrayLike

from ..charts.base.marks import Area, Line, Mark, Text
from ..charts.base.style import Style
from ..charts.base.viewport import Viewport
from ..charts.text.wording import cut
from ..core.arrays import Floats

LETTER, LINE, GAP = 6.9, 15.0, 8.0  # in pixels at normal text size


class PixelSheet:
    """Collects marks that are placed in pixels from the top left."""

    def __init__(self, viewport: Viewport, style: Style) -> None:
        self.marks: list[Mark] = []
        self.width, self.height = viewport.width / style.zoom, viewport.height / style.zoom
        self._viewport, self._zoom = viewport, style.zoom

    def box(self, left: float, top: float, width: float, height: float, colour: str) -> None:
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (width, height) + (left, top)
        self.shape(corners, colour)

    def shape(self, corners: ArrayLike, colour: str) -> None:
        self.marks.append(Area(self._places(corners), colour))

    def line(self, points: ArrayLike, colour: str, width: float = 1.0) -> None:
        self.marks.append(Line(self._places(points), colour, width))

    def text(
        self, x: float, y: float, text: str, colour: str, along: float = 0.5, upright: bool = False
    ) -> None:
        self.marks.append(Text(self._places((x, y)), text, colour, (along, 0.5), upright=upright))

    def _places(self, pixels: ArrayLike) -> Floats:
        return self._viewport.to_data(np.asarray(pixels, float) * self._zoom)


def within(title: str, letters: int) -> str:
    return title if len(title) <= letters else cut(title, letters - 1)
