"""A plane for rows with categories, in which each level moves its row by a fixed step."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from propcache.api import cached_property

from ...core.arrays import Floats, Integers
from ...core.threads import serial_blas
from ...engine.data.categories import LevelAxes
from ...engine.data.points import Points
from ...engine.model.blocks import NO_LEVEL, Categorical

_SAMPLE, _NEIGHBOURS = 8192, 400
_SHAKES = 262_139  # a prime, so that no cycle in the rows repeats with it
_LEAST_SHAKE, _MOST_SHAKE = 0.05, 0.16  # of the first axis' deviation
_LEAST_PROBABILITY = 0.005  # of a dragged cluster: EM never leaves 0
_UNIT = 2**0.5  # an even yes/no column then spreads like one standardized number


@cache
def _shakes() -> Floats:
    """Offsets in a disc that thins out towards its rim, with a deviation of 1 along each axis."""
    turns, shares = np.random.default_rng(0).random((2, _SHAKES))
    radii = np.sqrt(6 * (1 - np.sqrt(shares)))
    return np.asarray(radii * np.array([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)]))


@dataclass(frozen=True, eq=False)
class LevelPlane:
    """`steps` is 2 × levels. Each row is also moved by a random offset of its own, of deviation
    `shake`, so that rows with the same answers form a cloud."""

    block: Categorical
    marginals: Floats
    steps: Floats
    shake: float = 0.0

    def offsets(self, points: Points, rows: Integers | slice) -> Floats:
        """2×n. A gap moves its row nowhere."""
        assert points.cells.codes is not None
        numbers = np.arange(*rows.indices(points.count)) if isinstance(rows, slice) else rows
        total = np.zeros(len(numbers), complex)
        for table, codes in zip(self._tables, points.cells.codes, strict=False):
            total += table.take(codes[rows])
        shaken = self.shake * _shakes().take(numbers % _SHAKES, axis=1)
        return np.asarray(np.array([total.real, total.imag]) + shaken)

    def centres(self, probabilities: Floats) -> Floats:
        return np.asarray((probabilities - self.marginals) @ self.steps.T)

    def spreads(self, probabilities: Floats) -> Floats:
        """K×2×2: the covariance of the offsets of each cluster's rows."""
        starts = np.cumsum((0, *self.block.levels[:-1]))
        weighted = probabilities[:, None] * self.steps
        means = np.add.reduceat(weighted, starts, axis=2)
        own = weighted @ self.steps.T - means @ means.transpose(0, 2, 1)
        return np.asarray(own + self.shake**2 * np.eye(2))

    def moved(self, probabilities: Floats, shift: Floats) -> Floats:
        """Changed as little as takes a cluster's centre that far, while they stay probabilities."""
        shares = probabilities + shift @ self.steps / _UNIT**2
        return self.block.normalised(np.maximum(shares, _LEAST_PROBABILITY))

    @cached_property
    def _tables(self) -> list[np.ndarray]:
        parts = self.block.by_column(self.steps), self.block.by_column(self.marginals)
        return [
            np.pad((x - x @ shares) + 1j * (y - y @ shares), (0, NO_LEVEL + 1 - len(shares)))
            for (x, y), shares in zip(*parts, strict=True)
        ]


def joint_plane(points: Points) -> tuple[Floats, LevelPlane, Floats]:
    """The first two principal components of the z-scores and the levels together: their 2×D
    weights of the numbers, their levels' part, and the share of the variance that each shows.

    Columns that are set aside take no part, since they would only blur the groups."""
    plain, size, axes = points.inliers, points.dimensions, points.level_axes
    rows = plain.spread_rows(_SAMPLE)
    assert plain.cells.codes is not None
    codes = plain.cells.codes[: len(axes.block.levels), rows]
    used = ~np.isin(np.arange(size + len(codes)), points.cells.unrelated)
    units, used_levels = used[:size] / plain.deviations, used[size:].repeat(axes.block.levels)
    if not used_levels.all():
        axes = LevelAxes.of(
            axes.block, axes.marginals, np.where(used[size:, None], codes, NO_LEVEL)
        )
        axes = replace(axes, loadings=axes.loadings * used_levels)
    numbers = (plain.values[:, rows] - plain.mean[:, None]) * units[:, None]
    sample = np.vstack([numbers, axes.scores(codes), np.zeros(len(rows))])
    with serial_blas:
        spreads, vectors = np.linalg.eigh(sample @ sample.T / len(rows))
    leading = vectors[:, :-3:-1]
    leading = (leading * np.sign(leading[np.abs(leading).argmax(axis=0), [0, 1]])).T
    steps = leading[:, size:-1] @ axes.loadings * _UNIT
    shares = axes.marginals[used_levels]
    whole = (numbers**2).mean(axis=1).sum() + _UNIT**2 * (shares @ (1 - shares))
    plane = LevelPlane(axes.block, axes.marginals, steps)
    shake = _shake(leading @ sample, float(np.sqrt(spreads[-1])) or 1.0)
    shown = (spreads[:-3:-1] / (whole or 1)).clip(0, 1)
    return leading[:, :size] * units, replace(plane, shake=shake), shown


def _shake(places: Floats, deviation: float) -> float:
    """As wide as the room between different answers allows."""
    x, y = places[:, :: 1 + places.shape[1] // _NEIGHBOURS]
    gaps = np.hypot(x - x[:, None], y - y[:, None])
    room = np.median(np.where(gaps > 1e-6 * deviation, gaps, np.inf).min(axis=1))
    return float(np.clip(0.4 * room, _LEAST_SHAKE * deviation, _MOST_SHAKE * deviation))
