"""Groups in a table of a few dozen rows, such as samples in triplicate.

BIC's price and the tests of single columns need more rows. Wilks' Λ is exact in any number, also
on the first principal components (Läuter 1996).
"""

from collections.abc import Iterator
from math import lgamma, log

import numpy as np
from scipy.special import betainc

from ...core.arrays import Floats, Integers
from ..data.points import Points
from ..fit.algorithms import SOFT_EM
from ..fit.batch import Batch, Moments
from ..fit.problem import Problem
from ..optimise.validity import least_rows
from .candidates import FAMILIES, USUAL_MOST, Candidate
from .separation import plainly_apart

MOST_ROWS = 100
_CHANCE = 0.02
_FLAT = 1e-12  # of the variance; less is rounding error


def groups_in_few_rows(points: Points) -> Candidate | None:
    """The cut of Ward's tree that one cloud would least often give, if that is rare and its
    groups lie clearly apart."""
    best = min((_moments(points, labels) for labels in _cuts(points)), key=log_chance, default=None)
    if not best or log_chance(best) > log(_CHANCE):
        return None
    tied = FAMILIES[1]
    fit = Batch.from_moments(Problem.on(points, SOFT_EM, tied), best.take(None)).converge(2)
    return found if plainly_apart(found := Candidate(fit, tied), clearly=True) else None


def _cuts(points: Points) -> Iterator[Integers]:
    """Ever finer, until a cluster is too small."""
    from scipy.cluster.hierarchy import fcluster, ward

    ks = range(2, min(USUAL_MOST, points.count // 2) + 1)
    tree = ward(points.values.T) if ks else None
    for k in ks:
        labels = fcluster(tree, k, "maxclust") - 1
        if np.bincount(labels).min() < max(2, least_rows(points)):
            return
        if labels.max():  # ties may leave fewer than k
            yield labels


def _moments(points: Points, labels: Integers) -> Moments:
    members = np.unique(labels)[:, None] == labels
    sizes = members.sum(axis=1, dtype=float)
    means = members @ points.values.T / sizes[:, None]
    offsets = points.values - means[labels].T
    scatters = (members[:, None] * offsets) @ offsets.T / sizes[:, None, None]
    rounding = 0 if points.cells.variances is None else points.cells.variances.mean(axis=1)
    return Moments(sizes, means, scatters + np.diag(rounding + points.least_variances))


def log_chance(groups: Moments) -> float:
    """A bound on the chance that some cut of one Gaussian's rows gives so small a Λ. It counts
    every cut, and each number of principal components that it tries."""
    sizes, means, scatters = groups
    rows, k = round(sizes.sum()), len(sizes)
    within, offsets = np.tensordot(sizes, scatters, 1), means - sizes @ means / rows
    between = (offsets.T * sizes) @ offsets
    within += _FLAT * np.trace(within + between) * np.eye(len(within))
    spreads, axes = np.linalg.eigh(within + between)
    first = slice(-1, -1 - min(len(spreads), rows - k - 1), -1)
    axes = axes[:, first] / np.sqrt(spreads[first])
    lambdas = np.cumprod(np.linalg.cholesky(axes.T @ within @ axes).diagonal() ** 2)
    counts = np.arange(1, len(lambdas) + 1)
    chance = (counts * _wilks_tails(lambdas.clip(max=1), counts, rows, k)).min()
    return float(log(chance + 1e-300) + rows * log(k) - lgamma(k + 1))


def _wilks_tails(lambdas: Floats, columns: Integers, rows: int, k: int) -> Floats:
    """By Rao's approximation, which is exact for two columns or three groups."""
    freedom = columns * (k - 1)
    power = np.sqrt((freedom**2 - 4).clip(min=1) / (columns**2 + (k - 1) ** 2 - 5).clip(min=1))
    rest = (rows - 1 - (columns + k) / 2) * power - freedom / 2 + 1
    return np.asarray(betainc(rest / 2, freedom / 2, lambdas ** (1 / power)))
