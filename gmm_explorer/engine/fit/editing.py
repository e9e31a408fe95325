"""Changing a model by hand. Each function returns a new, checked mixture."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.limits import MAX_CLUSTERS, check_limit
from ..model.mixture import Mixture
from .problem import Problem


def with_mean(mixture: Mixture, cluster: int, mean: Floats) -> Mixture:
    means = mixture.means.copy()
    means[cluster] = mean
    return mixture.replace(means=means).checked()


def with_covariance(problem: Problem, mixture: Mixture, cluster: int, matrix: Floats) -> Mixture:
    if problem.algorithm.variance:
        raise InputError("Under this algorithm every variance is ε. Change that instead.")
    vars, regularized = mixture.vars.copy(), mixture.regularized.copy()
    vars[cluster] = matrix
    Mixture(mixture.means, vars, mixture.priors)  # so that a refusal names this cluster
    regularized[slice(None) if problem.covariance_model.shared else cluster] = 0
    # The other clusters follow this one in all that they share with it.
    leader = (np.arange(mixture.clusters) == cluster).astype(float)
    return problem.conform(mixture.replace(vars=vars, regularized=regularized), leader).checked()


def with_covariance_entry(
    problem: Problem, mixture: Mixture, cluster: int, row: int, column: int, value: float
) -> Mixture:
    """One typed entry, with whatever the covariance model ties to it."""
    model, matrix = problem.covariance_model, mixture.vars[cluster].copy()
    if row != column and not model.tilts:
        raise InputError(f"{model.title} covariances are 0 off the diagonal.")
    if model.round:
        with np.errstate(over="ignore"):  # refused as not finite
            matrix = np.diag(value * (problem.scale / problem.scale[row]) ** 2)
    matrix[row, column] = matrix[column, row] = value
    return with_covariance(problem, mixture, cluster, matrix)


def with_prior(mixture: Mixture, cluster: int, prior: float) -> Mixture:
    """The other priors make room in proportion."""
    if not 0 <= prior <= (most := 1 - mixture.noise_prior):
        raise InputError(f"A prior must be from 0 to {most:.4g}.")
    prior /= most
    if mixture.clusters == 1 and prior != 1:
        raise InputError("The prior of the only cluster must be 1.")
    others = np.arange(mixture.clusters) != cluster
    priors = np.full(mixture.clusters, prior, float)
    if others.any():
        priors[others] = mixture.keeping(others).priors * (1 - prior)
    return mixture.replace(priors=priors).checked()


def with_cluster(problem: Problem, mixture: Mixture, mean: Floats, index: int) -> Mixture:
    """A new cluster of average shape and prior, inserted at `index`."""
    check_limit(mixture.groups + 1, MAX_CLUSTERS, "clusters")
    problem.points.distinct_rows(mixture.clusters + 1)
    healthy = ~(mixture.empty | mixture.collapsed)
    shapes = mixture.vars[healthy] if healthy.any() else problem.around(mean[None].copy()).vars
    shape = shapes.mean(axis=0)
    grown = inserted(mixture, index, mean, shape, 1 / (mixture.clusters + 1)).checked()
    return problem.conform(grown, np.insert(mixture.priors, index, 0))


def inserted(mixture: Mixture, index: int, mean: Floats, shape: Floats, prior: float) -> Mixture:
    """With one more cluster, which has the average probabilities and holds no class."""
    new: dict[str, Any] = {"means": mean, "vars": shape, "priors": prior}
    new["probabilities"] = mixture.priors @ mixture.probabilities
    rest = mixture.arrays | {"priors": mixture.priors * (1 - prior)}
    return mixture.replace(**{n: np.insert(a, index, new.get(n, 0), 0) for n, a in rest.items()})


def without_cluster(mixture: Mixture, cluster: int) -> Mixture:
    if mixture.clusters == 1:
        raise InputError("The only cluster cannot be removed.")
    return mixture.keeping(np.arange(mixture.clusters) != cluster)


def neglected_row(problem: Problem, mixture: Mixture, rng: Generator) -> int:
    """One that the model explains poorly, but not a lone outlier."""
    rows = problem.points.spread_rows(5000)
    order = np.argsort(problem.classifier(mixture).attribute(problem.points.part(rows)).costs)
    return int(rows[order[int(rng.uniform(0.75, 0.95) * len(order))]])


def with_cluster_on_row(problem: Problem, mixture: Mixture, row: int, index: int) -> Mixture:
    points = problem.points
    grown = with_cluster(problem, mixture, points.values[:, row], index)
    if points.cells.codes is None or not points.cells.levels:
        return grown
    shares, axes = grown.probabilities.copy(), points.level_axes
    shares[index] = axes.probabilities(axes.scores(points.cells.codes[:, [row]])[:, 0] / 2)
    return problem.conform(grown.replace(probabilities=shares))


def reseeded(problem: Problem, mixture: Mixture, cluster: int, rng: Generator) -> Mixture:
    rest = without_cluster(mixture, cluster)
    return with_cluster_on_row(problem, rest, neglected_row(problem, rest, rng), cluster)
