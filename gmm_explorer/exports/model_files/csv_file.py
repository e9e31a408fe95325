"""A model as a table with one row a cluster."""

import csv
import json
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ...core.column_names import find_name
from ...core.errors import InputError
from ...engine.data.dataset import scale_names
from ...engine.data.transforms import KINDS, Transform
from ...engine.fit.algorithms import SOFT_EM, VITERBI
from ...engine.model.schema import FLAT_ORDER, Array
from ...engine.results.predictor import FACTS
from ...engine.results.result import Result
from ...tables.table import Column, ReadOptions, Table, unique_names
from ..writing import as_text, csv_bytes
from .keys import as_plain, entries_of

_FIRST_BYTES = b"cluster,prior,"
_PROBABILITY = "probability_"
_ARRAYS = [array for array in FLAT_ORDER if array.heading]
# Further columns, whose cells are JSON. A transform has a column of its own.
_OF_DATA = (*(name for name in FACTS if name != "transforms"), "unrelated_columns")
_OF_ALGORITHM = ("epsilon", "concentration", "total_weight", "standardize", "scale")
_JSON_CELLS = (*_OF_DATA, *_OF_ALGORITHM)
_TEXTS = ("algorithm", "name", *_JSON_CELLS)


def _headings(array: Array, columns: Sequence[str]) -> list[str]:
    return ["_".join((array.heading, *names)) for names in product(columns, repeat=len(array.axes))]


def write(result: Result, folder: Path, file: BinaryIO) -> None:
    transforms = FACTS["transforms"].read(result.transforms)
    names, extras = scale_names(result.columns, transforms), _extras(result, transforms)
    headings = [heading for array in _ARRAYS for heading in _headings(array, names)]
    numbers = np.hstack([getattr(result, a.name).reshape(len(result.priors), -1) for a in _ARRAYS])
    for column, facts in result.categories.items():
        headings += [f"{_PROBABILITY}{column}_{level}" for level in facts["levels"]]
        numbers = np.hstack([numbers, facts["probabilities"]])
    rows: list[list[Any]] = [["cluster", *headings, *extras]]
    rows += [[k, *row, *extras.values()] for k, row in enumerate(numbers.tolist(), 1)]
    if result.names:
        named = zip(rows, ["name", *map(as_text, result.names)], strict=True)
        rows = [[*row, name] for row, name in named]
    file.write(csv_bytes(rows))


def _extras(result: Result, transforms: Mapping[str, Transform]) -> dict[str, object]:
    """What predicting needs beside the parameters. A plain model needs nothing."""
    names = scale_names(result.columns, transforms)
    extras: dict[str, object] = {f"{t.kind}_of_{n}": t.cofactor for n, t in transforms.items()}
    extras |= {f"origin_of_{n}": t.origin for n, t in transforms.items() if t.origin}
    if result.noise_sides is not None:
        sides = zip(names, result.noise_sides.tolist(), strict=True)
        extras["noise_prior"] = result.noise_prior
        extras |= {f"noise_side_{name}": side for name, side in sides}
    entries, keys = entries_of(result, Path()), list(_OF_DATA)
    entries["categories"] = {
        c: {"levels": f["levels"]} for c, f in result.categories.items()
    } or None
    if result.algorithm not in (SOFT_EM.key, VITERBI.key):
        extras["algorithm"] = result.algorithm
        keys += _OF_ALGORITHM
    # A list takes one cell, so that the widest models stay within what release 1.0 reads.
    cells = {key: json.dumps(entries.get(key), default=as_plain) for key in keys}
    extras |= {key: cell for key, cell in cells.items() if cell not in ("null", "false", "[]")}
    if result.compensated is False:  # which differs from not knowing
        extras["compensated"] = "false"
    return {"format_version": result.format_version} | extras if extras else {}


def read(path: Path) -> dict[str, Any]:
    from ...tables.readers.text.parser import read_text_file

    table = _exported_table(path) or read_text_file(path, ReadOptions())
    if table.faults:
        row, fault = next(iter(table.faults.items()))
        raise InputError(f"line {table.lines[row]}: {fault}")
    columns = [name[5:] for name in table.names if name.lower().startswith("mean_")]
    shares = [
        c.numbers
        for n, c in zip(table.names, table.columns, strict=True)
        if n.startswith(_PROBABILITY)
    ]
    if not columns and not shares:
        raise InputError("it has no “means”: columns named mean_<column>, one row a cluster")
    entries: dict[str, Any] = {"columns": columns}
    if shares:
        entries["probabilities"] = np.column_stack(shares)
    for array in _ARRAYS:
        if positions := _positions(table, array, columns):
            numbers = np.column_stack([table.columns[at].numbers for at in positions])
            entries[array.name] = numbers.reshape(array.shape(len(numbers), column=len(columns)))
    if (named := find_name("name", table.names)) is not None:
        cells = map(table.columns[named].cell, range(table.row_count))
        entries["names"] = [cell[1:] if as_text(cell[1:]) == cell else cell for cell in cells]
    return entries | (_read_extras(table, columns) if "format_version" in table.names else {})


def _positions(table: Table, array: Array, columns: list[str]) -> list[int]:
    if not array.axes:
        return [] if (at := find_name(array.heading, table.names)) is None else [at]
    headings, exact = _headings(array, columns), {name: at for at, name in enumerate(table.names)}
    found = [at for name, at in exact.items() if name.lower().startswith(f"{array.heading}_")]
    if not found or len(set(headings)) < len(headings):  # a_b with c, and a with b_c, share one
        return found
    return [exact[name] if name in exact else table.position(name) for name in headings]


def _read_extras(table: Table, columns: list[str]) -> dict[str, Any]:
    """What every row repeats."""
    first = {name: float(c.numbers[0]) for name, c in zip(table.names, table.columns, strict=True)}
    parts = ((*name.partition("_of_")[::2], value) for name, value in first.items())
    transforms = {
        name: Transform(kind, value, first.get(f"origin_of_{name}", 0.0))
        for kind, name, value in parts
        if kind in KINDS
    }
    plain_names = {transform.label(name): name for name, transform in transforms.items()}
    own_names = [plain_names.get(name, name) for name in columns]
    extras: dict[str, Any] = {k: first[k] for k in ("format_version", "noise_prior") if k in first}
    extras |= {key: _json_cell(table, key) for key in _JSON_CELLS if key in first}
    if "algorithm" in first:
        extras["algorithm"] = table.column("algorithm").cell(0)
    if "noise_prior" in first:
        extras["noise_sides"] = [table.column(f"noise_side_{name}").numbers[0] for name in columns]
    return extras | {"transforms": transforms, "columns": own_names}


def _json_cell(table: Table, name: str) -> Any:
    cell = table.column(name).cell(0)
    try:
        return json.loads(cell.lower() if cell.isalpha() else cell)  # a spreadsheet writes TRUE
    except (ValueError, RecursionError):
        raise InputError(f"its column “{name}” does not hold valid JSON") from None


def _exported_table(path: Path) -> Table | None:
    """A CSV export as it was written. Its D² columns may be more than a table of data can have."""
    with path.open("rb") as file:
        if file.read(len(_FIRST_BYTES)) != _FIRST_BYTES:
            return None
    try:
        with path.open(encoding="utf-8", newline="") as text:
            names, *rows = filter(None, csv.reader(text))
        columns = [
            Column.of_texts(np.arange(len(rows)), cells)
            if name in _TEXTS
            else Column(np.array(cells, float))
            for name, *cells in zip(names, *rows, strict=True)
        ]
    except (ValueError, csv.Error):
        return None  # it was edited since
    if not rows:
        return None
    return Table(path.name, unique_names(names), tuple(columns), range(len(rows)))


def is_model(path: Path) -> bool:
    with path.open("rb") as file:
        first = file.readline(1_000_000)
    return first.startswith(_FIRST_BYTES) and (b"var_" in first or _PROBABILITY.encode() in first)
