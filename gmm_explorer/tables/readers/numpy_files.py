"""NumPy's .npy and .npz files. Nothing is unpickled."""

import math
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InputError
from ...core.limits import MAX_ROWS, check_limit
from ..table import ReadOptions, Table
from .containers import check_unpacked_size, read_variable
from .matrices import check_sparse_shape, from_array

_SPARSE_INDEXES = {"indices", "row", "coords", "offsets"}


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
    return from_array(np.array(mapped), path.name)


def load_npz(path: Path, name: str) -> NDArray[Any]:
    with np.load(path, allow_pickle=False) as archive:
        return _refusing_objects(lambda: archive[name])


def npz_sizes(path: Path) -> dict[str, int]:
    check_unpacked_size(path)
    with zipfile.ZipFile(path) as archive:
        entries = [entry for entry in archive.infolist() if entry.filename.endswith(".npy")]
    return {entry.filename.removesuffix(".npy"): entry.file_size for entry in entries}


def _read_sparse(path: Path) -> Table:
    """SciPy saves one sparse matrix as several arrays."""
    from scipy import sparse

    rows, *rest = map(int, load_npz(path, "shape"))
    check_sparse_shape(rows, math.prod(rest))
    matrix = sparse.load_npz(path)
    if hasattr(matrix, "check_format"):
        matrix.check_format()  # compiled code trusts the indexes
        if (matrix.indptr[1:] < matrix.indptr[:-1]).any():  # unchecked where they end at 0
            raise InputError("it is damaged: the rows of its sparse matrix overlap")
    return from_array(matrix.toarray(), path.name)


def read_npz(path: Path, options: ReadOptions) -> Table:
    sizes = npz_sizes(path)
    if {"format", "shape", "data"} <= sizes.keys() and sizes.keys() & _SPARSE_INDEXES:
        return _read_sparse(path)
    with zipfile.ZipFile(path) as archive:
        for name in sizes:
            with archive.open(f"{name}.npy") as entry:
                if re.search(rb"'descr': '.[USO]", entry.read(128)):
                    sizes[name] = 0  # labels, however long, are not the data
    return read_variable(options, sizes, lambda name: from_array(load_npz(path, name), path.name))
