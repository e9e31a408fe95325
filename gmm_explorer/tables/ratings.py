"""Columns of words that are fitted as numbers. A rating is its steps, from low to high."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..core.arrays import Mask
from ..core.errors import InputError
from ..core.limits import check_limit
from ..engine.model.blocks import NO_LEVEL
from . import vocabulary
from .levels import MAX_LEVELS, coded_as, level_key, levels_of
from .rating_words import in_order
from .samples import level_sizes
from .spec import DataSpec
from .table import Column, Table

Steps = tuple[str, ...]

_FEWEST_STEPS, _USUAL_STEPS, _MOST_STEPS = 3, 5, 11
_GLANCED = 50  # rows
# As in “3”, “5 - love it”, “(5) Love it”, “love it (5)” and “5 stars”, not “3 or more” or “2 kg”.
_NUMBERED = (
    r"\(?(?P<number>[-+]?\d{1,3})(?:\)|\s*stars?|(?:\s*[-\u2013\u2014=:.)(]\s*"
    r"|\s+(?=[A-Z][a-z]|(?!or |and |to )[a-z]+ [a-z]))(?P<words>[^\W\d].*?)\)?)?",
    r"(?P<words>[^\W\d].*?)\s*\((?P<number>[-+]?\d{1,3})\)",
    r"(?P<words>[^\W\d]+(?: [^\W\d]+)+|[^\W\d]+(?= [-=]))\s+(?:[-=] )?(?P<number>\d|10)",
)
_NO_ANSWER = r"\bknow\b|unknown|applicable|n/a|refus|prefer not|no answer|no opinion|\bother\b"


def known_ratings(table: Table, spec: DataSpec, totals: Sequence[int]) -> dict[str, Steps]:
    """The spec's own, and the guesses if it leaves room for them."""
    named = {table.names[table.position(name)]: steps for name, steps in spec.ratings}
    for name, steps in named.items():
        keys = set(map(level_key, steps)) - {""}
        if not 1 < len(keys) == len(steps):
            raise InputError(f"The rating “{name}” needs two or more steps, each named once.")
        check_limit(len(steps), MAX_LEVELS, f"steps in the rating “{name}”")
    return (guess_ratings(table, totals) if spec.guess_ratings else {}) | named


def ratings_in_force(table: Table, spec: DataSpec, known: Mapping[str, Steps]) -> dict[str, Steps]:
    """Categories and known classes keep their words."""
    listed = () if isinstance(spec.categories, str) else spec.categories
    worded = {table.position(name) for name in (*listed, spec.label_column) if name}
    named = {table.position(name) for name, _ in spec.ratings}
    return {
        name: steps
        for name, steps in known.items()
        if (at := table.position(name)) not in worded and (spec.categories != "all" or at in named)
    }


def with_ratings(table: Table, ratings: Mapping[str, Steps], totals: Sequence[int]) -> Table:
    """A copy with numbers for the words, each of which must be a step."""
    columns = list(table.columns)
    for name, steps in ratings.items():
        at = table.position(name)
        columns[at], unknown = rated(columns[at], steps)
        unknown[[*totals, *table.faults]] = False
        if unknown.any():
            row = int(unknown.argmax())
            raise InputError(
                f"The rating “{name}” has no step “{columns[at].cell(row)[:40]}” "
                f"({table.line_word} {table.lines[row]}). Add it, or fit the column as a category."
            )
    return replace(table, columns=tuple(columns))


def rated(column: Column, steps: Steps) -> tuple[Column, Mask]:
    """The column as numbers, and its cells that are neither a step, a number nor a gap."""
    places, other = coded_as(column, steps)
    values = np.full(NO_LEVEL + 1, np.nan)
    values[: len(steps)] = step_values(steps)
    numbers = np.where(other, column.numbers, values[places])
    unknown = other & np.isnan(numbers)
    codes = None if column.codes is None else np.where(unknown, column.codes, -1)
    return Column(numbers, codes, column.texts, ordered=True), unknown


def step_values(steps: Steps) -> list[int]:
    """From 1 up, unless the steps have numbers of their own."""
    own = [_anchor(step)[0] for step in steps]
    numbers = sorted(number for number in own if number is not None)
    if len(numbers) == len(steps):
        return numbers
    first = numbers[0] - 1 if numbers and None not in own[1:-1] else 1
    return list(range(first, first + len(steps)))


def guess_ratings(table: Table, totals: Sequence[int]) -> dict[str, Steps]:
    """A column that was declared a category, or is named as the classes, stays so."""
    anchored: dict[str, Steps] = {}
    worded: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    aside = [*totals, *table.faults]
    sound = np.delete(np.arange(table.row_count), aside) if aside else None
    for name, column in zip(table.names, table.columns, strict=True):
        if name in table.nominal or not column.word_count:
            continue
        if column.ordered:
            if (steps := _declared(column)) and vocabulary.doubt_of_label(name):
                anchored[name] = steps
            continue
        rows = column if sound is None else column[sound]
        if not _may_be_scale(rows) or not (levels := levels_of(rows)):
            continue
        if not 1 < len(levels.names) <= _MOST_STEPS or not vocabulary.doubt_of_label(name):
            continue
        keys = {level_key(level): level for level in levels.names}
        if steps := _anchored(levels.names):
            anchored[name] = steps
        elif order := in_order(keys):
            worded[name], spellings = order, keys | spellings
    for name, own in worded.items():
        # Questions share a scale, though nobody may have given one of them the lowest answer.
        wider = (other for other in worded.values() if set(own) <= set(other))
        order = own if len(own) >= _USUAL_STEPS else max(wider, key=len)
        if len(order) >= _FEWEST_STEPS:
            anchored[name] = tuple(spellings.get(key, key.capitalize()) for key in order)
    return {name: anchored[name] for name in table.names if name in anchored}


def _declared(column: Column) -> Steps:
    """The order of a pandas Categorical, with the steps that nobody chose."""
    if column.number_count or not _FEWEST_STEPS <= len(column.texts) <= MAX_LEVELS:
        return ()
    keys = set(map(level_key, column.texts)) - {""}
    sound = len(keys) == len(column.texts) and not any(map(_is_no_answer, keys))
    return tuple(column.texts) if sound else ()


def is_scale_with_abstentions(column: Column) -> bool:
    """A rating but for answers such as “Don't know”, which have no place in its order."""
    if not (column.word_count and _may_be_scale(column)) or not (levels := levels_of(column)):
        return False
    steps = [level for level in levels.names if not _is_no_answer(level)]
    if not _FEWEST_STEPS <= len(steps) <= min(_MOST_STEPS, len(levels.names) - 1):
        return False
    numbered = all(step.isdecimal() for step in steps)
    return bool(numbered or in_order(set(map(level_key, steps))) or _anchored(steps))


def _may_be_scale(column: Column) -> bool:
    """A few rows rule out most columns, which spares a pass over all."""
    keys = {level_key(text) for text in level_sizes(column[:_GLANCED], _GLANCED)} - {""}
    steps = {key for key in keys if not _is_no_answer(key)}
    numbered = any(character.isdigit() for step in steps for character in step)
    return len(steps) <= _MOST_STEPS and (len(steps) < 3 or numbered or bool(in_order(steps)))


def _is_no_answer(text: str) -> bool:
    return bool(re.search(_NO_ANSWER, level_key(text)))


def _anchor(step: str) -> tuple[int | None, str]:
    found = next(filter(None, (re.fullmatch(form, step) for form in _NUMBERED)), None)
    number, words = (int(found["number"]), found["words"] or "") if found else (None, step)
    return number, level_key(words)


def _anchored(levels: Sequence[str]) -> Steps:
    """Numbers of which some have words, or numbers between two worded ends."""
    anchors = {level: _anchor(level) for level in levels}
    numbers = {level: number for level, (number, _) in anchors.items() if number is not None}
    words = {said: level for level, (_, said) in anchors.items() if said}
    starred = all(re.fullmatch(r"\d+ ?stars?", level) for level in levels)
    if not numbers or not (words or starred) or any(map(_is_no_answer, words)):
        return ()
    steps, low, high = (
        sorted(numbers, key=numbers.__getitem__),
        *np.sort([*numbers.values()])[[0, -1]],
    )
    if len(levels) < _FEWEST_STEPS or high - low >= _MOST_STEPS:
        return ()
    if len(numbers) == len(levels):
        # With words at every number, they may be codes, as in “1 - north”.
        said = [anchors[step][1] for step in steps]
        telling = ({said[0], said[-1]}, set(said[:3]), set(said[-3:]))
        is_scale = "" in said or any(len(own) > 1 and in_order(own) for own in telling)
        return tuple(steps) if is_scale else ()
    poles = [words[word] for word in in_order(words) if word in words]
    if len(poles) != 2 or set(poles) & set(numbers):
        return ()
    return (poles[0], *map(str, range(low, high + 1)), poles[1])
