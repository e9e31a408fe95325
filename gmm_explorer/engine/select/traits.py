"""One cloud of categories: their odds follow a normal trait or two, as in an exam (Bock 1972), and
so do any numbers beside them. Latent classes would cut it into high and low."""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np
from scipy.special import softmax

from ...core.arrays import Floats
from ...core.progress import checkpoint
from ..data.points import Points
from .candidates import Candidate

_NODES = np.linspace(-3.5, 3.5, 15), np.linspace(-2.7, 2.7, 9)  # for one trait, and for two
_RIDGE = 0.2  # or the slope of a rare answer would have no end
_VALLEY = 0.6  # of the rows at either end; the answers to one trait pile up there too
_STEPS = 25


def traits_beat(fits: list[Candidate]) -> bool:
    """Whether they beat the best classes by BIC, and by AIC: with few rows or columns, they would
    win on BIC's price alone."""
    classes = min((fit for fit in fits if fit.k > 1), key=lambda fit: fit.bic)
    points = classes.fit.problem.points
    if points.cells.codes is None:
        return False
    axes = points.level_axes.scores(points.cells.codes, len(_NODES))
    low, middle, high = np.histogram(axes[0], 3)[0]
    if middle < _VALLEY * min(low, high):  # a steep enough trait would pass for two camps
        return False
    size, levels = points.dimensions, points.cells.levels
    for traits in range(1, len(axes) + 1):
        lines = sum(levels) - len(levels) + size
        parameters = lines * (traits + 1) - (traits - 1) + size * (size + 1) / 2
        saved = points.free_parameters(classes.k, classes.model) - parameters
        bar = classes.fit.costs[0] + min(saved, saved * np.log(points.count) / 2)
        if _reaches(trait_costs(points, axes[:traits]), bar):
            return True
    return False


def _reaches(costs: Iterator[float], bar: float) -> bool:
    """EM slows down, so its last step tells when there is no hope."""
    last = np.inf
    for step, cost in enumerate(islice(costs, _STEPS)):
        if cost < bar or cost - bar > abs(last - cost) * (_STEPS - step):
            break
        last = cost
    return cost < bar


def trait_costs(points: Points, start: Floats) -> Iterator[float]:
    """−log L after each step of EM on a grid of the traits' values, from a guess at each row's."""
    assert points.cells.codes is not None
    levels, traits = np.array(points.cells.levels), len(start)
    firsts, column = levels.cumsum() - levels, np.arange(len(levels)).repeat(levels)
    own_codes = np.arange(len(column)) - firsts[column]
    marks = (points.cells.codes[column] == own_codes[:, None]).astype(float)
    nodes = np.array(list(product(_NODES[traits - 1], repeat=traits)))
    terms, prior = np.c_[np.ones(len(nodes)), nodes], softmax(-(nodes**2).sum(axis=1) / 2)[:, None]
    start = start / (start.std(axis=1, keepdims=True) + 1e-12)
    shares = softmax(np.log(prior) - 2 * ((nodes[..., None] - start) ** 2).sum(axis=1), axis=0)
    lines, ridge = np.zeros((len(marks), traits + 1)), np.r_[1e-6, np.full(traits, _RIDGE)]
    lines[:, 0] = np.log(marks.mean(axis=1) + 1e-9)

    def log_chances() -> Floats:
        logits = lines @ terms.T
        return np.asarray(logits - np.logaddexp.reduceat(logits, firsts)[column])

    while True:
        checkpoint()
        said = marks @ shares.T
        expected = np.add.reduceat(said, firsts)[column] * np.exp(log_chances())
        slopes = (said - expected) @ terms - ridge * lines
        curvatures = (terms.T * expected[:, None]) @ terms + np.diag(ridge)
        lines += np.linalg.solve(curvatures, slopes[..., None])[..., 0].clip(-1, 1)
        logs = log_chances().T @ marks
        if points.dimensions:
            logs += _log_densities(points.values, terms, shares)
        top = logs.max(axis=0)
        shares = prior * np.exp(logs - top)
        shares /= (totals := shares.sum(axis=0))
        yield float(-(top + np.log(totals)).sum())


def _log_densities(values: Floats, terms: Floats, shares: Floats) -> Floats:
    """Of each row's numbers at each node, by their regression on the traits."""
    size, count = values.shape
    sums = values @ shares.T @ terms
    lines = np.linalg.lstsq((terms.T * shares.sum(axis=1)) @ terms, sums.T)[0]
    scatter = (values @ values.T - sums @ lines) / count + 1e-6 * np.eye(size)
    whitener = np.linalg.inv(np.linalg.cholesky(scatter))
    means, values = terms @ lines @ whitener.T, whitener @ values
    squares = (means * means).sum(axis=1)[:, None] + (values * values).sum(axis=0)
    constant = np.log(whitener.diagonal()).sum() - size * np.log(2 * np.pi) / 2
    return np.asarray(means @ values - squares / 2 + constant)
