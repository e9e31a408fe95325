"""The pair of columns, or the plane, that shows a model's groups best."""

from itertools import combinations

import numpy as np

from ...core.arrays import Floats
from ...engine.data.points import Points
from ...engine.fit.classifier import Classifier
from ...engine.results.metrics import dominant_column
from .level_plane import LevelPlane, joint_plane
from .pairs import telling_columns
from .projection import PRINCIPAL, SEPARATING, first_axes
from .separation import separating_plane

_SAMPLE, _FEW_CATEGORIES = 2000, 6
_PRICE_OF_A_PLANE = 0.03  # of certainty: columns are easier to read


def telling_axes(points: Points, classifier: Classifier) -> tuple[int, ...]:
    """A view is as good as the certainty with which it alone tells each row's cluster."""
    mixture, size = classifier.mixture, points.dimensions
    if size < (2 if points.cells.levels else 3):
        return first_axes(points)
    if mixture.clusters == 1:
        return _axes_of_one_group(points)
    sample = points.take(points.spread_rows(_SAMPLE))
    labels = classifier.labels(sample)
    kept = labels < mixture.clusters

    def told(matrix: Floats, levels: LevelPlane | None = None) -> float:
        shown, means = matrix @ sample.values[:, kept], mixture.means @ matrix.T
        vars = matrix @ mixture.vars @ matrix.T
        if levels:
            shown = shown + levels.offsets(sample, np.flatnonzero(kept))
            means = means + levels.centres(mixture.probabilities)
            vars = vars + levels.spreads(mixture.probabilities)
        offsets = shown[None] - means[..., None]
        costs = (offsets * (np.linalg.pinv(vars, hermitian=True) @ offsets)).sum(axis=1)
        costs += (np.linalg.slogdet(vars)[1] - 2 * np.log(mixture.priors + 1e-300))[:, None]
        odds = np.exp((costs.min(axis=0) - costs) / 2)
        own = np.take_along_axis(odds, labels[None, kept], axis=0) / odds.sum(axis=0)
        return float(own.sum() / max(1, own.size))

    units = np.diag(1 / points.deviations)
    telling = sorted(telling_columns(mixture))
    related = [at for at in telling if at not in points.cells.unrelated]
    pairs = combinations(related if related[1:] else telling, 2)
    shares = {pair: told(units[list(pair)]) for pair in pairs}
    best = max(shares, key=shares.__getitem__)
    planes = {PRINCIPAL: told(*joint_plane(points)[:2])} if points.cells.levels else {}
    if size > 2:
        planes[SEPARATING] = told(separating_plane(mixture, points.count))
    plane = max(planes, key=planes.__getitem__)
    return best if shares[best] >= planes[plane] - _PRICE_OF_A_PLANE else plane


def _axes_of_one_group(points: Points) -> tuple[int, ...]:
    if levels := points.cells.levels:
        # A few categories would cut the one cloud into stripes that look like groups.
        return (0, 1) if len(levels) <= max(points.dimensions, _FEW_CATEGORIES) else PRINCIPAL
    # Where one column's unit decides the components, they are columns under obscure names.
    return PRINCIPAL if first_axes(points) == SEPARATING and not dominant_column(points) else (0, 1)
