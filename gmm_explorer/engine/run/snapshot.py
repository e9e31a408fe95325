"""One iteration, frozen for the views."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats, Mask
from ..fit.classifier import Classifier
from ..fit.grouping import grouped
from ..fit.problem import Problem
from ..model.cluster_names import ClusterNames
from ..model.mixture import Mixture
from .run import Run

_TRAIL_POINTS = 2000  # over all clusters
_CLEARLY_THERE = 10.0  # points
_FADED = 0.05
_PREVIEW_WORK = 500_000  # points × clusters × dimensions that fit in a frame


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Holds nothing the size of the data: views attribute just the points that they draw.

    Between the M and the E step, `attributed` is false. The mixture is then the new one,
    while the classifier and the sizes are still those of the iteration before, and the
    criterion is that of the two together. `gain` is the criterion's change since the iteration
    before, and `e_gain` the E step's part in a whole iteration's: for soft EM, the KL gap.
    """

    problem: Problem
    iteration: int
    mixture: Mixture
    classifier: Classifier
    sizes: Floats
    criterion: float
    trail: Floats
    previous: Classifier | None = None
    changed: int = 0
    gain: float = 0.0
    e_gain: float = 0.0
    stop_reason: str = ""
    attributed: bool = True
    previewed: bool = False  # a model in the middle of an edit, which belongs to no run yet
    estimated: bool = False  # sizes and criterion come from a sample

    @property
    def noise_size(self) -> float:
        return max(0.0, self.problem.points.total_weight - float(self.sizes.sum()))

    @property
    def presence(self) -> Floats:
        """For each cluster, from 1 down to 0 as it fades out under variational Bayes."""
        algorithm, mixture = self.problem.algorithm, self.mixture
        if not (prior := algorithm.concentration):
            return np.ones(mixture.clusters)
        whole = algorithm.total_weight * (1 - mixture.noise_prior) + mixture.clusters * prior
        clear = min(_CLEARLY_THERE, algorithm.total_weight / mixture.clusters)
        return ((mixture.priors * whole - prior) / clear).clip(0, 1)

    @property
    def faded(self) -> Mask:
        return self.presence < _FADED

    def grouped(self, naming: ClusterNames) -> "Snapshot":
        """As it attributes points once the clusters of one name count as one."""
        if (classifier := grouped(self.classifier, naming)) is self.classifier:
            return self
        previous = self.previous and grouped(self.previous, naming)
        return replace(self, classifier=classifier, previous=previous)


def take_snapshot(run: Run, iteration: int, attributed: bool = True) -> Snapshot:
    problem, mixture, record = run.problem, run.mixture_at(iteration), run.past.records[iteration]
    trail = run.past.checkpoints.trail(iteration, min(100, _TRAIL_POINTS // mixture.clusters))
    trail[-1] = mixture.centres
    snapshot = Snapshot(
        problem,
        iteration,
        mixture,
        problem.classifier(mixture),
        record.sizes,
        run.history[iteration],
        trail,
    )
    if iteration == 0:
        return snapshot
    previous = problem.classifier(run.working_mixture(iteration - 1))
    before, halfway = run.history[iteration - 1], record.halfway
    if math.isnan(halfway):  # worth a step only when it is the moment on screen
        halfway = before if attributed else run.halfway(iteration)
    snapshot = replace(snapshot, e_gain=snapshot.criterion - halfway)
    if not attributed:
        return replace(
            snapshot,
            classifier=previous,
            sizes=run.past.records[iteration - 1].sizes,
            criterion=halfway,
            gain=halfway - before,
            attributed=False,
        )
    reason, gain = stop_reason(run, iteration), snapshot.criterion - before
    return replace(
        snapshot, previous=previous, changed=record.changed, gain=gain, stop_reason=reason
    )


def stop_reason(run: Run, iteration: int) -> str:
    if run.converged_at(iteration):
        return f"Converged: {run.algorithm.stop.reason}"
    return "Stopped at the iteration limit" if 0 < iteration >= run.config.max_iter else ""


def preview(problem: Problem, mixture: Mixture) -> Snapshot:
    """Iteration 0 of a model that is being dragged, quick enough for every frame."""
    points = problem.points
    rows = points.spread_rows(max(100, _PREVIEW_WORK // mixture.centres.size))
    weights = np.full(len(rows), points.count / len(rows))
    sums = replace(problem, points=points.take(rows, weights)).begin(mixture)
    return Snapshot(
        problem,
        0,
        mixture,
        problem.classifier(mixture),
        sums.sizes,
        problem.algorithm.objective.sign * sums.cost,
        mixture.centres[None],
        previewed=True,
        estimated=len(rows) < points.count,
    )
