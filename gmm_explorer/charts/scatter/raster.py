"""Points as pixels. A raster is built once for a view, then recoloured at every iteration."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats, Integers
from ...core.progress import chunks
from ...engine.data.points import Points
from ...engine.data.resolution import rounding_step
from ...engine.kernels import loading
from ..base.marks import Image
from ..base.viewport import Bounds, Viewport, padded, round_step
from .projection import Projection

Colours = NDArray[np.float32]  # 3×n, from 0 to 255

_MOST_DOTS = 60_000
_MOST_MEASURED = 200_000  # rows, for the height of a histogram
_MOST_PILES, _SHOWN_OF_A_PILE, _LARGEST_PILE = 2000, 5, 17.0  # the last in pixels
_WEIGHT_BITS = 13
_SHUFFLE = 2_654_435_761  # odd, so multiplying by it modulo 2³² can be undone
_UNSHUFFLE = pow(_SHUFFLE, -1, 2**32)
_NONE = np.empty(0, np.int32)


class Mixing(NamedTuple):
    """Each covered pixel takes its colour from a raster's rows in turn, or from the points
    `sources`. Where there are `weights`, several blend into the pixel that `slots` names."""

    sources: Integers = _NONE
    slots: Integers = _NONE
    weights: Integers = _NONE


@dataclass(frozen=True, eq=False)
class Piles:
    """For each of a raster's rows, how many points lie on its spot, and the radius of their dot."""

    counts: Floats
    radii: Floats
    shown: Integers  # how many of them give the dot its colour


@dataclass(frozen=True, eq=False)
class Raster:
    """`rows` are the points that give the image its colours, and `spots` their 2×n pixels.

    The `mixing` is worked out when the image first needs more than one colour.
    """

    shape: tuple[int, int]
    rows: Integers
    points: Points  # those rows alone
    spots: Floats
    radius: float
    covered: Integers
    opacity: NDArray[np.uint8]
    mixing: Callable[[], Mixing] = Mixing
    piles: Piles | None = None

    def image(self, colours: Colours) -> Image:
        loading.load("steps")
        from .blending import blend

        image = np.zeros(self.shape[0] * self.shape[1], np.uint32)
        mixing = self.mixing()
        mixed = np.zeros(len(self.covered) if mixing.weights.size else 0, np.int64)
        scratch = np.empty(len(self.rows), np.int64), mixed
        colours = np.ascontiguousarray(colours, np.float32)
        blend(colours, *mixing, _WEIGHT_BITS, self.covered, self.opacity, *scratch, image)
        return image.view(np.uint8).reshape(*self.shape, 4)

    def silhouette(self, levels: Sequence[int]) -> Image:
        """All in one colour. It needs no kernel, and so can be the window's first picture."""
        ink = np.array([*levels, 0], np.uint8).view(np.uint32)
        image = np.zeros(self.shape[0] * self.shape[1], np.uint32)
        image[self.covered] = self.opacity.astype(np.uint32) << 24 | ink
        return image.view(np.uint8).reshape(*self.shape, 4)

    def nearest(self, pixel: Floats) -> int | None:
        """The position in `rows` of the point under this pixel."""
        distances = np.hypot(self.spots[0] - pixel[0], self.spots[1] - pixel[1])
        reach = (self.piles.radii if self.piles else self.radius) + 3
        under = np.flatnonzero(distances <= reach)
        return int(under[distances[under].argmin()]) if under.size else None


def data_bounds(points: Points, projection: Projection, means: Floats) -> Bounds:
    """A view of the points, and of any of these means that a start has put near them."""
    whole, points = points, points.inliers  # one outlier would squeeze all others into a line
    if min(projection.axes) < 0:
        rows = points.spread_rows(1_000_000 // (points.dimensions + len(points.cells.levels)))
        room = 1.12 if projection.levels else 1  # answers crowd at the edge, and ellipses pass it
        axes = [room * axis for axis in projection.coordinates(points, rows)]
    else:
        axes = list(np.column_stack(points.bounds)[list(projection.axes)])
    spans = []
    for axis, places in zip(axes, projection.places(means).T, strict=True):
        near = places[np.abs(places - axis.mean()) < 2 * np.ptp(axis)]
        spans.append(padded(near.min(initial=axis.min()), near.max(initial=axis.max())))
    if projection.flat:
        if whole.count > _MOST_MEASURED:
            whole = whole.take(whole.spread_rows(_MOST_MEASURED))
        spans.append((0.0, 1.25 * (_densities(whole, _bin_edges(points, *spans[0])).max() or 1)))
    (left, right), (bottom, top) = spans
    return float(left), float(right), float(bottom), float(top)


def rasterise(
    points: Points, projection: Projection, viewport: Viewport, grain: float = 0
) -> Raster:
    """Many points that are rounded to steps of `grain` fill their cells, not just a lattice."""
    if projection.flat:
        return _bars(points, viewport)
    blur = None
    if grain and points.count > _MOST_DOTS:
        jitter = np.random.default_rng(0).uniform(-0.5, 0.5, (2, 65_536))
        blur = jitter * grain * viewport.scale[:, None]
    width, height = max(1, round(viewport.width)), max(1, round(viewport.height))
    counts, owners = np.zeros(height * width), np.zeros(height * width, np.uint32)
    visible: list[Integers] = [np.empty(0, np.intp)]
    seen = 0
    for part in chunks(points.count, 65_536):
        x, y = projection.pixels(points, part, viewport)
        if blur is not None:
            x, y = x + blur[0, : len(x)], y + blur[1, : len(y)]
        inside = np.flatnonzero((x >= 0) & (x < width) & (y >= 0) & (y < height))
        seen += len(inside)
        if seen <= _MOST_DOTS:
            visible.append(inside + part.start)
        if points.count > _MOST_DOTS:
            cells = y.take(inside).astype(np.int32) * width + x.take(inside).astype(np.int32)
            cells = cells.astype(np.intp)
            weights = 1.0 if points.weights is None else points.weights[part][inside]
            np.add.at(counts, cells, weights)
            # A scrambled order picks the top point, or the last class of a sorted file would.
            scrambled = (inside + (part.start + 1)).astype(np.uint32) * np.uint32(_SHUFFLE)
            np.maximum.at(owners, cells, scrambled)
    if seen <= _MOST_DOTS:
        rows, piles = _piled(points, np.concatenate(visible), projection, viewport)
        return _dots(points, rows, projection, viewport, piles)
    covered = np.flatnonzero(counts)
    rows = (owners[covered] * np.uint32(_UNSHUFFLE)).astype(np.intp) - 1
    if len(covered) <= _MOST_PILES and _are_ties(points, projection):
        piles = _piles(counts[covered], np.ones(len(rows), np.intp), len(rows), viewport)
        return _dots(points, rows, projection, viewport, piles)
    depth = np.log((counts[covered] / min(1, counts[covered].min())).astype(np.float32))
    opacity = 130 + 125 * np.minimum(depth / max(0.85 * depth.max(), 1), 1)
    spots = np.array(np.divmod(covered, width)[::-1]) + 0.5
    pixels = covered.astype(np.int32), opacity.astype(np.uint8)
    return Raster((height, width), rows, points.part(rows), spots, 0.5, *pixels)


def _dot_radius(dots: int, viewport: Viewport) -> float:
    room = viewport.width * viewport.height / max(dots, 1)
    return float(np.clip(0.72 * room**0.22, 0.7, 4.5))


def _spot_keys(points: Points, rows: Integers, projection: Projection) -> NDArray[np.complex128]:
    x, y = projection.coordinates(points, rows)
    return x + 1j * y


def _are_ties(points: Points, projection: Projection) -> bool:
    """Whether few spots hold all points, as opposed to few pixels."""
    if projection.levels:  # its rows are shaken apart
        return False
    keys = _spot_keys(points, points.spread_rows(2 * _MOST_PILES), projection)
    return bool(np.count_nonzero(np.diff(np.sort(keys))) < _MOST_PILES)  # np.unique loads np.ma


def _piled(
    points: Points, rows: Integers, projection: Projection, viewport: Viewport
) -> tuple[Integers, Piles | None]:
    """Where points share their spots, a few rows from all over each pile stand for it."""
    if not rows.size or not _are_ties(points, projection):
        return rows, None
    keys = _spot_keys(points, rows, projection)
    _, pile, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    counts = np.bincount(pile, None if points.weights is None else points.weights[rows])
    if len(sizes) > _MOST_PILES or counts.max() < 2:
        return rows, None
    shown = sizes.clip(max=_SHOWN_OF_A_PILE)
    own = np.repeat(np.arange(len(sizes)), shown)
    turn = np.arange(len(own)) - (np.cumsum(shown) - shown)[own]
    places = (np.cumsum(sizes) - sizes)[own] + (2 * turn + 1) * sizes[own] // (2 * shown[own])
    chosen = rows[np.argsort(pile, kind="stable")[places]]
    return chosen, _piles(counts[own].astype(float), shown[own], len(sizes), viewport)


def _piles(counts: Floats, shown: Integers, dots: int, viewport: Viewport) -> Piles:
    """A dot's area grows with its count, as steeply as the room between dots allows."""
    least = _dot_radius(dots, viewport)
    most = np.clip(0.35 * (viewport.width * viewport.height / dots) ** 0.5, least, _LARGEST_PILE)
    extra = (counts - 1).clip(min=0)
    growth = min(1.0, ((most / least) ** 2 - 1) / max(extra.max(), 1))
    return Piles(counts, least * np.sqrt(1 + growth * extra), shown)


def _dots(
    points: Points, rows: Integers, projection: Projection, viewport: Viewport, piles: Piles | None
) -> Raster:
    """Round, smooth dots that grow as they get fewer; opacity builds up where they overlap."""
    height, width = viewport.device_shape
    spots = np.array(projection.pixels(points, rows, viewport))
    radius = float(piles.radii.min()) if piles else _dot_radius(len(rows), viewport)
    reach = np.asarray((piles.radii if piles else radius) * viewport.density + 0.5, np.float32)
    x, y = (spots * viewport.density).astype(np.float32)
    steps = np.arange(int(np.ceil(2 * reach.max())), dtype=np.float32)[:, None]
    columns, lines = np.ceil(x - reach - 0.5) + steps, np.ceil(y - reach - 0.5) + steps
    across = np.where((columns >= 0) & (columns < width), (columns + 0.5 - x) ** 2, np.inf)
    down = np.where((lines >= 0) & (lines < height), (lines + 0.5 - y) ** 2, np.inf)
    cover = down[:, None] + across
    cover = np.subtract(reach, np.sqrt(cover, out=cover), out=cover).ravel()
    touching = np.flatnonzero(cover > 0.08)
    cells = (lines.astype(np.int32)[:, None] * width + columns.astype(np.int32)).take(touching)
    cover, cells = np.minimum(cover.take(touching), 1), cells.astype(np.intp)
    if piles:
        cover = cover / piles.shown.take(touching % len(rows))
    elif points.weights is not None:  # a light row is faint, but never invisible
        heaviness = (points.weights[rows] * points.count / points.total_weight).clip(0.15, 20)
        cover = cover * heaviness.take(touching % max(len(rows), 1))
    depth = np.bincount(cells, cover, height * width)
    covered = np.flatnonzero(depth > 0)
    depths = depth[covered]

    def mixing() -> Mixing:
        slot_of = np.empty(height * width, np.int32)
        slot_of[covered] = np.arange(len(covered))
        slots = slot_of.take(cells)
        weights = _whole_weights(cover / depths.take(slots), slots, len(covered))
        return Mixing(touching.astype(np.int32) % max(len(rows), 1), slots, weights)

    ink = np.interp(radius, [1.2, 4], [0.6, 1.7]) if not piles else 1.7
    return Raster(
        (height, width),
        rows,
        points.part(rows),
        spots,
        radius,
        covered.astype(np.int32),
        (255 * (1 - np.exp(-ink * depths))).astype(np.uint8),
        cache(mixing),
        piles,
    )


def _whole_weights(shares: Floats, slots: Integers, pixels: int) -> Integers:
    """Integers whose sum is the same in every pixel. One point takes what rounding left over."""
    weights = (shares * 2**_WEIGHT_BITS).astype(np.int64)
    takers = np.empty(pixels, np.intp)
    takers[slots] = np.arange(len(slots))
    weights[takers] += 2**_WEIGHT_BITS - np.bincount(slots, weights, pixels).astype(np.int64)
    return np.asarray(weights, np.int32)


def _bin_edges(points: Points, left: float, right: float) -> Floats:
    """Bins of a round width, no finer than the steps of rounded data."""
    ordered = np.sort(points.values[0, points.spread_rows(2000)])
    gaps = np.diff(np.unique(ordered))
    wanted = (right - left) / np.clip(2.2 * points.count**0.5, 16, 160)
    least = min(max(wanted, np.median(gaps) if gaps.size else 0), (right - left) / 4)
    grain = rounding_step(ordered)  # each bar holds as many of these, and is centred on them
    step = (grain or 1) * round_step(least / (grain or 1))
    # The nudge keeps other ties off the edges, where float error would scatter them.
    origin = ordered[0] % grain - min(grain, step) / 2 if grain else -1e-3 * step
    first, last = np.floor((left - origin) / step), np.ceil((right - origin) / step)
    return np.asarray(origin + np.arange(first, last + 2) * step)


def _densities(points: Points, edges: Floats) -> Floats:
    """A row beyond a limit counts in the whole, but lies in no bin."""
    weights, counts = points.weights, np.zeros(len(edges) - 1)
    if (exact := points.exact(0)) is not None:
        weights = np.where(exact, 1.0 if weights is None else weights, 0.0)
    for part in chunks(points.count):
        own = None if weights is None else weights[part]
        span = edges[0], edges[-1]
        counts += np.histogram(points.values[0, part], len(counts), span, weights=own)[0]
    return np.asarray(counts / (points.total_weight or 1) / (edges[1] - edges[0]))


def _bars(points: Points, viewport: Viewport) -> Raster:
    """A histogram as a density. Each pixel column takes the colour of the point nearest it."""
    height, width = viewport.device_shape
    nowhere = np.empty((2, 0))
    if not points.count:  # all were erased
        return Raster((height, width), _NONE, points, nowhere, 0, _NONE, np.empty(0, np.uint8))
    left, right, bottom, top = viewport.bounds
    edges = _bin_edges(points, left, right)
    densities = _densities(points, edges)
    x = left + (np.arange(width) + 0.5) * (right - left) / width
    bins = np.searchsorted(edges, x) - 1
    tall = densities[bins] * np.append(bins[1:] == bins[:-1], True)  # a gap between bars
    levels = top - (np.arange(height) + 0.5) * (top - bottom) / height
    covered = np.flatnonzero((levels[:, None] < tall) & (levels[:, None] > 0)).astype(np.int32)
    sample = points.spread_rows(50_000)
    sample = sample[np.argsort(points.values[0, sample])]
    ordered = points.values[0, sample]
    rows = sample[np.searchsorted((ordered[1:] + ordered[:-1]) / 2, x)]
    opacity = np.full(len(covered), 125, np.uint8)
    mixing = partial(Mixing, covered % width)
    return Raster((height, width), rows, points.part(rows), nowhere, 0, covered, opacity, mixing)
