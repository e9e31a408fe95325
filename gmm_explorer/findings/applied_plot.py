"""Other rows beside the original ones on the same axes, above the shares and their differences."""

from dataclasses import dataclass, replace

import numpy as np

from ..charts.base.drawing import Drawing
from ..charts.base.marks import Area, Chart, Dots, Line, Mark, Text
from ..charts.base.placing import LETTER_WIDTH
from ..charts.base.scale_ticks import own_tick_text, own_ticks
from ..charts.base.style import Style
from ..charts.base.viewport import UNIT_SQUARE, Bounds, Viewport, padded, round_step
from ..charts.runs.run_drawings import first_projection
from ..charts.scatter.projection import Projection
from ..charts.scatter.shapes import shapes_of
from ..charts.text.wording import shortened, tick
from ..core.arrays import Floats, Integers
from ..core.wording import counted
from ..engine.data.points import Points
from ..engine.data.transforms import Transform
from ..engine.results.result import Outcome
from .applied import Applied
from .segments import segment_numbers
from .trust import LEVEL

_MOST_DOTS, _BINS = 2000, 30
_HEAD, _FOOT, _GAP, _LOWEST_ROW, _HIGHEST_ROW = 22.0, 40.0, 22.0, 15.0, 34.0  # pixels


@dataclass(frozen=True)
class _Panel:
    """A plot within the plot. `box` is its left, top, width and height in the whole's pixels."""

    whole: Viewport
    style: Style
    box: tuple[float, float, float, float]
    bounds: Bounds

    @property
    def view(self) -> Viewport:
        return Viewport(self.bounds, *self.box[2:])

    def at(self, places: object) -> Floats:
        """Whatever lies outside comes to the edge."""
        pixels = self.view.to_pixels(np.asarray(places, float)).clip(0, self.box[2:])
        return self.whole.to_data(pixels + self.box[:2])

    def frame(self, title: str, name: str, scale: Transform | None = None) -> list[Mark]:
        (left, right, bottom, top), theme = self.bounds, self.style.theme
        corners = self.at([(left, top), (left, bottom), (right, bottom), (right, top), (left, top)])
        title, name = (shortened(text, self._letters(self.box[2])) for text in (title, name))
        marks: list[Mark] = [
            Line(corners, theme.axis),
            Text(corners[0], title, theme.text, (0, 1), (0, -3), bold=True),
            Text(corners[1:3].mean(axis=0), name, theme.muted, (0.5, 0), (0, 19)),
        ]
        for place, text in _ticks(left, right, self.box[2] / self.style.zoom / 70, scale):
            marks.append(Text(self.at((place, bottom)), text, theme.muted, (0.5, 0), (0, 3)))
        return marks

    def side(self, name: str, scale: Transform | None) -> list[Mark]:
        (left, _, bottom, top), ink = self.bounds, self.style.theme.muted
        ticks = _ticks(bottom, top, self.box[3] / self.style.zoom / 50, scale)
        middle, away = (
            self.at((left, (bottom + top) / 2)),
            max(len(t) for _, t in [*ticks, (0, "")]),
        )
        name = shortened(name, self._letters(self.box[3] + _FOOT))
        return [
            Text(middle, name, ink, offset=(-LETTER_WIDTH * away - 16, 0), upright=True),
            *(Text(self.at((left, y)), text, ink, (1, 0.5), (-4, 0)) for y, text in ticks),
        ]

    def _letters(self, pixels: float) -> int:
        return max(4, int(pixels / self.style.zoom / LETTER_WIDTH))


def _ticks(
    low: float, high: float, count: float, scale: Transform | None
) -> list[tuple[float, str]]:
    if scale:
        return [(at, own_tick_text(scale, at)) for at in own_ticks(scale, low, high, count)]
    step = round_step((high - low) / max(count, 5))
    places = step * np.arange(np.ceil(low / step), np.floor(high / step) + 1)
    return [(at, tick(at, step)) for at in places.tolist()]


@dataclass(frozen=True, eq=False)
class _Cloud:
    """A sample of a table's rows, with their segments."""

    title: str
    spots: Floats
    labels: Integers
    weights: Floats

    @classmethod
    def of(cls, title: str, points: Points, applied: Applied, view: Projection) -> "_Cloud":
        rows, shown = points.spread_rows(_MOST_DOTS), view.matrix.any(axis=0)
        part = points.part(rows := np.arange(points.count)[rows])
        gaps = np.isnan(part.values) | (False if part.gaps is None else part.gaps)
        labels = applied.model.grouped.labels(part)
        means = applied.model.mixture.means
        # A gap is drawn at its cluster's mean, unless nothing else places the row.
        filled = np.where(gaps, means[labels.clip(max=len(means) - 1)].T, part.values)
        spots = view.spots(Points(filled, cells=part.cells), np.arange(len(rows)))
        kept = ~gaps[shown].all(axis=0) | bool(view.levels)
        weights = np.ones(len(rows)) if points.weights is None else points.weights[rows]
        title = f"{title}: {counted(points.count, 'row')}"
        title += f", {kept.sum():,} drawn" * bool(kept.sum() < points.count)
        return cls(
            title, spots[kept], segment_numbers(applied.segments)[labels[kept]], weights[kept]
        )

    def stacks(self, edges: Floats, segments: int) -> Floats:
        """The densities of the first 0, 1, … segments together."""
        bins = [edges, np.arange(segments + 1)]
        counts = np.histogram2d(self.spots[:, 0], self.labels, bins, weights=self.weights)[0].T
        heights = counts.cumsum(axis=0) / (self.weights.sum() or 1) / np.diff(edges)
        return np.vstack([np.zeros(len(edges) - 1), heights])


def applied_drawing(
    applied: Applied, style: Style, outcome: Outcome | None, view: Projection | None = None
) -> Drawing:
    """Without the `outcome`, as for a model from a file, there are only the shares."""
    clouds = []
    if outcome:
        view = view or first_projection(outcome)
        tables = {"Original": outcome.dataset.points, "New": applied.points}
        clouds = [_Cloud.of(title, points, applied, view) for title, points in tables.items()]
    titles = [shortened(segment.title, 20) for segment in applied.segments]

    def chart(whole: Viewport) -> Chart:
        head, foot, gap = (style.zoom * pixels for pixels in (_HEAD, _FOOT, _GAP))
        left = style.zoom * (LETTER_WIDTH * max(9, *map(len, titles)) + 12)
        width = max((whole.width - left - 1.5 * gap) / 2, 1)
        room = max(whole.height / (2 if clouds else 1) - head - foot, 1)
        height = min(room, style.zoom * _HIGHEST_ROW * len(titles)) if clouds else room
        top, lefts = whole.height - foot - height, (left, left + width + gap)
        lower = [_Panel(whole, style, (x, top, width, height), UNIT_SQUARE) for x in lefts]
        marks = _shares(applied, titles, *lower)
        if clouds and view:
            tall = max(top - 2 * head - foot, 1)
            upper = [replace(panel, box=(panel.box[0], head, width, tall)) for panel in lower]
            marks += _rows(applied, clouds, view, upper)
        return Chart(f"The model on {shortened(applied.name)}", f"{LEVEL:.0%} intervals", marks)

    words = (applied.name, *titles, *(view.names if view else ()))
    return Drawing(chart, UNIT_SQUARE, style.theme, words=words)


def _rows(
    applied: Applied, clouds: list[_Cloud], view: Projection, panels: list[_Panel]
) -> list[Mark]:
    style, spots = panels[0].style, np.vstack([cloud.spots for cloud in clouds])
    inks, mixture = [s.colour(style) for s in applied.segments], applied.model.mixture
    # A stray row must not squeeze all others into a corner.
    low, high = np.quantile(spots, [0.02, 0.98], axis=0)
    low, high = (
        np.fmax(spots.min(axis=0), 2 * low - high),
        np.fmin(spots.max(axis=0), 2 * high - low),
    )
    across, marks = padded(low[0], high[0]), list[Mark]()
    if view.flat:
        edges = np.linspace(*across, _BINS + 1)
        stacks = [cloud.stacks(edges, len(inks)) for cloud in clouds]
    upward = (0.0, 1.06 * float(np.max(stacks)) or 1.0) if view.flat else padded(low[1], high[1])
    for at, cloud in enumerate(clouds):
        panel = replace(panels[at], bounds=(*across, *upward))
        for segment, ink in enumerate(inks):
            if view.flat:
                x, (under, over) = edges.repeat(2)[1:-1], stacks[at][segment : segment + 2]
                outline = [[*x, *x[::-1]], [*over.repeat(2), *under.repeat(2)[::-1]]]
                marks.append(Area(panel.at(np.transpose(outline)), ink, 0.85))
            elif (own := cloud.labels == segment).any():
                marks.append(Dots(panel.at(cloud.spots[own]), 1.7, ink))
        if not view.flat and applied.model.classifier.gaussian:
            rings = shapes_of(view.marginal(mixture), panel.view).outer
            assert rings is not None
            live = np.flatnonzero(~mixture.empty).tolist()
            marks += [Line(panel.at(rings[k]), style.theme.outline(k), 1.2) for k in live]
        marks += panel.frame(cloud.title, view.names[0], view.transforms[0])
        marks += [] if at else panel.side(view.names[1], view.transforms[1])
    return marks


def _shares(applied: Applied, titles: list[str], one: _Panel, other: _Panel) -> list[Mark]:
    """Of the largest segments, as many as fit."""
    style, theme = one.style, one.style.theme
    most = max(1, int(one.box[3] / style.zoom / _LOWEST_ROW))
    largest = np.argsort(-np.fmax(applied.original[:, 0], applied.new[:, 0]), kind="stable")
    shown = sorted(largest[:most].tolist())
    old, new, change = (100 * x[shown] for x in (applied.original, applied.new, applied.difference))
    reach, upward = 1.15 * np.nanmax(np.abs(change)) or 1.0, (0.5 - len(shown), 0.5)
    one = replace(one, bounds=(0, 1.06 * np.nanmax([old, new]), *upward))
    other = replace(other, bounds=(-reach, reach, *upward))
    some = f", {len(shown)} of {len(titles)}" * (len(shown) < len(titles))
    marks = one.frame(f"Shares{some}", "% (hollow: original, filled: new)")
    marks += other.frame("New − original", "percentage points")
    marks.append(Line(other.at([(0, upward[0]), (0, upward[1])]), theme.axis, dashed=True))
    for row, at in enumerate(shown):
        ink = applied.segments[at].colour(style)
        marks.append(Text(one.at((0, -row)), titles[at], theme.text, (1, 0.5), (-6, 0)))
        for panel, (value, *ends), y, fill in (
            (one, old[row], 0.18 - row, theme.paper),
            (one, new[row], -0.18 - row, ink),
            (other, change[row], -row, ink),
        ):
            if not np.isnan(ends).any():
                marks.append(Line(panel.at([(end, y) for end in ends]), ink, 1.8))
            marks.append(Dots(panel.at([(value, y)]), 3.5, fill, ink))
    return marks
