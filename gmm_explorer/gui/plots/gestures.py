"""Drags in the scatter that do something other than pan or move the model."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np

from ...charts.base.marks import Area, Line, Mark
from ...charts.scatter.hit_testing import points_within
from ...core.arrays import Floats
from .brushes import Eraser, Mover, Spray
from .plot import CLICK_SLACK, Plot


class Gesture(Protocol):
    """It lives from a press of the button to its release. Places are pixels of the plot's area."""

    def move(self, pixel: Floats) -> None: ...

    def finish(self) -> None: ...

    def marks(self) -> list[Mark]: ...


class Lasso:
    def __init__(self, plot: Plot, pixel: Floats, adding: bool) -> None:
        self._plot, self._loop, self._adding = plot, [pixel], adding

    def move(self, pixel: Floats) -> None:
        self._loop.append(pixel)

    def finish(self) -> None:
        plot, loop = self._plot, np.array(self._loop)
        if np.ptp(loop, axis=0).max() <= CLICK_SLACK:
            plot.clicked(loop[0])
            return
        find = partial(
            points_within, plot.shown.dataset.points, plot.shown.projection, plot.area(), loop
        )
        plot.explorer.picking.pick(find, self._adding)

    def marks(self) -> list[Mark]:
        area, ink = self._plot.area(), self._plot.shown.style.theme.accent
        loop = np.array([*self._loop, self._loop[0]])
        if self._plot.shown.projection.flat:
            across = np.sort(loop[:, 0])[[0, 0, -1, -1, 0]]
            loop = np.column_stack([across, np.multiply([0, 1, 1, 0, 0], area.height)])
        places = area.to_data(loop)
        return [Area(places, ink, 0.12), Line(places, ink, 1.5, dashed=True)]


# By `Display.tool`: the hint, and what a press begins. The flag is the Ctrl key.
TOOLS: dict[str, tuple[str, Callable[[Plot, Floats, bool], Gesture]]] = {
    "lasso": ("Draw around points · Ctrl adds", Lasso),
    "spray": ("Drag to paint · Esc puts the brush away", Spray),
    "erase": ("Drag to erase · Esc puts the brush away", Eraser),
    "move": ("Drag points · Esc puts the brush away", Mover),
}
