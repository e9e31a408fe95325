"""A model as Python or MATLAB text, ready to paste."""

import json
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats
from ..engine.fit.problem import Problem
from ..engine.model.category_entries import Levels, category_entries
from ..engine.model.covariance import COVARIANCE_MODELS, variances
from ..engine.model.mixture import Mixture
from ..tables.ratings import step_values
from .model_files.mat_file import matlab_prefix

_FROM_VARIANCES = """\
gmm.precisions_cholesky_ = 1 / np.sqrt(gmm.covariances_)
gmm.precisions_ = 1 / gmm.covariances_"""
_FROM_MATRICES = """\
gmm.precisions_cholesky_ = np.linalg.inv(np.linalg.cholesky(gmm.covariances_)).swapaxes(-1, -2)
gmm.precisions_ = gmm.precisions_cholesky_ @ gmm.precisions_cholesky_.swapaxes(-1, -2)"""

_WITH_LEVELS = """\
categories = {levels!r}


def predict_proba(frame):
    odds = {odds}
    for column, levels in categories.items():
        cells = (f"{{c:.15g}}" if isinstance(c, float) else str(c) for c in frame[column])
        odds = odds * np.clip([levels.get(cell, [1] * {clusters}) for cell in cells], 1e-15, 1)
        odds /= odds.sum(axis=1, keepdims=True)
    return odds
"""


def python_text(
    mixture: Mixture,
    columns: Sequence[str],
    problem: Problem,
    names: Sequence[str] = (),
    categories: Levels | None = None,
    ratings: Levels | None = None,
) -> str:
    """A `GaussianMixture` that predicts the run's clusters from the columns as they are fitted.

    It knows no categories, so with those there is a function `predict_proba` too."""
    head = _scikit_learn_text(mixture, columns, problem, names) if columns else ""
    if ratings:
        steps = {c: dict(zip(own, step_values(own), strict=True)) for c, own in ratings.items()}
        head += f"ratings = {steps!r}  # the numbers that these words are fitted as\n"
    if not categories:
        return head
    levels = {
        column: dict(zip(facts["levels"], facts["probabilities"].T.tolist(), strict=True))
        for column, facts in category_entries(categories, mixture).items()
    }
    if columns:
        odds = "gmm.predict_proba(frame[columns].to_numpy())"
    else:
        named = f"names = {list(names)!r}\n" if any(names) else ""
        head, odds = f"import numpy as np\n\n{named}priors = {mixture.priors.tolist()}\n", "priors"
    return head + _WITH_LEVELS.format(levels=levels, odds=odds, clusters=mixture.clusters)


def _scikit_learn_text(
    mixture: Mixture, columns: Sequence[str], problem: Problem, names: Sequence[str]
) -> str:
    priors, vars, kind = mixture.priors, mixture.vars, problem.covariance_model.key
    remark = ""
    if mixture.noise:
        remark = "# The noise is left out: predict() gives its rows a cluster too.\n"
    if problem.points.cells.variances is not None:
        remark += "# predict() takes rounded values as exact, so rows near a border may differ.\n"
    if problem.points.cells.classes:
        remark += "# predict() holds no row in its known class.\n"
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
    mixture: Mixture,
    columns: Sequence[str],
    algorithm: str,
    names: Sequence[str] = (),
    categories: Levels | None = None,
) -> str:
    def matrix(rows: Floats) -> str:
        return "[" + "; ".join(", ".join(map(repr, row)) for row in rows.tolist()) + "]"

    prefix = matlab_prefix(algorithm)
    noise = f"{prefix}noise_prior = {mixture.noise_prior!r};\n" if mixture.noise else ""
    named = f"% names: {json.dumps(list(names))}\n" if any(names) else ""
    levels = ""
    if categories:
        parts = ", ".join(map(matrix, mixture.blocks.categorical.by_column(mixture.probabilities)))
        levels = f"% categories: {json.dumps(categories)}\n{prefix}probabilities = {{{parts}}};\n"
    return f"""\
% columns: {json.dumps(list(columns))}
{named}{prefix}means = {{{", ".join(matrix(mean[None]) for mean in mixture.means)}}};
{prefix}vars = {{{", ".join(map(matrix, mixture.vars))}}};
{prefix}priors = {matrix(mixture.shares[None])};
{noise}{levels}"""
