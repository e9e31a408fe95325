"""What a run has been through. It only grows, so one thread may step while others read."""

from dataclasses import dataclass, field

import numpy as np

from ...core.arrays import Floats
from ..fit.iterate import Iterate
from ..model.mixture import Mixture

MEMORY_CAP = 64 * 2**20  # bytes of parameters a run


@dataclass(frozen=True, slots=True)
class Record:
    """What the attribution at one iteration came to. `gain` is per point.

    `halfway` is the objective between this iteration's M and E steps, or NaN if it is not known.
    """

    sizes: Floats
    changed: int
    gain: float
    halfway: float = float("nan")


@dataclass(frozen=True)
class Checkpoints:
    """Every iteration until the cap is reached, then every 2nd, every 4th, and so on.

    Steps are deterministic, so a dropped iteration is recomputed exactly from the one
    kept before it. `kept` is shared with successors, which only append to it.
    """

    kept: list[Mixture]
    newest: Mixture
    iteration: int = 0
    stride: int = 1

    def followed_by(self, mixture: Mixture) -> "Checkpoints":
        kept, stride = self.kept, self.stride
        if (self.iteration + 1) % stride == 0:
            kept.append(mixture)
        if len(kept) > max(2, MEMORY_CAP // mixture.nbytes):
            stride, kept = 2 * stride, kept[::2]
        return Checkpoints(kept, mixture, self.iteration + 1, stride)

    def at_or_before(self, iteration: int) -> tuple[int, Mixture]:
        if iteration == self.iteration:
            return iteration, self.newest
        return iteration - iteration % self.stride, self.kept[iteration // self.stride]

    def trail(self, until: int, most: int) -> Floats:
        """The `centres` of up to `most` iterations; early ones, which move far, come first."""
        if until < most:
            iterations = np.arange(until + 1)
        else:
            iterations = np.unique(np.geomspace(1, until + 1, most).round().astype(int) - 1)
        return np.array([self.at_or_before(int(i))[1].centres for i in iterations])


@dataclass(eq=False)
class History:
    """`values` are the objective's. The fields after `records` only spare passes over the data."""

    checkpoints: Checkpoints
    values: list[float]
    records: list[Record]
    last: Iterate | None = None
    shaped: dict[int, Mixture] = field(default_factory=dict)
    likelihoods: dict[int, float] = field(default_factory=dict)
    likelihood_curve: list[float] = field(default_factory=list)

    def append(self, iterate: Iterate, sign: int) -> None:
        self.values.append(sign * iterate.cost)
        halfway = sign * iterate.halfway
        self.records.append(Record(iterate.sizes, iterate.changed, iterate.gain, halfway))
        self.last = iterate
        # Last of all: this is what makes the iteration visible to other threads.
        self.checkpoints = self.checkpoints.followed_by(iterate.mixture)
