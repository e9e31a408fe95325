"""BIC or AIC against K, a line for each covariance type."""

from collections.abc import Sequence

import numpy as np

from ..engine.arrays import Floats
from ..engine.model.covariance import COVARIANCE_MODELS
from ..engine.result import Score
from ..engine.search.selection import winner
from .marks import Chart, Dots, Legend, Line, Mark, Text
from .themes import Theme
from .viewport import Bounds, padded

MEASURES = {"bic": "BIC", "aic": "AIC"}


def score_places(scores: Sequence[Score], measure: str) -> Floats:
    return np.array([[score.k, getattr(score, measure)] for score in scores]).reshape(-1, 2)


def score_bounds(scores: Sequence[Score], measure: str, ks: range) -> Bounds:
    """The better half sets the scale. A collapse can buy any score, so it has no say."""
    healthy = [score for score in scores if not score.degenerate] or scores
    heights = score_places(healthy, measure)[:, 1] if scores else np.arange(2.0)
    low, high = heights.min(), min(heights.max(), 2 * np.median(heights) - heights.min())
    return ks[0] - 0.4, ks[-1] + 0.4 + 0.3 * len(ks), *padded(low, high, 0.12)


def score_chart(scores: Sequence[Score], measure: str, theme: Theme, bounds: Bounds) -> Chart:
    marks: list[Mark] = []
    legend: list[tuple[str, str | None]] = []
    for index, covariance_model in enumerate(COVARIANCE_MODELS.values()):
        own, colour = (
            [s for s in scores if s.covariance == covariance_model.key],
            theme.cluster(index),
        )
        healthy = score_places([s for s in own if not s.degenerate], measure)
        marks += [Line(healthy, colour, 1.6), Dots(healthy, 3.5, colour)]
        for score, (k, height) in zip(own, score_places(own, measure), strict=True):
            if score.degenerate or height > bounds[3]:
                place = np.array([k, np.clip(height, *bounds[2:])])
                anchor = (0.5, 0.2 if height > bounds[3] else 0.8 if height < bounds[2] else 0.5)
                marks.append(
                    Text(place, "×" if score.degenerate else "▴", colour, anchor, bold=True)
                )
        legend += [(covariance_model.title, colour)] * bool(own)
    if best := winner(scores, measure):
        marks.append(Dots(score_places([best], measure), 8, None, theme.text))
    collapsed = " · × collapsed, cannot win" * any(score.degenerate for score in scores)
    marks += [Legend(legend)] * bool(legend)
    beyond = " · ▴ off the scale" * any(isinstance(m, Text) and m.text == "▴" for m in marks)
    return Chart(f"{MEASURES[measure]} by K", f"lower is better{collapsed}{beyond}", marks)
