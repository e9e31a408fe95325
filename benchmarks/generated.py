"""Seeded mixtures with known labels, each hard for EM in its own way."""

from dataclasses import dataclass

import numpy as np

import gmm_explorer as gx


@dataclass(frozen=True)
class Recipe:
    name: str
    rows: int
    dimensions: int
    clusters: int
    gap: float  # least distance between two means, in their summed deviations along that line
    size_ratio: float = 1.0
    spread_ratio: float = 1.0
    elongation: float = 1.5

    def make(self, seed=0):
        """Rows and their true labels."""
        rng = np.random.default_rng(seed)
        shapes = [self._shape(rng) for _ in range(self.clusters)]
        means = self._place(shapes, rng)
        shares = np.geomspace(1, self.size_ratio, self.clusters)
        sizes = np.round(self.rows * shares / shares.sum()).astype(int)
        labels = rng.permutation(np.repeat(np.arange(self.clusters), sizes))
        rows = rng.standard_normal((len(labels), self.dimensions))
        for k, (mean, shape) in enumerate(zip(means, shapes, strict=True)):
            rows[labels == k] = mean + rows[labels == k] @ shape
        return rows, labels

    def _shape(self, rng):
        turn = np.linalg.qr(rng.standard_normal((self.dimensions, self.dimensions))).Q
        axes = np.geomspace(1, self.elongation, self.dimensions) / self.elongation**0.5
        return axes[:, None] * turn * self.spread_ratio ** rng.uniform(-0.5, 0.5)

    def _place(self, shapes, rng):
        """Drop the means into a box that grows only when they do not fit."""
        means, box = [], 0.5
        while len(means) < len(shapes):
            mean, own = rng.uniform(-box, box, self.dimensions), shapes[len(means)]
            lines = [mean - other for other in means]
            if all(
                line @ line > self.gap * (np.linalg.norm(own @ line) + np.linalg.norm(shape @ line))
                for line, shape in zip(lines, shapes, strict=False)
            ):
                means.append(mean)
            else:
                box *= 1.002
        return means


RECIPES = (
    Recipe("separated", 5000, 2, 15, gap=3),
    Recipe("overlapping", 5000, 2, 15, gap=1.3),
    Recipe("many", 6000, 2, 40, gap=2),
    Recipe("unequal sizes", 6000, 2, 8, gap=2.5, size_ratio=100),
    Recipe("unequal spreads", 4000, 2, 10, gap=1.5, spread_ratio=20),
    Recipe("elongated", 4000, 2, 12, gap=1, elongation=12),
    Recipe("all at once, 3-D", 8000, 3, 20, gap=1.5, size_ratio=20, spread_ratio=6, elongation=5),
    Recipe("small, 4-D", 400, 4, 5, gap=1.7, elongation=3),
    Recipe("elongated, 6-D", 5000, 6, 10, gap=1, size_ratio=5, elongation=10),
    Recipe("unequal, 13-D", 8000, 13, 12, gap=1.8, size_ratio=10, spread_ratio=4, elongation=4),
    Recipe("few rows, 20-D", 600, 20, 5, gap=1.8, size_ratio=2, elongation=4),
    Recipe("large, one tiny", 200_000, 2, 6, gap=3, size_ratio=2000),
)


def reference_likelihood(rows, labels):
    """Where plain EM ends when it starts from the true labels."""
    groups = [rows[labels == label] for label in np.unique(labels)]
    start = gx.Mixture(
        [group.mean(axis=0) for group in groups],
        [np.cov(group.T, bias=True) for group in groups],
        [len(group) / len(rows) for group in groups],
    )
    return gx.fit(rows, init=start).log_likelihood
