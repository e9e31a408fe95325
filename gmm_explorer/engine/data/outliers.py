"""Rows so far from all others that any cluster that took one in would be wrecked."""

import numpy as np

from ...core.arrays import Floats, Integers

_LEAST_ROWS = 20
_HANDFUL = 5  # so many far rows together are a cluster
_MOST_FAR = 2000
FAR, APART = 2.0, 0.8  # a gap, over the range of all the rows on its near side


def outlying_rows(
    values: Floats, ordered_sample: Floats, widths: Floats, gap: float = FAR
) -> Integers:
    """`ordered_sample` has each column of a sample of the D×N values in rising order."""
    count = ordered_sample.shape[1]
    if count < _LEAST_ROWS:
        return np.empty(0, np.intp)
    trim = min(_HANDFUL - 1 + count // 50, count // 8)
    low, high = ordered_sample[:, trim], ordered_sample[:, -1 - trim]
    reach, far = np.maximum(high - low, widths), set[int]()
    for column, bottom, top, span in zip(values, low, high, reach, strict=True):
        if column.max() > top + gap * span:
            far.update(_beyond_a_gap(column, top, span, gap).tolist())
        if column.min() < bottom - gap * span:
            far.update(_beyond_a_gap(-column, -bottom, span, gap).tolist())
    rows = np.array(sorted(far) if len(far) <= _MOST_FAR else [], np.intp)
    scaled = values[:, rows].T / reach
    company = [(np.abs(scaled - row).max(axis=1) <= 1).sum() for row in scaled]
    return rows[np.array(company, int) < _HANDFUL]


def _beyond_a_gap(column: Floats, top: float, span: float, gap: float) -> Integers:
    """A long tail is no gap: the range grows with each row along it."""
    tail = np.append(top, np.sort(column[column > top]))
    jumps = np.flatnonzero(np.diff(tail) > gap * (span + tail[:-1] - top))
    return np.flatnonzero(column > tail[jumps[0]]) if jumps.size else jumps
