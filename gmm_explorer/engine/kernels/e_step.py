"""The pass over the data: attribute a tile of points, add up its statistics, move on.

Every inner loop runs over the tile, so that it vectorises for any number of columns. Columns are
taken two at a time, which halves the loads. Offsets are taken from each mean before anything is
multiplied, so data far from the origin stays exact.
"""

import numpy as np

from ...core.arrays import Floats, Integers
from .compiler import (
    BLOCK,
    INT,
    LABELS,
    MATRIX,
    VECTOR,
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
    FULL_SUMS,
    GIVEN,
    HARD,
    HARD_ENTROPY,
    MEAN,
    NO_SUMS,
    NOISE,
    SCALARS,
    SOFT,
    UNREACHABLE,
)

_NEGLIGIBLE = 50.0  # nats above the cheapest cluster, beyond which a responsibility is 0
_VANISHING = 2e-22  # just above exp(−_NEGLIGIBLE)
_ROUNDER = 6755399441055744.0  # 1.5 × 2⁵²: adding it leaves a whole number in the low bits
_LN2 = 0.6931471805599453

# The first rows of the scratch array. After them come the tile's P columns, P offsets and K costs.
_WEIGHT, _LEAST, _WINNER, _TOTAL, _FIRST, _SECOND, _GATHERED, _POINTS = range(8)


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


@kernel(MATRIX, VECTOR, INT, INT, BLOCK, INT, INT, BLOCK, VECTOR, LABELS, VECTOR, MATRIX, MATRIX)
def e_step(
    values: Floats,
    weights: Floats,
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

    `values` is D×N and `table` K×N, with one more row for noise, whose label is K.
    `weights`, `labels`, `point_costs` and `table` may be empty.
    `s` is scratch space of zeros: 8 + 2P + K rows of a tile each.
    """
    clusters, _, even = factors.shape
    offsets = _POINTS + even
    costs = offsets + even
    tile = s.shape[1] // 16 * 16
    cost = doubt = entropy = 0.0
    changed, noise = 0, factors[0, NOISE, 0]
    noisy = rule != GIVEN and noise < UNREACHABLE
    for start in range(first, last, tile):
        count = min(tile, last - start)
        padded = (count + 15) // 16 * 16  # with weightless copies, so that no loop has a remainder
        at = np.uint64(start)
        for i in range(len(values)):
            for t in range(count):
                s[_POINTS + i, t] = values[i, at + np.uint64(t)]
            for t in range(count, padded):
                s[_POINTS + i, t] = s[_POINTS + i, 0]
        for t in range(padded):
            s[_WEIGHT, t] = 1.0 if t < count else 0.0
            s[_LEAST, t] = np.inf
            s[_WINNER, t] = s[_TOTAL, t] = s[_FIRST, t] = s[_SECOND, t] = 0.0
        for t in range(count if len(weights) else 0):
            s[_WEIGHT, t] = weights[at + np.uint64(t)]

        for k in range(0 if rule == GIVEN else clusters):
            own, number, penalty = costs + k, float(k), factors[k, SCALARS, 0]
            for t in range(padded):
                s[own, t] = penalty
            for i in range(0, even, 2):
                x, y, u, v = _POINTS + i, _POINTS + i + 1, offsets + i, offsets + i + 1
                mean_x, mean_y = factors[k, MEAN, i], factors[k, MEAN, i + 1]
                xx, yx, yy = factors[k, i, i], factors[k, i + 1, i], factors[k, i + 1, i + 1]
                if even == 2 or not factors[0, SCALARS, 1]:
                    for t in range(padded):
                        a, b = s[x, t] - mean_x, s[y, t] - mean_y
                        p, q = xx * a, yx * a + yy * b
                        s[own, t] += p * p + q * q
                    continue
                for j in range(i % 4, i, 4):
                    w, z, at_j = factors[k, i], factors[k, i + 1], offsets + j
                    w0, w1, w2, w3 = w[j], w[j + 1], w[j + 2], w[j + 3]
                    z0, z1, z2, z3 = z[j], z[j + 1], z[j + 2], z[j + 3]
                    for t in range(padded):
                        a, b, c, d = s[at_j, t], s[at_j + 1, t], s[at_j + 2, t], s[at_j + 3, t]
                        p = s[_FIRST, t] + w0 * a + w1 * b + w2 * c + w3 * d
                        q = s[_SECOND, t] + z0 * a + z1 * b + z2 * c + z3 * d
                        s[_FIRST, t], s[_SECOND, t] = p, q
                # Two columns may be left over from the fours. If not, they get no weight.
                left = 1.0 if i % 4 else 0.0
                w0, w1 = left * factors[k, i, 0], left * factors[k, i, 1]
                z0, z1 = left * factors[k, i + 1, 0], left * factors[k, i + 1, 1]
                spare = offsets if i else _POINTS
                for t in range(padded):
                    a, b = s[x, t] - mean_x, s[y, t] - mean_y
                    c, d = s[spare, t], s[spare + 1, t]
                    p = s[_FIRST, t] + xx * a + w0 * c + w1 * d
                    q = s[_SECOND, t] + yx * a + yy * b + z0 * c + z1 * d
                    s[u, t], s[v, t], s[_FIRST, t], s[_SECOND, t] = a, b, 0.0, 0.0
                    s[own, t] += p * p + q * q
            for t in range(padded):
                cheaper = s[own, t] < s[_LEAST, t]
                s[_WINNER, t] = larger(s[_WINNER, t], number if cheaper else 0.0)
                s[_LEAST, t] = smaller(s[_LEAST, t], s[own, t])

        for t in range(padded if noisy else 0):
            cheaper = noise < s[_LEAST, t]
            s[_WINNER, t] = larger(s[_WINNER, t], float(clusters) if cheaper else 0.0)
            s[_LEAST, t] = smaller(s[_LEAST, t], noise)
            s[costs + clusters, t] = noise

        if rule == SOFT:
            for k in range(clusters + noisy):
                for t in range(padded):
                    gap = smaller(_NEGLIGIBLE, s[costs + k, t] - s[_LEAST, t])
                    share = larger(0.0, _exp(-gap) - _VANISHING)
                    s[costs + k, t] = share
                    s[_TOTAL, t] += share
                    s[_FIRST, t] += share * gap
            for t in range(padded):
                spread, weight = _log(s[_TOTAL, t]), s[_WEIGHT, t]
                s[_TOTAL, t] = scale = weight / s[_TOTAL, t]
                s[_LEAST, t] -= spread
                doubt += weight * spread
                entropy += scale * s[_FIRST, t]
        for t in range(count if rule <= SOFT else 0):
            cost += s[_WEIGHT, t] * s[_LEAST, t]
        for t in range(count if len(labels) else 0):
            winner = np.uint8(np.int32(s[_WINNER, t]))
            changed += labels[at + np.uint64(t)] != winner
            labels[at + np.uint64(t)] = winner
        for t in range(count if len(point_costs) else 0):
            point_costs[at + np.uint64(t)] = s[_LEAST, t]

        for k in range(clusters + noisy):
            own, size, members = costs + k, 0.0, 0
            if rule == GIVEN:
                for t in range(padded):
                    s[own, t] = table[k, start + min(t, count - 1)]
            if rule == HARD:
                for t in range(padded):
                    weight = s[_WEIGHT, t]
                    s[own, t] = share = weight if s[_WINNER, t] == k else 0.0
                    size, members = size + share, members + (share > 0)
            elif rule != COSTS_ONLY:
                scales = _TOTAL if rule == SOFT else _WEIGHT
                for t in range(padded):
                    s[own, t] = share = s[own, t] * s[scales, t]
                    size, members = size + share, members + (share > 0)
            for t in range(count if table.size and rule != GIVEN else 0):
                table[k, at + np.uint64(t)] = s[own, t]
            if wanted_sums == NO_SUMS or not members:
                continue
            if k == clusters:
                sums[0, NOISE, 0] += size
                continue
            sums[k, SCALARS, 0] += size
            source, length = _POINTS, padded
            if even > 2 and members * (2 if wanted_sums == FULL_SUMS and even > 6 else 6) < padded:
                # Few of the tile's points belong to this cluster, so only those are summed.
                n = 0
                for t in range(padded):
                    share = s[own, t]
                    s[_GATHERED, np.uint64(n)], s[own, np.uint64(n)] = from_bits(t), share
                    n += share > 0
                source, length = offsets, (members + 7) // 8 * 8
                for t in range(members, length):
                    s[own, t] = s[_GATHERED, t] = 0.0
                for i in range(even):
                    for t in range(length):
                        s[offsets + i, t] = s[_POINTS + i, np.uint64(to_bits(s[_GATHERED, t]))]
            for i in range(0, even, 2):
                x, y = source + i, source + i + 1
                mean_x, mean_y = sums[k, MEAN, i], sums[k, MEAN, i + 1]
                sum_x = sum_y = xx = yx = yy = 0.0
                for t in range(length):
                    a, b = s[x, t] - mean_x, s[y, t] - mean_y
                    p, q = s[own, t] * a, s[own, t] * b
                    sum_x, sum_y, xx, yx, yy = (
                        sum_x + p,
                        sum_y + q,
                        xx + p * a,
                        yx + q * a,
                        yy + q * b,
                    )
                sums[k, EXTRA, i] += sum_x
                sums[k, EXTRA, i + 1] += sum_y
                sums[k, i, i] += xx
                sums[k, i + 1, i] += yx
                sums[k, i + 1, i + 1] += yy
                if even == 2 or wanted_sums != FULL_SUMS:
                    continue
                for t in range(length):
                    a, b = s[x, t] - mean_x, s[y, t] - mean_y
                    s[offsets + i, t], s[offsets + i + 1, t] = a, b
                    s[_FIRST, t], s[_SECOND, t] = s[own, t] * a, s[own, t] * b
                for j in range(0, i, 4):
                    w0 = w1 = w2 = w3 = z0 = z1 = z2 = z3 = 0.0
                    at_j = offsets + j
                    for t in range(length):
                        a, b, c, d = s[at_j, t], s[at_j + 1, t], s[at_j + 2, t], s[at_j + 3, t]
                        p, q = s[_FIRST, t], s[_SECOND, t]
                        w0, w1, w2, w3 = w0 + p * a, w1 + p * b, w2 + p * c, w3 + p * d
                        z0, z1, z2, z3 = z0 + q * a, z1 + q * b, z2 + q * c, z3 + q * d
                    for n, (p, q) in enumerate(((w0, z0), (w1, z1), (w2, z2), (w3, z3))):
                        if j + n < i:
                            sums[k, i, j + n] += p
                            sums[k, i + 1, j + n] += q
    totals[COST], totals[HARD_ENTROPY], totals[ENTROPY], totals[CHANGED] = (
        cost,
        doubt,
        doubt + entropy,
        changed,
    )
