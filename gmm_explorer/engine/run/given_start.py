"""The user's own start, and how it is laid onto the columns being fitted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...core.arrays import Floats, as_floats
from ...core.column_names import find_name, tidy, unnamed
from ...core.errors import InputError
from ...core.wording import counted, listing
from ..data.dataset import Dataset
from ..model.blocks import Categorical
from ..model.category_entries import Levels, levels_in, probabilities_in
from ..model.mixture import PARTS, Mixture, Noise
from ..model.schema import ARRAYS, checked_levels, checked_means


@dataclass(frozen=True, eq=False)
class GivenStart:
    """Missing vars and probabilities are those of the data, missing priors are equal.

    Without the names in `categories`, probabilities go by the order of the data's levels.
    """

    arrays: Mapping[str, Any]
    columns: tuple[str, ...] | None = None
    title: str = "Your own"
    noise: Noise | None = None
    levels: tuple[int, ...] = ()
    categories: Levels = field(default_factory=dict)
    names: tuple[str, ...] = ()

    @classmethod
    def at(
        cls, model: Mixture, columns: tuple[str, ...] | None = None, title: str = "Your own"
    ) -> "GivenStart":
        return cls(model.arrays, columns, title, model.noise, model.levels)

    @classmethod
    def of(cls, entries: Mapping[str, Any], title: str = "Your own") -> "GivenStart":
        """From the keys of a model file."""
        arrays = {name: entries[name] for name in PARTS if entries.get(name) is not None}
        categories = levels_in(entries.get("categories") or {})
        if categories and "probabilities" not in arrays:
            arrays["probabilities"] = probabilities_in(entries["categories"])
        if categories and "means" not in arrays:
            arrays["means"] = np.zeros((len(arrays["probabilities"]), 0))
        if "means" not in arrays:
            raise InputError("it has no “means”")
        names, noise = entries.get("columns"), None
        if entries.get("noise_sides") is not None:
            size = checked_means(arrays["means"]).shape[1]
            noise = Noise.checked(entries.get("noise_prior", 0), entries["noise_sides"], size)
        if noise and "priors" in arrays:
            with np.errstate(over="ignore"):
                arrays["priors"] = as_floats(arrays["priors"], "priors") / (1 - noise.prior)
        columns = None if names is None else tuple(tidy(str(name)) for name in names)
        return cls(arrays, columns, title, noise, tuple(map(len, categories.values())), categories)

    def mixture(self) -> Mixture:
        """Of a start that lacks nothing."""
        return Mixture(**self.arrays, noise=self.noise, levels=self.levels)

    def means_on(self, dataset: Dataset) -> Floats:
        means = as_floats(self.arrays["means"], "means")
        if means.ndim == 1 and len(means) == len(dataset.columns) > 1:
            means = means[None]
        return checked_means(means)

    def on(self, dataset: Dataset, around: Callable[[Floats], Mixture]) -> Mixture:
        """`around` gives some means their default vars and priors."""
        means = self.means_on(dataset)
        order = self._column_order(dataset, means.shape[1])
        arrays, given = around(means[:, order]).arrays, {**self.arrays, "means": None}
        # Collapsed directions are counted in the vars, and so come and go with them.
        counts = given.pop("regularized", None)
        if given.get("vars") is not None:
            arrays["regularized"] = counts
        for array in ARRAYS:
            if (values := given.get(array.name)) is not None:
                arrays[array.name] = array.on_columns(array.check(values, *means.shape), order)
        noise = self.noise and Noise(self.noise.prior, self.noise.sides[order])
        arrays["probabilities"] = self._probabilities_on(dataset, len(means))
        # A model file tells only by its names which cluster holds which class.
        classes = dataset.held_classes.names if dataset.held_classes else ()
        if classes and len(self.names) == len(means) and set(classes) <= set(self.names):
            arrays["held"] = np.eye(len(means))[:, list(map(self.names.index, classes))]
        return Mixture(**arrays, noise=noise, levels=dataset.points.cells.levels)

    def _probabilities_on(self, dataset: Dataset, clusters: int) -> Floats:
        """A column or level that the start does not know gets its share of the data."""
        block, given = dataset.points.blocks.categorical, self.arrays.get("probabilities")
        shares, matched = np.tile(dataset.points.marginals, (clusters, 1)), False
        if given is not None and not self.categories:
            given = as_floats(given, "probabilities")
            if given.shape == shares.shape and self.levels in ((), block.levels):
                return given
        elif given is not None:
            own = Categorical(self.levels)
            parts = own.by_column(checked_levels(as_floats(given, "probabilities"), own))
            targets = zip(dataset.categories.items(), block.by_column(shares), strict=True)
            for (column, levels), target in targets:
                if (at := find_name(column, list(self.categories))) is not None:
                    known = list(self.categories.values())[at]
                    matched |= _lay_levels(parts[at], known, target, levels)
        if not matched and not dataset.columns:
            raise InputError(
                "The start has no probabilities for the levels of the fitted columns "
                f"({listing(dataset.categories)})."
            )
        return shares

    def _column_order(self, dataset: Dataset, dimensions: int) -> list[int]:
        """For each fitted column, its position in the start."""
        if self.columns is not None:
            if len(self.columns) != dimensions:
                raise InputError(
                    f"The start names {counted(len(self.columns), 'column')}, "
                    f"but its means have {dimensions}."
                )
            found = [find_name(name, self.columns) for name in dataset.columns]
            if None not in found:
                return [position for position in found if position is not None]
            if not unnamed(self.columns) and not unnamed(dataset.columns):
                raise InputError(
                    f"The start is for the columns {listing(self.columns)}, "
                    f"but the fitted columns are {listing(dataset.columns)}."
                )
        if dimensions == len(dataset.columns):
            return list(range(dimensions))
        if dimensions == len(dataset.kept):
            return [int(position) for position in np.flatnonzero(dataset.kept)]
        raise InputError(
            f"The start's means have {counted(dimensions, 'value')} each, but the data has "
            f"{counted(len(dataset.columns), 'fitted column')} ({listing(dataset.columns)})."
        )


def _lay_levels(given: Floats, known: Sequence[str], target: Floats, levels: Sequence[str]) -> bool:
    """In place, by name. Whether any level was known."""
    found = {
        code: at for code, name in enumerate(levels) if (at := find_name(name, known)) is not None
    }
    codes, shares = list(found), given[:, list(found.values())]
    if not len(found) == len(known) == len(levels):
        shares = shares + 1e-12
        shares *= target[:, codes].sum(axis=1, keepdims=True) / shares.sum(axis=1, keepdims=True)
    target[:, codes] = shares
    return bool(found)
