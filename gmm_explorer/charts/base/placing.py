"""Keeping badges and labels from covering each other."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats
from .marks import BADGE_RADIUS, Line, Mark, Text
from .style import Style
from .viewport import Viewport

LETTER_WIDTH, LINE_HEIGHT = 7.0, 15.0  # of a label, at normal text size
_MOST_BADGES = 64  # beyond this, making room is slow
_CELL, _MOST_SPOTS = 5, 4000  # in which spots are counted, in pixels, and how many of them
_MOVES = np.mgrid[-6:7, -6:7].reshape(2, -1).T  # of a label, in its own heights


def badge_pixels(centres: Floats, zoom: float) -> Floats:
    """As near their centres as they can be without overlapping."""
    pixels, least = centres.clip(-1e6, 1e6), (2 * BADGE_RADIUS + 1) * zoom
    if len(pixels) > _MOST_BADGES:
        return pixels
    turns = 2.4 * np.arange(len(pixels))
    nudges = 1e-3 * np.column_stack([np.cos(turns), np.sin(turns)])  # parts identical centres
    for _ in range(40):
        offsets = (pixels + nudges)[:, None] - (pixels + nudges)
        gaps = np.hypot(offsets[..., 0], offsets[..., 1])
        np.fill_diagonal(gaps, least)
        if gaps.min() > least - 0.5:
            break
        pushes = 0.5 * (least - gaps).clip(min=0) / gaps.clip(min=1e-9)
        pixels = pixels + (offsets * pushes[..., None]).sum(axis=1)
    return pixels


def stacked(heights: Floats, gap: float, top: float, bottom: float) -> Floats:
    """Labels in one column: in their order, `gap` apart, and between the edges if they fit."""
    order, steps = np.argsort(heights, kind="stable"), gap * np.arange(len(heights))
    slack = heights[order] - steps
    pushed = np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]
    placed = np.empty(len(heights))
    placed[order] = np.maximum(np.minimum(pushed / 2, bottom - steps[-1:]), top) + steps
    return placed


def clear_places(wanted: Floats, sizes: Floats, spots: Floats, room: Floats) -> Floats:
    """The centres of labels: near the `wanted` ones, within the room, off each other, and over as
    few `spots` (2×n) as they can be. All in pixels. The first label chooses first."""
    spots = spots[:, :: 1 + spots.shape[1] // _MOST_SPOTS]
    across, down = shape = (room // _CELL).astype(int) + 2
    cells = (spots[:, ((spots >= 0) & (spots < room[:, None])).all(axis=0)] // _CELL).astype(int)
    counts = np.bincount((cells[0] + 1) * down + cells[1] + 1, minlength=across * down)
    sums, placed = counts.reshape(shape).cumsum(axis=0).cumsum(axis=1), wanted.astype(float)
    for at, size in enumerate(sizes):
        half = size / 2
        nearest = wanted[at].clip(half, room - half)
        tried = (nearest + _MOVES * size[1]).clip(half, room - half)
        left, top = ((tried - half) // _CELL).astype(int).clip(0, shape - 1).T
        right, bottom = ((tried + half) // _CELL + 1).astype(int).clip(0, shape - 1).T
        covered = sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top]
        clashes = (np.abs(tried[:, None] - placed[:at]) < (size + sizes[:at]) / 2 - 0.01).all(
            axis=2
        )
        moved = np.hypot(*(tried - nearest).T) / size[1]
        placed[at] = tried[(1e3 * clashes.sum(axis=1) + 4 * np.log1p(covered) + moved).argmin()]
    return placed


def end_labels(
    ends: Sequence[tuple[Floats, str, str]], right: float, style: Style, viewport: Viewport
) -> list[Mark]:
    """Each line's text in its colour, in a column beyond x = `right`. The first ones come first
    if there is no room for all."""
    gap = LINE_HEIGHT * style.zoom
    ends = ends[: max(1, int(viewport.height / gap))]
    if not ends:
        return []
    pixels = viewport.to_pixels(np.array([place for place, _, _ in ends]))
    across = viewport.to_pixels(np.array([right, 0]))[0] + 22 * style.zoom
    marks: list[Mark] = []
    heights = stacked(pixels[:, 1], gap, gap / 2, viewport.height - gap / 2)
    for (place, text, ink), height in zip(ends, heights, strict=True):
        label = viewport.to_data(np.array([across, height]))
        leader = np.array([place, [right, place[1]], label])
        marks += [Line(leader, ink, 1, 0.35, dashed=True), Text(label, text, ink, (0, 0.5), (3, 0))]
    return marks
