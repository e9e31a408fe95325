"""Guessing what each column is for. Only measurements are fitted by default."""

import re
from enum import Enum

import numpy as np

from ..engine.arrays import Floats
from ..engine.errors import MAX_CLUSTERS
from ..engine.progress import checkpoint
from .table import Column, Table

_CLASS_NAME = re.compile(
    r"(.*[ _.-])?(label|class|target|cluster|group|category|species|type|variety|digit)"
    r"(e?s)?([ _.-]?id)?"
)
_CATEGORY_NAME = re.compile(r"year|sex|gender|month|season|batch|site|fold|outcome")
_IDENTIFIER_NAME = re.compile(
    r"unnamed: \d+|\.\.\.\d+|level_0|row[ _.]?names?|(.*[ _.-])?id|subject|participant|patient"
)
_COUNTER_NAME = re.compile(r"nr\.?|no\.?|index|idx|row[ _.]?(number|no)?|obs|case|sample|record")
_OWN_OUTPUT = re.compile(r"responsibility_\d+( \(\d+\))?")
_SAMPLE = 100_000


class Role(Enum):
    """The value says why a column is not fitted."""

    MEASUREMENT = ""
    COUNTER = "a row counter"
    CLASS = "a class"
    CATEGORY = "a category"
    TEXT = "text"
    MIXED = "mostly text"
    CONSTANT = "constant"
    EMPTY = "empty"
    SPARSE = "mostly empty"
    OUTPUT = "the result of a fit"


def holds_numbers(column: Column) -> bool:
    return column.number_count >= max(1, column.word_count)


def _words(name: str) -> str:
    """In lower case, with PassengerId as two words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()


def guess_role(table: Table, position: int, totals: list[int]) -> Role:
    checkpoint()
    column, name = table.columns[position], _words(table.names[position])
    if not holds_numbers(column):
        if not column.word_count:
            return Role.EMPTY
        if _CLASS_NAME.fullmatch(name):
            return Role.CLASS
        return Role.MIXED if 10 * column.number_count > column.word_count else Role.TEXT
    if table.all_measurements:
        return Role.MEASUREMENT
    sample = np.delete(column.numbers[:_SAMPLE], [row for row in totals if row < _SAMPLE])
    sample = sample[np.isfinite(sample)]
    if _OWN_OUTPUT.fullmatch(name):
        return Role.OUTPUT
    if len(sample) > 1 and (sample == sample.round()).all():
        distinct = len(np.unique(sample))
        if _CLASS_NAME.fullmatch(name.partition(" (")[0]) and 1 < distinct <= MAX_CLUSTERS:
            return Role.CLASS
        if _CATEGORY_NAME.fullmatch(name) and 1 < distinct <= 12:
            return Role.CATEGORY
        if distinct > 1 and _is_counter(table, position, sample):
            return Role.COUNTER
    fullest = max(other.number_count for other in table.columns)
    return Role.SPARSE if 2 * column.number_count < fullest else Role.MEASUREMENT


def _is_counter(table: Table, position: int, sample: Floats) -> bool:
    name = table.names[position]
    if len(table.names) == 1:
        return False
    if (position == 0 and table.blank_first_name) or _IDENTIFIER_NAME.fullmatch(_words(name)):
        return True
    if (position, name) == (0, "X") and "Y" not in table.names:  # an index that R has read back
        return bool((np.diff(sample) > 0).all())
    if _COUNTER_NAME.fullmatch(_words(name)):
        return len(np.unique(sample)) == len(sample) and bool(np.ptp(sample) < 10 * len(sample))
    counts_up = sample[0] in (0, 1) and np.mean(np.diff(sample) == 1) > 0.95 and len(sample) > 4
    return bool(counts_up) and name not in ("x", "y", "z")


def guess_label(table: Table, roles: list[Role]) -> int | None:
    """The column named as a class, or else the first column of text with few values."""
    for wanted in (Role.CLASS, Role.TEXT):
        for position, role in enumerate(roles):
            if role is wanted and _has_few_values(table.columns[position]):
                return position
    return None


def _has_few_values(column: Column) -> bool:
    rows = range(0, len(column.numbers), 1 + len(column.numbers) // 2000)
    return 1 < len({column.cell(row) for row in rows} - {""}) <= min(50, len(rows) / 2)
