"""The expected values of cells such as <0.5."""

import math

import numpy as np

from ...core.arrays import Floats, Integers
from ..data.points import Points
from ..model.mixture import Mixture


def beyond_limits(
    mixture: Mixture, values: Floats, limits: Integers, responsibilities: Floats
) -> Floats:
    """D×n values, with each bound replaced by the mean beyond it, given its row's exact cells."""
    from scipy.special import erfcx  # slow to import

    filled, shares = values.copy(), responsibilities[: mixture.clusters]
    if mixture.noise:  # it says nothing of the cell, so the clusters stand in
        shares = shares + mixture.priors[:, None] * responsibilities[mixture.clusters]
    groups = Points(values, gaps=np.isnan(values) | (limits != 0)).by_gaps
    for lacks, first, last in zip(groups.patterns, groups.edges, groups.edges[1:], strict=False):
        rows, has = groups.order[first:last], ~lacks
        cells = np.ix_(lacks, rows)
        if not (sides := limits[cells]).any():
            continue
        known = mixture.vars[:, has]
        slopes = np.linalg.solve(known[:, :, has], known[:, :, lacks])
        offsets = values[np.ix_(has, rows)] - mixture.means[:, has, None]
        centres = mixture.means[:, lacks, None] + slopes.mT @ offsets
        variances = mixture.vars[:, lacks, lacks] - (slopes * known[:, :, lacks]).sum(axis=1)
        spreads = np.sqrt(variances.clip(min=1e-300))[..., None]
        bounds = sides * (values[cells] - centres) / spreads
        means = centres + sides * spreads * math.sqrt(2 / math.pi) / erfcx(bounds / math.sqrt(2))
        filled[cells] = np.where(sides, (shares[:, None, rows] * means).sum(axis=0), np.nan)
    return filled
