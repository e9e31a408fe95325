"""What the pointer is on or has drawn a loop around, and what dragging it does to the model."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Mask
from ...core.progress import chunks
from ...engine.data.points import Points
from ...engine.fit.editing import with_covariance
from ...engine.fit.problem import Problem
from ...engine.model.mixture import Mixture
from ..base.marks import BADGE_RADIUS
from ..base.style import Subset
from ..base.viewport import Viewport
from .labels import badge_spots, lone_pick
from .projection import Projection
from .shapes import HANDLE_SIGMAS, handle_arms, handle_change, shapes_of

_REACH = 8.0  # pixels


@dataclass(frozen=True)
class Handle:
    """A cluster's mean, or one of the four handles on its outer ellipse."""

    cluster: int
    axis_end: int | None = None


@dataclass(frozen=True, eq=False)
class HitTester:
    """A model as it lies on screen."""

    problem: Problem
    mixture: Mixture
    projection: Projection
    viewport: Viewport
    zoom: float = 1.0
    picked: Subset | None = None
    faded: Mask | bool = False

    def centres(self) -> Floats:
        shown = self.projection.marginal(self.mixture)
        return self.viewport.to_pixels(shapes_of(shown, self.viewport).centres)

    def handles(self, cluster: int | None) -> Floats:
        """Their pixels. There are none where shapes play no part."""
        shaped = self.problem.algorithm.m_step.updates_vars
        if cluster is None or self.projection.flat or self.projection.levels or not shaped:
            return np.empty((0, 2))
        shown = self.projection.marginal(self.mixture)
        centre = self.viewport.to_pixels(shown.means[cluster])
        return centre + handle_arms(shown.vars[cluster], self.viewport)

    def pixel_of(self, handle: Handle) -> Floats:
        pixels = self.centres() if handle.axis_end is None else self.handles(handle.cluster)
        return np.asarray(pixels[handle.cluster if handle.axis_end is None else handle.axis_end])

    def handle_at(self, pixel: Floats, active: int | None) -> Handle | None:
        """Only the active cluster shows its handles."""
        shapes = shapes_of(self.projection.marginal(self.mixture), self.viewport)
        pick = lone_pick(self.problem.points, self.picked, self.projection)
        spots = badge_spots(shapes, self.faded, pick, self.viewport, self.zoom)
        gaps = np.hypot(*(spots - pixel).T)
        if gaps.min() <= (BADGE_RADIUS + 2) * self.zoom:
            return Handle(len(gaps) - 1 - int(gaps[::-1].argmin()))  # the later one lies on top
        gaps = np.hypot(*(self.handles(active) - pixel).T)
        if active is not None and gaps.size and gaps.min() <= _REACH * self.zoom:
            return Handle(active, int(gaps.argmin()))
        gaps = np.hypot(*(self.centres() - pixel).T)  # of means whose badge has stepped aside
        return Handle(int(gaps.argmin())) if gaps.min() <= _REACH * self.zoom / 2 else None

    def outline_at(self, pixel: Floats) -> int | None:
        """The cluster whose outer ellipse passes by this pixel."""
        if self.projection.flat or not self.problem.algorithm.e_step.gaussian:
            return None
        shown = self.projection.marginal(self.mixture)
        offsets = self.viewport.to_data(pixel) - shown.means
        whitened = np.linalg.solve(shown.vars, offsets[:, :, None])[:, :, 0]
        sigmas = np.sqrt(np.abs((offsets * whitened).sum(axis=1))).clip(min=1e-9)
        gaps = np.hypot(*(offsets * self.viewport.scale).T) * np.abs(1 - HANDLE_SIGMAS / sigmas)
        return int(gaps.argmin()) if gaps.min() <= _REACH * self.zoom else None

    def dragged(self, handle: Handle, pixel: Floats) -> Mixture:
        """The model with the grip moved to this pixel, as far as the covariance type allows."""
        k, covariance_model = handle.cluster, self.problem.covariance_model
        if handle.axis_end is None:
            return self.projection.with_centre(self.mixture, k, self.viewport.to_data(pixel))
        centre = self.centres()[k]
        held, arm = self.pixel_of(handle) - centre, pixel - centre
        stretch = max(abs(arm @ held), _REACH) / (held @ held)
        if covariance_model.round:
            matrix = self.mixture.vars[k] * stretch**2
        else:
            shown = self.projection.marginal(self.mixture).vars[k]
            arm = arm if covariance_model.tilts else held * stretch
            change = handle_change(shown, self.viewport, handle.axis_end, arm)
            matrix = self.projection.reshaped(self.mixture.vars[k], change)
        return with_covariance(self.problem, self.mixture, k, matrix)

    def place_in_data(self, pixel: Floats) -> Floats:
        """A whole point shown at this pixel. What is hidden comes from the nearest data."""
        nearest = self.problem.points.values[:, self.nearest_row(pixel)]
        return self.projection.moved(nearest, self.viewport.to_data(pixel))

    def nearest_row(self, pixel: Floats) -> int:
        rows = self.problem.points.spread_rows(5000)
        places, place = (
            self.projection.spots(self.problem.points, rows),
            self.viewport.to_data(pixel),
        )
        shown = places.shape[1]
        gaps = (((places - place[:shown]) * self.viewport.scale[:shown]) ** 2).sum(axis=1)
        return int(rows[gaps.argmin()])


def points_within(points: Points, projection: Projection, viewport: Viewport, loop: Floats) -> Mask:
    """`loop` is n×2, in pixels. It is filled once, and each point looks up its own pixel."""
    from PIL import Image, ImageDraw

    if projection.flat:
        low, high = np.sort(viewport.to_data(loop)[:, 0])[[0, -1]]
        return np.asarray((low <= points.values[0]) & (points.values[0] <= high))
    width, height = round(viewport.width) + 2, round(viewport.height) + 2
    canvas = Image.new("1", (width, height))
    ImageDraw.Draw(canvas).polygon((loop.clip(-1e4, 1e4) + 1).ravel().tolist(), fill=1)
    filled, inside = np.array(canvas), np.empty(points.count, bool)
    filled[[0, -1]] = filled[:, [0, -1]] = False  # the border stands for all that is out of view
    for part in chunks(points.count, 32_768):
        across, down = projection.pixels(points, part, viewport)
        x, y = (across + 1).clip(0, width - 1), (down + 1).clip(0, height - 1)
        inside[part] = filled[y.astype(np.intp), x.astype(np.intp)]
    return inside
