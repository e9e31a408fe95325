"""Rows so far from all others that any cluster that took one in would be wrecked."""

from collections.abc import Callable

import numpy as np

from ...core.arrays import Floats, Integers, Mask

LEAST_ROWS, _ROWS_A_COLUMN = 20, 5
_ROUNDS = 3  # of trimming, as one far row may hide another
_HANDFUL = 5  # so many far rows together are a cluster
_MOST_FAR = 2000
_ACROSS = 1.5  # radii of a cloud; in many columns any two of its rows lie about so far apart
FAR, APART = 2.0, 0.8  # a gap, over the range of all the rows on its near side


def outlying_rows(
    values: Floats, ordered_sample: Floats, widths: Floats, gap: float, least: int = LEAST_ROWS
) -> Integers:
    """`ordered_sample` has each column of a sample of the D×N values in rising order."""
    count = ordered_sample.shape[1]
    if count < least:
        return np.empty(0, np.intp)
    trim = _trimmed(count)
    low, high = ordered_sample[:, trim], ordered_sample[:, -1 - trim]
    reach, far = np.maximum(high - low, widths), set[int]()
    for column, bottom, top, span in zip(values, low, high, reach, strict=True):
        if column.max() > top + gap * span:
            far.update(_beyond_a_gap(column, top, span, gap).tolist())
        if column.min() < bottom - gap * span:
            far.update(_beyond_a_gap(-column, -bottom, span, gap).tolist())
    rows = np.array(sorted(far) if len(far) <= _MOST_FAR else [], np.intp)
    return rows[_lonely(values[:, rows].T / reach)]


def rows_against_the_grain(values: Floats, floor: Floats, gap: float) -> Integers:
    """Those that lie apart given how the columns go together, though each cell may be usual.
    The distances are Mahalanobis', from the other rows less the farthest, plus a `floor`."""
    size, count = values.shape
    if size < 2 or count < max(LEAST_ROWS, _ROWS_A_COLUMN * size):
        return np.empty(0, np.intp)
    near, most = np.arange(count), count - _trimmed(count)
    for _ in range(_ROUNDS):
        white = whitener(values[:, near], floor)(values)
        squares = (white * white).sum(axis=0)
        squares[near] /= (1 - (1 + squares[near]) / len(near)).clip(min=1e-9)  # as if left out
        near = np.argpartition(squares, most - 1)[:most]
    return rows_beyond(np.sqrt(squares), near, gap, lambda rows: white[:, rows])


def whitener(usual: Floats, floor: Floats) -> Callable[[Floats], Floats]:
    """Turns D×n values so that their lengths are Mahalanobis' distances from the `usual` ones."""
    mean = usual.mean(axis=1, keepdims=True)
    scatter = (offsets := usual - mean) @ offsets.T / usual.shape[1]
    turn = np.linalg.inv(np.linalg.cholesky(scatter + np.diag(floor + 1e-9 * scatter.diagonal())))
    return lambda values: turn @ (values - mean)


def rows_beyond(
    lengths: Floats, usual: Integers, gap: float, whitened: Callable[[Integers], Floats]
) -> Integers:
    """Those that a gap parts from the `usual` rows, and that have no company there."""
    edge = float(lengths[usual].max())
    rows = _beyond_a_gap(lengths, edge, edge, gap) if edge else usual[:0]
    if not 0 < len(rows) <= _MOST_FAR:
        return rows[:0]
    return rows[_lonely(whitened(rows).T / (_ACROSS * edge), 2)]


def _trimmed(count: int) -> int:
    return min(_HANDFUL - 1 + count // 50, count // 8)


def _lonely(rows: Floats, norm: float = np.inf) -> Mask:
    """A row at the rim of a handful belongs to it."""
    near = np.array([np.linalg.norm(rows - row, norm, axis=1) <= 1 for row in rows], bool)
    near = near.reshape(len(rows), len(rows))
    return np.asarray(~(near @ (near.sum(axis=1) >= _HANDFUL)))


def _beyond_a_gap(column: Floats, top: float, span: float, gap: float) -> Integers:
    """A long tail is no gap: the range grows with each row along it."""
    tail = np.append(top, np.sort(column[column > top]))
    jumps = np.flatnonzero(np.diff(tail) > gap * (span + tail[:-1] - top))
    return np.flatnonzero(column > tail[jumps[0]]) if jumps.size else jumps
