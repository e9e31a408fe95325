"""The answer is the fit that the other good fits agree with most.

That is the highest expected adjusted Rand index (Fritsch and Ickstadt 2009), under a tempered
posterior (Miller and Dunson 2019), times the share of nearest neighbours that it keeps together.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Integers
from ..data.points import Points

_TEMPERATURE = 0.05  # nats for each cell
_SAMPLE = 700


class Voter(NamedTuple):
    """Its vote falls with K, and with its lag behind the best ICL of its covariance model."""

    labels: Integers
    k: int
    icl: float
    model: object


def voting_rows(points: Points) -> Integers:
    return points.spread_rows(_SAMPLE)


def rand_indices(labels: Sequence[Integers]) -> Floats:
    """The adjusted Rand index of each labelling with each."""
    sizes, count = [int(own.max()) + 1 for own in labels], len(labels[0])
    marks = np.vstack(
        [np.arange(k)[:, None] == own for k, own in zip(sizes, labels, strict=True)], dtype="f4"
    )
    counts, firsts = (marks @ marks.T).astype(float), np.cumsum([0, *sizes[:-1]])
    both = np.add.reduceat(np.add.reduceat(counts * (counts - 1), firsts), firsts, axis=1)
    own = both.diagonal()
    chance = np.outer(own, own) / max(1, count * (count - 1))
    room = (own + own[:, None]) / 2 - chance
    return np.asarray(np.divide(both - chance, room, out=np.ones_like(room), where=room > 0))


def merits(points: Points, voters: Sequence[Voter], standardized: bool = False) -> Floats:
    """From 0 to 1. The voters' labels are those of the `voting_rows`. Principal components of
    `standardized` columns stay as they are, or the weakest would count as much as the first."""
    labels, ks, icls, models = zip(*voters, strict=True)
    best = {model: min(v.icl for v in voters if v.model == model) for model in set(models)}
    # Categories fit as they are. Only numbers need the tempering, for not being Gaussian.
    temperature = max(1.0, _TEMPERATURE * points.total_weight * points.dimensions)
    votes = np.exp(np.subtract([best[model] for model in models], icls) / (2 * temperature)) / ks
    rows, numbers = voting_rows(points), points.coordinates
    agreement = rand_indices(labels)
    offsets = numbers.values[:, rows] - numbers.mean[:, None]
    near = _neighbours(offsets if standardized else offsets / numbers.deviations[:, None])
    chance = np.array([((np.bincount(own) / len(rows)) ** 2).sum() for own in labels])
    together = np.array([(own[near] == own[:, None]).mean() for own in labels])
    cohesion = (together - chance) / (1 - chance).clip(min=1e-9)
    return np.asarray(cohesion.clip(min=0) * (agreement @ votes).clip(min=0) / votes.sum())


def _neighbours(values: Floats) -> Integers:
    count, values = values.shape[1], values.astype(np.float32)
    distances = values.T @ (-2 * values) + (values * values).sum(axis=0)
    np.fill_diagonal(distances, np.inf)
    wanted = min(int(np.clip(np.sqrt(count) / 1.5, 4, 15)), count - 1)
    return np.argpartition(distances, wanted - 1)[:, :wanted]
