"""A run as the window lists it, and how runs on the same data rank against each other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...engine.config import FitConfig, build_run
from ...engine.dataset import Dataset
from ...engine.metrics import number_optima
from ...engine.run import Run
from ...engine.snapshot import Snapshot, take_snapshot


@dataclass(eq=False)
class RunEntry:
    """`snapshot` is the iteration last shown, so that coming back to a run costs nothing."""

    config: FitConfig
    run: Run
    snapshot: Snapshot
    searched: bool = False  # it ends in the best fit that a search found
    edited: bool = False
    number: int = 0

    @classmethod
    def begin(cls, dataset: Dataset, config: FitConfig, until: int = 0) -> "RunEntry":
        """Build a run and step it to iteration `until`, or to its end if that comes first."""
        run, searched = build_run(dataset, config), config.init == "best"
        while (searched or run.iteration < until) and not run.finished:
            run.step()
        config = replace(config, clusters=run.start.clusters)
        return cls(config, run, take_snapshot(run, run.iteration), searched)

    @property
    def task(self) -> tuple[object, ...]:
        """Runs with the same task optimise the same criterion over the same models."""
        config = self.config
        return config.algorithm, config.clusters, config.covariance, config.standardize

    @property
    def cost(self) -> float:
        return self.run.history[self.run.iteration] * self.run.algorithm.objective.sign


def optima(entries: Sequence[RunEntry]) -> dict[RunEntry, tuple[int, int]]:
    """For each converged run: the rank of its optimum, and how many runs ended there."""
    rivals = defaultdict(list)
    for entry in entries:
        if entry.run.converged:
            rivals[entry.task].append(entry)
    ranks: dict[RunEntry, tuple[int, int]] = {}
    for group in rivals.values():
        numbers = number_optima([entry.cost for entry in group])
        ranks |= {e: (n, numbers.count(n)) for e, n in zip(group, numbers, strict=True)}
    return ranks
