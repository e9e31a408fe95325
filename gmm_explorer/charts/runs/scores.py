"""A criterion against K, a line for each covariance model."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats
from ...engine.model.covariance import COVARIANCE_MODELS
from ...engine.select.criteria import CRITERIA, Score, ranked, winner
from ..base.drawing import Axis, Drawing
from ..base.marks import Chart, Dots, Line, Mark, Text
from ..base.placing import end_labels
from ..base.style import Style
from ..base.themes import Theme
from ..base.viewport import Bounds, Viewport, padded

_COLOURED = 4  # the leading models; the others are grey


def score_places(scores: Sequence[Score], criterion: str) -> Floats:
    return np.array([[score.k, getattr(score, criterion)] for score in scores]).reshape(-1, 2)


def model_colours(scores: Sequence[Score], criterion: str, theme: Theme) -> dict[str, str]:
    leaders = list(dict.fromkeys(score.covariance for score in ranked(scores, criterion)))
    return {
        key: theme.cluster(at) if at < _COLOURED else theme.axis for at, key in enumerate(leaders)
    }


def score_bounds(scores: Sequence[Score], criterion: str) -> Bounds:
    """The better fits set the scale, and the best of each K. A collapse can buy any score."""
    healthy = [score for score in scores if not score.degenerate] or scores
    heights = score_places(healthy, criterion)[:, 1] if scores else np.arange(2.0)
    ks = [score.k for score in scores] or [1, 9]
    low, high = heights.min(), min(heights.max(), 2 * np.median(heights) - heights.min())
    return min(ks) - 0.4, max(ks) + 0.5 + 0.2 * (max(ks) - min(ks)), *padded(low, high, 0.08)


def score_drawing(
    scores: Sequence[Score],
    criterion: str,
    style: Style,
    chosen: str | None = None,
    invites: bool = False,
) -> Drawing:
    """The model `chosen` is drawn strongly, like the leaders. In the window it `invites` more."""
    theme = style.theme

    def chart(viewport: Viewport) -> Chart:
        marks: list[Mark] = []
        ends: list[tuple[Floats, str, str]] = []
        for key, colour in reversed(model_colours(scores, criterion, theme).items()):
            own = [score for score in scores if score.covariance == key]
            healthy = score_places([score for score in own if not score.degenerate], criterion)
            strong = colour != theme.axis or key == chosen
            ink = theme.text if strong and colour == theme.axis else colour
            marks += [
                Line(healthy, ink, 1.8 if strong else 1),
                Dots(healthy, 3.5 if strong else 1.8, ink),
            ]
            for place in score_places([s for s in own if s.degenerate and strong], criterion):
                marks.append(Text(place, "×", ink, bold=True))
            seen = healthy[healthy[:, 1] <= viewport.bounds[3]]
            if len(seen):
                ends.append((seen[-1], COVARIANCE_MODELS[key].code, ink if strong else theme.muted))
        crossed = any(isinstance(mark, Text) for mark in marks)
        if len({score.covariance for score in scores}) > 1:  # latent classes have no such name
            marks += end_labels(ends[::-1], max(s.k for s in scores), style, viewport)
        if best := winner(scores, criterion):
            marks.append(Dots(score_places([best], criterion), 8, None, theme.text))
        caption = "lower is better · × cannot win" if crossed else "lower is better"
        if criterion == "overall":
            caption += " · favours groups that are really apart"
        if invites and len({score.k for score in scores}) < 2:
            corner = viewport.to_data(np.array([10, 6]))
            marks.append(
                Text(corner, "Press Compare to try each K", theme.muted, (0, 0), backed=True)
            )
        return Chart(f"{CRITERIA[criterion]} by K", caption, marks)

    axes = Axis("K, the number of clusters", whole=True), Axis(ticks=bool(scores))
    return Drawing(chart, score_bounds(scores, criterion), theme, axes)
