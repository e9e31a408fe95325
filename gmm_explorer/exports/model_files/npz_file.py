"""A model as NumPy's .npz, with the keys of the start under start_."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ...core.errors import InputError
from ...engine.model.schema import UNFILED
from ...engine.results.result import Result
from ...engine.run.config import FitConfig
from ...tables.readers.numpy_files import load_npz, npz_sizes
from .keys import SYNONYMS, entries_of, nested_as_text, scalars


def check_options(options: Mapping[str, object], suffix: str) -> None:
    for name, value in options.items():
        if suffix == ".npz" and isinstance(value, int) and value >= 2**64:
            raise InputError(
                f"An .npz file cannot hold a {name} as large as {value}. "
                "Choose one below 2^64, or save the model as .json."
            )


def write(result: Result, folder: Path, file: BinaryIO) -> None:
    check_options(result.config.plain(), ".npz")
    entries = entries_of(result, folder)
    entries |= nested_as_text(entries)
    entries |= {f"start_{name}": part for name, part in result.start.entries().items()}
    for key in ("start", "selection", "not_fitted"):
        entries.pop(key, None)
    np.savez(file, allow_pickle=False, **entries)


def read(path: Path) -> dict[str, Any]:
    names = npz_sizes(path)
    known = {*SYNONYMS, *FitConfig.names(), *(field.name for field in fields(Result))}
    entries = scalars({name: load_npz(path, name) for name in names if name in known})
    if "start_means" in names:
        parts = (key for key in (*known, *UNFILED) if f"start_{key}" in names)
        entries["start"] = {key: load_npz(path, f"start_{key}") for key in parts}
    return entries


def is_model(path: Path) -> bool:
    return {"format_version", "means"} <= npz_sizes(path).keys()
