"""Where the likelihood would go if a cluster on a single point could shrink for ever."""

import math

import numpy as np

from ...core.arrays import Floats
from ...engine.fit.algorithms import SOFT_EM
from ...engine.run.snapshot import Snapshot
from ..base.drawing import Axis, Drawing
from ..base.marks import Chart, Dots, Line, Mark, Text
from ..base.style import Style
from ..base.viewport import Viewport, padded

_POWERS = 100  # of ten, by which the cluster is shrunk
_MOST_WORK = 1_000_000  # cells × clusters, since it is drawn on the spot


def lone_cluster(snapshot: Snapshot) -> int | None:
    """One that has collapsed onto a single point, and is free to shrink on its own."""
    problem, mixture = snapshot.problem, snapshot.mixture
    if (
        problem.algorithm is not SOFT_EM
        or problem.covariance_model.key not in ("full", "diag", "spherical")
        or problem.points.incomplete
        or problem.points.values.size * mixture.clusters > _MOST_WORK
        or mixture.levels
        or mixture.noise
        or not snapshot.attributed
    ):
        return None
    lone = np.flatnonzero(mixture.collapsed & (np.round(snapshot.sizes) == 1))
    return int(lone[0]) if len(lone) and mixture.clusters > 1 else None


def shrunk_likelihoods(snapshot: Snapshot, k: int, powers: Floats) -> Floats:
    """With cluster k on its point, and its deviations divided by 10 to each of these powers."""
    mixture, points = snapshot.mixture, snapshot.problem.points
    roots = np.linalg.cholesky(mixture.vars)

    def distances(j: int, centre: Floats) -> Floats:
        whitened = np.linalg.solve(roots[j], points.values - centre[:, None])
        return np.asarray(np.square(whitened).sum(axis=0))

    with np.errstate(divide="ignore", over="ignore"):  # empty clusters, and far points
        peaks = np.log(mixture.priors) - np.log(roots.diagonal(0, 1, 2)).sum(axis=1)
        terms = [peaks[j] - distances(j, mean) / 2 for j, mean in enumerate(mixture.means)]
        rest = np.logaddexp.reduce(np.delete(terms, k, axis=0))
        own = distances(k, points.values[:, terms[k].argmax()])
        logs = np.append(0, powers)[:, None] * math.log(10)
        shrunk = peaks[k] + mixture.dimensions * logs - own * np.exp(2 * logs) / 2
    totals = np.logaddexp(rest, shrunk) @ (
        np.ones(points.count) if points.weights is None else points.weights
    )
    return np.asarray(snapshot.criterion + totals[1:] - totals[0])


def collapse_drawing(snapshot: Snapshot, style: Style) -> Drawing | None:
    if (k := lone_cluster(snapshot)) is None:
        return None
    theme, powers = style.theme, np.linspace(0, _POWERS, 11)
    line = np.column_stack([powers, shrunk_likelihoods(snapshot, k, powers)])
    slope = (line[-1, 1] - line[-2, 1]) / (powers[-1] - powers[-2])
    marks: list[Mark] = [
        Line(line, theme.alarm, 2, dashed=True),
        Dots(line[:1], 5, theme.accent, theme.paper),
        Text(line[0], "EM was held here", theme.text, (0, 0), (8, 1)),
        Text(line[-2], f"+{slope:.1f} each, for ever", theme.alarm, (1, 1), (-4, 0), bold=True),
    ]

    def chart(viewport: Viewport) -> Chart:
        return Chart(f"If cluster {k + 1} kept shrinking", "log-likelihood", marks)

    bounds = (-0.04 * _POWERS, 0.97 * _POWERS, *padded(line[0, 1], line[-1, 1], 0.25))
    return Drawing(chart, bounds, theme, (Axis("Tenfold shrinkings", whole=True), Axis()))
