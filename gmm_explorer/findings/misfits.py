"""Whether new rows are like those that a model was fitted to."""

import numpy as np

from ..engine.data.points import Points
from ..engine.results.predictor import Predictor
from ..engine.results.row_facts import distances

_MANY = 0.1
_SAMPLE = 10_000


def misfit_warnings(model: Predictor, points: Points) -> list[str]:
    """Every row gets its likeliest cluster, however unlikely, so the labels alone do not tell."""
    if not points.count:
        return []
    sampled = points.count > _SAMPLE
    rng = np.random.default_rng(0)
    part = points.part(rng.integers(points.count, size=_SAMPLE) if sampled else slice(None))
    share = distances(model.mixture, model.grouped, part, model.grouped.labels(part))[1].mean()
    if share <= _MANY:
        return []
    about = "About " if sampled else ""
    return [f"{about}{share:.0%} of the new rows are outliers, far from every cluster."]
