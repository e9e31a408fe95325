"""The groups that the tables list: clusters, with those of one name as one, and then any noise."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..charts.base.grid import Cell
from ..charts.base.style import Style
from ..charts.base.themes import NOISE_GREY
from ..core.arrays import Floats, Integers
from ..core.progress import chunks
from ..engine.fit.labelling import all_labels
from ..engine.model.cluster_names import ClusterNames
from ..engine.model.mixture import Mixture
from ..engine.results.result import Outcome


@dataclass(frozen=True)
class Segment:
    """`groups` are its clusters, or K for the noise."""

    groups: tuple[int, ...]
    title: str
    noise: bool = False

    def colour(self, style: Style) -> str:
        return NOISE_GREY if self.noise else style.theme.cluster(self.groups[0])

    def cell(self, style: Style) -> Cell:
        return Cell(self.title, swatch=self.colour(style))


def segments_of(mixture: Mixture, naming: ClusterNames) -> tuple[Segment, ...]:
    found = []
    for members in naming.segments(mixture.clusters):
        title = naming.title(*members)
        found.append(Segment(members, title if naming.name(members[0]) else f"Cluster {title}"))
    if mixture.noise:
        found.append(Segment((mixture.clusters,), "Noise", noise=True))
    return tuple(found)


def segment_numbers(segments: tuple[Segment, ...]) -> Integers:
    """For each cluster, and then the noise, the position of its segment."""
    numbers = np.empty(sum(len(segment.groups) for segment in segments), np.uint8)
    for at, segment in enumerate(segments):
        numbers[list(segment.groups)] = at
    return numbers


def pooling(segments: tuple[Segment, ...]) -> Floats:
    """The matrix, groups × segments, that adds up what belongs to one segment."""
    return np.eye(len(segments))[segment_numbers(segments)]


@dataclass(frozen=True, eq=False)
class Members:
    """Each point in its likeliest segment, as the exported rows have it."""

    segments: tuple[Segment, ...]
    labels: Integers
    weights: Floats | None

    @classmethod
    def of(cls, outcome: Outcome) -> "Members":
        points, classifier = outcome.dataset.points, outcome.model().grouped
        segments = segments_of(classifier.mixture, outcome.naming)
        labels = segment_numbers(segments)[all_labels(points, classifier)]
        return cls(segments, labels, points.weights)

    @property
    def clustered(self) -> slice:
        """The segments without the noise."""
        return slice(len(self.segments) - self.segments[-1].noise)

    def weights_at(self, part: slice) -> Floats | None:
        return None if self.weights is None else self.weights[part]

    def sizes(self) -> Floats:
        sizes = np.zeros(len(self.segments))
        for part in chunks(len(self.labels)):
            sizes += np.bincount(self.labels[part], self.weights_at(part), len(sizes))
        return sizes


def are_several(segments: Iterable[Segment]) -> bool:
    """Whether there are clusters to compare. The noise is none."""
    return sum(not segment.noise for segment in segments) > 1
