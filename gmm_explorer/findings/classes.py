"""The segments beside the known classes that they match."""

from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np

from ..charts.base.grid import Cell, Grid
from ..charts.base.style import Style
from ..charts.runs.parameters import ParameterColumns, scale_titles
from ..charts.text.wording import number, percent, size
from ..engine.data.dataset import Classes
from ..engine.fit import starts
from ..engine.model.category_entries import Levels
from ..engine.model.mixture import Mixture
from ..engine.results.metrics import Agreement, agreement_of, compare
from ..engine.results.result import Outcome
from ..engine.run.config import FitConfig
from .cells import NO_VALUE, exact
from .segments import Segment, are_several, pooling, segment_numbers, segments_of

ESTIMATES = ("fitted", "supervised", "difference")
_WITH_TRUTH = ("fitted", "supervised", "true", "fitted − true")


@dataclass(frozen=True, eq=False)
class KnownClasses:
    """`agreement` and `fitted` go by segment, and `supervised` by class.

    The parameters are those of the model, so a transformed column keeps its fitted scale.
    """

    classes: Classes
    segments: tuple[Segment, ...]
    agreement: Agreement
    fitted: Mixture
    supervised: Mixture
    columns: tuple[str, ...]
    truth: Mixture | None = None
    held: bool = False
    categories: Levels = field(default_factory=dict)

    @classmethod
    def of(cls, outcome: Outcome, supervised: Mixture | None = None) -> "KnownClasses | None":
        """None without classes, or with too many. Give `supervised` if it is already known."""
        dataset, classes = outcome.dataset, outcome.dataset.few_classes
        if not classes:
            return None
        model = outcome.model()
        segments = segments_of(model.mixture, outcome.naming)
        fitted = _merged(model.mixture, segments)
        confusion = compare(dataset.points, model.grouped, classes).confusion
        confusion = confusion @ pooling(segments).astype(confusion.dtype)
        agreement = agreement_of(confusion, fitted.clusters)
        truth = None if dataset.categories else dataset.truth  # which knows only numbers
        supervised = supervised or starts.supervised(FitConfig().problem(dataset.points), classes)
        if held := bool(dataset.held_classes):
            own = segment_numbers(segments)[model.mixture.held.argmax(axis=0)]
            kept = confusion[np.arange(len(own)), own].sum() / confusion.sum()
            agreement = replace(agreement, matches=dict(enumerate(own.tolist())), accuracy=kept)
        elif classes.names[1:] and not are_several(segments):
            agreement = replace(agreement, matches={})  # it would merely be the largest class
        return cls(
            classes,
            segments,
            agreement,
            fitted,
            supervised,
            scale_titles(dataset),
            truth,
            held,
            dataset.categories,
        )

    @property
    def estimates(self) -> tuple[str, ...]:
        return _WITH_TRUTH if self.truth else ESTIMATES

    @property
    def summary(self) -> str:
        accuracy = percent(self.agreement.accuracy, 2)
        if self.held:
            return (
                f"The labels in “{self.classes.column}” were held, so they cannot test the fit. "
                f"Without them, {accuracy} of those rows keep their class"
            )
        column = f"“{self.classes.column}”"
        index = f"adjusted Rand index {self.agreement.adjusted_rand_index:.4f}"
        if self.agreement.matches or are_several(self.segments):
            return f"Against {column}: accuracy {accuracy} · {index}"
        if self.segments[1:]:
            return f"One group and noise, against {column}: {index}"
        return f"One group cannot tell the classes of {column} apart"

    def cluster_of(self, code: int) -> int | None:
        """The first cluster of the segment that matches this class."""
        match = self.agreement.matches.get(code)
        return None if match is None else self.segments[match].groups[0]


def _merged(mixture: Mixture, segments: tuple[Segment, ...]) -> Mixture:
    """Each segment as one cluster, with the prior, mean and covariance of its clusters together."""
    means, vars, priors, levels = [], [], [], []
    for members in (list(segment.groups) for segment in segments if not segment.noise):
        prior = mixture.priors[members].sum()
        shares = mixture.priors[members] / prior if prior else np.eye(len(members))[0]
        mean = shares @ mixture.means[members]
        offsets = mixture.means[members] - mean
        means.append(mean)
        vars.append(np.tensordot(shares, mixture.vars[members], 1) + offsets.T * shares @ offsets)
        priors.append(prior)
        levels.append(shares @ mixture.probabilities[members])
    none = np.zeros(len(priors), np.intp)
    return Mixture.unchecked(
        np.array(means),
        np.array(vars),
        np.array(priors),
        none,
        mixture.noise,
        mixture.levels,
        probabilities=np.array(levels),
    )


def _class_cell(found: KnownClasses, code: int, style: Style) -> Cell:
    cluster = found.cluster_of(code)
    ink = style.theme.faded if cluster is None else style.theme.cluster(cluster)
    return Cell(found.classes.names[code], swatch=ink)


def confusion_grid(found: KnownClasses, style: Style) -> Grid:
    """A row for each class. Segments stand in their classes' order: the matches form a diagonal."""
    counts, matches = found.agreement.confusion, found.agreement.matches
    order = list(dict.fromkeys([*matches.values(), *range(counts.shape[1])]))

    def cell(code: int, at: int) -> Cell:
        if not at:
            return _class_cell(found, code, style)
        count, matched = float(counts[code, order[at - 1]]), matches.get(code) == order[at - 1]
        fill = style.theme.hover if matched else None
        return Cell(size(count) if count else "·", exact(count), fill=fill)

    headings = ["Class", *(found.segments[at].title for at in order)]
    return Grid(len(counts), len(headings), headings.__getitem__, cell)


def _last_digit(*texts: str) -> float:
    """What the finest of them counts in. Equal values can round to either side of it."""
    numbers = (Decimal(text.replace(",", "").replace("−", "-")) for text in texts)
    return min(10.0 ** int(own.as_tuple().exponent) for own in numbers)


def class_grid(found: KnownClasses, style: Style) -> Grid:
    """Each class has a row for each estimate. The last is the fitted one minus the one before."""
    columns, matches = ParameterColumns(found.columns, found.categories), found.agreement.matches
    estimates = found.estimates

    def entry(code: int, estimate: str, position: int) -> tuple[float, str] | None:
        if estimate == "supervised":
            return columns.entry(found.supervised, code, position)
        known = columns.entry(found.truth or found.supervised, code, position)
        if estimate == "true":
            return known
        if code not in matches:
            return None
        fitted = columns.entry(found.fitted, matches[code], position)
        if estimate == "fitted":
            return fitted
        difference = fitted[0] - known[0]
        # What the two texts cannot show is no difference worth reading.
        unseen = fitted[1] == known[1] or abs(difference) < _last_digit(fitted[1], known[1]) / 2
        return difference, "0" if unseen else number(difference, 2, signed=True)

    def cell(row: int, at: int) -> Cell:
        code, kind = divmod(row, len(estimates))
        fill = style.theme.window if kind == len(estimates) - 1 else None
        if not at:
            name = found.classes.names[code]
            return Cell("", name, fill=fill) if kind else _class_cell(found, code, style)
        if at == 1:
            return Cell(estimates[kind], fill=fill)
        if shown := entry(code, estimates[kind], at - 2):
            return Cell(shown[1], exact(shown[0]), fill=fill)
        return Cell(NO_VALUE.text, fill=fill)

    def heading(at: int) -> str:
        return ("Class", "Estimate")[at] if at < 2 else columns.heading(at - 2).replace("\n", ": ")

    rows = len(estimates) * found.supervised.clusters
    return Grid(rows, 2 + len(columns), heading, cell, worded=2, snug=True)
