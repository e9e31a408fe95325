"""The outlines of clusters: ellipses with their handles, or bell curves for one column."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...engine.model.covariance import variances
from ...engine.model.mixture import Mixture
from ..base.viewport import Bounds, Viewport

HANDLE_SIGMAS = 2
_LEAST_REACH = 3.0  # pixels; a handle dropped on the mean must not collapse the cluster
_TALLEST = 5.0  # times the room for the bars, which a taller bell would flatten


@dataclass(frozen=True)
class Shapes:
    """In data coordinates. `inner` and `outer` are K×n×2; `total` sums the bell curves."""

    centres: Floats
    inner: Floats
    outer: Floats | None = None
    total: Floats | None = None


def shapes_of(shown: Mixture, viewport: Viewport) -> Shapes:
    if shown.dimensions == 1:
        return _bells(shown, viewport)
    # Enough corners to stay within a quarter of a pixel of the largest ellipse.
    radius = 2 * np.abs(np.sqrt(variances(shown.vars)) * viewport.scale).max() * viewport.density
    ring = _ring(shown.vars, int(np.clip(4.5 * radius**0.5, 24, 30 + 2000 / shown.clusters)))
    centres = shown.means[:, None]
    return Shapes(shown.means, centres + ring, centres + 2 * ring)


def _ring(vars: Floats, count: int) -> Floats:
    """K×count×2 offsets at Mahalanobis distance 1."""
    angles = np.linspace(0, 2 * np.pi, count)
    wide, high = np.sqrt(vars[:, 0, 0]), np.sqrt(vars[:, 1, 1])
    half_phase = np.arccos(np.clip(vars[:, 0, 1] / (wide * high), -1, 1))[:, None] / 2
    x, y = np.cos(angles + half_phase), np.cos(angles - half_phase)
    return np.stack([wide[:, None] * x, high[:, None] * y], axis=-1)


def with_headroom(bounds: Bounds, shown: Mixture, bars: float) -> Bounds:
    """Raised to hold the bell curves of one column. `bars` is the top that its histogram needs."""
    if shown.dimensions != 1:
        return bounds
    _, heights = _bell_heights(shown, bounds)
    peak = float(heights[heights.max(axis=1) < _TALLEST * bars].sum(axis=0).max())
    return (*bounds[:3], 1.15 * peak) if peak > 0.94 * bounds[3] else bounds


def _bell_heights(shown: Mixture, bounds: Bounds) -> tuple[Floats, Floats]:
    means, deviations = shown.means, np.sqrt(shown.vars[:, 0])
    peaks = shown.shares[:, None] / (deviations * np.sqrt(2 * np.pi))
    # The means join the grid, or a narrow bell could fall between two of its points.
    x = np.union1d(np.linspace(*bounds[:2], 400), means)
    return x, peaks * np.exp(-(((x - means) / deviations) ** 2) / 2)


def _bells(shown: Mixture, viewport: Viewport) -> Shapes:
    x, heights = _bell_heights(shown, viewport.bounds)
    peaks = heights.max(axis=1).clip(max=0.94 * viewport.bounds[3])
    centres = np.column_stack([shown.means, peaks])
    curves = np.stack([np.broadcast_to(x, heights.shape), heights], axis=-1)
    return Shapes(centres, curves, total=np.column_stack([x, heights.sum(axis=0)]))


def between(start: Mixture, end: Mixture, share: float) -> Mixture:
    """A stage of the glide from one iteration to the next. Only ever drawn."""
    return end.replace(
        means=start.means + share * (end.means - start.means),
        vars=start.vars + share * (end.vars - start.vars),
        priors=start.priors + share * (end.priors - start.priors),
        probabilities=start.probabilities + share * (end.probabilities - start.probabilities),
    )


def handle_arms(covariance: Floats, viewport: Viewport) -> Floats:
    """4×2 pixel offsets to the ends of the outer ellipse's axes, as it looks on screen."""
    spreads, directions = np.linalg.eigh(covariance * np.outer(viewport.scale, viewport.scale))
    arms = (directions * np.sqrt(spreads.clip(min=1e-12)) * HANDLE_SIGMAS).T
    return np.vstack([arms, -arms])


def handle_change(covariance: Floats, viewport: Viewport, handle: int, arm: Floats) -> Floats:
    """The linear map, in data coordinates, that takes a handle to the pixel offset `arm`.

    It is worked out on screen, where a turn looks like a turn whatever the axes' scales.
    """
    arms = handle_arms(covariance, viewport)
    held, other = arms[handle], arms[(handle + 1) % 4]
    length = float(np.linalg.norm(arm))
    direction = arm / length if length else held / np.linalg.norm(held)
    side = np.sign(held[0] * other[1] - held[1] * other[0])
    across = side * np.linalg.norm(other) * np.array([-direction[1], direction[0]])
    after = np.column_stack([direction * max(length, _LEAST_REACH), across])
    on_screen = after @ np.linalg.inv(np.column_stack([held, other]))
    return np.asarray(on_screen * viewport.scale / viewport.scale[:, None])


def cells(centres: Floats, units: Floats, viewport: Viewport) -> list[Floats]:
    """For each centre, the corners of the part of the view that is nearest to it."""
    left, right, bottom, top = viewport.bounds
    box = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
    metric = np.append(1 / units, 0)[:2]  # one column has no distance along y
    found = []
    for centre in centres:
        corners, others = box - centre, (centres - centre) * metric
        gaps = (others**2).sum(axis=1)
        for other in np.argsort(gaps).tolist():
            if not len(corners) or gaps[other] > 4 * ((corners * metric) ** 2).sum(axis=1).max():
                break
            if gaps[other]:
                corners = _cut(corners, corners @ (others[other] * metric) - gaps[other] / 2)
        found.append(corners + centre)
    return found


def _cut(corners: Floats, excess: Floats) -> Floats:
    """The part of a convex polygon where a linear function, given at its corners, is 0 or less."""
    kept = []
    for at in range(len(corners)):
        before, here = excess[at - 1], excess[at]
        if (before > 0) != (here > 0):
            kept.append(
                corners[at - 1] + (corners[at] - corners[at - 1]) * before / (before - here)
            )
        if here <= 0:
            kept.append(corners[at])
    return np.reshape(kept, (-1, 2))
