"""Iterations, as pure functions of the data and a mixture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.arrays import Floats, Integers
from ..data.points import Points
from ..kernels import layout, loading
from ..kernels.layout import MODEL, SCALARS, SUMS, Runs, blocks, pack, unpack
from ..kernels.passes import drive, drive_quickly, make_pass
from ..model.covariance import COVARIANCE_MODELS, CovarianceModel, variances
from ..model.mixture import Mixture
from ..model.variational import Prior
from .algorithms import SOFT_EM, Algorithm
from .batch import Batch, Moments
from .classifier import Classifier
from .iterate import Iterate

__all__ = ["DEFAULT_MAX_ITERATIONS", "DEFAULT_TOLERANCE", "Batch", "Moments", "Problem"]

DEFAULT_TOLERANCE = 1e-8
DEFAULT_MAX_ITERATIONS = 10_000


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
        """What an `Iterate`'s cost has beyond that of the `Batch`, for transformed columns."""
        return -self.points.log_jacobian if self.algorithm.objective.is_likelihood else 0.0

    def classifier(self, mixture: Mixture) -> Classifier:
        return self.algorithm.classifier(mixture, self.scale)

    def begin(self, mixture: Mixture) -> Iterate:
        """The E step alone."""
        labels = np.zeros(self.points.count, np.uint8)
        if self._prior:
            return self._attribute_posterior(self._prior, mixture, labels)
        return self._iterate(self.fits([mixture]), labels, mixture)

    def step(self, last: Iterate) -> Iterate:
        """An M step and an E step. It depends on nothing but the last mixture."""
        gappy = self.points.gaps is not None
        if self._prior:
            return self._step_posterior(self._prior, last).following(last, gappy)
        fits = Batch(last.fit[None].copy(), self.new_run.copy(), self.points.dimensions)
        run = fits.runs[0]
        run["phase"], run["cost"], run["steps"] = layout.SUMMED, last.cost - self.offset, 1
        return self._iterate(fits, last.labels.copy()).following(last, gappy)

    def fits(self, mixtures: Sequence[Mixture]) -> Batch:
        """Not yet evaluated."""
        clusters, dimensions = mixtures[0].means.shape
        packed = blocks(len(mixtures), 3, clusters=clusters, dimensions=dimensions)
        for fit, mixture in zip(packed, mixtures, strict=True):
            pack(mixture, fit[MODEL])
        return Batch(packed, self.new_run.repeat(len(mixtures)), dimensions)

    def summed(self, moments: Moments, runs: Runs | None = None) -> Batch:
        """Fits that begin with an M step from these moments. `runs` may give each another model."""
        count, clusters, size = moments.means.shape
        packed = blocks(count, 3, clusters=clusters, dimensions=size)
        packed[:, :2, :, layout.MEAN, :size] = moments.means[:, None]
        packed[:, MODEL, :, :size, :size] = moments.scatters + np.diag(self.points.least_variances)
        if self._fixed_vars is not None:
            packed[:, MODEL, :, :size, :size] = self._fixed_vars
        packed[:, SUMS, :, :size, :size] = moments.scatters * moments.sizes[:, :, None, None]
        packed[:, SUMS, :, SCALARS, 0] = moments.sizes
        runs = self.new_run.repeat(count) if runs is None else runs
        runs["phase"] = layout.SUMMED
        return Batch(packed, runs, size)

    def moments(self, fits: Batch) -> Moments:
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

    def converge(self, fits: Batch, steps: int, tol: float = 0.0, least_size: float = 0.0) -> Batch:
        """Up to so many more iterations of each, in place. Soft EM leaps ahead where that gains.

        A run gives up when a cluster falls below `least_size` points. No prior plays a part.
        """
        runs = fits.runs
        runs["phase"][runs["phase"] == layout.DONE] = layout.SUMMED
        runs["steps"], runs["tol"] = runs["iteration"] + steps, tol
        runs["stopped"], runs["plain_steps"], runs["leaps"] = False, 0, self.algorithm.soft
        runs["least_prior"] = least_size / self.points.total_weight
        drive_quickly(self.points, fits.blocks, runs, self.column_facts)
        return fits

    def optimum(self, start: Mixture, steps: int, tol: float = 0.0) -> Batch:
        return self.converge(self.fits([start]), steps, tol)

    def estimate(self, mixture: Mixture, responsibilities: Floats | None = None) -> Mixture:
        """One full M step, vars included, from these responsibilities or else the mixture's own."""
        return self._m_step(self._exact_moments(mixture, responsibilities), regularize=True)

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
    def _fixed_vars(self) -> Floats | None:
        variance = self.algorithm.variance
        return np.diag(variance * self.scale**2) if variance else None

    @cached_property
    def _prior(self) -> Prior | None:
        """About the data's mean and covariance, which a few wild rows must not decide."""
        if not self.algorithm.dirichlet:
            return None
        points = self.points.inliers if self.points.outliers.size else self.points
        whole = Problem.on(points, SOFT_EM)._one_cluster
        return Prior(self.algorithm.dirichlet, whole.means[0], whole.vars[0])

    @cached_property
    def column_facts(self) -> Floats:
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

    def _exact_moments(self, mixture: Mixture, responsibilities: Floats | None = None) -> Floats:
        from ..kernels.loop import moments_from_sums

        fit, run = self.fits([mixture]).blocks[0], self.new_run.copy()[0]
        run["updates_vars"], moments = True, fit[MODEL].copy()
        factors = self.classifier(mixture).factors if responsibilities is None else moments
        given = {} if responsibilities is None else {"table": responsibilities}
        rule = layout.GIVEN if given else int(run["rule"])
        for _ in range(8):  # again about the new means, while they move too far to be exact
            fit[SUMS] = 0
            fit[SUMS, :, layout.MEAN] = moments[:, layout.MEAN]
            make_pass(self.points, factors, rule, self._wanted_sums, fit[SUMS], **given)  # type: ignore[arg-type]
            if not moments_from_sums(fit, moments, self.column_facts[layout.BOUND], run):
                break
        return np.asarray(moments)

    def _m_step(self, moments: Floats, regularize: bool, last: Floats | None = None) -> Mixture:
        """With the `last` model, the new vars suit the moments no worse than its own."""
        loading.load("steps")
        from ..kernels.m_step import constrain, m_step

        size, run = self.points.dimensions, self.new_run.copy()[0]
        fit, work = np.zeros((3, *moments.shape)), np.zeros((layout.WORK_BLOCKS, *moments.shape))
        work[layout.MOMENTS] = work[layout.LAST_MODEL] = moments
        if self._fixed_vars is not None:
            fit[MODEL] = moments
            fit[MODEL, :, :size, :size], fit[MODEL, :, SCALARS, 1] = self._fixed_vars, 0
        elif not regularize:
            constrain(moments, fit, work, self.column_facts, run)
        else:
            work[layout.LAST_MODEL][:, range(size), range(size)] += self.points.least_variances
            if last is not None:
                work[layout.LAST_MODEL], run["cost"] = last, 0
            m_step(fit, work, self.column_facts, run)
        return unpack(fit[MODEL], size)

    def _iterate(self, fits: Batch, labels: Integers, mixture: Mixture | None = None) -> Iterate:
        with np.errstate(all="ignore"):
            factors = drive(self.points, fits.blocks, fits.runs, self.column_facts, labels)
        run, fit = fits.runs[0], fits.blocks[0]
        totals = [run[name].item() for name in ("cost", "hard_entropy", "entropy", "changed")]
        return Iterate.of(
            mixture or fits.mixture(), fit, factors, labels, totals, self.offset, run["gain"].item()
        )

    def _attribute_posterior(self, prior: Prior, mixture: Mixture, labels: Integers) -> Iterate:
        fit, factors = self.fits([mixture]).blocks[0], self.classifier(mixture).factors
        fit[SUMS, :, layout.MEAN] = fit[MODEL, :, layout.MEAN]
        with np.errstate(all="ignore"):
            rule, wanted = layout.SOFT, self._wanted_sums
            totals = make_pass(self.points, factors, rule, wanted, fit[SUMS], labels)
            charge = self.offset + prior.divergence(mixture)
        return Iterate.of(mixture, fit, factors, labels, totals.tolist(), charge)

    def _step_posterior(self, prior: Prior, last: Iterate) -> Iterate:
        """The usual M step, on moments that the prior has had its say in."""
        from ..kernels.loop import moments_from_sums

        moments, bounds = np.empty_like(last.fit[MODEL]), self.column_facts[layout.BOUND]
        if moments_from_sums(last.fit, moments, bounds, self.new_run.copy()[0]):
            moments = self._exact_moments(last.mixture)
        aim, freedoms = prior.updated(unpack(moments, self.points.dimensions))
        weighted = self._packed(aim.replace(priors=freedoms / freedoms.sum()))
        mixture = self._m_step(weighted, True, last.fit[MODEL]).replace(priors=aim.priors)
        reached = self._attribute_posterior(prior, mixture, last.labels.copy())
        return replace(reached, gain=(last.cost - reached.cost) / self.points.total_weight)
