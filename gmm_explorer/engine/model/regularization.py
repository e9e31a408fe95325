"""The covariance floor: finds collapsed clusters and gives them a usable thickness.

Finding and mending use different levels. A cluster counts as collapsed only when it has
no spread to speak of, so a healthy one is never touched. Its flat directions then get a
much larger, fixed thickness, which keeps the matrix well conditioned and the criterion
free of rounding noise.
"""

import numpy as np

from ..arrays import Floats, Integers
from ..points import ROUNDING
from .covariance import variances
from .mixture import positive_definite

_FLAT_AGAINST_WIDTH = 1e-8  # standard deviation, as a share of the column's width
_FLAT_AGAINST_SELF = 1e-12  # variance, as a share of the cluster's own in that column
_THICKNESS = 1e-3  # standard deviation, as a share of the column's width


def resolution(means: Floats, widths: Floats) -> Floats:
    """The variance, K×D, below which a spread about these means is only rounding."""
    return np.maximum(ROUNDING * np.abs(means), _FLAT_AGAINST_WIDTH * widths) ** 2


def regularize(
    vars: Floats, means: Floats, widths: Floats, previous: Floats | None = None
) -> tuple[Floats, Integers]:
    """Floored covariances, and how many directions of each were flat.

    With `previous`, no covariance explains its points worse than the one before
    it did, which keeps the criterion monotonic.
    """
    flat = np.maximum(resolution(means, widths), _FLAT_AGAINST_SELF * variances(vars))
    margins = vars - flat[:, :, None] * np.eye(len(widths))
    regularized = np.zeros(len(vars), np.intp)
    if positive_definite(margins):
        return vars, regularized
    mended = vars.copy()
    for k, scatter in enumerate(vars):
        if not positive_definite(margins[k]):
            before = None if previous is None else previous[k]
            mended[k], regularized[k] = _thicken(scatter, flat[k], widths, before)
    return mended, regularized


def _thicken(
    scatter: Floats, flat: Floats, widths: Floats, previous: Floats | None
) -> tuple[Floats, int]:
    least = np.sqrt(flat)
    values, vectors = np.linalg.eigh(scatter / np.outer(least, least))
    directions = max(1, int((values < 1).sum()))
    # In the basis scaled by `unit`, the flat eigenvalues are raised to `level`.
    unit = np.maximum(_THICKNESS * widths, least)
    basis = np.linalg.qr(vectors[:, :directions] * (unit / least)[:, None]).Q

    def across(matrix: Floats) -> Floats:
        return np.asarray(basis.T @ (matrix / np.outer(unit, unit)) @ basis)

    level = 1.0
    if previous is not None:
        lowest = np.linalg.eigvalsh(across(np.diag(flat)))[-1]
        level = max(lowest, min(level, np.linalg.eigvalsh(across(previous))[0]))
    lift = basis * unit[:, None]
    mended = scatter + lift @ (level * np.eye(directions) - across(scatter)) @ lift.T
    mended = (mended + mended.T) / 2
    if not positive_definite(mended):
        mended = scatter + np.diag(unit**2)  # spreads too far apart for float64 to separate
    if previous is not None and _misfit(previous, scatter) < _misfit(mended, scatter) - 1e-9:
        mended = previous
    return mended, directions


def _misfit(covariance: Floats, scatter: Floats) -> float:
    """−2 × the log-likelihood per point, up to a constant, of points with this scatter."""
    deviations = np.sqrt(np.diag(covariance))
    scale = np.outer(deviations, deviations)
    correlation = covariance / scale
    volume = np.linalg.slogdet(correlation).logabsdet + 2 * np.log(deviations).sum()
    return float(volume + np.trace(np.linalg.solve(correlation, scatter / scale)))
