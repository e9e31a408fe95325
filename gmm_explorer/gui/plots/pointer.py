"""The pointer on the scatter: what it hovers over, and what it holds."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ...charts.base.marks import Dots, Legend, Mark
from ...charts.base.viewport import Viewport
from ...charts.scatter.hit_testing import Handle, HitTester
from ...charts.scatter.picture import Picture
from ...charts.scatter.probe import place_entries, point_entries
from ...charts.text.wording import size
from ...core.arrays import Floats
from ...core.errors import InputError
from ..state.explorer import Explorer
from .plot import Plot

_DRAG_SLACK = 3  # pixels before a press counts as a drag


@dataclass
class _Drag:
    """Every move is worked out from the model as it was at the press, so nothing drifts."""

    hit_tester: HitTester
    handle: Handle
    pressed_at: Floats
    moved: bool = False


class Pointer:
    def __init__(self, explorer: Explorer, plot: Plot) -> None:
        self._session, self._display, self._plot = explorer.session, explorer.display, plot
        self._editor, self._playback = explorer.editor, explorer.playback
        self.handle: Handle | None = None
        self._pixel: Floats | None = None
        self._hovered: int | None = None
        self._drag: _Drag | None = None
        self._session.travelling.connect(self.let_go)

    @property
    def holding(self) -> bool:
        return self._drag is not None

    @property
    def active(self) -> int | None:
        """The cluster that shows its handles."""
        cluster = self._plot.shown.style.selected if self._hovered is None else self._hovered
        return cluster if (cluster or 0) < self._plot.shown.snapshot.mixture.clusters else None

    @property
    def hint(self) -> str:
        if self.handle:
            return "Drag to move" if self.handle.axis_end is None else "Drag to stretch and turn"
        plain = self._pixel is not None and not (
            self._plot.shown.style.boundaries or self._plot.shown.style.density
        )
        return "Drag a mean · Shift+drag selects points" if plain and self._plot.live else ""

    def hit_tester(self, viewport: Viewport) -> HitTester:
        snapshot, shown = self._plot.shown.snapshot, self._plot.shown
        look = shown.style.zoom, shown.style.picked, snapshot.faded
        return HitTester(snapshot.problem, snapshot.mixture, shown.projection, viewport, *look)

    def hover(self, viewport: Viewport, pixel: Floats | None) -> None:
        if pixel is None or not viewport.holds(pixel) or self._plot.shown.style.bare:
            self._pixel = self.handle = None
            self._hovered = self._hovered if self.holding else None
            return
        hit_tester = self.hit_tester(viewport)
        self._pixel = pixel
        self.handle = hit_tester.handle_at(pixel, self.active) if self._plot.live else None
        near = self.handle.cluster if self.handle else hit_tester.outline_at(pixel)
        # Handles stay until another cluster is met, so that the pointer can travel to them.
        self._hovered = self._hovered if near is None else near

    def press(self, viewport: Viewport, pixel: Floats) -> bool:
        self.hover(viewport, pixel)
        if self.handle and self._plot.live and not self._session.building:
            self._playback.pause()
            self._drag = _Drag(self.hit_tester(viewport), self.handle, pixel)
        return self.holding

    def drag(self, pixel: Floats) -> None:
        if not (drag := self._drag) or self._session.building:
            return
        drag.moved |= bool(np.abs(pixel - drag.pressed_at).max() >= _DRAG_SLACK)
        if drag.moved:
            target = drag.hit_tester.pixel_of(drag.handle) + pixel - drag.pressed_at
            with suppress(InputError):  # a shape too thin to be valid: keep the last one
                self._session.preview(drag.hit_tester.dragged(drag.handle, target))

    def release(self, pixel: Floats) -> None:
        self.drag(pixel)
        drag, self._drag, self._pixel = self._drag, None, None
        if self._session.building:
            return
        if self._session.snapshot.previewed:
            self._editor.commit(self._session.snapshot.mixture)
        elif drag and drag.handle.axis_end is None:
            chosen = drag.handle.cluster
            self._display.select(None if chosen == self._plot.shown.style.selected else chosen)

    def marks(self, viewport: Viewport, picture: Picture | None) -> list[Mark]:
        style, active = self._plot.shown.style, self.active if self._plot.live else None
        theme = style.theme
        handles = viewport.to_data(self.hit_tester(viewport).handles(active))
        marks: list[Mark] = [Dots(handles, 4.5, theme.paper, theme.outline(active or 0), 2)]
        if self._pixel is None or self.handle or self.holding:
            return marks
        source, snapshot = self._plot.shown.source, self._plot.shown.snapshot
        projection, place = self._plot.shown.projection, viewport.to_data(self._pixel)
        fresh = picture and picture.viewport == viewport
        at = picture.raster.nearest(self._pixel) if picture and fresh else None
        if at is None or not picture:
            entries = place_entries(snapshot, projection, style, place)
            return [*marks, Legend(entries, place)] if entries else marks
        point, piles = int(picture.raster.rows[at]), picture.raster.piles
        table, spot = source.table, projection.spots(source.dataset.points, np.array([point]))[0]
        heading = f"{table.line_word.capitalize()} {table.lines[source.rows[point]]:,}"
        heading += " of the file" * (table.line_word != "row")
        if piles and piles.counts[at] > 1:
            heading += f", one of {size(piles.counts[at])} here"
        entries = [(heading, None), *point_entries(source.dataset, snapshot, style, point)]
        return [*marks, Dots(spot[None], 6, None, theme.text), Legend(entries, place)]

    def let_go(self) -> None:
        """Another run or other axes have arrived, perhaps by a shortcut in mid-drag."""
        drag, self._drag, self.handle = self._drag, None, None
        if drag and not self._session.building:
            self._session.end_preview()
