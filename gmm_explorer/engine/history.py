"""The parameters of past iterations, within a memory cap."""

import numpy as np

from .arrays import Floats
from .model.mixture import Mixture

MEMORY_CAP = 64 * 2**20  # bytes of parameters a run


class Checkpoints:
    """Keeps every iteration until the cap is reached, then every 2nd, every 4th, and so on.

    Steps are deterministic, so a dropped iteration is recomputed exactly from the one
    kept before it. One thread may append while others read.
    """

    def __init__(self, start: Mixture) -> None:
        self._room = max(2, MEMORY_CAP // start.nbytes)
        self._state = (1, [start], 0, start)  # stride, kept, newest iteration, newest mixture

    def append(self, mixture: Mixture) -> None:
        stride, kept, newest, _ = self._state
        if (newest + 1) % stride == 0:
            kept.append(mixture)
        if len(kept) > self._room:
            stride, kept = 2 * stride, kept[::2]
        self._state = (stride, kept, newest + 1, mixture)

    def at_or_before(self, iteration: int) -> tuple[int, Mixture]:
        stride, kept, newest, mixture = self._state
        if iteration == newest:
            return newest, mixture
        return iteration - iteration % stride, kept[iteration // stride]

    def trail(self, until: int, most: int) -> Floats:
        """The means, T×K×D, of up to `most` iterations; early ones, which move far, come first."""
        if until < most:
            iterations = np.arange(until + 1)
        else:
            iterations = np.unique(np.geomspace(1, until + 1, most).round().astype(int) - 1)
        return np.array([self.at_or_before(int(i))[1].means for i in iterations])
