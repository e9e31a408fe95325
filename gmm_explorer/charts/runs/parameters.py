"""A cluster's parameters as the columns of a table: prior, means, vars and probabilities."""

import math
from collections.abc import Mapping, Sequence

from ...core.errors import InputError
from ...engine.fit import editing
from ...engine.fit.problem import Problem
from ...engine.model.mixture import Mixture
from ..text.wording import located, number, shortened


class ParameterColumns:
    """With 256 columns of data there are 33,153 of these, so each is worked out on demand."""

    def __init__(
        self, names: Sequence[str], categories: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        self._names = names
        self._numbers = 1 + len(names) * (len(names) + 3) // 2
        # Each level's heading, its place among all levels, and its column's. Of two, one says all.
        self._levels: list[tuple[str, int, range]] = []
        own = range(0)
        for name, levels in (categories or {}).items():
            own = range(own.stop, own.stop + len(levels))
            self._levels += [
                (f"{shortened(name, 22)}\n{shortened(level, 18)}", at, own)
                for at, level in list(zip(own, levels, strict=True))[len(levels) == 2 :]
            ]

    def __len__(self) -> int:
        return self._numbers + len(self._levels)

    def is_probability(self, position: int) -> bool:
        return position >= self._numbers

    @property
    def parts(self) -> dict[str, range]:
        """Where all would be too wide to read, the positions after the prior, in parts."""
        count = len(self._names)
        levels = {"Probabilities": range(self._numbers, len(self))} if self._levels else {}
        if count <= 2:
            return levels | ({"Means, vars": range(1, self._numbers)} if count else {})
        edges = (1, 1 + count, 1 + 2 * count, self._numbers)
        return levels | dict(
            zip(("Means", "Variances", "Covariances"), map(range, edges, edges[1:]), strict=True)
        )

    def heading(self, position: int) -> str:
        if self.is_probability(position):
            return self._levels[position - self._numbers][0]
        axes = self._axes(position)
        names = ", ".join(dict.fromkeys(self._names[axis] for axis in axes))
        kind = "Var" if len(set(axes)) < len(axes) else ("Prior", "Mean", "Cov")[len(axes)]
        return f"{kind} {names}".strip()

    def entry(self, mixture: Mixture, cluster: int, position: int) -> tuple[float, str]:
        """The value, and its text for reading."""
        if self.is_probability(position):
            share = float(mixture.probabilities[cluster, self._levels[position - self._numbers][1]])
            return share, f"{share:.2f}"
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
        if self.is_probability(position):
            _, level, own = self._levels[position - self._numbers]
            return _with_probability(mixture, cluster, level, own, value)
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


def _with_probability(
    mixture: Mixture, cluster: int, level: int, own: range, value: float
) -> Mixture:
    """The column's other levels make room in proportion."""
    if not 0 < value < 1:
        raise InputError("A probability must be above 0 and below 1.")
    shares, others = mixture.probabilities.copy(), [at for at in own if at != level]
    rest = shares[cluster, others] + 1e-300
    shares[cluster, others], shares[cluster, level] = rest / rest.sum() * (1 - value), value
    return mixture.replace(probabilities=shares).checked()
