"""Laying a start onto the blocks of the data, of which it may know only the Gaussian one."""

import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from ..data.points import Points
from ..model.blocks import UNRELATED_LEVEL
from ..model.mixture import Mixture

_LEAST_PRIOR = 1e-6


def completed(points: Points, mixture: Mixture, scores: Floats | None = None) -> Mixture:
    """With the data's blocks. Missing probabilities follow from mean `scores` on the level axes,
    or else are the data's own."""
    cells = points.cells
    if mixture.levels != cells.levels:
        shares = np.tile(points.marginals, (mixture.clusters, 1))
        if scores is not None and scores.size:
            shares = points.level_axes.probabilities(scores)
        mixture = mixture.replace(probabilities=shares, levels=cells.levels)
    held = mixture.held
    if held.shape[1] == cells.classes and (not held.size or (mixture.priors @ held > 0).all()):
        return mixture
    centres = mixture.means
    if cells.levels:
        centres = np.c_[centres, points.level_axes.centres(mixture.probabilities)]
    held = held_classes(points, centres)
    priors = np.maximum(mixture.priors, _LEAST_PRIOR * held.sum(axis=1))
    return mixture.replace(held=held, priors=priors / priors.sum())


def check_classes(points: Points, clusters: int) -> None:
    if clusters < (classes := points.cells.classes):
        raise InputError(
            f"The labels have {classes} classes, so holding them needs at least {classes} clusters."
        )


def held_classes(points: Points, centres: Floats) -> Floats:
    """K × classes: 1 for the cluster that each class is held in, by the clusters' coordinates."""
    held = np.zeros((len(centres), classes := points.cells.classes))
    check_classes(points, len(centres))
    if classes:
        from scipy.optimize import linear_sum_assignment  # slow to import

        units = np.r_[points.deviations, np.ones(centres.shape[1] - points.dimensions)]
        offsets = (centres[:, None] - points.class_centres) / units
        held[linear_sum_assignment((offsets * offsets).sum(axis=2).clip(max=1e300))] = 1
    return held


def around_classes(points: Points, seeds: Floats) -> Floats:
    """The held classes' centres take the places of the seeds nearest to them."""
    held = held_classes(points, seeds)
    return np.where(held.any(axis=1, keepdims=True), held @ points.class_centres, seeds)


def alike_where_unrelated(points: Points, mixture: Mixture) -> Mixture:
    if not points.cells.unrelated:
        return mixture
    means, vars = mixture.means.copy(), mixture.vars.copy()
    for at in (at for at in points.cells.unrelated if at < points.dimensions):
        mean, variance = means[0, at], vars[0, at, at]
        if np.ptp(means[:, at]) or np.ptp(vars[:, at, at]):
            mean = np.average(means[:, at], weights=mixture.priors)
            squares = vars[:, at, at] + (means[:, at] - mean) ** 2
            variance = np.average(squares, weights=mixture.priors)
        vars[:, at] = vars[:, :, at] = 0
        means[:, at], vars[:, at, at] = mean, variance
    alike = points.level_table[: len(points.marginals), UNRELATED_LEVEL] > 0
    shares = np.where(alike, points.marginals, mixture.probabilities)
    return mixture.replace(means=means, vars=vars, probabilities=shares)
