"""Columns that are filled a block at a time, in room that was set aside for all their rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....core.arrays import Floats, Integers
from ...encoded_texts import EncodedTexts
from ...table import Column, Texts, joined_texts


class GrowingColumn:
    def __init__(self, room: Floats) -> None:
        self._numbers, self._numbered = room, 0
        self._codes: Integers | None = None
        self._texts: list[Texts] = []
        self._rows = self._text_count = 0

    def add(self, part: Column) -> None:
        start, stop = self._rows, self._rows + len(part.numbers)
        if part.has_numbers_stored:
            self._numbers = _with_room(self._numbers, stop)
            self._numbers[self._numbered : start] = np.nan
            self._numbers[start:stop], self._numbered = part.numbers, stop
        if part.codes is not None and self._codes is None:
            self._codes = np.empty(max(stop, len(self._numbers)), np.int32)
            self._codes[:start] = -1
        if self._codes is not None:
            self._codes = _with_room(self._codes, stop)
            if part.codes is None:
                self._codes[start:stop] = -1
            else:
                np.add(part.codes, self._text_count, out=self._codes[start:stop])
                self._codes[start:stop][part.codes < 0] = -1
                self._texts.append(part.texts)
                self._text_count += len(part.texts)
        self._rows = stop

    def finished(self) -> Column:
        numbers = np.broadcast_to(np.nan, self._rows)
        if self._numbered or self._codes is None:
            numbers = _with_room(self._numbers, self._rows)[: self._rows]
            numbers[self._numbered :] = np.nan
        if self._codes is None:
            return Column(numbers)
        return Column(numbers, self._codes[: self._rows], joined_texts(self._texts))


def _with_room(array: NDArray[Any], size: int) -> NDArray[Any]:
    if size <= len(array):
        return array
    larger = np.empty(2 * size, array.dtype)
    larger[: len(array)] = array
    return larger


def part_of_bytes(cells: NDArray[np.bytes_]) -> Column:
    codes = np.arange(len(cells), dtype=np.int32)
    if not (filled := cells.view(np.uint8)[:: cells.itemsize] > 0).all():
        codes, cells = np.where(filled, np.cumsum(filled, dtype=np.int32) - 1, -1), cells[filled]
    return Column(np.broadcast_to(np.nan, len(codes)), codes, EncodedTexts(cells))
