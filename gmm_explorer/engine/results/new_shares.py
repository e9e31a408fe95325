"""The groups' shares of other rows, and how those and the fit's own vary from sample to sample."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core.arrays import Floats, Integers
from ...core.progress import checkpoint, chunks
from ..data.points import Points
from ..fit.algorithms import SOFT_EM
from ..fit.batch import Batch
from ..fit.classifier import Classifier
from ..fit.labelling import all_labels
from ..model.mixture import Mixture
from .result import Outcome

_MOST_ROWS, _LEAST_MEMBERS = 10_000, 100  # of a resample, and of its smallest cluster
_MOST_STEPS, _MOST_NEWTON_STEPS, _SETTLED = 1000, 100, 1e-7
_LEAST_GAIN = 1e-3  # of a refit's whole log-likelihood, in one iteration
_CELLS = 500_000  # at a time


def shares_in(points: Points, judge: Classifier) -> Floats:
    """Of each cluster, and then of any noise.

    Under a soft model they are the likeliest priors for clusters that are held fixed. Counted
    labels and mean responsibilities both lean towards the old priors where clusters overlap.
    A hard model's clusters are regions, so their rows are counted.
    """
    weights = np.ones(points.count) if points.weights is None else points.weights
    if not judge.soft:
        counts = np.bincount(all_labels(points, judge), weights, judge.mixture.groups)
        return np.asarray(counts / counts.sum())
    return likeliest_shares(_densities(points, judge.mixture), weights)


def likeliest_shares(densities: Floats, weights: Floats, start: Floats | None = None) -> Floats:
    """For groups × rows. Each round is an EM step and a Newton step that stays above 0.

    EM alone takes thousands of steps where clusters overlap, or where one is absent.
    """
    from scipy.optimize import nnls  # slow to import

    groups, weights = len(densities), weights / weights.sum()
    shares = np.full(groups, 1 / groups) if start is None else 0.99 * start + 0.01 / groups

    def likelihood(trial: Floats) -> float:
        return float(weights @ np.log(trial @ densities) - trial.sum())

    for _ in range(_MOST_NEWTON_STEPS):
        checkpoint()
        shares = shares * (densities @ (weights / (shares @ densities)))
        mixed, curvature = shares @ densities, 1e-9 * np.eye(groups)
        for part in chunks(len(weights), _CELLS // groups):
            scores = densities[:, part] * (np.sqrt(weights[part]) / mixed[part])
            curvature += scores @ scores.T
        curvature += 1e-10 * np.diag(np.diag(curvature))  # two clusters may be the same
        root, slope = np.linalg.cholesky(curvature), densities @ (weights / mixed) - 1
        target = np.linalg.solve(root, slope + curvature @ shares)
        step = nnls(root.T, target, maxiter=30 * groups)[0] - shares
        if np.abs(step).max() < _SETTLED:
            shares = shares + step
            break
        before, length = likelihood(shares), 0.999
        while length > 1e-3 and likelihood(shares + length * step) < before:
            length /= 2
        shares = shares + length * step
    return np.asarray(shares / shares.sum())


def sampling_errors(points: Points, judge: Classifier, count: int, seed: int) -> Floats:
    """Resamples × groups: how far the shares move in resamples of the rows, clusters held fixed."""
    rng = np.random.default_rng([seed, 0])
    if not judge.soft:
        shares, total = shares_in(points, judge), max(1, round(points.total_weight))
        return np.asarray(rng.multinomial(total, shares, count) / total - shares)
    sample = _sample(points, _MOST_ROWS, rng)
    densities, weights = _densities(sample, judge.mixture), _weights(sample)
    centre, errors = likeliest_shares(densities, weights), []
    for at, (rows, times) in enumerate(_resamples(sample, count, rng)):
        checkpoint(at / count)
        errors.append(likeliest_shares(densities[:, rows], weights[rows] * times, centre) - centre)
    return np.array(errors)


def refit_errors(outcome: Outcome, new: Points, count: int, seed: int) -> tuple[Floats, Floats]:
    """How far the fit's own shares, and those of the new rows, move when the clusters are fitted
    again to resamples of their own rows. Both move with the clusters, and so together."""
    problem, mixture = outcome.run.problem, outcome.run.mixture_at(outcome.iteration)
    rng, least = np.random.default_rng([seed, 1]), mixture.shares[~mixture.empty].min()
    most = max(_MOST_ROWS, int(_LEAST_MEMBERS / max(least, 1e-9)))
    own, new = _sample(problem.points, most, rng), _sample(new, _MOST_ROWS, rng)
    weights, tolerance = _weights(new), _LEAST_GAIN / max(own.total_weight, own.count)
    start, found = likeliest_shares(_densities(new, mixture), weights), []
    for at, (rows, times) in enumerate(_resamples(own, count, rng)):
        checkpoint(at / count)
        fits = Batch.of(replace(problem, points=own.take(rows, times)), [mixture])
        refit = fits.converge(_MOST_STEPS, tolerance).mixture()
        found.append([priors_of(refit), likeliest_shares(_densities(new, refit), weights, start)])
    errors = found - np.mean(found, axis=0)
    return errors[:, 0], errors[:, 1]


def priors_of(mixture: Mixture) -> Floats:
    return np.append(mixture.shares, mixture.noise_prior)[: mixture.groups]


def _densities(points: Points, mixture: Mixture) -> Floats:
    """Groups × rows, each row up to a factor. An empty cluster has none."""
    live = ~mixture.empty
    noise = mixture.noise and replace(mixture.noise, prior=1 / (live.sum() + 1))
    even = mixture.replace(priors=live / live.sum(), noise=noise)
    judge = SOFT_EM.classifier(even, np.ones(mixture.dimensions))
    densities = np.empty((mixture.groups, points.count))
    for part in chunks(points.count, _CELLS // mixture.groups):
        densities[:, part] = judge.attribute(points.part(part)).responsibilities
    return densities


def _weights(points: Points) -> Floats:
    return np.ones(points.count) if points.weights is None else points.weights


def _sample(points: Points, most: int, rng: np.random.Generator) -> Points:
    """Weighted to stand for the whole, so that its resamples vary as little as the whole's."""
    if points.count <= most:
        return points
    rows = np.sort(rng.choice(points.count, most, replace=False))
    return points.take(rows, np.full(most, points.count / most))


def _resamples(
    points: Points, count: int, rng: np.random.Generator
) -> Iterator[tuple[Integers, Floats]]:
    """The rows that were drawn, and the factors on their weights, where 3 is three rows."""
    weights = _weights(points)
    draws = min(max(round(points.total_weight), points.count), 2**62)
    for _ in range(count):
        times = rng.multinomial(draws, weights / weights.sum())
        rows = np.flatnonzero(times)
        yield rows, times[rows] * (points.total_weight / draws) / weights[rows]
