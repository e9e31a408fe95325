"""With one column, the values at which one segment gives way to the next."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from propcache.api import cached_property

from ..charts.base.grid import Cell, Grid
from ..charts.base.style import Style
from ..core.arrays import Floats, Integers
from ..core.errors import InputError
from ..core.progress import checkpoint
from ..engine.data.cells import Cells
from ..engine.data.dataset import Dataset
from ..engine.data.points import Points
from ..engine.data.scales import cell_variances
from ..engine.fit.classifier import Classifier
from ..engine.fit.grouping import Grouped, grouped
from ..engine.model.mixture import Mixture
from ..engine.results.bootstrap import Refits, refitted
from ..engine.results.result import Outcome
from .cells import exact, rounded
from .segments import Segment, segment_numbers, segments_of
from .trust import LEVEL

SURE = 0.9  # the responsibility at which a grey zone ends
_PROBES, _HALVINGS, _REFIT_HALVINGS = 2001, 60, 12
_SAMPLE = 20_000  # rows
_UNKNOWN = math.nan, math.nan


@dataclass(frozen=True)
class CutOff:
    """`place` is on the scale that was fitted, and the other figures in the data's own units.

    No segment is `SURE` within the `grey` zone. Both it and the `interval` stop at the data's ends.
    """

    value: float
    place: float
    below: Segment
    above: Segment
    text: str
    grey: tuple[float, float] = _UNKNOWN
    interval: tuple[float, float] = _UNKNOWN


def has_cut_offs(dataset: Dataset) -> bool:
    return dataset.points.dimensions == 1 and not dataset.categories


def cut_offs(outcome: Outcome, refits: Refits | None = None) -> list[CutOff]:
    """Those within the range of the data, in rising order. There are none in several columns.

    A wide cluster may lie on both sides of a narrow one, and so may the noise.
    """
    if not has_cut_offs(outcome.dataset):
        return []
    classifier = outcome.model().grouped
    segments = segments_of(classifier.mixture, outcome.naming)
    column = _Column(outcome.dataset, segment_numbers(segments))
    edges, winners = column.stretches(classifier, _HALVINGS)
    values = column.values(edges)
    gaps, greys = np.diff(values), column.values(column.grey_zones(classifier, edges[1:-1]))
    room = np.minimum(gaps[:-1], gaps[1:])
    spreads = np.where(np.ptp(greys, axis=1) > 0, np.fmin(room, np.ptp(greys, axis=1)), room / 10)
    ends = np.full(greys.shape, np.nan)
    if refits and len(greys):
        ends = column.values(_intervals(outcome, column, refits, edges[1:-1], winners))
    return [
        CutOff(
            float(values[at + 1]),
            float(edges[at + 1]),
            segments[winners[at]],
            segments[winners[at + 1]],
            column.text(values[at + 1], spreads[at]),
            tuple(greys[at].tolist()),
            tuple(ends[at].tolist()),
        )
        for at in range(len(greys))
    ]


def cut_off_frame(outcome: Outcome, resamples: int | None) -> Any:
    import pandas as pd

    if not has_cut_offs(outcome.dataset):
        raise InputError("Cut-offs need a fit of one numeric column alone. Choose it as `columns`.")
    found = cut_offs(outcome, refitted(outcome, resamples) if resamples else None)
    rows = [(c.value, *c.interval, *c.grey, c.below.title, c.above.title) for c in found]
    return pd.DataFrame(
        rows, columns=["value", "low", "high", "grey_low", "grey_high", "below", "above"]
    )


class _Column:
    """The one fitted column, along which models are read. `numbers` are the groups' segments."""

    def __init__(self, dataset: Dataset, numbers: Integers) -> None:
        self.low, self.high = np.ravel(dataset.points.bounds)
        self._points = dataset.points
        self._transform = dataset.transforms.get(dataset.columns[0])
        self._step, self._numbers = dataset.rounding_steps.get(dataset.columns[0]), numbers

    def values(self, places: Floats) -> Floats:
        return self._transform.inverse(places) if self._transform else places

    @cached_property
    def _cells(self) -> Floats:
        return self.values(self._points.known(self._points.spread_rows(_SAMPLE))[0])

    def text(self, value: float, spread: float) -> str:
        """Further digits would depend on where EM stopped, and so on its start. They are shown
        only to say which side the rows with that very value are on."""
        cells = self._cells
        for finer in (1, 10, 100):
            text = rounded(value, spread / finer)
            shown = float(text.replace(",", "").replace("−", "-"))
            if not (np.abs(cells - shown) < 1e-6 * spread).any():
                break
        return text

    def stretches(self, classifier: Classifier, halvings: int) -> tuple[Floats, Integers]:
        """Their edges, from one end of the data to the other, and the segment that wins each."""

        def labels_at(places: Floats) -> Integers:
            return classifier.labels(self._rows(places))

        ties, low, high = _ties(classifier), self.low, self.high
        if (self._step or isinstance(classifier, Grouped)) and classifier.gaussian:
            ties = _changes(labels_at, self._probes(classifier.mixture, ties), halvings)
        edges = np.unique([low, *ties[(low < ties) & (ties < high)], high])
        winners = self._numbers[labels_at((edges[1:] + edges[:-1]) / 2)]
        firsts = np.flatnonzero(np.diff(winners.astype(int), prepend=-1))
        return np.append(edges[firsts], high), winners[firsts]

    def grey_zones(self, classifier: Classifier, places: Floats) -> Floats:
        """The two ends around each cut-off. K-means has no probabilities, and so none."""
        if not classifier.gaussian or not places.size:
            return np.full((len(places), 2), np.nan)
        soft = replace(classifier, soft=True)

        def sure_at(probes: Floats) -> Integers:
            return np.asarray(
                soft.attribute(self._rows(probes)).responsibilities.max(axis=0) >= SURE
            )

        changes = _changes(sure_at, self._probes(classifier.mixture, places), _HALVINGS)
        edges, after = np.array([self.low, *changes, self.high]), changes.searchsorted(places)
        return np.column_stack([edges[after], edges[after + 1]])

    def _rows(self, places: Floats) -> Points:
        """As rows with these values would be judged."""
        if not self._step:
            return Points(places[None])
        variances = cell_variances(self.values(places), self._step, self._transform)
        return Points(places[None], cells=Cells(variances=variances[None]))

    def _probes(self, mixture: Mixture, marks: Floats) -> Floats:
        around = mixture.means + np.sqrt(mixture.vars[:, 0]) * np.linspace(-6, 6, 49)
        even = np.linspace(self.low, self.high, _PROBES)
        probes = np.unique(np.concatenate([marks, even, around.ravel()]))
        return np.asarray(probes[(self.low <= probes) & (probes <= self.high)])


def _intervals(
    outcome: Outcome, column: _Column, refits: Refits, places: Floats, winners: Integers
) -> Floats:
    """Each cut-off is followed to the nearest of a refit that has the same sides, or else one.

    Where there is none, it has moved out of the data, away from the side that has won.
    """
    fit, found = outcome.run.mixture_at(outcome.iteration), []
    for shares, means, variances in zip(refits.shares, refits.means, refits.variances, strict=True):
        checkpoint()
        priors = shares[: fit.clusters]
        mixture = fit.replace(
            means=means.copy(),
            vars=variances[:, :, None].copy(),
            priors=priors / priors.sum(),
            noise=fit.noise and replace(fit.noise, prior=float(shares[-1])),
        )
        classifier = grouped(outcome.run.problem.classifier(mixture), outcome.naming)
        edges, theirs = column.stretches(classifier, _REFIT_HALVINGS)
        moved = []
        for place, below, above in zip(places, winners[:-1], winners[1:], strict=True):
            sides = (theirs[:-1] == below).astype(int) + (theirs[1:] == above)
            if sides.any():
                likely = edges[1:-1][sides == sides.max()]
                moved.append(likely[np.abs(likely - place).argmin()])
            else:
                won = theirs[edges[1:-1].searchsorted(place)]
                upwards = won == below or (won != above and 2 * place > column.low + column.high)
                moved.append(column.high if upwards else column.low)
        found.append(moved)
    return np.asarray(np.quantile(found, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0).T)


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


def _changes(labels_at: Callable[[Floats], Integers], probes: Floats, halvings: int) -> Floats:
    """Sums of Gaussians cross where no formula says, so each change of label is closed in on."""
    labels = labels_at(probes)
    changes = np.flatnonzero(labels[1:] != labels[:-1])
    left, right = probes[changes], probes[changes + 1]
    for _ in range(halvings):
        middle = (left + right) / 2
        same = labels_at(middle) == labels[changes]
        left, right = np.where(same, middle, left), np.where(same, right, middle)
    return right


def cut_off_caption(found: Sequence[CutOff]) -> str:
    grey = any(not math.isnan(cut.grey[0]) for cut in found)
    zone = f" In the grey zone, no cluster reaches {SURE:.0%}."
    return f"Where one cluster gives way to the next.{zone * grey}"


def cut_off_grid(found: Sequence[CutOff], style: Style) -> Grid:
    """It leaves out the intervals or the grey zones if there are none."""
    spans = {
        f"{LEVEL:.0%} interval": [cut.interval for cut in found],
        "Grey zone": [cut.grey for cut in found],
    }
    headings = ["Below", "Above", "Cut-off"]
    headings += [name for name, ends in spans.items() if not np.isnan(ends).all()]

    def cell(row: int, at: int) -> Cell:
        cut = found[row]
        if at < 2:
            return (cut.below, cut.above)[at].cell(style)
        if at == 2:
            return Cell(cut.text, exact(cut.value))
        low, high = spans[headings[at]][row]
        text = f"{rounded(low, high - low)} to {rounded(high, high - low)}"
        return Cell(text, f"{exact(low)} to {exact(high)}")

    rows = len(found)
    return Grid(rows, len(headings), headings.__getitem__, cell, worded=2, widths_key=tuple(found))
