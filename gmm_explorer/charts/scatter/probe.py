"""What a point, or a place between the points, is taken for."""

import numpy as np

from ...core.arrays import Floats
from ...engine.data.dataset import Dataset
from ...engine.fit.algorithms import SOFT_EM
from ...engine.fit.classifier import Classifier
from ...engine.fit.grouping import grouped
from ...engine.run.snapshot import Snapshot
from ..base.style import Style
from ..text.wording import number, shortened
from .projection import Projection

Entries = list[tuple[str, str | None]]

_MOST_COLUMNS = 6
_MOST_CLUSTERS = 5


def point_entries(dataset: Dataset, snapshot: Snapshot, style: Style, point: int) -> Entries:
    values = dataset.points.known(np.array([point]))[:, 0]
    shown = zip(dataset.columns[:_MOST_COLUMNS], values, strict=False)
    facts = []
    for name, value in shown:
        own = dataset.transforms[name].inverse(value) if name in dataset.transforms else value
        facts.append(f"{shortened(name, 20)} {'is missing' if np.isnan(own) else f'= {own:.12g}'}")
    if dataset.points.weights is not None:
        facts.append(f"weight {dataset.points.weights[point]:g}")
    if (classes := dataset.classes) and classes.codes[point] >= 0:
        facts.append(f"{classes.column} = {classes.names[classes.codes[point]]}")
    posterior = SOFT_EM.classifier(snapshot.mixture, snapshot.problem.scale)
    responsibilities = _shares(snapshot, snapshot.classifier, posterior, values, style)
    return [*((fact, None) for fact in facts), *responsibilities]


def place_entries(
    snapshot: Snapshot, projection: Projection, style: Style, place: Floats
) -> Entries:
    place = place[: len(projection.axes)]
    classifier = projection.classifier(snapshot.problem, snapshot.mixture)
    posterior = SOFT_EM.classifier(projection.marginal(snapshot.mixture), np.ones(len(place)))
    own = (
        float(scale.inverse(value)) if scale else value
        for value, scale in zip(place, projection.transforms, strict=False)
    )
    heading = f"At ({';  '.join(number(value, 4) for value in own)})"
    if projection.hides_columns:
        heading += ", by these two axes alone"
    return [(heading, None), *_shares(snapshot, classifier, posterior, place, style)]


def _shares(
    snapshot: Snapshot, classifier: Classifier, posterior: Classifier, point: Floats, style: Style
) -> Entries:
    """The hard algorithms give all to one cluster; the posterior shows how close it was."""
    classifier, posterior = grouped(classifier, style.naming), grouped(posterior, style.naming)
    algorithm, own = snapshot.problem.algorithm, classifier.attribute(point[:, None])
    shares = (own if algorithm.soft else posterior.attribute(point[:, None])).responsibilities[:, 0]
    most = _MOST_CLUSTERS if algorithm.objective.is_likelihood else 0
    likely = [k for k in np.argsort(-shares)[:most].tolist() if shares[k] >= 0.0005]

    def named(k: int) -> tuple[str, str]:
        title, ink = style.key(k, snapshot.mixture.clusters)
        return "noise" if k == snapshot.mixture.clusters else f"cluster {title}", ink

    entries: Entries = [
        (f"{named(k)[0][0].upper()}{named(k)[0][1:]}: {shares[k]:.1%}", named(k)[1]) for k in likely
    ]
    winner = int(own.labels[0])
    if not algorithm.soft:
        entries.append((f"Goes wholly to {named(winner)[0]}", None if likely else named(winner)[1]))
    return entries
