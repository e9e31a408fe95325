"""The pass over the data: attribute a tile of points, add up its statistics, move on.

The blocks give their costs for a strip of the tile, and take their sums from the whole of it. What
lies between, the attribution, is the same for all. The cells' variances and the levels' indicators
are *features*: each adds a multiple of itself to a cost, and is summed as it is.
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
    SCRATCH,
    SLAB,
    VECTOR,
    flat,
    helper,
    inlined,
    kernel,
)
from .lanes import (
    WIDTH,
    Strip,
    all_zero,
    copy_run,
    exponent,
    floor,
    get,
    if_equal,
    if_less,
    larger,
    power_of_two,
    prefetch,
    put,
    smaller,
    spread,
    total,
)
from .layout import (
    CHANGED,
    COST,
    DIAGONAL_SUMS,
    ENTROPY,
    EXTRA,
    GIVEN,
    HARD,
    HARD_ENTROPY,
    LEAST,
    LIMITED,
    NO_SUMS,
    NOISE,
    POINTS,
    SCALARS,
    SOFT,
    TILE,
    UNREACHABLE,
    WEIGHT,
    WINNER,
)

_NEGLIGIBLE = 50.0  # nats above the cheapest cluster, beyond which a responsibility is 0
_VANISHING = 2e-22  # just above exp(−_NEGLIGIBLE)
_MANY = 8  # clusters, from which on sums are quicker row by row
_LN2 = 0.6931471805599453


@inlined
def _exp(x: Strip) -> Strip:
    """For x from −700 to 0, to 14 digits."""
    power = floor(x * (1 / _LN2) + 0.5)
    r = x - power * _LN2
    square = r * r
    fourth = square * square
    low = 1.0 + r + square * (1 / 2 + r * (1 / 6))
    middle = 1 / 24 + r * (1 / 120) + square * (1 / 720 + r * (1 / 5040))
    high = 1 / 40320 + r * (1 / 362880) + square * (1 / 3628800 + r * (1 / 39916800))
    return (low + fourth * (middle + fourth * high)) * power_of_two(power)


@inlined
def _log(x: Strip) -> Strip:
    """For x from 1 up, by the series of 2·atanh."""
    power = exponent(x * 1.4142135623730951)
    nearest = power_of_two(power)
    s = (x - nearest) / (x + nearest)
    z = s * s
    high = 1 / 11 + z * (1 / 13 + z * (1 / 15 + z * (1 / 17 + z * (1 / 19))))
    series = 1.0 + z * (1 / 3 + z * (1 / 5 + z * (1 / 7 + z * (1 / 9 + z * high))))
    return 2.0 * s * series + power * _LN2


@inlined
def _weighed(s: Floats, first: int, t: int, slopes: Floats, k: int, low: int, high: int) -> Strip:
    """The features' part of cluster k's cost, in two sums that do not wait for each other."""
    one = other = spread(0.0)
    for f in range(low, high - 1, 2):
        one += slopes[k, np.uint64(f)] * get(s, first + f, t)
        other += slopes[k, np.uint64(f + 1)] * get(s, first + f + 1, t)
    if (high - low) % 2:
        one += slopes[k, high - 1] * get(s, first + high - 1, t)
    return one + other


@helper
def _sum_features(
    s: Floats,
    first: int,
    low: int,
    high: int,
    shares: int,
    first_cluster: int,
    last_cluster: int,
    padded: int,
    present: Floats,
    summed: Floats,
) -> None:
    """Two features by two clusters at a time. The scratch has room for one more of each."""
    for f in range(low, high, 2):
        for k in range(first_cluster, last_cluster, 2):
            paired = k + 1 < last_cluster
            if not (present[k] or present[k + 1]):
                continue
            a = b = c = d = spread(0.0)
            for t in range(0, padded, WIDTH):
                x, y = get(s, first + f, t), get(s, first + f + 1, t)
                p, q = get(s, shares + k, t), get(s, shares + k + paired, t)
                a, b, c, d = a + p * x, b + p * y, c + q * x, d + q * y
            summed[k, f] += total(a)
            summed[k, f + 1] += total(b)
            if paired:
                summed[k + 1, f] += total(c)
                summed[k + 1, f + 1] += total(d)


@kernel(DATA, NONE, INT, INT, SLAB, INT, INT, SLAB, VECTOR, LABELS, MATRIX, MATRIX, SCRATCH)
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
    scratch: Any,
) -> None:
    """Fills `sums`, about the centres that it holds, and `totals` from points `first` to `last`.

    `table` is K×N, with one more row for noise, whose label is K. It may be empty, as may `labels`
    and the 1×N `point_costs`. With `limits` this is compiled a second time.
    """
    values, weights, variances, codes, tiled, noise_costs, _ = data
    s, slopes, summed = scratch
    clusters, _, even = factors.shape
    size, tilted, noise = len(values), factors[0, SCALARS, 1] > 0, factors[0, NOISE, 0]
    groups = clusters + (rule != GIVEN and noise < UNREACHABLE)
    features = POINTS + 2 * even
    lowest, highest = 0 if len(variances) or limits is not None else even, even + len(tiled)
    costs = features + highest
    for k in range(groups):
        level_costs = noise_costs if k == clusters else flat(factors[k])
        constant = categorical.set_slopes(slopes[k], even, tiled, level_costs)
        slopes[k, highest] = constant + (noise if k == clusters else factors[k, SCALARS, 0])
        if not lowest:
            gaussian.set_slopes(slopes[k], factors[min(k, clusters - 1)], size * (k < clusters))
    # With limits each cluster sees other points, and so is summed alone.
    diagonal = wanted_sums == DIAGONAL_SUMS and size > 0 and limits is None
    by_rows, present = diagonal and rule == HARD and clusters >= _MANY, slopes[:, -1]
    spherical = gaussian.all_spherical(factors, size) and not tilted
    cost = hard_entropy = entropy = spread(0.0)
    changed = 0
    for start in range(first, last, TILE):
        count = min(TILE, last - start)
        padded = (count + WIDTH - 1) // WIDTH * WIDTH  # with weightless copies of a point
        for i in range(size):
            copy_run(s, POINTS + i, 0, values, i, start, count)
            if count < padded:
                put(s, POINTS + i, count, spread(values[i, start]))
            if len(variances):
                copy_run(s, features + i, 0, variances, i, start, count)
        categorical.load(s, features + even, codes, tiled, start, count)
        for t in range(0, padded, WIDTH):
            put(s, WEIGHT, t, spread(1.0))
        if weights.size:
            copy_run(s, WEIGHT, 0, weights, 0, start, count)
        if count < padded:
            put(s, WEIGHT, count, spread(0.0))

        for t in range(0, 0 if rule == GIVEN else padded, WIDTH):
            least, winner, weight = spread(np.inf), spread(0.0), get(s, WEIGHT, t)
            for k in range(groups):
                for i in range(k, size, groups):  # a few at a time, so that none is waited for
                    prefetch(values, i, start + 2 * TILE + t)
                own = spread(slopes[k, highest])
                if limits is not None:
                    end = min(t + WIDTH, count)
                    if k < clusters:
                        censoring.fill(s, data, limits, start, t, end, factors[k])
                    else:
                        censoring.charge_noise(s, limits, start, t, end, factors[0, EXTRA])
                    own += get(s, LIMITED, t)
                if k < clusters:
                    own += gaussian.cost(s, t, factors, k, size, tilted, spherical)
                if lowest < highest:
                    own += _weighed(s, features, t, slopes, k, lowest, highest)
                put(s, costs + k, t, own)
                winner, least = if_less(own, least, k, winner), smaller(least, own)
            if rule == SOFT:
                whole = gaps = spread(0.0)
                for k in range(costs, costs + groups):
                    gap = smaller(_NEGLIGIBLE, get(s, k, t) - least)
                    if all_zero(gap - _NEGLIGIBLE):
                        put(s, k, t, spread(0.0))
                        continue
                    share = larger(0.0, _exp(0.0 - gap) - _VANISHING)
                    put(s, k, t, share)
                    whole, gaps = whole + share, gaps + share * gap
                doubt, scale = _log(whole), weight / whole
                for k in range(costs, costs + groups):
                    put(s, k, t, get(s, k, t) * scale)
                least -= doubt
                hard_entropy, entropy = hard_entropy + weight * doubt, entropy + scale * gaps
            for k in range(groups if rule == HARD else 0):
                put(s, costs + k, t, if_equal(winner, k, weight, 0.0))
            cost += if_less(0.0, weight, weight * least, 0.0)
            put(s, WINNER, t, winner)
            put(s, LEAST, t, least)

        at = np.uint64(start)
        for t in range(count if len(labels) else 0):
            label = np.uint8(np.int32(s[WINNER, t]))
            changed += labels[at + np.uint64(t)] != label
            labels[at + np.uint64(t)] = label
        if point_costs.size:
            copy_run(point_costs, 0, start, s, LEAST, 0, count)

        for k in range(groups if table.size else 0):
            if rule == GIVEN:
                copy_run(s, costs + k, 0, table, k, start, count)
                for t in range(0, padded, WIDTH):
                    put(s, costs + k, t, get(s, costs + k, t) * get(s, WEIGHT, t))
            else:
                copy_run(table, k, start, s, costs + k, 0, count)
        if by_rows:
            gaussian.accumulate_winners(s, count, sums, summed)
        for k in range(0 if wanted_sums == NO_SUMS else groups):
            row = costs + k
            weight = members = spread(0.0)
            for t in range(0, padded, WIDTH):
                share = get(s, row, t)
                weight, members = weight + share, members + if_less(0.0, share, 1.0, 0.0)
            if k == clusters:
                sums[0, NOISE, 0] += total(weight)
                continue
            present[k] = total(members)
            sums[k, SCALARS, 0] += total(weight)
        if wanted_sums == NO_SUMS:
            continue
        if limits is None:
            _sum_features(s, features, lowest, highest, costs, 0, clusters, padded, present, summed)
        for k in range(clusters if size and not diagonal else 0):
            if not present[k]:
                continue
            if limits is not None:
                censoring.fill(s, data, limits, start, 0, count, factors[k])
                _sum_features(s, features, 0, highest, costs, k, k + 1, padded, present, summed)
            gaussian.accumulate(
                s, costs + k, padded, int(present[k]) if even > 2 else padded, sums, k
            )
        if diagonal and not by_rows:
            gaussian.accumulate_diagonal(s, costs, padded, sums, present)

    for k in range(clusters if wanted_sums != NO_SUMS and (by_rows or lowest < highest) else 0):
        categorical.take_counts(summed[k], even, tiled, flat(sums[k]), sums[k, SCALARS, 0])
        for f in range(highest + 1):
            if f < size:
                sums[k, f, f] += summed[k, f]
            summed[k, f] = 0.0
    totals[COST], totals[CHANGED] = total(cost), changed
    totals[HARD_ENTROPY], totals[ENTROPY] = total(hard_entropy), total(hard_entropy + entropy)
