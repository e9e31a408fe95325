"""Tables about a run, as CSV: each row's cluster, and the history."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from ..engine.progress import checkpoint, chunks
from ..engine.result import Outcome
from ..tables.cells import number_text
from ..tables.source import Source
from ..tables.table import Column, unique_names
from .models import csv_bytes
from .writing import as_text, replacing

_BLOCK_CELLS = 30_000  # formatted between two chances for the window to respond


def write_assignments(
    source: Source, outcome: Outcome, path: Path, protected: Collection[Path] = ()
) -> None:
    """The input table with a cluster and responsibilities; skipped rows get empty cells."""
    table, run = source.table, outcome.run
    classifier = run.problem.classifier(run.working_mixture(outcome.last_attributed))
    added = ["cluster", *(f"responsibility_{k + 1}" for k in range(run.start.clusters))]
    names = unique_names([*table.names, *added])
    point = 0
    with replacing(path, protected) as file:
        file.write(csv_bytes([[as_text(name) for name in names]]))
        for part in chunks(table.row_count, 1 + _BLOCK_CELLS // len(names)):
            checkpoint(part.start / table.row_count)
            used = source.used[part]
            points = run.problem.points.values[:, point : point + int(used.sum())]
            point += points.shape[1]
            attribution = classifier.attribute(points)
            results = np.full((len(added), len(used)), np.nan)
            results[0, used] = attribution.labels.astype(int) + 1
            # Spreadsheets and the eye both prefer 0 to 1e-261.
            results[1:, used] = np.where(
                attribution.responsibilities < 1e-100, 0, attribution.responsibilities
            )
            columns = [*(column[part] for column in table.columns), *map(Column, results)]
            file.write(csv_bytes(list(zip(*map(_cells, columns), strict=True))))


def _cells(column: Column) -> list[str]:
    cells = list(map(number_text, column.numbers.tolist()))
    if column.codes is not None:
        for row in np.flatnonzero(column.codes >= 0).tolist():
            cells[row] = as_text(column.cell(row))
    return cells


def write_history(outcome: Outcome, path: Path, protected: Collection[Path] = ()) -> None:
    run = outcome.run
    sizes = [f"size_{k + 1}" for k in range(run.start.clusters)]
    with replacing(path, protected) as file:
        file.write(csv_bytes([["iteration", "criterion", "log_likelihood", "changed", *sizes]]))
        for iteration, record in enumerate(run.past.records[: outcome.last_attributed + 1]):
            checkpoint(iteration / (outcome.iteration + 1))
            figures = [run.history[iteration], run.log_likelihood(iteration)]
            changed = record.changed if iteration else ""
            file.write(csv_bytes([[iteration, *figures, changed, *record.sizes.tolist()]]))
