"""The categorical block, and held labels, which are a category with fixed probabilities of 0 and 1.

A tile holds an indicator for each level, so a gap, which sets none, drops out of the product.
`levels` has a row for each level, as `Points.level_table` makes it.
"""

import math

import numpy as np

from ...core.arrays import Floats, Integers
from ..model.blocks import BARRED, CODE, COLUMN, MARGINAL, NOISE_COST, UNRELATED_LEVEL
from .compiler import FLOAT, MATRIX, SLAB, flat, helper, kernel

_LEAST_PROBABILITY = 1e-15  # so that a row with a level that no cluster has is judged on the rest


@helper
def load(s: Floats, first: int, codes: Integers, levels: Floats, start: int, count: int) -> None:
    at = np.uint64(start)
    for level in range(len(levels)):
        column, code = int(levels[level, COLUMN]), np.uint8(levels[level, CODE])
        for t in range(count):
            s[first + level, t] = codes[column, at + np.uint64(t)] == code


@helper
def add_costs(s: Floats, own: int, padded: int, first: int, count: int, factor: Floats) -> None:
    """Four levels at a time. The scratch has zeros beyond the last."""
    for level in range(0, count, 4):
        at, (a, b, c, d) = first + level, _four(factor, level, count)
        for t in range(padded):
            s[own, t] += a * s[at, t] + b * s[at + 1, t] + c * s[at + 2, t] + d * s[at + 3, t]


@helper
def _four(factor: Floats, level: int, count: int) -> tuple[float, float, float, float]:
    costs, last = flat(factor), count - 1
    second, third, fourth = min(level + 1, last), min(level + 2, last), min(level + 3, last)
    return costs[level], costs[second], costs[third], costs[fourth]


@helper
def accumulate(s: Floats, own: int, padded: int, first: int, count: int, sums: Floats) -> None:
    counts, last = flat(sums), count - 1
    for level in range(0, count, 4):
        at, a, b, c, d = first + level, 0.0, 0.0, 0.0, 0.0
        for t in range(padded):
            share = s[own, t]
            a, b = a + share * s[at, t], b + share * s[at + 1, t]
            c, d = c + share * s[at + 2, t], d + share * s[at + 3, t]
        for n, total in enumerate((a, b, c, d)):
            counts[min(level + n, last)] += total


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
                own = (counts[level] + prior_rows * usual) / total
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
