"""A source without the cells that its fit never saw, and without the folder of its file."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from .source import Source
from .table import Column


def fitted_part(source: Source) -> Source:
    """The other columns keep their names, and the excluded rows their places. Both are empty."""
    table, dataset, excluded = source.table, source.dataset, source.spec.left_out
    fitted, empty = {*source.fitted_names, dataset.weights_column}, np.full(table.row_count, np.nan)

    def seen(name: str, column: Column) -> Column:
        hidden = excluded.mask if excluded else np.zeros(table.row_count, bool)
        numbers = np.where(hidden, np.nan, column.numbers) if excluded else column.numbers
        worded = name in dataset.categories or name in dataset.ratings
        if column.codes is None or (column.limits is None and not worded):
            return Column(numbers)
        hidden = hidden | (~source.used if worded else column.limits == 0)
        kept, codes = np.unique(
            np.append(np.where(hidden, -1, column.codes), -1), return_inverse=True
        )
        return Column(numbers, codes[:-1] - 1, column.texts[kept[1:]], column.ordered)

    columns = tuple(
        seen(name, column) if name in fitted else Column(empty)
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
