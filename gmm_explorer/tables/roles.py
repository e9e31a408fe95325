"""Guessing what each column is for."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Integers
from ..core.limits import MAX_CLUSTERS
from ..core.progress import checkpoint
from . import vocabulary
from .categories import identifies, is_scattered
from .cells import is_declared_code, is_word
from .table import Column, Table

_SAMPLE, _TEXT_SAMPLE = 5000, 300
_LONGEST_SCALE = 12
_SMALL_COUNT = 20
_TIMESTAMP = (
    r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.](19|20)\d\d|\d\d?/\d\d?/\d\d"
    r"|\d\d?:\d\d:\d\d)(?!\d)"
)
_ROWS_A_CODE = 4  # with fewer, any column has few values


class Role(Enum):
    """The value says why a column is not fitted."""

    MEASUREMENT = ""
    COUNTER = "a row counter"
    CLOCK = "a date or time"
    IDENTIFIER = "an identifier"
    POSTCODE = "a postcode"
    PHONE = "a phone number"
    METADATA = "a survey tool's metadata"
    WEIGHT = "the file's row weights"
    CLASS = "a class"
    CATEGORY = "a category"
    TEXT = "text"
    MIXED = "mostly text"
    CONSTANT = "constant"
    EMPTY = "empty"
    SPARSE = "mostly empty"
    OUTPUT = "the result of a fit"


@dataclass(frozen=True, eq=False)
class _Sample:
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
        return len(self.distinct) > _LONGEST_SCALE and bool(self.distinct[-1] > _SMALL_COUNT)

    @property
    def nameless(self) -> bool:
        return self.name != "x" and bool(re.fullmatch(vocabulary.GENERIC, self.name))

    @property
    def stem(self) -> str:
        """What the items of a questionnaire share, as q does in q1 and q2."""
        return "" if self.nameless else self.name.rstrip("0123456789 ")


def holds_numbers(column: Column) -> bool:
    """Limits without any exact number are brackets, such as <18 and >65."""
    return column.number_count >= max(1, column.word_count) and column.exact_count > 0


def guess_roles(table: Table, totals: Sequence[int]) -> list[Role]:
    rows = _spread_rows(table.row_count, totals)
    metadata = vocabulary.survey_metadata(table.names)
    fullest = max(column.number_count for column in table.columns)
    roles: list[Role] = []
    samples: dict[int, _Sample] = {}
    for position, column in enumerate(table.columns):
        checkpoint()
        name = vocabulary.words(table.names[position])
        if position in metadata:
            role = Role.METADATA
        elif table.names[position] == table.weights_column:
            role = Role.WEIGHT
        elif table.names[position] in table.clocks:
            role = Role.CLOCK
        elif not holds_numbers(column):
            role = _role_of_text(column, name)
        elif table.all_measurements:
            role = Role.MEASUREMENT
        else:
            sample = _Sample(name, column[rows])
            role = Role.MEASUREMENT if column.ordered else _role_by_itself(table, position, sample)
            if role is Role.MEASUREMENT and 2 * column.number_count < fullest:
                role = Role.SPARSE
            if role is Role.MEASUREMENT and len(sample.distinct) > 1:
                samples[position] = sample
        roles.append(role)
    labelled = guess_label(table, roles) is not None
    for position, role in _roles_in_company(samples, len(roles) - 1).items():
        roles[position] = Role.CATEGORY if labelled and role is Role.CLASS else role
    return roles


def _spread_rows(count: int, totals: Sequence[int], most: int = _SAMPLE) -> Integers:
    """Unevenly spaced, since a column may repeat with any period."""
    step = -(-count // most) or 1
    rows = np.arange(count // step) * step
    rows += np.random.default_rng(0).integers(step, size=len(rows))
    return np.setdiff1d(rows, np.array(totals, np.intp), assume_unique=True)


def _role_of_text(column: Column, name: str) -> Role:
    if not (column.word_count or column.number_count):
        return Role.EMPTY
    levels = _level_sizes(column, _TEXT_SAMPLE)
    if identifies(name, levels):
        return Role.IDENTIFIER
    if 2 * sum(bool(re.match(_TIMESTAMP, level)) for level in levels) > len(levels):
        return Role.CLOCK
    if re.fullmatch(vocabulary.CLASS, name):
        return Role.CLASS
    return Role.MIXED if 10 * column.exact_count > column.word_count else Role.TEXT


def _role_by_itself(table: Table, position: int, sample: _Sample) -> Role:
    name, distinct = sample.name, len(sample.distinct)
    if re.fullmatch(vocabulary.OWN_OUTPUT, name) or (
        re.fullmatch(vocabulary.LATER_OUTPUT, name) and "responsibility_1" in table.names[:position]
    ):
        return Role.OUTPUT
    if distinct > _LONGEST_SCALE and _is_clock(sample):
        return Role.CLOCK
    if distinct < 2 or not sample.whole or sample.cells.limits is not None:
        return Role.MEASUREMENT
    if distinct <= _LONGEST_SCALE and _has_worded_answers(sample.cells):
        return Role.CATEGORY
    if table.names[1:] and _numbers_objects(table.columns[position], sample):
        return Role.COUNTER
    few = min(MAX_CLUSTERS, max(_LONGEST_SCALE, len(sample.values) / _ROWS_A_CODE))
    if re.fullmatch(vocabulary.CLASS, name) and distinct <= few:
        return Role.CLASS
    if re.fullmatch(vocabulary.CATEGORY, name) and distinct <= _LONGEST_SCALE:
        return Role.CATEGORY
    if len(table.names) == 1:
        return Role.MEASUREMENT
    if re.fullmatch(vocabulary.POSTCODE, name) and sample.distinct[-1] >= 100:
        return Role.POSTCODE
    if re.fullmatch(vocabulary.PHONE, name) and np.median(sample.values) >= 1e6:
        return Role.PHONE
    if position == 0 and table.blank_first_name:
        return Role.COUNTER
    if re.fullmatch(vocabulary.IDENTIFIER, name) or name.endswith(" code"):
        return Role.IDENTIFIER
    read_back_by_r = (position, table.names[0]) == (0, "X") and "Y" not in table.names
    if read_back_by_r and (np.diff(sample.values) > 0).all():
        return Role.COUNTER
    if _is_counter(table.columns[position], sample):
        return Role.COUNTER
    return Role.IDENTIFIER if _has_long_codes(sample, position == 0) else Role.MEASUREMENT


def _has_worded_answers(column: Column) -> bool:
    """A word that many give beside a few numbers is an answer, not a typo."""
    if not column.word_count:
        return False
    sizes = _level_sizes(column, _TEXT_SAMPLE)
    often = (text for text, size in sizes.items() if size >= max(3, sizes.total() / 20))
    return any(is_word(text) and not is_declared_code(text) for text in often)


def _is_clock(sample: _Sample) -> bool:
    """Unlike durations, even sorted ones, it runs on at a steady rate or counts from 1970."""
    if not re.fullmatch(vocabulary.CLOCK, sample.name):
        return False
    values = sample.values
    if values.min() >= 1e8 and values.max() < 3 * values.min():
        return True
    steady = np.linspace(values[0], values[-1], len(values))
    rises = (np.diff(values) >= 0).all()
    return bool(rises and np.abs(values - steady).max() < 0.1 * np.ptp(values))


def _numbers_objects(column: Column, sample: _Sample) -> bool:
    """It rises from row to row, though it may skip, or start again with each image."""
    named = re.fullmatch(f"labels?|{vocabulary.MAYBE_IDENTIFIER}", sample.name)
    if not named or len(sample.distinct) <= _LONGEST_SCALE:
        return False
    head = column.numbers[:_SAMPLE]
    steps = np.diff(head[np.isfinite(head)])
    return bool(steps.size and steps.all() and np.mean(steps > 0) > 0.9)


def _is_counter(column: Column, sample: _Sample) -> bool:
    """Doses and days run from 1 to N too, so any other name keeps a column in."""
    if sample.nameless:
        head = column.numbers[:_SAMPLE]
        steps = np.diff(head[np.isfinite(head)])
        # From another start, it may be years or wavelengths.
        start = head[0] in (0, 1) or head[0] >= 10_000
        return bool(start and len(steps) > 3 and np.mean(steps == 1) > 0.95 and steps.min() >= 0)
    count = len(sample.values)
    if not re.fullmatch(vocabulary.MAYBE_IDENTIFIER, sample.name) or len(sample.distinct) < count:
        return False
    # Measured so closely together, some values would coincide.
    return bool(np.ptp(sample.distinct) < min(10, count / 4) * column.number_count)


def _has_long_codes(sample: _Sample, first: bool) -> bool:
    """Numbers of five or more digits that are written or spread as no measurement is."""
    if re.fullmatch(vocabulary.QUANTITY, sample.name) or sample.distinct[0] < 0:
        return False
    cells, count = sample.cells, len(sample.values)
    if cells.codes is not None and not sample.nameless:
        texts = cells.texts[cells.codes[(cells.codes >= 0) & np.isfinite(cells.numbers)]]
        widths = {len(text) for text in texts if text.startswith("0") and text.isdecimal()}
        if len(widths) == 1 and max(4, np.log10(sample.distinct[-1])) < widths.pop():
            return True
    low, high = sample.distinct[[0, -1]]
    if count < 10 or low < 10_000 or not _all_differ(sample) or high >= 10 * low:
        return False
    if re.fullmatch(vocabulary.MAYBE_IDENTIFIER, sample.name):
        return True
    if sample.nameless:
        return False  # only its neighbours can tell it from a coordinate
    even = np.linspace(low, high, len(sample.distinct))
    uniform = np.abs(sample.distinct - even).max() < 1.4 * (high - low) / np.sqrt(count)
    return bool(high - low < 2 * count or (uniform and low >= (1e5 if first else 1e9)))


def _all_differ(sample: _Sample) -> bool:
    """Or nearly, since a customer may come twice. Prices and counts are often round."""
    differ = len(sample.distinct) >= 0.9 * len(sample.values)
    return bool(differ and np.mean(sample.distinct % 10 == 0) < 0.5)


def _roles_in_company(samples: dict[int, _Sample], last: int) -> dict[int, Role]:
    """What only the other measurements show to be a code."""
    roles = dict.fromkeys(_nameless_identifier(samples), Role.IDENTIFIER)
    continuous = [s for at, s in samples.items() if s.continuous and at not in roles]
    coded = {at: sample for at, sample in samples.items() if _is_coded(sample)}
    scales = {s.stem for s in samples.values() if s.whole and 3 < len(s.distinct) <= _LONGEST_SCALE}
    threes = sum(len(sample.distinct) == 3 for sample in coded.values())
    if len(continuous) >= min(2, len(coded)):
        for at, sample in coded.items():
            is_rating = len(sample.distinct) == 3 and threes > max(3, len(continuous))
            if not is_rating and not (sample.stem and sample.stem in scales):
                roles[at] = Role.CLASS if sample.name == "y" else Role.CATEGORY
    for at in (last, 0, 1) if 0 not in samples or 0 in roles else (last, 0):
        if at in samples and samples[at].nameless:
            others = [s for other, s in samples.items() if other != at and other not in roles]
            if roles.get(at) is Role.CATEGORY or _is_class(samples[at], others):
                return roles | {at: Role.CLASS}
    return roles


def _nameless_identifier(samples: dict[int, _Sample]) -> list[int]:
    """The one column of long whole numbers, if it comes first or has a fixed width."""
    if len(samples) < 2 or not any(sample.nameless for sample in samples.values()):
        return []
    sizes = {at: float(np.median(np.abs(sample.distinct))) for at, sample in samples.items()}
    *_, second, at = sorted(sizes, key=sizes.__getitem__)
    sample = samples[at]
    low, high = sample.distinct[[0, -1]]
    if not (sample.nameless and sample.whole and low >= 0 and len(sample.values) >= 10):
        return []
    long = sizes[at] >= 1e5 if at == 0 else low >= 1e6 and high < 10 * low
    # Measured so closely together, some values would coincide.
    count = len(sample.values)
    packed = at == 0 and low >= 10_000 and len(sample.distinct) == count and high - low < 3 * count
    stands_out = long and sizes[at] > 20 * sizes[second]
    return [at] if _all_differ(sample) and (packed or stands_out) else []


def _is_coded(sample: _Sample) -> bool:
    """Two or three values such as 0 and 1. Those of 4, 6 and 8 cylinders are amounts."""
    values = sample.distinct
    if len(values) > 3 or not sample.whole or len(sample.values) < _ROWS_A_CODE * len(values):
        return False
    if sample.cells.limits is not None or sample.cells.ordered:
        return False
    small = values[0] >= -1 and values[-1] <= (9 if len(values) == 2 and sample.nameless else 3)
    return bool(small) and not re.fullmatch(vocabulary.QUANTITY, sample.name)


def _is_class(sample: _Sample, others: list[_Sample]) -> bool:
    """Unlike a rating or a count, a class comes in blocks, or evenly and with its own means."""
    kinds, count = len(sample.distinct), len(sample.values)
    if not (others and sample.whole and kinds <= min(50, count / _ROWS_A_CODE)):
        return False
    if sample.distinct[0] < -1 or sample.distinct[0] > 2 or sample.distinct[-1] > 2 * kinds:
        return False
    varied = [other for other in others if len(other.distinct) > _LONGEST_SCALE]
    if np.count_nonzero(np.diff(sample.values)) < kinds:
        # A table of ratings may be sorted by one of them, which then shares their scale.
        return not any(np.array_equal(other.distinct, sample.distinct) for other in others)
    if kinds == 2 and all(len(other.distinct) > 3 for other in others):
        return True
    sizes = np.bincount(np.searchsorted(sample.distinct, sample.values))
    if 2 * len(varied) <= len(others) or 4 * sizes.min() < sizes.max():
        return False
    return any(_share_explained(sample, other) > 0.5 for other in varied)


def _share_explained(classes: _Sample, other: _Sample) -> float:
    both = np.isfinite(classes.cells.numbers) & np.isfinite(other.cells.numbers)
    if not both.any():
        return 0.0
    codes = np.searchsorted(classes.distinct, classes.cells.numbers[both])
    values = other.cells.numbers[both] / np.abs(other.distinct).max()
    values -= values.mean()
    between = np.bincount(codes, values) ** 2 / np.maximum(1, np.bincount(codes))
    return float(between.sum() / (values @ values or 1))


def guess_label(table: Table, roles: list[Role]) -> int | None:
    """The class with the clearest name, or else the first column of text with few values."""
    classes = [at for at, role in enumerate(roles) if role is Role.CLASS]
    classes.sort(key=lambda at: vocabulary.doubt_of_label(table.names[at]))
    ranked = (*classes, *(at for at, role in enumerate(roles) if role is Role.TEXT))
    return next((at for at in ranked if _has_few_values(table.columns[at], roles[at])), None)


def _has_few_values(column: Column, role: Role) -> bool:
    sizes = _level_sizes(column, 2000)
    few = 1 < len(sizes) <= min(50, len(column.numbers) / 2)
    return few and (role is Role.CLASS or not is_scattered(sizes.values()))


def _level_sizes(column: Column, most_rows: int) -> Counter[str]:
    rows = _spread_rows(len(column.numbers), (), most_rows).tolist()
    return Counter(filter(None, map(column.cell, rows)))
