"""Columns of text as bytes of a fixed width: a Python string for each cell would take too long."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...cells import maybe_numbers

Fixed = NDArray[np.bytes_]

_WORD, _WIDEST = 8, 128  # bytes
_DATE = re.compile(rb"\d{1,4}[-/:](?=\d)")
_LONGEST_CURRENCY = 4  # with the point, space or dollar sign that ends it
_GLANCED = 400  # rows
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Coded(NamedTuple):
    """Each row's index into the distinct cells, or −1 if it is empty."""

    codes: NDArray[Any]
    distinct: NDArray[Any]


def fixed_type(sample: Sequence[str]) -> Any:
    """With room for a counter to grow, and for a name that is longer than those seen."""
    lengths = [len(cell.encode()) for cell in set(sample) if cell]
    all_seen = 10 * len(lengths) < len(sample)
    spare = 0 if all_seen else max(lengths) - min(lengths) + 2
    width = _WORD * ((max(lengths) + spare) // _WORD + 1)
    return np.dtype((np.bytes_, width)) if width <= _WIDEST else object


def signs_of(cells: Fixed) -> NDArray[np.uint8]:
    return cells.view(np.uint8).reshape(len(cells), cells.itemsize)


def is_cut_short(cells: Fixed) -> bool:
    return bool(signs_of(cells)[:, -1].any())


def compact(cells: Fixed) -> Fixed | Coded:
    """Names that mostly differ stay as they are. Others are looked at once each."""
    glanced = cells[:_GLANCED].tolist()
    if 2 * len(set(glanced)) > len(glanced) and _are_words(cells):
        return cells
    import pandas as pd

    words = cells.view(np.uint64).reshape(len(cells), cells.itemsize // _WORD)
    keys = words[:, 0]
    for word in words.T[1:]:
        keys = (keys ^ keys >> np.uint64(29)) * _MIXER + word
    codes, seen = pd.factorize(keys, size_hint=_GLANCED)
    if cells.itemsize == _WORD:
        distinct = seen.view(cells.dtype)
    else:
        rows = np.empty(len(seen), np.intp)
        rows[codes] = np.arange(len(codes))
        distinct = cells[rows]
        if not np.array_equal(
            distinct.take(codes).view(np.uint64), words.ravel()
        ):  # one key for two
            distinct, codes = np.unique(cells, return_inverse=True)
    return Coded(codes, np.array([cell.decode() for cell in distinct.tolist()], object))


def _are_words(cells: Fixed) -> bool:
    """Whether none is blank or could be a number."""
    signs = signs_of(cells)
    if date := _DATE.match(cells[0]):
        before, mark, after = signs[:, date.end() - 2 : date.end() + 1].T.copy()
        sure = (mark == date[0][-1]) & (before - np.uint8(48) < 10) & (after - np.uint8(48) < 10)
    else:  # a number that starts with a letter has a currency
        first, *others = signs[:, :_LONGEST_CURRENCY].T.copy()
        sure = (first | 32) - np.uint8(97) < 26
        for sign in others:
            sure &= (sign - np.uint8(1) >= ord("$")) & (sign != ord(".")) & (sign < 128)
    doubtful = [cell.decode().strip() for cell in cells[~sure].tolist() if cell]
    return all(doubtful) and not maybe_numbers(doubtful)
