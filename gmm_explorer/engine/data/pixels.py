"""The picture that a data set's points are the pixels of."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from propcache.api import cached_property

from ...core.arrays import Floats
from .transforms import Transform

Levels = NDArray[np.uint8] | NDArray[np.uint16]  # the last axis is grey, or red, green and blue
Rgb = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Pixels:
    """`levels` is height × width × channels. Each fitted column has its channel and transform."""

    levels: Levels
    channels: tuple[int, ...]
    transforms: tuple[Transform | None, ...]

    @cached_property
    def white(self) -> int:
        """Instruments often use only 10 or 12 of a file's 16 bits."""
        if self.levels.itemsize == 1:
            return 255
        return max(255, (1 << int(self.levels.max()).bit_length()) - 1)

    @property
    def bits(self) -> int:
        """Of one pixel."""
        return int(8 * self.levels.itemsize * self.levels.shape[2])

    def rgb(self, levels: Levels | Floats) -> Rgb:
        scaled = np.rint(np.clip(levels * (255 / self.white), 0, 255)).astype(np.uint8)
        return np.broadcast_to(scaled, (*scaled.shape[:-1], 3))

    def values(self, levels: Levels) -> Floats:
        """D×n points, as they are fitted, from any array of pixels."""
        flat = levels.reshape(-1, levels.shape[-1])
        values = np.array([flat[:, channel] for channel in self.channels], float)
        for column, transform in zip(values, self.transforms, strict=True):
            if transform:  # an excluded pixel may have no log
                column[:] = np.nan_to_num(transform.forward(column), neginf=0)
        return values
