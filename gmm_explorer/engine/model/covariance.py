"""The covariance types: what each allows, and how many parameters it has."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats


@dataclass(frozen=True)
class CovarianceModel:
    key: str
    title: str
    summary: str
    # (vars, priors, column scale) to the most likely vars within the family.
    project: Callable[[Floats, Floats, Floats], Floats]
    # (clusters, dimensions) to the number of free covariance parameters.
    parameters: Callable[[int, int], int]
    shared: bool = False
    tilts: bool = False

    def free_parameters(self, clusters: int, dimensions: int) -> int:
        return clusters - 1 + clusters * dimensions + self.parameters(clusters, dimensions)


def variances(vars: Floats) -> Floats:
    """The diagonals of K×D×D covariances, K×D."""
    return vars.diagonal(axis1=1, axis2=2)


def _full(vars: Floats, priors: Floats, scale: Floats) -> Floats:
    return vars


def _tied(vars: Floats, priors: Floats, scale: Floats) -> Floats:
    return np.repeat((priors[:, None, None] * vars).sum(axis=0)[None], len(vars), axis=0)


def _diagonal(vars: Floats, priors: Floats, scale: Floats) -> Floats:
    return vars * np.eye(len(scale))


def _spherical(vars: Floats, priors: Floats, scale: Floats) -> Floats:
    size = (variances(vars) / scale**2).mean(axis=1)
    return np.asarray(size[:, None, None] * np.diag(scale**2))


COVARIANCE_MODELS = {
    covariance_model.key: covariance_model
    for covariance_model in (
        CovarianceModel(
            "full",
            "Full",
            "Each cluster has its own size, shape and tilt.",
            _full,
            lambda k, d: k * d * (d + 1) // 2,
            tilts=True,
        ),
        CovarianceModel(
            "tied",
            "Tied",
            "All clusters share one covariance.",
            _tied,
            lambda k, d: d * (d + 1) // 2,
            shared=True,
            tilts=True,
        ),
        CovarianceModel(
            "diag", "Diagonal", "Ellipses lie along the axes.", _diagonal, lambda k, d: k * d
        ),
        CovarianceModel(
            "spherical",
            "Spherical",
            "One variance a cluster, the same in every direction.",
            _spherical,
            lambda k, d: k,
        ),
    )
}
