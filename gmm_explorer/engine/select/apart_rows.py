"""Single rows that would decide the scales and the tests, if they stayed in the sample."""

import numpy as np

from ...core.arrays import Floats, Integers
from ..data.outliers import APART, FAR, rows_against_the_grain
from ..data.points import Points
from ..data.transforms import Transform
from .scattered import MOST_OF_FEW

_SLOWEST = 1 / 3  # as of Student's t with three degrees of freedom
_CHANCE = 0.01  # that a heavy tail passes for an outlier


def rows_apart(values: Floats, scales: list[Transform | None]) -> tuple[Integers, bool]:
    """Of D×n values with NaN in the gaps, and whether one is noise even beside a single cluster."""
    # Not z-scores: beside a very far outlier, those would make all other rows equal.
    scaled, complete = values.copy(), np.flatnonzero(~np.isnan(values).any(axis=0))
    for own, how in zip(scaled, scales, strict=True):
        own[:] = how.forward(own) if how else own
        if (gaps := np.isnan(own)).any():
            own[gaps] = np.median(own[~gaps])
    cloud = Points(scaled)

    def and_odd(rows: Integers, gap: float) -> Integers:
        rest = np.setdiff1d(complete, rows)
        odd = rows_against_the_grain(scaled[:, rest], cloud.least_variances, gap)
        return np.concatenate([rows, rest[odd]])

    if len(apart := and_odd(cloud.beyond(APART), APART)) > MOST_OF_FEW * cloud.count:
        apart = cloud.outliers
    far = np.intersect1d(apart, and_odd(cloud.outliers, FAR)) if apart.size else apart
    return apart, _beyond_the_tails(scaled, far)


def _beyond_the_tails(values: Floats, rows: Integers) -> bool:
    """Whether one of the rows lies farther out than a heavy tail would reach in any column, going
    by how slowly the other rows thin out (Hill's estimator)."""
    if not rows.size:
        return False
    distances = np.abs(values - np.median(values, axis=1, keepdims=True))
    rest = np.sort(np.delete(distances, rows, axis=1)) + 1e-300
    tails = np.log(rest[:, -max(6, round(rest.shape[1] ** 0.5)) :])
    slowness = (tails[:, 1:] - tails[:, :1]).mean(axis=1).clip(max=_SLOWEST)
    leaps = np.log(distances[:, rows].max(axis=1) + 1e-300) - tails[:, 0]
    return bool((leaps > slowness * np.log(tails.size / _CHANCE)).any())
