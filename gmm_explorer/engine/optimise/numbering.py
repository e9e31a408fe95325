"""One numbering of a searched fit's clusters, whatever the seed or the order of the data."""

import numpy as np

from ..data.points import Points
from ..model.mixture import PARTS, Mixture

_SAME_SIZE = 0.01  # points


def numbered(mixture: Mixture, points: Points) -> Mixture:
    """Largest first, and left to right in one column. Equals go by their mean z-score.
    Held classes come before all, in their own order."""
    places = ((mixture.means - points.mean) / points.deviations).sum(axis=1)
    order = np.argsort(-mixture.priors, kind="stable")
    steps = -np.diff(mixture.priors[order] * points.total_weight, prepend=np.inf) > _SAME_SIZE
    ranks = np.cumsum(steps) if mixture.dimensions > 1 or mixture.levels else np.zeros(len(order))
    order = order[np.lexsort((places[order], ranks))]
    if classes := mixture.held.shape[1]:
        own = np.where(mixture.held.any(axis=1), mixture.held.argmax(axis=1), classes)
        order = order[np.argsort(own[order], kind="stable")]
    return mixture.replace(**{name: getattr(mixture, name)[order] for name in PARTS})
