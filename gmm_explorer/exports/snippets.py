"""A model as Python or MATLAB text, ready to paste."""

import json
from collections.abc import Sequence

from ..engine.arrays import Floats
from ..engine.model.mixture import Mixture
from .models import matlab_prefix


def python_text(mixture: Mixture, columns: Sequence[str]) -> str:
    """Always with full matrices, which describe every covariance type."""
    return f"""\
import numpy as np
from sklearn.mixture import GaussianMixture

columns = {list(columns)!r}
gmm = GaussianMixture(n_components={mixture.clusters}, covariance_type="full", reg_covar=0)
gmm.weights_ = np.array({mixture.priors.tolist()})
gmm.means_ = np.array({mixture.means.tolist()})
gmm.covariances_ = np.array({mixture.vars.tolist()})
gmm.precisions_cholesky_ = np.linalg.inv(np.linalg.cholesky(gmm.covariances_)).transpose(0, 2, 1)
gmm.precisions_ = gmm.precisions_cholesky_ @ gmm.precisions_cholesky_.transpose(0, 2, 1)
gmm.n_features_in_ = {mixture.dimensions}
"""


def matlab_text(mixture: Mixture, columns: Sequence[str], algorithm: str) -> str:
    def matrix(rows: Floats) -> str:
        return "[" + "; ".join(", ".join(map(repr, row)) for row in rows.tolist()) + "]"

    prefix = matlab_prefix(algorithm)
    return f"""\
% columns: {json.dumps(list(columns))}
{prefix}means = {{{", ".join(matrix(mean[None]) for mean in mixture.means)}}};
{prefix}vars = {{{", ".join(map(matrix, mixture.vars))}}};
{prefix}priors = {matrix(mixture.priors[None])};
"""
