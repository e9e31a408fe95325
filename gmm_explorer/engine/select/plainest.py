"""The plainest model that gives the same groups."""

from dataclasses import replace

import numpy as np

from ...core.arrays import Floats
from ..data.dataset import Dataset, Treatment
from ..data.points import Points
from ..fit.algorithms import SOFT_EM
from ..fit.batch import Batch
from ..fit.classifier import Attribution
from ..fit.problem import DEFAULT_TOLERANCE, Problem
from ..model.covariance import COVARIANCE_MODELS
from ..model.mixture import Mixture
from ..optimise.validity import degenerate
from .sampling import at_most
from .scattered import beside_noise
from .vote import rand_indices

_SAMPLE = 8000
_DEAR = 2e5  # patterns of gaps × columns², beyond which their stand-ins must do
_SAME, _KIN = 0.93, 0.5  # adjusted Rand indices; below the second, the groups are others


def from_shares(problem: Problem, shares: Floats, like: Mixture) -> Mixture:
    """One M step from responsibilities. `like` has them, perhaps on other scales or columns."""
    shares = shares[: like.clusters]
    means = shares @ problem.points.values.T / shares.sum(axis=1, keepdims=True).clip(min=1e-300)
    clusters, size = means.shape
    plain = np.broadcast_to(problem.points.least_covariance, (clusters, size, size))
    start = Mixture.unchecked(means, plain, like.priors, like.regularized, held=like.held)
    start = problem.estimate(start, np.ascontiguousarray(shares))
    return beside_noise(problem, start, like.noise_prior) if like.noise else start


def plainest(dataset: Dataset, found: Treatment, fit: Mixture) -> tuple[Treatment, str, Mixture]:
    """`fit` is shrunk or tied, under the treatment `found`. The dataset's own treatment stays."""
    given, points = dataset.treatment, dataset.untreated.points
    if points.count > _SAMPLE:
        dataset = replace(dataset.untreated, points=at_most(points, _SAMPLE), own_units=None)
    treated = dataset.treated(found).points
    seen = SOFT_EM.classifier(fit, np.ones(fit.dimensions)).attribute(treated)
    # Where most columns carry nothing, that is part of the answer.
    aside = len(found.unrelated) >= max(2, len(dataset.fitted_columns) / 2) and fit.clusters > 1
    plain = replace(given, unrelated=found.unrelated if aside else given.unrelated)
    treatments = [plain, replace(found, transforms=given.transforms), found]
    ladder = [(own, "full") for at, own in enumerate(treatments) if own not in treatments[:at]]
    ladder += [(found if fit.clusters > 1 else plain, "shrunk")]
    # Where groups overlap, a long climb can lead away from them. Fewer parameters may hold on.
    ladder += [(found, key) for key in ("tied", "diag") if fit.dimensions and fit.clusters > 1]
    best = _KIN, (found, "shrunk", fit)
    for treatment, key in ladder:
        own = treated if treatment == found else dataset.treated(treatment).points
        if not _has_rows_for(key, own, fit, points.total_weight):
            continue
        if own.gaps is not None and len(own.by_gaps.patterns) * own.dimensions**2 > _DEAR:
            own = Points(own.values, own.weights, cells=own.cells)
        problem = Problem.on(own, SOFT_EM, COVARIANCE_MODELS[key])
        agreement, mixture = _climbed(problem, seen, fit, _SAME if key == "full" else best[0])
        if agreement >= _SAME:
            return treatment, key, mixture
        if key != "full" and agreement > best[0]:
            best = agreement, (treatment, key, mixture)
    return best[1]


def _has_rows_for(key: str, sample: Points, fit: Mixture, rows: float) -> bool:
    """With fewer whole rows than columns, a covariance can flatten onto them without end."""
    related = [at for at in range(sample.dimensions) if at not in sample.cells.unrelated]
    whole = 1.0 if sample.gaps is None else 1 - sample.gaps[related].any(axis=0).mean()
    share = {"full": fit.shares.min() * min(0.5, whole), "tied": whole}.get(key, np.inf)
    return bool(share * rows >= len(related))


def _climbed(
    problem: Problem, seen: Attribution, like: Mixture, least: float
) -> tuple[float, Mixture]:
    """How well the fit that these shares lead to agrees with them. It gives up below `least`."""
    trial = Batch.of(problem, [from_shares(problem, seen.responsibilities, like)])
    for steps in (6, 20, 400):
        mixture = trial.converge(steps, DEFAULT_TOLERANCE).mixture()
        collapsed = (mixture.regularized > problem.points.flat_directions).any()
        if (collapsed and not problem.covariance_model.shrunk) or degenerate(trial).any():
            return -np.inf, mixture
        labels = trial.labels()
        if not np.bincount(labels, minlength=like.clusters)[: like.clusters].all():
            return -np.inf, mixture
        if (agreement := float(rand_indices([seen.labels, labels])[0, 1])) < least:
            return agreement, mixture
    endless = not (trial.runs["stopped"][0] or problem.covariance_model.shrunk)
    return -np.inf if endless else agreement, mixture
