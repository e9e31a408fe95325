"""A rough start that is known to lead to a given fit, so that stepping shows a real convergence."""

from dataclasses import replace

import numpy as np

from ...core.progress import checkpoint
from ..data.points import Points
from ..fit.batch import optimum
from ..fit.problem import Problem
from ..kernels.passes import pass_work
from ..model.mixture import Mixture
from .config import FitConfig
from .run import Run

_ROUGHNESS = (1.0, 0.7, 0.5, 0.3, 0.15, 0.05, 0.01)
_MOST_ITERATIONS = 400
_CHECKING_WORK = 4e10  # a few seconds
_SAME_FIT = 0.25  # nats
_SIMILAR = 0.98  # of the rows


def run_towards(points: Points, config: FitConfig, best: Mixture) -> Run:
    """A run, stepped to its end, from the roughest start that ends at this fit."""
    problem, rng = config.problem(points).anchored(best), np.random.default_rng(config.seed)
    direct = Run(points, best, **vars(config))  # what the command and Python give
    direct.converge()
    target = direct.history[-1]
    work = pass_work(points, best.clusters)
    budget = max(20, int(_CHECKING_WORK / work))
    slack = (
        _SAME_FIT + 1e-6 * points.count
        if problem.algorithm.objective.is_likelihood
        else 1e-9 * abs(target)
    )
    sample = replace(problem, points=points.take(points.spread_rows(10_000)), anchor=None)
    aim = optimum(sample, best, 30, config.tol).mixture()
    for roughness in _ROUGHNESS:
        checkpoint()
        start = _roughened(problem, best, roughness, rng)
        # On large data, a sample rules most starts out cheaply.
        if sample.points.count < points.count and not _alike(
            sample, optimum(sample, start, 100, config.tol).mixture(), aim, _SIMILAR
        ):
            continue
        run = Run(points, start, **vars(config))
        run.converge(min(_MOST_ITERATIONS, budget))
        if (
            run.converged
            and abs(run.history[-1] - target) < slack
            and _alike(sample, run.mixture, direct.mixture, 1.0)
        ):
            return run
        if (budget := budget - run.iteration) <= 0:
            break
    return direct


def _roughened(
    problem: Problem, best: Mixture, roughness: float, rng: np.random.Generator
) -> Mixture:
    """The means drawn in and shaken, the shapes blurred, and the priors evened out."""
    inliers = replace(problem, points=problem.points.inliers) if best.noise else problem
    centre, whole = best.priors @ best.means, inliers.around(best.means)
    draws = rng.standard_normal(best.means.shape) / np.sqrt(best.dimensions or 1)
    shake = np.einsum("kij,kj->ki", np.linalg.cholesky(best.vars), draws)
    means = best.means + roughness * (0.35 * (centre - best.means) + shake)
    vars = best.vars + 0.6 * roughness**2 * (whole.vars - best.vars)
    # Unrelated columns are alike in every cluster, so shaking them would only widen them.
    alike = [at for at in problem.points.cells.unrelated if at < best.dimensions]
    means[:, alike] = best.means[:, alike]
    vars[:, alike], vars[:, :, alike] = best.vars[:, alike], best.vars[:, :, alike]
    priors = best.priors + roughness * (whole.priors - best.priors)
    shares = best.probabilities + 0.9 * roughness * (problem.points.marginals - best.probabilities)
    return best.replace(
        means=means,
        vars=vars,
        priors=priors,
        regularized=whole.regularized,
        probabilities=shares,
    )


def _alike(sample: Problem, first: Mixture, second: Mixture, least: float) -> bool:
    """The same clusters under the same numbers."""
    labels = [sample.classifier(m).labels(sample.points) for m in (first, second)]
    return bool((labels[0] == labels[1]).mean() >= least)
