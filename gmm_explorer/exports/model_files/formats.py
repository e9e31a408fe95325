"""The formats of a model file, by suffix."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ...core.errors import InputError
from ...engine.results.result import Result
from ...tables.readers.formats import check_file, reading
from ..writing import check_suffix, replacing
from . import csv_file, json_file, mat_file, npz_file


class Format(NamedTuple):
    """`write` is told the file's folder. `is_model` tells our exports from tables of data."""

    title: str
    write: Callable[[Result, Path, BinaryIO], None]
    read: Callable[[Path], dict[str, Any]]
    is_model: Callable[[Path], bool]


MODEL_FORMATS = {
    ".json": Format("JSON", json_file.write, json_file.read, lambda _: True),
    ".csv": Format("CSV", csv_file.write, csv_file.read, csv_file.is_model),
    ".npz": Format("NumPy", npz_file.write, npz_file.read, npz_file.is_model),
    ".mat": Format("MATLAB", mat_file.write, mat_file.read, mat_file.is_model),
}


def format_of(path: Path) -> Format:
    return MODEL_FORMATS.get(path.suffix.lower(), MODEL_FORMATS[".csv"])


def write_model(result: Result, path: Path, protected: Collection[Path] = ()) -> None:
    check_suffix(path, list(MODEL_FORMATS))
    with replacing(path, protected) as file:
        format_of(path).write(result, path.resolve().parent, file)


def is_model_file(path: Path) -> bool:
    try:
        with reading(path.name):
            check_file(path)
            return format_of(path).is_model(path)
    except InputError:
        return False  # reading it as a table will give the cause
