"""The words on the scatter: badges, names, the counts of ties, and the columns' directions."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ...core.arrays import Floats, Mask
from ...engine.data.points import Points
from ...engine.optimise.degeneracy import Degeneracy, degeneracies
from ...engine.run.snapshot import Snapshot
from ..base.marks import BADGE_RADIUS, Dots, Line, Mark, Text, badge
from ..base.placing import LETTER_WIDTH, LINE_HEIGHT, badge_pixels, clear_places
from ..base.style import Style, Subset
from ..base.viewport import Viewport
from ..text.wording import shortened, size
from .picture import Picture
from .projection import Projection
from .shapes import Shapes

_MOST_COUNTS = 150
_MOST_BADGES = 20  # in view; more would hide the points
_DOT, _FARTHEST_NUMBER = 2.5, 24  # pixels, in a crowd
_ROOM_A_NUMBER = 1200  # square pixels
_CLEAR = 1.5  # times as far from a class as its outline; beyond that, a name prefers the top
_SIDES = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])


def visible_faults(snapshot: Snapshot, ended: bool = False) -> list[Degeneracy]:
    """A cluster without spread does K-means no harm. Only its exported vars have to tell of it."""
    found = degeneracies(snapshot.mixture, snapshot.problem.points, ended)
    shaped = snapshot.problem.algorithm.e_step.gaussian
    return [fault for fault in found if shaped or not snapshot.mixture.collapsed[fault.cluster]]


def lone_pick(points: Points, picked: Subset | None, projection: Projection) -> Floats | None:
    """The place of the picked point, if there is just one."""
    if not picked or len(picked.points) > 1 or projection.flat:
        return None
    return np.asarray(projection.spots(points, picked.points)[0])


def _in_view(pixels: Floats, viewport: Viewport) -> Mask:
    return np.asarray(((pixels >= 0) & (pixels <= (viewport.width, viewport.height))).all(axis=1))


def _is_crowd(pixels: Floats, faded: Mask | bool, viewport: Viewport) -> bool:
    return bool((_in_view(pixels, viewport) & np.logical_not(faded)).sum() > _MOST_BADGES)


def badge_spots(
    shapes: Shapes, faded: Mask | bool, pick: Floats | None, viewport: Viewport, zoom: float
) -> Floats:
    """In pixels. A badge steps aside if it would hide its whole cluster, or the picked point."""
    true, radius = viewport.to_pixels(shapes.centres), BADGE_RADIUS * zoom
    if _is_crowd(true, faded, viewport):
        return true
    wanted = true.copy()
    if shapes.outer is not None:
        reach = np.abs((shapes.outer - shapes.centres[:, None]) * viewport.scale).max(axis=(1, 2))
        inward = np.where(true < (viewport.width - 5 * radius, 5 * radius), 1, -1)
        wanted += 2.3 * radius * inward * (reach < 1.5 * radius)[:, None]
    if pick is not None:
        spot, clear = viewport.to_pixels(pick), radius + 7 * zoom
        ways = wanted - spot + 1e-6
        gaps = np.hypot(*ways.T)[:, None]
        wanted = np.where(gaps < clear, spot + ways * clear / gaps, wanted)
    return badge_pixels(wanted, zoom)


def mean_marks(
    snapshot: Snapshot, style: Style, shapes: Shapes, projection: Projection, viewport: Viewport
) -> list[Mark]:
    theme, centres, true = style.theme, shapes.centres, viewport.to_pixels(shapes.centres)
    pick = lone_pick(snapshot.problem.points, style.picked, projection)
    faded = snapshot.faded
    pixels = badge_spots(shapes, faded, pick, viewport, style.zoom)
    moved, crowd = np.hypot(*(pixels - true).T) > 1, _is_crowd(true, faded, viewport)
    places = np.where(moved[:, None], viewport.to_data(pixels), centres)
    places[faded], tied = centres[faded], moved & ~faded
    # A tie stops short of the mean, where there may be a point to see.
    ways = (pixels - true)[tied]
    tips = viewport.to_data(true[tied] + ways * 5 * style.zoom / np.hypot(*ways.T)[:, None])
    marks: list[Mark] = [
        Line(np.array(ends), theme.text) for ends in zip(tips, places[tied], strict=True)
    ]
    marks.append(Dots(places[faded], 3, None, theme.muted, 1))
    shown = np.flatnonzero(~faded).tolist()
    if crowd:
        marks += _small_marks(shapes, [k for k in shown if k != style.selected], style, viewport)
    for k in (k for k in shown if not crowd or k == style.selected):
        rim = theme.text if k == style.selected else theme.paper
        marks += badge(places[k], k, theme.cluster(k), rim)
    marks += _names(places, style, viewport)
    for degeneracy in visible_faults(snapshot):
        centre, reach = places[degeneracy.cluster], BADGE_RADIUS + 4
        across, down = viewport.to_pixels(centre) / (viewport.width, viewport.height)
        anchor = (0 if across < 0.08 else 1 if across > 0.92 else 0.5, float(down > 0.1))
        offset = (0, -reach - 2 if anchor[1] else reach + 2)
        ring = 7 if moved[degeneracy.cluster] else reach
        marks.append(Dots(centres[[degeneracy.cluster]], ring, None, theme.alarm, 2))
        marks.append(Text(centre, degeneracy.kind, theme.alarm, anchor, offset, bold=True))
    return marks


def _small_marks(
    shapes: Shapes, clusters: list[int], style: Style, viewport: Viewport
) -> list[Mark]:
    """A dot at each mean, and its number beside the cluster unless that would cover a neighbour."""
    centres, zoom = shapes.centres[clusters], style.zoom
    pixels = viewport.to_pixels(centres) / zoom
    right = centres[:, 0] if shapes.outer is None else shapes.outer[clusters, :, 0].max(axis=1)
    offsets = ((right - centres[:, 0]) * viewport.scale[0] / zoom).clip(_DOT, _FARTHEST_NUMBER) + 2
    within = _in_view(pixels * zoom, viewport)
    taken = np.hstack([pixels - 2 * _DOT, pixels + 2 * _DOT])
    marks: list[Mark] = [Dots(centres, _DOT, style.theme.text, style.theme.paper, 1)]
    if viewport.width * viewport.height < _ROOM_A_NUMBER * zoom**2 * within.sum():
        return marks
    for at, k in compress(enumerate(clusters), within):
        size = np.array([LETTER_WIDTH * len(str(k + 1)), 0.7 * LINE_HEIGHT])
        low = pixels[at] + (offsets[at], -size[1] / 2)
        clashes = ((low < taken[:, 2:]) & (low + size > taken[:, :2])).all(axis=1)
        if not np.delete(clashes, at).any():
            taken = np.vstack([taken, [*low, *low + size]])
            marks.append(
                Text(centres[at], str(k + 1), style.theme.text, (0, 0.5), (offsets[at], 0))
            )
    return marks


def _names(places: Floats, style: Style, viewport: Viewport) -> list[Mark]:
    """Each on the side of its badge where it covers least: right, left, below or above."""
    pixels, reach = viewport.to_pixels(places) / style.zoom, BADGE_RADIUS + 5
    room = np.array([viewport.width, viewport.height]) / style.zoom
    taken = [np.append(pixel - BADGE_RADIUS, pixel + BADGE_RADIUS) for pixel in pixels]
    marks: list[Mark] = []
    for k in (k for k in range(len(places)) if style.naming.name(k)):
        text = shortened(style.naming.name(k), 24)
        extent, boxes = np.array([1.1 * LETTER_WIDTH * len(text), LINE_HEIGHT]), np.array(taken)
        corners = pixels[k] + reach * _SIDES - (1 - _SIDES) / 2 * extent
        shared = np.minimum(corners[:, None] + extent, boxes[:, 2:]) - np.maximum(
            corners[:, None], boxes[:, :2]
        )
        inside = (np.minimum(corners + extent, room) - corners.clip(min=0)).clip(min=0).prod(axis=1)
        side = int((shared.clip(min=0).prod(axis=2).sum(axis=1) - inside).round().argmin())
        taken.append(np.append(corners[side], corners[side] + extent))
        anchor, offset = tuple((1 - _SIDES[side]) / 2), tuple(reach * _SIDES[side])
        marks.append(
            Text(places[k], text, style.theme.text, anchor, offset, bold=True, backed=True)
        )
    return marks


def class_names(names: Sequence[str], outlines: Floats, style: Style, bells: bool) -> list[Mark]:
    """Each outside its class's outline, on the side that is farthest from the other classes."""
    low, high = outlines.min(axis=1), outlines.max(axis=1)
    centres, halves = (low + high) / 2, ((high - low) / 2).clip(min=1e-300)
    marks: list[Mark] = []
    for k, (name, line) in enumerate(zip(names, outlines, strict=False)):
        sides = _SIDES[3:] if bells else _SIDES[::-1]
        ends = line[(line @ (sides * (1, -1)).T).argmax(axis=0)]
        gaps = np.abs((ends[:, None] - centres) / halves).max(axis=2)
        at = np.delete(gaps, k, axis=1).min(axis=1, initial=_CLEAR).argmax()
        anchor, offset = tuple((1 - sides[at]) / 2), tuple(3 * sides[at])
        text = shortened(name, 24)
        marks.append(Text(ends[at], text, style.theme.text, anchor, offset, backed=True))
    return marks


def tie_counts(picture: Picture, style: Style) -> list[Mark]:
    """Where there are few enough spots for each to have its number."""
    if not (piles := picture.raster.piles):
        return []
    spots, firsts = np.unique(picture.raster.spots, axis=1, return_index=True)
    if len(firsts) > _MOST_COUNTS or np.median(piles.counts[firsts]) < 2:
        return []
    gaps = np.hypot(*(spots[:, :, None] - spots[:, None])) + np.diag(np.full(len(firsts), np.inf))
    if gaps.min() < piles.radii.max() + LINE_HEIGHT * style.zoom:
        return []
    places, offsets = picture.viewport.to_data(spots.T), piles.radii / style.zoom + 3
    return [
        Text(place, size(piles.counts[at]), style.theme.muted, (0, 0.5), (offsets[at], 0))
        for place, at in zip(places, firsts, strict=True)
    ]


def direction_marks(
    projection: Projection, style: Style, viewport: Viewport, spots: Floats
) -> list[Mark]:
    """From the data's centre, each as long as the column goes with the two axes. Its name stands
    near where the line would leave the plot, clear of the points' `spots` (2×n pixels)."""
    room, theme = np.array([viewport.width, viewport.height]), style.theme
    origin = viewport.to_pixels(np.zeros(2))
    if not (projection.directions and viewport.holds(origin)):
        return []
    small = viewport.width < 330 * style.zoom
    shown = projection.directions[: 3 if small else None]
    names = [shortened(name, 12 if small else 18) for name, _ in shown]
    arms = np.array([way for _, way in shown]) * room * (0.36, -0.36)
    arms = np.where(np.abs(arms) < 1e-6, 1e-6, arms)
    to_edges = (np.where(arms > 0, room - 8, 8) - origin) / arms
    exits = origin + arms * to_edges.min(axis=1, keepdims=True)
    sizes = style.zoom * np.array([[LETTER_WIDTH * len(name) + 4, LINE_HEIGHT] for name in names])
    marks: list[Mark] = []
    on_arms = origin[:, None] + np.kron(arms.T, np.linspace(0.5, 1, 8))
    centres = clear_places(exits, sizes, np.hstack([spots, on_arms]), room)
    for arm, centre, half in zip(arms, centres, sizes / 2, strict=True):
        tip = origin + arm
        ends = viewport.to_data(np.array([origin, tip, tip.clip(centre - half, centre + half)]))
        marks += [
            Line(ends[:2], theme.muted, 1.2, 0.7),
            Line(ends[1:], theme.muted, 1, 0.25, dashed=True),
        ]
    places = zip(viewport.to_data(centres), names, strict=True)
    return marks + [Text(place, name, theme.muted, backed=True) for place, name in places]
