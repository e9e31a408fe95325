"""The scatter as marks: the picture of the points, and the model drawn over it."""

import numpy as np

from ..engine.degeneracy import degeneracies
from ..engine.model.mixture import Mixture
from ..engine.snapshot import Snapshot
from .marks import BADGE_RADIUS, Bitmap, Chart, Dots, Legend, Line, Mark, Text, badge
from .picture import Picture
from .projection import Projection
from .shapes import Shapes, shapes_of
from .style import Style
from .viewport import Viewport

_CROWDED = 32  # clusters; beyond this, thin lines and no trails keep the plot legible and quick
_LONGEST_LEGEND = 16


def scatter_chart(
    snapshot: Snapshot,
    style: Style,
    projection: Projection,
    viewport: Viewport,
    picture: Picture | None,
    supervised: Mixture | None = None,
    gliding: Mixture | None = None,
) -> Chart:
    """`gliding` is a stage between two iterations' marginals, drawn in place of the model's."""
    if style.bare:
        return Chart("The data", "", _points(picture, style) if picture else [])
    shapes = shapes_of(gliding or projection.marginal(snapshot.mixture), viewport)
    marks = _points(picture, style) if picture else []
    caption = "Weighted components and their sum" if projection.flat else "Ellipses at 1σ and 2σ"
    if picture and len(picture.estimated):
        caption += " · hollow: estimated"
    if supervised and style.supervised:
        known = shapes_of(projection.marginal(supervised), viewport)
        outlines = known.inner if known.outer is None else known.outer
        marks += [Line(outline, style.theme.text, 1.4, 0.85, dashed=True) for outline in outlines]
        caption += " · dashed: known classes"
    if style.trails and not projection.flat and snapshot.mixture.clusters <= _CROWDED:
        marks += _trails(snapshot, style, projection, shapes)
    marks += _outlines(snapshot, style, shapes) + _means(snapshot, style, shapes)
    if picture and picture.legend:
        marks.append(Legend(list(picture.legend[:_LONGEST_LEGEND])))
    title = f"{snapshot.problem.algorithm.title}, K = {snapshot.mixture.clusters}"
    title += " and noise" * bool(snapshot.mixture.noise)
    if snapshot.iteration == 0:
        title += ", at the start"
    return Chart(title, (picture and picture.caption) or caption, marks)


def _points(picture: Picture, style: Style) -> list[Mark]:
    theme = style.theme
    return [
        Bitmap(picture.image, picture.viewport.bounds),
        Dots(picture.estimated, 0.62 * picture.raster.radius, theme.paper),
        *(Line(line, theme.text, 1, 0.55) for line in picture.contours),
        *(Line(line, theme.text, 1.6, 0.9) for line in picture.boundaries),
        Dots(picture.changed, picture.raster.radius + 1.6, None, theme.text, 1),
    ]


def _trails(snapshot: Snapshot, style: Style, projection: Projection, shapes: Shapes) -> list[Mark]:
    trails = projection.places(snapshot.trail)
    trails[-1] = shapes.centres
    if len(trails) < 2:
        return []
    marks: list[Mark] = []
    for k in range(snapshot.mixture.clusters):
        if style.selected in (None, k):
            marks.append(Line(trails[:, k], style.theme.text, 1, 0.8))
            marks.append(Dots(trails[:1, k], 3, style.theme.cluster(k), style.theme.text, 1))
    return marks


def _outlines(snapshot: Snapshot, style: Style, shapes: Shapes) -> list[Mark]:
    theme, empty = style.theme, snapshot.mixture.empty
    thin = snapshot.mixture.clusters > _CROWDED
    marks: list[Mark] = []
    for k, inner in enumerate(shapes.inner):
        colour, dashed = theme.outline(k), bool(empty[k])
        opacity = 1.0 if style.selected in (None, k) else 0.25
        marks.append(Line(inner, colour, 1 if thin else 2, opacity, dashed))
        if shapes.outer is not None:
            marks.append(Line(shapes.outer[k], colour, 1 if thin else 1.4, 0.8 * opacity, dashed))
    if shapes.total is not None:
        marks.append(Line(shapes.total, theme.text, 1.6, dashed=True))
    return marks


def _means(snapshot: Snapshot, style: Style, shapes: Shapes) -> list[Mark]:
    theme = style.theme
    marks: list[Mark] = []
    for k, centre in enumerate(shapes.centres):
        marks += badge(
            centre, k, theme.cluster(k), theme.text if k == style.selected else theme.paper
        )
    for degeneracy in degeneracies(snapshot.mixture, snapshot.problem.points):
        centre, reach = shapes.centres[degeneracy.cluster], BADGE_RADIUS + 4
        marks.append(Dots(np.array([centre]), reach, None, theme.alarm, 2))
        marks.append(
            Text(centre, degeneracy.kind, theme.alarm, (0.5, 1), (0, -reach - 2), bold=True)
        )
    return marks
