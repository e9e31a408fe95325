"""A model as Python or MATLAB text, ready to paste."""

import json
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats
from ..engine.fit.problem import Problem
from ..engine.model.covariance import COVARIANCE_MODELS, variances
from ..engine.model.mixture import Mixture
from .model_files.mat_file import matlab_prefix

_FROM_VARIANCES = """\
gmm.precisions_cholesky_ = 1 / np.sqrt(gmm.covariances_)
gmm.precisions_ = 1 / gmm.covariances_"""
_FROM_MATRICES = """\
gmm.precisions_cholesky_ = np.linalg.inv(np.linalg.cholesky(gmm.covariances_)).swapaxes(-1, -2)
gmm.precisions_ = gmm.precisions_cholesky_ @ gmm.precisions_cholesky_.swapaxes(-1, -2)"""


def python_text(
    mixture: Mixture, columns: Sequence[str], problem: Problem, names: Sequence[str] = ()
) -> str:
    """A `GaussianMixture` that predicts the run's clusters from the columns as they are fitted."""
    priors, vars, kind = mixture.priors, mixture.vars, problem.covariance_model.key
    remark = ""
    if mixture.noise:
        remark = "# The noise is left out: predict() gives its rows a cluster too.\n"
    if not problem.algorithm.e_step.gaussian:
        remark = "# K-means: with equal weights and variances, predict() gives the nearest mean.\n"
        priors = np.full(mixture.clusters, 1 / mixture.clusters)
        spread = mixture.priors @ (variances(vars) / problem.scale**2).mean(axis=1)
        vars = np.broadcast_to(np.diag(spread * problem.scale**2), vars.shape)
        kind = "spherical"
    if any(names):
        remark = f"names = {list(names)!r}\n{remark}"
    kind, covariances = _in_scikit_learn(kind, vars)
    return f"""\
import numpy as np
from sklearn.mixture import GaussianMixture

columns = {list(columns)!r}
{remark}\
gmm = GaussianMixture(n_components={mixture.clusters}, covariance_type="{kind}", reg_covar=0)
gmm.weights_ = np.array({priors.tolist()})
gmm.means_ = np.array({mixture.means.tolist()})
gmm.covariances_ = np.array({covariances.tolist()})
{_FROM_VARIANCES if kind in ("diag", "spherical") else _FROM_MATRICES}
gmm.n_features_in_ = {mixture.dimensions}
"""


def _in_scikit_learn(key: str, vars: Floats) -> tuple[str, Floats]:
    """The narrowest covariance type for this model that holds these vars, and them in its shape.

    Round clusters of standardized data, for one, are not round in the data's own units.
    """
    model, diagonals = COVARIANCE_MODELS[key], variances(vars)

    def equal(first: Floats, second: Floats) -> bool:
        return np.allclose(first, second, rtol=1e-12, atol=0)

    if not model.tilts and equal(vars, vars * np.eye(vars.shape[1])):
        if model.round and equal(diagonals, diagonals[:, :1]):
            return "spherical", diagonals[:, 0]
        return "diag", diagonals
    return ("tied", vars[0]) if model.shared and equal(vars, vars[0]) else ("full", vars)


def matlab_text(
    mixture: Mixture, columns: Sequence[str], algorithm: str, names: Sequence[str] = ()
) -> str:
    def matrix(rows: Floats) -> str:
        return "[" + "; ".join(", ".join(map(repr, row)) for row in rows.tolist()) + "]"

    prefix = matlab_prefix(algorithm)
    noise = f"{prefix}noise_prior = {mixture.noise_prior!r};\n" if mixture.noise else ""
    named = f"% names: {json.dumps(list(names))}\n" if any(names) else ""
    return f"""\
% columns: {json.dumps(list(columns))}
{named}{prefix}means = {{{", ".join(matrix(mean[None]) for mean in mixture.means)}}};
{prefix}vars = {{{", ".join(map(matrix, mixture.vars))}}};
{prefix}priors = {matrix(mixture.shares[None])};
{noise}"""
