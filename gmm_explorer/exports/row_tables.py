"""Tables about a run: each row's cluster, and the history."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from ..engine.arrays import Floats
from ..engine.progress import checkpoint
from ..engine.result import Outcome
from ..tables.source import Source
from .models import check_suffix, csv_bytes
from .row_files import ASSIGNMENT_FORMATS, write_rows
from .writing import replacing


def write_assignments(
    source: Source, outcome: Outcome, path: Path, protected: Collection[Path] = ()
) -> None:
    """The input table with a cluster and responsibilities; skipped rows get empty cells."""
    suffix, run = check_suffix(path, list(ASSIGNMENT_FORMATS)), outcome.run
    classifier = run.problem.classifier(run.working_mixture(outcome.last_attributed))
    added = ["cluster", *(f"responsibility_{k + 1}" for k in range(run.start.clusters))]
    point = 0

    def attributed(part: slice) -> Floats:
        nonlocal point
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
        return results

    with replacing(path, protected) as file:
        write_rows(source.table, added, attributed, file, suffix, source.dataset.columns)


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
