"""Any model export, or a hand-written file like one, as a start or a predictor."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...core.arrays import as_floats
from ...core.column_names import placeholder
from ...core.errors import InputError
from ...core.limits import MAX_COLUMNS, check_limit
from ...engine.data.dataset import MissingCodes
from ...engine.data.transforms import Transform
from ...engine.fit.algorithms import ALGORITHMS, VARIATIONAL
from ...engine.model.cluster_names import ClusterNames
from ...engine.model.schema import checked_means, full_vars
from ...engine.results.predictor import FACTS, Predictor
from ...engine.results.result import FORMAT_VERSION
from ...engine.run.config import FitConfig
from ...engine.run.given_start import GivenStart
from ...tables.readers.formats import check_file, reading
from ...tables.table import ReadOptions
from .formats import format_of
from .keys import NESTED, SYNONYMS


@dataclass(frozen=True)
class Replay:
    """The run that led to a saved model."""

    config: FitConfig
    iterations: int
    rows_used: int
    criterion: float


@dataclass(frozen=True)
class SavedModel:
    """`options` and `facts` are those of a `FitConfig` and of `FACTS` that the file holds."""

    path: Path
    start: GivenStart
    naming: ClusterNames
    options: dict[str, Any]
    facts: dict[str, Any]
    replay: Replay | None
    data_file: str | None
    read_options: ReadOptions
    label_column: str | None
    weights_column: str | None
    scale: Any
    total_weight: float
    hold_labels: bool
    unrelated_columns: tuple[str, ...]

    @property
    def transforms(self) -> dict[str, Transform]:
        return dict(self.facts.get("transforms", {}))

    @property
    def rounding_steps(self) -> dict[str, float]:
        return dict(self.facts.get("rounding_steps", {}))

    @property
    def ratings(self) -> dict[str, tuple[str, ...]]:
        return dict(self.facts.get("ratings", {}))

    @property
    def covariance(self) -> str | None:
        return self.options.get("covariance")

    @property
    def missing_codes(self) -> MissingCodes | None:
        return self.facts.get("missing_codes")

    def predictor(self) -> Predictor:
        start, config, name = self.start, FitConfig(**self.options), self.path.name
        algorithm = ALGORITHMS[config.algorithm]
        if algorithm is VARIATIONAL and 0 < self.total_weight < np.inf:
            algorithm = algorithm.tuned(config.concentration, self.total_weight)
        if not checked_means(start.arrays["means"]).size:
            start = replace(start, arrays={**start.arrays, "vars": ()})
        if not {"vars", "priors"} <= start.arrays.keys():
            raise InputError(f"{name} is only a start: a model needs “vars” and “priors” too.")
        mixture = start.mixture()
        scale = np.ones(mixture.dimensions)
        if config.standardize and not algorithm.e_step.gaussian:
            scale = as_floats([] if self.scale is None else self.scale, "scale").flatten()
        columns = start.columns or tuple(map(placeholder, range(mixture.dimensions)))
        if len(columns) != mixture.dimensions:
            raise InputError(
                f"{name} names {len(columns)} columns for {mixture.dimensions} values."
            )
        if len(scale) != mixture.dimensions or not (scale > 0).all():
            raise InputError(
                f"{name} holds standardized K-means without the columns' “scale”. "
                "Open it as the start on its own data, and export it again."
            )
        classifier = algorithm.classifier(mixture, scale)
        return Predictor(mixture, classifier, columns, self.naming, **self.facts)


def read_model(path: Path) -> SavedModel:
    with reading(str(path)):
        check_file(path)
        entries = format_of(path).read(path)
        entries = {SYNONYMS[key]: entries[key] for key in SYNONYMS.keys() & entries} | entries
        version = np.asarray(entries.get("format_version", FORMAT_VERSION)).item()
        if not isinstance(version, int | float) or version > FORMAT_VERSION:
            raise InputError(
                f"its format_version is {version}, but this GMM Explorer reads up to "
                f"{FORMAT_VERSION}; a newer release is needed"
            )
        entries |= {k: json.loads(entries[k]) for k in NESTED if isinstance(entries.get(k), str)}
        start = GivenStart.of(entries, path.name)
        clusters, dimensions = checked_means(start.arrays["means"]).shape
        check_limit(dimensions, MAX_COLUMNS, "columns")
        options = FitConfig.among(entries)
        model = FitConfig(**options).covariance
        if model in ("tied", "diag") and dimensions and "vars" in start.arrays:
            # Their shapes are the same when K equals D.
            vars = full_vars(as_floats(entries["vars"], "vars"), clusters, dimensions, model)
            start = replace(start, arrays={**start.arrays, "vars": vars})
        naming = _naming(entries.get("names"), clusters)
        return SavedModel(
            path,
            replace(start, names=tuple(map(naming.name, range(clusters)))),
            naming,
            options,
            {k: fact.read(entries[k]) for k, fact in FACTS.items() if entries.get(k) is not None},
            _replay(entries, path.name),
            str(entries["data_file"]) if "data_file" in entries else None,
            ReadOptions(**dict(entries.get("read_options") or {})),
            entries.get("label_column"),
            entries.get("weights_column"),
            entries.get("scale"),
            float(entries.get("total_weight", 0)),
            bool(entries.get("hold_labels")),
            tuple(map(_text, entries.get("unrelated_columns", ()))),
        )


def _text(cell: Any) -> str:
    return "".join(map(str, np.ravel(cell)))


def _naming(names: Any, clusters: int) -> ClusterNames:
    """Another program's file may mean something else by “names”."""
    naming = ClusterNames()
    if isinstance(names, list | np.ndarray) and len(names) == clusters:
        for k, name in enumerate(names):
            naming = naming.named(k, _text(name))
    return naming


def _replay(entries: dict[str, Any], name: str) -> Replay | None:
    if not {"start", "iterations", "rows_used", "history", "algorithm"} <= entries.keys():
        return None
    names = {key: entries.get(key) for key in ("columns", "categories")}
    start = GivenStart.of({**entries["start"], **names}, f"Start of {name}")
    config = FitConfig(**FitConfig.among(entries | {"init": start}))
    return Replay(
        config, int(entries["iterations"]), int(entries["rows_used"]), entries["history"][-1]
    )
