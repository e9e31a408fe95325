"""A picture's colours under a model."""

import numpy as np

from ...core.arrays import Floats, Integers
from ...core.progress import checkpoint, chunks
from ..data.pixels import Pixels, Rgb
from ..fit.classifier import Classifier
from ..fit.grouping import Grouped
from ..model.mixture import Mixture

_SAMPLE = 20_000
_NOISE_LEVEL = 143


def palette(pixels: Pixels, mixture: Mixture, classifier: Classifier) -> Rgb:
    """Each cluster's mean colour, then a grey for any noise."""
    levels = np.full((mixture.groups, pixels.levels.shape[2]), _NOISE_LEVEL * pixels.white / 255)
    if len(pixels.channels) < levels.shape[1]:
        levels[: mixture.clusters] = _sample_means(pixels, classifier)[: mixture.clusters]
    centres = classifier.pooled(mixture.means) if isinstance(classifier, Grouped) else mixture.means
    for means, channel, how in zip(centres.T, pixels.channels, pixels.transforms, strict=True):
        levels[: mixture.clusters, channel] = how.inverse(means) if how else means
    return pixels.rgb(levels)


def pixel_labels(pixels: Pixels, classifier: Classifier) -> Integers:
    """Every pixel's cluster, as height × width."""
    flat = pixels.levels.reshape(-1, pixels.levels.shape[2])
    labels = np.empty(len(flat), np.uint8)
    for part in chunks(len(flat)):
        checkpoint(part.start / len(flat))
        labels[part] = classifier.labels(pixels.values(flat[part]))
    return labels.reshape(pixels.levels.shape[:2])


def recoloured(pixels: Pixels, mixture: Mixture, classifier: Classifier) -> Rgb:
    return palette(pixels, mixture, classifier).take(pixel_labels(pixels, classifier), axis=0)


def _sample_means(pixels: Pixels, classifier: Classifier) -> Floats:
    """The model knows nothing of a channel that is not fitted, but its pixels do."""
    flat = pixels.levels.reshape(-1, pixels.levels.shape[2])
    if len(flat) > _SAMPLE:
        flat = flat[np.random.default_rng(0).integers(len(flat), size=_SAMPLE)]
    labels, groups = classifier.labels(pixels.values(flat)), classifier.mixture.groups
    sums = np.array([np.bincount(labels, channel, groups) for channel in flat.T]).T
    sizes = np.bincount(labels, minlength=groups)[:, None]
    return np.asarray(np.where(sizes > 0, sums / sizes.clip(min=1), flat.mean(axis=0)))
