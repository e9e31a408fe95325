"""Tables whose every trait is drawn at random, so that no list of kinds decides what is tested."""

import numpy as np
from scipy import stats
from scipy.spatial.distance import pdist

from .populations import centres_apart


def _one_of(rng, options):
    return options[rng.integers(len(options))]


def _rotation(rng, columns):
    return np.linalg.qr(rng.normal(size=(columns, columns)))[0]


def _correlated(rng, rows, columns):
    """Standard normals."""
    loadings = rng.uniform(-0.9, 0.9, columns)
    mixing = _one_of(
        rng,
        (
            np.eye(columns),
            np.vstack([np.diag(np.sqrt(1 - loadings**2)), loadings]),
            np.vstack([0.2 * np.eye(columns), np.ones(columns)]),
            np.tri(columns).T,
            rng.normal(size=(columns + 1, columns)),
        ),
    )
    return rng.normal(size=(rows, len(mixing))) @ (mixing / np.linalg.norm(mixing, axis=0))


def _like(distribution):
    return lambda z: distribution.ppf(stats.norm.cdf(z))


_MARGINS = (
    lambda z: z,
    lambda z: (2 * z).round(),
    lambda z: np.exp(3 + z).round(2),
    lambda z: (3.5 + 1.1 * z).round().clip(1, 5),
    lambda z: (85 + 14 * z).round().clip(0, 100),
    lambda z: (z + 0.3).clip(0).round(2),
    lambda z: -_like(stats.expon())(-z),
    *map(_like, (stats.poisson(2), stats.nbinom(1, 0.2), stats.uniform(), stats.randint(0, 10))),
    *map(_like, (stats.expon(), stats.t(3), stats.pareto(1.5), stats.beta(2, 5))),
)


def one_population(rng):
    """25 to 20,000 rows in 1 to 50 columns, which have one kind of margin or each its own."""
    columns = _one_of(rng, (1, 2, 2, 3, 4, 6, 10, 20, 50))
    rows = min(_one_of(rng, (25, 40, 70, 150, 400, 1000, 4000, 20_000)), 60_000 // columns)
    margins = _MARGINS if rng.random() < 0.25 else [_one_of(rng, _MARGINS)]
    return np.array([_one_of(rng, margins)(z) for z in _correlated(rng, rows, columns).T], float).T


_OFFSETS = (  # each with a variance of 1
    *[lambda rng, size: rng.normal(size=size)] * 3,
    lambda rng, size: rng.uniform(-1.73, 1.73, size),
    lambda rng, size: rng.standard_t(5, size) / 1.29,
    lambda rng, size: rng.gamma(4, size=size) / 2 - 2,
)
_BYSTANDERS = (
    *[lambda rng, n, d: np.empty((n, 0))] * 2,
    lambda rng, n, d: rng.random((n, d)),
    lambda rng, n, d: rng.normal(size=(n, 4 * d)),
    lambda rng, n, d: (rng.random((n, d)) < 0.5) * rng.lognormal(3, 1, (n, d)).round(2),
    lambda rng, n, d: rng.integers(1, rng.integers(3, 7, d), (n, d)),
    lambda rng, n, d: rng.normal(size=(n, 1)) + rng.normal(size=(n, d + 1)),
    lambda rng, n, d: rng.lognormal(0, 1, (n, d)),
)


def planted_groups(rng):
    """Rows and labels of 2 to 45 groups, 6 to 10 deviations apart in 1 to 40 columns."""
    columns = _one_of(rng, (1, 2, 2, 3, 4, 6, 10, 20, 40))
    clusters = min(_one_of(rng, (2, 2, 2, 3, 3, 3, 4, 5, 6, 8, 12, 20, 45)), 6**columns)
    each = min(_one_of(rng, (20, 40, 100, 300)), 3000 // clusters)
    sizes = each * (0.6 * np.exp(rng.uniform(0, 1.8, clusters))) ** rng.integers(2)
    labels = np.arange(clusters).repeat(sizes.astype(int).clip(15))
    offsets = _one_of(rng, _OFFSETS)(rng, (len(labels), columns))
    shape = _one_of(rng, ("round", "round", "own size", "own shape", "tilted"))
    if shape.startswith("own"):
        for k in range(clusters):
            lengths = rng.uniform(0.3, 1.15, (1 if shape == "own size" else columns, 1))
            offsets[labels == k] @= lengths * _rotation(rng, columns)
    gap = _one_of(rng, (6, 7, 10))
    centres = centres_apart(rng, clusters, columns, gap, box=0.6 * gap / columns**0.5, growth=1.002)
    rows = centres[labels] + offsets
    if shape == "tilted":
        stretched = _rotation(rng, columns) * np.exp(rng.uniform(0, 2, columns))
        rows = rows @ stretched @ _rotation(rng, columns)
    floors = np.quantile(rows, min(0.1, 0.3 / clusters), axis=0)
    rows = _one_of(rng, (*[rows] * 3, rows.round(), np.exp(rows / rows.std(0)), rows.clip(floors)))
    others = _one_of(rng, _BYSTANDERS)(rng, len(rows), _one_of(rng, (1, 3, 10)))
    return np.c_[rows, others], labels


def behind_factors(rng, rows, columns, factors, clusters, gap):
    """Rows and labels of groups that share a few strong common factors. The nearest two are `gap`
    apart, as the rows within a group measure distance."""
    loadings = rng.normal(size=(factors, columns))
    root = np.linalg.cholesky(loadings.T @ loadings + np.eye(columns))
    centres, labels = rng.normal(size=(clusters, columns)), np.arange(rows) % clusters
    centres *= gap / min(pdist(centres), default=1)
    return (centres[labels] + rng.normal(size=(rows, columns))) @ root.T, labels
