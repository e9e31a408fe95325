"""A model: K means, K covariances and K priors."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers, Mask
from ..errors import MAX_CLUSTERS, MAX_MAGNITUDE, InputError, check_limit
from ..points import as_floats

_PRIOR_SLACK = 1e-3  # priors typed from a four-decimal printout
_SYMMETRY_SLACK = 1e-8


class Mixture:
    """Immutable. `means` is K×D, `vars` K×D×D and `priors` K.

    `floored` counts, for each cluster, the directions in which it has collapsed.
    """

    __slots__ = ("means", "priors", "regularized", "vars")

    def __init__(self, means: ArrayLike, vars: ArrayLike, priors: ArrayLike) -> None:
        centres = checked_means(means)
        clusters, dimensions = centres.shape
        shapes = checked_vars(vars, clusters, dimensions)
        self._fill(centres, shapes, _checked_priors(priors, clusters), None)

    @classmethod
    def unchecked(
        cls, means: Floats, vars: Floats, priors: Floats, regularized: Integers | None = None
    ) -> Mixture:
        """For the engine's own results, which are valid by construction."""
        mixture = cls.__new__(cls)
        mixture._fill(means, vars, priors, regularized)
        return mixture

    def _fill(
        self, means: Floats, vars: Floats, priors: Floats, regularized: Integers | None
    ) -> None:
        self.means, self.vars, self.priors = means, vars, priors
        self.regularized = np.zeros(len(priors), np.intp) if regularized is None else regularized
        for array in (means, vars, priors):
            array.flags.writeable = False

    @property
    def clusters(self) -> int:
        return len(self.priors)

    @property
    def dimensions(self) -> int:
        return int(self.means.shape[1])

    @property
    def empty(self) -> Mask:
        return np.asarray(self.priors == 0)

    @property
    def collapsed(self) -> Mask:
        return (self.regularized > 0) & ~self.empty

    @property
    def nbytes(self) -> int:
        return self.means.nbytes + self.vars.nbytes + self.priors.nbytes + self.regularized.nbytes

    def keeping(self, kept: Mask) -> Mixture:
        """Only these clusters, with priors that add up to 1 again."""
        priors = self.priors[kept] if self.priors[kept].any() else np.ones(kept.sum())
        return Mixture.unchecked(
            self.means[kept], self.vars[kept], priors / priors.sum(), self.regularized[kept]
        )

    def __repr__(self) -> str:
        return f"Mixture(means={self.means!r}, vars={self.vars!r}, priors={self.priors!r})"


def positive_definite(matrices: Floats) -> bool:
    try:
        np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        return False
    return True


def checked_means(given: ArrayLike) -> Floats:
    means = as_floats(given, "means")
    if means.ndim not in (1, 2) or not means.size:
        raise InputError(f"The means must be K×D, one row a cluster; they are {means.shape}.")
    means = means.reshape(len(means), -1).copy()
    check_limit(len(means), MAX_CLUSTERS, "clusters")
    for number, mean in enumerate(means, 1):
        if not (np.abs(mean) <= MAX_MAGNITUDE).all():
            raise InputError(
                f"The mean of cluster {number} must be finite and within ±{MAX_MAGNITUDE:g}."
            )
    return means


def checked_vars(given: ArrayLike, clusters: int, dimensions: int) -> Floats:
    if isinstance(given, list | tuple) and dimensions > 1:
        for number, matrix in enumerate(given, 1):
            shape = as_floats(matrix, f"covariance of cluster {number}").shape
            if shape != (dimensions, dimensions):
                raise InputError(
                    f"The vars must each be {dimensions}×{dimensions}; "
                    f"that of cluster {number} has shape {shape}."
                )
    matrices = as_floats(given, "vars")
    if dimensions == 1 and matrices.size == clusters:
        matrices = matrices.reshape(clusters, 1, 1)
    if matrices.shape != (clusters, dimensions, dimensions):
        raise InputError(
            f"The vars must have shape {(clusters, dimensions, dimensions)}, one matrix for "
            f"each mean; they have shape {matrices.shape}."
        )
    for number, matrix in enumerate(matrices, 1):
        if fault := _covariance_fault(matrix):
            raise InputError(f"The covariance of cluster {number} is not {fault}.")
    return (matrices + matrices.transpose(0, 2, 1)) / 2


def _covariance_fault(matrix: Floats) -> str:
    if not np.isfinite(matrix).all():
        return "finite"
    if (np.diag(matrix) <= 0).any():
        return "positive definite: every variance must be above 0"
    deviations = np.sqrt(np.diag(matrix))
    if (np.abs(matrix - matrix.T) > _SYMMETRY_SLACK * np.outer(deviations, deviations)).any():
        return "symmetric"
    if not positive_definite((matrix + matrix.T) / 2):
        return "positive definite: a covariance is too large for its variances"
    return ""


def _checked_priors(given: ArrayLike, clusters: int) -> Floats:
    priors = as_floats(given, "priors").flatten()
    if len(priors) != clusters:
        raise InputError(f"There are {clusters} means but {len(priors)} priors.")
    for number, prior in enumerate(priors, 1):
        if not 0 <= prior <= 1:
            raise InputError(f"The prior of cluster {number} is {prior:g}; it must be from 0 to 1.")
    total = priors.sum()
    if abs(total - 1) > _PRIOR_SLACK:
        raise InputError(f"The priors add up to {total:g}; they must add up to 1.")
    # Dividing priors that are already right would change the last bit of an exported model.
    return priors if abs(total - 1) < 1e-12 else priors / total
