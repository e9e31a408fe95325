"""The plainest model that gives the same groups."""

from dataclasses import replace

import numpy as np

from ...core.arrays import Floats
from ..data.dataset import Dataset, Treatment
from ..fit.algorithms import SOFT_EM
from ..fit.batch import Batch, optimum
from ..fit.problem import DEFAULT_TOLERANCE, Problem
from ..model.covariance import COVARIANCE_MODELS, SHRUNK
from ..model.mixture import Mixture
from ..optimise.noise import noise_on
from ..optimise.validity import degenerate
from .vote import rand_indices

_SAMPLE = 8000
_SAME = 0.93  # an adjusted Rand index
_FULL = COVARIANCE_MODELS["full"]


def from_shares(problem: Problem, shares: Floats, like: Mixture) -> Mixture:
    """One M step from responsibilities. `like` has them, perhaps on other scales or columns."""
    shares = shares[: like.clusters]
    means = shares @ problem.points.values.T / shares.sum(axis=1, keepdims=True).clip(min=1e-300)
    start = problem.around(means).replace(held=like.held)
    noise = like.noise and noise_on(problem.points, like.noise_prior)
    return problem.estimate(start, np.ascontiguousarray(shares)).replace(noise=noise)


def plainest(dataset: Dataset, found: Treatment, fit: Mixture) -> tuple[Treatment, str, Mixture]:
    """`fit` is a shrunk one under the treatment `found`. The dataset's own treatment stays."""
    given, points = dataset.treatment, dataset.untreated.points
    if points.count > _SAMPLE:
        sample = points.take(points.spread_rows(_SAMPLE))
        dataset = replace(dataset.untreated, points=sample, own_units=None)
    treated = dataset.treated(found).points
    seen = SOFT_EM.classifier(fit, np.ones(fit.dimensions)).attribute(treated)
    # Where most columns carry nothing, that is part of the answer.
    aside = len(found.unrelated) >= max(2, len(dataset.fitted_columns) / 2) and fit.clusters > 1
    plain = replace(given, unrelated=found.unrelated if aside else given.unrelated)
    ladder = [plain, replace(found, transforms=given.transforms), found]
    for treatment in (own for at, own in enumerate(ladder) if own not in ladder[:at]):
        problem = Problem.on(dataset.treated(treatment).points, SOFT_EM, _FULL)
        apart = sum(at < fit.dimensions for at in problem.points.cells.unrelated)
        if fit.dimensions and fit.shares.min() * points.total_weight < 2 * (fit.dimensions - apart):
            continue
        trial = Batch.of(problem, [from_shares(problem, seen.responsibilities, fit)])
        for steps in (6, 400):
            mixture = trial.converge(steps, DEFAULT_TOLERANCE).mixture()
            labels = problem.classifier(mixture).labels(problem.points)
            collapsed = (mixture.regularized > problem.points.flat_directions).any()
            if collapsed or degenerate(trial).any():
                break
            if rand_indices([seen.labels, labels])[0, 1] < _SAME:
                break
        else:
            return treatment, _FULL.key, mixture
    if fit.clusters > 1:
        return found, SHRUNK.key, fit
    problem = Problem.on(dataset.treated(given).points, SOFT_EM, SHRUNK)
    return (
        given,
        SHRUNK.key,
        optimum(problem, from_shares(problem, seen.responsibilities, fit), 5).mixture(),
    )
