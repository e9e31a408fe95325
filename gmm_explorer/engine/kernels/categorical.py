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
def add_costs(s: Floats, own: int, padded: int, first: int, tiled: Integers, costs: Floats) -> None:
    """Four levels at a time. The scratch has zeros beyond the last."""
    last, constant = len(tiled) - 1, 0.0
    for row in range(len(tiled)):
        constant += costs[tiled[row, IMPLIED]] if _opens(tiled, row) else 0.0
    for row in range(0, len(tiled), 4):
        a, b = _cost(tiled, row, costs), _cost(tiled, min(row + 1, last), costs)
        c, d = _cost(tiled, min(row + 2, last), costs), _cost(tiled, min(row + 3, last), costs)
        at = first + row
        for t in range(padded):
            more = a * s[at, t] + b * s[at + 1, t] + c * s[at + 2, t] + d * s[at + 3, t]
            s[own, t] += constant + more
        constant = 0.0


@helper
def _opens(tiled: Integers, row: int) -> bool:
    """Whether this is the first row of a column that has an implied level."""
    return bool(tiled[row, IMPLIED] >= 0 and tiled[row, CODE] == 1)


@helper
def _cost(tiled: Integers, row: int, costs: Floats) -> float:
    implied = tiled[row, IMPLIED]
    return float(costs[tiled[row, LEVEL]] - (costs[implied] if implied >= 0 else 0.0))


@helper
def accumulate(
    s: Floats, own: int, padded: int, first: int, tiled: Integers, counts: Floats, size: float
) -> None:
    """`size` is the sum of the weights in row `own`."""
    for row in range(0, len(tiled), 4):
        at, a, b, c, d = first + row, 0.0, 0.0, 0.0, 0.0
        for t in range(padded):
            share = s[own, t]
            a, b = a + share * s[at, t], b + share * s[at + 1, t]
            c, d = c + share * s[at + 2, t], d + share * s[at + 3, t]
        totals = a, b, c, d
        for n in range(min(4, len(tiled) - row)):
            counts[tiled[row + n, LEVEL]] += totals[n]
            if tiled[row + n, IMPLIED] >= 0:
                counts[tiled[row + n, IMPLIED]] += size * _opens(tiled, row + n) - totals[n]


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
            usual = levels[level, MARGINAL]
            divergence += usual * (costs[level] + math.log(usual + 1e-300))
    return divergence
