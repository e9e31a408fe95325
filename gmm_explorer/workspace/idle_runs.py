"""What stands in for a run on a canvas that has too few points for it."""

from dataclasses import replace

import numpy as np

from ..engine.data.points import Points
from ..engine.model.mixture import Mixture
from ..engine.run.config import USUAL_CLUSTERS, FitConfig
from ..engine.run.history import Checkpoints, History, Record
from ..engine.run.run import Run
from ..engine.run.start_methods import STARTS
from ..tables.few_points import LEAST_POINTS, FewPoints
from ..tables.source import Source


def points_needed(config: FitConfig) -> int:
    return max(LEAST_POINTS, config.clusters or 0)


def lacks_points(source: Source, config: FitConfig) -> bool:
    points, needed = source.dataset.points, points_needed(config)
    return source.table.painted and (
        isinstance(points, FewPoints) or len(points.distinct_rows_up_to(needed)) < needed
    )


def quickly_drawn(config: FitConfig) -> FitConfig:
    """With a start that can be made between two strokes."""
    quick = config.random and not STARTS[str(config.init)].iterates
    init = config.init if quick else "kmeans++"
    return replace(config, init=init, clusters=config.clusters or USUAL_CLUSTERS)


def idle_run(points: Points, config: FitConfig) -> Run:
    """It is never shown or stepped. It keeps the options until there are points."""
    config = quickly_drawn(config)
    return Run.resumed(points, config, stand_in_history(points, config.clusters or 1))


def stand_in_history(points: Points, clusters: int) -> History:
    """Iteration 0 of clusters that each cover all the points. It needs no kernel."""
    priors, means = np.full(clusters, 1 / clusters), np.tile(points.mean, (clusters, 1))
    vars, cells = np.tile(np.diag(points.deviations**2), (clusters, 1, 1)), points.cells
    shares, held = np.tile(points.marginals, (clusters, 1)), np.zeros((clusters, cells.classes))
    held[0] = 1
    model = Mixture(means, vars, priors, probabilities=shares, levels=cells.levels, held=held)
    return History(Checkpoints([model], model), [0.0], [Record(priors * points.total_weight, 0, 0)])
