"""A run as a workspace lists it, and how runs on the same points rank against each other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..engine.config import FitConfig
from ..engine.metrics import number_optima
from ..engine.model.mixture import Mixture
from ..engine.points import Points
from ..engine.result import Outcome, Score
from ..engine.run import Run, build_run
from ..engine.snapshot import Snapshot, stop_reason, take_snapshot
from ..tables.source import Source


@dataclass(frozen=True)
class RunEntry:
    """`snapshot` is the iteration last shown, so that coming back to a run costs nothing."""

    source: Source
    run: Run
    snapshot: Snapshot
    number: int = 0
    name: str = ""
    note: str = ""  # shown while this run is
    searched: bool = False  # it ends in the best fit that a search found
    edited: bool = False

    @classmethod
    def begin(cls, source: Source, config: FitConfig, until: int = 0) -> "RunEntry":
        """Build a run and step it to iteration `until`, or to its end if that comes first."""
        points = source.dataset.points
        _ = points.covariance, points.widths  # cached now, not in a repaint
        run, searched = build_run(source.dataset, config), config.init == "best"
        run.converge(None if searched else until)
        return cls(source, run, take_snapshot(run, run.iteration), searched=searched)

    @property
    def config(self) -> FitConfig:
        return self.run.config

    @property
    def points(self) -> Points:
        return self.source.dataset.points

    @property
    def task(self) -> tuple[object, ...]:
        return self.points, *self.config.task

    @property
    def cost(self) -> float:
        return self.run.history[self.run.iteration] * self.run.algorithm.objective.sign

    @property
    def is_work(self) -> bool:
        """Whether it is more than a start that anyone could draw again."""
        return bool(self.run.iteration or self.edited or self.name)

    def outcome(self) -> Outcome:
        shown = self.snapshot
        return Outcome(self.source.dataset, self.run, shown.iteration, attributed=shown.attributed)

    def stopping_at(self, **rule: Any) -> "RunEntry":
        run = self.run.stopping_at(**rule)
        reason = stop_reason(run, self.snapshot.iteration) if self.snapshot.attributed else ""
        return replace(self, run=run, snapshot=replace(self.snapshot, stop_reason=reason))

    def gives_way_to(self, new: "RunEntry") -> bool:
        """A start that was never stepped is not worth listing, unless it is the user's own."""
        if self.run.iteration or self.name:
            return False
        if new.edited:
            return self.edited
        return isinstance(self.config.init, str) or self.config.init is new.config.init


@dataclass(frozen=True)
class Comparison:
    """The best fits of a range of models."""

    source: Source
    config: FitConfig
    ks: range
    fits: tuple[tuple[Score, Mixture], ...] = ()

    def holds_for(self, points: Points, config: FitConfig) -> bool:
        """Whether nothing differs but what a comparison itself varies."""
        own = self.config
        config = replace(config, clusters=own.clusters, algorithm=own.algorithm)
        same_model = replace(config, covariance=own.covariance).task == own.task
        return points is self.source.dataset.points and same_model


def optima(entries: Sequence[RunEntry]) -> dict[int, tuple[int, int]]:
    """By the number of each converged run: the rank of its optimum, and how many ended there."""
    rivals = defaultdict(list)
    for entry in entries:
        if entry.run.converged:
            rivals[entry.task].append(entry)
    ranks: dict[int, tuple[int, int]] = {}
    for group in rivals.values():
        numbers = number_optima([entry.cost for entry in group])
        ranks |= {e.number: (n, numbers.count(n)) for e, n in zip(group, numbers, strict=True)}
    return ranks
