"""Data sets whose true groups are known, to judge Find clusters by.

Half of them are held out: never tune to those. A name's first word is its source, and the
variants of one source share a half.

The real sets are read at run time from the R packages mclust, MASS, mlbench, locfit, carData, ks,
ddalpha, ipred, lattice and modeldata, whose help pages credit those who measured and labelled
them; from scikit-learn and `real_tables`; and from `data/`. The generated ones only imitate public
benchmarks that some are named after (Fränti's S- and A-sets, Ultsch's FCPS, the classic shapes).
"""

import csv
import subprocess
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits, load_wine
from sklearn.decomposition import PCA

from .generated import Recipe
from .real_tables import numeric_tables

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Labelled:
    name: str
    rows: np.ndarray
    labels: np.ndarray
    real: bool
    held_out: bool


def labelled_sets():
    return [
        *_halves(_real(), real=True),
        *_halves(numeric_tables(), real=True),
        *_halves(_generated(), real=False),
    ]


def _halves(sets, real):
    sources = {}
    for name, rows, labels in sets:
        place = sources.setdefault(name.split("_")[0], len(sources))
        codes = np.unique(labels, return_inverse=True)[1]
        yield Labelled(name, np.ascontiguousarray(rows, float), codes, real, place % 2 == 1)


def _real():
    yield "iris", *_bundled("iris", slice(4), 4)
    yield "iris_petal", *_bundled("iris", slice(2, 3), 4)
    yield "penguins", *_bundled("penguins", slice(2, 6), 0)
    yield "penguins_bill", *_bundled("penguins", slice(2, 4), 0)
    yield "wine", *load_wine(return_X_y=True)
    yield "formants", *_bundled("peterson_barney", slice(4), 4)
    pixels, digits = load_digits(n_class=6, return_X_y=True)
    yield "digits", PCA(8, svd_solver="full").fit_transform(pixels), digits
    yield "digits_30", PCA(30, svd_solver="full").fit_transform(pixels)[:500], digits[:500]
    with tempfile.TemporaryDirectory() as folder:
        names = subprocess.check_output(["Rscript", HERE / "labelled.R", folder], text=True)
        for name in names.split():
            table = np.loadtxt(Path(folder, f"{name}.csv"), delimiter=",", skiprows=1)
            yield name, table[:, 1:], table[:, 0]


def _bundled(name, columns, label):
    with (HERE.parent / "data" / f"{name}.csv").open() as file:
        table = np.array(list(csv.reader(file))[1:])
    table = table[~np.isin(table[:, columns], ["", "NA"]).any(axis=1)]
    return table[:, columns].astype(float), table[:, label]


def _generated():
    for name, make in GENERATORS.items():
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        groups = make(rng)
        labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        order = rng.permutation(len(labels))
        yield name, np.vstack(groups)[order], labels[order]


# Each generator takes a random generator and returns a list of groups of rows.


def gaussian(*size, **options):
    def make(rng):
        rows, labels = Recipe("", *size, **options).make(rng)
        return [rows[labels == label] for label in np.unique(labels)]

    return make


def shifted(draw, sizes, dimensions, gap, turned=True):
    """Groups from `draw(rng, shape)`, with centres at least `gap` apart."""

    def make(rng):
        centres, box = [], gap / 2
        while len(centres) < len(sizes):
            centre, box = rng.uniform(-box, box, dimensions), box * 1.002
            if all(np.linalg.norm(centre - other) > gap for other in centres):
                centres.append(centre)
        groups = [draw(rng, (size, dimensions)) for size in sizes]
        if turned:
            groups = [g @ np.linalg.qr(rng.normal(size=(dimensions,) * 2)).Q for g in groups]
        return [group + centre for group, centre in zip(groups, centres, strict=True)]

    return make


def then(make, change):
    return lambda rng: [change(group, rng) for group in make(rng)]


def rounded(make, step, low=None, high=None):
    return then(make, lambda rows, _: np.clip(np.round(rows / step) * step, low, high))


def lognormal(make, spread):
    return then(make, lambda rows, _: np.exp(spread * rows))


def with_noise(make, columns):
    return then(make, lambda rows, rng: np.hstack([rows, rng.normal(size=(len(rows), columns))]))


def normal(rng, shape):
    return rng.normal(size=shape)


def stretched(rng, shape):
    return rng.normal(size=shape) * np.geomspace(0.4, 1.6, shape[1])


def own_axes(rng, shape):
    return rng.normal(size=shape) * rng.uniform(0.4, 1.6, shape[1])


def gamma(rng, shape):
    return (rng.gamma(2, size=shape) - 2) / 2**0.5


def skew_normal(rng, shape):
    return 1.5 * np.abs(rng.normal(size=(shape[0], 1))) + 0.6 * rng.normal(size=shape)


def student(freedom):
    return lambda rng, shape: (
        rng.normal(size=shape) / np.sqrt(rng.chisquare(freedom, (shape[0], 1)) / freedom)
    )


def box(rng, shape):
    return rng.uniform(-1, 1, shape)


def ball(rng, shape):
    rows = rng.normal(size=shape)
    radii = rng.random((shape[0], 1)) ** (1 / shape[1])
    return rows * radii / np.linalg.norm(rows, axis=1, keepdims=True)


def placed(*parts):
    """Each part is a draw, a number of rows, a centre and a scale."""
    return lambda rng: [
        draw(rng, (size, len(centre))) * scale + centre for draw, size, centre, scale in parts
    ]


def arc(start, end, width):
    def draw(rng, shape):
        angles = np.radians(rng.uniform(start, end, shape[0]))
        return np.c_[np.cos(angles), np.sin(angles)] + rng.normal(0, width, shape)

    return draw


def diamond(rng, shape):
    return box(rng, shape) @ [[0.5, 0.5], [-0.5, 0.5]]


def wedge(rng, shape):
    return np.c_[rng.triangular(0, 1, 1, shape[0]), rng.random(shape[0])]


def ring(count, radius):
    return [radius * np.array([np.cos(a), np.sin(a)]) for a in np.arange(count) * 2 * np.pi / count]


def counts(rng):
    rates = [(2, 10, 4, 1), (9, 3, 5, 2), (12, 16, 14, 6)]
    return [rng.poisson(rate, (size, 4)) for rate, size in zip(rates, (400, 250, 120), strict=True)]


CORNERS = [(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]

# Neighbours are of a kind, so that each half gets one. Add new pairs at the end.
GENERATORS = {
    "s1": gaussian(5000, 2, 15, gap=2.6, elongation=2),
    "s3": gaussian(3000, 2, 15, gap=1.5, elongation=2),
    "a1": shifted(normal, [150] * 12, 2, 4.5),
    "r15": placed(*((normal, 40, c, 0.3) for c in [(0, 0), *ring(7, 1.8), *ring(7, 6)])),
    "spheres": shifted(normal, [50] * 3, 5, 4.5),
    "diagonal": shifted(own_axes, [200, 150, 100, 50], 8, 5, turned=False),
    "parallel": shifted(stretched, [300] * 4, 3, 4, turned=False),
    "turned": shifted(stretched, [250] * 5, 4, 4.5),
    "wide": gaussian(2000, 13, 6, gap=1.8, size_ratio=5, spread_ratio=3, elongation=4),
    "long": gaussian(10_000, 6, 5, gap=1.5, size_ratio=5, elongation=6),
    "overlapping": gaussian(1500, 2, 3, gap=1.2, elongation=3),
    "engytime": placed((normal, 2048, (0.5, 0.5), (1, 1.4)), (normal, 2048, (3.4, 3), (1.3, 0.8))),
    "unbalance": shifted(normal, [2000] * 3 + [100] * 5, 2, 8),
    "unequal": gaussian(1200, 4, 5, gap=2.2, size_ratio=30, spread_ratio=4, elongation=3),
    "lognormal": lognormal(shifted(normal, [300, 200, 100], 3, 4.5), 0.4),
    "incomes": lognormal(shifted(normal, [900, 500, 400, 200], 5, 5), 0.5),
    "gamma": shifted(gamma, [400] * 4, 2, 5, turned=False),
    "waits": shifted(gamma, [300, 200, 200], 6, 5, turned=False),
    "skewnormal": shifted(skew_normal, [500, 300, 200], 4, 5),
    "leaning": shifted(skew_normal, [1500, 1000], 2, 5),
    "student3": shifted(student(3), [300] * 4, 3, 6),
    "student4": shifted(student(4), [400, 300, 200], 10, 6),
    "rounded": rounded(shifted(normal, [400] * 3, 2, 4.5), 1.5),
    "coarse": rounded(shifted(own_axes, [300, 200, 150, 100], 4, 5), 1.2),
    "ratings5": rounded(shifted(normal, [250, 200, 150], 6, 4.5), 1.25, -2.5, 2.5),
    "ratings7": rounded(shifted(normal, [200] * 4, 10, 5), 1, -3, 3),
    "counts": counts,
    "clipped": rounded(shifted(normal, [400, 300, 200], 3, 5), 0.01, -2),
    "boxes": shifted(box, [400] * 4, 3, 2.8),
    "discs": shifted(ball, [600, 400, 400, 200, 200], 2, 2.2),
    "noise3": with_noise(shifted(normal, [150] * 4, 2, 4.5), 3),
    "noise9": with_noise(shifted(stretched, [150] * 3, 3, 5), 9),
    "single": gaussian(500, 4, 1, gap=1, elongation=4),
    "alone": shifted(stretched, [200], 7, 1),
    "oneskewed": lognormal(shifted(normal, [800], 2, 1), 0.5),
    "onebox": shifted(box, [1000], 2, 1),
    "line": placed((normal, 300, [0], 1), (normal, 150, [4], 0.6), (normal, 100, [9], 1.5)),
    "skewedline": placed((gamma, 600, [0], 1), (gamma, 400, [7], 1.5)),
    "hepta": placed(*((ball, 30, c, 1) for c in [(0, 0, 0), *3 * np.eye(3), *-3 * np.eye(3)])),
    "tetra": placed(*((ball, 100, corner, 1.35) for corner in CORNERS)),
    "twodiamonds": placed((diamond, 400, (0, 0), 1), (diamond, 400, (2.05, 0), 1)),
    "wingnut": placed((wedge, 500, (-2.15, 0), (2, 3)), (wedge, 500, (2.15, 1), (-2, 3))),
    "lsun": placed(
        (box, 200, (2, 0.5), (2, 0.4)),
        (box, 100, (0.8, 3.5), (0.4, 1.8)),
        (normal, 100, (3, 3), 0.35),
    ),
    "aggregation": placed(
        (ball, 270, (17, 7), (7, 5.5)),
        (ball, 170, (9, 23), (6, 5)),
        (ball, 130, (33, 22), (4, 6)),
        (ball, 100, (33, 8), (4, 5)),
        (ball, 45, (21, 23), 2.5),
        (ball, 35, (7, 11), 2.3),
        (ball, 35, (7, 3), 2.3),
    ),
    "flame": placed((ball, 90, (0, 0.3), (0.55, 0.8)), (arc(190, 350, 0.13), 150, (0, 0), 1.1)),
    "compound": placed(
        (normal, 90, (0, 6), 0.7),
        (normal, 90, (3.5, 6), 0.7),
        (arc(0, 360, 0.1), 160, (2, 0), 2.3),
        (normal, 20, (2, 0), 0.3),
        (box, 100, (10, 3), (1.5, 2)),
    ),
    "moons": placed((arc(0, 180, 0.08), 250, (0, 0), 1), (arc(180, 360, 0.08), 250, (1, 0.5), 1)),
    "jain": placed((arc(0, 180, 0.12), 100, (0, 0.2), 1), (arc(180, 360, 0.08), 270, (1, 0.3), 1)),
}
