"""A table with added columns as an .xlsx workbook: numbers as numbers, and codes as text."""

import math
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.progress import stage
from ..tables.cells import number_text
from .given_cells import Cells, GivenCells, word_cells

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_575, 16_384, 32_767  # Excel's, below a header
_INSTEAD = "Save the table as .csv instead."
_BEYOND_A_NUMBER = re.compile(r"[$€£¥%]|^\s*[-+]?\d{16,}\s*$")
_PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.(\d+))?")

Value = str | float


def check_sheet_size(rows: int, columns: int) -> None:
    for count, most, what in ((rows, _MOST_ROWS, "rows"), (columns, _MOST_COLUMNS, "columns")):
        if count > most:
            raise InputError(f"An Excel sheet holds {most:,} {what}, not {count:,}. {_INSTEAD}")


def write_sheet(
    given: GivenCells,
    names: Sequence[str],
    added_block: Callable[[slice], Floats],
    words: Mapping[int, Cells],
    file: BinaryIO,
    measurements: Collection[str],
) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    check_sheet_size(given.row_count, len(names))
    with stage(0, 10):
        formats = _number_formats(given, measurements)
    # The library leaves its temporary files behind when it is stopped halfway.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "rows.xlsx")
        book = Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = _Sheet(book, formats)
        sheet.append(names)
        for part, columns in given.blocks(len(names) - len(given.header)):
            values = [*_values(given, part, columns, formats, measurements)]
            for at, added in enumerate(added_block(part)):
                values.append(word_cells(added, words[at]) if at in words else added.tolist())
            for row in zip(*values, strict=True):
                sheet.append(row)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        with path.open("rb") as whole:
            shutil.copyfileobj(whole, file)


def _number_formats(given: GivenCells, measurements: Collection[str]) -> dict[int, str]:
    """The columns that are written as numbers, each with the format that shows it as it was.

    Outside the measurements, one cell such as 02500, +49151 or 2E2, or 1.10 beside 1.2, shows
    that a column holds codes.
    """
    table = given.table
    if not given.from_text:
        return dict.fromkeys(range(len(table.names)), "")
    formats = {at: "" for at, name in enumerate(table.names) if name in measurements}
    decimals = {at: set[int]() for at in range(len(table.names)) if at not in formats}
    padded = set()
    for part, columns in given.blocks():
        for at in list(decimals):
            numbers = given.column(at, part).numbers
            for row in np.flatnonzero(np.isfinite(numbers)).tolist():
                cell = columns[at][row].strip().replace(given.decimal, ".")
                shortest = cell in (number_text(value := float(numbers[row])), repr(value))
                plain = _PLAIN.fullmatch(cell)
                exact = plain and float(cell) == value
                if not (exact or (shortest and "e" in cell and "." in cell)):
                    del decimals[at]
                    break
                decimals[at].add(len(plain[1] or "") if plain else -1)
                if not shortest and cell.endswith("0"):
                    padded.add(at)
    for at, counts in decimals.items():
        if len(counts) == 1 and 0 <= (count := min(counts)) <= 15:
            formats[at] = f"{0:.{count}f}"
        elif at not in padded:
            formats[at] = ""
    return formats


def _values(
    given: GivenCells,
    part: slice,
    columns: Sequence[Cells],
    numeric: Collection[int],
    measurements: Collection[str],
) -> Iterator[Sequence[Value]]:
    for at, cells in enumerate(columns):
        if at not in numeric:
            yield cells
            continue
        column = given.column(at, part)
        is_number = np.isfinite(column.numbers)
        typed_as_text = not given.from_text and given.table.names[at] not in measurements
        if typed_as_text and column.codes is not None:
            is_number &= column.codes < 0
        if column.limits is not None:
            is_number &= column.limits == 0
        yield [
            number if counts and not (given.from_text and _BEYOND_A_NUMBER.search(cell)) else cell
            for cell, number, counts in zip(
                cells, column.numbers.tolist(), is_number.tolist(), strict=True
            )
        ]


class _Sheet:
    def __init__(self, book: Any, number_formats: dict[int, str]) -> None:
        style = cache(lambda code: book.add_format({"num_format": code}))
        self._styles = {at: style(code) for at, code in number_formats.items() if code}
        # As text, a cell stays text when it is edited too.
        self._text = style("@")
        self._lines = book.add_format({"num_format": "@", "text_wrap": True})
        self._sheet, self._row = book.add_worksheet(), 0
        self._sheet.freeze_panes(1, 0)

    def append(self, values: Sequence[Value]) -> None:
        for at, value in enumerate(values):
            if isinstance(value, str):
                self._write_text(at, value)
            elif math.isfinite(value):
                self._sheet.write_number(self._row, at, value, self._styles.get(at))
            else:
                self._write_text(at, number_text(value))
        self._row += 1

    def _write_text(self, at: int, text: str) -> None:
        if len(text) > _LONGEST_CELL:
            raise InputError(
                f"An Excel cell holds {_LONGEST_CELL:,} characters, and one in row "
                f"{self._row + 1:,} has {len(text):,}. {_INSTEAD}"
            )
        style = self._lines if "\n" in text else self._text
        if text.startswith("<r>") and text.endswith("</r>"):  # the library would take it for XML
            self._sheet.write_rich_string(self._row, at, text[0], text[1], text[2:], style)
        elif text:
            self._sheet.write_string(self._row, at, text, style)
