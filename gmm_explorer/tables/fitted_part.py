"""A source without the cells that its fit never saw, and without the folder of its file."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from .source import Source
from .table import Column


def fitted_part(source: Source) -> Source:
    """The other columns keep their names, and the excluded rows their places. Both are empty."""
    table, dataset, excluded = source.table, source.dataset, source.spec.left_out
    fitted, empty = {*dataset.columns, dataset.weights_column}, np.full(table.row_count, np.nan)

    def numbers(column: Column) -> Column:
        return Column(
            np.where(excluded.mask, np.nan, column.numbers) if excluded else column.numbers
        )

    columns = tuple(
        numbers(column) if name in fitted else Column(empty)
        for name, column in zip(table.names, table.columns, strict=True)
    )
    path = table.path and Path(table.path.name)
    return replace(
        source,
        table=replace(table, columns=columns, original=None, truth=None, path=path),
        dataset=replace(
            dataset, classes=None, truth=None, file=dataset.file and Path(dataset.file).name
        ),
    )
