"""Small mixtures on a line, fitted to binned values."""

import math

from ...core.arrays import Floats
from .attribution import attribute
from .compiler import BOOL, INT, MATRIX, SLAB, VECTOR, copy, kernel
from .lanes import WIDTH, get, put, spread, total
from .layout import COST, POINTS, SOFT, WEIGHT

_STEPS = 20
_PRIOR_ROWS = 3  # that draw a cluster's own variance towards the pooled one
_SHARES = POINTS
SCRATCH_ROWS = POINTS  # and one for each cluster


@kernel(SLAB, INT, BOOL, SLAB, VECTOR, MATRIX, MATRIX, VECTOR)
def fit_lines(
    bins: Floats,
    clusters: int,
    own_spreads: bool,
    best: Floats,
    scores: Floats,
    fit: Floats,
    s: Floats,
    totals: Floats,
) -> None:
    """EM from runs of equal size. `bins` is lines × (count, mean, mean square) × whole strips.

    Where BIC beats a line's score, `best` takes the clusters' priors, means and variances.
    """
    padded = bins.shape[2]
    for line in range(len(bins)):
        own, count, passed = bins[line], 0.0, 0.0
        for t in range(padded):
            count += own[0, t]
        for t in range(padded):
            s[WEIGHT, t] = size = own[0, t]
            first = min(clusters - 1, int((passed + size / 2) * clusters / count + 1e-9))
            passed += size
            for k in range(clusters):
                s[_SHARES + k, t] = size * (k == first)
        for _ in range(_STEPS if clusters > 1 else 1):
            pooled = 1e-12
            for k in range(clusters):
                sizes = sums = squares = spread(0.0)
                for t in range(0, padded, WIDTH):
                    share = get(s, _SHARES + k, t)
                    sizes, sums = sizes + share, sums + share * get(own, 1, t)
                    squares += share * get(own, 2, t)
                fit[0, k] = total(sizes) + 1e-30
                fit[1, k] = total(sums) / fit[0, k]
                fit[2, k] = max(0.0, total(squares) - fit[1, k] * total(sums))
                pooled += fit[2, k] / count
            for k in range(clusters):
                drawn = (fit[2, k] + _PRIOR_ROWS * pooled) / (fit[0, k] + _PRIOR_ROWS)
                fit[0, k], fit[2, k] = fit[0, k] / count, drawn if own_spreads else pooled
                mean, slope = fit[1, k], 0.5 / fit[2, k]
                constant = mean * mean * slope - math.log(fit[0, k] * math.sqrt(slope / math.pi))
                for t in range(0, padded, WIDTH):
                    distances = get(own, 2, t) - 2 * mean * get(own, 1, t)
                    put(s, _SHARES + k, t, constant + slope * distances)
            totals[COST] = 0.0
            attribute(s, _SHARES, clusters, padded, SOFT, totals)
        score = -totals[COST] - clusters * (2 + own_spreads) / 2 * math.log(count)
        if score > scores[line]:
            scores[line] = score
            copy(best[line], fit)
