"""Everything in the scatter that depends on the points: their colours and the overlays."""

from dataclasses import dataclass, field

import numpy as np

from ...core.arrays import Floats, Integers, Mask
from ...engine.data.dataset import Classes, Dataset
from ...engine.data.points import Points
from ...engine.fit.algorithms import SOFT_EM
from ...engine.fit.grouping import grouped
from ...engine.model.blocks import NO_LEVEL
from ...engine.results.metrics import compare
from ...engine.run.snapshot import Snapshot
from ..base.marks import Image
from ..base.style import Style
from ..base.themes import rgb
from ..base.viewport import Viewport
from .overlays import boundaries, density_contours
from .projection import Projection
from .raster import Colours, Raster, rasterise

_MOST_RINGS = 1500
_FEW = 60


@dataclass(frozen=True, eq=False)
class Picture:
    """Lines and places (n×2) are in data coordinates. `legend` pairs names with colours."""

    projection: Projection
    viewport: Viewport
    raster: Raster
    image: Image
    boundaries: list[Floats]
    contours: list[Floats]
    changed: Floats
    legend: list[tuple[str, str]]
    caption: str
    estimated: Floats = field(default_factory=lambda: np.empty((0, 2)))
    ringed: Floats = field(default_factory=lambda: np.empty((0, 2)))
    held: Floats = field(default_factory=lambda: np.empty((0, 2)))

    def fits(self, projection: Projection, viewport: Viewport) -> bool:
        return self.projection is projection and self.viewport == viewport


def make_picture(
    dataset: Dataset,
    snapshot: Snapshot,
    style: Style,
    projection: Projection,
    viewport: Viewport,
    last: Picture | None = None,
) -> Picture:
    """`last` lends its raster if the view is the same."""
    if last and last.fits(projection, viewport):
        raster = last.raster
    else:
        levels = dataset.pixels and min(projection.axes) >= 0 and not dataset.transforms
        raster = rasterise(dataset.points, projection, viewport, 1 if levels else 0)
    if style.bare:
        grey = raster.silhouette(rgb(style.theme.muted))
        return Picture(projection, viewport, raster, grey, [], [], np.empty((0, 2)), [], "")
    snapshot = snapshot.grouped(style.naming)
    if style.colouring == "class" and dataset.classes:
        colours, legend = _by_class(dataset, dataset.classes, snapshot, style, raster)
    elif style.colouring == "uncertainty":
        colours, legend = _by_uncertainty(snapshot, style, raster)
    elif style.colouring == "none":
        colours, legend = plain(style, len(raster.rows)), []
    else:
        colours, legend = _by_cluster(snapshot, style, raster), []
    # One picked point is only ringed, and so are a few that are in dispute.
    for subset, few in ((style.picked, 1), (None if style.picked else style.ringed, _FEW)):
        if subset and len(subset.points) > few:
            colours = faded(colours, subset.mask[raster.rows], style)
    problem, mixture, bounds = snapshot.problem, snapshot.mixture, viewport.bounds
    # Levels have no density on the plane, and so no boundaries either.
    bounded = style.boundaries and not projection.levels
    density = style.density and not (projection.flat or projection.levels)
    marginal = (projection.hides_columns or bool(mixture.levels)) and (bounded or density)
    what = " and ".join(["boundaries"] * bounded + ["density"] * density)
    borders = []
    if bounded:
        borders = boundaries(grouped(projection.classifier(problem, mixture), style.naming), bounds)
        if projection.flat:  # as the cut-offs: a wide cluster wins again beyond the last row
            low, high = projection.matrix[0] @ np.column_stack(dataset.points.bounds)
            borders = [line for line in borders if low <= line[0, 0] <= high]
    return Picture(
        projection,
        viewport,
        raster,
        raster.image(colours),
        borders,
        density_contours(projection.marginal(mixture), bounds) if density else [],
        _just_changed(snapshot, raster, viewport) if style.changed else np.empty((0, 2)),
        legend,
        f"{what.capitalize()} of the two-column marginal" if marginal else "",
        _spots(raster, _estimated(raster.points, projection), viewport),
        _rings(dataset, style, projection),
        _spots(raster, _held(raster.points), viewport),
    )


def faded(colours: Colours, kept: Mask, style: Style) -> Colours:
    pale = 0.25 * colours + 0.75 * np.array(rgb(style.theme.faded), np.float32)[:, None]
    return np.where(kept, colours, pale)


def plain(style: Style, count: int) -> Colours:
    return np.tile(np.array(rgb(style.theme.muted), np.float32)[:, None], count)


def _rings(dataset: Dataset, style: Style, projection: Projection) -> Floats:
    """A few picked points are ringed too, since others may cover them."""
    subset = style.picked or style.ringed
    crowded = style.picked and len(style.picked.points) > max(1, dataset.points.count // 50)
    if not subset or crowded or len(points := subset.points) > _FEW:
        return np.empty((0, 2))
    places = projection.spots(dataset.points, points)
    return np.column_stack([places, np.zeros(len(places))]) if projection.flat else places


def _estimated(points: Points, projection: Projection) -> Mask | None:
    """The points of which a shown number is only an estimate. In a plane, so is a limit."""
    if min(projection.axes) >= 0:
        gaps = points.gaps
        return None if gaps is None else np.asarray(gaps[list(projection.axes)].any(axis=0))
    inexact = [cells for cells in (points.gaps, points.cells.limits) if cells is not None]
    return np.asarray(np.any(inexact, axis=(0, 1))) if inexact else None


def _held(points: Points) -> Mask | None:
    codes = points.cells.codes
    return codes[-1] != NO_LEVEL if codes is not None and points.cells.classes else None


def _spots(raster: Raster, marked: Mask | None, viewport: Viewport) -> Floats:
    if marked is None or raster.radius < 1 or not raster.spots.size:
        return np.empty((0, 2))
    some = np.flatnonzero(marked)
    return viewport.to_data(raster.spots.T[some[:: 1 + len(some) // _MOST_RINGS]])


def _by_cluster(snapshot: Snapshot, style: Style, raster: Raster) -> Colours:
    from .blending import mix

    mixture = snapshot.mixture
    palette = style.theme.palette(mixture.clusters, style.highlighted, bool(mixture.noise))
    colours = np.empty((3, len(raster.rows)), np.float32)
    for part, block in snapshot.classifier.attribute_in_chunks(raster.points):
        mix(palette, block.responsibilities, part.start, colours)
    return colours


def _by_uncertainty(
    snapshot: Snapshot, style: Style, raster: Raster
) -> tuple[Colours, list[tuple[str, str]]]:
    """By the mixture's posterior, which the hard algorithms have too but do not use."""
    classifier = grouped(SOFT_EM.classifier(snapshot.mixture, snapshot.problem.scale), style.naming)
    uncertainty = np.empty(len(raster.rows))
    for part, block in classifier.attribute_in_chunks(raster.points):
        uncertainty[part] = 1 - block.responsibilities.max(axis=0)
    stops = style.theme.uncertainty
    ramp = np.array([rgb(stop) for stop in stops]).T
    colours = [np.interp(uncertainty, [0, 0.2, 0.5], levels) for levels in ramp]
    legend = list(zip(("certain", "80% sure", "50% or less"), stops, strict=True))
    return np.array(colours, np.float32), legend


def _by_class(
    dataset: Dataset, classes: Classes, snapshot: Snapshot, style: Style, raster: Raster
) -> tuple[Colours, list[tuple[str, str]]]:
    """A class takes the colour of the cluster that it matches."""
    rows = dataset.points.spread_rows(20_000)
    sample = Classes(classes.column, classes.names, classes.codes[rows])
    matches = compare(dataset.points.take(rows), snapshot.classifier, sample).matches
    spare = iter(range(snapshot.mixture.clusters, snapshot.mixture.clusters + len(classes.names)))
    numbers = [matches[c] if c in matches else next(spare) for c in range(len(classes.names))]
    inks = [style.theme.cluster(number) for number in numbers]
    palette = np.array([rgb(ink) for ink in [*inks, style.theme.faded]], np.float32)
    return palette.T[:, classes.codes[raster.rows]], list(zip(classes.names, inks, strict=True))


def _just_changed(snapshot: Snapshot, raster: Raster, viewport: Viewport) -> Floats:
    if snapshot.previous is None or not raster.spots.size:
        return np.empty((0, 2))
    now, before = snapshot.classifier.labels(raster.points), snapshot.previous.labels(raster.points)
    changed: Integers = np.flatnonzero(now != before)
    return viewport.to_data(raster.spots.T[changed[:: 1 + len(changed) // _MOST_RINGS]])
