"""What the user asked for, from the command line or from Python, turned into data and settings."""

import csv
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .engine.config import FitConfig
from .engine.errors import MAX_CLUSTERS, InputError, check_limit
from .engine.given import GivenStart
from .engine.model.covariance import COVARIANCE_MODELS
from .engine.model.mixture import Mixture
from .engine.names import find_name, unnamed
from .engine.result import Outcome, Result
from .engine.run import DEFAULT_MAX_ITERATIONS, DEFAULT_TOLERANCE
from .engine.search.selection import choose, fit_one
from .examples.data_sets import find_example
from .exports.saved_models import read_model
from .tables.readers.formats import read_table
from .tables.readers.matrices import from_memory
from .tables.source import Source, select
from .tables.table import ReadOptions, Table

_DECIMAL_WORDS = {"point": ".", "comma": ","}
_HEADER_WORDS: dict[Any, bool] = {"yes": True, "no": False}


@dataclass(frozen=True, eq=False)
class Request:
    """The fields are the command line's options. The defaults are those of `fit`."""

    data: Any
    clusters: int | str | Sequence[int] | None = None
    algorithm: str = "em"
    init: str | Mixture | Result | GivenStart = "best"
    init_file: str | os.PathLike[str] | None = None
    covariance: str = "full"
    columns: str | Sequence[str] | None = None
    label_column: str | None = None
    standardize: bool = False
    seed: int = 0
    max_iter: int = DEFAULT_MAX_ITERATIONS
    tol: float = DEFAULT_TOLERANCE
    table: str | None = None
    decimal: str | None = None
    header: bool | str | None = None

    def __post_init__(self) -> None:
        columns = [] if self.columns is None or isinstance(self.columns, str) else self.columns
        named = {"columns": columns, "label_column": [self.label_column], "table": [self.table]}
        for option, names in named.items():
            if not isinstance(names, Iterable) or not all(isinstance(n, str | None) for n in names):
                raise InputError(f"{option} takes names, such as “x1”, not numbers or arrays.")
        if not isinstance(self.init, str | Mixture | Result | GivenStart):
            raise InputError("init takes the name of a start, a Mixture or a Result.")

    @property
    def ks(self) -> list[Any]:
        """Every K asked for; [None] if K is left to the start or the example."""
        ks: Any = self.clusters.tolist() if isinstance(self.clusters, np.ndarray) else self.clusters
        if isinstance(ks, str):
            ends = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-:\N{EN DASH}]\s*(\d{1,9})\s*)?", ks)
            if not ends:
                raise InputError(f"The number of clusters must be like 3 or 1-9, not “{ks}”.")
            ks = range(int(ends[1]), int(ends[2] or ends[1]) + 1)
        if not isinstance(ks, Sequence):
            return [ks]
        if not ks:
            raise InputError("A range of clusters must go from low to high, like 1-9.")
        check_limit(ks[-1], MAX_CLUSTERS, "clusters")
        return sorted(ks)

    @property
    def covariance_models(self) -> list[str]:
        return list(COVARIANCE_MODELS) if self.covariance == "all" else [self.covariance]

    @property
    def is_choice(self) -> bool:
        return len(self.ks) * len(self.covariance_models) > 1

    @property
    def read_options(self) -> ReadOptions:
        decimal = _DECIMAL_WORDS.get(self.decimal or "", self.decimal)
        header: Any = _HEADER_WORDS.get(self.header, self.header)
        return ReadOptions(self.table, decimal, header)

    def config(self) -> FitConfig:
        """For the first K and covariance type."""
        init = self.init
        if self.init_file is not None:
            init = read_model(Path(self.init_file)).start
        elif isinstance(init, Mixture | Result):
            columns = tuple(init.columns) if isinstance(init, Result) else None
            init = GivenStart(init.means, init.vars, init.priors, columns)
        config = FitConfig(
            self.ks[0],
            self.algorithm,
            init,
            self.covariance_models[0],
            self.standardize,
            self.seed,
            self.max_iter,
            self.tol,
        )
        if self.ks[1:] and not config.random:
            raise InputError("A range of clusters cannot go with a start that has its own K.")
        example = find_example(self.data)
        if example and config.random and config.clusters is None:
            return replace(config, clusters=example.clusters)
        return config

    def source(self, config: FitConfig) -> Source:
        example = find_example(self.data)
        if example and self.table is not None:
            raise InputError(f"The example {self.data} has no sheets or variables to choose from.")
        if example:
            table = example.table()
        elif isinstance(self.data, str | os.PathLike):
            table = read_table(Path(self.data).expanduser(), self.read_options)
        else:
            table = from_memory(self.data)
        columns = self.columns
        if isinstance(columns, str):
            whole = find_name(columns, table.names) is not None  # the name holds a comma
            columns = [columns] if whole else _listed(columns)
        if columns is None:
            columns = columns_of_start(table, config.init) or (example.columns if example else None)
        label = example.label if example and self.label_column is None else self.label_column
        return select(table, columns, label)

    def fit(self, source: Source, config: FitConfig) -> Outcome:
        if not self.is_choice:
            return fit_one(source.dataset, config)
        ks = self.ks if self.clusters is not None else [config.clusters]
        return choose(source.dataset, config, ks, self.covariance_models)


def _listed(names: str) -> list[str]:
    """Names between commas. One that holds a comma goes in double quotes."""
    cells = next(csv.reader([" ".join(names.splitlines())], skipinitialspace=True), [])
    return [name for name in cells if name.strip()]


def columns_of_start(table: Table, init: str | GivenStart) -> list[str] | None:
    """The table's columns that a start names, in the table's order, if it has them all."""
    if (
        isinstance(init, str)
        or not init.columns
        or (unnamed(init.columns) and table.all_measurements)
    ):
        return None
    positions = [find_name(name, table.names) for name in init.columns]
    if None in positions:
        return None
    return [name for position, name in enumerate(table.names) if position in positions]
