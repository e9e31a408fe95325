"""The scatter as marks: the picture of the points, and the model drawn over it."""

from collections.abc import Sequence

import numpy as np

from ...core.wording import counted
from ...engine.data.dataset import Dataset
from ...engine.model.mixture import Mixture
from ...engine.run.snapshot import Snapshot
from ..base.drawing import Axis, Drawing
from ..base.marks import Area, Bitmap, Chart, Dots, Legend, Line, Mark
from ..base.style import Style
from ..base.viewport import Bounds, Viewport
from .labels import class_names, direction_marks, mean_marks, tie_counts
from .limits import limit_arrows, limit_lines
from .picture import Picture, make_picture
from .projection import Projection
from .raster import data_bounds
from .shapes import Shapes, cells, shapes_of, with_headroom

_CROWDED = 32  # clusters; beyond this, thin lines and no trails keep the plot legible and quick
_LONGEST_LEGEND = 16
_FADED = 0.5  # points


def scatter_axes(projection: Projection) -> tuple[Axis, Axis]:
    x, y = (Axis(n, scale=t) for n, t in zip(projection.names, projection.transforms, strict=True))
    return x, y


def scatter_drawing(
    dataset: Dataset,
    snapshot: Snapshot,
    style: Style,
    projection: Projection,
    bounds: Bounds | None = None,
    supervised: Mixture | None = None,
    pictures: list[Picture] | None = None,
) -> Drawing:
    """The frames of an animation share `pictures`, so that the points are placed only once."""
    made = [] if pictures is None else pictures

    def chart(viewport: Viewport) -> Chart:
        made[:] = [make_picture(dataset, snapshot, style, projection, viewport, *made)]
        return scatter_chart(
            snapshot, style, projection, viewport, made[0], supervised, classes, true=true
        )

    classes, true = dataset.classes.names if dataset.classes else (), bool(dataset.truth)
    equal = style.equal_scale and not projection.flat
    if projection.flat or not bounds:
        framed = data_bounds(dataset.points, projection, snapshot.trail[0])
        bounds = with_headroom(bounds or framed, projection.marginal(snapshot.mixture), framed[3])
    return Drawing(
        chart,
        bounds,
        style.theme,
        scatter_axes(projection),
        (*dataset.columns, *dict(projection.directions), *classes, *style.naming.names),
        (projection.units[0], projection.units[1]) if equal else None,
    )


def scatter_chart(
    snapshot: Snapshot,
    style: Style,
    projection: Projection,
    viewport: Viewport,
    picture: Picture | None,
    supervised: Mixture | None = None,
    classes: Sequence[str] = (),
    gliding: Mixture | None = None,
    true: bool = False,
) -> Chart:
    """`gliding` is a stage between two iterations' marginals, drawn in place of the model's."""
    marks = _points(picture, style) if picture else []
    marks += limit_lines(snapshot.problem.points, projection, viewport, style)
    if style.bare:
        return Chart("The data", "", marks)
    shapes = shapes_of(gliding or projection.marginal(snapshot.mixture), viewport)
    outlines, said = list[Mark](), []
    if not snapshot.problem.algorithm.e_step.gaussian:
        if style.ellipses and not projection.hides_columns:  # there, a cell has hidden walls
            marks = _cells(style, projection, shapes, viewport) + marks
            said.append("Each cell is nearest its mean")
    elif style.ellipses:
        outlines = _outlines(snapshot, style, shapes)
        sigmas = "Ellipses at 1σ and 2σ" if style.inner_ellipses else "Ellipses at 2σ"
        said.append("Weighted components and their sum" if projection.flat else sigmas)
        if shapes.total is not None and shapes.total[:, 1].max() > viewport.bounds[3]:
            said.insert(0, "A peak runs past the top")
    if projection.levels:
        said.append("equal rows are spread out")
    if picture and len(picture.held):
        said.append("pinned: label held")
    if picture and len(picture.estimated):
        said.append("hollow: estimated")
    if picture and (piles := picture.raster.piles) and piles.counts.max() > 2:
        said.append("larger dots: ties")
    if far := _out_of_view(snapshot, projection, viewport):
        said.insert(0, f"{counted(far, 'far point')} not in view")
    if style.directions:
        spots = picture.raster.spots if picture else np.empty((2, 0))
        marks = direction_marks(projection, style, viewport, spots) + marks
    if supervised and style.supervised:
        known = shapes_of(projection.marginal(supervised), viewport)
        lines = known.inner if known.outer is None else known.outer
        outlines += [Line(line, style.theme.text, 1.4, 0.85, dashed=True) for line in lines]
        outlines += class_names(classes[:_CROWDED], lines, style, known.outer is None)
        said.append("dashed: true parameters" if true else "dashed: known classes")
    if style.trails and not projection.flat and snapshot.mixture.clusters <= _CROWDED:
        marks += _trails(snapshot, style, projection, shapes)
    if style.colouring == "none" and not (style.ellipses or outlines):
        return Chart("The data", "", marks)
    marks += outlines + mean_marks(snapshot, style, shapes, projection, viewport)
    if picture and picture.legend:
        marks.append(Legend(list(picture.legend[:_LONGEST_LEGEND])))
    title = f"{snapshot.problem.algorithm.title}, K = {snapshot.mixture.clusters}"
    if snapshot.mixture.noise:
        title += " and noise"
    if snapshot.iteration == 0:
        title += ", at the start"
    return Chart(title, (picture and picture.caption) or " · ".join(said), marks)


def _out_of_view(snapshot: Snapshot, projection: Projection, viewport: Viewport) -> int:
    points = snapshot.problem.points
    places = projection.spots(points.plain, points.outliers)
    low, high = np.reshape(viewport.bounds, (2, 2))[: places.shape[1]].T
    return int(((places < low) | (places > high)).any(axis=1).sum())


def _points(picture: Picture, style: Style) -> list[Mark]:
    theme, radius = style.theme, picture.raster.radius
    return [
        Bitmap(picture.image, picture.viewport.bounds),
        Dots(picture.estimated, 0.62 * radius, theme.paper),
        Dots(picture.held, max(1.0, 0.5 * radius), theme.text),
        *limit_arrows(picture, style),
        *(Line(line, theme.text, 1, 0.55) for line in picture.contours),
        *(Line(line, theme.text, 1.6, 0.9) for line in picture.boundaries),
        Dots(picture.changed, radius + 1.6, None, theme.text, 1),
        Dots(picture.ringed, max(radius + 1.6, 3.5), None, theme.text, 1.2),
        *tie_counts(picture, style),
    ]


def _cells(style: Style, projection: Projection, shapes: Shapes, viewport: Viewport) -> list[Mark]:
    found, theme = cells(shapes.centres, projection.units, viewport), style.theme
    return [
        *(Area(cell, theme.cluster(k), 0.13) for k, cell in enumerate(found) if len(cell)),
        *(Line(np.vstack([cell, cell[:1]]), theme.paper, 1.5) for cell in found),
    ]


def _trails(snapshot: Snapshot, style: Style, projection: Projection, shapes: Shapes) -> list[Mark]:
    trails = projection.places(snapshot.trail)
    trails[-1] = shapes.centres
    if len(trails) < 2:
        return []
    marks: list[Mark] = []
    for k in np.flatnonzero(~snapshot.faded).tolist():
        if style.selected in (None, k):
            marks.append(Line(trails[:, k], style.theme.text, 1, 0.8))
            marks.append(Dots(trails[:1, k], 3, style.theme.cluster(k), style.theme.text, 1))
    return marks


def _outlines(snapshot: Snapshot, style: Style, shapes: Shapes) -> list[Mark]:
    theme, empty = style.theme, snapshot.mixture.empty
    thin, presence = snapshot.mixture.clusters > _CROWDED, snapshot.presence
    marks: list[Mark] = []
    for k, inner in enumerate(shapes.inner):
        colour, dashed = theme.outline(k), bool(empty[k])
        opacity = float(presence[k]) * (1.0 if style.selected in (None, k) else 0.25)
        if snapshot.mixture.priors[k] * snapshot.problem.points.total_weight < _FADED:
            opacity *= 0.3
        if shapes.outer is None or style.inner_ellipses:
            marks.append(Line(inner, colour, 1 if thin else 1.8, opacity, dashed))
        if shapes.outer is not None:
            marks.append(Line(shapes.outer[k], colour, 1 if thin else 1.8, opacity, dashed))
    if shapes.total is not None:
        marks.append(Line(shapes.total, theme.text, 1.6, dashed=True))
    return marks
