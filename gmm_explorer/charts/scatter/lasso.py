"""Which points lie inside a loop that was drawn on the scatter."""

import numpy as np

from ...core.arrays import Floats, Mask
from ...core.progress import chunks
from ...engine.data.points import Points
from ..base.viewport import Viewport
from .projection import Projection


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
        axes = zip(
            projection.coordinates(points.values[:, part]),
            viewport.corner,
            viewport.scale,
            (width, height),
            strict=True,
        )
        x, y = (
            ((axis - corner) * scale + 1).clip(0, side - 1).astype(np.intp)
            for axis, corner, scale, side in axes
        )
        inside[part] = filled[y, x]
    return inside
