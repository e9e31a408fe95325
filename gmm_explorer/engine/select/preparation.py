"""A sample of the table as Find clusters sees it: on its scales, and without its bystanders
and derived columns."""

from dataclasses import dataclass, replace

import numpy as np
from propcache.api import cached_property

from ...core.arrays import Floats, Integers, Mask
from ..data.cells import Cells
from ..data.dataset import Dataset, Treatment
from ..data.filling import fill_from_neighbours
from ..data.points import Points
from .candidates import Candidate
from .curved_sheets import curved_sources
from .derived import recodings, sources
from .examined_rows import ExaminedRows
from .few_rows import MOST_ROWS, groups_in_few_rows
from .relations import blocks_of, echoes, related
from .sampling import with_categories
from .stand_ins import lend_variances

_FEW_AXES, _ROWS_AN_AXIS = (8, 12), 5
_LEAST_AXES, _ROWS_A_SPARE_AXIS = 3, 20
_MOST_REPEATS = 3
_FEW_GAPS = 0.05  # of the cells; more stand-ins would make the groups look tighter
_FLAT = 1e-12  # of the first axis' variance; less is rounding error
_MOST_AXES = 32  # for dozens of groups, as K of them may span K − 1 axes


@dataclass(frozen=True, eq=False)
class Prepared:
    """`points` are the table's `rows`. `far` and `apart` are those of the `ExaminedRows`."""

    rows: Integers
    unreduced: Points
    treatment: Treatment
    far: bool
    # Of the columns of `unreduced`, the numeric ones first:
    multimodal: Mask
    gaps: Mask  # where they are filled in
    blocks: Integers  # columns in different blocks do not depend on each other
    apart: float = 0.0
    piled: bool = False  # if some column's pile is read as a tail
    strong_axes: int = 0  # if the groups show only along so few

    @cached_property
    def points(self) -> Points:
        """Along weaker axes, clusters would go by a few odd cells, not by where the rows lie."""
        few = int(np.clip(len(self.rows) / _ROWS_AN_AXIS, *_FEW_AXES))
        return self._on_axes(self.strong_axes or few)

    def leaner(self) -> "Prepared | None":
        """Along fewer axes, as in few rows clusters cannot pay for those that hold only noise."""
        if self.points is self.unreduced:
            return None
        rows, weighted = len(self.rows), self.unreduced.covariance * np.outer(*[self._weights] * 2)
        axes = max(_above_the_noise(weighted, rows), rows // _ROWS_A_SPARE_AXIS, _LEAST_AXES)
        return replace(self, strong_axes=axes) if axes < self.points.dimensions else None

    @cached_property
    def wide(self) -> Points:
        most = min(len(self.rows) // _ROWS_AN_AXIS, _MOST_AXES, self.unreduced.dimensions)
        return self._on_axes(most) if most > self.points.dimensions else self.points

    @property
    def few_complete_rows(self) -> bool:
        """Of numbers alone, which the exact test needs."""
        numbers = self.unreduced.dimensions > 0 and self.unreduced.cells.codes is None
        return numbers and len(self.rows) <= MOST_ROWS and self.gaps.mean() <= _FEW_GAPS

    @cached_property
    def exact_groups(self) -> Candidate | None:
        return groups_in_few_rows(self.points) if self.few_complete_rows else None

    def seen_by(self, fit: Candidate) -> Points:
        return (
            self.points
            if fit.fit.problem.points.dimensions == self.points.dimensions
            else self.wide
        )

    def _on_axes(self, most: int) -> Points:
        whole = self.unreduced.dimensions <= most
        return self.unreduced if whole else reduced(self.unreduced, most, self._weights)

    @cached_property
    def _weights(self) -> Floats:
        """Columns count by their range, so that one with two modes outweighs one with a tail."""
        weights = 1 / np.ptp(self.unreduced.values, axis=1).clip(min=2)  # less only if constant
        return np.asarray(weights / np.sqrt(np.mean(weights**2)))

    def only(self, kept: Mask) -> "Prepared":
        """The search then sees only these columns. The model still has the others."""
        numbers, categories = np.split(kept, [self.unreduced.dimensions])
        return replace(
            self,
            unreduced=_with_columns(self.unreduced, numbers, categories),
            multimodal=self.multimodal[numbers],
            gaps=self.gaps[numbers],
            blocks=self.blocks[kept],
        )

    @cached_property
    def numbers(self) -> "Prepared | None":
        """Without the categories, if there are both kinds of column."""
        size = self.unreduced.dimensions
        return (
            self.only(np.arange(len(self.blocks)) < size) if 0 < size < len(self.blocks) else None
        )

    def having(self, columns: Mask | slice = slice(None)) -> "Prepared":
        """The rows that have a value in one of these columns, and the columns that they have."""
        if (known := self._known[columns].any(axis=0)).all() or not known.any():
            return self
        rows = np.flatnonzero(known)
        points = self.unreduced.take(rows)
        part = replace(self, rows=self.rows[rows], unreduced=points, gaps=self.gaps[:, rows])
        return part.only(np.asarray(part._known.any(axis=1)))

    @property
    def sparse(self) -> Mask:
        """The columns whose stand-ins repeat each value so often that chance clumps look real."""
        known = self._known.sum(axis=1)
        return np.asarray(known < known.max(initial=0) / _MOST_REPEATS)

    @property
    def _known(self) -> Mask:
        """Categories need no stand-ins, so they count as known."""
        return np.pad(
            ~self.gaps, [(0, len(self.unreduced.cells.levels)), (0, 0)], constant_values=1
        )

    @property
    def empty(self) -> bool:
        return not (self.unreduced.dimensions or self.unreduced.cells.levels)


def prepared(dataset: Dataset, sample: ExaminedRows, leaves: tuple[str, ...] = ()) -> Prepared:
    """`leaves` names the parts of the dataset's treatment that are to stay as they are."""
    given, rows, names, raw = dataset.treatment, sample.rows, sample.names, sample.values
    columns, cells = sample.examination.columns, sample.cells
    multimodal = np.array([column.multimodal for column in columns], bool)
    follows = sources(raw, sample.steps, multimodal)
    values = np.array([column.values for column in columns]).reshape(-1, len(rows))
    variances = np.array([column.variances for column in columns]).reshape(values.shape)
    follows |= curved_sources(values, variances, follows.sum(axis=1) == 0, multimodal)
    codes = np.empty((0, len(rows)), np.uint8) if cells.codes is None else cells.codes
    everything = [*names, *dataset.categories]
    kept = np.array([name not in given.unrelated for name in everything])
    derived = np.zeros(len(kept), bool)
    derived[: len(columns)] = follows.any(axis=1) & ~follows[:, ~kept[: len(columns)]].any(axis=1)
    blocks = np.zeros(len(kept), np.intp)
    if "unrelated" not in leaves:
        kept[len(columns) :] &= ~recodings(raw, codes[: len(cells.levels)])
        judged = kept & ~derived
        telling, blocks[judged] = _telling(values, codes, judged, multimodal, follows)
        kept &= telling
    if (gaps := np.isnan(values)).any():
        fill_from_neighbours(values, gaps)
        lend_variances(values, variances, gaps)
    numbers, categories = np.split(kept & ~derived, [len(columns)])
    cells = Cells(cells.codes, cells.levels, cells.classes, variances)
    points = _with_columns(Points(values, cells=cells), numbers, categories)
    transforms = {
        name: how
        for name, how, own in zip(names, sample.examination.transforms, kept, strict=False)
        if how and (own or name in given.transforms)
    }
    chosen = {name for name, own in zip(everything, kept, strict=True) if own}
    treatment = Treatment(
        {name: transforms[name] for name in dataset.columns if name in transforms},
        given.rounding if "rounding" in leaves else bool(sample.steps.any()),
        tuple(name for name in dataset.fitted_columns if name not in chosen),
    )
    facts = multimodal[numbers], gaps[numbers], blocks[kept & ~derived]
    piled = sample.examination.piled
    return _without_echoes(
        Prepared(rows, points, treatment, sample.far, *facts, sample.apart, piled)
    )


def _without_echoes(data: Prepared) -> Prepared:
    """Beside one or two other columns, a close pair is what shows the classes."""
    points = data.unreduced
    if points.cells.codes is None or len(points.cells.levels) < 2:
        return data
    found = echoes(points.values, points.cells.codes[: len(points.cells.levels)])
    others = np.bincount(data.blocks)[data.blocks] - 2  # in the pair's block
    found = np.pad(found, (points.dimensions, 0)) & ((others == 0) | (others > 2))
    return data.only(~found) if found.any() else data


def _with_columns(points: Points, numbers: Mask, categories: Mask) -> Points:
    variances = points.cells.variances
    variances = None if variances is None or not variances[numbers].any() else variances[numbers]
    part = Points(points.values[numbers], cells=replace(points.cells, variances=variances))
    return with_categories(part, np.flatnonzero(categories))


def _telling(
    values: Floats, codes: Integers, judged: Mask, multimodal: Mask, follows: Mask
) -> tuple[Mask, Integers]:
    """The columns that may carry groups, and the block of each that is `judged`. Derived ones are
    not, but go by their sources."""
    size, count, telling = len(values), judged.sum(), np.zeros(len(judged), bool)
    categories = np.r_[judged[size:], np.ones(len(codes) + size - len(judged), bool)]  # and classes
    links = related(values[judged[:size]], codes[categories])
    telling[judged] = links[:count].any(axis=1)
    telling[:size] |= multimodal
    for _ in range(2):  # a source may itself be derived
        telling[:size] |= follows @ telling[:size] & ~judged[:size]
    return telling, blocks_of(links)[:count]


def _above_the_noise(covariance: Floats, rows: int) -> int:
    """How many of its principal axes are signal (Gavish and Donoho 2014)."""
    spreads = np.linalg.eigvalsh(covariance)
    rank, larger = sorted((rows - 1, len(spreads)))
    factor = np.polyval([0.56, -0.95, 1.82, 1.43], rank / larger)
    return int((spreads > factor**2 * np.median(spreads[-rank:])).sum())


def reduced(points: Points, most: int, weights: Floats | float = 1.0) -> Points:
    """With the first principal components in place of the numeric columns."""
    spreads, axes = np.linalg.eigh(points.covariance * np.outer(weights, weights))
    most = min(most, int((spreads >= _FLAT * spreads[-1]).sum()))
    axes, cells = axes[:, : -most - 1 : -1].T * weights, points.cells
    values = axes @ points.values
    values *= np.sign((values**3).sum(axis=1, keepdims=True) + 1e-300)
    variances = None if cells.variances is None else axes**2 @ cells.variances
    return Points(values.round(9), cells=replace(cells, variances=variances))
