"""The known classes that a column gives."""

from collections.abc import Iterator
from itertools import count
from string import ascii_uppercase

import numpy as np

from ..core.arrays import Mask
from ..core.column_names import tidy
from ..core.errors import InputError
from ..core.limits import check_limit
from ..core.progress import checkpoint, chunks
from ..engine.data.dataset import Classes
from .cells import names_nothing, number_text
from .table import Column, Table

_MOST_CLASSES = 10_000


def class_letters() -> Iterator[str]:
    """Names for made-up classes, which are not mistaken for the clusters' numbers."""
    return (f"{letter}{turn or ''}" for turn in count() for letter in ascii_uppercase)


def known_classes(table: Table, position: int, used: Mask) -> Classes:
    column, name = table.columns[position], table.names[position]
    ids: dict[str, int] = {}
    parts = []
    for part in chunks(table.row_count):
        parts.append(
            _class_ids(column[part] if used[part].all() else column[part][used[part]], ids)
        )
        check_limit(len(ids), _MOST_CLASSES, f"or more classes in “{name}”")
    if not ids:
        raise InputError(f"The label column “{name}” is empty.")
    names = sorted(ids, key=_natural_order)
    renumbered = np.full(len(ids) + 1, -1, np.int16)
    renumbered[[ids[label] for label in names]] = np.arange(len(names))
    checkpoint()
    return Classes(name, tuple(names), np.concatenate([renumbered.take(part) for part in parts]))


def _class_ids(column: Column, ids: dict[str, int]) -> np.typing.NDArray[np.int32]:
    """Numbers each label, adding new ones to `ids`."""

    def number(label: str) -> int:
        return -1 if names_nothing(label) else ids.setdefault(label, len(ids))

    found = np.full(len(column.numbers), -1, np.int32)
    if column.codes is not None:
        places = column.codes + np.intp(1)  # the first is for no text
        present = np.flatnonzero(np.bincount(places)[1:])
        by_place = np.full(len(column.texts) + 1, -1, np.int32)
        by_place[present + 1] = [number(tidy(text)) for text in column.texts[present]]
        found = by_place.take(places)
    if not column.number_count:
        return found
    numbered = np.isfinite(column.numbers) & (column.codes is None or column.codes < 0)
    values, inverse = np.unique(column.numbers[numbered], return_inverse=True)
    found[numbered] = np.array([number(number_text(value)) for value in values.tolist()])[inverse]
    return found


def _natural_order(label: str) -> tuple[float, str]:
    return (float(label) if label.removeprefix("-").isdecimal() else np.inf), label
