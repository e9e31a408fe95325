"""A fitted model, with all that is needed to apply it to any rows."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from propcache.api import cached_property

from ...core.arrays import Floats, Integers
from ...core.column_names import tidy
from ...core.errors import InputError
from ..data.dataset import MissingCodes
from ..data.transforms import Transform
from ..fit.classifier import Classifier
from ..fit.grouping import grouped
from ..model.blocks import NO_LEVEL
from ..model.category_entries import Levels, category_entries, levels_in
from ..model.cluster_names import ClusterNames
from ..model.mixture import Mixture
from ..model.schema import FILED, UNFILED


@dataclass(frozen=True)
class Fact:
    """What a predictor takes from the `Dataset`'s attribute of the same name, and files keep.

    `read` checks a file's plain value. `write` makes one, or None to leave the key out.
    """

    read: Callable[[Any], Any]
    write: Callable[[Any], Any] = lambda value: value or None
    nested: bool = True  # so that arrays cannot hold it, and it is stored as JSON


def _transforms(entry: Any) -> dict[str, Transform]:
    return {tidy(name): Transform.parse(text) for name, text in dict(entry).items()}


def _transform_texts(transforms: dict[str, Transform]) -> dict[str, str]:
    return {name: str(how) for name, how in transforms.items()}


def _codes(pairs: Any) -> MissingCodes:
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise InputError("its “missing_codes” must be pairs of a column and a number")
    return tuple((None if name is None else tidy(str(name)), float(code)) for name, code in pairs)


def _steps(key: str, entry: Any) -> dict[str, float]:
    steps = {tidy(name): float(step) for name, step in dict(entry).items()}
    if not all(0 < step < np.inf for step in steps.values()):
        raise InputError(f"its “{key}” must be above 0")
    return steps


def _ratings(entry: Any) -> dict[str, tuple[str, ...]]:
    for steps in dict(entry).values():
        worded = isinstance(steps, list) and all(isinstance(step, str) for step in steps)
        if not worded or not 1 < len(steps) < NO_LEVEL:
            raise InputError("its “ratings” must give each column a list of words")
    return {tidy(name): tuple(steps) for name, steps in dict(entry).items()}


FACTS = {
    "input_columns": Fact(lambda count: int(count or 0) or None, nested=False),
    "transforms": Fact(_transforms, _transform_texts),
    "missing_codes": Fact(_codes, tuple),
    "sqrt_steps": Fact(partial(_steps, "sqrt_steps")),
    "categories": Fact(levels_in),
    "rounding_steps": Fact(partial(_steps, "rounding_steps"), dict),
    "ratings": Fact(_ratings),
    "compensated": Fact(bool, lambda known: known),
}


@dataclass(frozen=True, eq=False)
class Predictor:
    """Between an M and an E step, the `classifier` is still that of the model before."""

    mixture: Mixture
    classifier: Classifier
    columns: tuple[str, ...]
    naming: ClusterNames = field(default_factory=ClusterNames)
    input_columns: int | None = None
    transforms: dict[str, Transform] = field(default_factory=dict)
    missing_codes: MissingCodes = ()
    sqrt_steps: dict[str, float] = field(default_factory=dict)
    categories: Levels = field(default_factory=dict)
    rounding_steps: dict[str, float] = field(default_factory=dict)
    ratings: dict[str, tuple[str, ...]] = field(default_factory=dict)
    compensated: bool | None = None

    @property
    def fitted_columns(self) -> tuple[str, ...]:
        """The numeric columns, then the categorical ones."""
        return (*self.columns, *self.categories)

    def entries(self) -> dict[str, Any]:
        """The model's share of the keys of a result."""
        mixture = self.mixture
        names = list(map(self.naming.name, range(mixture.clusters)))
        entries = {name: getattr(mixture, name) for name in FILED}
        entries |= {"noise_prior": 0.0, "noise_sides": None} | mixture.entries()
        entries |= {"names": names if any(names) else None, "columns": list(self.columns)}
        entries |= {name: fact.write(getattr(self, name)) for name, fact in FACTS.items()}
        entries["categories"] = category_entries(self.categories, mixture)
        return {name: copy(value) for name, value in entries.items() if name not in UNFILED}

    @cached_property
    def grouped(self) -> Classifier:
        """What gives rows their clusters, with those of one name as one."""
        return grouped(self.classifier, self.naming)

    def sample(self, count: int, rng: np.random.Generator) -> tuple[Floats, Integers]:
        """Points in the data's own units, with any levels' codes last, and their clusters."""
        points, labels = self.mixture.sample(count, rng)
        for column, name in zip(points.T, self.fitted_columns, strict=True):
            if transform := self.transforms.get(name):
                column[:] = transform.inverse(column)
        return points, np.array([*map(self.naming.leader, range(self.mixture.clusters))])[labels]
