"""The lower bound as a curve that touches the log-likelihood, as in Bishop's figure 9.14."""

import numpy as np

from ...core.arrays import Floats
from ...engine.data.dataset import Dataset
from ...engine.model.covariance import variances
from ...engine.results.lower_bound import Climb
from ...engine.run.snapshot import Snapshot
from ..base.drawing import Axis, Drawing
from ..base.marks import Chart, Dots, Line, Mark, Text
from ..base.style import Style
from ..base.viewport import padded

_SAMPLES = 49
_LEAST_FALL = 0.03  # of the bound from its top to the plot's edge, for each point
_CROWDED_REACH = 5  # steps in half the width, beyond which the labels of both ends would collide
_FARTHEST = 1e5  # steps


def bound_drawing(dataset: Dataset, snapshot: Snapshot, style: Style) -> Drawing:
    climb, theme = Climb.at(snapshot), style.theme
    (before, after), (_, top), _ = climb.heights(np.array([0.0, 1.0]))
    # Near convergence a step is too short to show any bend, so the view takes in many.
    fall = _LEAST_FALL * dataset.points.total_weight
    reach = max(2.0, (fall / max(top - before, fall / _FARTHEST**2)) ** 0.5)
    positions = np.union1d(1 + reach * np.linspace(-1, 1, _SAMPLES), [0, 1])
    likelihood, bound, following = climb.heights(positions)
    name, old, new = _leading_mean(dataset, climb)
    places = old + positions * (new - old)
    depth = max(top - before, fall / 2)
    low, high = padded(before - 1.2 * depth, max(likelihood.max(), after) + 0.15 * depth)

    def curve(heights: Floats) -> Floats:
        return np.column_stack([places, heights])

    def note(x: float, y: float, text: str, ink: str, side: float, above: bool) -> Text:
        anchor, offset = (0.5 - side / 2, float(above)), (8 * side, -8 if above else 8)
        return Text(np.array([x, y]), text, ink, anchor, offset, bold=True, backed=True)

    def stem(x: float, y: float) -> Line:
        return Line(np.array([[x, low], [x, y]]), theme.muted, 1, 0.8, dashed=True)

    ahead, end = (1.0 if new >= old else -1.0), np.searchsorted(positions, 1 + 0.6 * reach)
    rises = 1 if likelihood[end] > likelihood[end - 1] else -1
    marks: list[Mark] = [
        stem(old, before),
        Line(curve(likelihood), theme.text, 2.4),
        Line(curve(bound), theme.e_step, 2.4),
        note(places[end], likelihood[end], "ln p(X)", theme.text, -ahead * rises, True),
        note(places[end], bound[end], "bound", theme.e_step, -ahead, False),
    ]
    if snapshot.attributed:
        title = "After E: the bound touches the likelihood"
        marks += [
            Dots(np.array([[old, before]]), 6, theme.text, theme.paper),
            note(old, before, f"both {_nats(before)}", theme.text, -ahead, True),
        ]
    else:
        title = "After M: at the top of the bound"
        marks += [
            stem(new, top),
            Line(curve(following), theme.e_step, 1.4, 0.7, dashed=True),
            Line(np.array([[new, top], [new, after]]), theme.alarm, 3),
            Dots(np.array([[old, before], [new, after]]), 4.5, theme.paper, theme.text),
            Dots(np.array([[new, top]]), 6, theme.e_step, theme.paper),
            note(new, top, _nats(top), theme.e_step, ahead, False),
            note(
                new, (top + after) / 2, f"KL {max(0, after - top):,.1f}", theme.alarm, ahead, True
            ),
            note(new, after, _nats(after), theme.text, -ahead, True),
        ]
        if reach < _CROWDED_REACH:
            marks.append(note(old, before, _nats(before), theme.text, -ahead, True))
    caption = "" if snapshot.attributed else "dashed: the next E step's bound"
    chart = Chart(title, caption, marks)
    bounds = (float(places.min()), float(places.max()), low, high)
    axes = Axis(name), Axis("Log-likelihood")
    return Drawing(lambda _: chart, bounds, theme, axes, dataset.columns)


def _nats(value: float) -> str:
    return f"{value:,.1f}".replace("-", "−")


def _leading_mean(dataset: Dataset, climb: Climb) -> tuple[str, float, float]:
    """The mean that moves farthest for its cluster's spread, before and after, as the axis."""
    old, new = climb.old.means, climb.new.means
    moves = np.abs(new - old) / np.sqrt(variances(climb.old.vars))
    k, column = np.unravel_index(moves.argmax(), moves.shape)
    if moves[k, column] < 1e-9:
        return "Share of the M step", 0.0, 1.0
    name = f"Mean {dataset.scale_names[column]} of cluster {k + 1}, as all move"
    return name, float(old[k, column]), float(new[k, column])
