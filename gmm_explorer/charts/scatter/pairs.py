"""The pair matrix: a small scatter for each pair of the columns that tell the clusters apart."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...engine.data.dataset import Dataset
from ...engine.model.covariance import variances
from ...engine.model.mixture import Mixture
from ...engine.run.snapshot import Snapshot
from ..base.drawing import Drawing
from ..base.marks import Bitmap, Chart, Legend, Line, Mark, Text
from ..base.placing import LETTER_WIDTH
from ..base.style import Style
from ..base.viewport import UNIT_SQUARE, Viewport, padded
from ..text.wording import number, shortened
from .picture import faded, plain
from .ties import spread_out

_MOST_COLUMNS = 5
_MOST_POINTS = 2500
_MARGIN, _GAP = 34, 5  # pixels


def telling_columns(mixture: Mixture) -> tuple[int, ...]:
    """Those along which the means differ most, for the spread within the clusters."""
    priors = mixture.priors
    between = priors @ (mixture.means - priors @ mixture.means) ** 2
    order = np.argsort(-between / (priors @ variances(mixture.vars)), kind="stable")
    return tuple(order[:_MOST_COLUMNS].tolist())


@dataclass(frozen=True)
class PairLayout:
    columns: tuple[int, ...]
    viewport: Viewport
    zoom: float = 1.0

    @property
    def boxes(self) -> dict[tuple[int, int], Floats]:
        """For each pair (x, y) of the lower triangle: its left, top, width and height in pixels."""
        columns, margin = self.columns, _MARGIN * self.zoom
        side = max(1, len(columns) - 1)
        width, height = (
            (room - margin) / side for room in (self.viewport.width, self.viewport.height)
        )
        return {
            (columns[x], columns[y]): np.array(
                [margin + x * width, (y - 1) * height + 1, width - _GAP, height - _GAP]
            )
            for y in range(len(columns))
            for x in range(y)
        }

    def pair_at(self, pixel: Floats) -> tuple[int, int] | None:
        for pair, box in self.boxes.items():
            if (pixel - box[:2] >= 0).all() and (pixel - box[:2] <= box[2:]).all():
                return pair
        return None


def pairs_drawing(
    dataset: Dataset, snapshot: Snapshot, style: Style, columns: tuple[int, ...] | None = None
) -> Drawing:
    chosen = columns or telling_columns(snapshot.mixture)

    def chart(viewport: Viewport) -> Chart:
        layout, mixture = PairLayout(chosen, viewport, style.zoom), snapshot.mixture
        marks = _frames(dataset, style, layout)
        image, spread = _points(snapshot, style, layout)
        marks.append(Bitmap(image, UNIT_SQUARE))
        if not style.bare and len(chosen) > 2 and mixture.groups <= 10:
            listed = style.naming.listed(mixture.clusters, mixture.groups)
            marks.append(Legend([style.key(k, mixture.clusters) for k in listed]))
        count, which = len(dataset.columns), f"{len(chosen)}"
        if mixture.clusters > 1:
            which = f"the {which} that separate best,"
        said = [f"{which} of {count}"] * (count > len(chosen)) + ["ties are spread out"] * spread
        return Chart("Pairs of columns", " · ".join(said), marks)

    return Drawing(chart, UNIT_SQUARE, style.theme, words=(*dataset.columns, *style.naming.names))


def _points(snapshot: Snapshot, style: Style, layout: PairLayout) -> tuple[np.ndarray, bool]:
    """Their image, and whether ties are spread out in it."""
    points, mixture, density = snapshot.problem.points, snapshot.mixture, layout.viewport.density
    rows = points.spread_rows(_MOST_POINTS)
    colours = plain(style, len(rows))
    if not style.bare:
        palette = style.theme.palette(mixture.clusters, style.highlighted, bool(mixture.noise))
        classifier = snapshot.grouped(style.naming).classifier
        colours[:] = palette.T @ classifier.attribute(points.part(rows)).responsibilities
    order = np.arange(len(rows))
    if style.picked:
        order = np.argsort(style.picked.mask[rows], kind="stable")  # the picked on top
        colours = faded(colours, style.picked.mask[rows], style)[:, order]
    inks = np.vstack([colours, np.full(len(rows), 255)]).T.astype(np.uint8, order="C")
    radius = density * (2.1 if len(rows) <= 600 else 1.2)
    steps = np.arange(-int(radius), int(radius) + 1)
    down, across = (steps[at] for at in np.nonzero(np.hypot(*np.ix_(steps, steps)) <= radius + 0.2))
    height, width = layout.viewport.device_shape
    image = np.zeros((height, width), np.uint32)
    shares, spread = {}, False
    for at in layout.columns:
        places = spread_out(values := points.values[at, rows], at)
        spread |= places is not values
        low, high = points.bounds[0][at], points.bounds[1][at]
        low, high = padded(places.min(initial=low), places.max(initial=high))
        shares[at] = (places[order] - low) / (high - low)
    for (x, y), (left, top, wide, high) in layout.boxes.items():
        columns = ((left + shares[x] * wide) * density).astype(int)[:, None] + across
        lines = ((top + (1 - shares[y]) * high) * density).astype(int)[:, None] + down
        image[lines.clip(0, height - 1), columns.clip(0, width - 1)] = inks.view(np.uint32)
    return image.view(np.uint8).reshape(height, width, 4), spread


def _frames(dataset: Dataset, style: Style, layout: PairLayout) -> list[Mark]:
    theme, place, letter = style.theme, layout.viewport.to_data, LETTER_WIDTH * style.zoom
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])
    marks: list[Mark] = []

    def words(column: int, room: float) -> tuple[str, str]:
        name, ends = dataset.columns[column], np.array(dataset.points.bounds)[:, column]
        most = max(4, int(room / letter))
        if transform := dataset.transforms.get(name):
            ends, scaled = transform.inverse(ends), f"{name} ({transform.kind} scale)"
            name = scaled if len(scaled) <= most else name
        span = " to ".join(number(end, 2) for end in ends)
        return shortened(name, most), span if len(span) <= most + 1 else ""

    for (x, y), box in layout.boxes.items():
        marks.append(Line(place(box[:2] + corners * box[2:]), theme.border))
        if y == layout.columns[-1]:
            foot, (name, span) = place(box[:2] + box[2:] * (0.5, 1)), words(x, box[2])
            marks.append(Text(foot, span, theme.muted, (0.5, 0), (0, 3)))
            marks.append(Text(foot, name, theme.text, (0.5, 0), (0, 18)))
        if x == layout.columns[0]:
            side, (name, span) = place(box[:2] + box[2:] * (0, 0.5)), words(y, box[3])
            marks.append(Text(side, span, theme.muted, (0.5, 1), (-3, 0), upright=True))
            marks.append(Text(side, name, theme.text, (0.5, 1), (-18, 0), upright=True))
    return marks
