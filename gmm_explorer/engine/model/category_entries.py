"""Categorical columns as results and files have them: {column: {"levels", "probabilities"}}."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...core.arrays import Floats, as_floats
from ...core.column_names import tidy
from ...core.errors import InputError
from .mixture import Mixture

Levels = dict[str, tuple[str, ...]]


def category_entries(levels: Levels, mixture: Mixture) -> dict[str, dict[str, Any]]:
    parts = mixture.blocks.categorical.by_column(mixture.probabilities)
    return {
        column: {"levels": list(names), "probabilities": part.copy()}
        for (column, names), part in zip(levels.items(), parts, strict=True)
    }


def levels_in(entry: Any) -> Levels:
    if not isinstance(entry, Mapping):
        raise InputError("its “categories” must give each column's “levels” and “probabilities”")
    found = {}
    for column, facts in entry.items():
        names = facts.get("levels") if isinstance(facts, Mapping) else None
        if not isinstance(names, list | tuple) or not 0 < len(set(map(str, names))) == len(names):
            raise InputError(f"the category “{column}” needs a list of “levels” that all differ")
        found[tidy(str(column))] = tuple(map(str, names))
    return found


def probabilities_in(entry: Mapping[str, Any]) -> Floats:
    """K × all levels, of an entry whose levels are sound."""
    parts: list[Floats] = []
    for column, facts in entry.items():
        parts.append(as_floats(facts.get("probabilities", []), "probabilities"))
        if parts[-1].ndim != 2 or parts[-1].shape != (len(parts[0]), len(facts["levels"])):
            raise InputError(
                f"the “probabilities” of “{column}” need a row for each cluster, "
                "with one for each level"
            )
    return np.hstack(parts)
