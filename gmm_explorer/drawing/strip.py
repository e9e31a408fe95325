"""The attribution chart: a thin column a point, grouped by cluster, surest first."""

from dataclasses import dataclass

import numpy as np

from ..engine.arrays import Floats
from ..engine.snapshot import Snapshot
from .look import Look
from .raster import Image

_MOST_POINTS = 20_000
_WORK = 600_000  # points × clusters × dimensions
_LEVELS = 200
_MARK_HEIGHT = 0.35


@dataclass(frozen=True, eq=False)
class Strip:
    """`edges` are the K + 1 borders of the groups, from 0 to 1."""

    image: Image
    edges: Floats
    caption: str


def make_strip(snapshot: Snapshot, look: Look, width: int) -> Strip:
    points, clusters = snapshot.problem.points, snapshot.mixture.clusters
    rows = points.spread_rows(max(300, min(_MOST_POINTS, _WORK // snapshot.mixture.means.size)))
    values = points.values if len(rows) == points.count else points.values.take(rows, axis=1)
    attribution = snapshot.classifier.attribute(values)
    shares, labels = attribution.shares, attribution.labels.astype(np.intp)
    soft = snapshot.problem.algorithm.soft
    if not soft and snapshot.previous is not None:
        before = snapshot.previous.labels(values)
        changed = np.flatnonzero(before != labels)
        shares[labels[changed], changed] = 1 - _MARK_HEIGHT
        shares[before[changed], changed] = _MARK_HEIGHT
        doubt = np.zeros(len(labels))
        doubt[changed] = (before[changed] + 1.0) / (clusters + 1)
    else:
        doubt = 1 - shares.max(axis=0)
    order = np.argsort(labels + doubt)
    starts = np.linspace(0, len(order), min(width, len(order)), endpoint=False).astype(np.intp)
    stacks = np.add.reduceat(shares.take(order, axis=1), starts, axis=1).T
    own = labels[order[starts]]
    # A column's own cluster lies at the bottom; the others follow in their order.
    layers = np.argsort(np.arange(clusters) != own[:, None], axis=1, kind="stable")
    tops = np.cumsum(np.take_along_axis(stacks, layers, axis=1), axis=1)
    heights = np.diff(np.round(_LEVELS * tops / tops[:, -1:]).astype(int), axis=1, prepend=0)
    inks = np.full((clusters, 4), 255, np.uint8)
    inks[:, :3] = look.theme.palette(clusters, look.selected)
    columns = np.repeat(inks.view(np.uint32)[layers.ravel(), 0], heights.ravel())
    image = np.ascontiguousarray(columns.reshape(-1, _LEVELS).T[::-1])
    edges = np.append(0, np.cumsum(np.bincount(labels, minlength=clusters))) / len(labels)
    caption = "Mixed colours: points in doubt" if soft else "Caps: the cluster a point just left"
    if len(rows) < points.count:
        caption += f" (sample of {len(rows):,})"
    return Strip(image.view(np.uint8).reshape(_LEVELS, -1, 4), edges, caption)
