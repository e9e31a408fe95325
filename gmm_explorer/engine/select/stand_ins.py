"""Values for the gaps in the sample that Find clusters searches."""

from dataclasses import replace

import numpy as np

from ...core.arrays import Floats, Mask
from ..data.points import Points
from .normal_scores import normal_scores


def lend_variances(values: Floats, variances: Floats, gaps: Mask) -> None:
    """A stand-in is as wide an interval as the known cells of its size, or it would be a spike."""
    for column, spreads, own in zip(values, variances, gaps, strict=True):
        order = np.flatnonzero(~own)[column[~own].argsort()]
        spreads[own] = np.interp(column[own], column[order], spreads[order])


def filled_as_one_cloud(points: Points, gaps: Mask) -> Points:
    """Stand-ins from near rows repeat any chance clump, so they are no evidence of groups."""
    values = np.where(gaps, np.nan, points.values)
    scores = normal_scores(values, np.random.default_rng(1))
    for column, score, own in zip(values, scores, gaps, strict=True):
        column[own] = column[~own].mean() + column[~own].std() * score[own]
    if (variances := points.cells.variances) is not None:
        lend_variances(values, variances := variances.copy(), gaps)
    return Points(values, cells=replace(points.cells, variances=variances))
