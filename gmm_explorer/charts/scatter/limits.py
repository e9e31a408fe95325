"""Limits in the scatter: a line at each, and an arrowhead on the rows that lie beyond it."""

import numpy as np

from ...engine.data.points import Points
from ..base.marks import Area, Line, Mark, Text
from ..base.style import Style
from ..base.viewport import Viewport
from ..text.wording import percent
from .picture import Picture
from .projection import Projection

_MOST_LINES, _MOST_ARROWS, _SAMPLE = 4, 200, 20_000
_ARROW = np.array([[1, -3], [7, 0], [1, 3]])  # in pixels from a dot's rim: along, across


def limit_lines(
    points: Points, projection: Projection, viewport: Viewport, style: Style
) -> list[Mark]:
    if points.cells.limits is None or min(projection.axes) < 0:
        return []
    rows, ink, marks = points.spread_rows(_SAMPLE), style.theme.muted, list[Mark]()
    for shown, column in enumerate(projection.axes):
        sides, scale = points.cells.limits[column, rows], projection.transforms[shown]
        beyond = np.flatnonzero(sides)
        bounds = points.values[column, rows[beyond]]
        limits = sorted(set(zip(bounds.tolist(), sides[beyond].tolist(), strict=True)))
        for bound, side in limits if len(limits) <= _MOST_LINES else ():
            ends = np.reshape(viewport.bounds, (2, 2)).T.astype(float)
            ends[:, shown] = bound
            own = float(scale.inverse(np.array(bound))) if scale else bound
            anchor = (1.0, float(side < 0)) if shown else (float(side > 0), 0.0)
            offset = (-3, 2 * side) if shown else (-4 * side, 2)
            words = f"{'<>'[side > 0]}{own:.6g}"
            if projection.flat:  # where these rows are not drawn
                theirs = beyond[(bounds == bound) & (sides[beyond] == side)]
                weights = np.ones(len(rows)) if points.weights is None else points.weights[rows]
                words += f": {percent(weights[theirs].sum() / weights.sum(), 1)} of the rows"
            marks += [
                Line(ends, ink, 1, 0.8, dashed=True),
                Text(ends[1], words, ink, anchor, offset, backed=True),
            ]
    return marks


def limit_arrows(picture: Picture, style: Style) -> list[Mark]:
    raster, axes = picture.raster, picture.projection.axes
    limits = raster.points.cells.limits
    if limits is None or min(axes) < 0 or not raster.spots.size:
        return []
    ways = limits[list(axes)].T * (1.0, -1.0)
    beyond = np.flatnonzero(ways.any(axis=1))
    marks: list[Mark] = []
    for at in beyond[:: 1 + len(beyond) // _MOST_ARROWS]:
        x, y = way = ways[at] / np.hypot(*ways[at])
        rim = raster.spots[:, at] + way * (
            raster.piles.radii[at] if raster.piles else raster.radius
        )
        corners = rim + style.zoom * _ARROW @ np.array([[x, y], [-y, x]])
        marks.append(Area(picture.viewport.to_data(corners), style.theme.text, 0.6))
    return marks
