"""Many fits at once, for when only their ends matter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, Integers
from ..kernels import layout
from ..kernels.layout import MEAN, MODEL, SCALARS, SUMS, Runs, arrays_in, slabs, unpack
from ..kernels.passes import drive_quickly, labelled, make_pass
from ..model.mixture import Mixture
from .completion import held_classes
from .problem import Problem

_triangle = lru_cache(8)(partial(np.tri, dtype=bool))


class Moments(NamedTuple):
    """Of the points' coordinates, under each of C attributions: C×K, C×K×D and C×K×D×D."""

    sizes: Floats
    means: Floats
    scatters: Floats

    def take(self, which: Any) -> "Moments":
        return Moments(self.sizes[which], self.means[which], self.scatters[which])

    @classmethod
    def joined(cls, parts: Sequence["Moments"]) -> "Moments":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Batch:
    """Fits with one K, in the kernels' layout. `runs` may give each another covariance model."""

    problem: Problem
    fits: Floats
    runs: Runs

    @classmethod
    def of(cls, problem: Problem, mixtures: Sequence[Mixture]) -> "Batch":
        """Not yet evaluated."""
        return cls(problem, problem.packed(mixtures), problem.new_run.repeat(len(mixtures)))

    @classmethod
    def at_means(cls, problem: Problem, means: Floats) -> "Batch":
        """For K-means, which needs no more than these C×K×D means."""
        count, clusters, size = means.shape
        fits = slabs(count, 3, clusters=clusters, blocks=problem.points.blocks)
        fits[:, MODEL, :, MEAN, :size], fits[:, MODEL, :, SCALARS, 0] = means, 1 / clusters
        return cls(problem, fits, problem.new_run.repeat(count))

    @classmethod
    def from_moments(cls, problem: Problem, moments: Moments, runs: Runs | None = None) -> "Batch":
        """Fits that begin with an M step."""
        points, (count, clusters) = problem.points, moments.sizes.shape
        fits, size = slabs(count, 3, clusters=clusters, blocks=points.blocks), points.dimensions
        scatters = moments.scatters[..., :size, :size]
        fits[:, :2, :, MEAN, :size] = moments.means[:, None, :, :size]
        fits[:, MODEL, :, :size, :size] = scatters + points.least_covariance
        if points.cells.codes is not None:
            arrays = arrays_in(fits, points.blocks)
            arrays["held"][:, MODEL] = [held_classes(points, means) for means in moments.means]
            if points.cells.levels:
                shares = points.level_axes.probabilities(moments.means[..., size:])
                arrays["probabilities"][:, MODEL] = shares
                arrays["probabilities"][:, SUMS] = shares * moments.sizes[..., None]
        if problem.fixed_vars is not None:
            fits[:, MODEL, :, :size, :size] = problem.fixed_vars
        fits[:, SUMS, :, :size, :size] = scatters * moments.sizes[:, :, None, None]
        fits[:, SUMS, :, SCALARS, 0] = moments.sizes
        runs = problem.new_run.repeat(count) if runs is None else runs
        runs["phase"] = layout.SUMMED
        return cls(problem, fits, runs)

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, which: Any) -> "Batch":
        """A copy of those at these positions."""
        return Batch(self.problem, self.fits.take(which, axis=0), self.runs.take(which))

    @property
    def costs(self) -> Floats:
        return np.asarray(self.runs["cost"])

    @property
    def priors(self) -> Floats:
        return self.fits[:, MODEL, :, SCALARS, 0]

    @property
    def sizes(self) -> Floats:
        return self.fits[:, SUMS, :, SCALARS, 0]

    @property
    def regularized(self) -> Floats:
        return self.fits[:, MODEL, :, SCALARS, 1]

    @property
    def means(self) -> Floats:
        return self.fits[:, MODEL, :, MEAN, : self.problem.points.dimensions]

    @property
    def has_noise(self) -> bool:
        return bool(self.fits[0, MODEL, 0, layout.EXTRA, 0])

    def mixture(self, which: int = 0) -> Mixture:
        return unpack(self.fits[which, MODEL], self.problem.points.blocks)

    def labels(self) -> Integers:
        """Each point's likeliest cluster in the first fit."""
        again, points = self[[0]], self.problem.points
        again.runs["phase"], again.runs["steps"], again.runs["sums"] = layout.NEW, 0, layout.NO_SUMS
        return labelled(points, again.fits, again.runs, self.problem.column_facts)

    def on(self, problem: Problem) -> "Batch":
        """The same models, to be evaluated on other points."""
        self.runs["phase"], self.runs["weight"] = layout.NEW, problem.points.total_weight
        return replace(self, problem=problem)

    def converge(self, steps: int, tol: float = 0.0, least_size: float = 0.0) -> "Batch":
        """Up to so many more iterations of each, in place. Soft EM leaps ahead where that gains.

        A run gives up when a cluster falls below `least_size` points.
        """
        runs, problem = self.runs, self.problem
        phases = runs["phase"]
        phases[phases == layout.DONE] = layout.SUMMED
        runs["steps"], runs["tol"] = runs["iteration"] + steps, tol
        runs["stopped"], runs["plain_steps"], runs["leaps"] = False, 0, problem.algorithm.soft
        runs["least_prior"] = least_size / problem.points.total_weight
        drive_quickly(problem.points, self.fits, runs, problem.column_facts)
        return self

    def moments(self) -> Moments:
        """Of the attributions that evaluated fits make, with whole scatters."""
        points = self.problem.points
        sums, size = self.fits[:, SUMS].copy(), points.dimensions
        enough = layout.FULL_SUMS if size > 1 else layout.DIAGONAL_SUMS
        lacking = (self.runs["sums"] < enough).nonzero()[0]
        if points.cells.levels:
            sums, size = self._sums_of_coordinates(), points.coordinates.dimensions
        elif lacking.size and size:
            again = self[lacking]
            again.runs["phase"], again.runs["sums"] = layout.NEW, layout.FULL_SUMS
            sums[lacking] = again.converge(0).fits[:, SUMS]
        sizes = sums[:, :, SCALARS, 0]
        per_point = 1 / np.maximum(sizes, 1e-300)[:, :, None]
        shifts, lower = sums[:, :, layout.EXTRA, :size] * per_point, sums[:, :, :size, :size]
        squares = np.where(_triangle(size), lower, lower.swapaxes(2, 3))
        scatters = squares * per_point[..., None] - shifts[..., None] * shifts[:, :, None]
        return Moments(sizes, sums[:, :, MEAN, :size] + shifts, scatters)

    def _sums_of_coordinates(self) -> Floats:
        points, clusters = self.problem.points, self.fits.shape[2]
        sums = slabs(len(self), clusters=clusters, blocks=points.coordinates.blocks)
        sums[:, :, MEAN, : points.dimensions] = self.means
        for at, own in enumerate(sums):
            shares = self.problem.classifier(self.mixture(at)).attribute(points).responsibilities
            make_pass(points.coordinates, own, layout.GIVEN, layout.FULL_SUMS, own, table=shares)
        return sums


def optimum(problem: Problem, start: Mixture, steps: int, tol: float = 0.0) -> Batch:
    return Batch.of(problem, [start]).converge(steps, tol)
