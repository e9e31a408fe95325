"""Reading a model from a table with one row a cluster."""

import csv
import json
from pathlib import Path
from typing import Any

import numpy as np

from ..core.column_names import find_name
from ..core.errors import InputError
from ..engine.data.transforms import KINDS, Transform
from ..tables.table import Column, ReadOptions, Table, unique_names
from .models import CSV_OF_ALGORITHM, CSV_OF_DATA, var_headings
from .writing import as_text

EXPORTED_CSV = b"cluster,prior,"
_JSON_CELLS = (*CSV_OF_DATA, *CSV_OF_ALGORITHM)
_CSV_TEXTS = ("algorithm", "name", *_JSON_CELLS)


def _exported_table(path: Path) -> Table | None:
    """A CSV export as it was written. Its D² columns may be more than a table of data can have."""
    with path.open("rb") as file:
        if file.read(len(EXPORTED_CSV)) != EXPORTED_CSV:
            return None
    try:
        with path.open(encoding="utf-8", newline="") as text:
            names, *rows = filter(None, csv.reader(text))
        columns = [
            Column.of_texts(np.arange(len(rows)), cells)
            if name in _CSV_TEXTS
            else Column(np.array(cells, float))
            for name, *cells in zip(names, *rows, strict=True)
        ]
    except (ValueError, csv.Error):
        return None  # it was edited since
    if not rows:
        return None
    return Table(path.name, unique_names(names), tuple(columns), range(len(rows)))


def table_entries(path: Path) -> dict[str, Any]:
    from ..tables.readers.text.parser import read_text_file

    table = _exported_table(path) or read_text_file(path, ReadOptions())
    if table.faults:
        row, fault = next(iter(table.faults.items()))
        raise InputError(f"line {table.lines[row]}: {fault}")
    columns = [name[5:] for name in table.names if name.lower().startswith("mean_")]
    if not columns:
        raise InputError("it has no “means”: columns named mean_<column>, one row a cluster")
    means = _matrix(table, [table.position(f"mean_{name}") for name in columns])
    entries: dict[str, Any] = {"columns": columns, "means": means}
    if (prior := find_name("prior", table.names)) is not None:
        entries["priors"] = _matrix(table, [prior])
    if (named := find_name("name", table.names)) is not None:
        cells = map(table.columns[named].cell, range(table.row_count))
        entries["names"] = [cell[1:] if as_text(cell[1:]) == cell else cell for cell in cells]
    positions = [at for at, name in enumerate(table.names) if name.lower().startswith("var_")]
    if positions:
        headings = var_headings(columns)
        if len(set(headings)) == len(headings):  # a_b with c, and a with b_c, share a heading
            exact = {name: at for at, name in enumerate(table.names)}
            positions = [exact[h] if h in exact else table.position(h) for h in headings]
        entries["vars"] = _matrix(table, positions).reshape(-1, len(columns), len(columns))
    return entries | (_csv_extras(table, columns) if "format_version" in table.names else {})


def _csv_extras(table: Table, columns: list[str]) -> dict[str, Any]:
    """What every row repeats."""
    first = {name: float(c.numbers[0]) for name, c in zip(table.names, table.columns, strict=True)}
    parts = ((*name.partition("_of_")[::2], value) for name, value in first.items())
    transforms = {name: Transform(kind, value) for kind, name, value in parts if kind in KINDS}
    plain_names = {transform.label(name): name for name, transform in transforms.items()}
    own_names = [plain_names.get(name, name) for name in columns]
    extras: dict[str, Any] = {k: first[k] for k in ("format_version", "noise_prior") if k in first}
    # A spreadsheet turns true into TRUE.
    cells = {key: table.column(key).cell(0) for key in _JSON_CELLS if key in first}
    extras |= {key: json.loads(c.lower() if c.isalpha() else c) for key, c in cells.items()}
    if "algorithm" in first:
        extras["algorithm"] = table.column("algorithm").cell(0)
    if "noise_prior" in first:
        extras["noise_sides"] = [table.column(f"noise_side_{name}").numbers[0] for name in columns]
    return extras | {"transforms": transforms, "columns": own_names}


def _matrix(table: Table, positions: list[int]) -> np.ndarray:
    return np.column_stack([table.columns[position].numbers for position in positions])
