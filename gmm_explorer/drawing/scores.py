"""BIC or AIC against K, a line for each covariance type."""

from collections.abc import Sequence

import numpy as np

from ..engine.arrays import Floats
from ..engine.covariance import FAMILIES
from ..engine.result import Score
from ..engine.selection import winner
from .marks import Chart, Dots, Legend, Line, Mark, Text
from .themes import Theme
from .viewport import Bounds, padded

MEASURES = {"bic": "BIC", "aic": "AIC"}


def score_places(scores: Sequence[Score], measure: str) -> Floats:
    return np.array([[score.k, getattr(score, measure)] for score in scores]).reshape(-1, 2)


def score_bounds(scores: Sequence[Score], measure: str, ks: range) -> Bounds:
    """A collapse can buy any score, so it does not get to set the scale."""
    healthy = [score for score in scores if not score.degenerate] or scores
    heights = score_places(healthy, measure)[:, 1] if scores else np.arange(2.0)
    return ks[0] - 0.4, ks[-1] + 0.4 + 0.18 * len(ks), *padded(heights.min(), heights.max(), 0.12)


def score_chart(scores: Sequence[Score], measure: str, theme: Theme, bounds: Bounds) -> Chart:
    marks: list[Mark] = []
    legend: list[tuple[str, str | None]] = []
    for index, family in enumerate(FAMILIES.values()):
        own, colour = [s for s in scores if s.covariance == family.key], theme.cluster(index)
        healthy = score_places([s for s in own if not s.degenerate], measure)
        marks += [Line(healthy, colour, 1.6), Dots(healthy, 3.5, colour)]
        for k, height in score_places([s for s in own if s.degenerate], measure):
            marks.append(Text(np.array([k, np.clip(height, *bounds[2:])]), "×", colour, bold=True))
        legend += [(family.title, colour)] * bool(own)
    if best := winner(scores, measure):
        marks.append(Dots(score_places([best], measure), 8, None, theme.text))
    collapsed = " · × collapsed, cannot win" * any(score.degenerate for score in scores)
    marks += [Legend(legend)] * bool(legend)
    return Chart(MEASURES[measure], f"lower is better{collapsed}", marks)
