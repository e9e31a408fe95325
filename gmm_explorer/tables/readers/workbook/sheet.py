"""A sheet's cells as a table. Its first rows are judged as lines of text are."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

import numpy as np

from ....core.arrays import Integers, Mask
from ....core.errors import InputError
from ....core.progress import checkpoint
from ....core.wording import counted, listing
from ...cells import maybe_numbers
from ...table import Column, ReadOptions, Table, unique_names
from ..columns import names_column
from ..matrices import check_shape
from ..text.dialect import Dialect, find_dialect
from ..text.numbers import DecimalMarks
from ..text.rows import is_name
from ..text.stacked import (
    SAMPLED,
    Paragraph,
    find_sections,
    section_at,
    section_notes,
    usual_section,
)
from .markup import Markup, Merged

_BLOCK_CELLS = 20_000
_HEAD_ROWS, _FEWEST_HEAD_ROWS = 250, 100
_NUMBERS = {float, int}  # by exact type, since a bool is an int too


def read_sheet(
    sheet: Any, markup: Markup, number: int | None, name: str, options: ReadOptions
) -> Table:
    """`number` is that of a table in the sheet, from 1."""
    by_place = _filled_columns(sheet)
    if not by_place:
        raise InputError(f"the sheet “{sheet.name}” is empty")
    check_shape(sheet.end[0] + 1, len(by_place))
    _fill_merged(by_place, markup.merged)
    sections = find_sections(_paragraphs([*by_place.values()]), "\t", options.header_line)
    chosen = usual_section(sections)
    parts = [sheet.name + f" #{at + 1}" * (at != chosen) for at in range(len(sections))]
    if number is not None and not 0 < number <= len(sections):
        raise InputError(f"the sheet “{sheet.name}” has {counted(len(sections), 'table')}")
    if options.header_line:
        chosen = section_at(sections, options.header_line)
    elif number:
        chosen = number - 1
    start, stop, notes = (
        sections[chosen].start,
        sections[chosen].stop,
        section_notes(sections, parts, chosen, "row"),
    )
    if notes:
        cut = {at: [""] * start + column[start:stop] for at, column in by_place.items()}
        by_place = {at: column for at, column in cut.items() if _is_filled(column)}
    cells = [*by_place.values()]
    dialect = _dialect(cells, max(sheet.start[0], start, options.header_line or 0), options)
    names = unique_names(dialect.names)
    if hidden := [
        f"“{own}”"
        for own, at in zip(names, by_place, strict=False)
        if any(at in span for span in markup.hidden_columns)
    ]:
        notes.append(f"Hidden columns are read too: {listing(hidden)}.")
    decimals = DecimalMarks(dialect, options.decimal)
    rows = np.arange(dialect.first_line + 1, len(cells[0]) + 1, dtype=np.int32)
    columns = [
        _column(column[dialect.first_line :], position, decimals, rows)
        for position, column in enumerate(cells)
    ]
    kept = _rows_of_data(columns, dialect)
    return Table(
        name,
        names,
        tuple(columns if kept.all() else (column[kept] for column in columns)),
        rows[kept],
        notes=(*dialect.notes, *notes),
        parts=tuple(parts),
        part=parts[chosen],
        read_as=ReadOptions(decimal=decimals.applied, header_line=dialect.header_line),
        blank_first_name=not dialect.names[0] and any(dialect.names),
    )


def _filled_columns(sheet: Any) -> dict[int, list[Any]]:
    """By their place, and from the sheet's first row on. An empty cell is an empty string."""
    if not sheet.height:
        return {}
    columns: list[list[Any]] = [[] for _ in range(sheet.width)]
    rows = sheet.iter_rows(preserve_errors=True)
    while block := list(islice(rows, 1 + _BLOCK_CELLS // sheet.width)):
        for column, cells in zip(columns, zip(*block, strict=True), strict=True):
            column += cells
        checkpoint(len(columns[0]) / (sheet.end[0] + 1))
    return {at: column for at, column in enumerate(columns, sheet.start[1]) if _is_filled(column)}


def _is_filled(column: list[Any]) -> bool:
    return any(column) or column.count("") < len(column)


def _fill_merged(columns: dict[int, list[Any]], ranges: list[Merged]) -> None:
    for (top, left), (bottom, right) in ranges:
        checkpoint()
        if top >= len(columns.get(left, ())):
            continue
        value, count = columns[left][top], min(bottom + 1, len(columns[left])) - top
        # A title or a footnote is alone in its row, and belongs to no column.
        if right > left and sum(column[top] != "" for column in columns.values()) < 2:
            continue
        for at, column in columns.items():
            if left <= at <= right:
                column[top : top + count] = [value] * count


def _paragraphs(cells: list[list[Any]]) -> Iterator[Paragraph]:
    empty: Iterable[int] = range(len(cells[0]))
    for column in cells:
        empty = [row for row in empty if column[row] == ""]
    ends = sorted(
        {(row, row + 1) for row in empty} | {(row, row) for row in _inner_headings(cells)}
    )
    for (_, start), (stop, _) in pairwise([(0, 0), *ends, (len(cells[0]), 0)] if ends else []):
        if stop > start:
            yield start, stop, _lines(cells, start, min(stop, start + SAMPLED))


def _inner_headings(cells: list[list[Any]]) -> Iterator[int]:
    """The rows that have words and no number below a row of numbers."""
    counted = [c for c in cells if not _NUMBERS.isdisjoint(map(type, c[:: 1 + len(c) // 50]))]
    for row, (above, cell) in enumerate(pairwise(counted[0] if counted[1:] else ()), 1):
        if type(cell) is str and cell and type(above) in _NUMBERS:
            own = [column[row] for column in counted]
            if set(map(type, own)) == {str} and sum(map(is_name, own)) > 1:
                yield row


def _lines(cells: list[list[Any]], start: int, stop: int) -> list[str]:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        zip(*(map(_on_one_line, column[start:stop]) for column in cells), strict=True)
    )
    text.seek(0)
    return list(text)


def _dialect(cells: list[list[Any]], above: int, options: ReadOptions) -> Dialect:
    width = len(cells)
    height = above + min(_HEAD_ROWS, max(_FEWEST_HEAD_ROWS, _BLOCK_CELLS // width))
    dialect = find_dialect(_lines(cells, 0, height), replace(options, separator=None), sheet=True)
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
