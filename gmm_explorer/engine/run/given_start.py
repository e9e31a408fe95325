"""The user's own start, and how it is laid onto the columns being fitted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Floats, as_floats
from ...core.column_names import find_name, tidy, unnamed
from ...core.errors import InputError
from ...core.wording import counted, listing
from ..data.dataset import Dataset
from ..model.mixture import Mixture, Noise
from ..model.schema import ARRAYS, FILED, checked_means


@dataclass(frozen=True, eq=False)
class GivenStart:
    """Missing vars are those of the data, missing priors are equal."""

    arrays: Mapping[str, Any]
    columns: tuple[str, ...] | None = None
    title: str = "Your own"
    noise: Noise | None = None
    levels: tuple[int, ...] = ()

    @classmethod
    def at(
        cls, model: Mixture, columns: tuple[str, ...] | None = None, title: str = "Your own"
    ) -> "GivenStart":
        return cls(model.arrays, columns, title, model.noise, model.levels)

    @classmethod
    def of(cls, entries: Mapping[str, Any], title: str = "Your own") -> "GivenStart":
        """From the keys of a model file."""
        arrays = {name: entries[name] for name in FILED if entries.get(name) is not None}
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
        return cls(arrays, columns, title, noise)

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
        if not self.levels:
            arrays["probabilities"] = np.tile(dataset.points.marginals, (len(means), 1))
        return Mixture(**arrays, noise=noise, levels=self.levels or dataset.points.cells.levels)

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
