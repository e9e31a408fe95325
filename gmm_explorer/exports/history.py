"""A run's history as a table."""

from collections.abc import Collection, Iterator
from pathlib import Path

from ..core.progress import checkpoint
from ..engine.results.result import Outcome
from .writing import csv_bytes, replacing


def write_history(
    outcome: Outcome, path: Path, protected: Collection[Path] = (), half_steps: bool = False
) -> None:
    """A row for each iteration or, with `half_steps`, after each M and each E step."""
    with replacing(path, protected) as file:
        for iteration, step, *figures in _rows(outcome, half_steps):
            named = [iteration, step] if half_steps else [iteration]
            file.write(csv_bytes([[*named, *figures]]))


def _rows(outcome: Outcome, half_steps: bool) -> Iterator[list[object]]:
    """After an M step, the log-likelihood is the new model's and the sizes are still the old."""
    run, records = outcome.run, outcome.run.past.records
    headings = (f"size_{k + 1}" for k in range(run.start.clusters))
    yield ["iteration", "step", "criterion", "log_likelihood", "changed", *headings]
    for iteration in range(1 + (outcome.iteration if half_steps else outcome.last_attributed)):
        checkpoint(iteration / (outcome.iteration + 1))
        likelihood, record = run.log_likelihood(iteration), records[iteration]
        if half_steps and iteration:
            sizes = records[iteration - 1].sizes.tolist()
            yield [iteration, "M", run.halfway(iteration), likelihood, "", *sizes]
        if iteration <= outcome.last_attributed:
            changed, sizes = record.changed if iteration else "", record.sizes.tolist()
            yield [iteration, "E", run.history[iteration], likelihood, changed, *sizes]
