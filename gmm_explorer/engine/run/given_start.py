"""The user's own start, and how it is laid onto the columns being fitted."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...core.arrays import Floats, as_floats
from ...core.column_names import find_name, unnamed
from ...core.errors import InputError
from ...core.wording import counted, listing
from ..data.dataset import Dataset
from ..model.mixture import Mixture, Noise, checked_means, checked_vars


@dataclass(frozen=True, eq=False)
class GivenStart:
    """Missing vars are those of the data, missing priors are equal."""

    means: ArrayLike
    vars: ArrayLike | None = None
    priors: ArrayLike | None = None
    columns: tuple[str, ...] | None = None
    title: str = "Your own"
    regularized: ArrayLike | None = None
    noise: Noise | None = None

    @classmethod
    def at(
        cls, model: Mixture, columns: tuple[str, ...] | None = None, title: str = "Your own"
    ) -> "GivenStart":
        return cls(
            model.means, model.vars, model.priors, columns, title, model.regularized, model.noise
        )

    def means_on(self, dataset: Dataset) -> Floats:
        means = as_floats(self.means, "means")
        if means.ndim == 1 and len(means) == len(dataset.columns) > 1:
            means = means[None]
        return checked_means(means)

    def on(self, dataset: Dataset, around: Callable[[Floats], Mixture]) -> Mixture:
        """`around` gives some means their default vars and priors."""
        means = self.means_on(dataset)
        order = self._column_order(dataset, means.shape[1])
        defaults = around(means[:, order])
        priors = defaults.priors if self.priors is None else self.priors
        noise = self.noise and Noise(self.noise.prior, self.noise.sides[order])
        if self.vars is None:
            return Mixture(defaults.means, defaults.vars, priors, defaults.regularized, noise)
        vars = checked_vars(self.vars, *means.shape)[:, order][:, :, order]
        return Mixture(defaults.means, vars, priors, self.regularized, noise)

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
