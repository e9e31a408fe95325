"""Clusters that share a name, judged as one. The first of them, their leader, stands for all."""

from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property

from ...core.arrays import Floats, Integers
from ..kernels.layout import UNREACHABLE
from ..model.cluster_names import ClusterNames
from .classifier import Attribution, Classifier, Rows


@dataclass(frozen=True, eq=False, kw_only=True)
class Grouped(Classifier):
    """A leader has the responsibilities of its whole segment, and the other members have none.

    By distance there is nothing to add up: a segment is as near as its nearest member.
    """

    leaders: Integers  # of each cluster, and then of any noise

    @cached_property
    def apart(self) -> Classifier:
        return Classifier(
            self.mixture,
            self.scale,
            self.gaussian,
            self.soft,
            self.concentration,
            self.total_weight,
        )

    def costs(self, rows: Rows) -> Floats:
        costs = self.apart.costs(rows)
        for k, leader in enumerate(self.leaders.tolist()):
            if k != leader:
                pair = costs[leader], costs[k]
                costs[leader] = (
                    -np.logaddexp(-pair[0], -pair[1]) if self.gaussian else np.minimum(*pair)
                )
                costs[k] = UNREACHABLE
        return costs

    def labels(self, rows: Rows) -> Integers:
        return np.asarray(self.leaders[self.costs(rows).argmin(axis=0)])

    def pooled(self, means: Floats) -> Floats:
        """For each cluster, its segment's average of a K×D table."""
        leaders = self.leaders[: self.mixture.clusters]
        weights = (leaders[:, None] == leaders) * self.mixture.priors.clip(min=1e-300)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True) @ means)

    def attribute(self, rows: Rows) -> Attribution:
        found, labels = self.apart.attribute(rows), self.labels(rows)
        shares = np.zeros_like(found.responsibilities)
        if self.soft:
            for leader, own in zip(self.leaders, found.responsibilities, strict=True):
                shares[leader] += own
        else:
            shares[labels, np.arange(len(labels))] = 1
        return Attribution(shares.clip(max=1), found.costs, labels)


def grouped(classifier: Classifier, naming: ClusterNames) -> Classifier:
    """The classifier itself, if no name is shared."""
    mixture = classifier.mixture
    leaders = [*map(naming.leader, range(mixture.clusters)), mixture.clusters][: mixture.groups]
    if len(set(leaders)) == len(leaders):
        return classifier
    how = classifier.scale, classifier.gaussian, classifier.soft
    return Grouped(
        mixture,
        *how,
        classifier.concentration,
        classifier.total_weight,
        leaders=np.array(leaders, np.uint8),
    )


def likeliest_members(classifier: Classifier, rows: Rows, labels: Integers) -> Integers:
    """For each point, the best cluster of the segment that it was given to."""
    if not isinstance(classifier, Grouped):
        return labels
    own = classifier.leaders[:, None] == labels
    return np.asarray(np.where(own, classifier.apart.costs(rows), np.inf).argmin(axis=0))
