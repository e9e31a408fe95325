"""A criterion against K, a line for each covariance model."""

from collections.abc import Sequence

import numpy as np

from ..engine.arrays import Floats
from ..engine.model.covariance import COVARIANCE_MODELS
from ..engine.scores import CRITERIA, Score, ranked, winner
from .marks import Chart, Dots, Legend, Line, Mark, Text
from .themes import Theme
from .viewport import Bounds, padded

_COLOURED = 4  # the leading models; the others are grey


def score_places(scores: Sequence[Score], criterion: str) -> Floats:
    return np.array([[score.k, getattr(score, criterion)] for score in scores]).reshape(-1, 2)


def model_colours(scores: Sequence[Score], criterion: str, theme: Theme) -> dict[str, str]:
    leaders = list(dict.fromkeys(score.covariance for score in ranked(scores, criterion)))
    return {
        key: theme.cluster(at) if at < _COLOURED else theme.axis for at, key in enumerate(leaders)
    }


def score_bounds(scores: Sequence[Score], criterion: str) -> Bounds:
    """The better half sets the scale. A collapse can buy any score, so it has no say."""
    healthy = [score for score in scores if not score.degenerate] or scores
    heights = score_places(healthy, criterion)[:, 1] if scores else np.arange(2.0)
    ks = [score.k for score in scores] or [1, 9]
    low, high = heights.min(), min(heights.max(), 2 * np.median(heights) - heights.min())
    return min(ks) - 0.4, max(ks) + 0.8 + 0.4 * (max(ks) - min(ks)), *padded(low, high, 0.12)


def score_chart(scores: Sequence[Score], criterion: str, theme: Theme) -> Chart:
    marks: list[Mark] = []
    colours = list(model_colours(scores, criterion, theme).items())
    for at, (key, colour) in reversed(list(enumerate(colours))):
        own = [score for score in scores if score.covariance == key]
        healthy = score_places([score for score in own if not score.degenerate], criterion)
        if at >= _COLOURED:
            marks.append(Line(healthy, colour, 1, 0.7))
            continue
        marks += [Line(healthy, colour, 1.6), Dots(healthy, 3.5, colour)]
        for place in score_places([score for score in own if score.degenerate], criterion):
            marks.append(Text(place, "×", colour, bold=True))
    if best := winner(scores, criterion):
        marks.append(Dots(score_places([best], criterion), 8, None, theme.text))
    crossed = any(isinstance(mark, Text) for mark in marks)
    if colours:
        marks.append(
            Legend([(COVARIANCE_MODELS[key].title, ink) for key, ink in colours[:_COLOURED]])
        )
    return Chart(
        f"{CRITERIA[criterion]} by K", "× cannot win" if crossed else "lower is better", marks
    )
