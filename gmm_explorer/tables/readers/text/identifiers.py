"""Columns in which each row has a name of its own, read without a Python string for each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...table import Column

_FEWEST_SAMPLED, _LONGEST, _CHECKED = 300, 60, 3000


def identifier_type(sample: Sequence[str]) -> str | None:
    """The type of fixed width to parse the column as, if its first cells are plain names."""
    if len(sample) < _FEWEST_SAMPLED or (longest := max(map(len, sample))) > _LONGEST:
        return None
    # With room for a counter to grow.
    kind = f"S{longest + 5}"
    cells = np.array([cell.encode() for cell in sample], kind)
    return kind if are_identifiers(cells) else None


def are_identifiers(cells: NDArray[np.bytes_]) -> bool:
    """Whether they mostly differ, and none is cut short, needs stripping or could be a number.

    A number that starts with a letter has a currency, and so a space, a point or a dollar sign.
    """
    signs = np.ascontiguousarray(cells).view(np.int8).reshape(len(cells), cells.itemsize)
    first, head = signs[:, 0], list(filter(None, cells[:_CHECKED].tolist()))
    return bool(
        10 * len(set(head)) >= 9 * len(head)
        and not signs[:, -1].any()
        and signs.min(initial=0) >= 0  # ASCII
        and ((first >= ord("A")) | (first == 0)).all()
        and (signs.view(np.uint8) - np.uint8(1)).min(initial=255) >= ord("$")
        and not (signs == ord(".")).any()
    )


def identifier_column(cells: NDArray[Any]) -> Column:
    codes = np.arange(len(cells), dtype=np.int32)
    if not (filled := cells != b"").all():
        codes, cells = np.where(filled, np.cumsum(filled, dtype=np.int32) - 1, -1), cells[filled]
    return Column(np.broadcast_to(np.nan, len(codes)), codes, cells.astype("T"))
