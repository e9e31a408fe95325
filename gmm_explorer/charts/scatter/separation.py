"""The plane in which the clusters of a model lie farthest apart."""

from dataclasses import replace

import numpy as np

from ...core.arrays import Floats
from ...engine.fit.problem import Problem
from ...engine.kernels.passes import work_per_point
from ...engine.model.mixture import Mixture

_FORESIGHT_WORK = 2e8  # some tens of milliseconds
_SAMPLE, _MOST_STEPS = 3000, 100
_FEW_AXES, _ROWS_AN_AXIS = 8, 10
_TURNS = 25
_SHAPE_SHARE = 0.02  # differences in spread only settle what the means leave open


def separating_plane(mixture: Mixture, rows: int) -> Floats:
    """2×D: Fisher's first two discriminants, each scaled to a deviation of 1 within clusters.

    Among many columns some plane parts any few `rows`, and would show a gap that is not there.
    So it then keeps to the leading principal components.
    """
    priors, within = mixture.priors, np.tensordot(mixture.priors, mixture.vars, 1)
    deviations, offsets = np.sqrt(np.diag(within)), mixture.means - priors @ mixture.means
    basis = np.diag(1 / deviations)
    if mixture.dimensions > (most := max(_FEW_AXES, rows // _ROWS_AN_AXIS)):
        total = basis @ (within + offsets.T @ (offsets * priors[:, None])) @ basis
        basis = basis @ np.linalg.eigh(total)[1][:, -most:]
    spreads, axes = np.linalg.eigh(basis.T @ within @ basis)
    # A direction with next to no spread would win by its rounding errors alone.
    whitening = basis @ axes / np.sqrt(spreads.clip(min=0) + 1e-3)
    means = offsets @ whitening
    between = means.T @ (means * priors[:, None]) + np.diag(1e-6 * spreads)
    for k in np.argsort(-priors)[:16]:
        excess = whitening.T @ (mixture.vars[k] - within) @ whitening
        between += _SHAPE_SHARE * priors[k] * excess @ excess / max(1, np.trace(excess @ excess))
    telling = np.linalg.eigh(between)[1][:, ::-1][:, : max(2, len(priors) - 1)]
    plane = (whitening @ telling @ _uncluttered(means @ telling, priors)).T
    weights = plane * deviations
    return np.asarray(plane * np.sign(weights[[0, 1], np.abs(weights).argmax(axis=1)])[:, None])


def _uncluttered(means: Floats, priors: Floats) -> Floats:
    """The first two axes, turned so that fewer clusters hide each other.

    Fisher's plane goes by the far pairs, and from four clusters on may lay two others on one spot.
    """

    def clutter(plane: Floats) -> tuple[float, Floats]:
        places = means @ plane
        squares = (places**2).sum(axis=1)
        distances = np.sqrt(1 + (squares + squares[:, None] - 2 * places @ places.T).clip(min=0))
        overlaps = pairs * np.exp(-distances / 2)
        pushes = overlaps / distances
        downhill = means.T @ (pushes.sum(axis=1)[:, None] * places - pushes @ places)
        return float(overlaps.sum()), downhill - plane @ (plane.T @ downhill)

    plane, turn = np.eye(means.shape[1], 2), 0.3
    if means.shape[1] == 2:
        return plane
    pairs = np.outer(priors, priors) * (1 - np.eye(len(priors)))
    least, way = clutter(plane)
    for _ in range(_TURNS):
        trial = np.linalg.qr(plane + turn * way / (np.linalg.norm(way) or 1))[0]
        if (found := clutter(trial))[0] < least:
            plane, (least, way) = trial, found
        else:
            turn /= 2
    places = means @ plane
    return np.asarray(plane @ np.linalg.eigh(places.T @ (places * priors[:, None]))[1][:, ::-1])


def foreseen(problem: Problem, start: Mixture) -> Mixture:
    """About where a run from this start will end, from a quick run on a sample."""
    points = problem.points
    sample = replace(problem, points=points.take(points.spread_rows(_SAMPLE)))
    work = sample.points.count * work_per_point(
        start.clusters, start.dimensions + len(start.levels)
    )
    if not (steps := min(_MOST_STEPS, int(_FORESIGHT_WORK / work))):
        return start
    last = sample.begin(start)
    for _ in range(steps):  # plain steps, since leaps may end at another optimum
        last = sample.step(last)
        if problem.algorithm.stop.met(last.changed, last.gain, 1e-5):
            break
    return sample.estimate(last.mixture)
