"""Laying out one drawing, or the three of a run, as a figure."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ..base.drawing import Drawing
from ..base.marks import Image
from ..base.viewport import Viewport
from .render import PIXELS_PER_INCH, draw, frame, margins, place_labels, shrink_to

_LEFT_SHARE = 0.58


def _set_visible(artists: Iterable[Artist], visible: bool) -> None:
    for artist in artists:
        artist.set_visible(visible)


class Sheet:
    """The axes are laid out once, so that they stand still through an animation.

    Of three drawings, the first has the left side to itself. `footer` is the longest to come.
    """

    def __init__(
        self, drawings: Sequence[Drawing], inches: tuple[float, float], dpi: int, footer: str = ""
    ) -> None:
        theme, (width, height) = drawings[0].theme, inches
        self.figure = Figure(inches, dpi, facecolor=theme.paper)
        FigureCanvasAgg(self.figure)  # whose renderer measures the texts
        self._footer = self.figure.supxlabel(" ", color=theme.muted) if footer else None
        self._set_footer(footer)
        floor = self._footer.get_window_extent().y1 / dpi if self._footer else 0.0
        cells = [(0.0, floor, width, height)]
        if drawings[1:]:
            edge, middle = _LEFT_SHARE * width, (floor + height) / 2
            cells = [(0, floor, edge, height), (edge, middle, width, height)]
            cells.append((edge, floor, width, middle))
            width, height = width / 2.2, height / 1.6
        self._plots = [self.figure.add_axes((0, 0, 1, 1)) for _ in drawings]
        for axes, drawing in zip(self._plots, drawings, strict=True):
            frame(axes, drawing, (width, height))
        # Matplotlib's own layout would take as long as the drawing.
        rooms = np.array([margins(axes) for axes in self._plots])
        rooms[1:, ::2] = rooms[1:, ::2].max(axis=0, initial=0)
        for axes, cell, room in zip(self._plots, np.array(cells), rooms, strict=True):
            low, size = cell[:2] + room[:2], cell[2:] - cell[:2]
            size = np.maximum(size - room[:2] - room[2:], size / 10)
            axes.set_position((*(low / inches), *(size / inches)))
            place_labels(axes, room)
        for axes, drawing in zip(self._plots, drawings, strict=True):
            shrink_to(axes.xaxis.label, axes.bbox.width)
            shrink_to(axes.yaxis.label, axes.bbox.height)
            if drawing.units:
                self._equalise(axes, drawing.units)

    def show(self, drawings: Sequence[Drawing], footer: str = "") -> None:
        self._set_footer(footer)
        for axes, drawing in zip(self._plots, drawings, strict=True):
            for artist in (*axes.lines, *axes.patches, *axes.images, *axes.texts):
                artist.remove()
            draw(axes, drawing.chart(self._viewport(axes)), drawing.theme)

    def pixels(self) -> Image:
        canvas: Any = self.figure.canvas
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())

    def film(self, frames: Iterable[tuple[Sequence[Drawing], str]]) -> Iterator[Image]:
        """The pixels of each frame, given with its footer. The axes are drawn only once."""
        canvas: Any = self.figure.canvas
        backdrop: list[Artist] = [self.figure.patch]
        backdrop += [part for axes in self._plots for part in (axes.patch, axes.xaxis, axes.yaxis)]
        lines = [
            line for axes in self._plots for line in axes.spines.values() if line.get_visible()
        ]
        self._set_footer("")
        _set_visible(lines, False)  # they lie over the marks
        canvas.draw()
        empty = canvas.copy_from_bbox(self.figure.bbox)
        _set_visible(lines, True)
        _set_visible(backdrop, False)
        for drawings, footer in frames:
            self.show(drawings, footer)
            canvas.restore_region(empty)
            self.figure.draw(canvas.get_renderer())
            yield np.array(canvas.buffer_rgba())

    def _set_footer(self, text: str) -> None:
        if self._footer:
            room = 0.96 * self.figure.bbox.width
            self._footer.set(text=text, size=9)
            if self._footer.get_window_extent().width > room:
                self._footer.set_text("\n".join(text.rsplit(" · ", 1)))
            shrink_to(self._footer, room)

    def _viewport(self, axes: Axes) -> Viewport:
        box, density = axes.get_window_extent(), self.figure.dpi / PIXELS_PER_INCH
        bounds = (*axes.get_xlim(), *axes.get_ylim())
        return Viewport(bounds, box.width / density, box.height / density, density)

    def _equalise(self, axes: Axes, units: tuple[float, float]) -> None:
        """Widen the view along one axis until a unit is as long on both."""
        viewport = self._viewport(axes)
        lengths = np.abs(viewport.scale) * units
        ends = np.reshape(viewport.bounds, (2, 2))
        middle = ends.mean(axis=1, keepdims=True)
        xlim, ylim = middle + (ends - middle) * (lengths / lengths.min())[:, None]
        axes.set(xlim=xlim, ylim=ylim)
