"""Noise for rows that are scattered far from every cluster, and for no others."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import chdtri

from ...core.arrays import Floats
from ..data.points import Points
from ..fit.batch import Batch, optimum
from ..fit.problem import Problem
from ..model.mixture import Mixture, Noise
from ..optimise.noise import noise_on
from ..optimise.validity import degenerate
from .candidates import ROWS_A_COLUMN, Candidate
from .sampling import at_most

_WORTHWHILE = 10.0  # of BIC
_LEAST, _FEW, _MOST = 0.02, 0.05, 0.4  # of the rows; more than a few must be evenly spread
_TELLING_ROWS, MOST_OF_FEW = 20, 0.15  # fewer cannot show that they are, and may be a wide group
_AS_SPARSE = 0.8  # of the distance between neighbours, less what chance may take from it
_MOST_COMPARED = 400  # rows
_FAR = 0.001  # a member's chance to lie beyond a squared distance; noise must lie at twice that
_AS_EVEN = 0.7  # of the squared distance of rows spread evenly outside the clusters
_TAKEN = 0.2  # of a cluster's rows; if noise takes fewer, the cluster is only merged with another
_STEPS = 30, 1e-4
_SAMPLE, _GROWTH = 2000, 1.25
_WIDENINGS = 1.4 ** np.arange(10)


def has_room_for_noise(points: Points) -> bool:
    """With fewer rows, the noise's box hugs them more tightly than any cluster."""
    return points.count >= ROWS_A_COLUMN * max(1, points.dimensions)


def beside_noise(problem: Problem, start: Mixture, share: float, steps: int = _STEPS[0]) -> Mixture:
    """With noise for this share of the rows, in mclust's box unless so many steps draw more.

    Around few rows in many columns the box is as dense as a cluster. It is then widened.
    """
    points = problem.points
    some = at_most(points, _SAMPLE)
    # Stand-ins do for the gaps here, whose passes cost many times as much.
    sample = replace(problem, points=Points(some.values, some.weights, cells=some.cells))
    noise = noise_on(points, share, standardized=True)
    scattered = share * points.count >= _TELLING_ROWS / 2  # single rows are counted, not estimated
    most = share * (_GROWTH if scattered else 1) + 0.5 / sample.points.count
    for widening in _WIDENINGS:
        start = start.replace(noise=Noise(share, widening * noise.sides))
        if _stays_below(Batch.of(sample, [start]), most, steps):
            break
    return start


def _stays_below(trial: Batch, most: float, steps: int) -> bool:
    """A box that is too tight mostly shows at once."""
    for own in np.diff([0, *(end for end in (1, 3, 9) if end < steps), steps]).tolist():
        if trial.converge(own, _STEPS[1]).mixture().noise_prior > most:
            return False
        if trial.runs["stopped"][0]:
            break
    return True


def with_noise(fit: Candidate, forced: bool, keeps_k: bool) -> Candidate:
    """Noise beside the clusters, and then in place of the sparsest, for as long as BIC gains."""
    problem, mixture = fit.fit.problem, fit.fit.mixture()
    if not forced and not has_room_for_noise(problem.points):
        return fit

    def refitted(start: Mixture) -> Candidate:
        return Candidate(optimum(problem, start, *_STEPS), fit.model)

    best = refitted(mixture.replace(noise=noise_on(problem.points)))
    while not keeps_k and best.k > max(2, problem.points.cells.classes):
        mixture = best.fit.mixture()
        densities = np.log(mixture.priors + 1e-300) - np.linalg.slogdet(mixture.vars)[1] / 2
        sparsest = (densities + 1e9 * mixture.held.sum(axis=1)).argmin()
        fewer = refitted(mixture.keeping(np.arange(best.k) != sparsest))
        taken = fewer.fit.mixture().noise_prior - mixture.noise_prior
        if fewer.bic > best.bic or taken < _TAKEN * mixture.shares[sparsest]:
            break
        best = fewer
    worth = best.bic < fit.bic - _WORTHWHILE and not degenerate(best.fit).any()
    return best if forced or (worth and _are_outliers(best)) else fit


def _are_outliers(fit: Candidate) -> bool:
    mixture, noise, values = fit.fit.mixture(), fit.labels == fit.k, fit.fit.problem.points.values
    most = _MOST if _are_even(values[:, noise]) else MOST_OF_FEW
    if not (mixture.dimensions and noise.mean() > _LEAST and mixture.noise_prior < most):
        return False
    # Where most rows have one value, such as 0, any other would lie far from their clusters.
    varied = np.flatnonzero(np.ptp(np.quantile(values[:, ~noise], [0.25, 0.75], axis=1), axis=0))
    if not varied.size:
        return False
    values, edge = values[varied], chdtri(len(varied), _FAR)
    vars = mixture.vars[:, varied[:, None], varied]
    distances = partial(_squared_distances, mixture.means[:, varied], vars)
    typical = np.median(distances(values[:, noise]))
    low, high = values.min(axis=1, keepdims=True), values.max(axis=1, keepdims=True)
    even = np.random.default_rng(0).uniform(low, high, (len(values), 2000))
    empty = (squares := distances(even)) > edge
    if noise.mean() > _FEW and not _as_sparse(values[:, noise], even[:, empty], high - low):
        return False  # a group, or a pile on one value
    if typical > 2 * edge:
        return True
    # Between close clusters nothing lies so far. But tails hug their clusters, unlike noise.
    return bool(empty.any() and typical > max(edge, _AS_EVEN * np.median(squares[empty])))


def _are_even(rows: Floats) -> bool:
    """Whether a box fits them better than a Gaussian, which would make them a wide group."""
    if rows.shape[1] < _TELLING_ROWS:
        return False
    sides, widths = np.ptp(rows, axis=1), np.sqrt(2 * np.pi * np.e) * rows.std(axis=1)
    return bool(np.log((sides + 1e-12) / (widths + 1e-12)).sum() < 0)


def _as_sparse(rows: Floats, even: Floats, sides: Floats) -> bool:
    """Whether their nearest neighbours are about as far as those of so many evenly spread rows."""
    if (count := min(rows.shape[1], even.shape[1], _MOST_COMPARED)) < 2:
        return False

    def spacing(values: Floats) -> float:
        some = values[:, np.arange(count) * values.shape[1] // count] / (sides + 1e-300)
        lengths = (some * some).sum(axis=0)
        squares = lengths + lengths[:, None] - 2 * some.T @ some
        return float(np.sqrt(np.abs(np.median(np.partition(squares, 1)[:, 1]))))

    return bool(spacing(rows) > _AS_SPARSE * (1 - count**-0.5) * spacing(even))


def _squared_distances(means: Floats, vars: Floats, values: Floats) -> Floats:
    """To the nearest cluster."""
    offsets = np.linalg.solve(np.linalg.cholesky(vars), values - means[:, :, None])
    return np.asarray((offsets**2).sum(axis=1).min(axis=0))
