"""Generated tables whose right answer is known: one population, or groups beside a distraction."""

import numpy as np
from scipy.ndimage import gaussian_filter1d


def _cloud(rng, rows, columns):
    """Correlated standard normals."""
    loadings = rng.uniform(-0.85, 0.85, columns)
    common = rng.normal(size=(rows, 1)) * loadings
    return common + rng.normal(size=(rows, columns)) * np.sqrt(1 - loadings**2)


def _heavy(rng, rows, columns, freedom=4):
    return _cloud(rng, rows, columns) / np.sqrt(rng.chisquare(freedom, (rows, 1)) / freedom)


def _ratings(rng, rows, columns):
    trait = rng.normal(size=(rows, 1)) + 0.8 * rng.normal(size=(rows, columns + 3))
    return (trait + rng.uniform(2.5, 3.8, columns + 3)).round().clip(1, 5)


# Each takes a random generator and the numbers of rows and columns.
ONE_POPULATION = {
    "normal": _cloud,
    "whole numbers": lambda *size: (170 + 4 * _cloud(*size)).round(),
    "counts": lambda rng, n, d: rng.poisson(rng.uniform(0.7, 12, d), (n, d)).astype(float),
    "flat": lambda rng, n, d: rng.uniform(0, 100, (n, d)).round(2),
    "lognormal": lambda *size: np.exp(3 + 0.9 * _cloud(*size)).round(2),
    "gamma": lambda rng, n, d: rng.gamma(rng.uniform(1, 4, d), size=(n, d)),
    "heavy tails": _heavy,
    "ratings of one trait": _ratings,
    "ceiling": lambda *size: (85 + 14 * _cloud(*size)).round().clip(0, 100),
    "unrelated yes/no": lambda rng, n, d: rng.random((n, d + 5)) < rng.uniform(0.2, 0.8, d + 5),
}


def _bent(rng, rows):
    x = rng.normal(size=rows)
    return np.c_[x, 0.4 * x * x + 0.5 * x + 0.6 * rng.normal(size=rows)]


def _fanning(rng, rows):
    x = rng.normal(size=rows)
    return np.c_[x, 2 * x + np.exp(0.4 * x) * rng.normal(size=rows)]


def _doses(rng, rows):
    return rng.uniform(0, 10, (rows, 1)) + [0, 1] * rng.normal(size=(rows, 2))


def _part_and_total(rng, rows):
    return rng.lognormal(4, 0.5, (rows, 1)) * np.c_[rng.beta(4, 2, rows), np.ones(rows)]


# One population that is no ellipse on any scale. Each takes a generator and a number of rows.
NO_ELLIPSE = {
    "bent": _bent,
    "fanning out": _fanning,
    "even doses and their response": _doses,
    "a skewed common factor": lambda rng, n: rng.gamma(3, size=(n, 1)) + rng.normal(size=(n, 3)),
    "lowest and highest": lambda rng, n: np.sort(
        rng.normal(15, 5, (n, 1)) + rng.normal(0, 3, (n, 2))
    ),
    "a low and a skewed rise": lambda rng, n: np.c_[
        rng.normal(8, 6, n), rng.gamma(3, 2.5, n)
    ].cumsum(axis=1),
    "a part and its total": _part_and_total,
}
SIZES = ((40, 2), (150, 1), (300, 5), (1000, 3), (20_000, 2), (2000, 8))


def centres_apart(rng, clusters, columns, gap, box, growth):
    """Drawn in a box that grows by this factor with each try."""
    centres = []
    while len(centres) < clusters:
        centre, box = rng.uniform(-box, box, columns), box * growth
        if all(np.linalg.norm(centre - other) > gap for other in centres):
            centres.append(centre)
    return np.array(centres)


def _groups(rng, draw=None, clusters=None, columns=2, gap=6.0, each=150):
    clusters = clusters or int(rng.integers(2, 5))
    centres = centres_apart(rng, clusters, columns, gap, box=gap / 2, growth=1.0005)
    labels = np.arange(clusters).repeat(rng.integers(each * 0.7, each * 1.3, clusters))
    offsets = (draw or rng.normal)(size=(len(labels), columns))
    return centres[labels] + offsets, labels


def _beside(bystanders):
    def make(rng):
        rows, labels = _groups(rng, columns=int(rng.integers(1, 4)))
        return np.c_[rows, bystanders(rng, len(rows))], labels

    return make


def _changed(change, **options):
    def make(rng):
        rows, labels = _groups(rng, columns=3, **options)
        return change(rows), labels

    return make


def _close_pair(rng):
    labels = np.arange(3).repeat(250)
    return np.array([[0, 0], [3.6, 0], [40, 25]])[labels] + rng.normal(size=(750, 2)), labels


def _wide(rng):
    labels = np.arange(3).repeat(20)
    return 0.9 * rng.normal(size=(3, 100))[labels] + rng.normal(size=(60, 100)), labels


def _spectra(rng):
    def curves(count, width):
        return gaussian_filter1d(rng.normal(size=(count, 100)), width) * width**0.5

    labels = np.arange(3).repeat(50)
    return 0.8 * curves(3, 3)[labels] + 1.5 * curves(150, 15) + 0.05 * curves(150, 1), labels


def _in_one_of_many_columns(rng):
    labels = np.arange(2).repeat(300)
    rows = rng.normal(size=(600, 14)) @ rng.normal(size=(14, 40)) + 2 * rng.normal(size=(600, 40))
    rows[:, 0] += 6 * rows[:, 0].std() * labels
    return rows, labels


def _sparse_counts(rng):
    labels = np.arange(6).repeat(200)
    changes = rng.normal(0, 1.5, (6, 80)) * (rng.random((6, 80)) < 0.35)
    rates = np.exp(rng.normal(-0.5, 1, 80) + changes)[labels] * rng.lognormal(0, 0.3, (1200, 1))
    return 1.0 * rng.poisson(rates * rng.gamma(4, 0.25, rates.shape)), labels


def _on_a_background(rng):
    rows, labels = _groups(rng, clusters=40, gap=10, each=50)
    strays = rng.uniform(rows.min(axis=0), rows.max(axis=0), (200, 2))
    return np.r_[rows, strays], np.r_[labels, np.full(200, -1)]


def _lattice(side):
    def make(rng):
        labels = np.arange(side * side).repeat(25)
        centres = 8.0 * np.indices((side, side)).reshape(2, -1).T
        return centres[labels] + rng.normal(size=(len(labels), 2)), labels

    return make


# Each takes a random generator, and gives rows and labels.
PLANTED = {
    "flat bystanders": _beside(lambda rng, n: rng.uniform(0, 50, (n, 4))),
    "a zero-inflated bystander": _beside(
        lambda rng, n: (rng.random(n) < 0.5) * rng.lognormal(3, 1, n).round(2)
    ),
    "coded bystanders": _beside(lambda rng, n: rng.integers(1, [3, 4, 6], (n, 3))),
    "48 normal bystanders": _beside(lambda rng, n: rng.normal(size=(n, 48))),
    "skewed groups": _changed(lambda rows: np.exp(0.5 * rows)),
    "rounded groups": _changed(lambda rows: (rows / 1.5).round()),
    "groups on a floor": _changed(lambda rows: rows.clip(min=np.quantile(rows, 0.12, axis=0))),
    "flat groups": lambda rng: _groups(rng, lambda size: rng.uniform(-1.7, 1.7, size)),
    "heavy-tailed groups": lambda rng: _groups(rng, lambda size: rng.standard_t(4, size), gap=8),
    "a close pair and a far group": _close_pair,
    "more columns than rows": _wide,
    "spectra on drifting baselines": _spectra,
    "in one of 40 correlated columns": _in_one_of_many_columns,
    "sparse counts": _sparse_counts,
    "30 groups in 40 columns": lambda rng: _groups(rng, clusters=30, columns=40, gap=9, each=40),
    "18 small groups": lambda rng: _groups(rng, clusters=18, gap=7, each=20),
    "30 groups": lambda rng: _groups(rng, clusters=30, columns=3, each=40),
    "45 heavy-tailed groups": lambda rng: _groups(
        rng, lambda size: rng.standard_t(5, size), clusters=45, columns=6, gap=8, each=60
    ),
    "45 flat groups": lambda rng: _groups(
        rng, lambda size: rng.uniform(-1.7, 1.7, size), clusters=45, gap=8, each=70
    ),
    "40 groups on an even background": _on_a_background,
    "100 groups": lambda rng: _groups(rng, clusters=100, gap=7, each=30),
    "a lattice of 256": _lattice(16),
}
