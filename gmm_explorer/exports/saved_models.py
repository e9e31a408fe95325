"""Reading any model export, or a hand-written file like one, as a start."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import as_floats
from ..core.column_names import tidy
from ..core.errors import InputError
from ..core.limits import MAX_COLUMNS, check_limit
from ..engine.data.dataset import MissingCodes
from ..engine.data.transforms import Transform
from ..engine.fit.algorithms import ALGORITHMS
from ..engine.model.cluster_names import ClusterNames
from ..engine.model.mixture import Noise, checked_means, full_vars
from ..engine.results.result import FORMAT_VERSION, Result
from ..engine.run.config import FitConfig
from ..engine.run.given_start import GivenStart
from ..tables.readers.formats import check_file, reading
from ..tables.readers.matlab import load_mat, mat_variables
from ..tables.readers.numpy_files import load_npz, npz_sizes
from ..tables.table import ReadOptions
from .model_tables import EXPORTED_CSV, table_entries
from .models import AS_JSON, MAT_EXTRAS, PARAMETERS, matlab_prefix

# As scikit-learn calls them.
_ARRAYS = {"covariances": "vars", "weights": "priors"}
_ARRAYS |= {"means_": "means", "covariances_": "vars", "weights_": "priors"}
_SYNONYMS = _ARRAYS | {"covariance_type": "covariance"}
_NOT_SCALARS = (
    *PARAMETERS,
    *_ARRAYS,
    "columns",
    "names",
    "regularized",
    "history",
    "warnings",
    "notes",
    "noise_sides",
    "scale",
)
_START = (*PARAMETERS, "noise_prior", "noise_sides")
_MAT_KEYS = (*PARAMETERS, *_SYNONYMS, *MAT_EXTRAS, "columns", "names", *AS_JSON)


@dataclass(frozen=True)
class Replay:
    """The run that led to a saved model."""

    config: FitConfig
    iterations: int
    rows_used: int
    criterion: float


@dataclass(frozen=True)
class SavedModel:
    """`options` are those of its `FitConfig` that the file holds."""

    path: Path
    start: GivenStart
    options: dict[str, Any]
    replay: Replay | None
    data_file: str | None
    read_options: ReadOptions
    label_column: str | None
    transforms: dict[str, Transform]
    weights_column: str | None
    scale: Any
    naming: ClusterNames
    total_weight: float
    missing_codes: MissingCodes | None  # None if the file does not say
    input_columns: int | None
    sqrt_steps: dict[str, float]


def is_model_file(path: Path) -> bool:
    """Whether this is one of our model exports, though its suffix may be a table's."""
    suffix = path.suffix.lower()
    try:
        with reading(path.name):
            check_file(path)
            if suffix == ".npz":
                return {"format_version", "means"} <= npz_sizes(path).keys()
            if suffix == ".mat":
                names = list(mat_variables(path))
                return "format_version" in names and any("_result_means" in n for n in names)
            with path.open("rb") as file:
                first = file.readline(1_000_000)
            return suffix == ".json" or (first.startswith(EXPORTED_CSV) and b"var_" in first)
    except InputError:
        return False  # reading it as a table will give the cause


def read_model(path: Path) -> SavedModel:
    with reading(str(path)):
        check_file(path)
        entries = _READERS.get(path.suffix.lower(), table_entries)(path)
        entries = {_SYNONYMS[key]: entries[key] for key in _SYNONYMS.keys() & entries} | entries
        version = np.asarray(entries.get("format_version", FORMAT_VERSION)).item()
        if not isinstance(version, int | float) or version > FORMAT_VERSION:
            raise InputError(
                f"its format_version is {version}, but this GMM Explorer reads up to "
                f"{FORMAT_VERSION}; a newer release is needed"
            )
        if entries.get("means") is None:
            raise InputError("it has no “means”")
        clusters, dimensions = checked_means(entries["means"]).shape
        check_limit(dimensions, MAX_COLUMNS, "columns")
        names = entries.get("columns")
        columns = None if names is None else tuple(tidy(str(name)) for name in names)
        options = FitConfig.among(entries)
        model = FitConfig(**options).covariance
        if model in ("tied", "diag") and entries.get("vars") is not None:
            # Their shapes are the same when K equals D.
            vars = as_floats(entries["vars"], "vars")
            entries["vars"] = full_vars(vars, clusters, dimensions, model)
        reading_options, transforms = (
            _mapping(entries.get(k)) for k in ("read_options", "transforms")
        )
        return SavedModel(
            path,
            _start(entries, columns, path.name),
            options,
            _replay(entries, columns, path.name),
            str(entries["data_file"]) if "data_file" in entries else None,
            ReadOptions(**reading_options),
            entries.get("label_column"),
            {tidy(name): Transform.parse(text) for name, text in transforms.items()},
            entries.get("weights_column"),
            entries.get("scale"),
            _naming(entries.get("names"), clusters),
            float(entries.get("total_weight", 0)),
            _codes(entries.get("missing_codes")),
            int(entries.get("input_columns") or 0) or None,
            _steps(entries.get("sqrt_steps")),
        )


def _naming(names: Any, clusters: int) -> ClusterNames:
    """Another program's file may mean something else by “names”."""
    naming = ClusterNames()
    if isinstance(names, list | np.ndarray) and len(names) == clusters:
        for k, name in enumerate(names):
            naming = naming.named(k, "".join(map(str, np.ravel(name))))
    return naming


def _mapping(entry: Any) -> dict[str, Any]:
    """NumPy's and MATLAB's files hold one as JSON."""
    return dict(json.loads(entry) if isinstance(entry, str) else entry or {})


def _codes(entry: Any) -> MissingCodes | None:
    pairs = json.loads(entry) if isinstance(entry, str) else entry
    if pairs is None:
        return None
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise InputError("its “missing_codes” must be pairs of a column and a number")
    return tuple((None if name is None else tidy(str(name)), float(code)) for name, code in pairs)


def _steps(entry: Any) -> dict[str, float]:
    steps = {tidy(name): float(step) for name, step in _mapping(entry).items()}
    if not all(0 < step < np.inf for step in steps.values()):
        raise InputError("its “sqrt_steps” must be above 0")
    return steps


def _start(entries: dict[str, Any], columns: tuple[str, ...] | None, title: str) -> GivenStart:
    vars, priors, noise = entries.get("vars"), entries.get("priors"), None
    if entries.get("noise_sides") is not None:
        size = checked_means(entries["means"]).shape[1]
        noise = Noise.checked(entries.get("noise_prior", 0), entries["noise_sides"], size)
        with np.errstate(over="ignore"):
            priors = None if priors is None else as_floats(priors, "priors") / (1 - noise.prior)
    return GivenStart(
        entries["means"], vars, priors, columns, title, entries.get("regularized"), noise
    )


def _replay(entries: dict[str, Any], columns: tuple[str, ...] | None, name: str) -> Replay | None:
    if not {"start", "iterations", "rows_used", "history", "algorithm"} <= entries.keys():
        return None
    start = _start(entries["start"], columns, f"Start of {name}")
    config = FitConfig(**FitConfig.among(entries | {"init": start}))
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
    names = list(npz_sizes(path))
    known = {
        *_NOT_SCALARS,
        *_SYNONYMS,
        *vars(FitConfig()),
        *(field.name for field in fields(Result)),
    }
    entries = _scalars({name: load_npz(path, name) for name in names if name in known})
    if "start_means" in names:
        entries["start"] = {
            part: load_npz(path, f"start_{part}") for part in _START if f"start_{part}" in names
        }
    return entries


def _scalars(entries: dict[str, Any]) -> dict[str, Any]:
    """NumPy and MATLAB store a single number or word as an array."""
    return {key: v if key in _NOT_SCALARS else v.item() for key, v in entries.items()}


def _mat_entries(path: Path) -> dict[str, Any]:
    names = list(mat_variables(path))
    models = [name for name in names if name == "means" or name.endswith("_result_means")]
    if models[1:]:
        raise InputError(f"it holds several models ({', '.join(models)}); save one on its own")
    prefix = models[0].removesuffix("means") if models else ""
    wanted = {prefix + key: key for key in _MAT_KEYS} | {"format_version": "format_version"}
    loaded = load_mat(path, [name for name in wanted if name in names])
    entries = _scalars({key: loaded[name] for name, key in wanted.items() if name in loaded})
    if algorithm := {matlab_prefix(key): key for key in ALGORITHMS}.get(prefix):
        entries["algorithm"] = algorithm
    for key in ("means", "vars", "columns", "names"):
        if key in entries and entries[key].dtype == object:  # a cell array, one cell a cluster
            entries[key] = [cell if key == "vars" else cell.squeeze() for cell in entries[key].flat]
    return entries


_READERS: dict[str, Callable[[Path], dict[str, Any]]] = {
    ".json": _json_entries,
    ".npz": _npz_entries,
    ".mat": _mat_entries,
}
