"""Iterations, as pure functions of the data and a mixture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from propcache.api import cached_property

from ...core.arrays import Floats, Integers
from ..data.points import Points
from ..kernels import layout, loading
from ..kernels.layout import MODEL, SCALARS, SUMS, Runs, pack, slabs, unpack
from ..kernels.passes import drive, drive_quickly, make_pass
from ..model.covariance import COVARIANCE_MODELS, CovarianceModel, variances
from ..model.mixture import Mixture
from .algorithms import SOFT_EM, Algorithm
from .classifier import Classifier
from .completion import alike_where_unrelated, completed
from .iterate import Iterate

DEFAULT_TOLERANCE = 1e-8
DEFAULT_MAX_ITERATIONS = 10_000
_ANCHOR_SAMPLE, _ANCHOR_STEPS = 30_000, 1000


@dataclass(frozen=True, eq=False)
class Problem:
    """What is fitted and how. `scale` holds the unit of each column.

    Standardizing sets the scale and leaves the data alone, so that every
    parameter stays in the data's own units. With an `anchor`, a shrunk model holds its targets
    at those of the fit that this start leads to.
    """

    points: Points
    algorithm: Algorithm
    covariance_model: CovarianceModel
    scale: Floats
    anchor: Mixture | None = None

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
        """What an `Iterate`'s cost has beyond that of a `Batch`, for transformed columns."""
        return -self.points.log_jacobian if self.algorithm.objective.is_likelihood else 0.0

    def classifier(self, mixture: Mixture) -> Classifier:
        return self.algorithm.classifier(mixture, self.scale)

    def free_parameters(self, clusters: int) -> int:
        return self.points.free_parameters(clusters, self.covariance_model)

    def begin(self, mixture: Mixture) -> Iterate:
        """The E step alone."""
        labels, mixture = np.zeros(self.points.count, np.uint8), completed(self.points, mixture)
        return self._iterate(self.packed([mixture]), self.new_run.copy(), labels, mixture)

    def step(self, last: Iterate) -> Iterate:
        """An M step and an E step. It depends on nothing but the last mixture."""
        runs = self.new_run.copy()
        runs["phase"], runs["cost"], runs["steps"] = layout.SUMMED, last.cost - self.offset, 1
        reached = self._iterate(last.fit[None].copy(), runs, last.labels.copy())
        plain = not self.points.incomplete and self.points.cells.codes is None
        return reached.following(last, plain and self.algorithm.e_step.gaussian)

    def packed(self, mixtures: Sequence[Mixture]) -> Floats:
        """A fit for each, in the kernels' layout."""
        clusters, size = mixtures[0].means.shape
        fits = slabs(len(mixtures), 3, clusters=clusters, blocks=self.points.blocks)
        for fit, mixture in zip(fits, mixtures, strict=True):
            pack(completed(self.points, mixture), fit[MODEL])
            if self.anchor and self.anchor.clusters == clusters:
                fit[layout.AXES] = self._targets
            elif self.anchor:  # a preview of an edit
                fit[layout.AXES, :, :size, :size] = mixture.vars
                fit[layout.AXES, :, SCALARS, 0] = np.linalg.slogdet(mixture.vars)[1] / 2
        return fits

    def anchored(self, start: Mixture) -> "Problem":
        """With one objective for a whole run from this start."""
        if not self.covariance_model.shrunk:
            return self
        return replace(self, algorithm=self.algorithm.penalised(), anchor=start)

    @cached_property
    def _targets(self) -> Floats:
        assert self.anchor
        points = self.points
        if points.count > _ANCHOR_SAMPLE:
            rows = points.spread_rows(_ANCHOR_SAMPLE)
            points = points.take(rows, np.full(len(rows), points.count / len(rows)))
        free = replace(self, points=points, anchor=None)
        fits, runs = free.packed([self.anchor]), free.new_run.copy()
        runs["steps"], runs["tol"] = _ANCHOR_STEPS, DEFAULT_TOLERANCE
        drive_quickly(points, fits, runs, self.column_facts)
        return np.asarray(fits[0, layout.AXES])

    def estimate(self, mixture: Mixture, responsibilities: Floats | None = None) -> Mixture:
        """One full M step, vars included, from these responsibilities or else the mixture's own."""
        return self._m_step(self._exact_moments(mixture, responsibilities), regularize=True)

    def shaped(self, means: Floats, scatters: Floats, priors: Floats) -> Mixture:
        """A mixture whose vars are these scatters, constrained and regularized.

        They may be moments of the points' `coordinates`, which then set the other blocks too.
        """
        size, plain = self.points.dimensions, np.zeros(len(priors), np.intp)
        moments = Mixture.unchecked(
            means[:, :size].copy(), scatters[:, :size, :size], priors, plain
        )
        moments = completed(self.points, moments, means[:, size:])
        return self._m_step(self._scatters(moments), regularize=True)

    def conform(self, mixture: Mixture, weights: Floats | None = None) -> Mixture:
        """Brought into the model, so that the objective is monotonic from it.

        What the clusters must share is their mean by `weights`, or else by their priors.
        """
        mixture = alike_where_unrelated(self.points, completed(self.points, mixture))
        if self.covariance_model.code == "VVV" or not mixture.dimensions:
            return mixture
        weighted = mixture if weights is None else mixture.replace(priors=weights)
        vars = self._m_step(self._scatters(weighted), regularize=False).vars
        deviations = np.sqrt(variances(vars))
        slack = 1e-9 * deviations[:, :, None] * deviations[:, None, :]
        # Vars that already obey keep their last bit, so that an export loads exactly.
        return (
            mixture if (np.abs(vars - mixture.vars) <= slack).all() else mixture.replace(vars=vars)
        )

    def posterior(self, mixture: Mixture) -> Iterate:
        """The mixture as soft EM sees it, whatever the algorithm."""
        return replace(self, algorithm=SOFT_EM, anchor=None).begin(mixture)

    @cached_property
    def data_covariance(self) -> Floats:
        """cov(data), with divisor N − 1 as in VITERB."""
        count = max(self.points.total_weight, self.points.count)
        return self.points.covariance * count / max(count - 1, 1)

    def around(self, means: Floats) -> Mixture:
        """These means, each with the covariance of all the data, and equal priors."""
        one, clusters = self._one_cluster, len(means)
        vars, regularized = one.vars.repeat(clusters, axis=0), one.regularized.repeat(clusters)
        priors = np.full(clusters, 1 / clusters)
        return Mixture.unchecked(means, vars, priors, regularized)

    @cached_property
    def _one_cluster(self) -> Mixture:
        numbers = self if self.points.cells.codes is None else self.on_numbers
        return numbers.shaped(self.points.mean[None], self.data_covariance[None], np.ones(1))

    @property
    def on_numbers(self) -> "Problem":
        points = self.points
        return replace(self, points=Points(points.values, points.weights), anchor=None)

    @cached_property
    def on_coordinates(self) -> "Problem":
        """For starts and moves, which know only numbers."""
        if (points := self.points.coordinates) is self.points:
            return self
        scale = np.r_[self.scale, np.ones(points.dimensions - len(self.scale))]
        return Problem(points, self.algorithm, COVARIANCE_MODELS["full"], scale)

    @cached_property
    def fixed_vars(self) -> Floats | None:
        variance = self.algorithm.variance
        return np.diag(variance * self.scale**2) if variance else None

    @cached_property
    def column_facts(self) -> Floats:
        points = self.points
        unrelated = [at in points.cells.unrelated for at in range(points.dimensions)]
        facts = [self.scale, points.widths, points.least_variances, unrelated]
        if self.algorithm.concentration:  # a few outliers must not decide the prior
            whole = Problem.on(points.inliers if points.outliers.size else points, SOFT_EM)
            facts += [whole._one_cluster.means[0], *np.linalg.cholesky(whole._one_cluster.vars[0])]
        return np.array(facts, float)

    @property
    def _wanted_sums(self) -> int:
        return layout.FULL_SUMS if self.covariance_model.tilts else layout.DIAGONAL_SUMS

    @cached_property
    def new_run(self) -> Runs:
        runs, algorithm = np.zeros(1, layout.RUN), self.algorithm
        run, updates_vars = runs[0], algorithm.m_step.updates_vars
        code = self.covariance_model.code if self.points.dimensions else "VVV"
        run["volume"], run["shape"], run["orientation"] = map("IEV".index, code)
        if self.covariance_model.shrunk and updates_vars:
            run["shrinks"] = layout.HELD if self.anchor else layout.ADAPTING
        run["unrelated"] = len(self.points.cells.unrelated)
        # Where the units cannot matter to the result, they are chosen for the arithmetic.
        run["units"] = layout.WIDTH if self.covariance_model.unit_free else layout.UNIT
        run["rule"] = layout.SOFT if algorithm.soft else layout.HARD
        least = layout.DIAGONAL_SUMS if algorithm.e_step.gaussian else layout.LINEAR_SUMS
        run["sums"] = self._wanted_sums if updates_vars else least
        run["gaussian"], run["updates_vars"] = algorithm.e_step.gaussian, updates_vars
        run["weight"], run["cost"], run["longest_leap"] = self.points.total_weight, np.inf, 4
        run["concentration"] = algorithm.concentration
        return runs

    def _scatters(self, mixture: Mixture) -> Floats:
        if not self.covariance_model.tilts:
            mixture = mixture.replace(vars=mixture.vars * np.eye(mixture.dimensions))
        return pack(mixture, slabs(clusters=mixture.clusters, blocks=self.points.blocks))

    def _exact_moments(self, mixture: Mixture, responsibilities: Floats | None = None) -> Floats:
        from ..kernels.loop import all_moments

        fit, run = self.packed([mixture])[0], self.new_run.copy()[0]
        run["updates_vars"], moments = True, fit[MODEL].copy()
        factors = (
            self.classifier(completed(self.points, mixture)).factors
            if responsibilities is None
            else moments
        )
        given = {} if responsibilities is None else {"table": responsibilities}
        rule = layout.GIVEN if given else int(run["rule"])
        for _ in range(8):  # again about the new means, while they move too far to be exact
            fit[SUMS] = 0
            fit[SUMS, :, layout.MEAN] = moments[:, layout.MEAN]
            make_pass(self.points, factors, rule, self._wanted_sums, fit[SUMS], **given)  # type: ignore[arg-type]
            if not all_moments(fit, moments, self.column_facts, self.points.level_table, run):
                break
        return np.asarray(moments)

    def _m_step(self, moments: Floats, regularize: bool) -> Mixture:
        loading.load("steps")
        from ..kernels.covariances import constrain
        from ..kernels.loop import m_step

        size, run = self.points.dimensions, self.new_run.copy()[0]
        fit, work = np.zeros((3, *moments.shape)), np.zeros((layout.WORK_SLABS, *moments.shape))
        work[layout.LAST_MODEL] = moments
        if self.fixed_vars is not None:
            fit[MODEL] = moments
            fit[MODEL, :, :size, :size], fit[MODEL, :, SCALARS, 1] = self.fixed_vars, 0
        elif not regularize:
            constrain(moments, fit, work, self.column_facts, run)
        else:
            work[layout.LAST_MODEL][:, range(size), range(size)] += self.points.least_variances
            work[layout.MOMENTS], run["updates_vars"], run["concentration"] = moments, True, 0
            run["shrinks"] = min(run["shrinks"], layout.ADAPTING)
            m_step(fit, work, self.column_facts, run)
        return unpack(fit[MODEL], self.points.blocks)

    def _iterate(
        self, fits: Floats, runs: Runs, labels: Integers, mixture: Mixture | None = None
    ) -> Iterate:
        with np.errstate(all="ignore"):
            factors = drive(self.points, fits, runs, self.column_facts, labels)
        run, mixture = runs[0], mixture or unpack(fits[0, MODEL], self.points.blocks)
        cost, charge = (run[name].item() + self.offset for name in ("cost", "charge"))
        figures = (run[name].item() for name in ("hard_entropy", "entropy", "changed", "gain"))
        return Iterate(mixture, fits[0], factors, labels, cost, charge, *figures)
