"""Points with their names, their known classes and what was left out on the way."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from propcache.api import cached_property

from ...core.arrays import Integers
from ...core.errors import InputError
from ...core.limits import MAX_CLUSTERS
from ..model.cluster_names import ClusterNames
from ..model.mixture import Mixture
from .pixel_grid import PixelGrid
from .pixels import Pixels
from .points import Points
from .scales import rescaled
from .transforms import Transform, first_step, remedy_for_skew

# Values that mean “missing”, each with its column, or with None for every column.
MissingCodes = tuple[tuple[str | None, float], ...]


_TELLING = 0.1  # of a column's variance in rank, beyond what chance gives


@dataclass(frozen=True, eq=False)
class Classes:
    """Known classes. `codes` indexes `names` for each point; −1 means no label."""

    column: str
    names: tuple[str, ...]
    codes: Integers


@dataclass(frozen=True)
class Treatment:
    """How columns are taken: on which scales, whether as intervals, and which as unrelated."""

    transforms: dict[str, Transform] = field(default_factory=dict)
    rounding: bool = False
    unrelated: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Dataset:
    """`warnings` tell of data that could not be used, `notes` of ordinary choices made."""

    name: str
    columns: tuple[str, ...]
    points: Points
    classes: Classes | None = None
    rows_skipped: int = 0
    # Where the fitted columns stood among those chosen, if constant ones were dropped.
    kept: tuple[bool, ...] = ()
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    file: str | None = None  # its path, or the name of an example
    read_options: dict[str, Any] = field(default_factory=dict)
    transforms: dict[str, Transform] = field(default_factory=dict)
    weights_column: str | None = None
    place: Callable[[int], str] = lambda point: f"row {point + 1}"  # for a message
    pixels: Pixels | None = None
    truth: Mixture | None = None  # what drew the known classes, in their order
    missing_codes: MissingCodes = ()
    input_columns: int | None = None  # of a table without names, if it was not fitted as it stood
    # The fitted categorical columns with their levels, in the order of the points' codes.
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    rounding_steps: dict[str, float] = field(default_factory=dict)  # of cells taken as intervals
    ratings: dict[str, tuple[str, ...]] = field(default_factory=dict)  # their words, low to high
    compensated: bool | None = None  # of a cytometer's events
    treatment: Treatment = field(default_factory=Treatment)
    own_units: Points | None = None  # the points before any treatment
    column_notes: tuple[str, ...] = ()  # those of the notes that only give columns' roles
    grid: PixelGrid | None = None  # if each row is a small picture

    @property
    def untreated(self) -> "Dataset":
        """Itself is not cached, as that cycle would keep a closed window's data alive."""
        return self if self.treatment == Treatment() else self._without_treatment

    @cached_property
    def _without_treatment(self) -> "Dataset":
        return self.treated(Treatment())

    def treated(self, treatment: Treatment) -> "Dataset":
        if treatment == self.treatment:
            return self
        own, scales = (
            self.own_units or self.points,
            tuple(map(treatment.transforms.get, self.columns)),
        )
        steps = own.rounding_steps if treatment.rounding else np.zeros(own.dimensions)
        apart = tuple(map(self.fitted_columns.index, treatment.unrelated))
        return replace(
            self,
            points=rescaled(own, scales, steps, apart),
            own_units=own,
            treatment=treatment,
            transforms=treatment.transforms,
            rounding_steps={n: h for n, h in zip(self.columns, steps.tolist(), strict=True) if h},
            pixels=self.pixels and replace(self.pixels, transforms=scales),
            truth=self.truth if treatment.transforms == self.transforms else None,
        )

    @property
    def scale_names(self) -> tuple[str, ...]:
        """The columns as they are fitted, such as log(income)."""
        return scale_names(self.columns, self.transforms)

    @property
    def fitted_columns(self) -> tuple[str, ...]:
        """The numeric columns, then the categorical ones."""
        return (*self.columns, *self.categories)

    @property
    def unrelated_columns(self) -> tuple[str, ...]:
        """Fitted, but alike in every cluster."""
        return tuple(self.fitted_columns[at] for at in self.points.cells.unrelated)

    @property
    def held_classes(self) -> Classes | None:
        """The known classes, if their rows stay in them."""
        return self.classes if self.points.cells.classes else None

    def naming(self, given: ClusterNames, mixture: Mixture) -> ClusterNames:
        """A cluster that the user has not named takes the name of the class held in it."""
        if classes := self.held_classes:
            for k, code in np.argwhere(mixture.held).tolist():
                given = given if given.name(k) else given.named(k, classes.names[code])
        return given

    @property
    def few_classes(self) -> Classes | None:
        """The known classes, if there are few enough to stand beside the clusters."""
        return self.classes if self.classes and len(self.classes.names) <= MAX_CLUSTERS else None

    @property
    def pictured(self) -> bool:
        """Whether it is a picture, or has one in each row."""
        return bool(self.pixels or self.grid)

    def as_picture(self) -> Pixels:
        if not self.pixels:
            raise InputError(f"{self.name} is not a picture. Open a PNG or JPEG file.")
        return self.pixels

    @cached_property
    def sqrt_steps(self) -> dict[str, float]:
        """The `first_step` of each column under a square root, in its own units."""
        values, gaps = self.points.values, self.points.gaps
        roots = {
            name: first_step(values[at] if gaps is None else values[at, ~gaps[at]])
            for at, name in enumerate(self.columns)
            if self.transforms.get(name) == Transform("sqrt")
        }
        return {name: float(f"{root**2:.15g}") for name, root in roots.items()}  # as it was written

    @cached_property
    def classes_differ(self) -> bool:
        """Whether the class says anything of some column's level or spread. If not, as with a
        column of the respondents' sex, its number of values is no guess at K."""
        if not self.classes or self.held_classes:
            return bool(self.classes)
        rows = self.points.spread_rows(5000)
        rows = rows[self.classes.codes[rows] >= 0]
        codes, shares = self.classes.codes[rows], [0.0]
        counts = np.bincount(codes)
        figures, cells = [], self.points.cells
        for values in self.points.values[:, rows] if rows.size else ():
            ranks = np.searchsorted(np.sort(values), values) / len(rows)
            figures += [ranks, np.abs(ranks - ranks.mean())]
        if cells.codes is not None and rows.size:
            columns = zip(cells.codes[:, rows], cells.levels, strict=True)
            figures += [column == code for column, count in columns for code in range(count)]
        for figure in figures:
            centred = figure - figure.mean()
            between = (np.bincount(codes, centred) ** 2 / counts.clip(min=1)).sum()
            shares.append(between / (centred @ centred or 1))
        return bool(max(shares) > _TELLING + np.count_nonzero(counts) / max(1, len(rows)))

    @cached_property
    def skewed(self) -> dict[str, Transform]:
        """The columns that call for a transform."""
        if self.pixels or not self.points.values.size:
            return {}
        points, found = self.points.inliers, {}
        rows, least = points.spread_rows(2000), self.points.bounds[0]
        for at, name in enumerate(self.columns):
            if name not in self.transforms:
                found[name] = remedy_for_skew(np.append(points.values[at, rows], least[at]))
        return {name: transform for name, transform in found.items() if transform}


def scale_names(columns: Sequence[str], transforms: Mapping[str, Transform]) -> tuple[str, ...]:
    return tuple(transforms[c].label(c) if c in transforms else c for c in columns)
