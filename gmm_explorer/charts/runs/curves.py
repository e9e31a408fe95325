"""The criterion by iteration: of one run over comparable ones, or of many with their names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...engine.fit.algorithms import LIKELIHOOD, Objective
from ...engine.run.run import Run
from ...engine.run.snapshot import Snapshot
from ..base.drawing import Axis, Drawing
from ..base.marks import Chart, Dots, Line, Mark, Text
from ..base.placing import end_labels
from ..base.style import Style
from ..base.viewport import Bounds, Viewport, padded, round_step
from ..text.wording import is_bounded, number, shortened
from .half_steps import Halves, step_colours

_MOST_POINTS = 500
_MOST_OTHERS = 24
_MOST_DOTS = 40
_LEAST_SPAN = 2e-4  # of the value, so that the last crumbs of a gain do not look like a climb


def plotted_objective(run: Run, style: Style) -> Objective:
    return LIKELIHOOD if style.likelihood else run.algorithm.objective


def comparable(run: Run, others: Sequence[Run], style: Style) -> list[Run]:
    """The runs that may share this one's axis. J in z-scores is not J in the data's units,
    and the likelihood under one fixed variance would dwarf that under another."""
    objective = plotted_objective(run, style)
    unit_free = objective is LIKELIHOOD or run.algorithm.objective.is_likelihood
    return [
        other
        for other in others
        if plotted_objective(other, style) == objective
        and (style.likelihood or other.algorithm.variance == run.algorithm.variance)
        and (unit_free or np.array_equal(run.problem.scale, other.problem.scale))
    ][-_MOST_OTHERS:]


def curve_values(run: Run, style: Style) -> list[float]:
    """From iteration 0, as far as the values are known."""
    own = plotted_objective(run, style) is run.algorithm.objective
    return (run.history if own else run.likelihood_curve)[: run.iteration + 1]


@dataclass(frozen=True, eq=False)
class Curves:
    """`values` up to `iteration` are drawn strongly, and any beyond it faintly."""

    objective: Objective
    values: list[float]
    iteration: int
    others: list[list[float]]
    best: float | None = None
    halves: Halves | None = None

    @classmethod
    def of(
        cls, run: Run, snapshot: Snapshot, style: Style, others: Sequence[Run], best: Run | None
    ) -> "Curves":
        objective, values = plotted_objective(run, style), curve_values(run, style)
        behind = [curve_values(other, style) for other in comparable(run, others, style)]
        if snapshot.previewed:
            behind.append(values)
            values = [snapshot.criterion] if objective is run.algorithm.objective else []
        ends = curve_values(best, style) if best else []
        halves = None
        if style.half_steps and objective is run.algorithm.objective and not snapshot.previewed:
            halfway = [record.halfway for record in run.past.records[: snapshot.iteration + 1]]
            halves = Halves(
                halfway,
                snapshot.attributed,
                is_bounded(run.algorithm) and objective == run.algorithm.objective,
            )
        shown = style.other_runs or snapshot.previewed
        behind = [curve for curve in behind if shown and len(curve) > 1]
        iteration = snapshot.iteration - (not snapshot.attributed)
        optimum = ends[-1] if best and len(ends) > best.iteration else None
        return cls(objective, values, iteration, behind, optimum, halves)

    def bounds(self) -> Bounds:
        """The right edge grows in round steps, so that the axis does not twitch at each one."""
        typical = sorted(map(len, self.others))[(len(self.others) - 1) // 2] if self.others else 0
        reach = max(5 if self.halves else 10, len(self.values) - 1, typical - 1)
        step = round_step(reach / 5)
        right = float(step * np.ceil(reach / step))
        ends = [other[min(int(right), len(other) - 1)] for other in self.others]
        heights = [*self.values, *ends, *([] if self.best is None else [self.best])] or [0.0]
        margin = 0.08 if self.best is None else 0.24  # room for the best fit's label
        low, high = min(heights), max(heights)
        spare = max(0.0, _LEAST_SPAN * abs(high) - (high - low)) / 2
        return -0.03 * right, 1.03 * right, *padded(low - spare, high + spare, margin)

    def chart(self, style: Style, bounds: Bounds) -> Chart:
        theme, (left, right) = style.theme, bounds[:2]
        marks: list[Mark] = [
            Line(_thinned(other, left, right), theme.muted, 1, 0.5) for other in self.others
        ]
        now = self.values[self.iteration] if self.iteration < len(self.values) else None
        if self.halves and not self.halves.attributed:
            now = self.halves.halfway[-1]
        if self.best is not None:
            line = np.array([[left, self.best], [right, self.best]])
            label = "best fit found"
            if now is not None and abs(now - self.best) > 1e-7 * abs(self.best):
                label += f" (this run: {number(now - self.best, 3, signed=True)})"
            above = self.objective.sign < 0
            marks.append(Line(line, theme.text, 1, 0.8, dashed=True))
            marks.append(Text(line[1], label, theme.muted, (1, above), (-4, -4 if above else 4)))
        marks += self._own_marks(style, bounds)
        caption = "lower is better" if self.objective.sign > 0 else "higher is better"
        gap = self.halves.caption(self.values) if self.halves else ""
        caption = gap or ("grey: other runs" if self.others else caption)
        return Chart(self.objective.title, caption, marks)

    def _own_marks(self, style: Style, bounds: Bounds) -> list[Mark]:
        theme, (left, right), halves = style.theme, bounds[:2], self.halves
        midway = halves.now if halves else None
        ahead = _thinned(self.values, max(left, self.iteration + (midway is not None)), right)
        if midway is not None and left < midway[0]:
            ahead = np.vstack([midway, ahead])
        ink = theme.e_step if halves else theme.accent  # an iteration ends with its E step
        marks: list[Mark] = [Line(ahead, ink, 1, 0.5)]
        if halves:
            marks += halves.marks(self.values, theme, bounds)
            left = max(left, halves.covered(bounds).stop - 1)
        past = _thinned(self.values, left, min(right, self.iteration - 1))
        marks.append(Line(past, ink, 2))
        if not halves and right - left <= _MOST_DOTS:
            marks.append(Dots(past, 2.5, theme.accent))
        if midway is not None:
            marks.append(Dots(midway[None], 5, step_colours(theme)["M"], theme.paper))
        elif self.iteration < len(self.values):
            now = np.array([[self.iteration, self.values[self.iteration]]])
            marks.append(Dots(now, 5, ink, theme.paper))
        return marks + (halves.key(theme, bounds, self.objective.sign < 0) if halves else [])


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
    heights = [v for c in curves for v in (c.values[-1], c.values[min(2, len(c.values) - 1)])]

    def chart(viewport: Viewport) -> Chart:
        marks: list[Mark] = []
        ends = []
        for curve in sorted(curves, key=lambda c: (not c.shown, sign * c.values[-1])):
            line, width = _thinned(curve.values, 0, last), 2.6 if curve.shown else 1.3
            tip = Dots(line[-1:], width + 1.5, curve.colour)
            marks[:0] = [Line(line, curve.colour, width), tip]
            ends.append((line[-1], shortened(curve.title, 16), curve.colour))
        marks += end_labels(ends, last, style, viewport)
        return Chart(title, "lower is better" if sign > 0 else "higher is better", marks)

    bounds = (-0.03 * last, 1.42 * last, *padded(min(heights or [0]), max(heights or [0])))
    axes = Axis("Iteration", whole=True), Axis(ticks=bool(curves))
    return Drawing(chart, bounds, style.theme, axes, tuple(curve.title for curve in curves))


def _thinned(values: Sequence[float], first: float, last: float) -> Floats:
    """n×2 points from one iteration to just past another, no more than a plot can show."""
    start, end = max(0, int(first)), int(min(last + 1, len(values) - 1))
    if end < start:
        return np.empty((0, 2))
    iterations = np.linspace(start, end, min(end - start + 1, _MOST_POINTS)).round()
    return np.column_stack([iterations, [values[i] for i in iterations.astype(int).tolist()]])
