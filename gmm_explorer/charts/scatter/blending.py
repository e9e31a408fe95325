"""Turning the points' colours into pixels, which a plot does at every iteration."""

from typing import Any

import numpy as np
from numba import types

from ...core.arrays import Floats, Integers
from ...engine.kernels import loading
from ...engine.kernels.compiler import EDGES, INT, LABELS, MATRIX, kernel

_COLOURS, _IMAGE = types.Array(types.float32, 2, "C"), types.Array(types.uint32, 1, "C")
_TILE = 512
_SHORT = types.Array(types.int32, 1, "C")  # the time goes into reading these


@kernel(MATRIX, MATRIX, INT, _COLOURS)
def mix(palette: Floats, shares: Floats, first: int, colours: Any) -> None:
    """K×3 levels by K×n shares, into `colours` from column `first` on. BLAS would wake threads."""
    for start in range(0, shares.shape[1], _TILE):
        count = min(_TILE, shares.shape[1] - start)
        at, to = np.uint64(start), np.uint64(first + start)
        for channel in range(3):
            for t in range(count):
                colours[channel, to + np.uint64(t)] = 0
            for k in range(len(shares)):
                level = palette[k, channel]
                for t in range(count):
                    colours[channel, to + np.uint64(t)] += level * shares[k, at + np.uint64(t)]


@kernel(_COLOURS, _SHORT, _SHORT, _SHORT, INT, _SHORT, LABELS, EDGES, EDGES, _IMAGE)
def blend(
    colours: Any,
    sources: Integers,
    slots: Integers,
    weights: Integers,
    bits: int,
    covered: Integers,
    opacity: Integers,
    packed: Integers,
    mixed: Integers,
    image: Any,
) -> None:
    """Fills the `covered` pixels of an RGBA image from 3×n colours, as a `Raster` says.

    A pixel's weights sum to 2 ** `bits`. `packed` has room for each point, and `mixed` a zero
    for each pixel.
    """
    field = 8 + bits  # three channels side by side in one integer are mixed at one go
    for at in range(len(packed)):
        red, green = np.int32(colours[0, at] + 0.5), np.int32(colours[1, at] + 0.5)
        packed[at] = red | green << field | np.int32(colours[2, at] + 0.5) << 2 * field
    for at in range(len(weights)):
        mixed[np.uint64(slots[at])] += packed[np.uint64(sources[at])] * weights[at]
    for at in range(len(covered)):
        own = mixed[at] >> bits if len(weights) else packed[sources[at] if len(sources) else at]
        levels = own & 255 | (own >> field & 255) << 8 | (own >> 2 * field & 255) << 16
        image[np.uint64(covered[at])] = levels | np.int64(opacity[at]) << 24


def load() -> None:
    """All that the first picture of a run needs."""
    loading.load("steps", ("mix", "blend"))
