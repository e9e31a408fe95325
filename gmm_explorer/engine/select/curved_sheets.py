"""Columns that follow from others by any formula, such as a vector's length or a shape's roundness.

No formula is tried. Among rows that are alike in the other columns, a plane predicts such a column
nearly exactly, and far better than one plane through all the rows.
"""

import numpy as np

from ...core.arrays import Floats, Mask

_LEAST_ROWS, _MOST_ROWS, _PROBES = 100, 1000, 32
_MOST_COLUMNS = 12
_CURVED = 0.3  # of the error of one plane through all the rows
_THIN = 0.35  # of the usual difference from a neighbour's value
_HOPELESS = 2.5  # times those limits, before the columns that matter are known
_SLOPE = 0.05  # from which a column is a source


def curved_sources(values: Floats, variances: Floats, usable: Mask, multimodal: Mask) -> Mask:
    """D×D: whether each column follows from each other. `values` is standardized, D×n, and NaN in
    a gap. Of those that follow from each other, the least correlated stay. So does one with several
    modes, unless a source has them too."""
    found, left = np.zeros((len(values),) * 2, bool), np.flatnonzero(usable)
    rows = np.flatnonzero(~np.isnan(values[left]).any(axis=0))
    rows = rows[:: 1 + len(rows) // _MOST_ROWS]
    while 2 <= len(left) <= _MOST_COLUMNS and len(rows) >= _LEAST_ROWS:
        own = values[np.ix_(left, rows)]
        sources = _on_a_sheet(own, np.median(variances[np.ix_(left, rows)], axis=1))
        follows = sources.any(axis=1) & (~multimodal[left] | sources @ multimodal[left])
        if not follows.any():
            break
        dependence = ((own @ own.T) ** 2).sum(axis=1) / len(rows) ** 2
        at = np.lexsort((dependence.round(9), ~multimodal[left], follows))[-1]
        found[left[at], left] = sources[at]
        left = np.delete(left, at)
    return found


def _on_a_sheet(values: Floats, roundings: Floats) -> Mask:
    """The second round seeks neighbours only in the columns that mattered in the first."""
    others = slopes = 1 - np.eye(len(values))
    precision = np.linalg.inv(np.cov(values) + 1e-9 * np.eye(len(values)))
    fitted = precision / precision.diagonal()[:, None]
    for slack in (_HOPELESS, 1.0):
        errors, spreads, normals = _local_planes(values, others * (slopes**2 + 1e-4))
        errors = errors.clip(min=np.sqrt(roundings) / 4 + 1e-6)  # ties predict each other
        # A small group beside a flat sheet tilts the fitted plane, but not the usual local one.
        rests = np.array([fitted, np.median(normals, axis=1)]) @ values
        rests -= np.median(rests, axis=2, keepdims=True)
        flat = np.median(np.abs(rests), axis=2).min(axis=0)
        slopes = np.median(np.abs(normals), axis=1)
        if not (close := errors < slack * np.minimum(_CURVED * flat, _THIN * spreads)).any():
            break
    return np.asarray(close[:, None] & (others * slopes > _SLOPE))


def _local_planes(values: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column is predicted at some rows from their neighbours, which its row of `weights`
    picks. Gives its median error and difference from them, and the planes' normals."""
    size, count = values.shape
    each, probes = np.arange(size), (2 * np.arange(_PROBES) + 1) * count // (2 * _PROBES)
    at = values[:, probes].T
    distances = (weights @ values**2)[:, None] - 2 * (weights[:, None] * at) @ values
    distances[:, range(_PROBES), probes] = np.inf
    near = values.T[np.argpartition(distances, 2 * size + 6)[..., : 2 * size + 6]]
    spreads = np.median(np.abs(near[each, :, :, each] - at.T[..., None]), axis=2)  # 0 among ties
    near -= (centres := near.mean(axis=2, keepdims=True))
    scatters = near.swapaxes(2, 3) @ near
    ridge = 1e-5 * np.trace(scatters, axis1=2, axis2=3)[..., None, None] + 1e-12
    normals = np.linalg.solve(scatters + ridge * np.eye(size), np.eye(size)[:, None, :, None])
    normals = normals[..., 0] / normals[each, :, each]
    errors = np.abs((normals * (at - centres[:, :, 0])).sum(axis=2))
    return np.median(errors, axis=1), np.median(spreads, axis=1), normals
