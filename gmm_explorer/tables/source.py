"""From a table to the points that are fitted, with an account of all that was left out."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from propcache.api import cached_property

from ..core.arrays import Floats, Integers, Mask
from ..core.errors import InputError
from ..engine.data.dataset import Dataset, MissingCodes, Treatment
from ..engine.data.pixel_grid import PixelGrid
from ..engine.data.pixels import Pixels
from .account import Account, why_skipped
from .choice import choose, is_label_by_chance, is_offered
from .classes import known_classes
from .few_points import few_points_dataset
from .missing_codes import blanked, checked_codes, codes_of, guess_codes, without_codes
from .numbers import named_transforms, points_of, row_weights
from .ratings import known_ratings, rated, ratings_in_force, with_ratings
from .roles import Role, guess_label, guess_roles, holds_numbers
from .row_set import RowSet
from .spec import NO_LABELS, NO_WEIGHTS, DataSpec
from .table import Table
from .totals import find_totals
from .usable import cells_of, usable


@dataclass(frozen=True, eq=False)
class Source:
    """A table and the data set made from it. `used` marks the table's rows that are points."""

    table: Table
    spec: DataSpec
    dataset: Dataset
    used: Mask
    roles: list[Role]

    def numbers(self, position: int) -> Floats:
        """A column's numbers in every row of the table, with NaN for its missing codes."""
        name = self.table.names[position]
        column = blanked(
            self.table.columns[position], codes_of(name, self.spec.missing_codes or ())
        )
        steps = dict(self.spec.ratings).get(name)
        return (rated(column, steps)[0] if steps else column).numbers

    @property
    def fitted_names(self) -> tuple[str, ...]:
        return (*self.dataset.columns, *self.dataset.categories)

    @cached_property
    def unfitted_categories(self) -> tuple[str, ...]:
        """Those that only describe the clusters. A label that could as well be any of the others
        is one of them."""
        table, label = self.table, self.spec.label_column
        taken = {*self.fitted_names, self.spec.weights_column}
        found = {
            name: at
            for at, name in enumerate(table.names)
            if name not in taken and is_offered(table, at, self.roles[at])
        }
        if label in found:
            guessed = len(found) > 1 and found[label] == guess_label(table, self.roles)
            if table.bundled or not (
                guessed and is_label_by_chance(table, found[label], self.spec)
            ):
                del found[label]
        return tuple(found)

    @cached_property
    def partly_labelled(self) -> bool:
        """Whether some rows have a known class, and others none."""
        classes = self.dataset.few_classes
        return bool(classes and classes.codes.min(initial=0) < 0 <= classes.codes.max(initial=-1))

    def treated_as(self, dataset: Dataset) -> "Source":
        """With this form of its dataset, such as Find clusters chose."""
        if dataset is self.dataset:
            return self
        treatment = dataset.treatment
        spec = replace(
            self.spec,
            transforms=tuple((name, str(how)) for name, how in treatment.transforms.items()),
            rounding="use" if treatment.rounding else "ignore",
            unrelated=treatment.unrelated,
        )
        return replace(self, spec=spec, dataset=dataset)

    def why_skipped(self, row: int) -> str:
        return why_skipped(self.table, self.spec, self.fitted_names, row)

    def sharing_points(self, others: Iterable["Source"]) -> "Source":
        """On the very points of another source that has the same, so that their runs compare."""
        for other in others:
            same = other.table is self.table and other.fitted_names == self.fitted_names
            if same and np.array_equal(other.used, self.used):
                if other.spec == self.spec:
                    return other
                if self._has_values_of(other):
                    return replace(self, dataset=replace(self.dataset, points=other.dataset.points))
        return self

    def _has_values_of(self, other: "Source") -> bool:
        if self.spec.weights_column != other.spec.weights_column:
            return False
        own, others = self.dataset.points.cells, other.dataset.points.cells
        if not all(map(np.array_equal, vars(own).values(), vars(others).values())):
            return False
        if self.spec.transforms != other.spec.transforms:
            return False
        if not np.array_equal(self.dataset.points.gaps, other.dataset.points.gaps):  # type: ignore[arg-type]
            return False
        mine, theirs = self.dataset.points.values, other.dataset.points.values
        pairs = zip(mine, theirs, strict=True)
        return all(np.array_equal(one, another, equal_nan=True) for one, another in pairs)

    @cached_property
    def rows(self) -> Integers:
        """Each point's row in the table."""
        return np.flatnonzero(self.used)

    def row_set(self, points: Mask) -> RowSet | None:
        mask = np.zeros_like(self.used)
        mask[self.used] = points
        return RowSet.of(mask)


def select(given: Table, spec: DataSpec | None = None) -> Source:
    """Makes every choice that the spec leaves open, and takes the points."""
    spec = spec or DataSpec()
    if few := few_points_dataset(given, spec):
        spec = replace(
            spec, excluded=(), missing_codes=(), left_out=None, categories=(), guess_ratings=False
        )
        every = np.ones(given.row_count, bool)
        return Source(given, spec, few, every, [Role.MEASUREMENT] * len(given.names))
    totals = rows_of_totals(given, spec)
    codes = codes_in_force(given, spec, totals)
    table = without_codes(given, codes)
    ratings = known_ratings(table, spec, totals)
    table = with_ratings(table, ratings_in_force(table, spec, ratings), totals)
    roles = guess_roles(table, totals)
    choice = choose(table, spec, roles)
    chosen, label, weighting = choice.numbers, choice.label, choice.weights
    weights = None if weighting is None else row_weights(table, weighting)
    transforms = named_transforms(table, spec.transforms)
    columns = tuple(table.names[position] for position in chosen)
    if idle := transforms.keys() - set(columns):
        state = "a category" if table.position(min(idle)) in choice.categories else "not fitted"
        raise InputError(f"Column “{min(idle)}” has a transform, but is {state}.")
    sound = _sound_rows(table, totals, weights, spec.left_out)
    fitted, levels, used = usable(table, choice, sound, roles, spec.missing)
    for position in {*chosen, *choice.categories} - {*fitted, *map(table.position, levels)}:
        roles[position] = Role.CONSTANT
    names = tuple(table.names[position] for position in fitted)
    classes = None
    if label is not None:
        # A column that only we took for the classes must not stop the fit.
        with suppress(*([InputError] if spec.label_column is None else [])):
            classes = known_classes(table, label, used)
    unweighted = NO_WEIGHTS if table.weights_column else None
    alike = [table.names[table.position(name)] for name in spec.unrelated]
    # What cannot be fitted at all, such as free text, parts no clusters either.
    taken = (*chosen, *choice.categories, weighting, *([label] if spec.label_column else []))
    passed_over = [n for n in alike if spec.columns is None and table.position(n) not in taken]
    made = replace(
        spec,
        columns=columns,
        label_column=classes.column if classes else NO_LABELS,
        excluded=tuple(totals),
        missing_codes=codes,
        transforms=tuple((name, str(transform)) for name, transform in transforms.items()),
        weights_column=unweighted if weighting is None else table.names[weighting],
        categories=tuple(table.names[position] for position in choice.categories),
        unrelated=tuple(name for name in alike if name not in passed_over),
        ratings=tuple(ratings.items()),
        guess_ratings=False,
    )
    cells = cells_of(made, names, levels, classes)
    points = points_of(table, fitted, used, transforms, weights, replace(cells, unrelated=()))
    account = Account(given, made)
    account.of_columns(spec, roles, (*names, *levels))
    account.of_gaps(table, fitted, levels, used)
    account.of_readings(names)
    account.of_kinds(names, levels, points.cells.limits)
    account.of_rows((*names, *levels), used)
    if classes and spec.label_column is None:
        account.of_guessed_classes(classes.column)
    as_it_stands = (*names, *levels) == table.own_names
    grid = PixelGrid.among(table.names)
    dataset = Dataset(
        table.name,
        names,
        points,
        classes,
        len(used) - int(np.count_nonzero(used)),
        tuple(position in fitted for position in chosen),
        tuple(account.warnings),
        tuple(account.notes),
        table.origin,
        table.options.chosen(),
        {},
        made.weights_column or None,
        partial(_place, given.line_word, given.lines, used),
        None if levels else _pixels(table, fitted),
        missing_codes=codes,
        compensated=table.compensated,
        input_columns=len(table.own_names) if table.nameless and not as_it_stands else None,
        categories={name: own.names for name, own in levels.items()},
        ratings={name: ratings[name] for name in names if name in ratings},
        column_notes=tuple(account.column_notes),
        grid=grid if grid and not grid.places.keys().isdisjoint((*names, *levels)) else None,
    )
    scales = {name: transforms[name] for name in names if name in transforms}
    unrelated = tuple(dataset.fitted_columns[at] for at in sorted(cells.unrelated))
    dataset = dataset.treated(Treatment(scales, spec.rounding == "use", unrelated))
    if table.truth and classes and not levels and label == len(table.truth.columns):
        dataset = replace(dataset, truth=table.truth.on(names, transforms, classes.names))
    return Source(given, made, dataset, used, roles)


def codes_in_force(table: Table, spec: DataSpec, totals: list[int]) -> MissingCodes:
    if spec.missing_codes is not None:
        return checked_codes(table, spec.missing_codes)
    return () if table.all_measurements else guess_codes(table, totals)


def rows_of_totals(table: Table, spec: DataSpec) -> list[int]:
    in_memory = table.path is None and table.original is None
    if spec.excluded is not None or in_memory or table.bundled or table.picture is not None:
        return list(spec.excluded or ())
    return find_totals(table, [column for column in table.columns if holds_numbers(column)])


def _sound_rows(
    table: Table, totals: list[int], weights: Floats | None, left_out: RowSet | None
) -> Mask:
    sound = ~left_out.mask if left_out else np.ones(table.row_count, bool)
    if not sound.any() and left_out:
        raise InputError("That would exclude every row.")
    sound[[*table.faults, *totals]] = False
    return sound if weights is None else sound & (weights > 0)


def _pixels(table: Table, fitted: list[int]) -> Pixels | None:
    if table.picture is None or max(fitted) >= table.picture.shape[2]:
        return None
    return Pixels(table.picture, tuple(fitted), (None,) * len(fitted))


def _place(word: str, lines: Integers | range, used: Mask, point: int) -> str:
    return f"{word} {lines[np.flatnonzero(used)[point]]}"
