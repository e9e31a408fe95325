"""A fitted model, with all that is needed to apply it to any rows."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...core.arrays import Floats, Integers
from ..data.dataset import MissingCodes
from ..data.transforms import Transform
from ..fit.classifier import Classifier
from ..fit.grouping import grouped
from ..model.cluster_names import ClusterNames
from ..model.mixture import Mixture


@dataclass(frozen=True, eq=False)
class Predictor:
    """Between an M and an E step, the `classifier` is still that of the model before."""

    mixture: Mixture
    classifier: Classifier
    columns: tuple[str, ...]
    transforms: dict[str, Transform]
    naming: ClusterNames = field(default_factory=ClusterNames)
    # As in the `Dataset` that it was fitted to.
    missing_codes: MissingCodes = ()
    input_columns: int | None = None
    sqrt_steps: dict[str, float] = field(default_factory=dict)

    @cached_property
    def grouped(self) -> Classifier:
        """What gives rows their clusters, with those of one name as one."""
        return grouped(self.classifier, self.naming)

    def sample(self, count: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
        """Points in the data's own units, and their clusters. No noise is drawn."""
        points, labels = self.mixture.sample(count, rng)
        for column, name in zip(points.T, self.columns, strict=True):
            if transform := self.transforms.get(name):
                column[:] = transform.inverse(column)
        return points, np.array([*map(self.naming.leader, range(self.mixture.clusters))])[labels]
