"""Telling a category from a column that singles people out, and which levels may be shown."""

import re
from collections.abc import Collection

import numpy as np

from ..core.arrays import Mask
from ..engine.data.dataset import Classes
from . import vocabulary

LEAST_ROWS = 10  # of a level that is shown
_FEW_LEVELS = 8
_CONTACT = r"[^\s@]@[^\s@]+\.\w|^\+\d[\d ()./-]{7,}$|^\(?\d{3}\)?[ .-]\d{2,4}[ .-]\d{4}$"


def identifies(name: str, levels: Collection[str]) -> bool:
    """Whether texts are names, addresses or the like. `name` is in the vocabulary's spelling."""
    if 2 * sum(bool(re.search(_CONTACT, level[:200])) for level in levels) > len(levels):
        return True
    if re.fullmatch(vocabulary.CLASS, name):
        return False
    if re.fullmatch(vocabulary.PERSONAL, name) or re.fullmatch(vocabulary.IDENTIFIER, name):
        return True
    # “Name” may also head three species, and “New York” is written like a person.
    signs = (
        bool(re.fullmatch(vocabulary.MAYBE_PERSONAL, name)),
        len(levels) > _FEW_LEVELS,
        sum(map(_is_like_a_full_name, levels)) > 0.8 * len(levels),
    )
    return sum(signs) > 1


def _is_like_a_full_name(text: str) -> bool:
    words = text.split()
    return 2 <= len(words) <= 5 and words[0][0].isupper() and words[-1][0].isupper()


def is_scattered(sizes: Collection[int]) -> bool:
    """Whether many levels have a handful of rows each, as the people in a table of visits do."""
    rare = sum(size for size in sizes if size < LEAST_ROWS)
    return len(sizes) > _FEW_LEVELS and 2 * rare > sum(sizes)


def is_free_text(sizes: Collection[int]) -> bool:
    """Whether most answers are given by one row or a few, though some may be common."""
    single = sum(size == 1 for size in sizes)
    varied = len(sizes) > _FEW_LEVELS and 2 * single > len(sizes)
    return varied or 2 * len(sizes) > sum(sizes) or is_scattered(sizes)


def common_levels(classes: Classes) -> Mask:
    """The levels that so many rows share that they point at nobody."""
    sizes = np.bincount(classes.codes[classes.codes >= 0], minlength=len(classes.names))
    return np.asarray((sizes >= LEAST_ROWS) & (not is_scattered(sizes.tolist())))
