"""One cloud of yes/no answers: their odds follow a normal trait or two, as in an exam (Bock and
Aitkin 1981). Latent classes would cut it into high and low."""

from itertools import product

import numpy as np
from scipy.special import expit, log_expit, softmax

from ...core.arrays import Floats
from .candidates import Candidate

_NODES = np.linspace(-3.5, 3.5, 15), np.linspace(-2.4, 2.4, 7)  # for one trait, and for two
_RIDGE = 0.1  # or the slope of a rare answer would have no end
_TIE = 1.0  # nats
_STEPS = 20


def traits_beat(classes: Candidate) -> bool:
    """By BIC and by likelihood: with few rows or columns, they would win on price alone.
    Never if the rows thin out in the middle, as a steep enough trait would pass for two camps."""
    points = classes.fit.problem.points
    if points.cells.codes is None or set(points.cells.levels) != {2}:
        return False
    no, yes = ((points.cells.codes == level).astype(float) for level in (0, 1))
    axes = points.level_axes.scores(points.cells.codes, len(_NODES))
    if np.histogram(axes[0], 3)[0].argmin() == 1:
        return False
    for traits in range(1, len(axes) + 1):
        cost = _cost(no, yes, axes[:traits]) + _TIE
        price = (len(yes) * (traits + 1) - (traits - 1)) * np.log(points.count)
        if cost < classes.fit.costs[0] and 2 * cost + price < classes.bic:
            return True
    return False


def _cost(no: Floats, yes: Floats, start: Floats) -> float:
    """−log L, by EM on a grid of the traits' values, with one Newton step for each column."""
    traits = len(start)
    nodes = np.array(list(product(_NODES[traits - 1], repeat=traits)))
    terms, prior = np.c_[np.ones(len(nodes)), nodes], softmax(-(nodes**2).sum(axis=1) / 2)[:, None]
    start = start / (start.std(axis=1, keepdims=True) + 1e-12)
    logs = -2 * ((nodes[..., None] - start) ** 2).sum(axis=1)
    lines, ridge = np.zeros((len(yes), traits + 1)), np.r_[1e-6, np.full(traits, _RIDGE)]
    for _ in range(_STEPS):
        shares = prior * np.exp(logs - logs.max(axis=0))
        shares /= shares.sum(axis=0)
        said, chances = yes @ shares.T, expit(lines @ terms.T)
        asked = said + no @ shares.T
        slopes = (said - asked * chances) @ terms - ridge * lines
        curvatures = (terms.T * (asked * chances * (1 - chances))[:, None]) @ terms + np.diag(ridge)
        lines += np.linalg.solve(curvatures, slopes[..., None])[..., 0].clip(-1, 1)
        logits = terms @ lines.T
        logs = log_expit(logits) @ yes + log_expit(-logits) @ no
    top = logs.max(axis=0)
    return float(-(top + np.log((prior * np.exp(logs - top)).sum(axis=0))).sum())
