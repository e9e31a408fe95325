"""A run as the window lists it, and how runs on the same data rank against each other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...engine.comparison import number_optima
from ...engine.dataset import Dataset
from ...engine.run import Run
from ...engine.settings import Settings, build_run
from ...engine.snapshot import Snapshot, take_snapshot


@dataclass(eq=False)
class Entry:
    """`snapshot` is the iteration last shown, so that coming back to a run costs nothing."""

    settings: Settings
    run: Run
    snapshot: Snapshot
    searched: bool = False  # it ends in the best fit that a search found
    edited: bool = False
    number: int = 0

    @classmethod
    def begin(cls, dataset: Dataset, settings: Settings, until: int = 0) -> "Entry":
        """Build a run and step it to iteration `until`, or to its end if that comes first."""
        run, searched = build_run(dataset, settings), settings.init == "best"
        while (searched or run.iteration < until) and not run.finished:
            run.step()
        settings = replace(settings, clusters=run.start.clusters)
        return cls(settings, run, take_snapshot(run, run.iteration), searched)

    @property
    def task(self) -> tuple[object, ...]:
        """Runs with the same task optimise the same criterion over the same models."""
        settings = self.settings
        return settings.algorithm, settings.clusters, settings.covariance, settings.standardize

    @property
    def cost(self) -> float:
        return self.run.history[self.run.iteration] * self.run.algorithm.criterion.sign


def optima(entries: Sequence[Entry]) -> dict[Entry, tuple[int, int]]:
    """For each converged run: the rank of its optimum, and how many runs ended there."""
    rivals = defaultdict(list)
    for entry in entries:
        if entry.run.converged:
            rivals[entry.task].append(entry)
    ranks: dict[Entry, tuple[int, int]] = {}
    for group in rivals.values():
        numbers = number_optima([entry.cost for entry in group])
        ranks |= {e: (n, numbers.count(n)) for e, n in zip(group, numbers, strict=True)}
    return ranks
