"""The attribution chart: a thin column a point, grouped by cluster, surest first."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Integers, Mask
from ...core.progress import chunks
from ...engine.data.transforms import Transform
from ...engine.fit.algorithms import Algorithm
from ...engine.model.cluster_names import ClusterNames
from ...engine.run.run import Run
from ...engine.run.snapshot import Snapshot
from ..base.drawing import Axis, Drawing
from ..base.marks import BADGE_RADIUS, Bitmap, Chart, Image, Line, Mark, Text, badge
from ..base.placing import LETTER_WIDTH, LINE_HEIGHT
from ..base.style import Style
from ..base.themes import rgb
from ..base.viewport import Bounds, Viewport
from ..text.wording import shortened, size
from .leads import Leads, labels_at

MOST_SAMPLED = 5000  # a dozen for each column of pixels
_WORK = 400_000  # points × clusters × dimensions
_LEAST_SAMPLED = 12  # of each cluster
_MOST_NAMED = 20  # clusters, beyond which words would hide the narrow bars
_FEW_GROUPS = 24  # up to here, comparing bytes for each is quicker than one `bincount`
_LEAST_SHARE = 0.012  # of the width
_LEVELS, _CAP = 120, 11  # rows of the image, and those that mark a point that has moved
_NATS, _TOP_NATS = Transform("asinh"), 200.0


@dataclass(frozen=True, eq=False)
class Bars:
    """`edges` are the borders of the groups, from 0 to 1, and `ranks` that of each column."""

    image: Image
    edges: Floats
    counts: Floats
    ranks: Floats
    caption: str
    naming: ClusterNames

    def points_between(self, snapshot: Snapshot, left: float, right: float) -> Mask:
        """Of all points, not only of the sample that is drawn."""
        first, last = (round(x * len(self.ranks)) for x in (left, right))
        ends = np.concatenate([[-1], self.ranks[1:], [np.inf]])
        # A group's first column also holds the points that are surer than any in the sample.
        opens = np.append(True, np.diff(ends.clip(max=1e3).astype(int)) > 0)
        low, high = np.where(opens, np.floor(ends), ends)[np.clip([first, last], 0, len(ends) - 1)]
        points, found = snapshot.problem.points, []
        classifier = snapshot.grouped(self.naming).classifier
        for part in chunks(points.count, 2_000_000 // snapshot.mixture.groups):
            ranks = Leads.of(classifier, points.part(part)).rank
            found.append((low <= ranks) & (ranks < high))
        return np.concatenate(found)


def attribution_frame(algorithm: Algorithm) -> tuple[Bounds, tuple[Axis, Axis]]:
    across = Axis("Points by cluster, surest first", ticks=False)
    if algorithm.soft:
        return (0, 1, 0, 1), (across, Axis("Responsibility"))
    if algorithm.e_step.gaussian:
        return (0, 1, 0, float(np.arcsinh(_TOP_NATS))), (
            across,
            Axis("Winning margin", scale=_NATS),
        )
    return (0, 1, 0, 1), (across, Axis("Winning margin"))


def attribution_drawing(run: Run, snapshot: Snapshot, style: Style) -> Drawing:
    def chart(viewport: Viewport) -> Chart:
        bars = make_bars(run, snapshot, style, round(viewport.width * viewport.density))
        return attribution_chart(snapshot, style, bars, viewport)

    bounds, axes = attribution_frame(run.algorithm)
    return Drawing(chart, bounds, style.theme, axes, style.naming.names)


def make_bars(
    run: Run, snapshot: Snapshot, style: Style, width: int, labels: Integers | None = None
) -> Bars:
    """The `labels` of all points spare a pass."""
    if (grouped := snapshot.grouped(style.naming)) is not snapshot:
        snapshot, labels = grouped, None
    rows, counts = _sample(run, snapshot, labels)
    values, groups = snapshot.problem.points.part(rows), snapshot.mixture.groups
    leads = Leads.of(snapshot.classifier, values)
    ranks = leads.rank
    order, sampled = np.argsort(ranks), np.bincount(leads.labels, minlength=groups)
    least = _LEAST_SHARE / max(1, groups / 20)
    shares = np.where(sampled > 0, (counts / counts.sum()).clip(min=least), 0)
    widths = np.maximum(shares > 0, np.round(width * shares / shares.sum())).astype(int)
    own = np.repeat(np.arange(groups), widths)
    turn = np.arange(len(own)) - (np.cumsum(widths) - widths)[own]
    starts = (np.cumsum(sampled) - sampled)[own] + turn * sampled[own] // widths[own]
    held = np.diff(starts, append=len(order)).clip(min=1)

    def by_column(figures: np.ndarray) -> Floats:
        sums = np.add.reduceat(figures.take(order, -1), starts, axis=-1, dtype=float)
        return np.asarray(sums / held)

    mixture, theme = snapshot.mixture, style.theme
    palette = theme.palette(mixture.clusters, style.highlighted, bool(mixture.noise))
    if snapshot.problem.algorithm.soft:
        stacks = by_column(snapshot.classifier.attribute(values).responsibilities).T
        image, caption = _stacked(stacks, own, palette), "mixed colours: in doubt"
    else:
        lead = leads.lead
        if snapshot.classifier.gaussian:
            lead = _NATS.forward(lead) / np.arcsinh(_TOP_NATS)
        image = _leading(by_column(lead), own, leads.runners_up(order[starts]), palette)
        caption = "short bars: close calls"
        if snapshot.previous is not None:
            before = snapshot.previous.labels(values)[order].astype(np.intp)
            came = np.maximum.reduceat(np.where(before != leads.labels[order], before, -1), starts)
            image[:_CAP, came >= 0] = _inks(palette, 255)[came[came >= 0]]
            caption = "top stripe: previous cluster" if came.max() >= 0 else caption
    pixels = image.view(np.uint8).reshape(_LEVELS, -1, 4)
    if style.picked and len(style.picked.points) > 1:
        kept = (0.15 + 0.85 * by_column(style.picked.mask[rows]))[:, None]
        pixels[..., :3] = kept * pixels[..., :3] + (1 - kept) * rgb(theme.faded)
    edges = np.append(0, np.cumsum(widths)) / widths.sum()
    return Bars(pixels, edges, counts, ranks[order[starts]], caption, style.naming)


def _sample(run: Run, snapshot: Snapshot, labels: Integers | None) -> tuple[Integers, Floats]:
    """Rows from all over the data, with some of even the smallest cluster; and the exact counts."""
    points, groups = snapshot.problem.points, snapshot.mixture.groups
    affordable = min(MOST_SAMPLED, _WORK // snapshot.mixture.centres.size)
    rows = points.plain.spread_rows(max(300, affordable))
    rows = rows if points.weights is None else points.copies[rows]
    if snapshot.estimated:
        seen = np.bincount(snapshot.classifier.labels(points.part(rows)), minlength=groups)
        return rows, seen * points.total_weight / len(rows)
    labels = labels_at(run, snapshot) if labels is None else labels
    counts = _sizes(labels, points.weights, groups)
    rare = (np.bincount(labels[rows], minlength=groups) < _LEAST_SAMPLED) & (counts > 0)
    if rare.any() and len(rows) < points.plain.count:
        members = np.flatnonzero(rare[labels])
        members = members[np.argsort(labels[members], kind="stable")]
        groups_of = np.split(members, np.flatnonzero(np.diff(labels[members])) + 1)
        picks = [group[:: 1 + len(group) // (2 * _LEAST_SAMPLED)] for group in groups_of]
        rows = np.concatenate([rows[~rare[labels[rows]]], *picks])
    return rows, counts


def _sizes(labels: Integers, weights: Floats | None, groups: int) -> Floats:
    if weights is None and groups <= _FEW_GROUPS:
        return np.array([np.count_nonzero(labels == k) for k in range(groups)], float)
    return np.bincount(labels, weights, groups).astype(float)


def _inks(palette: Floats, opacity: int) -> np.ndarray:
    inks = np.column_stack([palette, np.full(len(palette), opacity)]).astype(np.uint8, order="C")
    return inks.view(np.uint32)[:, 0]


def _stacked(stacks: Floats, own: Integers, palette: Floats) -> np.ndarray:
    """A column's own cluster lies at the bottom, paler, so that the others above it stand out."""
    layers = np.argsort(np.arange(len(palette)) != own[:, None], axis=1, kind="stable")
    tops = np.cumsum(np.take_along_axis(stacks, layers, axis=1), axis=1)
    heights = np.diff(np.round(_LEVELS * tops / tops[:, -1:]).astype(int), axis=1, prepend=0)
    pale, full = _inks(palette, 150)[layers], _inks(palette, 255)[layers]
    columns = np.repeat(np.where(layers == own[:, None], pale, full).ravel(), heights.ravel())
    return np.ascontiguousarray(columns.reshape(-1, _LEVELS).T[::-1])


def _leading(leads: Floats, own: Integers, runners_up: Integers, palette: Floats) -> np.ndarray:
    """A bar as high as the lead, under a tint of the runner-up."""
    below = (np.arange(_LEVELS, 0, -1)[:, None] - 1) <= leads * _LEVELS
    return np.where(below, _inks(palette, 190)[own], _inks(palette, 26)[runners_up])


def attribution_chart(snapshot: Snapshot, style: Style, bars: Bars, viewport: Viewport) -> Chart:
    theme, edges, clusters = style.theme, bars.edges, snapshot.mixture.clusters
    bounds, _ = attribution_frame(snapshot.problem.algorithm)
    marks: list[Mark] = [Bitmap(bars.image, bounds)]
    widths = np.diff(edges) * viewport.width / style.zoom
    lift = (BADGE_RADIUS + 5) * style.zoom / viewport.scale[1]
    words: list[Mark] = []
    last, headroom = -np.inf, viewport.height / style.zoom - BADGE_RADIUS - 7
    shown = np.flatnonzero(widths > 2)
    middles = ((edges[:-1] + edges[1:]) / 2).clip(8 / viewport.width, 1 - 8 / viewport.width)
    # The label of a thin bar reaches into its neighbours.
    gaps = np.diff(middles[shown], prepend=-np.inf, append=np.inf) * viewport.width / style.zoom
    spans = np.minimum(widths[shown], 2 * np.minimum(gaps[:-1], gaps[1:]) - LINE_HEIGHT)
    for k, span, across in zip(shown.tolist(), spans, middles[shown], strict=True):
        if edges[k]:
            marks.append(Line(np.array([[edges[k], 0], [edges[k], bounds[3]]]), theme.paper))
        crowded = k < clusters and clusters > _MOST_NAMED and widths[k] < 14
        if crowded or (across - last) * viewport.width < 14 * style.zoom:
            continue
        foot, last = np.array([across, -lift]), across
        count = ("≈" if snapshot.estimated else "") + size(bars.counts[k])
        if k == clusters or widths[k] < 2 * BADGE_RADIUS - 3:
            title = "noise" if k == clusters else style.naming.name(k) or f"cluster {k + 1}"
            titles = shortened(title, 14), "noise" if k == clusters else f"no. {k + 1}"
            texts = *(f"{title}: {count}" for title in titles), count
            if text := next((t for t in texts if len(t) * LETTER_WIDTH <= headroom), ""):
                words.append(Text(foot, text, theme.text, (0, 0.5), upright=True, backed=True))
            continue
        words += badge(foot, k, theme.cluster(k), theme.paper)
        upright, rise = span < 8 * len(count), -BADGE_RADIUS - 4
        anchor = (0.0, 0.5) if upright else (0.5, 1.0)
        if headroom + rise >= (len(count) * LETTER_WIDTH if upright else LINE_HEIGHT):
            words.append(
                Text(foot, count, theme.text, anchor, (0, rise), upright=upright, backed=True)
            )
        room = 0 if upright else int(span / LETTER_WIDTH / 1.15)
        if (name := style.naming.name(k)) and room > 4 and headroom + rise >= 2 * LINE_HEIGHT:
            text = shortened(name, room)
            words.append(Text(foot, text, theme.text, anchor, (0, rise - 16), True, backed=True))
    return Chart("Point attribution", bars.caption, marks + words)
