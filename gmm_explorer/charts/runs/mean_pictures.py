"""Where each row is a small picture: every cluster's mean as one, under a few of the rows."""

import math

import numpy as np

from ...core.arrays import Floats, Integers
from ...engine.data.dataset import Dataset
from ...engine.model.blocks import NO_LEVEL
from ...engine.model.mixture import Mixture
from ...engine.run.snapshot import Snapshot
from ..base.drawing import Drawing
from ..base.marks import Bitmap, Chart, Line, Mark, Text, badge
from ..base.placing import LETTER_WIDTH
from ..base.style import Style
from ..base.themes import rgb
from ..base.viewport import UNIT_SQUARE, Viewport
from ..text.wording import percent

_GAP, _LABEL, _LEAST_ROW = 8, 25, 22  # pixels
_ROWS_SHOWN = 12
_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])


def mean_pictures(dataset: Dataset, mixture: Mixture) -> Floats:
    """K × height × width, from 0 for the data's lowest value to 1 for its highest."""
    by_column = mixture.blocks.categorical.by_column(mixture.probabilities)
    levels = [p @ ink for p, ink in zip(by_column, _level_values(dataset), strict=True)]
    return _pictures(dataset, np.vstack([mixture.means.T, *levels]))


def row_pictures(dataset: Dataset, rows: Integers) -> Floats:
    points = dataset.points.take(rows)
    values = points.values if points.gaps is None else np.where(points.gaps, np.nan, points.values)
    codes = () if points.cells.codes is None else points.cells.codes
    levels = [
        np.where(column == NO_LEVEL, np.nan, ink.take(column, mode="clip"))
        for column, ink in zip(codes, _level_values(dataset), strict=False)
    ]
    return _pictures(dataset, np.vstack([values, *levels]))


def _level_values(dataset: Dataset) -> list[Floats]:
    """Levels that are words, such as no and yes, count in their order."""

    def values(levels: tuple[str, ...]) -> Floats:
        try:
            return np.array(levels, float)
        except ValueError:
            return np.arange(len(levels), dtype=float)

    return list(map(values, dataset.categories.values()))


def _pictures(dataset: Dataset, cells: Floats) -> Floats:
    """From fitted columns × pictures. A gap, or a pixel that is not fitted, is blank."""
    grid, names = dataset.grid, dataset.fitted_columns
    assert grid
    ranges = [*np.transpose(dataset.points.bounds)[: len(dataset.columns)], *_level_values(dataset)]
    own = [at for at, name in enumerate(names) if name in grid.places]
    known = np.concatenate([ranges[at] for at in own])
    flat = np.zeros((cells.shape[1], grid.height * grid.width))
    inks = (cells[own].T - known.min()) / (np.ptp(known) or 1)
    flat[:, [grid.places[names[at]] for at in own]] = np.nan_to_num(inks).clip(0, 1)
    return flat.reshape(-1, grid.height, grid.width)


def mean_pictures_drawing(dataset: Dataset, snapshot: Snapshot, style: Style) -> Drawing:
    theme, mixture, count = style.theme, snapshot.mixture, dataset.points.count
    rows = np.linspace(0, count - 1, min(count, _ROWS_SHOWN)).astype(np.intp)
    samples = row_pictures(dataset, rows)
    means = samples[:0] if style.bare else mean_pictures(dataset, mixture)
    inks = [theme.text] * len(rows)
    if not style.bare:
        labels = snapshot.classifier.labels(dataset.points.take(rows)).tolist()
        inks = [style.key(label, mixture.clusters)[1] for label in labels]
    shape, label = np.array(samples.shape[:0:-1], float), _LABEL * style.zoom

    def chart(viewport: Viewport) -> Chart:
        def framed(picture: Floats, corner: Floats, size: Floats, ink: str) -> list[Mark]:
            outline = viewport.to_data(corner + _CORNERS * size)
            (left, top), (right, bottom) = outline[[0, 2]]
            # Enlarged here, since a viewer of figures might blur a tiny image.
            times = max(1, round(size[0] * viewport.density / shape[0]))
            paper, full = (np.array([*rgb(colour), 255]) for colour in (theme.paper, ink))
            image = (paper + picture[..., None] * (full - paper)).round().astype(np.uint8)
            image = image.repeat(times, axis=0).repeat(times, axis=1)
            return [Bitmap(image, (left, right, bottom, top)), Line(outline, theme.axis)]

        marks: list[Mark] = []
        strip = np.array([viewport.width, viewport.height / 5])
        size, corners = _tiled(len(samples), shape, strip, 0)
        taken = np.array([0, strip[1] if size[1] >= _LEAST_ROW or style.bare else 0])
        for picture, corner, ink in zip(samples, corners, inks, strict=True):
            marks += framed(picture, corner, size, ink) if taken[1] else []
        room = np.array([viewport.width, viewport.height]) - taken
        size, corners = _tiled(mixture.clusters, shape, room, label)
        for k, (picture, corner) in enumerate(zip(means, corners + taken, strict=False)):
            marks += framed(picture, corner, size, theme.text)
            below = viewport.to_data(corner + np.array([10 * style.zoom, size[1] + label / 2]))
            marks += badge(below, k, theme.cluster(k), theme.paper)
            title = f"{style.naming.name(k)} {percent(mixture.shares[k])}".strip()
            if style.zoom * (LETTER_WIDTH * len(title) + 24) < size[0]:
                marks.append(Text(below, title, theme.text, (0, 0.5), (14, 0)))
        return Chart("Means as pictures", "above: some rows" if taken[1] else "", marks)

    return Drawing(chart, UNIT_SQUARE, theme, words=style.naming.names)


def _tiled(count: int, shape: Floats, room: Floats, label: float) -> tuple[Floats, Floats]:
    """The largest size at which so many pictures fit in the room, and their top left corners."""
    margin = np.array([_GAP, _GAP + label])

    def scale(across: int) -> float:
        return float(((room / (across, math.ceil(count / across)) - margin) / shape).min())

    across = max(range(1, count + 1), key=scale)
    size = np.floor(shape * scale(across)).clip(min=1)
    cells = np.column_stack(np.divmod(np.arange(count), across)[::-1])
    first = (room - (cells.max(axis=0) + 1) * (size + margin) + _GAP) / 2
    return size, np.floor(first + cells * (size + margin))
