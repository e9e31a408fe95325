"""Reading a sheet of an .xlsx workbook. Its rows go the same way as lines of text."""

import csv
import io
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from ...engine.errors import InputError
from ...engine.progress import checkpoint
from ..table import ReadOptions, Table, part_note, pick_part
from .matrices import check_unpacked_size
from .text.parser import read_text

_BLOCK_ROWS = 1000


def read_workbook(path: Path, options: ReadOptions) -> Table:
    import openpyxl

    check_unpacked_size(path)
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = tuple(sheet.title for sheet in book.worksheets)
        if options.table is None:
            shown_first = sorted(sheets, key=lambda title: book[title].sheet_state != "visible")
            chosen = next((title for title in shown_first if _has_table(book[title])), sheets[0])
        else:
            chosen = pick_part(options.table, sheets, "it", "sheet")
        table = read_text(_blocks(book[chosen]), path.name, options, sheet=True)
    notes = table.notes + (part_note(chosen, sheets, "sheet") if options.table is None else ())
    return replace(table, line_word="row", parts=sheets, part=chosen, notes=notes)


def _has_table(sheet: Any) -> bool:
    """A cover sheet may hold a date or a version, but not rows of numbers."""
    rows = sheet.iter_rows(max_row=100, values_only=True)
    return sum(any(isinstance(value, int | float) for value in row) for row in rows) > 2


def _blocks(sheet: Any) -> Iterator[str]:
    expected, done = sheet.max_row or 0, 0
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut the sheet short
    rows = sheet.iter_rows(values_only=True)
    width = 0
    while block := [[_text(value) for value in row] for row in islice(rows, _BLOCK_ROWS)]:
        width = max(width, *map(len, block))
        if not width:
            raise InputError(f"the sheet “{sheet.title}” is empty")
        text = io.StringIO()
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
            row + [""] * (width - len(row)) for row in block
        )
        done += len(block)
        checkpoint(done / max(expected, done))
        yield text.getvalue()


def _text(value: object) -> str:
    if isinstance(value, float) and "." in (text := repr(value)) and "e" not in text:
        # A fourth decimal says that the point in 1.234 does not separate thousands.
        return text + "0" * (len(text.partition(".")[2]) == 3)
    return "" if value is None else " ".join(str(value).splitlines())
