"""The fits that a search compared, with what it was asked."""

from dataclasses import dataclass, replace

from ..engine.data.points import Points
from ..engine.run.config import FitConfig
from ..engine.select.selection import Selection
from ..tables.source import Source


@dataclass(frozen=True, eq=False)
class Comparison:
    """`source` and `config` are the user's own, without anything that Find clusters chose."""

    source: Source
    config: FitConfig
    selection: Selection

    def __post_init__(self) -> None:
        if not isinstance(self.config.init, str):  # a start of the user's own stays with its run
            object.__setattr__(self, "config", replace(self.config, init="best"))

    @property
    def finds(self) -> bool:
        """Whether it has the answers of Find clusters, and not a table of models."""
        return bool(self.selection.answers)

    def repeats(self, other: "Comparison") -> bool:
        """Whether it is the same search, as in each run of a workspace that was read back."""
        own, others = (
            (c.selection.scope, c.selection.scores, c.config.seed) for c in (self, other)
        )
        return own == others and self.holds_for(other.source.dataset.points, other.config)

    def holds_for(self, points: Points, config: FitConfig) -> bool:
        """Whether nothing differs but what a comparison itself varies."""
        own = self.config
        config = replace(config, clusters=own.clusters, algorithm=own.algorithm)
        same_model = replace(config, covariance=own.covariance).task == own.task
        return points is self.source.dataset.points and same_model
