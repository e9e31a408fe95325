"""A model: K means, K covariances and K priors."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...core.arrays import Floats, Integers, Mask, as_floats
from ...core.errors import InputError
from .blocks import Block, Blocks, Categorical, Gaussian, HeldLabels
from .schema import ARRAYS, PARAMETERS, UNFILED, checked_levels, checked_means

PARTS = tuple(array.name for array in ARRAYS)


@dataclass(frozen=True, eq=False)
class Noise:
    """A component of constant density, which is 1 over the volume of a box with these sides."""

    prior: float
    sides: Floats

    @classmethod
    def checked(cls, prior: ArrayLike, sides: ArrayLike, dimensions: int) -> Noise:
        share, lengths = as_floats(prior, "noise_prior"), as_floats(sides, "noise_sides").flatten()
        if share.size != 1 or not 0 <= share.item() < 1:
            raise InputError("The noise_prior must be one number from 0 to below 1.")
        if len(lengths) != dimensions or not ((lengths > 0) & (lengths < np.inf)).all():
            raise InputError("The noise_sides must be one length above 0 for each column.")
        return cls(share.item(), lengths)


@dataclass(frozen=True, eq=False, init=False, slots=True)
class Mixture:
    """`means` is K×D, `vars` K×D×D and `priors` K. Change one by `replace`.

    `vars` may be given in scikit-learn's shorter forms: D×D if tied, K×D if diagonal, K if
    spherical. `regularized` counts, for each cluster, the directions in which it has collapsed.
    `priors` add up to 1 also with `noise`: they share out what it leaves.
    `probabilities` has those of each level of each categorical column, which have so many `levels`.
    `held` is K × classes, with a 1 for the cluster in which a known class is held.
    """

    means: Floats
    vars: Floats
    priors: Floats
    regularized: Integers = field(repr=False)
    probabilities: Floats = field(repr=False)
    held: Floats = field(repr=False)
    noise: Noise | None = field(repr=False)
    levels: tuple[int, ...] = field(repr=False)

    def __init__(
        self,
        means: ArrayLike,
        vars: ArrayLike,
        priors: ArrayLike,
        regularized: ArrayLike | None = None,
        noise: Noise | None = None,
        levels: tuple[int, ...] = (),
        **others: ArrayLike,
    ) -> None:
        given = dict(means=means, vars=vars, priors=priors, regularized=regularized, **others)
        if unknown := others.keys() - PARTS:
            raise TypeError(f"A Mixture has no {min(unknown)!r}.")
        shape = checked_means(means).shape
        arrays = {a.name: a.check(given.get(a.name), *shape) for a in ARRAYS}
        if not shape[1] and not levels:
            raise InputError("The means have no columns.")
        arrays["probabilities"] = checked_levels(arrays["probabilities"], Categorical(levels))
        self._fill(arrays, noise, levels)

    @classmethod
    def unchecked(
        cls,
        means: Floats,
        vars: Floats,
        priors: Floats,
        regularized: Integers,
        noise: Noise | None = None,
        levels: tuple[int, ...] = (),
        **others: NDArray[Any],
    ) -> Mixture:
        """For the engine's own results, which are valid by construction."""
        mixture = cls.__new__(cls)
        mixture._fill(
            dict(means=means, vars=vars, priors=priors, regularized=regularized, **others),
            noise,
            levels,
        )
        return mixture

    def _fill(self, arrays: dict[str, Any], noise: Noise | None, levels: tuple[int, ...]) -> None:
        object.__setattr__(self, "noise", noise)
        object.__setattr__(self, "levels", levels)
        for array in ARRAYS:
            if (values := arrays.pop(array.name, None)) is None:
                values = np.zeros(array.shape(self.clusters), array.dtype)
            values.flags.writeable = False
            object.__setattr__(self, array.name, values)
        assert not arrays, f"not in the schema: {list(arrays)}"

    @property
    def arrays(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in PARTS}

    def entries(self) -> dict[str, Any]:
        """The parameters as files have them, where the priors add up to 1 with the noise's."""
        entries = {array.name: getattr(self, array.name) for array in PARAMETERS}
        noise = self.noise and {"noise_prior": self.noise.prior, "noise_sides": self.noise.sides}
        entries |= {name: values for name in UNFILED if (values := getattr(self, name)).size}
        return entries | {"priors": self.shares} | (noise or {})

    def replace(self, **changes: Any) -> Mixture:
        """Unchecked: follow it with `checked` where the values are a user's."""
        whole: dict[str, Any] = self.arrays | {"noise": self.noise, "levels": self.levels}
        return Mixture.unchecked(**whole | changes)

    def checked(self) -> Mixture:
        return Mixture(**self.arrays, noise=self.noise, levels=self.levels)

    @property
    def blocks(self) -> Blocks:
        return Blocks(
            Gaussian(self.dimensions), Categorical(self.levels), HeldLabels(self.held.shape[1])
        )

    @property
    def noise_prior(self) -> float:
        return self.noise.prior if self.noise else 0.0

    @property
    def shares(self) -> Floats:
        """The clusters' priors, which add up to 1 with that of the noise."""
        return self.priors * (1 - self.noise_prior)

    @property
    def groups(self) -> int:
        """The clusters and, after them, any noise."""
        return self.clusters + bool(self.noise)

    @property
    def clusters(self) -> int:
        return len(self.priors)

    @property
    def dimensions(self) -> int:
        return int(self.means.shape[1])

    @property
    def centres(self) -> Floats:
        """Each cluster's means, and then its probabilities."""
        return np.hstack([self.means, self.probabilities]) if self.levels else self.means

    @property
    def empty(self) -> Mask:
        return np.asarray(self.priors == 0)

    @property
    def collapsed(self) -> Mask:
        return (self.regularized > 0) & ~self.empty

    @property
    def nbytes(self) -> int:
        return sum(values.nbytes for values in self.arrays.values())

    def sample(self, count: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
        """Points from the clusters, one a row, with any levels' codes last, and their labels."""
        if not isinstance(count, int | np.integer) or count < 1:
            raise InputError(
                f"The number of points must be a whole number from 1 up, not {count!r}."
            )
        labels = rng.choice(self.clusters, count, p=self.priors)
        blocks: tuple[Block, ...] = self.blocks
        return np.hstack([block.sample(self, labels, rng) for block in blocks]), labels

    def keeping(self, kept: Mask) -> Mixture:
        """Only these clusters, with priors that add up to 1 again."""
        priors = self.priors[kept] if self.priors[kept].any() else np.ones(kept.sum())
        arrays = {name: values[kept] for name, values in self.arrays.items()}
        return self.replace(**arrays | {"priors": priors / priors.sum()})
