"""The pass over the data: attribute a tile of points, add up its statistics, move on.

Each block adds its costs to the tile, and takes its sums from it. Each of those parts is a kernel
of its own, so that its sums fit the processor's registers.
"""

from typing import Any

import numpy as np

from ...core.arrays import Floats, Integers
from . import categorical, gaussian
from . import limits as censoring
from .attribution import attribute
from .compiler import DATA, INT, LABELS, MATRIX, NONE, SCRATCH, SLAB, VECTOR, flat, kernel
from .features import charge_features, sum_features
from .lanes import SQUARE, WIDTH, add_totals, copy_run, each, get, if_less, put, spread
from .layout import (
    CHANGED,
    DIAGONAL_SUMS,
    EXTRA,
    GIVEN,
    HARD,
    LEAST,
    LIMITED,
    LINEAR_SUMS,
    NO_SUMS,
    NOISE,
    POINTS,
    SCALARS,
    TILE,
    UNREACHABLE,
    WEIGHT,
    WINNER,
)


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
    size, noise = len(values), factors[0, NOISE, 0]
    groups = clusters + (rule != GIVEN and noise < UNREACHABLE)
    features = POINTS + 2 * even
    span = 0 if len(variances) or limits is not None else even, even + len(tiled)
    costs, counted = features + span[1], summed.shape[1] - 2
    for k in range(groups):
        level_costs = noise_costs if k == clusters else flat(factors[k])
        constant = categorical.set_slopes(slopes[k], even, tiled, level_costs)
        slopes[k, -1] = constant + (noise if k == clusters else factors[k, SCALARS, 0])
        whole = factors[0, SCALARS, 1] > 0 and not span[0]
        gaussian.set_slopes(slopes[k], factors[min(k, clusters - 1)], size * (k < clusters), whole)
    # With limits each cluster sees other points, and so is charged and summed alone.
    together = clusters if limits is None else 1
    diagonal = wanted_sums <= DIAGONAL_SUMS and size > 0 and limits is None
    squared = wanted_sums != LINEAR_SUMS
    spherical, changed = gaussian.all_spherical(factors, size), 0
    for which in range(len(totals)):
        totals[which] = 0.0
    for start in range(first, last, TILE):
        count = min(TILE, last - start)
        padded = (count + WIDTH - 1) // WIDTH * WIDTH  # with weightless copies of a point
        for i in range(size):
            copy_run(s, POINTS + i, 0, values, i, start, count)
            put(s, POINTS + i, count, each(values, i, start))
            if len(variances):
                copy_run(s, features + i, 0, variances, i, start, count)
        categorical.load(s, features + even, codes, tiled, start, count)
        if weights.size:
            copy_run(s, WEIGHT, 0, weights, 0, start, count)
        for t in range(0, padded if start == first and not weights.size else 0, WIDTH):
            put(s, WEIGHT, t, spread(1.0))
        put(s, WEIGHT, count, spread(0.0))

        for k in range(0, 0 if rule == GIVEN else groups, together):
            some = k, min(k + together, groups)
            if k == clusters:
                for t in range(0, padded, WIDTH):
                    put(s, costs + k, t, each(slopes, k, counted + 1))
                if limits is not None:
                    censoring.charge_noise(s, limits, start, 0, count, factors[0, EXTRA])
            else:
                if limits is not None:
                    censoring.fill(s, data, limits, start, 0, count, factors[k])
                gaussian.charge_distances(
                    s, costs, some, padded, factors, slopes, spherical, values, start + 2 * TILE
                )
            if limits is not None:
                for t in range(0, padded, WIDTH):
                    put(s, costs + k, t, get(s, costs + k, t) + get(s, LIMITED, t))
            if span[0] < span[1]:
                charge_features(s, features, span, costs, some, padded, slopes)
        if rule != GIVEN:
            attribute(s, costs, groups, padded, rule, totals)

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
        if wanted_sums == NO_SUMS:
            continue

        for k in range(groups):
            weight = members = spread(0.0)
            if diagonal:  # which asks only whether there are members
                for t in range(0, padded, WIDTH):
                    weight += get(s, costs + k, t)
                members = weight
            else:
                for t in range(0, padded, WIDTH):
                    share = get(s, costs + k, t)
                    weight, members = weight + share, members + if_less(0.0, share, 1.0, 0.0)
            summed[k, -1] = 0.0
            add_totals(summed, k, counted, weight, members)
        if limits is None:
            sum_features(s, features, span, costs, (0, clusters), padded, summed)
        if not diagonal:
            for k in range(clusters if size else 0):
                if summed[k, -1]:
                    if limits is not None:
                        censoring.fill(s, data, limits, start, 0, count, factors[k])
                        sum_features(s, features, span, costs, (k, k + 1), padded, summed)
                    gaussian.accumulate(s, costs + k, padded, int(summed[k, -1]), sums, k)
        elif rule == HARD and clusters >= SQUARE:
            gaussian.accumulate_winners(s, costs, count, sums, summed, squared)
        else:
            gaussian.accumulate_diagonal(s, costs, padded, sums, summed, squared)

    totals[CHANGED] = changed
    for k in range(groups if wanted_sums != NO_SUMS else 0):
        if k == clusters:
            sums[0, NOISE, 0] += summed[k, counted]
        else:
            sums[k, SCALARS, 0] += summed[k, counted]
            categorical.take_counts(summed[k], even, tiled, flat(sums[k]), sums[k, SCALARS, 0])
            for i in range(size):
                sums[k, i, i] += summed[k, i]
        for f in range(counted + 1):
            summed[k, f] = 0.0
