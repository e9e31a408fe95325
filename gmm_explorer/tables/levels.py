"""A column as a category: its levels, in an order that does not depend on that of the rows."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from propcache.api import cached_property

from ..core.arrays import Integers, Mask
from ..core.column_names import tidy
from ..core.progress import checkpoint
from ..engine.model.blocks import NO_LEVEL
from .cells import names_nothing, number_text, readings
from .rating_words import in_order
from .table import Column

MAX_LEVELS, MAX_ALL_LEVELS = 100, 2000
_HEAD = 2000  # rows, which show most columns to have too many values
_SCALES = (
    "no|maybe|yes",
    "nein|non|ja|oui",
    "none|very low|low|mild|medium|moderate|high|severe|very high",
    "small|medium|large",
)


@dataclass(frozen=True, eq=False)
class Levels:
    """`codes` (uint8) indexes `names` for each row, or is `NO_LEVEL`."""

    names: tuple[str, ...]
    codes: Integers

    @cached_property
    def sizes(self) -> Integers:
        return np.bincount(self.codes, minlength=NO_LEVEL)[: len(self.names)]

    @property
    def given(self) -> Mask:
        return np.asarray(self.codes != NO_LEVEL)

    def among(self, rows: Mask) -> "Levels":
        """Of these rows alone, without the levels that they lack."""
        if rows.all():
            return self
        part = Levels(self.names, self.codes[rows])
        present = np.flatnonzero(part.sizes)
        renumbered = np.full(NO_LEVEL + 1, NO_LEVEL, np.uint8)
        renumbered[present] = np.arange(len(present))
        return Levels(tuple(self.names[at] for at in present), renumbered[part.codes])


_known: WeakKeyDictionary[Column, Levels | None] = WeakKeyDictionary()


def levels_of(column: Column) -> Levels | None:
    """None if there are more than `MAX_LEVELS`. Each is spelled as most of its cells are."""
    if column not in _known:
        checkpoint()
        few = len(set(map(level_key, _spellings(column[:_HEAD])[0]))) <= MAX_LEVELS + 1
        _known[column] = _levels(*_spellings(column), column.ordered) if few else None
    return _known[column]


@lru_cache(1024)  # a survey has the same answers in every column
def level_key(text: str) -> str:
    """Letter case and width, spaces and a full stop make no new level. A gap has the empty key."""
    plain = " ".join(unicodedata.normalize("NFKC", tidy(text)).casefold().split())
    return "" if names_nothing(text) else plain.removesuffix(".")


def coded_as(column: Column, names: Sequence[str]) -> tuple[Integers, Mask]:
    """Each cell's place among a model's levels, and the cells that have another level."""
    places = {level_key(name): at for at, name in enumerate(names)} | {"": NO_LEVEL}
    numbered = {readings(name).get("."): at for at, name in enumerate(names)}
    numbered.pop(None, None)
    texts, cells = _spellings(column)
    found = [places.get(level_key(t), numbered.get(readings(t).get("."), -1)) for t in texts]
    codes = np.array([*found, NO_LEVEL], np.int16)[cells]
    return np.where(codes < 0, NO_LEVEL, codes).astype(np.uint8), codes < 0


def _spellings(column: Column) -> tuple[list[str], Integers]:
    """Some texts, and each cell's place among them or −1."""
    numbered, texts = np.isfinite(column.numbers), list[str]()
    cells = np.full(len(numbered), -1, np.intp)
    if column.codes is not None:
        worded = column.codes >= 0
        if column.exact_count and not column.word_count:  # 1, 1.0 and 01 are one code
            plain = np.array([bool(readings(text)) for text in _texts_at(column, worded)[0]], bool)
            worded[worded] = ~plain[_texts_at(column, worded)[1]]
        texts, cells[worded] = _texts_at(column, worded)
        numbered &= ~worded
    numbers = column.numbers[numbered] + 0.0  # without −0
    values = np.unique(numbers)
    cells[numbered] = len(texts) + np.searchsorted(values, numbers)
    return [*texts, *map(number_text, values.tolist())], cells


def _texts_at(column: Column, rows: Mask) -> tuple[list[str], Integers]:
    codes = np.asarray(column.codes)[rows]
    present = np.bincount(codes, minlength=len(column.texts)) > 0
    return column.texts[present].tolist(), (np.cumsum(present) - 1)[codes]


def _levels(texts: list[str], cells: Integers, ordered: bool) -> Levels | None:
    keys, sizes = list(map(level_key, texts)), np.bincount(cells + 1, minlength=len(texts) + 1)[1:]
    spelled: dict[str, Counter[str]] = defaultdict(Counter)
    for key, text, size in zip(keys, texts, sizes.tolist(), strict=True):
        if key:
            spelled[key][" ".join(tidy(text).split())] += size
    if len(spelled) > MAX_LEVELS:
        return None
    scales = (scale.split("|") for scale in _SCALES)
    scale = next((steps for steps in scales if spelled.keys() <= set(steps)), None)
    if not scale and spelled.keys() <= set(rating := in_order(spelled.keys())):
        scale = rating
    order = (
        list(spelled) if ordered else sorted(spelled, key=scale.index if scale else _natural_order)
    )
    places = {key: at for at, key in enumerate(order)} | {"": NO_LEVEL}
    codes = np.array([*map(places.get, keys), NO_LEVEL], np.uint8)[cells]
    names = (max(sorted(spelled[key]), key=spelled[key].__getitem__) for key in order)
    return Levels(tuple(names), codes)


def _natural_order(key: str) -> tuple[Any, ...]:
    """By the leading number, as in <18, 18-29, >29; then as text, with g2 before g10."""
    lead = re.match(r"([<≤]?)([>≥]?)[= $€£]*(-?\d+(?:\.\d+)?)", key)
    place = (float(lead[3]), bool(lead[2]) - bool(lead[1])) if lead else (np.inf, 0)
    return place, re.sub(r"\d+", lambda digits: digits[0].zfill(20), key), key
