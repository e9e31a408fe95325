"""K-means as a source of starts. What it finds depends on how distances are measured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ..data.points import Points
from ..kernels.layout import FULL_SUMS
from ..kernels.passes import are_few
from ..model.covariance import COVARIANCE_MODELS
from .algorithms import KMEANS
from .batch import Batch, Moments
from .completion import around_classes
from .problem import Problem

_NARROW = 6  # columns


@dataclass(frozen=True, eq=False)
class View:
    """`kmeans` works on the points' coordinates, or on what `back` turns into those."""

    points: Points
    kmeans: Problem
    back: Floats | None = None

    @classmethod
    def scaled(cls, problem: Problem, units: str = "") -> "View":
        """In the units of the fit, or in the columns' "widths" or "deviations"."""
        numbers = problem.on_coordinates
        scale = getattr(numbers.points, units) if units else numbers.scale
        kmeans = Problem(numbers.points, KMEANS, COVARIANCE_MODELS["full"], scale)
        return cls(problem.points, kmeans)

    @classmethod
    def whitened(cls, problem: Problem, power: float) -> "View":
        """Of standardized points, with their principal axes evened out: wholly at a power of 1.
        Groups that differ in shape, not in size, show here."""
        points = problem.points.coordinates
        if problem.points.cells.classes:
            return cls.scaled(problem)
        spreads, axes = np.linalg.eigh(points.covariance)
        lengths = (spreads.clip(min=0) + 1e-3) ** (power / 2)
        seen = Points((axes / lengths).T @ points.values)
        seen.widths, seen.least_variances = np.ones(len(axes)), np.full(len(axes), 1e-9)
        return cls(problem.points, Problem.on(seen, KMEANS), axes * lengths)

    def nested(self, seeds: Floats, ks: Sequence[int], steps: int) -> Iterator[Moments]:
        """The `moments` from the first so many seeds, for each K.

        Few points take one batch, in which the seeds that a K leaves out lie out of reach.
        """
        points = self.kmeans.points
        if self.points.cells.classes or not are_few(points, len(seeds)):
            return (self.moments([seeds[:k]], steps) for k in ks)
        low, high = points.bounds
        used = np.arange(len(seeds))[:, None] < np.array(ks)[:, None, None]
        every = self.moments([*np.where(used, seeds, 3 * high - 2 * low)], steps)
        return (every.take((slice(at, at + 1), slice(k))) for at, k in enumerate(ks))

    def moments(self, seeds: Sequence[Floats], steps: int) -> Moments:
        """Of the clusters that a few steps make from each set of seeds."""
        if self.points.cells.classes:  # K-means would let go of the classes
            seeds, steps = [around_classes(self.points, means) for means in seeds], 0
        runs = Batch.at_means(self.kmeans, np.array(seeds))
        if runs.problem.points.dimensions <= _NARROW:  # that spares a pass for the scatters
            runs.runs["sums"] = FULL_SUMS
        sizes, means, scatters = runs.converge(steps).moments()
        if (back := self.back) is not None:
            means, scatters = means @ back.T, back @ scatters @ back.T
        if (variances := self.points.cells.variances) is not None:  # K-means sees no intervals
            numeric = np.arange(len(variances))
            scatters[..., numeric, numeric] += variances.mean(axis=1)
        return Moments(sizes, means, scatters)
