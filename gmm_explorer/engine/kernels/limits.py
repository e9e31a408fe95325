"""Cells that are only known to lie below or above their value.

Under each cluster such a cell is a truncated normal, given the rest of its row. It enters the tile
as that normal's mean and variance, and its entropy is taken off the cost. That is exact for one
limit in a row. Several are taken as independent, in the best way, which gives a lower bound.
"""

import math
from typing import Any

from ...core.arrays import Floats, Integers
from .compiler import helper
from .layout import LIMITED, MEAN, POINTS

_SWEEPS, _SETTLED = 300, 1e-9
_BEYOND = 0.02  # of the noise


@helper
def _below(bound: float) -> tuple[float, float, float]:
    """Of a standard normal below a bound: its distance from it, its variance and its entropy."""
    if bound > -5:
        mass = math.erfc(-bound / math.sqrt(2)) / 2
        hazard = math.exp(-bound * bound / 2) / math.sqrt(2 * math.pi) / mass
        entropy = math.log(math.sqrt(2 * math.pi * math.e) * mass) - bound * hazard / 2
        return bound + hazard, 1 - hazard * (bound + hazard), entropy
    rest = 0.0  # Laplace's continued fraction, where the mass would vanish
    for term in range(40, 1, -1):
        rest = term / (rest - bound)
    distance = 1 / (rest - bound)
    entropy = (1 - bound * distance) / 2 - math.log(distance - bound)
    return distance, distance * (rest - distance), entropy


@helper
def fill(
    s: Floats, data: Any, limits: Integers, start: int, first: int, last: int, factor: Floats
) -> None:
    """Part of the tile, for one cluster. Row `LIMITED` gets what to add to its costs."""
    values, size, even = data[0], len(limits), factor.shape[1]
    whitened, variances = POINTS + even, POINTS + 2 * even
    for t in range(first, last):
        limited = 0
        for j in range(size):
            if limits[j, start + t]:
                s[POINTS + j, t], limited = values[j, start + t], limited + 1
            elif not len(data[2]):
                s[variances + j, t] = 0.0
        for a in range(size if limited else 0):
            s[whitened + a, t] = 0.0
            for j in range(a + 1):
                s[whitened + a, t] += factor[a, j] * (s[POINTS + j, t] - factor[MEAN, j])
        entropies = 0.0
        for _ in range(_SWEEPS if limited > 1 else limited):
            entropies = moved = 0.0
            for j in range(size):
                side = float(limits[j, start + t])
                if not side:
                    continue
                precision = slope = 0.0
                for a in range(j, size):
                    precision += factor[a, j] * factor[a, j]
                    slope += factor[a, j] * s[whitened + a, t]
                spread, bound = math.sqrt(0.5 / precision), values[j, start + t]
                centre = s[POINTS + j, t] - slope / precision
                distance, variance, entropy = _below(side * (centre - bound) / spread)
                shift = bound + side * spread * distance - s[POINTS + j, t]
                for a in range(j, size):
                    s[whitened + a, t] += factor[a, j] * shift
                s[POINTS + j, t] += shift
                s[variances + j, t] = variance * spread * spread
                entropies += entropy + math.log(spread)
                moved = max(moved, abs(shift) / spread)
            if moved < _SETTLED:
                break
        s[LIMITED, t] = -entropies


@helper
def charge_noise(
    s: Floats, limits: Integers, start: int, first: int, last: int, sides: Floats
) -> None:
    """The noise's box is taken to reach a little beyond a limit."""
    for t in range(first, last):
        s[LIMITED, t] = 0.0
        for j in range(len(limits)):
            if limits[j, start + t]:
                s[LIMITED, t] -= math.log(_BEYOND * sides[j])
