"""The pass over the data: attribute a tile of points, add up its statistics, move on.

The blocks add their costs to the tile, and take their sums from it. What lies between, the
attribution, is the same for all.
"""

from typing import Any

import numpy as np

from ...core.arrays import Floats, Integers
from . import categorical, gaussian
from . import limits as censoring
from .compiler import (
    DATA,
    INT,
    LABELS,
    MATRIX,
    NONE,
    SLAB,
    VECTOR,
    flat,
    from_bits,
    helper,
    kernel,
    larger,
    smaller,
    to_bits,
)
from .layout import (
    CHANGED,
    COST,
    COSTS_ONLY,
    ENTROPY,
    EXTRA,
    FIRST,
    FULL_SUMS,
    GATHERED,
    GIVEN,
    HARD,
    HARD_ENTROPY,
    LEAST,
    NO_SUMS,
    NOISE,
    POINTS,
    SCALARS,
    SECOND,
    SOFT,
    TOTAL,
    UNREACHABLE,
    WEIGHT,
    WINNER,
)

_NEGLIGIBLE = 50.0  # nats above the cheapest cluster, beyond which a responsibility is 0
_VANISHING = 2e-22  # just above exp(−_NEGLIGIBLE)
_ROUNDER = 6755399441055744.0  # 1.5 × 2⁵²: adding it leaves a whole number in the low bits
_LN2 = 0.6931471805599453


@helper
def _exp(x: float) -> float:
    """For x from −700 to 0, to 14 digits."""
    power = np.floor(x * (1 / _LN2) + 0.5)
    r = x - power * _LN2
    square = r * r
    fourth = square * square
    low = 1 + r + square * (1 / 2 + r * (1 / 6))
    middle = 1 / 24 + r * (1 / 120) + square * (1 / 720 + r * (1 / 5040))
    high = 1 / 40320 + r * (1 / 362880) + square * (1 / 3628800 + r * (1 / 39916800))
    series = low + fourth * (middle + fourth * high)
    return float(series * from_bits((to_bits(power + _ROUNDER) + 1023) << 52))


@helper
def _log(x: float) -> float:
    """For x from 1 up, by the series of 2·atanh."""
    power = (to_bits(x * 1.4142135623730951) >> 52) - 1023
    mantissa = from_bits(to_bits(x) - (power << 52))
    s = (mantissa - 1) / (mantissa + 1)
    z = s * s
    high = 1 / 11 + z * (1 / 13 + z * (1 / 15 + z * (1 / 17 + z * (1 / 19))))
    series = 1 + z * (1 / 3 + z * (1 / 5 + z * (1 / 7 + z * (1 / 9 + z * high))))
    return float(2 * s * series + np.int32(power) * _LN2)


@kernel(DATA, NONE, INT, INT, SLAB, INT, INT, SLAB, VECTOR, LABELS, VECTOR, MATRIX, MATRIX)
def e_step(
    data: Any,
    limits: Integers | None,
    first: int,
    last: int,
    factors: Floats,
    rule: int,
    wanted_sums: int,
    sums: Floats,
    totals: Floats,
    labels: Integers,
    point_costs: Floats,
    table: Floats,
    s: Floats,
) -> None:
    """Fills `sums`, about the centres that it holds, and `totals` from points `first` to `last`.

    `table` is K×N, with one more row for noise, whose label is K. It may be empty, as may `labels`
    and `point_costs`. `s` is a `new_scratch`. With `limits` this is compiled a second time.
    """
    clusters, _, even = factors.shape
    values, weights, variances, codes, tiled, noise_costs, _ = data
    size, costs, tilted = len(values), POINTS + 3 * even, factors[0, SCALARS, 1] > 0
    indicators, intervals = costs + clusters + 1, len(variances) > 0 or limits is not None
    tile = s.shape[1] // 16 * 16
    cost = hard_entropy = entropy = 0.0
    changed, noise = 0, factors[0, NOISE, 0]
    noisy = rule != GIVEN and noise < UNREACHABLE
    for start in range(first, last, tile):
        count = min(tile, last - start)
        padded = (count + 15) // 16 * 16  # with weightless copies, so that no loop has a remainder
        at = np.uint64(start)
        for i in range(size):
            for t in range(count):
                s[POINTS + i, t] = values[i, at + np.uint64(t)]
            for t in range(count, padded):
                s[POINTS + i, t] = s[POINTS + i, 0]
            for t in range(count if len(variances) else 0):
                s[POINTS + 2 * even + i, t] = variances[i, at + np.uint64(t)]
            for t in range(count if intervals and not len(variances) else 0):
                s[POINTS + 2 * even + i, t] = 0.0
        categorical.load(s, indicators, codes, tiled, start, count)
        for t in range(padded):
            s[WEIGHT, t] = 1.0 if t < count else 0.0
            s[LEAST, t] = np.inf
            s[WINNER, t] = s[TOTAL, t] = s[FIRST, t] = s[SECOND, t] = 0.0
        for t in range(count if len(weights) else 0):
            s[WEIGHT, t] = weights[at + np.uint64(t)]

        for k in range(0 if rule == GIVEN else clusters + noisy):
            own, number = costs + k, float(k)
            penalty = noise if k == clusters else factors[k, SCALARS, 0]
            for t in range(padded):
                s[own, t] = penalty
            if k == clusters:
                categorical.add_costs(s, own, padded, indicators, tiled, noise_costs)
                if limits is not None:
                    censoring.charge_noise(s, own, limits, start, count, factors[0, EXTRA])
            else:
                if limits is not None:
                    censoring.fill(s, own, values, limits, start, count, factors[k])
                if size:
                    gaussian.add_costs(s, own, padded, factors[k], tilted)
                if intervals:
                    gaussian.add_interval_costs(s, own, padded, factors[k], size)
                categorical.add_costs(s, own, padded, indicators, tiled, flat(factors[k]))
            for t in range(padded):
                cheaper = s[own, t] < s[LEAST, t]
                s[WINNER, t] = larger(s[WINNER, t], number if cheaper else 0.0)
                s[LEAST, t] = smaller(s[LEAST, t], s[own, t])

        if rule == SOFT:
            for k in range(clusters + noisy):
                for t in range(padded):
                    gap = smaller(_NEGLIGIBLE, s[costs + k, t] - s[LEAST, t])
                    share = larger(0.0, _exp(-gap) - _VANISHING)
                    s[costs + k, t] = share
                    s[TOTAL, t] += share
                    s[FIRST, t] += share * gap
            for t in range(padded):
                spread, weight = _log(s[TOTAL, t]), s[WEIGHT, t]
                s[TOTAL, t] = scale = weight / s[TOTAL, t]
                s[LEAST, t] -= spread
                hard_entropy += weight * spread
                entropy += scale * s[FIRST, t]
        for t in range(count if rule <= SOFT else 0):
            cost += s[WEIGHT, t] * s[LEAST, t]
        for t in range(count if len(labels) else 0):
            winner = np.uint8(np.int32(s[WINNER, t]))
            changed += labels[at + np.uint64(t)] != winner
            labels[at + np.uint64(t)] = winner
        for t in range(count if len(point_costs) else 0):
            point_costs[at + np.uint64(t)] = s[LEAST, t]

        for k in range(clusters + noisy):
            own, total, members = costs + k, 0.0, 0
            if rule == GIVEN:
                for t in range(padded):
                    s[own, t] = table[k, start + min(t, count - 1)]
            if rule == HARD:
                for t in range(padded):
                    weight = s[WEIGHT, t]
                    s[own, t] = share = weight if s[WINNER, t] == k else 0.0
                    total, members = total + share, members + (share > 0)
            elif rule != COSTS_ONLY:
                scales = TOTAL if rule == SOFT else WEIGHT
                for t in range(padded):
                    s[own, t] = share = s[own, t] * s[scales, t]
                    total, members = total + share, members + (share > 0)
            for t in range(count if table.size and rule != GIVEN else 0):
                table[k, at + np.uint64(t)] = s[own, t]
            if wanted_sums == NO_SUMS or not members:
                continue
            if k == clusters:
                sums[0, NOISE, 0] += total
                continue
            sums[k, SCALARS, 0] += total
            categorical.accumulate(s, own, padded, indicators, tiled, flat(sums[k]), total)
            if limits is not None:
                censoring.fill(s, GATHERED, values, limits, start, count, factors[k])
            if intervals:
                gaussian.accumulate_intervals(s, own, padded, sums[k])
            if size:
                gaussian.accumulate(s, own, padded, members, sums[k], wanted_sums == FULL_SUMS)
    totals[COST], totals[CHANGED] = cost, changed
    totals[HARD_ENTROPY], totals[ENTROPY] = hard_entropy, hard_entropy + entropy
