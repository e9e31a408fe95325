"""The Gaussian block's part of a pass.

Columns are taken two at a time, which halves the loads. Offsets are taken from each mean before
anything is multiplied, so data far from the origin stays exact.
"""

import numpy as np

from ...core.arrays import Floats
from .compiler import from_bits, helper, inlined, to_bits
from .lanes import WIDTH, Strip, get, put, spread, total
from .layout import EXTRA, FIRST, GATHERED, MEAN, POINTS, SECOND, WEIGHT, WINNER


@helper
def set_slopes(slopes: Floats, factor: Floats, size: int) -> None:
    """A cell with the variance v costs v·(Σ⁻¹)ᵢᵢ / 2 more: the mean cost over its interval."""
    for i in range(factor.shape[1]):
        slopes[i] = 0.0
        for a in range(i, size):
            slopes[i] += factor[a, i] * factor[a, i]


@helper
def all_spherical(factors: Floats, size: int) -> bool:
    alike = True
    for k in range(len(factors)):
        for i in range(size):
            alike &= factors[k, i, i] == factors[k, 0, 0]
    return alike


@inlined
def cost(
    s: Floats, t: int, factors: Floats, cluster: int, size: int, tilted: bool, spherical: bool
) -> Strip:
    """‖whitener·(x − mean)‖², for the strip at `t`."""
    k, mean, one = np.uint64(cluster), np.uint64(factors.shape[1] + MEAN), np.uint64(1)
    offsets, squares, others = POINTS + factors.shape[2], spread(0.0), spread(0.0)
    for first in range(0, size, 2):
        i = np.uint64(first)
        a = get(s, POINTS + first, t) - factors[k, mean, i]
        b = get(s, POINTS + first + 1, t) - factors[k, mean, i + one]
        if spherical:
            squares, others = squares + a * a, others + b * b
            continue
        p, q = factors[k, i, i] * a, factors[k, i + one, i + one] * b
        if tilted:
            q += factors[k, i + one, i] * a
            for j in range(first):
                offset = get(s, offsets + j, 0)
                p += factors[k, i, np.uint64(j)] * offset
                q += factors[k, i + one, np.uint64(j)] * offset
            if first + 2 < size:
                put(s, offsets + first, 0, a)
                put(s, offsets + first + 1, 0, b)
        squares, others = squares + p * p, others + q * q
    return (squares + others) * (factors[k, 0, 0] * factors[k, 0, 0] if spherical else 1.0)


@inlined
def accumulate(s: Floats, own: int, padded: int, members: int, sums: Floats, k: int) -> None:
    """Adds the tile to cluster k's sums, with the weights in row `own`, which it uses up."""
    even = sums.shape[2]
    source, offsets, length = POINTS, POINTS + even, padded
    if members * (2 if even > 6 else 8) < padded:
        source, length = offsets, _gathered(s, own, padded, members, even)
    for i in range(0, even, 2):
        mean_x, mean_y = sums[k, MEAN, i], sums[k, MEAN, i + 1]
        sum_x = sum_y = xx = yx = yy = spread(0.0)
        for t in range(0, length, WIDTH):
            a, b = get(s, source + i, t) - mean_x, get(s, source + i + 1, t) - mean_y
            share = get(s, own, t)
            p, q = share * a, share * b
            sum_x, sum_y = sum_x + p, sum_y + q
            xx, yx, yy = xx + p * a, yx + q * a, yy + q * b
            if even > 2:
                put(s, offsets + i, t, a)
                put(s, offsets + i + 1, t, b)
                put(s, FIRST, t, p)
                put(s, SECOND, t, q)
        sums[k, EXTRA, i] += total(sum_x)
        sums[k, EXTRA, i + 1] += total(sum_y)
        sums[k, i, i] += total(xx)
        sums[k, i + 1, i] += total(yx)
        sums[k, i + 1, i + 1] += total(yy)
        for j in range(0, i, 2):
            px = py = qx = qy = spread(0.0)
            for t in range(0, length, WIDTH):
                a, b = get(s, offsets + j, t), get(s, offsets + j + 1, t)
                p, q = get(s, FIRST, t), get(s, SECOND, t)
                px, py, qx, qy = px + p * a, py + p * b, qx + q * a, qy + q * b
            sums[k, i, j] += total(px)
            sums[k, i, j + 1] += total(py)
            sums[k, i + 1, j] += total(qx)
            sums[k, i + 1, j + 1] += total(qy)


@helper
def accumulate_diagonal(s: Floats, costs: int, padded: int, sums: Floats, present: Floats) -> None:
    """For all clusters that are `present`, a column at a time, which then stays in the cache."""
    mean, extra = np.uint64(sums.shape[1] + MEAN), np.uint64(sums.shape[1] + EXTRA)
    for i in range(np.uint64(sums.shape[2])):
        for k in range(np.uint64(len(sums))):
            if present[k]:
                first = second = spread(0.0)
                centre = sums[k, mean, i]
                for t in range(0, padded, WIDTH):
                    offset = get(s, POINTS + np.int64(i), t) - centre
                    weighted = get(s, costs + np.int64(k), t) * offset
                    first, second = first + weighted, second + weighted * offset
                sums[k, extra, i] += total(first)
                sums[k, i, i] += total(second)


@helper
def accumulate_winners(s: Floats, count: int, sums: Floats, squares: Floats) -> None:
    """Diagonal sums point by point, where each has one cluster and there are many to go through."""
    even = np.uint64(sums.shape[2])
    mean, extra = np.uint64(sums.shape[1] + MEAN), np.uint64(sums.shape[1] + EXTRA)
    for t in range(count):
        k, share = np.uint64(s[WINNER, t]), s[WEIGHT, t]
        if k == len(sums):  # noise
            continue
        for i in range(even):
            s[FIRST, i] = s[np.uint64(POINTS) + i, t]
        for i in range(even):
            offset = s[FIRST, i] - sums[k, mean, i]
            sums[k, extra, i] += share * offset
            squares[k, i] += share * offset * offset


@helper
def _gathered(s: Floats, own: int, padded: int, members: int, even: int) -> int:
    """Few of the tile's points belong to this cluster, so those are put side by side."""
    n = 0
    for t in range(padded):
        share = s[own, t]
        s[GATHERED, np.uint64(n)], s[own, np.uint64(n)] = from_bits(t), share
        n += share > 0
    put(s, own, members, spread(0.0))
    for i in range(even):
        for t in range(members):
            s[POINTS + even + i, t] = s[POINTS + i, np.uint64(to_bits(s[GATHERED, t]))]
        put(s, POINTS + even + i, members, spread(s[POINTS + i, 0]))
    return (members + WIDTH - 1) // WIDTH * WIDTH
