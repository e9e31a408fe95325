"""A cluster's parameters as the columns of a table: prior, means, vars and probabilities."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...core.errors import InputError
from ...engine.data.dataset import Dataset
from ...engine.fit import editing
from ...engine.fit.problem import Problem
from ...engine.model.mixture import Mixture
from ..text.wording import located, number, prior_text, shortened

_DUST = 1e-10  # a correlation that only rounding error leaves
_MEAN_DUST = 1e-5  # deviations, as far rows add to a cluster of zeros


class Level(NamedTuple):
    column: str
    name: str
    place: int  # among all levels
    peers: range  # the places of its column's


def listed_levels(categories: Mapping[str, Sequence[str]]) -> list[Level]:
    """Of two levels, the second says all."""
    listed, peers = list[Level](), range(0)
    for column, names in categories.items():
        peers = range(peers.stop, peers.stop + len(names))
        own = [Level(column, name, at, peers) for at, name in zip(peers, names, strict=True)]
        listed += own[len(own) == 2 :]
    return listed


def scale_titles(dataset: Dataset) -> tuple[str, ...]:
    """For headings, where the constants of a shifted scale would crowd out the column's name."""
    shifted = {name: how.kind for name, how in dataset.transforms.items() if how.origin}
    names = zip(dataset.columns, dataset.scale_names, strict=True)
    return tuple(f"shifted {shifted[n]}({n})" if n in shifted else whole for n, whole in names)


class ParameterColumns:
    """With 256 columns of data there are 33,153 of these, so each is worked out on demand."""

    def __init__(
        self, names: Sequence[str], categories: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        self._names = names
        self._numbers = 1 + len(names) * (len(names) + 3) // 2
        self._levels = listed_levels(categories or {})

    def __len__(self) -> int:
        return self._numbers + len(self._levels)

    def is_probability(self, position: int) -> bool:
        return position >= self._numbers

    def printed(self, most: int) -> tuple[list[int], str]:
        """The positions for a page, which has all of a part or none, and what it lacks."""
        kept = sorted(at for own in self.parts.values() if len(own) <= most for at in own)
        left = " or ".join(name.lower() for name, own in self.parts.items() if len(own) > most)
        return [0, *kept], left and f", without the {left}"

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
            level = self._levels[position - self._numbers]
            return f"{shortened(level.column, 22)}\n{shortened(level.name, 18)}"
        axes = self._axes(position)
        names = ", ".join(dict.fromkeys(self._names[axis] for axis in axes))
        kind = "Var" if len(set(axes)) < len(axes) else ("Prior", "Mean", "Cov")[len(axes)]
        return f"{kind} {names}".strip()

    def entry(self, mixture: Mixture, cluster: int, position: int) -> tuple[float, str]:
        """The value, and its text for reading."""
        if self.is_probability(position):
            share = float(
                mixture.probabilities[cluster, self._levels[position - self._numbers].place]
            )
            return share, f"{share:.2f}"
        match self._axes(position):
            case (axis,):
                mean = float(mixture.means[cluster, axis])
                spread = math.sqrt(mixture.vars[cluster, axis, axis])
                return mean, "0" if abs(mean) < _MEAN_DUST * spread else located(mean, spread)
            case (first, second):
                value = float(mixture.vars[cluster, first, second])
                spreads = (math.sqrt(mixture.vars[cluster, at, at]) for at in (first, second))
                return value, "0" if abs(value) < _DUST * math.prod(spreads) else number(value)
            case _:
                prior = float(mixture.shares[cluster])
                return prior, prior_text(prior)

    def edited(
        self, problem: Problem, mixture: Mixture, cluster: int, position: int, value: float
    ) -> Mixture:
        if self.is_probability(position):
            level = self._levels[position - self._numbers]
            return _with_probability(mixture, cluster, level.place, level.peers, value)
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
