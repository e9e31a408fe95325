"""Preparing data and its first run. All of this may run on a worker thread."""

from dataclasses import dataclass, replace

import numpy as np

from ...engine.config import FitConfig
from ...engine.dataset import Dataset
from ...tables.source import Source
from .entries import RunEntry

_USUAL_CLUSTERS = 3
_MOST_CLUSTERS_FROM_CLASSES = 20


@dataclass(frozen=True, eq=False)
class Opening:
    source: Source
    entry: RunEntry

    @classmethod
    def of(cls, source: Source, config: FitConfig, until: int = 0) -> "Opening":
        dataset = source.dataset
        _ = dataset.points.covariance, dataset.points.widths  # cached now, not in a repaint
        if config.random and config.clusters is None:
            config = replace(config, clusters=_sensible_clusters(dataset))
        return cls(source, RunEntry.begin(dataset, config, until))


def _sensible_clusters(dataset: Dataset) -> int:
    classes = len(dataset.classes.names) if dataset.classes else 0
    wanted = classes if 1 < classes <= _MOST_CLUSTERS_FROM_CLASSES else _USUAL_CLUSTERS
    return possible_clusters(dataset, wanted)


def possible_clusters(dataset: Dataset, wanted: int) -> int:
    return len(dataset.points.distinct_rows_up_to(wanted))


def sharing_points(new: Source, old: Source) -> Source | None:
    """The new source on the old one's very points, if they are the same: its runs still hold."""
    same = new.table is old.table and new.dataset.columns == old.dataset.columns
    if not same or not np.array_equal(new.used, old.used):
        return None
    return replace(new, dataset=replace(new.dataset, points=old.dataset.points))
