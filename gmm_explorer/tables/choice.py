"""Which columns are fitted, as numbers or as categories, and which stand beside them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.errors import InputError
from . import vocabulary
from .categories import is_free_text, is_scattered
from .class_codes import rare_counts
from .levels import MAX_LEVELS, levels_of
from .ratings import is_scale_with_abstentions
from .roles import Role, guess_label, holds_numbers
from .spec import DataSpec
from .table import Column, Table

_LEAST_ROWS = 8  # with fewer, any column may have two values
_FEW_MIXED = 8  # levels, as in 1, 2, “3 or more”
_PAIRS = ((0, 1), (1, 2), (-1, 1))
_DOUBTFUL = (Role.SPARSE, Role.CLOCK, Role.UNIT)
_WORDED = (Role.TEXT, Role.CLASS, Role.CATEGORY, Role.MIXED)


@dataclass(frozen=True)
class Choice:
    """Positions in the table."""

    numbers: list[int]
    categories: list[int]
    label: int | None
    weights: int | None


def choose(table: Table, spec: DataSpec, roles: list[Role]) -> Choice:
    """Columns of two codes that are left out get the role of a category."""
    label = table.position(spec.label_column) if spec.label_column else None
    weighing = table.weights_column if spec.weights_column is None else spec.weights_column
    weights = table.position(weighing) if weighing else None
    guess = guess_label(table, roles) if spec.label_column is None else None
    listed = not isinstance(spec.categories, str)
    categories = _positions(table, spec.categories) if listed else []
    if spec.columns is None:
        numbers = [at for at, role in enumerate(roles) if role is Role.MEASUREMENT and at != label]
        numbers = _despite_guesses(table, spec, roles, numbers, (label, weights))
        if spec.categories != "none":
            for at in _two_coded(table, numbers, spec.categories == "all"):
                if table.names[at] not in dict(spec.transforms):
                    roles[at] = Role.CATEGORY
                    numbers.remove(at)
    else:
        numbers = _positions(table, spec.columns)
        categories += _categories_among(table, numbers, spec, roles)
        if not (numbers or categories or spec.categories == "all"):
            raise InputError("Choose at least one column to fit.")
    if spec.categories == "all" or (spec.categories == "auto" and spec.columns is None):
        measured = [at for at in numbers if at != weights]
        others = [at for at in range(len(roles)) if at not in (label, weights, *numbers)]
        unnamed = _unnamed_categories(table, spec, roles, others, measured, guess)
        # The other questions are fitted as ratings, so these must not be lost.
        coded = (at for at in others if roles[at] is Role.CATEGORY)
        scales = (at for at in coded if is_scale_with_abstentions(table.columns[at]))
        categories += sorted({*unnamed, *scales})
    if spec.columns is None:
        taken = (*numbers, *categories, label, weights)
        for at in (
            at for at in dict.fromkeys(map(table.position, spec.unrelated)) if at not in taken
        ):
            column = table.columns[at]
            as_levels = isinstance(spec.categories, str) and spec.categories != "none"
            if as_levels and looks_categorical(column, roles[at]):
                categories.append(at)
            elif holds_numbers(column):
                numbers = sorted([*numbers, at])
    categories = list(dict.fromkeys(categories))
    numbers = [at for at in numbers if at not in categories]
    if [*numbers, *categories] == [weights]:
        raise InputError(f"Column “{weighing}” holds the weights, which leaves no column to fit.")
    for at in numbers:
        if not table.columns[at].exact_count:
            raise InputError(f"Column “{table.names[at]}” holds no numbers to fit.")
    for at in categories:
        if reason := why_no_category(table.columns[at], roles[at]):
            raise InputError(f"Column “{table.names[at]}” cannot be a category: {reason}.")
    if guess is not None and guess not in (*numbers, *categories, weights):
        label = guess
    numbers, categories = ([at for at in part if at != weights] for part in (numbers, categories))
    return Choice(numbers, categories, label, weights)


def _despite_guesses(
    table: Table,
    spec: DataSpec,
    roles: list[Role],
    numbers: list[int],
    beside: tuple[int | None, ...],
) -> list[int]:
    """Adds those that an option takes to be fitted, and the doubtful ones if there is no other."""
    wanted = {table.position(name) for name, _ in spec.transforms}
    if not any(at not in beside for at in numbers):
        doubtful = (at for at, role in enumerate(roles) if role in _DOUBTFUL)
        wanted |= {at for at in doubtful if not _has_two_codes(table.columns[at])}
    able = (at for at in wanted if at not in beside and holds_numbers(table.columns[at]))
    return sorted({*numbers, *able})


def why_no_category(column: Column, role: Role) -> str:
    """Empty if the user may mark it as one."""
    if (levels := levels_of(column)) is None:
        return f"it has more than {MAX_LEVELS} different values, which is the limit"
    sizes = levels.sizes.tolist()
    if not sizes:
        return "it is empty"
    personal = role is Role.IDENTIFIER and column.word_count and is_scattered(sizes)
    if personal or 1 < len(sizes) == sum(sizes) or (2 * len(sizes) > sum(sizes) > 2 * _LEAST_ROWS):
        return "few rows share a value, as in free text or an identifier"
    return ""


def is_offered(table: Table, position: int, role: Role) -> bool:
    """Whether a column is among “the categories”, which are fitted without being named."""
    column, name = table.columns[position], vocabulary.words(table.names[position])
    if holds_numbers(column) and re.fullmatch(vocabulary.BOOKKEEPING, name):
        return False
    return looks_categorical(column, role)


def looks_categorical(column: Column, role: Role) -> bool:
    if role is Role.SPARSE:
        return _has_two_codes(column)
    if role not in _WORDED or why_no_category(column, role) or not (levels := levels_of(column)):
        return False
    few = role is not Role.MIXED or len(levels.names) <= _FEW_MIXED
    return few and len(levels.names) > 1 and not is_free_text(levels.sizes.tolist())


def shown_role(column: Column, role: Role) -> Role:
    """Guesses go by the role of text, but to the user a few repeated words are a category."""
    return Role.CATEGORY if role is Role.TEXT and looks_categorical(column, role) else role


def _positions(table: Table, names: Sequence[str]) -> list[int]:
    positions = [table.position(name) for name in names]
    for position in positions:
        if positions.count(position) > 1:
            raise InputError(f"Column “{table.names[position]}” is named twice.")
    return positions


def _categories_among(
    table: Table, named: list[int], spec: DataSpec, roles: list[Role]
) -> list[int]:
    """Beside a list of the categories, every other column of numbers is taken as numbers."""
    if spec.categories == "none":
        return []
    coded: list[int] = []
    if isinstance(spec.categories, str):
        scaled = {table.position(name) for name, _ in spec.transforms}
        coded = _two_coded(
            table, [at for at in named if at not in scaled], spec.categories == "all"
        )

    def worded(at: int) -> bool:
        column = table.columns[at]
        if not column.exact_count:
            return roles[at] is not Role.EMPTY
        guessing = isinstance(spec.categories, str) and not holds_numbers(column)
        return guessing and looks_categorical(column, roles[at])

    return [at for at in named if at in coded or worded(at)]


def _has_two_codes(column: Column) -> bool:
    if column.ordered:  # a rating
        return False
    head = column.numbers[:100]
    if (np.abs(head) > 2).any() or (head % 1 > 0).any() or column.number_count < _LEAST_ROWS:
        return False
    counts = {code: np.count_nonzero(column.numbers == code) for code in (-1, 0, 1, 2)}
    pair = tuple(code for code, count in counts.items() if count)
    return pair in _PAIRS and sum(counts.values()) == column.exact_count == column.number_count


def _two_coded(table: Table, positions: list[int], wanted: bool) -> list[int]:
    """The columns of yes and no as numbers. In a bare matrix they must be most, or be wanted."""
    if table.picture is not None or table.painted:
        return []
    found = [at for at in positions if _has_two_codes(table.columns[at])]
    if table.all_measurements and not wanted and 2 * len(found) <= len(positions):
        return []
    counts = rare_counts({at: table.columns[at] for at in positions}) if found else ()
    found = [at for at in found if at not in counts]
    stems = {at: vocabulary.words(table.names[at]).rstrip("0123456789 ") for at in positions}
    scales = {stems[at] for at in positions if at not in found}
    # Among the ratings q1 to q9, one that got only 1 and 2 is a rating still.
    return [at for at in found if stems[at] not in scales or (table.columns[at].numbers == 0).any()]


def _unnamed_categories(
    table: Table,
    spec: DataSpec,
    roles: list[Role],
    others: list[int],
    measured: list[int],
    guess: int | None,
) -> list[int]:
    def prevail(positions: list[int]) -> bool:
        return len(measured) < 2 or len(positions) > len(measured)

    possible = [at for at in others if roles[at] in (*_WORDED, Role.SPARSE)]
    if not (spec.categories == "all" or prevail(possible)):
        return []
    found = [at for at in possible if is_offered(table, at, roles[at])]
    items = [at for at in found if at != guess]
    if guess in found:
        contested = bool(items) or (spec.categories == "all" and not measured)
        asked = spec.categories == "all" and is_label_by_chance(table, guess, spec)
        if asked or (contested and prevail(found) and _is_item(table, guess, items, spec)):
            items = found
    return items if spec.categories == "all" or prevail(items) else []


def is_label_by_chance(table: Table, guess: int, spec: DataSpec) -> bool:
    """Whether nothing but its place made this column the label, as it may a region or a sex."""
    outcome = re.fullmatch(vocabulary.OUTCOME, vocabulary.words(table.names[guess]))
    return not outcome and _is_item(table, guess, [], spec)


def _is_item(table: Table, guess: int, items: list[int], spec: DataSpec) -> bool:
    """Whether the column that would pass for the label is only one more question."""
    name, column = vocabulary.words(table.names[guess]), table.columns[guess]
    if re.fullmatch(vocabulary.CLASS, name) and " " not in name:
        return False
    if spec.hold_labels or re.fullmatch(vocabulary.SURE_CLASS, name):
        answers = [getattr(levels_of(table.columns[at]), "names", ()) for at in (guess, *items)]
        return answers[0] in answers[1:] and not holds_numbers(column)
    return True
