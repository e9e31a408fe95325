"""One numbering of a searched fit's clusters, whatever the seed or the order of the data."""

import numpy as np

from ..data.points import Points
from ..model.mixture import PARTS, Mixture

_SAME_SIZE = 0.01  # points


def numbered(mixture: Mixture, points: Points) -> Mixture:
    """Largest first, and left to right in one column. Equals go by their mean z-score."""
    places = ((mixture.means - points.mean) / points.deviations).sum(axis=1)
    order = np.argsort(-mixture.priors, kind="stable")
    steps = -np.diff(mixture.priors[order] * points.total_weight, prepend=np.inf) > _SAME_SIZE
    classes = np.cumsum(steps) if mixture.dimensions > 1 else np.zeros(len(order))
    order = order[np.lexsort((places[order], classes))]
    return mixture.replace(**{name: getattr(mixture, name)[order] for name in PARTS})
