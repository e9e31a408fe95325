"""Many attributions or fits at once, as the searches hold them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats
from ..kernels import layout
from ..kernels.layout import MODEL, SCALARS, Runs, unpack
from ..model.mixture import Mixture, Noise


class Moments(NamedTuple):
    """For each of C attributions to K clusters: C×K, C×K×D and C×K×D×D."""

    sizes: Floats
    means: Floats
    scatters: Floats

    def take(self, which: Any) -> "Moments":
        return Moments(*(part[which] for part in self))

    @classmethod
    def joined(cls, parts: Sequence["Moments"]) -> "Moments":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Batch:
    """Several fits with one K, in the kernels' layout, for when only their ends matter."""

    blocks: Floats
    runs: Runs
    dimensions: int

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, which: Any) -> "Batch":
        """A copy of those at these positions."""
        return Batch(self.blocks.take(which, axis=0), self.runs.take(which), self.dimensions)

    @property
    def costs(self) -> Floats:
        return np.asarray(self.runs["cost"])

    @property
    def priors(self) -> Floats:
        return self.blocks[:, MODEL, :, SCALARS, 0]

    @property
    def regularized(self) -> Floats:
        return self.blocks[:, MODEL, :, SCALARS, 1]

    def add_noise(self, noise: Noise) -> None:
        layout.pack_noise(noise, self.blocks[:, MODEL])

    def mixture(self, which: int = 0) -> Mixture:
        return unpack(self.blocks[which, MODEL], self.dimensions)
