"""Noise for rows that are scattered far from every cluster, and for no others."""

import numpy as np
from scipy.special import chdtri

from ..fit.batch import optimum
from ..model.mixture import Mixture
from ..optimise.noise import noise_on
from ..optimise.validity import degenerate
from .candidates import Candidate

_WORTHWHILE = 10.0  # of BIC
_LEAST, _MOST = 0.02, 0.4  # of the rows
_FAR = 0.001  # a member's chance to lie beyond a squared distance; noise must lie at twice that
_STEPS = 30, 1e-4


def with_noise(fit: Candidate, forced: bool, keeps_k: bool) -> Candidate:
    """Noise beside the clusters, and then in place of the broadest, for as long as BIC gains."""
    problem, mixture = fit.fit.problem, fit.fit.mixture()
    if not forced and problem.points.count < 10 * max(1, mixture.dimensions):
        return fit

    def refitted(start: Mixture) -> Candidate:
        return Candidate(optimum(problem, start, *_STEPS), fit.model)

    best = refitted(mixture.replace(noise=noise_on(problem.points)))
    while not keeps_k and best.k > max(2, problem.points.cells.classes):
        mixture = best.fit.mixture()
        broadest = (np.linalg.slogdet(mixture.vars)[1] - 1e9 * mixture.held.sum(axis=1)).argmax()
        fewer = refitted(mixture.keeping(np.arange(best.k) != broadest))
        if fewer.bic > best.bic:
            break
        best = fewer
    worth = best.bic < fit.bic - _WORTHWHILE and not degenerate(best.fit).any()
    return best if forced or (worth and _are_outliers(best)) else fit


def _are_outliers(fit: Candidate) -> bool:
    mixture, noise = fit.fit.mixture(), fit.labels == fit.k
    if not (mixture.dimensions and _LEAST < noise.mean() < _MOST):
        return False
    offsets = fit.fit.problem.points.values[:, noise] - mixture.means[:, :, None]
    squares = (np.linalg.solve(np.linalg.cholesky(mixture.vars), offsets) ** 2).sum(axis=1)
    return bool(np.median(squares.min(axis=0)) > 2 * chdtri(mixture.dimensions, _FAR))
