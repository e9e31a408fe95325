"""What a point, or a place between the points, is taken for."""

import numpy as np

from ..engine.algorithms import SOFT_EM
from ..engine.arrays import Floats
from ..engine.dataset import Dataset
from ..engine.kernels.classifier import Classifier
from ..engine.snapshot import Snapshot
from .projection import Projection
from .themes import Theme
from .wording import shortened

Entries = list[tuple[str, str | None]]

_MOST_COLUMNS = 6
_MOST_CLUSTERS = 5


def point_entries(dataset: Dataset, snapshot: Snapshot, theme: Theme, point: int) -> Entries:
    values = dataset.points.values[:, point]
    shown = zip(dataset.columns[:_MOST_COLUMNS], values, strict=False)
    facts = [f"{shortened(name, 20)} = {value:.12g}" for name, value in shown]
    if (classes := dataset.classes) and classes.codes[point] >= 0:
        facts.append(f"{classes.column} = {classes.names[classes.codes[point]]}")
    posterior = SOFT_EM.classifier(snapshot.mixture, snapshot.problem.scale)
    responsibilities = _shares(snapshot, snapshot.classifier, posterior, values, theme)
    return [*((fact, None) for fact in facts), *responsibilities]


def place_entries(
    snapshot: Snapshot, projection: Projection, theme: Theme, place: Floats
) -> Entries:
    place = place[: len(projection.axes)]
    classifier = projection.classifier(snapshot.problem, snapshot.mixture)
    posterior = SOFT_EM.classifier(projection.marginal(snapshot.mixture), np.ones(len(place)))
    heading = "A point here" + ", by these two axes alone" * projection.hides_columns
    return [(heading, None), *_shares(snapshot, classifier, posterior, place, theme)]


def _shares(
    snapshot: Snapshot, classifier: Classifier, posterior: Classifier, point: Floats, theme: Theme
) -> Entries:
    """The hard algorithms give all to one cluster; the posterior shows how close it was."""
    algorithm, own = snapshot.problem.algorithm, classifier.attribute(point[:, None])
    responsibilities = (
        own if algorithm.soft else posterior.attribute(point[:, None])
    ).responsibilities[:, 0]
    likely = [
        k
        for k in np.argsort(-responsibilities)[:_MOST_CLUSTERS].tolist()
        if responsibilities[k] >= 0.0005
    ]
    if not algorithm.objective.is_likelihood:
        likely = []
    entries: Entries = [
        (f"Cluster {k + 1}: {responsibilities[k]:.1%}", theme.cluster(k)) for k in likely
    ]
    winner = int(own.labels[0])
    if not algorithm.soft:
        entries.append(
            (f"Goes wholly to cluster {winner + 1}", None if likely else theme.cluster(winner))
        )
    return entries
