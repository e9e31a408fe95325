"""A cluster's parameters as the columns of a table: prior, means, variances, covariances."""

import math
from collections.abc import Sequence

from ...engine.fit import editing
from ...engine.fit.problem import Problem
from ...engine.model.mixture import Mixture
from ..text.wording import located, number


class ParameterColumns:
    """With 256 columns of data there are 33,153 of these, so each is worked out on demand."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def __len__(self) -> int:
        return 1 + len(self._names) * (len(self._names) + 3) // 2

    @property
    def parts(self) -> dict[str, range]:
        """Where all would be too wide to read, the positions after the prior, in three parts."""
        count = len(self._names)
        if count <= 2:
            return {"": range(1, len(self))}
        edges = (1, 1 + count, 1 + 2 * count, len(self))
        return dict(
            zip(("Means", "Variances", "Covariances"), map(range, edges, edges[1:]), strict=True)
        )

    def heading(self, position: int) -> str:
        axes = self._axes(position)
        names = ", ".join(dict.fromkeys(self._names[axis] for axis in axes))
        kind = "Var" if len(set(axes)) < len(axes) else ("Prior", "Mean", "Cov")[len(axes)]
        return f"{kind} {names}".strip()

    def entry(self, mixture: Mixture, cluster: int, position: int) -> tuple[float, str]:
        """The value, and its text for reading."""
        match self._axes(position):
            case (axis,):
                mean = float(mixture.means[cluster, axis])
                return mean, located(mean, math.sqrt(mixture.vars[cluster, axis, axis]))
            case (first, second):
                value = float(mixture.vars[cluster, first, second])
                return value, number(value)
            case _:
                prior = float(mixture.shares[cluster])
                return prior, f"{prior:.4f}" if prior >= 1e-4 else number(prior, 2)

    def edited(
        self, problem: Problem, mixture: Mixture, cluster: int, position: int, value: float
    ) -> Mixture:
        match self._axes(position):
            case (axis,):
                mean = mixture.means[cluster].copy()
                mean[axis] = value
                return editing.with_mean(mixture, cluster, mean)
            case (first, second):
                return editing.with_covariance_entry(
                    problem, mixture, cluster, first, second, value
                )
            case _:
                return editing.with_prior(mixture, cluster, value)

    def _axes(self, position: int) -> tuple[int, ...]:
        """None for the prior, one for a mean, two for an entry of the covariance."""
        count = len(self._names)
        if position <= count:
            return (position - 1,) * bool(position)
        if position <= 2 * count:
            return (position - count - 1,) * 2
        pair = position - 2 * count - 1
        second = (1 + math.isqrt(1 + 8 * pair)) // 2
        return pair - second * (second - 1) // 2, second
