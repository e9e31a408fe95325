"""A model as MATLAB's .mat, under the names that VITERB gives its results."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ...core.errors import InputError
from ...engine.fit.algorithms import ALGORITHMS
from ...engine.model.schema import FILED, PARAMETERS
from ...engine.results.predictor import FACTS
from ...engine.results.result import Result
from ...tables.readers.matlab import load_mat, mat_variables
from .keys import NESTED, SYNONYMS, entries_of, nested_as_text, scalars

_KEYS = (
    *(array.name for array in PARAMETERS),
    *("columns", "log_likelihood", "history", *FILED, "covariance", "standardize", "data_file"),
    *("noise_prior", "noise_sides", "scale", "epsilon", "concentration", "total_weight"),
    *("weights_column", *(name for name in FACTS if name not in NESTED), "names", *NESTED),
    *("unrelated_columns", "separation", "alternatives"),
)
# The cell arrays, with the number of axes in a cell.
_CELLS = {array.name: len(array.axes) for array in PARAMETERS if array.axes}
_CELLS |= {"columns": 0, "names": 0, "unrelated_columns": 0}


def matlab_prefix(algorithm: str) -> str:
    """VITERB and its siblings name their results after themselves."""
    return f"{'viterb' if algorithm == 'viterbi' else algorithm}_result_"


def _cells(items: Any) -> np.ndarray:
    return np.fromiter(items, object)[None]


def write(result: Result, folder: Path, file: BinaryIO) -> None:
    from scipy.io import savemat

    entries, prefix = entries_of(result, folder), matlab_prefix(result.algorithm)
    if not result.transforms:
        del entries["transforms"]
    entries |= nested_as_text(entries) | {k: _cells(entries[k]) for k in _CELLS if k in entries}
    named = {prefix + key: entries[key] for key in _KEYS if key in entries}
    savemat(file, named | {"format_version": float(result.format_version)}, oned_as="row")


def read(path: Path) -> dict[str, Any]:
    names = list(mat_variables(path))
    models = [name for name in names if name == "means" or name.endswith("_result_means")]
    if models[1:]:
        raise InputError(f"it holds several models ({', '.join(models)}); save one on its own")
    prefix = models[0].removesuffix("means") if models else ""
    wanted = {prefix + key: key for key in (*_KEYS, *SYNONYMS) if key != "log_likelihood"}
    wanted["format_version"] = "format_version"
    loaded = load_mat(path, [name for name in wanted if name in names])
    entries = scalars({key: loaded[name] for name, key in wanted.items() if name in loaded})
    if algorithm := {matlab_prefix(key): key for key in ALGORITHMS}.get(prefix):
        entries["algorithm"] = algorithm
    for key, axes in _CELLS.items():
        if key in entries and entries[key].dtype == object:
            entries[key] = [cell if axes > 1 else cell.squeeze() for cell in entries[key].flat]
    if "categories" in entries and not len(entries.get("columns", ())):
        entries.pop("means", None)  # MATLAB has but one shape for nothing
    return entries


def is_model(path: Path) -> bool:
    names = list(mat_variables(path))
    return "format_version" in names and any("_result_means" in name for name in names)
