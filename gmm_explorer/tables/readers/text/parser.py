"""Reading delimited text: pandas parses it, a block of lines at a time."""

import csv
import io
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import numpy as np

from ....engine.arrays import Integers
from ....engine.errors import MAX_ROWS, InputError, check_limit
from ....engine.progress import checkpoint
from ...original import Original
from ...table import Column, ReadOptions, Table, joined, unique_names
from .comments import comments_out, has_marks
from .dialect import WHITESPACE, Dialect, find_dialect
from .numbers import DecimalMarks

if TYPE_CHECKING:
    import pandas as pd

_BLOCK_CHARACTERS = 1_000_000  # pandas holds the interpreter lock for about 10 ms on this much
_HEAD_LINES = 400
_HEAD_CHARACTERS = 200_000
_WIDEST = 5000
_GAPS = ["", "NA", "NaN", "nan"]  # in text only the first is one: NA may be Namibia


def read_text_file(path: Path, options: ReadOptions) -> Table:
    size = path.stat().st_size
    with path.open(encoding=_encoding(path), errors="replace") as stream:
        return read_text(_blocks(stream, size), path.name, options)


def read_pasted(text: str, options: ReadOptions) -> Table:
    return read_text(_blocks(io.StringIO(text, newline=None), len(text)), "Clipboard", options)


def _encoding(path: Path) -> str:
    from charset_normalizer import from_bytes

    with path.open("rb") as raw:
        blocks = iter(lambda: raw.read(65_536), b"")
        # Plain ASCII says nothing about the encoding, so the first other block is the sample.
        sample = next((b for b in blocks if not b.isascii() or b"\0" in b), b"")
        sample += raw.readline() if b"\0" not in sample else b""
    match = from_bytes(
        sample, threshold=2, cp_isolation=["utf_8", "utf_16", "utf_16_le", "cp1252", "latin_1"]
    ).best()
    if match is None:
        raise InputError("it is a binary file, not a table of text")
    return match.encoding


def _blocks(stream: TextIO, size: int) -> Iterator[str]:
    done = 0
    while block := stream.read(_BLOCK_CHARACTERS):
        block += stream.readline(64 * _BLOCK_CHARACTERS)
        done += len(block)
        checkpoint(done / size)
        yield block


def read_text(blocks: Iterable[str], name: str, options: ReadOptions, sheet: bool = False) -> Table:
    """`blocks` are whole lines. Those of a sheet have tabs between their cells."""
    original = Original()
    blocks = _kept_in(original, blocks)
    opening = next(blocks, "")
    if not opening.strip():
        raise InputError("it is empty")
    head = _head(opening)
    dialect = find_dialect(head, options.header, sheet)
    check_limit(len(dialect.names), _WIDEST, "columns")
    decimals = DecimalMarks(dialect, options.decimal)
    body = _Body(dialect, decimals)
    blocks = chain([opening[sum(map(len, head[: dialect.first_line])) :]], blocks)
    for block in blocks:
        body.read(block, blocks)
    return Table(
        name,
        unique_names(dialect.names),
        tuple(body.columns()),
        joined(body.lines),
        "line",
        body.faults,
        dialect.notes,
        read_as=ReadOptions(decimal=decimals.for_parser, separator=dialect.separator),
        original=original,
        blank_first_name=not dialect.names[0] and any(dialect.names),
    )


def _kept_in(original: Original, blocks: Iterable[str]) -> Iterator[str]:
    for index, block in enumerate(blocks):
        block = block if index else block.removeprefix("\ufeff")
        original.append(block.encode(errors="replace"))
        yield block


def _head(opening: str) -> list[str]:
    lines, characters = [], 0
    for line in io.StringIO(opening):
        if "\0" in line:
            raise InputError("it is a binary file, not a table of text")
        lines.append(line)
        characters += len(line)
        if (len(lines) >= _HEAD_LINES or characters > _HEAD_CHARACTERS) and _has_data(lines):
            break
    return lines


def _has_data(lines: list[str]) -> bool:
    """Long blocks of comments must not use up the lines that the layout is judged on."""
    return sum(line.lstrip()[:1] not in "#%/" for line in lines[-100:]) > min(30, len(lines) // 2)


class _Body:
    """Gathers the rows below the header."""

    def __init__(self, dialect: Dialect, decimals: DecimalMarks) -> None:
        self._dialect, self._decimals = dialect, decimals
        self._width = len(dialect.names)
        self._as_text = {
            at: object
            for at in range(self._width)
            if dialect.holds_text[at] or dialect.holds_codes(at) or decimals.needs_care(at)
        }
        self._parts: list[list[Column]] = [[] for _ in dialect.names]
        self._next_line = dialect.first_line + 1
        self._rows = 0
        self.lines: list[Integers] = []
        self.faults: dict[int, str] = {}

    def columns(self) -> Iterator[Column]:
        while self._parts:
            yield Column.joined(self._parts.pop(0))

    def read(self, block: str, following: Iterator[str]) -> None:
        if "\0" in block:
            raise InputError(f"it has binary bytes after line {self._next_line}")
        frame = self._parse(block)
        if frame is None:  # the block ends inside a quoted cell
            block += next(following, "")
            frame = self._parse(block)
        if frame is None:
            line = self._line_numbers(block, -1)[-1]
            raise InputError(f"a quote opened on line {line} is never closed; is the file cut off?")
        lines = self._line_numbers(block, len(frame))
        columns = [self._column(at, frame[at], lines) for at in range(frame.shape[1])]
        filled = [
            ~np.isnan(c.numbers) if c.codes is None else ~np.isnan(c.numbers) | (c.codes >= 0)
            for c in columns
        ]
        kept = np.any(filled, axis=0)
        for row in np.flatnonzero(np.any(filled[self._width :], axis=0)[kept]).tolist():
            self.faults[self._rows + row] = "it has more cells than the header"
        for row in self._commented_out(block, columns[0][kept]):
            self.faults[self._rows + row] = "it is marked as a comment"
        self._rows += int(kept.sum())
        if not block.endswith("\n") and kept[-1] and self._is_short(block.rpartition("\n")[2]):
            self.faults[self._rows - 1] = "the file seems to be cut off here"
        if self._rows > MAX_ROWS:
            raise InputError(f"it has more than {MAX_ROWS:,} rows, which is the limit")
        for parts, column in zip(self._parts, columns, strict=False):
            parts.append(column if kept.all() else column[kept])
        self.lines.append(lines[kept])
        self._next_line += block.count("\n")

    def _without_comments(self, block: str) -> str:
        return self._dialect.comment.sub("", block) if has_marks(block) else block

    def _commented_out(self, block: str, names: Column) -> list[int]:
        comment = self._dialect.row_comment
        if not comment or names.codes is None or not has_marks(block):
            return []
        marked = [code for code, name in enumerate(names.texts) if comments_out(comment, name)]
        return list(map(int, np.flatnonzero(np.isin(names.codes, marked))))

    def _cells_in(self, line: str) -> int:
        separator = self._dialect.separator
        return len(line.split(None if separator == WHITESPACE else separator))

    def _is_short(self, line: str) -> bool:
        return self._cells_in(line) < self._width and all(
            row[-1] for row in self._dialect.sample[:-1]
        )

    def _parse(self, block: str, width: int | None = None) -> "pd.DataFrame | None":
        import pandas as pd

        separator, spare = self._dialect.separator, width or self._width + 1
        # A full-width first row stops pandas from taking a longer one for an index.
        ruler = separator.join(['""'] * spare) + "\n"
        text = self._without_comments(block if block.endswith("\n") else block + "\n")
        try:
            with warnings.catch_warnings(action="ignore"):
                return pd.read_csv(
                    io.StringIO(ruler + text),
                    sep=r"\s+" if separator == WHITESPACE else separator,
                    header=None,
                    dtype=self._as_text,
                    decimal=self._decimals.for_parser,
                    skipinitialspace=True,
                    skip_blank_lines=False,
                    keep_default_na=False,
                    na_values={
                        at: _GAPS[: 1 if at in self._as_text else None] for at in range(spare)
                    },
                    low_memory=False,
                ).iloc[1:]
        except pd.errors.ParserError:
            widest = max(map(self._cells_in, text.split("\n")))
            check_limit(widest, _WIDEST, "cells in one line")
            return self._parse(block, widest) if widest > spare else None

    def _line_numbers(self, block: str, rows: int) -> Integers:
        if rows == block.count("\n") + (not block.endswith("\n")):
            return np.arange(self._next_line, self._next_line + rows, dtype=np.int32)
        lines = self._without_comments(block).removesuffix("\n").split("\n")
        reader = csv.reader(lines, delimiter=self._dialect.separator, skipinitialspace=True)
        starts = [0]
        try:
            for _ in reader:
                spanned = lines[starts[-1] : reader.line_num]
                if rows >= 0 and spanned[1:] and min(map(self._cells_in, spanned)) >= self._width:
                    raise csv.Error
                starts.append(reader.line_num)
        except csv.Error:
            line = self._next_line + starts[-1]
            raise InputError(f"a quote opened on line {line} swallows the lines below it") from None
        return self._next_line + np.array(starts[:-1], np.int32)

    def _column(self, position: int, cells: "pd.Series", lines: Integers) -> Column:
        import pandas as pd

        if cells.dtype.kind in "fiu":
            return Column(cells.to_numpy(np.float64))
        codes, distinct = pd.factorize(cells.to_numpy(object))
        if position >= self._width:
            return Column(
                np.array([0.0 if str(c).strip() else np.nan for c in distinct] + [np.nan])[codes]
            )
        return self._decimals.column(position, codes, distinct, lines)
