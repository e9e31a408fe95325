"""What a point, or a place between the points, is taken for."""

import numpy as np

from ...core.arrays import Floats
from ...engine.data.dataset import Dataset
from ...engine.fit.algorithms import SOFT_EM
from ...engine.fit.classifier import Classifier, Rows
from ...engine.fit.grouping import grouped
from ...engine.model.blocks import NO_LEVEL
from ...engine.run.snapshot import Snapshot
from ..base.style import Style
from ..text.wording import number, shortened
from .projection import Projection

Entries = list[tuple[str, str | None]]

_MOST_COLUMNS = 6
_MOST_CLUSTERS = 5


def point_entries(dataset: Dataset, snapshot: Snapshot, style: Style, point: int) -> Entries:
    row = dataset.points.part(np.array([point]))
    cells, facts = row.cells, []
    for at, (name, value) in enumerate(
        zip(dataset.columns, row.known(slice(1))[:, 0], strict=True)
    ):
        sign = "=" if cells.limits is None else "<=>"[cells.limits[at, 0] + 1]
        own = dataset.transforms[name].inverse(value) if name in dataset.transforms else value
        facts.append(
            f"{shortened(name, 20)} {'is missing' if np.isnan(own) else f'{sign} {own:.12g}'}"
        )
    codes = [] if cells.codes is None else cells.codes[:, 0].tolist()
    for (name, levels), code in zip(dataset.categories.items(), codes, strict=False):
        level = "is missing" if code == NO_LEVEL else f"= {shortened(levels[code], 24)}"
        facts.append(f"{shortened(name, 20)} {level}")
    facts = facts[:_MOST_COLUMNS]
    if dataset.points.weights is not None:
        facts.append(f"weight {dataset.points.weights[point]:g}")
    if (classes := dataset.classes) and classes.codes[point] >= 0:
        facts.append(f"{classes.column} = {classes.names[classes.codes[point]]}")
        facts[-1] += ", held" if cells.classes else ""
    posterior = SOFT_EM.classifier(snapshot.mixture, snapshot.problem.scale)
    responsibilities = _shares(snapshot, snapshot.classifier, posterior, row, style)
    return [*((fact, None) for fact in facts), *responsibilities]


def place_entries(
    snapshot: Snapshot, projection: Projection, style: Style, place: Floats
) -> Entries:
    if projection.levels:  # no row could stand between the answers
        return []
    place = place[: len(projection.axes)]
    classifier = projection.classifier(snapshot.problem, snapshot.mixture)
    posterior = SOFT_EM.classifier(projection.marginal(snapshot.mixture), np.ones(len(place)))
    own = (
        float(scale.inverse(value)) if scale else value
        for value, scale in zip(place, projection.transforms, strict=False)
    )
    heading = f"At ({';  '.join(number(value, 4) for value in own)})"
    if projection.hides_columns or snapshot.mixture.levels:
        heading += ", by these two axes alone"
    return [(heading, None), *_shares(snapshot, classifier, posterior, place[:, None], style)]


def _shares(
    snapshot: Snapshot, classifier: Classifier, posterior: Classifier, point: Rows, style: Style
) -> Entries:
    """The hard algorithms give all to one cluster; the posterior shows how close it was."""
    classifier, posterior = grouped(classifier, style.naming), grouped(posterior, style.naming)
    algorithm, own = snapshot.problem.algorithm, classifier.attribute(point)
    shares = (own if algorithm.soft else posterior.attribute(point)).responsibilities[:, 0]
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
