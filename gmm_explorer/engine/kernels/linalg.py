"""Small dense matrices, for which a call into LAPACK would cost more than the work."""

import math

import numpy as np

from ...core.arrays import Floats
from .compiler import helper, inlined
from .layout import EXTRA, SCALARS

_SWEEPS = 40
_SETTLED = 1e-24  # a squared correlation


@inlined
def dot(first: Floats, second: Floats, length: int) -> float:
    """An unsigned index is not tested for being negative, so the loop is vectorised."""
    total = 0.0
    for at in range(np.uint64(length)):
        total += first[at] * second[at]
    return total


@inlined
def add_multiple(target: Floats, factor: float, source: Floats, length: int) -> None:
    for at in range(np.uint64(length)):
        target[at] += factor * source[at]


@helper
def cholesky(matrix: Floats, size: int, tilted: bool) -> bool:
    """In place, from and into the lower triangle. Whether the matrix was positive definite;
    if not, the factor is that of a nearby one."""
    definite = True
    for i in range(size):
        row = matrix[i]
        for j in range(0 if tilted else i, i + 1):
            rest = row[j] - dot(row, matrix[j], j * tilted)
            if j < i:
                row[j] = rest / matrix[j, j]
            else:
                definite &= rest > 0
                row[i] = math.sqrt(max(1e-15 * abs(row[i]) + 1e-300, rest))
    return definite


@helper
def whiten(matrix: Floats, size: int, tilted: bool) -> float:
    """A covariance becomes W, lower triangular, with WᵀW its inverse. Gives log √determinant."""
    cholesky(matrix, size, tilted)
    volume = 0.0
    for i in range(size):
        row = matrix[i]
        volume += math.log(row[i])
        row[i] = inverse = 1 / row[i]
        for a in range(i * tilted):
            factor, row[a] = -row[a] * inverse, 0.0
            add_multiple(row, factor, matrix[a], a + 1)
    return volume


@helper
def repeats_the_last(slab: Floats, k: int, size: int) -> bool:
    """Whether cluster k has the matrix of the one before, so that its factor is known."""
    for i in range(size if k else 0):
        for j in range(i + 1):
            if slab[k, i, j] != slab[k - 1, i, j]:
                return False
    return k > 0


@helper
def rotate(turned: Floats, axes: Floats, first: int, last: int, size: int, solve: bool) -> None:
    """Turn the axes of clusters `first` to `last` together, plane by plane.

    `turned` holds the scatters as seen from the axes. With `solve`, this is Jacobi's method for one
    matrix, from the identity, and ends at its eigenvectors, longest first. Otherwise it is one
    sweep in which each turn best suits the variances that `axes` holds, and so cannot lower the
    likelihood.
    """
    for i in range(size if solve else 0):
        for j in range(size):
            axes[first, i, j] = i == j
    for _ in range(_SWEEPS if solve else 1):
        settled = True
        for i in range(size):
            for j in range(i + 1, size):
                along = across = scale = 0.0
                for k in range(first, last):
                    weight = 1 / (abs(turned[k, i, i]) + abs(turned[k, j, j]) + 1e-300)
                    if not solve:
                        weight = 1 / axes[k, EXTRA, j] - 1 / axes[k, EXTRA, i]
                        weight *= turned[k, SCALARS, 0]
                    along += weight * (turned[k, i, i] - turned[k, j, j])
                    across += 2 * weight * turned[k, i, j]
                    scale += abs((weight * turned[k, i, i]) * (weight * turned[k, j, j]))
                length = math.sqrt(along * along + across * across)
                if not length > 0 or (along >= 0 and across * across <= _SETTLED * scale):
                    continue
                settled = False
                large = math.sqrt((1 + abs(along) / length) / 2)
                small = across / (2 * length * large)
                cos, sin = (large, small) if along >= 0 else (small, large)
                for k in range(first, last):
                    ii, ij, jj = turned[k, i, i], turned[k, i, j], turned[k, j, j]
                    for a in range(size):
                        u, v = turned[k, i, a], turned[k, j, a]
                        turned[k, i, a] = turned[k, a, i] = cos * u + sin * v
                        turned[k, j, a] = turned[k, a, j] = cos * v - sin * u
                        u, v = axes[k, i, a], axes[k, j, a]
                        axes[k, i, a], axes[k, j, a] = cos * u + sin * v, cos * v - sin * u
                    mixed = 2 * cos * sin * ij
                    turned[k, i, i] = cos * cos * ii + mixed + sin * sin * jj
                    turned[k, j, j] = sin * sin * ii - mixed + cos * cos * jj
                    turned[k, i, j] = turned[k, j, i] = (
                        cos * sin * (jj - ii) + (cos * cos - sin * sin) * ij
                    )
        if settled:
            break


@helper
def compose(axes: Floats, units: Floats, size: int, tilted: bool, matrix: Floats) -> None:
    """The covariance that has these axes and variances, where those are in `units`."""
    for i in range(size):
        for j in range(i + 1):
            entry = axes[EXTRA, i] if i == j and not tilted else 0.0
            for a in range(size if tilted else 0):
                entry += axes[a, i] * axes[EXTRA, a] * axes[a, j]
            matrix[i, j] = matrix[j, i] = entry * units[i] * units[j]
