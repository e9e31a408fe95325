"""Columns that are the pixels of a small picture, so that each row is one."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

# Only names that say so: q1_1 to q4_4 are a questionnaire's.
_WORD = r"(?:pixel|pix|px)[ _.]?"
_PLACED = re.compile(
    rf"(?:{_WORD})?(\d{{1,4}})x(\d{{1,4}})|{_WORD}(\d{{1,4}})[ _.](\d{{1,4}})", re.I
)
_COUNTED = re.compile(rf"{_WORD}(\d{{1,6}})", re.I)
_LEAST_SIDE = 3


@dataclass(frozen=True, eq=False)
class PixelGrid:
    """`places` gives each column's pixel, counted row by row from the top left."""

    height: int
    width: int
    places: dict[str, int]

    @classmethod
    def among(cls, names: Iterable[str]) -> "PixelGrid | None":
        """From a row and a column, as in pixel_2_5 or 2x5, or the count in a square: pixel21."""
        placed, counted = {}, {}
        for name in names:
            if found := _PLACED.fullmatch(name):
                row, column = (int(number) for number in found.groups() if number)
                placed[name] = row, column
            elif found := _COUNTED.fullmatch(name):
                counted[name] = int(found[1])
        if counted and not placed:
            first, side = min(counted.values()), math.isqrt(len(counted))
            placed = {name: divmod(at - first, side) for name, at in counted.items()}
            if side**2 != len(counted):
                return None
        if not placed:
            return None
        rows, columns = zip(*placed.values(), strict=True)
        top, left = min(rows), min(columns)
        height, width = max(rows) - top + 1, max(columns) - left + 1
        # Empty margins may have been deleted, but most of the picture must be there.
        if min(height, width) < _LEAST_SIDE or 2 * len(set(placed.values())) < height * width:
            return None
        places = {name: (r - top) * width + c - left for name, (r, c) in placed.items()}
        return cls(height, width, places)
