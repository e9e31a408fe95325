"""One column of typed values, from NumPy or pandas, as numbers and texts."""

from collections.abc import Sequence
from itertools import count, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Mask
from ..cells import bound_readings, limit_side, maybe_numbers, number_text
from ..table import Column

_EXACT = 2**53  # a float holds every whole number up to this


def array_column(array: NDArray[Any]) -> Column:
    values, hidden = np.asarray(array), np.ma.getmask(array)
    if values.ndim > 1 or values.dtype.names:
        return _of_texts([str(cell) for cell in array.tolist()])
    if values.dtype.kind in "fiu":
        return _of_numbers(values, hidden)
    import pandas as pd

    gaps = pd.isna(values) | hidden
    if values.dtype.kind in "OU":
        words = np.where(gaps, "", values).tolist()
        if set(map(type, words)) == {str}:
            return _of_texts(words)
    cells = pd.Series(values).astype(str) if values.dtype.kind in "mM" else values
    pairs = zip(cells.tolist(), gaps.tolist(), strict=True)
    return _of_texts(["" if gap else _text(cell) for cell, gap in pairs])


def series_column(series: Any) -> Column:
    if series.dtype == "category":
        categories = series_column(series.cat.categories.to_series())
        names = [categories.cell(row) for row in range(len(categories.numbers))]
        return Column.of_texts(series.cat.codes.to_numpy(np.intp), names, bool(series.cat.ordered))
    if series.dtype.kind in "iu" and series.hasnans:  # NumPy would make floats of them
        return _of_numbers(series.fillna(0).to_numpy(), series.isna().to_numpy())
    return array_column(series.to_numpy())


def names_column(cells: Sequence[str]) -> Column:
    """Text even where it is written in digits. An empty cell is missing."""
    texts = list(dict.fromkeys(filter(None, cells)))
    if len(texts) == len(cells):
        return Column.of_texts(np.arange(len(cells), dtype=np.int32), texts)
    places = dict(zip(texts, count()))
    return Column.of_texts(np.fromiter(map(places.get, cells, repeat(-1)), np.int32), texts)


def _of_numbers(values: NDArray[Any], hidden: Mask | np.bool_) -> Column:
    numbers = values.astype(np.float64, copy=False)
    if hidden.any():
        numbers = np.where(hidden, np.nan, numbers)
    if values.dtype.kind == "f" or not (long := np.abs(numbers) >= _EXACT).any():
        return Column(numbers)
    codes = np.where(long, np.cumsum(long) - 1, -1)
    return Column(numbers, codes, values[long].astype(str).astype(object))


def _of_texts(cells: list[str]) -> Column:
    names = names_column(cells)
    texts = names.texts.tolist()
    numbers = np.full(len(texts) + 1, np.nan)
    for index in maybe_numbers([text.strip() for text in texts]):
        options = bound_readings(texts[index])
        if "," not in texts[index]:
            numbers[index] = options.get(".", np.nan)
        elif limit_side(texts[index]) and len(options) == 1:
            (numbers[index],) = options.values()
    return Column(numbers[names.codes], names.codes, names.texts)


def _text(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return number_text(float(cell)) if isinstance(cell, float) else str(cell)
