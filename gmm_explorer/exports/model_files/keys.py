"""The keys of a model file, whatever its format."""

import json
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from ...engine.model.mixture import Mixture
from ...engine.model.schema import FILED
from ...engine.results.predictor import FACTS
from ...engine.results.result import Result
from ...engine.select.criteria import NotFitted, Score
from ..writing import relative

# As scikit-learn calls them.
_ALIASES = {"covariances": "vars", "weights": "priors"}
_ALIASES |= {"means_": "means", "covariances_": "vars", "weights_": "priors"}
SYNONYMS = _ALIASES | {"covariance_type": "covariance"}
NESTED = ("read_options", *(name for name, fact in FACTS.items() if fact.nested))
_LISTS = (
    *FILED,
    *_ALIASES,
    "columns",
    "names",
    "history",
    "warnings",
    "notes",
    "unrelated_columns",
)
_ONLY_IF_USED = ("categories", "unrelated_columns", "rounding_steps", "hold_labels")
_PER_COLUMN = ("noise_sides", "scale")


def as_plain(value: object) -> Any:
    if isinstance(value, Mixture):
        return value.entries()
    if isinstance(value, Score | NotFitted):
        return asdict(value)
    if isinstance(value, np.ndarray):
        return value.tolist()
    raise TypeError(value)


def entries_of(result: Result, folder: Path) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for name, value in ((field.name, getattr(result, field.name)) for field in fields(Result)):
        entries |= result.config.plain() if name == "config" else {name: value}
    del entries["_outcome"]
    if result.data_file and Path(result.data_file).is_absolute():
        entries["data_file"] = relative(result.data_file, folder)
    entries |= {name: entries[name] or None for name in _ONLY_IF_USED}
    entries["separation"] = result.separation
    if (found := result._outcome.selection) and found.answers:
        entries["unrelated_columns"] = result.unrelated_columns
        entries["alternatives"] = [
            {"k": score.k, "overall": score.overall} for score in result._outcome.alternatives
        ]
    return {name: value for name, value in entries.items() if value is not None}


def nested_as_text(entries: dict[str, Any]) -> dict[str, str]:
    keys = (key for key in (*NESTED, "alternatives") if key in entries)
    return {key: json.dumps(entries[key], default=as_plain) for key in keys}


def scalars(entries: dict[str, Any]) -> dict[str, Any]:
    """NumPy and MATLAB store a single number or word as an array."""
    return {key: v if key in _LISTS + _PER_COLUMN else v.item() for key, v in entries.items()}
