"""The Gaussian block's part of a pass.

Columns are taken two at a time, which halves the loads. Offsets are taken from each mean before
anything is multiplied, so data far from the origin stays exact.
"""

import numpy as np

from ...core.arrays import Floats
from .compiler import BOOL, INT, MATRIX, SLAB, SPAN, Span, from_bits, helper, kernel, to_bits
from .lanes import SQUARE, WIDTH, add_totals, each, get, prefetch, put, spread, turn
from .layout import EXTRA, FIRST, GATHERED, MEAN, POINTS, SCALARS, SECOND, WEIGHT, WINNER


@helper
def set_slopes(slopes: Floats, factor: Floats, size: int, tilted: bool) -> None:
    """A cell with the variance v costs v·(Σ⁻¹)ᵢᵢ / 2 more: the mean cost over its interval."""
    for i in range(factor.shape[1]):
        slopes[i] = 0.0
    for a in range(size):
        for i in range(np.uint64(0 if tilted else a), np.uint64(a + 1)):
            slopes[i] += factor[a, i] * factor[a, i]


@helper
def all_spherical(factors: Floats, size: int) -> bool:
    alike = factors[0, SCALARS, 1] == 0
    for k in range(len(factors)):
        for i in range(size):
            alike &= factors[k, i, i] == factors[k, 0, 0]
    return bool(alike)


@kernel(MATRIX, INT, SPAN, INT, SLAB, MATRIX, BOOL, MATRIX, INT)
def charge_distances(
    s: Floats,
    costs: int,
    clusters: Span,
    padded: int,
    factors: Floats,
    slopes: Floats,
    spherical: bool,
    values: Floats,
    ahead: int,
) -> None:
    """Each cost begins as ‖whitener·(x − mean)‖², plus the last of its `slopes`. Meanwhile the
    `values` from `ahead` on are asked for, a few at a time so that none is waited for."""
    size, (_, rows, even), tilted = len(values), factors.shape, factors[0, SCALARS, 1] > 0
    offsets, few = POINTS + even, -(-size // (clusters[1] - clusters[0]))
    if 0 < size <= 2:  # setting up the loops below would take longer than the work
        for k in range(clusters[0], clusters[1]):
            top, constant = k * rows, each(slopes, k, slopes.shape[1] - 1)
            x, y = each(factors, top + rows + MEAN, 0), each(factors, top + rows + MEAN, 1)
            xx, yx, yy = each(factors, top, 0), each(factors, top + 1, 0), each(factors, top + 1, 1)
            for t in range(0, padded, WIDTH):
                if k < size:
                    prefetch(values, k, ahead + t)
                a = get(s, POINTS, t) - x
                b = (get(s, POINTS + 1, t) - y) * yy
                p, q = a * xx, a * yx + b if tilted else b
                put(s, costs + k, t, constant + p * p + q * q)
        return
    for t in range(0, padded, WIDTH):
        asked = 0
        for k in range(clusters[0], clusters[1]):
            for i in range(asked, min(size, asked + few)):
                prefetch(values, i, ahead + t)
            top, mean, asked = k * rows, (k + 1) * rows + MEAN, asked + few
            squares = others = spread(0.0)
            if spherical:
                for i in range(0, size, 2):
                    a = get(s, POINTS + i, t) - each(factors, mean, i)
                    b = get(s, POINTS + i + 1, t) - each(factors, mean, i + 1)
                    squares, others = squares + a * a, others + b * b
                squares, others = (squares + others) * each(slopes, k, 0), spread(0.0)
            elif not tilted:  # the slopes are the squared diagonal, in far fewer cache lines
                for i in range(0, size, 2):
                    a = get(s, POINTS + i, t) - each(factors, mean, i)
                    b = get(s, POINTS + i + 1, t) - each(factors, mean, i + 1)
                    squares += a * each(slopes, k, i) * a
                    others += b * each(slopes, k, i + 1) * b
            else:
                for i in range(0, size, 2):
                    a = get(s, POINTS + i, t) - each(factors, mean, i)
                    b = get(s, POINTS + i + 1, t) - each(factors, mean, i + 1)
                    p, q = a * each(factors, top + i, i), b * each(factors, top + i + 1, i + 1)
                    q += a * each(factors, top + i + 1, i)
                    if i + 2 < size:
                        put(s, offsets + i, 0, a)
                        put(s, offsets + i + 1, 0, b)
                    for j in range(i):
                        offset = get(s, offsets + j, 0)
                        p += offset * each(factors, top + i, j)
                        q += offset * each(factors, top + i + 1, j)
                    squares, others = squares + p * p, others + q * q
            put(s, costs + k, t, squares + others + each(slopes, k, slopes.shape[1] - 1))


@kernel(MATRIX, INT, INT, INT, SLAB, INT)
def accumulate(s: Floats, own: int, padded: int, members: int, sums: Floats, k: int) -> None:
    """Adds the tile to cluster k's sums, with the weights in row `own`, which it uses up."""
    _, rows, even = sums.shape
    source, offsets, length, top = POINTS, POINTS + even, padded, k * rows
    if even > 2 and members * (2 if even > 6 else 8) < padded:
        source, length = offsets, _gathered(s, own, padded, members, even)
    for i in range(0, even, 2):
        mean_x, mean_y = each(sums, top + rows + MEAN, i), each(sums, top + rows + MEAN, i + 1)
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
        add_totals(sums, top + rows + EXTRA, i, sum_x, sum_y)
        add_totals(sums, top + i, i, xx, spread(0.0))
        add_totals(sums, top + i + 1, i, yx, yy)
        for j in range(0, i, 2):
            px = py = qx = qy = spread(0.0)
            for t in range(0, length, WIDTH):
                a, b = get(s, offsets + j, t), get(s, offsets + j + 1, t)
                p, q = get(s, FIRST, t), get(s, SECOND, t)
                px, py, qx, qy = px + p * a, py + p * b, qx + q * a, qy + q * b
            add_totals(sums, top + i, j, px, py)
            add_totals(sums, top + i + 1, j, qx, qy)


@kernel(MATRIX, INT, INT, SLAB, MATRIX, BOOL)
def accumulate_diagonal(
    s: Floats, costs: int, padded: int, sums: Floats, squares: Floats, squared: bool
) -> None:
    """Two columns at a time, which then stay in the cache. The last column of `squares` says
    whether a cluster has rows in the tile."""
    clusters, rows, even = sums.shape
    for i in range(0, even, 2):
        for k in range(clusters):
            if squares[k, -1]:
                end = (k + 1) * rows
                mean_x, mean_y = each(sums, end + MEAN, i), each(sums, end + MEAN, i + 1)
                sum_x = sum_y = xx = yy = spread(0.0)
                for t in range(0, padded, WIDTH):
                    a, b = get(s, POINTS + i, t) - mean_x, get(s, POINTS + i + 1, t) - mean_y
                    share = get(s, costs + k, t)
                    if squared:
                        p, q = share * a, share * b
                        sum_x, sum_y, xx, yy = sum_x + p, sum_y + q, xx + p * a, yy + q * b
                    else:
                        sum_x, sum_y = sum_x + share * a, sum_y + share * b
                add_totals(sums, end + EXTRA, i, sum_x, sum_y)
                if squared:
                    add_totals(squares, k, i, xx, yy)


@kernel(MATRIX, INT, INT, SLAB, MATRIX, BOOL)
def accumulate_winners(
    s: Floats, spare: int, count: int, sums: Floats, squares: Floats, squared: bool
) -> None:
    """Diagonal sums point by point, where each has one cluster and there are many to go through.
    It uses up `SQUARE` rows from `spare` on."""
    clusters, rows, even = sums.shape
    mean, extra = np.uint64(rows + MEAN), np.uint64(rows + EXTRA)
    for first in range(0, count, SQUARE):
        for i in range(0, even, SQUARE):
            turn(s, spare, i, POINTS + i, first)
        for t in range(first, min(count, first + SQUARE)):
            k, share, row = np.uint64(s[WINNER, t]), s[WEIGHT, t], np.uint64(spare + t - first)
            for j in range(np.uint64(even * (k < clusters))):  # or it is noise
                offset = s[row, j] - sums[k, mean, j]
                sums[k, extra, j] += share * offset
                if squared:
                    squares[k, j] += share * offset * offset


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
