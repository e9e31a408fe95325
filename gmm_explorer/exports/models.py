"""A fitted model as JSON, CSV, .npz and .mat."""

import csv
import io
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ..core.errors import InputError
from ..engine.data.dataset import scale_names
from ..engine.data.transforms import Transform
from ..engine.fit.algorithms import SOFT_EM, VITERBI
from ..engine.model.mixture import Mixture
from ..engine.results.result import Result
from ..engine.select.criteria import NotFitted, Score
from .writing import as_text, relative, replacing

PARAMETERS = ("means", "vars", "priors")
MAT_EXTRAS = (
    "regularized",
    "covariance",
    "standardize",
    "data_file",
    "noise_prior",
    "noise_sides",
    "scale",
    "epsilon",
    "concentration",
    "total_weight",
    "weights_column",
    "input_columns",
)
AS_JSON = ("read_options", "transforms", "missing_codes", "sqrt_steps")  # in .npz and .mat
# Further columns of a .csv, whose cells are JSON.
CSV_OF_DATA = ("input_columns", "missing_codes", "sqrt_steps")
CSV_OF_ALGORITHM = ("epsilon", "concentration", "total_weight", "standardize", "scale")


def as_plain(value: object) -> Any:
    if isinstance(value, Mixture):
        parts = {"means": value.means, "vars": value.vars, "priors": value.shares}
        noise = value.noise and {"noise_prior": value.noise.prior, "noise_sides": value.noise.sides}
        return parts | (noise or {})
    if isinstance(value, Score | NotFitted):
        return asdict(value)
    if isinstance(value, np.ndarray):
        return value.tolist()
    raise TypeError(value)


def _entries(result: Result, folder: Path) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for name, value in ((field.name, getattr(result, field.name)) for field in fields(Result)):
        entries |= result.config.plain() if name == "config" else {name: value}
    if result.data_file and Path(result.data_file).is_absolute():
        entries["data_file"] = relative(result.data_file, folder)
    return {name: value for name, value in entries.items() if value is not None}


def json_text(result: Result, folder: Path = Path()) -> str:
    """One key a line, which keeps the matrices readable. The text is for a file in `folder`."""
    lines = (
        f'  "{name}": {json.dumps(value, default=as_plain, allow_nan=False)}'
        for name, value in _entries(result, folder).items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def csv_bytes(rows: Sequence[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def var_headings(columns: Sequence[str]) -> list[str]:
    return [f"var_{row}_{column}" for row in columns for column in columns]


def matlab_prefix(algorithm: str) -> str:
    """VITERB and its siblings name their results after themselves."""
    return f"{'viterb' if algorithm == 'viterbi' else algorithm}_result_"


def _write_json(result: Result, folder: Path, file: BinaryIO) -> None:
    file.write(json_text(result, folder).encode())


def _csv_extras(result: Result, transforms: Mapping[str, Transform]) -> dict[str, object]:
    """What predicting needs beside the parameters. A plain model needs nothing."""
    names = scale_names(result.columns, transforms)
    extras: dict[str, object] = {f"{t.kind}_of_{n}": t.cofactor for n, t in transforms.items()}
    if result.noise_sides is not None:
        sides = zip(names, result.noise_sides.tolist(), strict=True)
        extras["noise_prior"] = result.noise_prior
        extras |= {f"noise_side_{name}": side for name, side in sides}
    entries, keys = _entries(result, Path()), list(CSV_OF_DATA)
    if result.algorithm not in (SOFT_EM.key, VITERBI.key):
        extras["algorithm"] = result.algorithm
        keys += CSV_OF_ALGORITHM
    # A list takes one cell, so that the widest models stay within what release 1.0 reads.
    cells = {key: json.dumps(entries.get(key), default=as_plain) for key in keys}
    extras |= {key: cell for key, cell in cells.items() if cell not in ("null", "false", "[]")}
    return {"format_version": result.format_version} | extras if extras else {}


def _write_csv(result: Result, folder: Path, file: BinaryIO) -> None:
    transforms = {name: Transform.parse(text) for name, text in result.transforms.items()}
    names, extras = scale_names(result.columns, transforms), _csv_extras(result, transforms)
    means = [f"mean_{name}" for name in names]
    rows: list[Sequence[object]] = [["cluster", "prior", *means, *var_headings(names), *extras]]
    for k, prior in enumerate(result.priors.tolist()):
        rows.append(
            [
                k + 1,
                prior,
                *result.means[k].tolist(),
                *result.vars[k].ravel().tolist(),
                *extras.values(),
            ]
        )
    if result.names:
        named = zip(rows, ["name", *map(as_text, result.names)], strict=True)
        rows = [[*row, name] for row, name in named]
    file.write(csv_bytes(rows))


def check_options(options: Mapping[str, object], suffix: str) -> None:
    for name, value in options.items():
        if suffix == ".npz" and isinstance(value, int) and value >= 2**64:
            raise InputError(
                f"An .npz file cannot hold a {name} as large as {value}. "
                "Choose one below 2^64, or save the model as .json."
            )


def _write_npz(result: Result, folder: Path, file: BinaryIO) -> None:
    check_options(result.config.plain(), ".npz")
    entries = _entries(result, folder)
    entries.pop("selection", None)
    entries.pop("not_fitted", None)
    entries |= {key: json.dumps(entries[key]) for key in AS_JSON if key in entries}
    entries |= {f"start_{name}": part for name, part in as_plain(entries.pop("start")).items()}
    np.savez(file, allow_pickle=False, **entries)


def _write_mat(result: Result, folder: Path, file: BinaryIO) -> None:
    from scipy.io import savemat

    def cells(items: Sequence[object] | np.ndarray) -> np.ndarray:
        row = np.empty((1, len(items)), object)
        for index, item in enumerate(items):
            row[0, index] = item
        return row

    variables: dict[str, Any] = {
        "means": cells(result.means),
        "vars": cells(result.vars),
        "priors": result.priors,
        "columns": cells(result.columns),
        "log_likelihood": result.log_likelihood,
        "history": np.array(result.history),
    }
    entries = _entries(result, folder)
    variables |= {key: entries[key] for key in MAT_EXTRAS if key in entries}
    if result.names:
        variables["names"] = cells(result.names)
    if not result.transforms:
        del entries["transforms"]
    variables |= {key: json.dumps(entries[key]) for key in AS_JSON if key in entries}
    named = {matlab_prefix(result.algorithm) + name: value for name, value in variables.items()}
    savemat(file, named | {"format_version": float(result.format_version)}, oned_as="row")


MODEL_FORMATS: dict[str, tuple[str, Callable[[Result, Path, BinaryIO], None]]] = {
    ".json": ("JSON", _write_json),
    ".csv": ("CSV", _write_csv),
    ".npz": ("NumPy", _write_npz),
    ".mat": ("MATLAB", _write_mat),
}


def check_suffix(path: Path, suffixes: Sequence[str]) -> str:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: its name must end in {', '.join(suffixes)}.")
    return path.suffix.lower()


def write_model(result: Result, path: Path, protected: Collection[Path] = ()) -> None:
    _, write = MODEL_FORMATS[check_suffix(path, list(MODEL_FORMATS))]
    with replacing(path, protected) as file:
        write(result, path.resolve().parent, file)
