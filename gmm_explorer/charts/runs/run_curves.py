"""The curves of several runs, each drawn to its end and labelled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.drawing import Axis, Drawing
from ..base.marks import Chart, Dots, Line, Mark
from ..base.placing import end_labels
from ..base.style import Style
from ..base.viewport import Viewport, padded
from ..text.wording import shortened

_MOST_POINTS = 400


@dataclass(frozen=True)
class RunCurve:
    title: str
    values: Sequence[float]
    colour: str
    shown: bool = False


def run_curves_drawing(curves: Sequence[RunCurve], title: str, sign: int, style: Style) -> Drawing:
    """The ends set the scale, with the later part of the climb: a bad start would flatten all."""
    curves = [curve for curve in curves if curve.values]
    last = max([1, *(len(curve.values) - 1 for curve in curves)])
    heights = [v for c in curves for v in (c.values[-1], c.values[min(2, len(c.values) - 1)])] or [
        0
    ]

    def chart(viewport: Viewport) -> Chart:
        marks: list[Mark] = []
        ends = []
        for curve in sorted(curves, key=lambda c: (not c.shown, sign * c.values[-1])):
            at = np.unique(np.linspace(0, len(curve.values) - 1, _MOST_POINTS).round().astype(int))
            line = np.column_stack([at, np.take(curve.values, at)])
            width = 2.6 if curve.shown else 1.3
            marks[:0] = [
                Line(line, curve.colour, width),
                Dots(line[-1:], width + 1.5, curve.colour),
            ]
            ends.append((line[-1], shortened(curve.title, 16), curve.colour))
        marks += end_labels(ends, last, style, viewport)
        return Chart(title, "lower is better" if sign > 0 else "higher is better", marks)

    bounds = (-0.03 * last, 1.42 * last, *padded(min(heights), max(heights)))
    axes = Axis("Iteration", whole=True), Axis(ticks=bool(curves))
    return Drawing(chart, bounds, style.theme, axes, tuple(curve.title for curve in curves))
