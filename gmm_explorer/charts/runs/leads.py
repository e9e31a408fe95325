"""How each point is attributed, and how clearly: what the attribution chart orders points by."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Integers
from ...engine.fit.classifier import Classifier, Rows
from ...engine.fit.grouping import Grouped
from ...engine.fit.labelling import all_labels
from ...engine.run.run import Run
from ...engine.run.snapshot import Snapshot

_MOST_NATS = 1e6


@dataclass(frozen=True, eq=False)
class Leads:
    """`lead` is the winner's over the runner-up: in nats, or by distance as 1 − d₁/d₂."""

    labels: Integers
    losing_costs: Floats  # K×n, with infinity for the winner
    lead: Floats

    @classmethod
    def of(cls, classifier: Classifier, rows: Rows) -> "Leads":
        costs = classifier.costs(rows)
        points = np.arange(costs.shape[1])
        labels, best = costs.argmin(axis=0), costs.min(axis=0)
        costs[labels, points] = np.inf
        second = costs.min(axis=0)
        if classifier.gaussian:
            return cls(labels, costs, (second - best).clip(0, _MOST_NATS))
        return cls(labels, costs, 1 - np.sqrt((best.clip(min=0) + 1e-300) / (second + 1e-300)))

    def runners_up(self, points: Integers) -> Integers:
        return np.asarray(self.losing_costs[:, points].argmin(axis=0))

    @property
    def rank(self) -> Floats:
        """It rises from cluster to cluster, and within one from the surest point to the least."""
        return np.asarray(self.labels + 0.999 / (1 + self.lead))


def labels_at_hand(run: Run, snapshot: Snapshot) -> Integers | None:
    """If the run has just made them."""
    last = None if isinstance(snapshot.classifier, Grouped) else run.past.last
    return last.labels if last and last.mixture.means is snapshot.classifier.mixture.means else None


def labels_at(run: Run, snapshot: Snapshot) -> Integers:
    labels = labels_at_hand(run, snapshot)
    return all_labels(snapshot.problem.points, snapshot.classifier) if labels is None else labels
