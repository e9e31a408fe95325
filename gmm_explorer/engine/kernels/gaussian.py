"""The Gaussian block's part of a pass.

Every inner loop runs over the tile, so that it vectorises for any number of columns. Columns are
taken two at a time, which halves the loads. Offsets are taken from each mean before anything is
multiplied, so data far from the origin stays exact.
"""

import numpy as np

from ...core.arrays import Floats
from .compiler import from_bits, helper, to_bits
from .layout import EXTRA, FIRST, GATHERED, MEAN, POINTS, SECOND


@helper
def add_costs(s: Floats, own: int, padded: int, factor: Floats, tilted: bool) -> None:
    """Adds ‖whitener·(x − mean)‖² to row `own` of the scratch."""
    even = factor.shape[1]
    offsets = POINTS + even
    for i in range(0, even, 2):
        x, y, u, v = POINTS + i, POINTS + i + 1, offsets + i, offsets + i + 1
        mean_x, mean_y = factor[MEAN, i], factor[MEAN, i + 1]
        xx, yx, yy = factor[i, i], factor[i + 1, i], factor[i + 1, i + 1]
        if even == 2 or not tilted:
            for t in range(padded):
                a, b = s[x, t] - mean_x, s[y, t] - mean_y
                p, q = xx * a, yx * a + yy * b
                s[own, t] += p * p + q * q
            continue
        for j in range(i % 4, i, 4):
            w, z, at_j = factor[i], factor[i + 1], offsets + j
            w0, w1, w2, w3 = w[j], w[j + 1], w[j + 2], w[j + 3]
            z0, z1, z2, z3 = z[j], z[j + 1], z[j + 2], z[j + 3]
            for t in range(padded):
                a, b, c, d = s[at_j, t], s[at_j + 1, t], s[at_j + 2, t], s[at_j + 3, t]
                p = s[FIRST, t] + w0 * a + w1 * b + w2 * c + w3 * d
                q = s[SECOND, t] + z0 * a + z1 * b + z2 * c + z3 * d
                s[FIRST, t], s[SECOND, t] = p, q
        # Two columns may be left over from the fours. If not, they get no weight.
        left = 1.0 if i % 4 else 0.0
        w0, w1 = left * factor[i, 0], left * factor[i, 1]
        z0, z1 = left * factor[i + 1, 0], left * factor[i + 1, 1]
        spare = offsets if i else POINTS
        for t in range(padded):
            a, b = s[x, t] - mean_x, s[y, t] - mean_y
            c, d = s[spare, t], s[spare + 1, t]
            p = s[FIRST, t] + xx * a + w0 * c + w1 * d
            q = s[SECOND, t] + yx * a + yy * b + z0 * c + z1 * d
            s[u, t], s[v, t], s[FIRST, t], s[SECOND, t] = a, b, 0.0, 0.0
            s[own, t] += p * p + q * q


@helper
def accumulate(s: Floats, own: int, padded: int, members: int, sums: Floats, full: bool) -> None:
    """Adds the tile to a cluster's sums, with the weights in row `own`, which it uses up."""
    even = sums.shape[1]
    source, offsets, length = POINTS, POINTS + even, padded
    if even > 2 and members * (2 if full and even > 6 else 6) < padded:
        # Few of the tile's points belong to this cluster, so only those are summed.
        n = 0
        for t in range(padded):
            share = s[own, t]
            s[GATHERED, np.uint64(n)], s[own, np.uint64(n)] = from_bits(t), share
            n += share > 0
        source, length = offsets, (members + 7) // 8 * 8
        for t in range(members, length):
            s[own, t] = s[GATHERED, t] = 0.0
        for i in range(even):
            for t in range(length):
                s[offsets + i, t] = s[POINTS + i, np.uint64(to_bits(s[GATHERED, t]))]
    for i in range(0, even, 2):
        x, y = source + i, source + i + 1
        mean_x, mean_y = sums[MEAN, i], sums[MEAN, i + 1]
        sum_x = sum_y = xx = yx = yy = 0.0
        for t in range(length):
            a, b = s[x, t] - mean_x, s[y, t] - mean_y
            p, q = s[own, t] * a, s[own, t] * b
            sum_x, sum_y = sum_x + p, sum_y + q
            xx, yx, yy = xx + p * a, yx + q * a, yy + q * b
        sums[EXTRA, i] += sum_x
        sums[EXTRA, i + 1] += sum_y
        sums[i, i] += xx
        sums[i + 1, i] += yx
        sums[i + 1, i + 1] += yy
        if even == 2 or not full:
            continue
        for t in range(length):
            a, b = s[x, t] - mean_x, s[y, t] - mean_y
            s[offsets + i, t], s[offsets + i + 1, t] = a, b
            s[FIRST, t], s[SECOND, t] = s[own, t] * a, s[own, t] * b
        for j in range(0, i, 4):
            w0 = w1 = w2 = w3 = z0 = z1 = z2 = z3 = 0.0
            at_j = offsets + j
            for t in range(length):
                a, b, c, d = s[at_j, t], s[at_j + 1, t], s[at_j + 2, t], s[at_j + 3, t]
                p, q = s[FIRST, t], s[SECOND, t]
                w0, w1, w2, w3 = w0 + p * a, w1 + p * b, w2 + p * c, w3 + p * d
                z0, z1, z2, z3 = z0 + q * a, z1 + q * b, z2 + q * c, z3 + q * d
            for n, (p, q) in enumerate(((w0, z0), (w1, z1), (w2, z2), (w3, z3))):
                if j + n < i:
                    sums[i, j + n] += p
                    sums[i + 1, j + n] += q


@helper
def add_interval_costs(s: Floats, own: int, padded: int, factor: Floats, size: int) -> None:
    """A cell with the variance v costs v·(Σ⁻¹)ᵢᵢ / 2 more: the mean cost over its interval."""
    variances = POINTS + 2 * factor.shape[1]
    for i in range(0, size, 2):
        first, second = factor[i, i] * factor[i, i], 0.0
        for a in range(i + 1, size):
            first += factor[a, i] * factor[a, i]
            second += factor[a, i + 1] * factor[a, i + 1]
        for t in range(padded):
            s[own, t] += first * s[variances + i, t] + second * s[variances + i + 1, t]


@helper
def accumulate_intervals(s: Floats, own: int, padded: int, sums: Floats) -> None:
    variances = POINTS + 2 * sums.shape[1]
    for i in range(0, sums.shape[1], 2):
        first = second = 0.0
        for t in range(padded):
            first += s[own, t] * s[variances + i, t]
            second += s[own, t] * s[variances + i + 1, t]
        sums[i, i] += first
        sums[i + 1, i + 1] += second
