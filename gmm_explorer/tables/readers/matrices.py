"""Tables from arrays: in memory, or in .npy, .npz and .mat files. Nothing is unpickled."""

import math
import re
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine.errors import MAX_COLUMNS, MAX_ROWS, InputError, check_limit, listing
from ...engine.names import placeholder
from ..cells import maybe_numbers, number_text, readings
from ..table import Column, ReadOptions, Table, check_size, part_note, pick_part, unique_names

_MATLAB_BYTES = {"double": 8, "single": 4, "logical": 1} | {
    f"{sign}int{bits}": bits // 8 for sign in ("", "u") for bits in (8, 16, 32, 64)
}
_WIDEST = 20 * MAX_COLUMNS


def from_memory(data: Any) -> Table:
    """A DataFrame keeps its names and text columns; every column of an array is a measurement."""
    if hasattr(data, "to_frame"):
        data = data.to_frame()
    if hasattr(data, "columns") and hasattr(data, "iloc"):
        names = [str(name) for name in data.columns]
        numbered = names == [str(position) for position in range(len(names))]
        arrays = [data.iloc[:, position].to_numpy() for position in range(len(names))]
        table = _from_columns([""] * len(names) if numbered else names, arrays, "The data")
        columns = tuple(
            _as_names(column) if kind == "category" else column
            for column, kind in zip(table.columns, data.dtypes, strict=True)
        )
        return replace(table, columns=columns, all_measurements=numbered)
    try:
        array = (
            np.ma.filled(data.astype(float), np.nan)
            if np.ma.isMaskedArray(data)
            else np.asarray(data)
        )
    except ValueError:
        raise InputError("The rows of the data differ in length.") from None
    return replace(_from_array(array, "The data"), all_measurements=array.dtype.names is None)


def _from_array(array: NDArray[Any], name: str) -> Table:
    if array.dtype.names and array.ndim == 1:
        return _from_columns(list(array.dtype.names), [array[f] for f in array.dtype.names], name)
    if array.ndim not in (1, 2):
        raise InputError(
            f"{name} must be a table with one row a point; its shape is {array.shape}."
        )
    if array.ndim == 1 or len(array) == 1:
        array = array.reshape(-1, 1)
    if array.shape[1] > _WIDEST:
        raise InputError(
            f"{name} has {array.shape[1]:,} columns and the limit is {MAX_COLUMNS}. "
            "If each column is a point, transpose it."
        )
    return _from_columns([placeholder(at) for at in range(array.shape[1])], list(array.T), name)


def _from_columns(names: list[str], arrays: list[NDArray[Any]], name: str) -> Table:
    if not arrays or not len(arrays[0]):
        raise InputError(f"{name} is empty.")
    check_limit(len(arrays[0]), MAX_ROWS, "rows")
    columns = tuple(_column(array) for array in arrays)
    return Table(name, unique_names(names), columns, range(1, len(arrays[0]) + 1))


def _column(array: NDArray[Any]) -> Column:
    if array.dtype.kind == "c" or array.ndim != 1:
        raise InputError("Only single, real numbers can be fitted, not complex or nested ones.")
    if array.dtype.kind in "fiu":
        return Column(array.astype(np.float64, copy=False))
    import pandas as pd

    cells = np.where(pd.isna(array), "", array.astype(str))
    codes, texts = pd.factorize(cells.astype(object))
    numbers = np.full(len(texts), np.nan)
    for index in maybe_numbers([text.strip() for text in texts]):
        if "," not in texts[index]:
            numbers[index] = readings(texts[index]).get(".", np.nan)
    return Column(numbers[codes], np.where((texts == "")[codes], -1, codes), texts)


def _as_names(column: Column) -> Column:
    """The column as text, even if it is written in numbers."""
    if column.codes is not None:
        return Column.of_texts(column.codes, column.texts.tolist())
    values, codes = np.unique(column.numbers, return_inverse=True)
    return Column.of_texts(codes, [number_text(value) for value in values.tolist()])


def check_unpacked_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        check_size(sum(entry.file_size for entry in archive.infolist()), "unpacked, it")


def _refusing_objects(load: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    try:
        return load()
    except ValueError as error:
        if "pickle" in str(error) or "objects" in str(error):
            raise InputError(
                "it holds pickled Python objects or is no NumPy file, and is not safe to load"
            ) from None
        raise


def read_npy(path: Path, options: ReadOptions) -> Table:
    # Mapping first checks the header against the file's length before anything is allocated.
    mapped = _refusing_objects(lambda: np.load(path, mmap_mode="r", allow_pickle=False))
    check_limit(len(mapped) if mapped.ndim else 0, MAX_ROWS, "rows")
    return _from_array(np.array(mapped), path.name)


def load_npz(path: Path, name: str) -> NDArray[Any]:
    with np.load(path, allow_pickle=False) as archive:
        return _refusing_objects(lambda: archive[name])


def npz_sizes(path: Path) -> dict[str, int]:
    check_unpacked_size(path)
    with zipfile.ZipFile(path) as archive:
        entries = [entry for entry in archive.infolist() if entry.filename.endswith(".npy")]
    return {entry.filename.removesuffix(".npy"): entry.file_size for entry in entries}


def read_npz(path: Path, options: ReadOptions) -> Table:
    sizes = npz_sizes(path)
    with zipfile.ZipFile(path) as archive:
        for name in sizes:
            with archive.open(f"{name}.npy") as entry:
                if re.search(rb"'descr': '.[USO]", entry.read(128)):
                    sizes[name] = 0  # labels, however long, are not the data
    return _read_variable(path, options, sizes, lambda name: load_npz(path, name))


def mat_variables(path: Path) -> list[tuple[str, tuple[int, ...], str]]:
    from scipy.io import whosmat

    try:
        variables: list[tuple[str, tuple[int, ...], str]] = whosmat(path, appendmat=False)
    except NotImplementedError:
        raise InputError("it is a version 7.3 MAT-file; save it in MATLAB with -v7") from None
    except ValueError as error:
        if "Unknown mat file type" not in str(error):
            raise
        raise InputError("it is no binary MAT-file; save it with -v7, or name text .txt") from None
    size = sum(math.prod(shape) * _MATLAB_BYTES.get(kind, 8) for _, shape, kind in variables)
    check_size(size, "unpacked, it")
    return variables


def read_mat(path: Path, options: ReadOptions) -> Table:
    from scipy.io import loadmat

    variables = mat_variables(path)
    sizes = {
        name: math.prod(shape)
        for name, shape, kind in variables
        if kind in _MATLAB_BYTES and len(shape) == 2
    }
    table = _read_variable(
        path,
        options,
        sizes,
        lambda name: loadmat(path, appendmat=False, variable_names=[name])[name],
    )
    if nested := [name for name, _, kind in variables if kind in ("struct", "cell")]:
        note = f"Structs and cell arrays are not read: {listing(nested)}."
        return replace(table, notes=(*table.notes, note))
    return table


def _read_variable(
    path: Path, options: ReadOptions, sizes: dict[str, int], load: Callable[[str], NDArray[Any]]
) -> Table:
    if not sizes:
        raise InputError("it holds no matrix of numbers")
    names = tuple(sizes)
    if options.table is None:
        chosen = max(names, key=sizes.__getitem__)
        notes = part_note(chosen, names, "variable")
    else:
        chosen, notes = pick_part(options.table, names, "it", "variable"), ()
    return replace(_from_array(load(chosen), path.name), parts=names, part=chosen, notes=notes)
