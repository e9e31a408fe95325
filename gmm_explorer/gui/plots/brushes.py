"""The strokes that paint, erase and move points. The data changes when the button is let go."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QTimer

from ...charts.base.marks import Area, Dots, Mark, Text
from ...core.arrays import Floats, Mask
from ...core.errors import InputError
from ...tables.sketch import MAX_PAINTED, Sketch
from ...workspace.idle_runs import points_needed
from ..state.painter import BRUSHES
from .plot import Plot

_FIRST_PUFF = 12  # points, so that a click makes a small cluster
_PIXELS_A_POINT, _PUFF_MILLISECONDS = 4, 25
_MOST_SHOWN = 2000  # points, while a stroke lasts


def _footprints(plot: Plot, pixels: Floats, fill: str | None, rim: str | None) -> list[Mark]:
    """What the brush covers at these pixels: a disc or, in a histogram, a band."""
    area, radius = plot.area(), plot.explorer.painter.radius
    if not plot.shown.projection.flat:
        return [Dots(area.to_data(pixels), radius, fill, rim, 1.2)]
    reach = radius * plot.shown.style.zoom
    across = np.array([pixels[:, 0].min() - reach, pixels[:, 0].max() + reach])[[0, 0, 1, 1]]
    band = np.column_stack([across, np.multiply([0, 1, 1, 0], area.height)])
    return [Area(area.to_data(band), fill or rim or "", 0.85 if fill else 0.12)]


def canvas_marks(plot: Plot, pointer: Floats | None) -> list[Mark]:
    """The outline of a brush that is in hand, and what a canvas still lacks."""
    explorer, area, theme = plot.explorer, plot.area(), plot.shown.style.theme
    marks: list[Mark] = []
    if (entry := explorer.session.entry).lacks_points:
        words = "Drag here to paint points"
        if entry.points.count:
            words = f"The fit needs {points_needed(entry.config)} different points or more"
        middle = area.to_data(np.array([area.width, area.height]) / 2)
        marks.append(Text(middle, words, theme.muted, backed=True))
    if explorer.display.tool in BRUSHES and pointer is not None and area.holds(pointer):
        marks += _footprints(plot, pointer[None], None, theme.accent)
    return marks


class _Stroke:
    """Places are kept in the data's coordinates, since the wheel may zoom during a stroke."""

    def __init__(self, plot: Plot, pixel: Floats) -> None:
        self._plot, self._painter, self._pixel = plot, plot.explorer.painter, pixel
        self._source, self._projection = plot.shown.source, plot.shown.projection
        self._reach = self._painter.radius * plot.shown.style.zoom
        self._axes = len(self._projection.axes)

    def _path_to(self, pixel: Floats, spacing: float) -> Floats:
        """Evenly spaced pixels since the last one. The pointer may have jumped far."""
        steps = int(np.hypot(*(pixel - self._pixel)) / spacing)
        path = np.linspace(self._pixel, pixel, steps + 1)[1:]
        self._pixel = pixel if steps else self._pixel
        return path

    def _places(self) -> Floats:
        return self._projection.places(self._source.dataset.points.values.T)

    def _under(self, pixel: Floats) -> Mask:
        area, shown = self._plot.area(), slice(self._axes)
        offsets = (self._places() - area.to_data(pixel)[shown]) * area.scale[shown]
        return np.asarray(np.square(offsets).sum(axis=1) <= self._reach**2)

    def _values(self, places: Floats) -> Floats:
        return self._projection.lift @ places[:, : self._axes].T

    def _dots(self, places: Floats) -> Mark:
        return Dots(places[:: 1 + len(places) // _MOST_SHOWN], 3, self._plot.shown.style.theme.text)

    def _outline(self) -> list[Mark]:
        return _footprints(self._plot, self._pixel[None], None, self._plot.shown.style.theme.accent)

    def _apply(self, title: str, change: Callable[[Sketch], Sketch]) -> None:
        """Unless a shortcut has brought other data meanwhile."""
        if self._plot.explorer.session.source is self._source:
            left, right, bottom, top = map(float, self._plot.area().bounds)
            self._painter.stroke(title, change, (left, right, bottom, top))


class Spray(_Stroke):
    """Gaussian, with the brush's outline at 2σ. It goes on while the pointer rests."""

    def __init__(self, plot: Plot, pixel: Floats, _: bool) -> None:
        super().__init__(plot, pixel)
        self._room = MAX_PAINTED - self._source.dataset.points.count
        self._sprayed = np.empty((0, 2))
        self._puff(np.tile(pixel, (_FIRST_PUFF, 1)))
        self._timer = QTimer(plot, interval=_PUFF_MILLISECONDS)
        self._timer.timeout.connect(lambda: self._puff(self._pixel[None]))
        self._timer.start()

    def move(self, pixel: Floats) -> None:
        self._puff(self._path_to(pixel, _PIXELS_A_POINT))

    def finish(self) -> None:
        self._timer.stop()
        self._timer.deleteLater()
        values, name = self._values(self._sprayed), self._painter.class_name
        if values.size:
            self._apply("painting", lambda sketch: sketch.adding(values, name))
        if len(self._sprayed) >= self._room:
            full = f"Painted data may have {MAX_PAINTED:,} points. Erase some to paint more."
            self._painter.notices.refuse(InputError(full))

    def marks(self) -> list[Mark]:
        return [self._dots(self._sprayed), *self._outline()]

    def _puff(self, centres: Floats) -> None:
        area = self._plot.area()
        centres = centres[[area.holds(centre) for centre in centres]]
        pixels = self._painter.rng.normal(centres, self._reach / 2)
        self._sprayed = np.vstack([self._sprayed, area.to_data(pixels)])[: max(0, self._room)]
        self._plot.redraw()


class Eraser(_Stroke):
    def __init__(self, plot: Plot, pixel: Floats, _: bool) -> None:
        super().__init__(plot, pixel)
        self._erased, self._wiped = self._under(pixel), [plot.area().to_data(pixel)]

    def move(self, pixel: Floats) -> None:
        for step in self._path_to(pixel, self._reach / 4):
            self._erased |= self._under(step)
            self._wiped.append(self._plot.area().to_data(step))

    def finish(self) -> None:
        if self._erased.any():
            self._apply("erasing", lambda sketch: sketch.without(self._erased))

    def marks(self) -> list[Mark]:
        pixels = self._plot.area().to_pixels(np.array(self._wiped))
        wiped = _footprints(self._plot, pixels, self._plot.shown.style.theme.paper, None)
        return [*wiped, *self._outline()]


class Mover(_Stroke):
    """It carries the points that lay under the brush at the press."""

    def __init__(self, plot: Plot, pixel: Floats, _: bool) -> None:
        super().__init__(plot, pixel)
        self._held, self._origin = self._under(pixel), plot.area().to_data(pixel)

    def move(self, pixel: Floats) -> None:
        self._pixel = pixel

    def finish(self) -> None:
        moved = self._plot.area().to_data(self._pixel) != self._origin
        if self._held.any() and moved[: self._axes].any():
            values = self._values(self._carried())
            self._apply("moving points", lambda sketch: sketch.moving(self._held, values))

    def marks(self) -> list[Mark]:
        origin = self._plot.area().to_pixels(self._origin[None])
        hole = _footprints(self._plot, origin, self._plot.shown.style.theme.paper, None)
        return [*hole, self._dots(self._carried()), *self._outline()]

    def _carried(self) -> Floats:
        places = np.tile(self._origin, (int(self._held.sum()), 1))
        places[:, : self._axes] = self._places()[self._held]
        return np.asarray(places + self._plot.area().to_data(self._pixel) - self._origin)
