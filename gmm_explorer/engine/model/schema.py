"""The arrays of a model, and what each may hold. Starts, results and files walk `ARRAYS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...core.arrays import Floats, Integers, as_floats
from ...core.errors import InputError
from ...core.limits import MAX_CLUSTERS, MAX_COLUMNS, MAX_MAGNITUDE, check_limit
from .blocks import Categorical

_LEAST_VARIANCE, _MOST_VARIANCE = 1e-250, 1e210  # drawing multiplies them by scales
_PRIOR_SLACK = 1e-3  # priors typed from a four-decimal printout
_SYMMETRY_SLACK = 1e-3  # the rounding of a fit in float32


@dataclass(frozen=True)
class Array:
    """An array whose first axis is the cluster. `axes` say what its further axes run over.

    `check` takes a user's values or None, K and D. A model that lacks an array has it at length 0.
    """

    name: str
    axes: tuple[str, ...]
    check: Callable[[Any, int, int], NDArray[Any]]
    heading: str = ""  # of its columns in a table, if it is a parameter
    dtype: type = np.float64
    in_files: bool = True  # else only workspaces hold it

    def shape(self, clusters: int, **lengths: int) -> tuple[int, ...]:
        return (clusters, *(lengths.get(axis, 0) for axis in self.axes))

    def on_columns(self, values: NDArray[Any], columns: Sequence[int]) -> NDArray[Any]:
        for position, axis in enumerate(self.axes, 1):
            values = values.take(columns, position) if axis == "column" else values
        return values


def positive_definite(matrices: Floats) -> bool:
    try:
        np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        return False
    return True


def checked_means(given: ArrayLike) -> Floats:
    means = as_floats(given, "means")
    if means.ndim not in (1, 2) or not len(means):
        raise InputError(f"The means must be K×D, one row a cluster; they are {means.shape}.")
    means = (means[:, None] if means.ndim == 1 else means).copy()
    check_limit(len(means), MAX_CLUSTERS, "clusters")
    for number, mean in enumerate(means, 1):
        if not (np.abs(mean) <= MAX_MAGNITUDE).all():
            raise InputError(
                f"The mean of cluster {number} must be finite and within ±{MAX_MAGNITUDE:g}."
            )
    return means


def checked_vars(given: ArrayLike, clusters: int, dimensions: int) -> Floats:
    if not dimensions:
        return np.zeros((clusters, 0, 0))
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


def _checked_priors(given: ArrayLike, clusters: int, _: int) -> Floats:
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


def _checked_counts(given: ArrayLike | None, clusters: int, _: int) -> Integers:
    counts = np.zeros(clusters) if given is None else as_floats(given, "regularized").flatten()
    if len(counts) != clusters or not ((counts >= 0) & (counts <= MAX_COLUMNS)).all():
        raise InputError("“regularized” must count the collapsed directions of each cluster.")
    return counts.astype(np.intp)


def _checked_shares(given: ArrayLike | None, clusters: int, _: int) -> Floats:
    shares = np.zeros((clusters, 0)) if given is None else as_floats(given, "probabilities").copy()
    if shares.ndim != 2 or len(shares) != clusters or not ((shares >= 0) & (shares <= 1)).all():
        raise InputError("The probabilities must be from 0 to 1, in one row for each cluster.")
    return shares


def checked_levels(probabilities: Floats, block: Categorical) -> Floats:
    if probabilities.shape[1] != sum(block.levels):
        raise InputError("There must be one probability for each level.")
    totals = np.array([part.sum(axis=1) for part in block.by_column(probabilities)])
    if (slack := np.abs(totals - 1).max(initial=0)) > _PRIOR_SLACK:
        raise InputError(
            "In each cluster, the probabilities of a column's levels must add up to 1."
        )
    return probabilities if slack < 1e-12 else block.normalised(probabilities)


ARRAYS = (
    Array("means", ("column",), lambda given, *_: checked_means(given), heading="mean"),
    Array("vars", ("column", "column"), checked_vars, heading="var"),
    Array("priors", (), _checked_priors, heading="prior"),
    Array("regularized", (), _checked_counts, dtype=np.intp),
    Array("probabilities", ("level",), _checked_shares, in_files=False),  # there as “categories”
    Array("held", ("held_class",), _checked_shares, in_files=False),
)
FILED = tuple(array.name for array in ARRAYS if array.in_files)
UNFILED = tuple(array.name for array in ARRAYS if not array.in_files)  # but for a start
PARAMETERS = tuple(array for array in ARRAYS if array.heading)
FLAT_ORDER = tuple(sorted(ARRAYS, key=lambda array: len(array.axes)))  # in tables and workspaces
