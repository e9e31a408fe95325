"""Reading any model export, or a hand-written file like one, as a start."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.config import FitConfig
from ..engine.errors import InputError
from ..engine.given import GivenStart
from ..engine.model.mixture import checked_means
from ..engine.names import find_name, tidy
from ..engine.result import FORMAT_VERSION
from ..tables.readers.formats import check_file, reading
from ..tables.readers.matrices import load_npz, mat_variables, npz_sizes
from ..tables.readers.text.parser import read_text_file
from ..tables.table import ReadOptions, Table
from .models import PARAMETERS, var_headings

_SYNONYMS = {"covariances": "vars", "weights": "priors"}  # as scikit-learn calls them
_KEYS = (*PARAMETERS, *_SYNONYMS, "columns", "format_version")
_REPLAY_KEYS = ("algorithm", "covariance", "standardize", "seed", "tol", "max_iter")


@dataclass(frozen=True)
class Replay:
    """The run that led to a saved model."""

    config: FitConfig
    iterations: int
    rows_used: int
    criterion: float


@dataclass(frozen=True)
class SavedModel:
    start: GivenStart
    replay: Replay | None


def read_model(path: Path) -> SavedModel:
    with reading(str(path)):
        check_file(path)
        entries = _READERS.get(path.suffix.lower(), _table_entries)(path)
        entries = {_SYNONYMS[key]: entries[key] for key in _SYNONYMS.keys() & entries} | entries
        version = np.asarray(entries.get("format_version", FORMAT_VERSION)).item()
        if not isinstance(version, int | float) or version > FORMAT_VERSION:
            raise InputError(
                f"its format_version is {version}, but this GMM Explorer reads up to "
                f"{FORMAT_VERSION}; a newer release is needed"
            )
        if entries.get("means") is None:
            raise InputError("it has no “means”")
        checked_means(entries["means"])
        names = entries.get("columns")
        columns = None if names is None else tuple(tidy(str(name)) for name in names)
        start = _start(entries, columns, path.name)
        return SavedModel(start, _replay(entries, columns, path.name))


def _start(entries: dict[str, Any], columns: tuple[str, ...] | None, title: str) -> GivenStart:
    return GivenStart(entries["means"], entries.get("vars"), entries.get("priors"), columns, title)


def _replay(entries: dict[str, Any], columns: tuple[str, ...] | None, name: str) -> Replay | None:
    if not {"start", "iterations", "rows_used", "history", *_REPLAY_KEYS} <= entries.keys():
        return None
    start = _start(entries["start"], columns, f"Start of {name}")
    config = FitConfig(init=start, **{key: entries[key] for key in _REPLAY_KEYS})
    return Replay(
        config, int(entries["iterations"]), int(entries["rows_used"]), entries["history"][-1]
    )


def _json_entries(path: Path) -> dict[str, Any]:
    try:
        entries = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"it is not valid JSON ({error})") from None
    return (
        {key.lower(): value for key, value in entries.items()} if isinstance(entries, dict) else {}
    )


def _npz_entries(path: Path) -> dict[str, Any]:
    return {name: load_npz(path, name) for name in npz_sizes(path) if name in _KEYS}


def _mat_entries(path: Path) -> dict[str, Any]:
    from scipy.io import loadmat

    names = [name for name, _, _ in mat_variables(path)]
    models = [name for name in names if name == "means" or name.endswith("_result_means")]
    if models[1:]:
        raise InputError(f"it holds several models ({', '.join(models)}); save one on its own")
    prefix = models[0].removesuffix("means") if models else ""
    wanted = {prefix + key: key for key in _KEYS} | {"format_version": "format_version"}
    loaded = loadmat(path, appendmat=False, variable_names=list(wanted))
    entries = {key: loaded[name] for name, key in wanted.items() if name in loaded}
    for key in ("means", "vars", "columns"):
        if key in entries and entries[key].dtype == object:  # a cell array, one cell a cluster
            entries[key] = [cell if key == "vars" else cell.squeeze() for cell in entries[key].flat]
    return entries


def _table_entries(path: Path) -> dict[str, Any]:
    table = read_text_file(path, ReadOptions())
    if table.faults:
        row, fault = next(iter(table.faults.items()))
        raise InputError(f"line {table.lines[row]}: {fault}")
    columns = [name[5:] for name in table.names if name.lower().startswith("mean_")]
    if not columns:
        raise InputError("it has no “means”: columns named mean_<column>, one row a cluster")
    means = _matrix(table, [table.position(f"mean_{name}") for name in columns])
    entries = {"columns": columns, "means": means}
    if (prior := find_name("prior", table.names)) is not None:
        entries["priors"] = _matrix(table, [prior])
    positions = [at for at, name in enumerate(table.names) if name.lower().startswith("var_")]
    if positions:
        headings = var_headings(columns)
        if len(set(headings)) == len(headings):  # a_b with c, and a with b_c, share a heading
            positions = [table.position(heading) for heading in headings]
        entries["vars"] = _matrix(table, positions).reshape(-1, len(columns), len(columns))
    return entries


def _matrix(table: Table, positions: list[int]) -> np.ndarray:
    return np.column_stack([table.columns[position].numbers for position in positions])


_READERS: dict[str, Callable[[Path], dict[str, Any]]] = {
    ".json": _json_entries,
    ".npz": _npz_entries,
    ".mat": _mat_entries,
}
