"""Tables from arrays and DataFrames in memory, whether a caller or a library made them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.column_names import placeholder
from ...core.errors import InputError
from ...core.limits import MAX_COLUMNS, MAX_ROWS, check_limit
from ...core.progress import checkpoint
from ..table import Column, Table, check_size, unique_names
from ..units import with_units_read
from .columns import array_column, series_column

_WIDEST = 20 * MAX_COLUMNS
_MOST_WIDE_SPARSE_CELLS = 20_000_000


def from_memory(data: Any) -> Table:
    """A DataFrame keeps its names and text columns; every column of an array is a measurement.

    The table has neither a path nor an original, which spares it all guesses about its rows.
    """
    if hasattr(data, "to_frame"):
        data = data.to_frame()
    if hasattr(data, "columns") and hasattr(data, "iloc"):
        return from_frame(data, "The data")
    try:
        array = np.asarray(data)
    except ValueError:
        raise InputError("The rows of the data differ in length.") from None
    if np.ma.isMaskedArray(data):
        array = np.ma.array(array, mask=np.ma.getmask(data))
    return replace(from_array(array, "The data"), all_measurements=array.dtype.names is None)


def with_column(table: Table, name: str, values: Any) -> Table:
    """With an array as its last column, under this name or one like it."""
    array = np.asarray(values)
    if array.shape != (table.row_count,):
        raise InputError(f"There must be one {name} for each of the {table.row_count:,} rows.")
    names, columns = unique_names([*table.names, name]), (*table.columns, array_column(array))
    return replace(table, names=names, columns=columns, original=None)


def from_frame(frame: Any, name: str) -> Table:
    names = [str(heading) for heading in frame.columns]
    numbered = names == [str(position) for position in range(len(names))]
    columns = (series_column(series) for _, series in frame.items())
    table = from_columns([""] * len(names) if numbered else names, columns, len(frame), name)
    return replace(table, all_measurements=numbered)


def is_image(shape: Sequence[int]) -> bool:
    """Height × width × colours or spectral bands."""
    return len(shape) == 3 and shape[2] <= MAX_COLUMNS


def from_array(array: NDArray[Any], name: str) -> Table:
    if array.dtype.names and array.ndim == 1:
        fields = array.dtype.names
        return from_columns(fields, (array_column(array[f]) for f in fields), len(array), name)
    if is_image(array.shape):
        height, width, bands = array.shape
        table = from_array(array.reshape(height * width, bands), name)
        note = f"Read as an image of {height} × {width} pixels: one row a pixel, line by line."
        return replace(table, notes=(note,), all_measurements=True)
    if array.ndim not in (1, 2):
        raise InputError(
            f"{name} must be a table with one row a point, or an image; its shape is {array.shape}."
        )
    if array.dtype.kind == "c":
        raise InputError("Only real numbers can be fitted, not complex ones.")
    if array.ndim == 1 or len(array) == 1:
        array = array.reshape(-1, 1)
    if array.shape[1] > _WIDEST:
        raise InputError(
            f"{name} has {array.shape[1]:,} columns and the limit is {MAX_COLUMNS}. "
            "If each column is a point, transpose it."
        )
    names = [placeholder(at) for at in range(array.shape[1])]
    return from_columns(names, map(array_column, array.T), len(array), name)


def from_columns(names: Sequence[str], columns: Iterable[Column], rows: int, name: str) -> Table:
    if not names or not rows:
        raise InputError(f"{name} is empty.")
    check_limit(rows, MAX_ROWS, "rows")
    made = []
    for column in columns:
        made.append(column)
        checkpoint(len(made) / len(names))
    return with_units_read(Table(name, unique_names(names), tuple(made), range(1, rows + 1)))


def check_shape(rows: int, columns: int) -> None:
    """For a file that states its shape: a packed one may be far larger than it looks."""
    check_limit(rows, MAX_ROWS, "rows")
    check_limit(columns, _WIDEST, "columns")
    check_size(8 * rows * columns, "unpacked, it")


def check_sparse_shape(rows: int, columns: int) -> None:
    """A small file would otherwise fill the memory with zeros, only to prove too wide to fit."""
    check_shape(rows, columns)
    if columns > MAX_COLUMNS and rows * columns > _MOST_WIDE_SPARSE_CELLS:
        raise InputError(
            f"it is a sparse table of {rows:,} rows and {columns:,} columns, and at most "
            f"{MAX_COLUMNS} columns can be fitted. Save it with fewer columns"
        )
