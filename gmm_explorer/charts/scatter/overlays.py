"""Decision boundaries and density contours, as lines in data coordinates."""

import numpy as np

from ...core.arrays import Floats
from ...core.progress import checkpoint
from ...engine.fit.algorithms import SOFT_EM
from ...engine.fit.classifier import Classifier
from ...engine.model.mixture import Mixture
from ..base.viewport import Bounds

_GRID_WORK = 2_500_000  # grid points × clusters
_DENSITY_MASSES = (0.25, 0.5, 0.75, 0.9, 0.99)  # of the mass in view, inside each contour


def _grid(bounds: Bounds, classifier: Classifier) -> tuple[Floats, Floats, Floats]:
    clusters, dimensions = classifier.mixture.means.shape
    side = min(180, int((_GRID_WORK / clusters) ** 0.5))
    x, y = np.linspace(*bounds[:2], side), np.linspace(*bounds[2:], side)
    return x, y, np.array(np.meshgrid(x, y)).reshape(2, -1)[:dimensions]


def _contours(x: Floats, y: Floats, field: Floats, level: float) -> list[Floats]:
    from contourpy import contour_generator

    lines = contour_generator(x, y, field.reshape(len(y), len(x)), line_type="Separate").lines(
        level
    )
    return [np.asarray(line, np.float64) for line in lines]


def boundaries(classifier: Classifier, bounds: Bounds) -> list[Floats]:
    """Where the two best clusters cost the same, traced once for each pair that meets."""
    x, y, places = _grid(bounds, classifier)
    costs = classifier.costs(places).clip(max=1e300).reshape(-1, len(y), len(x))
    winners = costs.argmin(axis=0)
    sides = [(winners[1:], winners[:-1]), (winners[:, 1:], winners[:, :-1])]
    meetings = np.hstack([np.sort([a[a != b], b[a != b]], axis=0) for a, b in sides])
    lines = []
    for first, second in np.unique(meetings, axis=1).T:
        checkpoint()
        for line in _contours(x, y, costs[first] - costs[second], 0.0):
            # A pair's curve is a boundary only where no third cluster beats them both.
            theirs = np.isin(classifier.labels(line.T[: len(places)]), (first, second))
            pieces = np.split(np.arange(len(line)), np.flatnonzero(np.diff(theirs)) + 1)
            lines += [line[piece] for piece in pieces if theirs[piece[0]] and len(piece) > 1]
    return lines


def density_contours(shown: Mixture, bounds: Bounds) -> list[Floats]:
    classifier = SOFT_EM.classifier(shown, np.ones(2))
    x, y, places = _grid(bounds, classifier)
    costs = classifier.attribute(places).costs
    ordered = np.sort(costs)
    mass = np.cumsum(np.exp(ordered[0] - ordered))
    levels = ordered[np.searchsorted(mass / mass[-1], _DENSITY_MASSES)]
    return [line for level in np.unique(levels) for line in _contours(x, y, costs, level)]
