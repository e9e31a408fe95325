"""One iteration, frozen for the views."""

from dataclasses import dataclass, replace

import numpy as np

from .arrays import Floats
from .kernels.classifier import Classifier
from .model.mixture import Mixture
from .problem import Problem
from .run import Run

_TRAIL_POINTS = 2000  # over all clusters
_PREVIEW_WORK = 500_000  # points × clusters × dimensions that fit in a frame


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Holds nothing the size of the data: views attribute just the points that they draw.

    Between the M and the E step, `attributed` is false. The mixture is then the new one,
    while the classifier and the sizes are still those of the iteration before.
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
    stop_reason: str = ""
    attributed: bool = True
    previewed: bool = False  # a model in the middle of an edit, which belongs to no run yet
    estimated: bool = False  # sizes and criterion come from a sample

    @property
    def noise_size(self) -> float:
        return max(0.0, self.problem.points.total_weight - float(self.sizes.sum()))


def take_snapshot(run: Run, iteration: int, attributed: bool = True) -> Snapshot:
    problem, mixture, record = run.problem, run.mixture_at(iteration), run.past.records[iteration]
    trail = run.past.checkpoints.trail(iteration, min(100, _TRAIL_POINTS // mixture.clusters))
    trail[-1] = mixture.means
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
    if not attributed:
        sizes, criterion = run.past.records[iteration - 1].sizes, run.history[iteration - 1]
        return replace(
            snapshot, classifier=previous, sizes=sizes, criterion=criterion, attributed=False
        )
    reason = stop_reason(run, iteration)
    gain = run.history[iteration] - run.history[iteration - 1]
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
    rows = points.spread_rows(max(100, _PREVIEW_WORK // mixture.means.size))
    weights = np.full(len(rows), points.count / len(rows))
    sums = replace(problem, points=points.take(rows, weights)).begin(mixture)
    return Snapshot(
        problem,
        0,
        mixture,
        problem.classifier(mixture),
        sums.sizes,
        problem.algorithm.objective.sign * sums.cost,
        mixture.means[None],
        previewed=True,
        estimated=len(rows) < points.count,
    )
