"""Some of a table's rows, as a value that is small, hashable and quick to compare."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from propcache.api import cached_property

from ..core.arrays import Mask
from ..core.errors import InputError

_RANGE = re.compile(r"(\d{1,12})(?:\s*[-:\N{EN DASH}]\s*(\d{1,12}))?")


@dataclass(frozen=True)
class RowSet:
    bits: bytes = field(repr=False)
    table_rows: int

    @classmethod
    def of(cls, mask: Mask) -> "RowSet | None":
        """No rows are None, so that there is only one way to say so."""
        return cls(np.packbits(mask).tobytes(), len(mask)) if mask.any() else None

    @classmethod
    def parse(cls, given: Any, table_rows: int) -> "RowSet | None":
        """From “3,7-12”, from row numbers that count from 1, or from a flag for each row."""
        if not isinstance(given, str):
            listed = np.ravel(given)
            if listed.dtype == bool and len(listed) == table_rows:
                return cls.of(listed)
            given = ",".join(map(str, listed.tolist()))
        mask = np.zeros(table_rows, bool)
        for item in filter(None, map(str.strip, given.split(","))):
            if not (ends := _RANGE.fullmatch(item)):
                raise InputError(f"Rows are named like 3,7-12, from 1; “{item[:40]}” is not.")
            first, last = int(ends[1]), int(ends[2] or ends[1])
            if not 1 <= first <= last <= table_rows:
                raise InputError(f"“{item}” is not among the table's rows, 1-{table_rows}.")
            mask[first - 1 : last] = True
        return cls.of(mask)

    @cached_property
    def mask(self) -> Mask:
        return np.unpackbits(np.frombuffer(self.bits, np.uint8), count=self.table_rows).view(bool)

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.mask))

    def __str__(self) -> str:
        """As `parse` reads it."""
        edges = np.flatnonzero(np.diff(self.mask, prepend=False, append=False)).reshape(-1, 2)
        return ",".join(f"{a + 1}-{b}" if b > a + 1 else str(b) for a, b in edges.tolist())
