"""The categorical block, and held labels, which are a category with fixed probabilities of 0 and 1.

A tile holds an indicator for each level, so a gap, which sets none, drops out of the product.
In a column without gaps the first level needs none: the others imply it. `tiled` lists those that
have one, and `levels` all of them.
"""

import math

import numpy as np

from ...core.arrays import Floats, Integers
from ..model.blocks import (
    BARRED,
    CODE,
    COLUMN,
    IMPLIED,
    LEVEL,
    MARGINAL,
    NOISE_COST,
    UNRELATED_LEVEL,
)
from .compiler import FLOAT, MATRIX, SLAB, flat, helper, kernel

_LEAST_PROBABILITY = 1e-15  # so that a row with a level that no cluster has is judged on the rest


@helper
def load(s: Floats, first: int, codes: Integers, tiled: Integers, start: int, count: int) -> None:
    at = np.uint64(start)
    for row in range(len(tiled)):
        column, code = tiled[row, COLUMN], np.uint8(tiled[row, CODE])
        for t in range(count):
            s[first + row, t] = codes[column, at + np.uint64(t)] == code


@helper
def set_slopes(slopes: Floats, first: int, tiled: Integers, costs: Floats) -> float:
    """Gives the cost of the implied levels."""
    constant = 0.0
    for row in range(len(tiled)):
        implied = costs[tiled[row, IMPLIED]] if tiled[row, IMPLIED] >= 0 else 0.0
        slopes[first + row] = costs[tiled[row, LEVEL]] - implied
        constant += implied * (tiled[row, CODE] == 1)
    return constant


@helper
def take_counts(summed: Floats, first: int, tiled: Integers, counts: Floats, size: float) -> None:
    for row in range(len(tiled)):
        counts[tiled[row, LEVEL]] = summed[first + row]
        if tiled[row, IMPLIED] >= 0:
            rest = size if tiled[row, CODE] == 1 else counts[tiled[row, IMPLIED]]
            counts[tiled[row, IMPLIED]] = rest - summed[first + row]


@kernel(SLAB, SLAB, MATRIX, FLOAT)
def estimate_levels(sums: Floats, moments: Floats, levels: Floats, prior_rows: float) -> None:
    """Each level's share of its column's counts. A cluster without counts keeps its own."""
    first = 0
    while first < len(levels) and levels[first, NOISE_COST] < BARRED:
        last = first + 1
        while last < len(levels) and levels[last, CODE]:
            last += 1
        for k in range(len(sums)):
            counts, shares, total = flat(sums[k]), flat(moments[k]), prior_rows
            for level in range(first, last):
                total += counts[level]
            for level in range(first, last if total > 1e-8 else first):
                usual = levels[level, MARGINAL]
                own = min(1.0, max(0.0, counts[level] + prior_rows * usual) / total)
                shares[level] = usual if levels[level, UNRELATED_LEVEL] else own
        first = last


@kernel(SLAB, SLAB, MATRIX)
def level_costs(model: Floats, factors: Floats, levels: Floats) -> float:
    """Gives Σₖ KL(the data's shares ‖ the cluster's), which one row of the prior charges."""
    divergence = 0.0
    for k in range(len(model)):
        shares, costs = flat(model[k]), flat(factors[k])
        for level in range(len(levels)):
            if levels[level, NOISE_COST] >= BARRED:
                costs[level] = 0.0 if shares[level] else BARRED
                continue
            costs[level] = -math.log(max(shares[level], _LEAST_PROBABILITY))
            divergence += levels[level, MARGINAL] * costs[level]
    for level in range(len(levels)):
        divergence += (
            len(model) * levels[level, MARGINAL] * math.log(levels[level, MARGINAL] + 1e-300)
        )
    return divergence
