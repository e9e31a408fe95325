"""Tables about a run: each row's cluster, and the history."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ..core.arrays import Floats, Mask
from ..engine.model.blocks import NO_LEVEL
from ..engine.results.beyond_limits import beyond_limits
from ..engine.results.predictor import Predictor
from ..engine.results.result import Outcome
from ..engine.results.row_facts import completed, distances, likeliest_levels
from ..tables.new_rows import Rows, positions_of
from ..tables.ratings import Steps, rated
from ..tables.source import Source
from ..tables.table import Table
from . import ASSIGNMENT_FORMATS
from .row_files import write_rows
from .writing import check_suffix, replacing


def write_assignments(
    source: Source,
    outcome: Outcome,
    path: Path,
    protected: Collection[Path] = (),
    only: Mask | None = None,
) -> None:
    points = source.dataset.points
    rows = Rows(points.values, source.used, gaps=points.gaps, cells=points.cells)
    write_applied(outcome.model(), source.table, rows, path, protected, only)


def write_applied(
    model: Predictor,
    table: Table,
    rows: Rows,
    path: Path,
    protected: Collection[Path] = (),
    only: Mask | None = None,
) -> None:
    suffix = check_suffix(path, list(ASSIGNMENT_FORMATS))
    with replacing(path, protected) as file:
        write_clusters(model, table, rows, file, suffix, only)


def write_clusters(
    model: Predictor,
    table: Table,
    rows: Rows,
    file: BinaryIO,
    suffix: str,
    only: Mask | None = None,
) -> None:
    """The table with each row's cluster and what goes with it; skipped rows get empty cells.

    `only` marks the rows of the table to write.
    """
    mixture, point = model.mixture, 0
    fitted = [table.names[at] for at in positions_of(table, model)]
    points, size, gappy = rows.points, mixture.dimensions, rows.columns_with_gaps
    codes = () if points.cells.codes is None else points.cells.codes[: len(model.categories)]
    unanswered = [at for at, column in enumerate(codes) if (column == NO_LEVEL).any()]
    numbers = np.append(np.arange(1, mixture.clusters + 1), 0)[: mixture.groups]
    listed = model.naming.listed(mixture.clusters, mixture.groups)
    names = [*map(model.naming.name, range(mixture.clusters)), "noise"]
    named = any(names[:-1])
    added = ["cluster", "name"] if named else ["cluster"]
    added += [*(f"responsibility_{n}" for n in numbers[listed]), "distance", "outlier"]
    added += [f"{fitted[at]}_filled" for at in gappy]
    words: dict[int, Sequence[str]] = {1: names} if named else {}
    for at in unanswered:
        words[len(added)] = list(model.categories.values())[at]
        added.append(f"{fitted[size + at]}_filled")

    given = {at: _numbers(table, fitted[at], model.ratings.get(model.columns[at])) for at in gappy}

    def attributed(part: slice) -> Floats:
        nonlocal point
        used = rows.used[part]
        taken = slice(point, point + int(used.sum()))
        some, values, point = points.part(taken), rows.known(taken), taken.stop
        found = model.grouped.attribute(some)
        # Spreadsheets and the eye both prefer 0 to 1e-261.
        shares = np.where(found.responsibilities < 1e-100, 0, found.responsibilities)
        distance, outlier = distances(mixture, model.grouped, some, found.labels)
        columns = [numbers[found.labels], found.labels] if named else [numbers[found.labels]]
        columns += [*shares[listed], distance.round(4), outlier]
        apart = found.responsibilities
        if (gappy or unanswered) and model.grouped is not model.classifier:
            apart = model.classifier.attribute(some).responsibilities
        inexact = np.isnan(values)
        if gappy and (limits := some.cells.limits) is not None:
            values, inexact = beyond_limits(mixture, values, limits, apart), inexact | (limits != 0)
        filled = completed(mixture, values, apart) if gappy else values
        for at in gappy:
            transform = model.transforms.get(model.columns[at])
            guesses = transform.inverse(filled[at]) if transform else filled[at]
            columns.append(np.where(inexact[at], guesses, given[at][part][used]))
        for at in unanswered:
            own = codes[at][taken]
            columns.append(np.where(own == NO_LEVEL, likeliest_levels(mixture, at, apart), own))
        results = np.full((len(added), len(used)), np.nan)
        results[:, used] = columns
        return results

    write_rows(table, added, attributed, file, suffix, fitted[:size], only, words)


def _numbers(table: Table, name: str, steps: Steps | None) -> Floats:
    column = table.column(name)
    return (rated(column, steps)[0] if steps else column).numbers
