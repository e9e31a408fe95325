"""Parquet files."""

from dataclasses import replace
from pathlib import Path

from ..table import ReadOptions, Table, check_size
from .formats import optional_library
from .matrices import check_shape, from_frame


def read_parquet(path: Path, options: ReadOptions) -> Table:
    parquet = optional_library("pyarrow.parquet", "Parquet")
    with path.open("rb") as stream:
        file = parquet.ParquetFile(stream)
        facts = file.metadata
        check_shape(facts.num_rows, facts.num_columns)
        groups = map(facts.row_group, range(facts.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups), "unpacked, it")
        # As floats, whole numbers with gaps between them would lose digits.
        frame = file.read().to_pandas(integer_object_nulls=True)
    unnamed = frame.index.names == [None]
    if unnamed and frame.index.dtype.kind in "iu":  # only what is left of pandas' row numbers
        return from_frame(frame, path.name)
    table = from_frame(frame.reset_index(allow_duplicates=True), path.name)
    return replace(table, blank_first_name=True)
