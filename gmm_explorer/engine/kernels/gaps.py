"""The pass over rows with missing values: exact EM (Ghahramani and Jordan 1994).

The rows come grouped by which cells they lack. Each group gets the ordinary pass under the marginal
of its own columns, and its sums are then completed by regression, so a gap costs no work per row.
"""

import math
from typing import Any

import numpy as np

from ...core.arrays import Floats, Integers, Mask
from .compiler import (
    DATA,
    EDGES,
    INT,
    LABELS,
    MASKS,
    MATRIX,
    NONE,
    SCRATCH,
    SLAB,
    SLABS,
    VECTOR,
    clear,
    copy,
    helper,
    kernel,
)
from .e_step import e_step
from .layout import EXTRA, FULL_SUMS, MEAN, NO_SUMS, NOISE, SCALARS, UNREACHABLE
from .linalg import add_multiple, dot


@helper
def _marginalise(factor: Floats, dropped: Floats, missing: Mask, gaussian: bool) -> None:
    """Rotations gather all that a missing column adds to the cost into one row, which is dropped.
    That row says how the column depends on the others."""
    size = len(missing)
    for j in range(size):
        if not missing[j]:
            continue
        for c in range(size):
            dropped[j, c] = factor[j, c] if c <= j else 0.0
            factor[j, c] = 0.0
        for i in range(j + 1, size):
            if factor[i, j]:
                length = math.sqrt(dropped[j, j] * dropped[j, j] + factor[i, j] * factor[i, j])
                cos, sin = dropped[j, j] / length, factor[i, j] / length
                for c in range(np.uint64(i + 1)):
                    a, b = dropped[j, c], factor[i, c]
                    dropped[j, c], factor[i, c] = cos * a + sin * b, cos * b - sin * a
                factor[i, j] = 0.0
        if gaussian:
            factor[SCALARS, 0] += math.log(dropped[j, j] / math.sqrt(math.pi))


@helper
def _complete(sums: Floats, dropped: Floats, mean: Floats, missing: Mask, gaussian: bool) -> None:
    """Each missing column gets the sums that its conditional mean and variance give."""
    size, count = len(missing), sums[SCALARS, 0]
    for i in range(np.uint64(size)):
        for j in range(i):
            sums[j, i] = sums[i, j]
    for j in range(size - 1, -1, -1):
        if not missing[j]:
            continue
        slopes, pivot = dropped[j], dropped[j, j]
        intercept, total = mean[j] - sums[MEAN, j], 0.0
        for c in range(size):
            slopes[c] = 0.0 if c == j else -slopes[c] / pivot
            intercept += slopes[c] * (sums[MEAN, c] - mean[c])
            total += slopes[c] * sums[EXTRA, c]
        sums[EXTRA, j] = total = total + intercept * count
        square = intercept * total + (count / (2 * pivot * pivot) if gaussian else 0.0)
        for i in range(size):
            if i != j:
                product = intercept * sums[EXTRA, i] + dot(slopes, sums[i], size)
                sums[j, i] = sums[i, j] = product
                square += slopes[i] * product
        sums[j, j] = square


@kernel(
    DATA, NONE, INT, INT, SLAB, INT, INT, SLAB, VECTOR, LABELS, MATRIX, MATRIX, SCRATCH,
    EDGES, MASKS, SLABS,
)  # fmt: skip
def e_step_with_gaps(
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
    edges: Integers,
    patterns: Mask,
    work: Floats,
) -> None:
    """As `e_step`. The points from `edges[p]` on lack the columns marked in `patterns[p]`."""
    marginal, dropped, own = work[0], work[1], work[2]
    clusters, rows, even = factors.shape
    gaussian, cost, hard_entropy, entropy, changed = factors[0, NOISE, 1] > 0, 0.0, 0.0, 0.0, 0.0
    if wanted_sums != NO_SUMS and factors[0, SCALARS, 1]:
        wanted_sums = FULL_SUMS
    for p in range(len(patterns)):
        low, high, missing = max(first, edges[p]), min(last, edges[p + 1]), patterns[p]
        if low >= high:
            continue
        copy(marginal, factors)
        for k in range(clusters):
            _marginalise(marginal[k], dropped[k], missing, gaussian)
            clear(own[k])
            copy(own[k, MEAN], sums[k, MEAN])
        for j in range(len(missing) if factors[0, NOISE, 0] < UNREACHABLE else 0):
            marginal[0, NOISE, 0] -= math.log(factors[0, EXTRA, j]) if missing[j] else 0.0
        e_step(
            data, limits, low, high, marginal, rule, wanted_sums, own, totals, labels,
            point_costs, table, scratch,
        )  # fmt: skip
        cost, hard_entropy = cost + totals[0], hard_entropy + totals[1]
        entropy, changed = entropy + totals[2], changed + totals[3]
        for k in range(0 if wanted_sums == NO_SUMS else clusters):
            if own[k, SCALARS, 0]:
                _complete(own[k], dropped[k], factors[k, MEAN], missing, gaussian)
            for i in range(0 if own[k, SCALARS, 0] else rows + NOISE, rows):
                add_multiple(sums[k, i], 1.0, own[k, i], min(i + 1, even) * (i != rows + MEAN))
    totals[0], totals[1], totals[2], totals[3] = cost, hard_entropy, entropy, changed
