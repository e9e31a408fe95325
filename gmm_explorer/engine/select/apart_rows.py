"""Single rows that would decide the scales and the tests, if they stayed in the sample."""

import numpy as np

from ...core.arrays import Floats, Integers
from ...core.progress import chunks
from ..data.outliers import (
    APART,
    FAR,
    LEAST_ROWS,
    outlying_rows,
    rows_against_the_grain,
    rows_beyond,
    whitener,
)
from ..data.points import Points
from ..data.transforms import Transform, on_scales
from .scattered import MOST_OF_FEW

_SLOWEST = 1 / 3  # as of Student's t with three degrees of freedom
_FEWEST = 8  # rows, among which one may lie apart
_CHANCE = 0.01  # that a heavy tail passes for an outlier


def rows_apart(values: Floats, scales: list[Transform | None]) -> tuple[Integers, bool]:
    """Of D×n values with NaN in the gaps, and whether one is noise even beside a single cluster."""
    # Not z-scores: beside a very far outlier, those would make all other rows equal.
    scaled, complete = on_scales(values, scales), np.flatnonzero(~np.isnan(values).any(axis=0))
    for own in scaled:
        if (gaps := np.isnan(own)).any():
            own[gaps] = np.median(own[~gaps])
    cloud = Points(scaled)

    def and_odd(rows: Integers, gap: float) -> Integers:
        rest = np.setdiff1d(complete, rows)
        odd = rows_against_the_grain(scaled[:, rest], cloud.least_variances, gap)
        return np.concatenate([rows, rest[odd]])

    if cloud.count < LEAST_ROWS:  # too few to show a tail, and narrower gaps are usual
        return outlying_rows(scaled, np.sort(scaled), cloud.widths, FAR, _FEWEST), False
    if len(apart := and_odd(cloud.beyond(APART), APART)) > MOST_OF_FEW * cloud.count:
        apart = cloud.outliers
    far = np.intersect1d(apart, and_odd(cloud.outliers, FAR)) if apart.size else apart
    if not far.size:
        return apart, False
    if _beyond_the_tails(offsets := _from_the_middle(scaled), far):
        return apart, True
    if (usual := np.setdiff1d(complete, apart)).size <= 2 * len(scaled):
        return apart, False
    lengths = np.linalg.norm(whitener(scaled[:, usual], cloud.least_variances)(scaled), axis=0)
    lengths[np.isnan(values).any(axis=0)] = 0
    return apart, _beyond_the_tails(lengths[None], far, offsets[:, usual])


def has_far_rows(whole: Points, scales: list[Transform | None], usual: Integers) -> bool:
    """Of a long table. Its sample, the `usual` rows, may lack a far row, or that row's company."""
    sample = Points(on_scales(whole.values[:, usual], scales))
    turn = whitener(sample.values, sample.least_variances)

    def whitened(rows: Integers | slice) -> Floats:
        return turn(on_scales(whole.values[:, rows], scales))

    lengths = np.hstack([np.linalg.norm(whitened(part), axis=0) for part in chunks(whole.count)])
    far = rows_beyond(lengths, usual, FAR, whitened)
    return bool(far.size) and _beyond_the_tails(lengths[None], far, _from_the_middle(sample.values))


def _from_the_middle(values: Floats) -> Floats:
    return np.asarray(np.abs(values - np.median(values, axis=1, keepdims=True)))


def _beyond_the_tails(distances: Floats, rows: Integers, columns: Floats | None = None) -> bool:
    """Whether one of the rows lies farther out than a heavy tail would reach, by any of these
    distances. One over many `columns` hides their tails at first, but ends like the heaviest."""
    starts, slowness, count = _tails(np.delete(distances, rows, axis=1))
    if columns is not None:
        slowness = slowness.clip(min=_tails(columns)[1].max())
    leaps = np.log(distances[:, rows].max(axis=1) + 1e-300) - starts
    return bool((leaps > slowness * np.log(count / _CHANCE)).any())


def _tails(distances: Floats) -> tuple[Floats, Floats, int]:
    """The logs of where they start, how slowly they thin out (Hill's estimator), and their size."""
    tails = np.log(np.sort(distances)[:, -max(6, round(distances.shape[1] ** 0.5)) :] + 1e-300)
    return tails[:, 0], (tails[:, 1:] - tails[:, :1]).mean(axis=1).clip(max=_SLOWEST), tails.size
