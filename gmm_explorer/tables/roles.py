"""Guessing what each column is for."""

import re
from collections.abc import Sequence
from enum import Enum
from itertools import islice

import numpy as np

from ..core.column_names import placeholder
from ..core.limits import MAX_CLUSTERS
from ..core.progress import checkpoint
from . import vocabulary
from .categories import identifies, is_scattered
from .cells import is_declared_code, is_timestamp, is_word
from .class_codes import explained_by_levels, is_class, is_coded, rare_counts
from .ratings import is_scale_with_abstentions
from .samples import LONGEST_SCALE, ROWS_A_CODE, Sample, level_sizes, spread_rows
from .serial_numbers import (
    are_dates,
    calendar_parts,
    has_long_codes,
    is_clock,
    is_counter,
    nameless_identifier,
    numbers_objects,
    numbers_units,
)
from .table import Column, Table

_TEXT_SAMPLE = 300
_MOST_COMPARED = 20  # columns
_IDLE, _TELLING = 0.05, 0.25  # shares of the variance


class Role(Enum):
    """The value says why a column is not fitted."""

    MEASUREMENT = ""
    COUNTER = "a row counter"
    CLOCK = "a date or time"
    IDENTIFIER = "an identifier"
    UNIT = "a numbering of groups or repeats"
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


def holds_numbers(column: Column) -> bool:
    """Limits without any exact number are brackets, such as <18 and >65."""
    return column.number_count >= max(1, column.word_count) and column.exact_count > 0


def guess_roles(table: Table, totals: Sequence[int]) -> list[Role]:
    rows = spread_rows(table.row_count, totals)
    metadata = vocabulary.survey_metadata(table.names)
    calendar = calendar_parts(table)
    fullest = max(column.number_count for column in table.columns)
    roles: list[Role] = []
    samples: dict[int, Sample] = {}
    for position, column in enumerate(table.columns):
        checkpoint()
        name = vocabulary.words(table.names[position])
        if position in metadata:
            role = Role.METADATA
        elif table.names[position] == table.weights_column:
            role = Role.WEIGHT
        elif table.names[position] in table.clocks or position in calendar:
            role = Role.CLOCK
        elif not holds_numbers(column):
            role = _role_of_text(column, name)
        elif table.all_measurements:
            role = Role.MEASUREMENT
        else:
            sample = Sample(name, column[rows])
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


def _role_of_text(column: Column, name: str) -> Role:
    if not (column.word_count or column.number_count):
        return Role.EMPTY
    levels = level_sizes(column, _TEXT_SAMPLE)
    if identifies(name, levels):
        return Role.IDENTIFIER
    if 2 * sum(map(is_timestamp, levels)) > len(levels):
        return Role.CLOCK
    if re.fullmatch(vocabulary.CLASS, name):
        return Role.CLASS
    if is_scale_with_abstentions(column):
        return Role.CATEGORY
    return Role.MIXED if 10 * column.exact_count > column.word_count else Role.TEXT


def _role_by_itself(table: Table, position: int, sample: Sample) -> Role:
    name, distinct = sample.name, len(sample.distinct)
    if re.fullmatch(vocabulary.OWN_OUTPUT, name) or (
        re.fullmatch(vocabulary.LATER_OUTPUT, name) and "responsibility_1" in table.names[:position]
    ):
        return Role.OUTPUT
    if (distinct > LONGEST_SCALE and is_clock(table.columns[position], sample)) or are_dates(
        sample
    ):
        return Role.CLOCK
    if not sample.whole or sample.cells.limits is not None:
        return Role.MEASUREMENT
    if distinct <= LONGEST_SCALE and _has_worded_answers(sample.cells):
        return Role.CATEGORY
    if distinct < 2:
        return Role.MEASUREMENT
    if table.names[1:] and numbers_objects(table.columns[position], sample):
        return Role.COUNTER
    few = min(MAX_CLUSTERS, max(LONGEST_SCALE, len(sample.values) / ROWS_A_CODE))
    if re.fullmatch(vocabulary.CLASS, name) and distinct <= few:
        return Role.CLASS
    if re.fullmatch(vocabulary.CATEGORY, name) and distinct <= LONGEST_SCALE:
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
    if is_counter(table.columns[position], sample):
        return Role.COUNTER
    if numbers_units(table.columns[position], sample):
        return Role.UNIT
    return Role.IDENTIFIER if has_long_codes(sample, position == 0) else Role.MEASUREMENT


def _has_worded_answers(column: Column) -> bool:
    """A word that many give beside a few numbers is an answer, not a typo."""
    if not column.word_count:
        return False
    sizes = level_sizes(column, _TEXT_SAMPLE)
    often = (text for text, size in sizes.items() if size >= max(3, sizes.total() / 20))
    return any(is_word(text) and not is_declared_code(text) for text in often)


def _roles_in_company(samples: dict[int, Sample], last: int) -> dict[int, Role]:
    """What only the other measurements show to be a code."""
    roles = dict.fromkeys(nameless_identifier(samples), Role.IDENTIFIER)
    continuous = [s for at, s in samples.items() if s.continuous and at not in roles]
    coded = {at: sample for at, sample in samples.items() if is_coded(sample)}
    scales = {s.stem for s in samples.values() if s.whole and 3 < len(s.distinct) <= LONGEST_SCALE}
    threes = sum(len(sample.distinct) == 3 for sample in coded.values())
    if len(continuous) >= min(2, len(coded)):
        counts = rare_counts({at: s.cells for at, s in samples.items()}) if coded else ()
        for at, sample in coded.items():
            is_rating = len(sample.distinct) == 3 and threes > max(3, len(continuous))
            if not (is_rating or at in counts or (sample.stem and sample.stem in scales)):
                roles[at] = Role.CLASS if sample.name == "y" else Role.CATEGORY
    for at in (last, 0, 1) if 0 not in samples or 0 in roles else (last, 0):
        if at in samples and samples[at].nameless:
            others = [s for other, s in samples.items() if other != at and other not in roles]
            if roles.get(at) is Role.CATEGORY or is_class(samples[at], others):
                return roles | {at: Role.CLASS}
    return roles


def guess_label(table: Table, roles: list[Role]) -> int | None:
    """The class with the clearest name, or an outcome, or else the first column of text with few
    values, unless it tells nothing about the measurements and a later one does."""
    classes = [at for at, role in enumerate(roles) if role is Role.CLASS]
    classes.sort(key=lambda at: vocabulary.doubt_of_label(table.names[at]))
    for at in classes:
        if _has_few_values(table.columns[at], roles[at]):
            return at
    texts = (at for at, role in enumerate(roles) if role is Role.TEXT)
    few = (at for at in texts if _has_few_values(table.columns[at], Role.TEXT))
    found = list(islice((at for at in few if not _holds_remarks(table, at)), _MOST_COMPARED))
    for at in found:
        if re.fullmatch(vocabulary.OUTCOME, vocabulary.words(table.names[at])):
            return at
    measured = [at for at, role in enumerate(roles) if role is Role.MEASUREMENT][:_MOST_COMPARED]
    if not (found[1:] and measured):
        return found[0] if found else None
    rows = spread_rows(table.row_count, (), _TEXT_SAMPLE * 3)
    numbers = [table.columns[at].numbers[rows] for at in measured]
    shares = [explained_by_levels(table.columns[at][rows], numbers) for at in found]
    poor = shares[0] < _IDLE and max(shares) > _TELLING
    return found[int(np.argmax(shares)) if poor else 0]


def _holds_remarks(table: Table, position: int) -> bool:
    """Such as flags: a mostly empty column that has no name, though others have."""
    unnamed = table.names[position] == placeholder(position) and not table.nameless
    return unnamed and 2 * table.columns[position].word_count < table.row_count


def _has_few_values(column: Column, role: Role) -> bool:
    sizes = level_sizes(column, 2000)
    few = 1 < len(sizes) <= min(50, len(column.numbers) / 2)
    return few and (role is Role.CLASS or not is_scattered(sizes.values()))
