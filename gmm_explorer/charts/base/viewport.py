"""The mapping between a plot's data coordinates and its pixels."""

from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property

from ...core.arrays import Floats

Bounds = tuple[float, float, float, float]  # left, right, bottom, top
UNIT_SQUARE: Bounds = (0.0, 1.0, 0.0, 1.0)


@dataclass(frozen=True)
class Viewport:
    """Pixels count from the top left. `density` is device pixels a pixel."""

    bounds: Bounds
    width: float
    height: float
    density: float = 1.0

    @cached_property
    def scale(self) -> Floats:
        """Pixels a data unit along x and y."""
        left, right, bottom, top = self.bounds
        return np.array([self.width / (right - left), self.height / (bottom - top)])

    @cached_property
    def corner(self) -> Floats:
        return np.array([self.bounds[0], self.bounds[3]])

    @property
    def device_shape(self) -> tuple[int, int]:
        """The height and width of an image that fills it."""
        height, width = (max(1, round(n * self.density)) for n in (self.height, self.width))
        return height, width

    def holds(self, pixel: Floats) -> bool:
        return bool(0 <= pixel[0] < self.width and 0 <= pixel[1] < self.height)

    def to_pixels(self, places: Floats) -> Floats:
        """For any array whose last axis is x, y."""
        return (places - self.corner) * self.scale

    def to_data(self, pixels: Floats) -> Floats:
        return pixels / self.scale + self.corner


def padded(low: float, high: float, share: float = 0.06) -> tuple[float, float]:
    margin = (high - low) * share or abs(high) * 0.01 or 1.0
    return low - margin, high + margin


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, … at or above `least`."""
    decade = 10 ** np.floor(np.log10(least))
    return float(next(step * decade for step in (1, 2, 5, 10) if step * decade >= least * 0.999))
