"""The rows of a column that the guesses look at."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from propcache.api import cached_property

from ..core.arrays import Floats, Integers
from . import vocabulary
from .cells import number_text
from .table import Column

SAMPLE, LONGEST_SCALE = 5000, 12
ROWS_A_CODE = 4  # with fewer, any column has few values
_SMALL_COUNT = 20


@dataclass(frozen=True, eq=False)
class Sample:
    """A column at the rows that are looked at. `name` is in the vocabulary's spelling."""

    name: str
    cells: Column

    @cached_property
    def values(self) -> Floats:
        return self.cells.numbers[np.isfinite(self.cells.numbers)]

    @cached_property
    def distinct(self) -> Floats:
        return np.unique(self.values, return_counts=True)[0]  # without counts it imports np.ma

    @cached_property
    def whole(self) -> bool:
        return bool((self.distinct == self.distinct.round()).all())

    @property
    def continuous(self) -> bool:
        if not self.whole:
            return len(self.distinct) > 3
        return len(self.distinct) > LONGEST_SCALE and bool(self.distinct[-1] > _SMALL_COUNT)

    @property
    def nameless(self) -> bool:
        return self.name != "x" and bool(re.fullmatch(vocabulary.GENERIC, self.name))

    @property
    def stem(self) -> str:
        """What the items of a questionnaire share, as q does in q1 and q2."""
        return "" if self.nameless else self.name.rstrip("0123456789 ")


def spread_rows(count: int, totals: Sequence[int], most: int = SAMPLE) -> Integers:
    """Unevenly spaced, since a column may repeat with any period."""
    step = -(-count // most) or 1
    rows = np.arange(count // step) * step
    if step > 1:
        rows += np.random.default_rng(0).integers(step, size=len(rows))
    return np.setdiff1d(rows, np.array(totals, np.intp), assume_unique=True) if totals else rows


def level_sizes(column: Column, most_rows: int) -> Counter[str]:
    part = column[spread_rows(len(column.numbers), (), most_rows)]
    codes = np.full(len(part.numbers), -1) if part.codes is None else part.codes
    numbers = part.numbers[(codes < 0) & ~np.isnan(part.numbers)]
    texts = map(str, part.texts[codes[codes >= 0]].tolist())
    return Counter(filter(None, chain(texts, map(number_text, numbers.tolist()))))
