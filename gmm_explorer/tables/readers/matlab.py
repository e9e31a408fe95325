"""MAT-files of every version: a matrix, an image or a table among their variables."""

import math
import warnings
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.wording import listing
from ..table import ReadOptions, Table, check_size
from .containers import read_variable
from .mat_formats import Variables, hdf5_variables, level5_variables, load_hdf5
from .matrices import from_array, from_frame, is_image

_BYTES = {"double": 8, "single": 4, "logical": 1} | {
    f"{sign}int{bits}": bits // 8 for sign in ("", "u") for bits in (8, 16, 32, 64)
}
_HDF5 = 2  # the major version of -v7.3
_TABLES = ("table", "timetable")
_TABLE_SIZE = 100  # a table's is not listed; this ranks it above settings and below most data


def read_mat(path: Path, options: ReadOptions) -> Table:
    variables = mat_variables(path)
    table_size = _TABLE_SIZE if find_spec("matio") else 1  # so that a matrix beside it opens
    sizes = {
        name: table_size if kind in _TABLES else math.prod(shape)
        for name, (shape, kind) in variables.items()
        if kind in _TABLES or (kind in _BYTES and (len(shape) == 2 or is_image(shape)))
    }
    unread = listing(
        f"{name} ({kind})"
        for name, (_, kind) in variables.items()
        if name not in sizes and kind != "char"
    )
    if unread and not sizes:
        raise InputError(f"it holds no matrix of real numbers and no table, only {unread}")

    def read(name: str) -> Table:
        if variables[name][1] in _TABLES:
            return from_frame(_load_table(path, name), path.name)
        return from_array(load_mat(path, [name])[name], path.name)

    table = read_variable(options, sizes, read)
    notes = (f"Only matrices and tables are read, not {unread}.",) if unread else ()
    return replace(table, notes=table.notes + notes)


def mat_variables(path: Path) -> Variables:
    from scipy.io import whosmat

    if version := _major_version(path):
        variables = hdf5_variables(path) if version == _HDF5 else level5_variables(path)
    else:
        variables = {name: (shape, kind) for name, shape, kind in whosmat(path, appendmat=False)}
    size = sum(math.prod(shape) * _BYTES.get(kind, 8) for shape, kind in variables.values())
    check_size(size, "unpacked, it")
    return variables


def load_mat(path: Path, names: list[str]) -> dict[str, Any]:
    """Matrices, characters and cell arrays."""
    from scipy.io import loadmat

    if _major_version(path) == _HDF5:
        return load_hdf5(path, names)
    with warnings.catch_warnings(action="ignore"):
        return dict(loadmat(path, appendmat=False, variable_names=names))


def _load_table(path: Path, name: str) -> Any:
    import pandas as pd

    try:
        # Its import switches this option on for the whole process.
        with pd.option_context("future.infer_string", False):
            import matio
    except ImportError:
        raise InputError(
            f"the MATLAB table “{name}” needs the library mat-io. Install it with “python -m pip "
            "install mat-io”, which may need a C compiler, or save the table with writetable"
        ) from None
    with warnings.catch_warnings(action="ignore"):
        return matio.load_from_mat(path, variable_names=[name])[name]


def _major_version(path: Path) -> int:
    from scipy.io.matlab import matfile_version

    try:
        return int(matfile_version(path, appendmat=False)[0])
    except (ValueError, IndexError):
        raise InputError("it is no binary MAT-file; save it with -v7, or name text .txt") from None
