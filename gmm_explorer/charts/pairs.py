"""The pair matrix: a thumbnail scatter for each pair of the first few columns."""

import numpy as np

from ..engine.snapshot import Snapshot
from .raster import Image
from .style import Style
from .themes import rgb

MOST_COLUMNS = 6
_MOST_POINTS = 500


def pair_cells(dimensions: int) -> dict[tuple[int, int], tuple[int, int]]:
    """For each pair of columns (x, y), its column and row in the lower triangle."""
    count = min(dimensions, MOST_COLUMNS)
    return {(x, y): (x, y - 1) for y in range(count) for x in range(y)}


def pair_image(snapshot: Snapshot, style: Style, cell: tuple[int, int], dot: int) -> Image:
    """`cell` is the width and height of one thumbnail, and `dot` the side of a point."""
    points, (width, height) = snapshot.problem.points, cell
    values = points.values[:, rows := points.spread_rows(_MOST_POINTS)]
    inks = np.full((values.shape[1], 4), 220, np.uint8)
    palette = style.theme.palette(
        snapshot.mixture.clusters, style.selected, bool(snapshot.mixture.noise)
    )
    inks[:, :3] = rgb(style.theme.muted)
    if not style.bare:
        inks[:, :3] = snapshot.classifier.attribute(points.known(rows)).responsibilities.T @ palette
    values = values[:MOST_COLUMNS] - values[:MOST_COLUMNS].min(axis=1, keepdims=True)
    shares = 0.1 + 0.8 * values / values.max(axis=1, keepdims=True).clip(min=1e-300)
    image = np.zeros(((len(shares) - 1) * height, (len(shares) - 1) * width, 4), np.uint8)
    for (x, y), (column, row) in pair_cells(points.dimensions).items():
        across = (column * width + shares[x] * (width - dot)).astype(int)
        down = (row * height + (1 - shares[y]) * (height - dot)).astype(int)
        for right, below in np.ndindex(dot, dot):
            image[down + below, across + right] = inks
    return image
