"""A sheet's cells as a table. Its first rows are judged as lines of text are."""

import csv
import io
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from ....core.arrays import Integers, Mask
from ....core.errors import InputError
from ....core.progress import checkpoint
from ...cells import maybe_numbers
from ...table import Column, ReadOptions, Table, unique_names
from ..columns import names_column
from ..matrices import check_shape
from ..text.dialect import Dialect, find_dialect
from ..text.numbers import DecimalMarks

_BLOCK_CELLS = 20_000
_HEAD_ROWS, _FEWEST_HEAD_ROWS = 250, 100
_NUMBERS = {float, int}  # by exact type, since a bool is an int too


def read_sheet(sheet: Any, name: str, options: ReadOptions) -> Table:
    cells = _filled_columns(sheet)
    if not cells:
        raise InputError(f"the sheet “{sheet.name}” is empty")
    check_shape(len(cells[0]), len(cells))
    dialect = _dialect(cells, max(sheet.start[0], options.header_line or 0), options)
    decimals = DecimalMarks(dialect, options.decimal)
    rows = np.arange(dialect.first_line + 1, len(cells[0]) + 1, dtype=np.int32)
    columns = [
        _column(column[dialect.first_line :], position, decimals, rows)
        for position, column in enumerate(cells)
    ]
    kept = _rows_of_data(columns, dialect)
    return Table(
        name,
        unique_names(dialect.names),
        tuple(columns if kept.all() else (column[kept] for column in columns)),
        rows[kept],
        notes=dialect.notes,
        read_as=ReadOptions(decimal=decimals.applied, header_line=dialect.header_line),
        blank_first_name=not dialect.names[0] and any(dialect.names),
    )


def _filled_columns(sheet: Any) -> list[list[Any]]:
    """From the sheet's first row on. An empty cell is an empty string."""
    if not sheet.height:
        return []
    columns: list[list[Any]] = [[] for _ in range(sheet.width)]
    rows = sheet.iter_rows(preserve_errors=True)
    while block := list(islice(rows, 1 + _BLOCK_CELLS // sheet.width)):
        for column, cells in zip(columns, zip(*block, strict=True), strict=True):
            column += cells
        checkpoint(len(columns[0]) / (sheet.end[0] + 1))
    return [column for column in columns if any(column) or column.count("") < len(column)]


def _dialect(cells: list[list[Any]], above: int, options: ReadOptions) -> Dialect:
    width = len(cells)
    height = above + min(_HEAD_ROWS, max(_FEWEST_HEAD_ROWS, _BLOCK_CELLS // width))
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        zip(*(map(_on_one_line, column[:height]) for column in cells), strict=True)
    )
    text.seek(0)
    dialect = find_dialect(list(text), replace(options, separator=None), sheet=True)
    # Cells beyond the header become columns without a name.
    spare = [""] * (width - len(dialect.names))
    sample = [row + spare for row in dialect.sample]
    return replace(dialect, names=dialect.names + spare, sample=sample)


def _on_one_line(cell: object) -> str:
    text = _text(cell)
    if isinstance(cell, float):
        # A fourth decimal says that the point in 1.234 does not separate thousands.
        decimals = text.partition(".")[2]
        return text.removesuffix(".0") + "0" * (len(decimals) == 3 and decimals.isdecimal())
    return " ".join(text.splitlines())


def _text(cell: Any) -> str:
    return str(getattr(cell, "value", cell))  # an error such as #DIV/0! has its text there


def _column(cells: list[Any], position: int, decimals: DecimalMarks, rows: Integers) -> Column:
    checkpoint()
    kinds = set(map(type, cells))
    if kinds <= _NUMBERS:
        return Column(np.array(cells, float))
    numbers = np.full(len(cells), np.nan)
    worded = np.ones(len(cells), bool)
    if kinds & _NUMBERS:
        worded = ~np.fromiter(map(_NUMBERS.__contains__, map(type, cells)), bool, len(cells))
        objects = np.fromiter(cells, object, len(cells))
        numbers[~worded] = objects[~worded]
        cells = objects[worded].tolist()
    if kinds - _NUMBERS != {str}:
        cells = list(map(_text, cells))
    names = names_column(cells)
    codes = np.full(len(numbers), -1, np.int32)
    codes[worded] = np.asarray(names.codes)
    texts = names.texts.tolist()
    if not texts:
        return Column(numbers)
    numbers[worded] = _numbers_in(texts, codes[worded], position, decimals, rows[worded])
    return Column(numbers, codes, names.texts)


def _numbers_in(
    texts: list[str], codes: Integers, position: int, decimals: DecimalMarks, rows: Integers
) -> Any:
    """Numbers that were stored as text, for each of `codes`."""
    if all(map(str.isdecimal, texts)):  # far quicker, and usual for IDs and postcodes
        return np.array([*map(float, texts), np.nan])[codes]
    if not maybe_numbers(texts):
        return np.nan
    return decimals.column(position, codes.astype(np.intp), np.array(texts, object), rows).numbers


def _rows_of_data(columns: list[Column], dialect: Dialect) -> Mask:
    """All but empty rows, and comments, which are alone in their row."""
    kept = np.any([~np.isnan(column.numbers) for column in columns], axis=0)
    for row in np.flatnonzero(~kept).tolist():
        first, *others = (column.cell(row).strip() for column in columns)
        kept[row] = any(others) or bool(first and not dialect.comment.match(first))
    return np.asarray(kept)
