"""One cloud with categories. Their odds follow the numbers beside them or, with those, a normal
trait or two, as in an exam (Bock 1972). Latent classes would cut it into high and low."""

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
_STEPS, _REGRESSION_STEPS = 25, 8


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
    nodes = np.array(list(product(_NODES[len(start) - 1], repeat=len(start))))
    odds, prior = _Odds(points, nodes), softmax(-(nodes**2).sum(axis=1) / 2)[:, None]
    start = start / (start.std(axis=1, keepdims=True) + 1e-12)
    shares = softmax(np.log(prior) - 2 * ((nodes[..., None] - start) ** 2).sum(axis=1), axis=0)
    while True:
        odds.improve(odds.marks @ shares.T)
        logs = odds.logs.T @ odds.marks
        if points.dimensions:
            logs += _log_densities(points.values, odds.terms, shares)
        top = logs.max(axis=0)
        shares = prior * np.exp(logs - top)
        shares /= (totals := shares.sum(axis=0))
        yield float(-(top + np.log(totals)).sum())


def regressions_gain(points: Points, let_off: float) -> float:
    """What the categories gain if their odds follow the numbers, in nats less BIC's price."""
    if not (points.cells.levels and points.dimensions):
        return 0.0
    offsets = points.values - points.mean[:, None]
    root = np.linalg.cholesky(points.covariance + np.diag(points.least_variances))
    odds = _Odds(points, np.linalg.solve(root, offsets).T)
    before = odds.logs
    for _ in range(_REGRESSION_STEPS):
        odds.improve(odds.marks)
    gains = odds.by_column((odds.marks * (odds.logs - before)).sum(axis=1))
    slopes = (np.array(points.cells.levels) - 1) * points.dimensions
    return float((gains - slopes * (1 - let_off) * np.log(points.count) / 2).clip(min=0).sum())


class _Odds:
    """A logistic regression of each category on some `places`. `marks` is levels × rows, and
    `logs`, the log of each level's chance, is levels × places."""

    def __init__(self, points: Points, places: Floats) -> None:
        assert points.cells.codes is not None
        levels = np.array(points.cells.levels)
        self._firsts, self._column = levels.cumsum() - levels, np.arange(len(levels)).repeat(levels)
        own_codes = np.arange(levels.sum()) - self._firsts[self._column]
        self.marks = (points.cells.codes[self._column] == own_codes[:, None]).astype(float)
        self.terms = np.c_[np.ones(len(places)), places]
        self._ridge = np.r_[1e-6, np.full(places.shape[1], _RIDGE)]
        self._lines = np.zeros((len(self.marks), len(self._ridge)))
        self._lines[:, 0] = np.log(self.marks.mean(axis=1) + 1e-9)
        self.logs = self._log_chances()

    def by_column(self, by_level: Floats) -> Floats:
        return np.asarray(np.add.reduceat(by_level, self._firsts))

    def improve(self, said: Floats) -> None:
        """A step of Newton's method for each level, given how often it was `said` at each place."""
        checkpoint()
        expected = self.by_column(said)[self._column] * np.exp(self.logs)
        slopes = (said - expected) @ self.terms - self._ridge * self._lines
        curvatures = (self.terms.T * expected[:, None]) @ self.terms + np.diag(self._ridge)
        self._lines += np.linalg.solve(curvatures, slopes[..., None])[..., 0].clip(-1, 1)
        self.logs = self._log_chances()

    def _log_chances(self) -> Floats:
        logits = self._lines @ self.terms.T
        return np.asarray(logits - np.logaddexp.reduceat(logits, self._firsts)[self._column])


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
