"""With one column, the values at which one segment gives way to the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..charts.base.grid import Cell, Grid
from ..charts.base.style import Style
from ..charts.text.wording import located
from ..core.arrays import Floats, Integers
from ..engine.data.cells import Cells
from ..engine.data.points import Points
from ..engine.data.scales import cell_variances
from ..engine.fit.classifier import Classifier
from ..engine.fit.grouping import Grouped
from ..engine.model.mixture import Mixture
from ..engine.results.result import Outcome
from .cells import exact
from .segments import Segment, segment_numbers, segments_of

_PROBES, _HALVINGS = 2001, 60


@dataclass(frozen=True)
class CutOff:
    """`value` is in the data's own units, and `place` on the scale that was fitted."""

    value: float
    place: float
    below: Segment
    above: Segment
    text: str


def cut_offs(outcome: Outcome) -> list[CutOff]:
    """Those within the range of the data, in rising order. There are none in several columns.

    A wide cluster may lie on both sides of a narrow one, and so may the noise.
    """
    dataset = outcome.dataset
    if dataset.points.dimensions != 1 or dataset.categories:
        return []
    classifier, (low, high) = outcome.model().grouped, np.ravel(dataset.points.bounds)
    transform = dataset.transforms.get(dataset.columns[0])
    step = dataset.rounding_steps.get(dataset.columns[0])

    def labels_at(places: Floats) -> Integers:
        """As rows with these values would be judged."""
        if not step:
            return classifier.labels(places[None])
        variances = cell_variances(
            transform.inverse(places) if transform else places, step, transform
        )
        return classifier.labels(Points(places[None], cells=Cells(variances=variances[None])))

    ties = _ties(classifier)
    if (step or isinstance(classifier, Grouped)) and classifier.gaussian:
        marks = np.append(ties, np.linspace(low, high, _PROBES))
        ties = _sought_ties(classifier.mixture, labels_at, marks, low, high)
    edges = np.unique([low, *ties[(low < ties) & (ties < high)], high])
    segments = segments_of(classifier.mixture, outcome.naming)
    winners = segment_numbers(segments)[labels_at((edges[1:] + edges[:-1]) / 2)]
    changes = np.flatnonzero(winners[1:] != winners[:-1])
    places = np.array([low, *edges[changes + 1], high])
    values = transform.inverse(places) if transform else places
    gaps = np.diff(values)
    found = []
    for at, change in enumerate(changes, 1):
        below, above = segments[winners[change]], segments[winners[change + 1]]
        text = located(values[at], min(gaps[at - 1], gaps[at]))
        found.append(CutOff(float(values[at]), float(places[at]), below, above, text))
    return found


def _ties(classifier: Classifier) -> Floats:
    """Where any two groups cost the same. Each cost is curvature × (x − mean)² + least."""
    mixture = classifier.mixture
    live = ~mixture.empty if classifier.gaussian else np.ones(mixture.clusters, bool)
    means, variances = mixture.means[live, 0], mixture.vars[live, 0, 0]
    curvatures, least = np.ones(len(means)), np.zeros(len(means))
    if classifier.gaussian:
        curvatures = 1 / (2 * variances)
        least = np.log(2 * np.pi * variances) / 2 - np.log(mixture.shares[live])
    if classifier.gaussian and mixture.noise and mixture.noise.prior:
        means, curvatures = np.append(means, means[0]), np.append(curvatures, 0.0)
        least = np.append(least, np.log(mixture.noise.sides[0] / mixture.noise.prior))
    one, other = np.triu_indices(len(means), 1)
    apart = means[other] - means[one]
    with np.errstate(all="ignore"):  # a pair that never ties gives no finite root
        # a t² + 2 b t + c = 0, with t measured from the first mean.
        a, b = curvatures[one] - curvatures[other], curvatures[other] * apart
        c = least[one] - least[other] - b * apart
        # This form of the roots stays exact as the variances become equal.
        q = -(b + np.copysign(np.sqrt(b * b - a * c), b))
        return np.concatenate([means[one] + q / a, means[one] + c / q])


def _sought_ties(
    mixture: Mixture,
    labels_at: Callable[[Floats], Integers],
    marks: Floats,
    low: float,
    high: float,
) -> Floats:
    """Sums of Gaussians cross where no formula says, so each change of label is closed in on."""
    around = mixture.means + np.sqrt(mixture.vars[:, 0]) * np.linspace(-6, 6, 49)
    probes = np.unique(np.append(marks, around))
    probes = probes[(low <= probes) & (probes <= high)]
    labels = labels_at(probes)
    changes = np.flatnonzero(labels[1:] != labels[:-1])
    left, right = probes[changes], probes[changes + 1]
    for _ in range(_HALVINGS):
        middle = (left + right) / 2
        same = labels_at(middle) == labels[changes]
        left, right = np.where(same, middle, left), np.where(same, right, middle)
    return right


def cut_off_grid(found: Sequence[CutOff], style: Style) -> Grid:
    def cell(row: int, at: int) -> Cell:
        cut = found[row]
        return (
            (cut.below, cut.above)[at].cell(style) if at < 2 else Cell(cut.text, exact(cut.value))
        )

    headings = ("Below", "Above", "Cut-off")
    return Grid(len(found), 3, headings.__getitem__, cell, worded=2, widths_key=tuple(found))
