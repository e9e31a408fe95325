"""The picture that a data set's points are the pixels of, and its colours under a model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats, Integers
from ...core.progress import checkpoint, chunks
from ..fit.classifier import Classifier
from ..fit.grouping import Grouped
from ..model.mixture import Mixture
from .transforms import Transform

Levels = NDArray[np.uint8] | NDArray[np.uint16]  # the last axis is grey, or red, green and blue
Rgb = NDArray[np.uint8]

_SAMPLE = 20_000
_NOISE_LEVEL = 143


@dataclass(frozen=True, eq=False)
class Pixels:
    """`levels` is height × width × channels. Each fitted column has its channel and transform."""

    levels: Levels
    channels: tuple[int, ...]
    transforms: tuple[Transform | None, ...]

    @cached_property
    def white(self) -> int:
        """Instruments often use only 10 or 12 of a file's 16 bits."""
        if self.levels.itemsize == 1:
            return 255
        return max(255, (1 << int(self.levels.max()).bit_length()) - 1)

    @property
    def bits(self) -> int:
        """Of one pixel."""
        return int(8 * self.levels.itemsize * self.levels.shape[2])

    def rgb(self, levels: Levels | Floats) -> Rgb:
        scaled = np.rint(np.clip(levels * (255 / self.white), 0, 255)).astype(np.uint8)
        return np.broadcast_to(scaled, (*scaled.shape[:-1], 3))

    def values(self, levels: Levels) -> Floats:
        """D×n points, as they are fitted, from any array of pixels."""
        flat = levels.reshape(-1, levels.shape[-1])
        values = np.array([flat[:, channel] for channel in self.channels], float)
        for column, transform in zip(values, self.transforms, strict=True):
            if transform:  # an excluded pixel may have no log
                column[:] = np.nan_to_num(transform.forward(column), neginf=0)
        return values

    def palette(self, mixture: Mixture, classifier: Classifier) -> Rgb:
        """Each cluster's mean colour, then a grey for any noise."""
        levels = np.full((mixture.groups, self.levels.shape[2]), _NOISE_LEVEL * self.white / 255)
        if len(self.channels) < levels.shape[1]:
            levels[: mixture.clusters] = self._sample_means(classifier)[: mixture.clusters]
        centres = (
            classifier.pooled(mixture.means) if isinstance(classifier, Grouped) else mixture.means
        )
        for means, channel, how in zip(centres.T, self.channels, self.transforms, strict=True):
            levels[: mixture.clusters, channel] = how.inverse(means) if how else means
        return self.rgb(levels)

    def labels(self, classifier: Classifier) -> Integers:
        """Every pixel's cluster, as height × width."""
        flat = self.levels.reshape(-1, self.levels.shape[2])
        labels = np.empty(len(flat), np.uint8)
        for part in chunks(len(flat)):
            checkpoint(part.start / len(flat))
            labels[part] = classifier.labels(self.values(flat[part]))
        return labels.reshape(self.levels.shape[:2])

    def recoloured(self, mixture: Mixture, classifier: Classifier) -> Rgb:
        return self.palette(mixture, classifier).take(self.labels(classifier), axis=0)

    def _sample_means(self, classifier: Classifier) -> Floats:
        """The model knows nothing of a channel that is not fitted, but its pixels do."""
        flat = self.levels.reshape(-1, self.levels.shape[2])
        if len(flat) > _SAMPLE:
            flat = flat[np.random.default_rng(0).integers(len(flat), size=_SAMPLE)]
        labels, groups = classifier.labels(self.values(flat)), classifier.mixture.groups
        sums = np.array([np.bincount(labels, channel, groups) for channel in flat.T]).T
        sizes = np.bincount(labels, minlength=groups)[:, None]
        return np.asarray(np.where(sizes > 0, sums / sizes.clip(min=1), flat.mean(axis=0)))
