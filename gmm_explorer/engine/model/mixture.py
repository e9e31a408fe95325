"""A model: K means, K covariances and K priors."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...core.arrays import Floats, Integers, Mask, as_floats
from ...core.errors import InputError
from ...core.limits import MAX_CLUSTERS, MAX_COLUMNS, MAX_MAGNITUDE, check_limit
from .blocks import Block, Gaussian

PARTS = ("means", "vars", "priors", "regularized")

_LEAST_VARIANCE, _MOST_VARIANCE = 1e-250, 1e210  # drawing multiplies them by scales
_PRIOR_SLACK = 1e-3  # priors typed from a four-decimal printout
_SYMMETRY_SLACK = 1e-3  # the rounding of a fit in float32


@dataclass(frozen=True, eq=False)
class Noise:
    """A component of constant density, which is 1 over the volume of a box with these sides."""

    prior: float
    sides: Floats

    @classmethod
    def checked(cls, prior: ArrayLike, sides: ArrayLike, dimensions: int) -> Noise:
        share, lengths = as_floats(prior, "noise_prior"), as_floats(sides, "noise_sides").flatten()
        if share.size != 1 or not 0 <= share.item() < 1:
            raise InputError("The noise_prior must be one number from 0 to below 1.")
        if len(lengths) != dimensions or not ((lengths > 0) & (lengths < np.inf)).all():
            raise InputError("The noise_sides must be one length above 0 for each column.")
        return cls(share.item(), lengths)


@dataclass(frozen=True, eq=False, init=False, slots=True)
class Mixture:
    """`means` is K×D, `vars` K×D×D and `priors` K. Change one by `replace`.

    `vars` may be given in scikit-learn's shorter forms: D×D if tied, K×D if diagonal, K if
    spherical. `regularized` counts, for each cluster, the directions in which it has collapsed.
    `priors` add up to 1 also with `noise`: they share out what it leaves.
    """

    means: Floats
    vars: Floats
    priors: Floats
    regularized: Integers = field(repr=False)
    noise: Noise | None = field(repr=False)

    def __init__(
        self,
        means: ArrayLike,
        vars: ArrayLike,
        priors: ArrayLike,
        regularized: ArrayLike | None = None,
        noise: Noise | None = None,
    ) -> None:
        object.__setattr__(self, "noise", noise)
        centres = checked_means(means)
        clusters, dimensions = centres.shape
        self._fill(
            centres,
            checked_vars(vars, clusters, dimensions),
            _checked_priors(priors, clusters),
            _checked_counts(regularized, clusters),
        )

    @classmethod
    def unchecked(
        cls,
        means: Floats,
        vars: Floats,
        priors: Floats,
        regularized: Integers,
        noise: Noise | None = None,
    ) -> Mixture:
        """For the engine's own results, which are valid by construction."""
        mixture = cls.__new__(cls)
        mixture._fill(means, vars, priors, regularized)
        object.__setattr__(mixture, "noise", noise)
        return mixture

    def _fill(self, *arrays: Floats | Integers) -> None:
        for name, array in zip(PARTS, arrays, strict=True):
            array.flags.writeable = False
            object.__setattr__(self, name, array)

    def replace(self, **changes: Any) -> Mixture:
        """Unchecked: follow it with `checked` where the values are a user's."""
        return Mixture.unchecked(
            **{name: getattr(self, name) for name in (*PARTS, "noise")} | changes
        )

    def checked(self) -> Mixture:
        return Mixture(self.means, self.vars, self.priors, self.regularized, self.noise)

    @property
    def blocks(self) -> tuple[Block, ...]:
        return (Gaussian(self.dimensions),)

    @property
    def noise_prior(self) -> float:
        return self.noise.prior if self.noise else 0.0

    @property
    def shares(self) -> Floats:
        """The clusters' priors, which add up to 1 with that of the noise."""
        return self.priors * (1 - self.noise_prior)

    @property
    def groups(self) -> int:
        """The clusters and, after them, any noise."""
        return self.clusters + bool(self.noise)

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

    def sample(self, count: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
        """Points from the clusters, one a row, and their labels."""
        if not isinstance(count, int | np.integer) or count < 1:
            raise InputError(
                f"The number of points must be a whole number from 1 up, not {count!r}."
            )
        labels = rng.choice(self.clusters, count, p=self.priors)
        return np.hstack([block.sample(self, labels, rng) for block in self.blocks]), labels

    def keeping(self, kept: Mask) -> Mixture:
        """Only these clusters, with priors that add up to 1 again."""
        priors = self.priors[kept] if self.priors[kept].any() else np.ones(kept.sum())
        return Mixture.unchecked(
            self.means[kept],
            self.vars[kept],
            priors / priors.sum(),
            self.regularized[kept],
            self.noise,
        )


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
            if len(shape) > 1 and shape != (dimensions, dimensions):
                raise InputError(
                    f"The vars must each be {dimensions}×{dimensions}; "
                    f"that of cluster {number} has shape {shape}."
                )
    matrices = as_floats(given, "vars")
    matrices = full_vars(matrices, clusters, dimensions)
    if matrices.shape != (clusters, dimensions, dimensions):
        raise InputError(
            f"The vars must have shape {(clusters, dimensions, dimensions)}, one matrix for "
            f"each mean; they have shape {matrices.shape}."
        )
    for number, matrix in enumerate(matrices, 1):
        if fault := _covariance_fault(matrix):
            raise InputError(f"The covariance of cluster {number} is not {fault}.")
    return (matrices + matrices.transpose(0, 2, 1)) / 2


def full_vars(vars: Floats, clusters: int, dimensions: int, model: str | None = None) -> Floats:
    """scikit-learn's tied, diagonal or spherical covariances as K×D×D; others as they are.

    If K equals D and no `model` is named, what could be a covariance matrix is taken as tied.
    """
    tied, diagonal = vars.shape == (dimensions, dimensions), vars.shape == (clusters, dimensions)
    if tied and diagonal and model != "tied":
        tied = model != "diag" and not (_covariance_fault(vars) and (vars > 0).all())
    if tied:
        return np.tile(vars, (clusters, 1, 1))
    # MATLAB keeps a vector as a matrix of one row.
    spherical = vars.size == clusters and (vars.ndim < 3 or dimensions == 1)
    if not (diagonal or spherical):
        return vars
    return np.where(np.eye(dimensions, dtype=bool), vars.reshape(clusters, -1, 1), 0.0)


def _covariance_fault(matrix: Floats) -> str:
    if not np.isfinite(matrix).all():
        return "finite"
    if (np.diag(matrix) <= 0).any():
        return "positive definite: every variance must be above 0"
    if not _LEAST_VARIANCE <= np.diag(matrix).min() <= np.abs(matrix).max() <= _MOST_VARIANCE:
        return f"within the limits: a variance must be from {_LEAST_VARIANCE} to {_MOST_VARIANCE}"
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
        if not 0 <= prior <= 1 + _PRIOR_SLACK:
            raise InputError(f"The prior of cluster {number} is {prior:g}; it must be from 0 to 1.")
    total = priors.sum()
    if abs(total - 1) > _PRIOR_SLACK:
        raise InputError(f"The priors add up to {total:g}; they must add up to 1.")
    # Dividing priors that are already right would change the last bit of an exported model.
    return priors if abs(total - 1) < 1e-12 else priors / total


def _checked_counts(given: ArrayLike | None, clusters: int) -> Integers:
    counts = np.zeros(clusters) if given is None else as_floats(given, "regularized").flatten()
    if len(counts) != clusters or not ((counts >= 0) & (counts <= MAX_COLUMNS)).all():
        raise InputError("“regularized” must count the collapsed directions of each cluster.")
    return counts.astype(np.intp)
