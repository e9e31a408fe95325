"""Some columns and rows of a table, with no trace of the others or of its file."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Mask
from ..core.errors import InputError
from .row_set import RowSet
from .source import Source, select
from .spec import NO_LABELS
from .table import Column, Table


@dataclass(frozen=True, eq=False)
class Excerpt:
    """`rows` marks those of the whole table that `table` has."""

    table: Table
    rows: Mask

    @classmethod
    def of(cls, whole: Table, names: Collection[str | None], rows: Mask) -> "Excerpt":
        """An example is public, so it stays whole."""
        if whole.bundled:
            return cls(whole, np.ones(whole.row_count, bool))
        kept = tuple(name for name in whole.names if name in names)
        channels = whole.names[: whole.picture.shape[2]] if whole.picture is not None else ()
        table = Table(
            "Sample" if whole.name.startswith("Sample of ") else whole.name,  # of another file
            kept,
            tuple(_of_rows(whole.column(name), rows) for name in kept),
            range(1, int(rows.sum()) + 1),
            all_measurements=whole.all_measurements,
            picture=whole.picture if rows.all() and set(channels) <= set(kept) else None,
            truth=whole.truth if kept == whole.names else None,
            painted=whole.painted,
            nominal=tuple(name for name in whole.nominal if name in kept),
        )
        return cls(table, rows)

    def among(self, rows: RowSet | None) -> RowSet | None:
        return RowSet.of(rows.mask[self.rows]) if rows else None

    def source(self, old: Source) -> Source:
        """On the very points of the old one, so that its runs hold."""
        if old.table is self.table:
            return old
        spec, kept = old.spec, self.table.names
        spec = replace(
            spec,
            columns=old.dataset.columns,
            categories=tuple(old.dataset.categories),
            label_column=spec.label_column if spec.label_column in kept else NO_LABELS,
            excluded=(),
            left_out=RowSet.of(~old.used[self.rows]),
            missing_codes=tuple(c for c in spec.missing_codes or () if c[0] in (*kept, None)),
            transforms=tuple(pair for pair in spec.transforms if pair[0] in kept),
            ratings=tuple(pair for pair in spec.ratings if pair[0] in kept),
            unrelated=tuple(name for name in spec.unrelated if name in kept),
        )
        new = select(self.table, spec)
        same = new.dataset.categories == old.dataset.categories and np.array_equal(
            new.dataset.points.values, old.dataset.points.values, equal_nan=True
        )
        if not same:
            raise InputError(
                f"{self.table.name} reads differently without its unused rows. "
                "Delete those from the file, and make its scenes again."
            )
        return replace(new, dataset=replace(new.dataset, points=old.dataset.points))


def _of_rows(column: Column, rows: Mask) -> Column:
    """Without the texts that only other rows have."""
    part = column[rows]
    if part.codes is None:
        return part
    present = np.unique(part.codes[part.codes >= 0])
    codes = np.where(part.codes < 0, -1, np.searchsorted(present, part.codes))
    return replace(part, codes=codes.astype(np.int32), texts=part.texts[present])
