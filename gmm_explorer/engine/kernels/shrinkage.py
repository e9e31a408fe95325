"""The shrunk covariance model: Σₖ = (Nₖ Sₖ + m Tₖ) / (Nₖ + m), with m = 2D rows.

The target Tₖ = cₖ P is the pooled covariance P at the cluster's own volume cₖ. P is drawn towards
its diagonal by m rows times the mean of 1 − r², as a strong correlation is sooner known.

While the targets adapt, no objective is sure to rise. Once they are held,
a step is EM for the likelihood less m·Σₖ KL(Tₖ ‖ Σₖ). Unrelated columns take no part.
"""

import math
from typing import Any

from ...core.arrays import Floats
from ..model.covariance import DIAGONAL_PRIOR_ROWS, PRIOR_ROWS
from .compiler import MATRIX, ONE_RUN, SLAB, SLABS, copy, kernel
from .layout import (
    ADAPTING,
    AIM,
    BOUND,
    EQUAL,
    MOMENTS,
    NOISE,
    SCALARS,
    SPARE,
    TURNED,
    UNRELATED,
)
from .linalg import add_multiple, dot, whiten

_VOLUME_ROWS, _LOG_ROWS = 5, 20  # that draw cₖ towards 1, or else its log towards 0
_LEAST_VOLUME = 1e-12
_LEAST_DOUBT = 1e-3  # so that columns on one line still give a target of full rank


@kernel(SLABS, SLAB, MATRIX, ONE_RUN)
def shrink(work: Floats, targets: Floats, columns: Floats, run: Any) -> None:
    """From the moments to the aim."""
    moments, aim, whitener, pooled = work[MOMENTS], work[AIM], work[SPARE, 0], work[TURNED, 0]
    size, apart, tilted = columns.shape[1], columns[UNRELATED], run.orientation > 0
    whole, related, log_volume = run.weight * (1 - moments[0, NOISE, 0]), 0.0, 0.0
    copy(aim, moments)
    for i in range(size):
        related += 1 - apart[i]
    if run.shrinks == ADAPTING and related:
        for i in range(size):
            for j in range(i + 1):
                pooled[i, j] = 0.0
            for k in range(len(aim)):
                add_multiple(pooled[i], moments[k, SCALARS, 0], moments[k, i], i + 1)
            pooled[i, i] = max(pooled[i, i], 2 * columns[BOUND, i])
        doubt = pairs = 1e-300
        for i in range(size if tilted else 0):
            for j in range(i):
                counts, entry = (1 - apart[i]) * (1 - apart[j]), pooled[i, j]
                doubt += counts * max(_LEAST_DOUBT, 1 - entry / pooled[i, i] * entry / pooled[j, j])
                pairs += counts
        kept = whole / (whole + PRIOR_ROWS * related * doubt / pairs)
        for i in range(size if tilted else 0):
            for j in range(i):
                pooled[i, j] *= kept
        copy(whitener, pooled)
        whiten(whitener, size, tilted)
        for i in range(size):  # P⁻¹ takes the whitener's place
            log_volume -= (1 - apart[i]) * math.log(whitener[i, i])
            row, own = whitener[i], whitener[i, i]
            for j in range(i + 1):
                row[j] *= own
            for a in range(i + 1, size * tilted):
                add_multiple(row, whitener[a, i], whitener[a], i + 1)
            for j in range(i + 1):
                row[j] *= (1 - apart[i]) * (1 if i == j else 2 * tilted)
        for k in range(len(aim)):
            count, trace = moments[k, SCALARS, 0] * whole, 0.0
            for i in range(size):
                trace += dot(whitener[i], moments[k, i], i + 1)
            volume = (count * trace / related + _VOLUME_ROWS) / (count + _VOLUME_ROWS)
            if trace < related:  # or a wide cluster would swell a far tighter one, and be cut
                on_logs = max(trace / related, _LEAST_VOLUME) ** (count / (count + _LOG_ROWS))
                volume = min(volume, on_logs)
            volume = 1.0 if run.volume == EQUAL else volume
            targets[k, SCALARS, 0] = log_volume + related * math.log(volume) / 2
            for i in range(size):
                for j in range(0 if tilted else i, i + 1):
                    targets[k, i, j] = volume * pooled[i, j]
    rows = PRIOR_ROWS * related if tilted else DIAGONAL_PRIOR_ROWS
    for k in range(len(aim) if related else 0):
        pull = 1.0 if run.volume == EQUAL else rows / (rows + moments[k, SCALARS, 0] * whole)
        for i in range(size):
            for j in range(0 if tilted else i, 0 if apart[i] else i + 1):
                aim[k, i, j] = aim[k, j, i] = aim[k, i, j] + pull * (
                    targets[k, i, j] - aim[k, i, j]
                )


@kernel(SLAB, SLAB, MATRIX)
def charge_shrinkage(factors: Floats, targets: Floats, columns: Floats) -> float:
    apart, related, total = columns[UNRELATED], 0.0, 0.0
    for a in range(len(apart)):
        related += 1 - apart[a]
    for k in range(len(factors)):
        total -= targets[k, SCALARS, 0] + related / 2
        for a in range(len(apart)):
            if apart[a]:
                continue
            total -= math.log(factors[k, a, a] * math.sqrt(2))
            for i in range(a + 1):
                row = dot(targets[k, i], factors[k, a], i)
                total += factors[k, a, i] * (2 * row + factors[k, a, i] * targets[k, i, i])
    return PRIOR_ROWS * related * total
