"""Writing the user's table with computed columns beside it, as text or as a workbook."""

import codecs
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import BinaryIO

import numpy as np
import orjson

from ..core.arrays import Floats, Mask
from ..tables.table import Table, unique_names
from .given_cells import Cells, GivenCells, word_cells
from .row_sheet import check_sheet_size, write_sheet
from .writing import as_texts


def check_rows(table: Table, suffix: str) -> None:
    """The refusal that can be made before the added columns are computed."""
    if suffix == ".xlsx":
        check_sheet_size(table.row_count, len(table.names))


def write_rows(
    table: Table,
    added_names: Sequence[str],
    added_block: Callable[[slice], Floats],
    file: BinaryIO,
    suffix: str,
    measurements: Collection[str] = (),
    only: Mask | None = None,
    words: Mapping[int, Sequence[str]] | None = None,
) -> None:
    """`added_block` gets consecutive slices of the rows, and gives added columns × rows.

    NaN is an empty cell. A workbook has numbers in the columns named in `measurements`, however
    they are spelt. `only` marks the rows to write. An added column whose position is in `words`
    is written as the texts that its numbers index.
    """
    given, words = GivenCells(table, only), words or {}

    def kept_block(part: slice) -> Floats:
        return added_block(part)[:, given.kept(part)]

    names = [*given.header, *unique_names([*table.names, *added_names])[len(table.names) :]]
    if suffix == ".xlsx":
        write_sheet(given, names, kept_block, words, file, measurements)
        return
    separator = _separator(given, suffix)
    header = _lines([[name] for name in as_texts(names)], separator)
    # Without the mark Excel assumes a local code page, or after “ID” a SYLK file.
    plain = given.is_ascii and all(word.isascii() for texts in words.values() for word in texts)
    if not (plain and header.isascii()) or header.startswith(b"ID"):
        file.write(codecs.BOM_UTF8)
    file.write(header)
    for part, columns in given.blocks(len(added_names)):
        added = [
            word_cells(values, as_texts(words[at]))
            if at in words
            else _number_cells(values, given.decimal)
            for at, values in enumerate(kept_block(part))
        ]
        file.write(_lines([*map(as_texts, columns), *added], separator))


def _separator(given: GivenCells, suffix: str) -> str:
    if suffix == ".csv":
        return given.separator or (";" if given.decimal == "," else ",")
    return (suffix == ".txt" and given.separator) or "\t"


def _number_cells(values: Floats, decimal: str) -> Cells:
    """The shortest texts that read back as these numbers, ten times as fast as by `repr`."""
    listed = orjson.dumps(np.ascontiguousarray(values, float), option=orjson.OPT_SERIALIZE_NUMPY)
    text = f"{listed[1:-1].decode()},".replace(".0,", ",").replace("null", "")
    cells = text.replace(",", " ").replace(".", decimal).split(" ")[: len(values)]
    for at in np.flatnonzero(np.isinf(values)).tolist():  # which JSON cannot say
        cells[at] = str(values[at])
    return cells


def _lines(columns: Sequence[Cells], separator: str) -> bytes:
    """Several times as fast as `csv`, since few columns need a look at each cell."""

    def needs_quotes(text: str) -> bool:
        return separator in text or '"' in text or "\n" in text or "\r" in text

    def quoted(cell: str) -> str:
        return '"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell

    safe = [map(quoted, cells) if needs_quotes("".join(cells)) else cells for cells in columns]
    text = "\n".join([*map(separator.join, zip(*safe, strict=True)), ""])
    return text.encode(errors="replace")
