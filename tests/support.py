"""Data and plain references that several test modules share."""

from pathlib import Path

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

import gmm_explorer as gx

ROOT = Path(__file__).parents[1]
ALGORITHMS = ["kmeans", "viterbi", "em"]
FAMILIES = ["full", "tied", "diag", "spherical"]


def load(name, columns):
    path = ROOT / "data" / f"{name}.csv"
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(columns))


def blobs(count, dimensions, clusters, seed=0, gap=3.0):
    rng = np.random.default_rng(seed)
    centres = rng.normal(scale=gap, size=(clusters, dimensions))
    return centres[rng.integers(clusters, size=count)] + rng.normal(size=(count, dimensions))


def start_on(data, clusters, seed=0):
    rows = np.random.default_rng(seed).choice(len(data), clusters, replace=False)
    spread = np.atleast_2d(np.cov(data.T))
    return gx.Mixture(data[rows], [spread] * clusters, np.full(clusters, 1 / clusters))


def log_joint(data, model):
    """N×K log(prior × density), by SciPy."""
    parts = zip(model.means, model.vars, model.priors, strict=True)
    return np.column_stack(
        [np.log(p) + multivariate_normal(m, v).logpdf(data) for m, v, p in parts]
    )


def responsibilities(data, model):
    joint = log_joint(data, model)
    return np.exp(joint - logsumexp(joint, axis=1, keepdims=True))


def assert_same_model(first, second):
    for name in ("means", "vars", "priors"):
        np.testing.assert_array_equal(getattr(first, name), getattr(second, name))
