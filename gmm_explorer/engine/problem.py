"""Iterations, as pure functions of the data and a mixture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .algorithms import SOFT_EM, Algorithm
from .arrays import Floats, Integers
from .kernels import layout, loading
from .kernels.classifier import Classifier
from .kernels.layout import MODEL, SCALARS, SUMS, Runs, blocks, pack, unpack
from .kernels.passes import drive, drive_quickly, make_pass
from .model.covariance import COVARIANCE_MODELS, CovarianceModel, variances
from .model.mixture import Mixture, Noise
from .points import Points

DEFAULT_TOLERANCE = 1e-8
DEFAULT_MAX_ITERATIONS = 10_000


@dataclass(frozen=True, eq=False)
class Iterate:
    """A mixture with its sufficient statistics, and what the step to it changed."""

    mixture: Mixture
    fit: Floats
    labels: Integers
    cost: float
    doubt: float
    entropy: float
    changed: int
    gain: float  # per point

    @property
    def sizes(self) -> Floats:
        return self.fit[SUMS, :, SCALARS, 0].copy()


class Moments(NamedTuple):
    """For each of C attributions to K clusters: C×K, C×K×D and C×K×D×D."""

    sizes: Floats
    means: Floats
    scatters: Floats

    def take(self, which: Any) -> "Moments":
        return Moments(*(part[which] for part in self))

    @classmethod
    def joined(cls, parts: Sequence["Moments"]) -> "Moments":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Fits:
    """Several fits with one K, in the kernels' layout, for when only their ends matter."""

    blocks: Floats
    runs: Runs
    dimensions: int

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, which: Any) -> "Fits":
        """A copy of those at these positions."""
        return Fits(self.blocks.take(which, axis=0), self.runs.take(which), self.dimensions)

    @property
    def costs(self) -> Floats:
        return np.asarray(self.runs["cost"])

    @property
    def priors(self) -> Floats:
        return self.blocks[:, MODEL, :, SCALARS, 0]

    @property
    def regularized(self) -> Floats:
        return self.blocks[:, MODEL, :, SCALARS, 1]

    def add_noise(self, noise: Noise) -> None:
        layout.pack_noise(noise, self.blocks[:, MODEL])

    def mixture(self, which: int = 0) -> Mixture:
        return unpack(self.blocks[which, MODEL], self.dimensions)


@dataclass(frozen=True, eq=False)
class Problem:
    """What is fitted and how. `scale` holds the unit of each column.

    Standardizing sets the scale and leaves the data alone, so that every
    parameter stays in the data's own units.
    """

    points: Points
    algorithm: Algorithm
    covariance_model: CovarianceModel
    scale: Floats

    @classmethod
    def on(
        cls,
        points: Points,
        algorithm: Algorithm,
        covariance_model: CovarianceModel = COVARIANCE_MODELS["full"],
        standardize: bool = False,
    ) -> "Problem":
        scale = points.deviations if standardize else np.ones(points.dimensions)
        return cls(points, algorithm, covariance_model, scale)

    @property
    def offset(self) -> float:
        """What an `Iterate`'s cost has beyond that of the `Fits`, for transformed columns."""
        return -self.points.log_jacobian if self.algorithm.objective.is_likelihood else 0.0

    def classifier(self, mixture: Mixture) -> Classifier:
        return self.algorithm.classifier(mixture, self.scale)

    def begin(self, mixture: Mixture) -> Iterate:
        """The E step alone."""
        labels = np.zeros(self.points.count, np.uint8)
        return self._iterate(self.fits([mixture]), labels, mixture)

    def step(self, last: Iterate) -> Iterate:
        """An M step and an E step. It depends on nothing but the last mixture."""
        fits = Fits(last.fit[None].copy(), self.new_run.copy(), self.points.dimensions)
        run = fits.runs[0]
        run["phase"], run["cost"], run["steps"] = layout.SUMMED, last.cost - self.offset, 1
        return self._iterate(fits, last.labels.copy())

    def fits(self, mixtures: Sequence[Mixture]) -> Fits:
        """Not yet evaluated."""
        clusters, dimensions = mixtures[0].means.shape
        packed = blocks(len(mixtures), 3, clusters=clusters, dimensions=dimensions)
        for fit, mixture in zip(packed, mixtures, strict=True):
            pack(mixture, fit[MODEL])
        return Fits(packed, self.new_run.repeat(len(mixtures)), dimensions)

    def summed(self, moments: Moments, runs: Runs | None = None) -> Fits:
        """Fits that begin with an M step from these moments. `runs` may give each another model."""
        count, clusters, size = moments.means.shape
        packed = blocks(count, 3, clusters=clusters, dimensions=size)
        packed[:, :2, :, layout.MEAN, :size] = moments.means[:, None]
        packed[:, MODEL, :, :size, :size] = moments.scatters + np.diag(self.points.least_variances)
        packed[:, SUMS, :, :size, :size] = moments.scatters * moments.sizes[:, :, None, None]
        packed[:, SUMS, :, SCALARS, 0] = moments.sizes
        runs = self.new_run.repeat(count) if runs is None else runs
        runs["phase"] = layout.SUMMED
        return Fits(packed, runs, size)

    def moments(self, fits: Fits) -> Moments:
        """Of the attributions that evaluated fits make, with whole scatters."""
        sums, size = fits.blocks[:, SUMS].copy(), fits.dimensions
        lacking = np.flatnonzero(fits.runs["sums"] != layout.FULL_SUMS)
        if lacking.size and size > 2:  # a pass sums each pair of neighbouring columns anyway
            again = fits[lacking]
            again.runs["phase"], again.runs["sums"] = layout.NEW, layout.FULL_SUMS
            sums[lacking] = self.converge(again, 0).blocks[:, SUMS]
        sizes = sums[:, :, SCALARS, 0]
        per_point = 1 / np.maximum(sizes, 1e-300)[:, :, None]
        shifts, lower = sums[:, :, layout.EXTRA, :size] * per_point, sums[:, :, :size, :size]
        squares = np.where(np.tri(size, dtype=bool), lower, lower.swapaxes(2, 3))
        scatters = squares * per_point[..., None] - shifts[..., None] * shifts[:, :, None]
        return Moments(sizes, sums[:, :, layout.MEAN, :size] + shifts, scatters)

    def converge(self, fits: Fits, steps: int, tol: float = 0.0, least_size: float = 0.0) -> Fits:
        """Up to so many more iterations of each, in place. Soft EM leaps ahead where that gains.

        A run gives up when a cluster falls below `least_size` points.
        """
        runs = fits.runs
        runs["phase"][runs["phase"] == layout.DONE] = layout.SUMMED
        runs["steps"], runs["tol"] = runs["iteration"] + steps, tol
        runs["stopped"], runs["plain_steps"], runs["leaps"] = False, 0, self.algorithm.soft
        runs["least_prior"] = least_size / self.points.total_weight
        drive_quickly(self.points, fits.blocks, runs, self._columns)
        return fits

    def optimum(self, start: Mixture, steps: int, tol: float = 0.0) -> Fits:
        return self.converge(self.fits([start]), steps, tol)

    def estimate(self, mixture: Mixture, responsibilities: Floats | None = None) -> Mixture:
        """One full M step, vars included, from these responsibilities or else the mixture's own."""
        from .kernels.loop import moments_from_sums

        fit, run = self.fits([mixture]).blocks[0], self.new_run.copy()[0]
        run["updates_vars"], moments = True, fit[MODEL].copy()
        factors = self.classifier(mixture).factors if responsibilities is None else moments
        given = {} if responsibilities is None else {"table": responsibilities}
        rule = layout.GIVEN if given else int(run["rule"])
        for _ in range(8):  # again about the new means, while they move too far to be exact
            fit[SUMS] = 0
            fit[SUMS, :, layout.MEAN] = moments[:, layout.MEAN]
            make_pass(self.points, factors, rule, self._wanted_sums, fit[SUMS], **given)  # type: ignore[arg-type]
            if not moments_from_sums(fit, moments, self._columns[layout.BOUND], run):
                break
        return self._m_step(moments, regularize=True)

    def shaped(self, means: Floats, scatters: Floats, priors: Floats) -> Mixture:
        """A mixture whose vars are these scatters, constrained and regularized."""
        moments = Mixture.unchecked(means, scatters, priors, np.zeros(len(priors), np.intp))
        return self._m_step(self._packed(moments), regularize=True)

    def conform(self, mixture: Mixture, weights: Floats | None = None) -> Mixture:
        """Brought into the covariance model, so that the objective is monotonic from it.

        What the clusters must share is their mean by `weights`, or else by their priors.
        """
        if self.covariance_model.code == "VVV":
            return mixture
        weighted = mixture if weights is None else mixture.replace(priors=weights)
        vars = self._m_step(self._packed(weighted), regularize=False).vars
        deviations = np.sqrt(variances(vars))
        slack = 1e-9 * deviations[:, :, None] * deviations[:, None, :]
        # Vars that already obey keep their last bit, so that an export loads exactly.
        return (
            mixture if (np.abs(vars - mixture.vars) <= slack).all() else mixture.replace(vars=vars)
        )

    def posterior(self, mixture: Mixture) -> Iterate:
        """The mixture as soft EM sees it, whatever the algorithm."""
        return replace(self, algorithm=SOFT_EM).begin(mixture)

    @cached_property
    def data_covariance(self) -> Floats:
        """cov(data), with divisor N − 1 as in VITERB."""
        count = max(self.points.total_weight, self.points.count)
        return self.points.covariance * count / max(count - 1, 1)

    def around(self, means: Floats) -> Mixture:
        """These means, each with the covariance of all the data, and equal priors."""
        one, clusters = self._one_cluster, len(means)
        vars, regularized = one.vars.repeat(clusters, axis=0), one.regularized.repeat(clusters)
        return Mixture.unchecked(means, vars, np.full(clusters, 1 / clusters), regularized)

    @cached_property
    def _one_cluster(self) -> Mixture:
        return self.shaped(self.points.mean[None], self.data_covariance[None], np.ones(1))

    @cached_property
    def _columns(self) -> Floats:
        return np.array([self.scale, self.points.widths, self.points.least_variances])

    @property
    def _wanted_sums(self) -> int:
        return layout.FULL_SUMS if self.covariance_model.tilts else layout.DIAGONAL_SUMS

    @cached_property
    def new_run(self) -> Runs:
        runs, algorithm = np.zeros(1, layout.RUN), self.algorithm
        run, updates_vars = runs[0], algorithm.m_step.updates_vars
        run["volume"], run["shape"], run["orientation"] = map(
            "IEV".index, self.covariance_model.code
        )
        # Where the units cannot matter to the result, they are chosen for the arithmetic.
        run["units"] = layout.WIDTH if self.covariance_model.unit_free else layout.UNIT
        run["rule"] = layout.SOFT if algorithm.soft else layout.HARD
        run["sums"] = self._wanted_sums if updates_vars else layout.DIAGONAL_SUMS
        run["gaussian"], run["updates_vars"] = algorithm.e_step.gaussian, updates_vars
        run["weight"], run["cost"], run["longest_leap"] = self.points.total_weight, np.inf, 4
        return runs

    def _packed(self, mixture: Mixture) -> Floats:
        if not self.covariance_model.tilts:
            mixture = mixture.replace(vars=mixture.vars * np.eye(mixture.dimensions))
        return pack(mixture, blocks(clusters=mixture.clusters, dimensions=mixture.dimensions))

    def _m_step(self, moments: Floats, regularize: bool) -> Mixture:
        loading.load("steps")
        from .kernels.m_step import constrain, m_step

        fit, work = np.zeros((3, *moments.shape)), np.zeros((layout.WORK_BLOCKS, *moments.shape))
        work[layout.MOMENTS] = work[layout.LAST_MODEL] = moments
        if regularize:
            diagonal = np.arange(self.points.dimensions)
            work[layout.LAST_MODEL][:, diagonal, diagonal] += self.points.least_variances
            m_step(fit, work, self._columns, self.new_run.copy()[0])
        else:
            constrain(moments, fit, work, self._columns, self.new_run.copy()[0])
        return unpack(fit[MODEL], self.points.dimensions)

    def _iterate(self, fits: Fits, labels: Integers, mixture: Mixture | None = None) -> Iterate:
        with np.errstate(all="ignore"):
            drive(self.points, fits.blocks, fits.runs, self._columns, labels)
        run = fits.runs[0]
        figures = (run[name].item() for name in ("doubt", "entropy", "changed", "gain"))
        cost = run["cost"].item() + self.offset
        return Iterate(mixture or fits.mixture(), fits.blocks[0], labels, cost, *figures)
