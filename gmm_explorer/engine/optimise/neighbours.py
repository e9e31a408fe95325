"""Starts with one cluster more or less, made from the moments of many fits at once."""

import numpy as np

from ..data.points import Points
from ..fit.batch import Moments

HALF_GAP = 0.8  # deviations from a Gaussian's mean to that of either half


def splits(points: Points, fits: Moments, most: int) -> Moments:
    """For each fit in turn, `most` starts with a cluster halved along its longest axis.
    The largest and longest clusters come first."""
    units, (count, clusters) = points.deviations, fits.sizes.shape
    scaled = fits.scatters / np.outer(units, units)
    axes = np.ones_like(fits.means) + np.arange(len(units)) / len(units)
    for _ in range(3):  # the power method, by squaring
        scaled = scaled @ scaled
        scaled /= np.trace(scaled, axis1=2, axis2=3)[..., None, None] + 1e-300
    axes = (scaled @ axes[..., None])[..., 0]
    axes /= np.sqrt((axes * axes).sum(axis=2, keepdims=True)) + 1e-300
    # Where the other columns lie, on average, one deviation along the axis.
    reach = (fits.scatters @ (axes / units)[..., None])[..., 0]
    lengths = np.sqrt((reach * axes / units).sum(axis=2).clip(min=1e-300))
    chosen = np.argsort(-fits.sizes * lengths, axis=1, kind="stable")[:, :most].ravel()
    parent, each = np.arange(count).repeat(most), np.arange(count * most)
    steps = HALF_GAP * reach[parent, chosen] / lengths[parent, chosen, None]
    order = np.empty((count * most, clusters + 1), np.intp)
    order[:, :-1], order[:, -1] = np.arange(clusters), chosen
    grown, narrowing = fits.take((parent[:, None], order)), steps[:, :, None] * steps[:, None, :]
    for child, sign in ((chosen, 1), (-1, -1)):
        grown.sizes[each, child] /= 2
        grown.means[each, child] += sign * steps
        grown.scatters[each, child] -= narrowing
    return grown


def merges(points: Points, fits: Moments, most: int) -> Moments:
    """For each fit in turn, `most` starts with two clusters joined: the pairs that cost least by
    Ward's rule, in the shape of the typical cluster."""
    sizes, means, scatters = fits
    typical = (sizes[..., None, None] * scatters).sum(axis=1) / points.total_weight
    typical += (points.least_variances + 1e-6 * typical) * np.eye(points.dimensions)
    first, second = np.nonzero(np.tri(sizes.shape[1], k=-1))
    gaps, both = means[:, first] - means[:, second], sizes[:, first] + sizes[:, second] + 1e-300
    losses = (gaps @ np.linalg.inv(typical) * gaps).sum(axis=2) * sizes[:, first] * sizes[:, second]
    pairs = np.argsort(losses / both, axis=1)[:, :most].ravel()
    parent, each = np.arange(len(sizes)).repeat(most), np.arange(len(pairs))
    first, second, kept = first[pairs], second[pairs], np.arange(sizes.shape[1] - 1)
    # `second` lies before `first`, and so stays in its place.
    merged = fits.take((parent[:, None], kept + (kept >= first[:, None])))
    unions = pooled(fits.take((parent, first)), fits.take((parent, second)))
    for part, union in zip(merged, unions, strict=True):
        part[each, second] = union
    return merged


def pooled(first: Moments, second: Moments) -> Moments:
    """Of the union of each cluster in one list with its partner in the other."""
    sizes, gaps = first.sizes + second.sizes, second.means - first.means
    share = (second.sizes / (sizes + 1e-300))[:, None, None]
    spread = first.scatters + share * gaps[:, :, None] * gaps[:, None, :]
    scatters = (1 - share) * spread + share * second.scatters
    return Moments(sizes, first.means + share[:, 0] * gaps, scatters)
