"""The attribution chart: a thin column a point, grouped by cluster, surest first."""

from dataclasses import dataclass

import numpy as np

from ..engine.arrays import Floats
from ..engine.snapshot import Snapshot
from .marks import BADGE_RADIUS, Bitmap, Chart, Line, Mark, Text, badge
from .raster import Image
from .style import Style
from .themes import NOISE_GREY, ink_on
from .viewport import Viewport
from .wording import size

BOUNDS = (0.0, 1.0, 0.0, 1.0)

_MOST_POINTS = 8000  # some twenty for each column of pixels
_WORK = 600_000  # points × clusters × dimensions
_LEVELS = 200
_MARK_HEIGHT = 0.35


@dataclass(frozen=True, eq=False)
class Bars:
    """`edges` are the K + 1 borders of the groups, from 0 to 1."""

    image: Image
    edges: Floats
    caption: str


def make_bars(snapshot: Snapshot, style: Style, width: int) -> Bars:
    points, clusters = snapshot.problem.points, snapshot.mixture.groups
    rows = points.plain.spread_rows(
        max(300, min(_MOST_POINTS, _WORK // snapshot.mixture.means.size))
    )
    values = points.known(rows if points.weights is None else points.copies[rows])
    attribution = snapshot.classifier.attribute(values)
    responsibilities, labels = attribution.responsibilities, attribution.labels.astype(np.intp)
    soft = snapshot.problem.algorithm.soft
    if not soft and snapshot.previous is not None:
        before = snapshot.previous.labels(values)
        changed = np.flatnonzero(before != labels)
        responsibilities[labels[changed], changed] = 1 - _MARK_HEIGHT
        responsibilities[before[changed], changed] = _MARK_HEIGHT
        doubt = np.zeros(len(labels))
        doubt[changed] = (before[changed] + 1.0) / (clusters + 1)
    else:
        doubt = 1 - responsibilities.max(axis=0)
    order = np.argsort(labels + doubt)
    starts = np.linspace(0, len(order), min(width, len(order)), endpoint=False).astype(np.intp)
    stacks = np.add.reduceat(responsibilities.take(order, axis=1), starts, axis=1).T
    own = labels[order[starts]]
    # A column's own cluster lies at the bottom; the others follow in their order.
    layers = np.argsort(np.arange(clusters) != own[:, None], axis=1, kind="stable")
    tops = np.cumsum(np.take_along_axis(stacks, layers, axis=1), axis=1)
    heights = np.diff(np.round(_LEVELS * tops / tops[:, -1:]).astype(int), axis=1, prepend=0)
    inks = np.full((clusters, 4), 255, np.uint8)
    inks[:, :3] = style.theme.palette(
        snapshot.mixture.clusters, style.selected, bool(snapshot.mixture.noise)
    )
    columns = np.repeat(inks.view(np.uint32)[layers.ravel(), 0], heights.ravel())
    image = np.ascontiguousarray(columns.reshape(-1, _LEVELS).T[::-1])
    edges = np.append(0, np.cumsum(np.bincount(labels, minlength=clusters))) / len(labels)
    caption = (
        "mixed colours: in doubt" if soft else "caps: just came from there" * bool(doubt.any())
    )
    return Bars(image.view(np.uint8).reshape(_LEVELS, -1, 4), edges, caption)


def attribution_chart(snapshot: Snapshot, style: Style, bars: Bars, viewport: Viewport) -> Chart:
    theme, edges = style.theme, bars.edges
    marks: list[Mark] = [Bitmap(bars.image, BOUNDS)]
    widths = np.diff(edges) * viewport.width / style.zoom
    for k in np.flatnonzero(widths > 2).tolist():
        if edges[k]:
            marks.append(Line(np.array([[edges[k], 0], [edges[k], 1]]), theme.paper))
        if widths[k] < 11:
            continue
        foot = np.array([(edges[k] + edges[k + 1]) / 2, 0])
        foot[1] -= (BADGE_RADIUS + 5) * style.zoom / viewport.scale[1]
        if k == snapshot.mixture.clusters:
            text = f"noise: {size(snapshot.noise_size)}"
            marks.append(Text(foot, text, ink_on(NOISE_GREY), (0.0, 0.5), upright=True))
            continue
        if widths[k] >= 2 * BADGE_RADIUS - 3:
            marks += badge(foot, k, theme.cluster(k), theme.paper)
        ink = ink_on(theme.cluster(k)) if style.selected in (None, k) else theme.text
        label = size(snapshot.sizes[k])
        upright = widths[k] < 8 * len(label)
        anchor = (0.0, 0.5) if upright else (0.5, 1.0)
        marks.append(Text(foot, label, ink, anchor, (0, -BADGE_RADIUS - 4), upright=upright))
    return Chart("Point attribution", bars.caption, marks)
