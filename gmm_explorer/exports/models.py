"""A fitted model as JSON, CSV, .npz and .mat."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ..engine.errors import InputError
from ..engine.model.mixture import Mixture
from ..engine.result import Result, Score
from .writing import replacing

PARAMETERS = ("means", "vars", "priors")


def _plain(value: object) -> Any:
    if isinstance(value, Mixture):
        return {name: getattr(value, name) for name in PARAMETERS}
    if isinstance(value, Score):
        return asdict(value)
    if isinstance(value, np.ndarray):
        return value.tolist()
    raise TypeError(value)


def _entries(result: Result) -> dict[str, Any]:
    entries = {field.name: getattr(result, field.name) for field in fields(result)}
    return {name: value for name, value in entries.items() if value is not None}


def json_text(result: Result) -> str:
    """One key a line, which keeps the matrices readable."""
    lines = (
        f'  "{name}": {json.dumps(value, default=_plain, allow_nan=False)}'
        for name, value in _entries(result).items()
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


def _write_json(result: Result, file: BinaryIO) -> None:
    file.write(json_text(result).encode())


def _write_csv(result: Result, file: BinaryIO) -> None:
    means = [f"mean_{name}" for name in result.columns]
    rows: list[Sequence[object]] = [["cluster", "prior", *means, *var_headings(result.columns)]]
    for k, prior in enumerate(result.priors.tolist()):
        rows.append([k + 1, prior, *result.means[k].tolist(), *result.vars[k].ravel().tolist()])
    file.write(csv_bytes(rows))


def _write_npz(result: Result, file: BinaryIO) -> None:
    entries = _entries(result)
    entries.pop("selection", None)
    entries |= {f"start_{name}": part for name, part in _plain(entries.pop("start")).items()}
    np.savez(file, allow_pickle=False, **entries)


def _write_mat(result: Result, file: BinaryIO) -> None:
    from scipy.io import savemat

    def cells(items: Sequence[object] | np.ndarray) -> np.ndarray:
        row = np.empty((1, len(items)), object)
        for index, item in enumerate(items):
            row[0, index] = item
        return row

    variables = {
        "means": cells(result.means),
        "vars": cells(result.vars),
        "priors": result.priors,
        "columns": cells(result.columns),
        "log_likelihood": result.log_likelihood,
        "history": np.array(result.history),
    }
    named = {matlab_prefix(result.algorithm) + name: value for name, value in variables.items()}
    savemat(file, named | {"format_version": float(result.format_version)}, oned_as="row")


MODEL_FORMATS: dict[str, tuple[str, Callable[[Result, BinaryIO], None]]] = {
    ".json": ("JSON", _write_json),
    ".csv": ("CSV", _write_csv),
    ".npz": ("NumPy", _write_npz),
    ".mat": ("MATLAB", _write_mat),
}


def check_suffix(path: Path, suffixes: Sequence[str]) -> str:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: its name must end in {', '.join(suffixes)}.")
    return path.suffix.lower()


def write_model(result: Result, path: Path, protected: Path | None) -> None:
    _, write = MODEL_FORMATS[check_suffix(path, list(MODEL_FORMATS))]
    with replacing(path, protected) as file:
        write(result, file)
