"""The rows below the header, gathered from one block of lines after another."""

import warnings
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from ....core.arrays import Integers, Mask
from ....core.errors import InputError
from ....core.limits import MAX_ROWS
from ....core.threads import ordered_map
from ...cells import readings
from ...table import Column
from .aligned import count_cells, placed
from .blocks import Block, Blocks
from .comments import comments_out, has_marks
from .dialect import Dialect
from .fixed_width import Coded
from .growing import GrowingColumn, part_of_bytes
from .numbers import DecimalMarks
from .rows import WHITESPACE
from .splitting import Cells, Splitter, row_count, swallowing


class Body:
    """Reads up to the line `stop`, from 0."""

    def __init__(
        self, dialect: Dialect, decimals: DecimalMarks, blocks: Blocks, stop: int | None
    ) -> None:
        self._dialect, self._decimals = dialect, decimals
        self._splitter = Splitter(
            dialect, decimals, long=blocks.size > 1.1 * len(blocks.first.content)
        )
        self._width = len(dialect.names)
        self._next_line = dialect.first_line + 1
        self._rows = 0
        lines = blocks.first.line_count * max(1, 1.05 * blocks.size / len(blocks.first.content))
        # A full row has a separator for each cell, so empty lines get little room.
        room = min(int(lines), blocks.size // self._width, MAX_ROWS)
        self.plain = dialect.first_line <= blocks.first.ends  # whether each later line is a row
        self.columns = list(map(GrowingColumn, np.empty((self._width, room))))
        self.lines: list[Integers] = []
        self.faults: dict[int, str] = {}
        self._read(blocks.between(dialect.first_line, stop))

    def _read(self, blocks: Iterable[Block]) -> None:
        # The filters are shared by all threads, so only this one may set them.
        with warnings.catch_warnings(action="ignore"):
            unfinished = b""
            for block, cells in ordered_map(self._split_alone, blocks):
                if cells and not unfinished:
                    self._add(block, cells)
                else:
                    unfinished = self._add_whole_rows(Block(unfinished + block.content))
        if unfinished:
            raise InputError(
                f"a quote opened on line {self._next_line} is never closed; is the file cut off?"
            )

    def _split_alone(self, block: Block) -> tuple[Block, list[Cells] | None]:
        """As if it began with a row. A fault waits until its line is known."""
        with suppress(InputError):
            return block, self._splitter.split(block, 0)
        return block, None

    def _add_whole_rows(self, block: Block) -> bytes:
        """Gives back the last row if the block ends inside one of its quoted cells."""
        whole, cells = block, self._splitter.split(block, self._next_line)
        if cells is None:
            whole = block.between(0, int(self._line_numbers(block, -1)[-1]) - self._next_line)
            cells = self._splitter.split(whole, self._next_line) if whole.content else None
        if cells is None:
            return block.content
        self._add(whole, cells)
        return block.content[len(whole.content) :]

    def _add(self, block: Block, cells: list[Cells]) -> None:
        lines = self._line_numbers(block, row_count(cells))
        unplaced: list[int] = []
        if self._dialect.separator == WHITESPACE:
            cells, unplaced = self._with_gaps_placed(block, cells, lines)
        columns = [self._column(at, own, lines) for at, own in enumerate(cells)]
        cut_off = block.is_open
        if (kept := _filled_rows(columns)) is not None:
            columns, lines = [column[kept] for column in columns], lines[kept]
            cut_off = cut_off and kept[-1]
        for surplus in columns[self._width :]:
            self._blame(np.flatnonzero(_is_filled(surplus)), "it has more cells than the header")
        if unplaced:
            short = np.flatnonzero(np.isin(lines, unplaced))
            self._blame(short, "it is short of cells, and nothing shows of which")
        self._blame(self._commented_out(block, lines), "it is marked as a comment")
        if cut_off and self._is_short(block.content.rpartition(b"\n")[2].decode(errors="replace")):
            self._blame([len(lines) - 1], "the file seems to be cut off here")
        self._rows += len(lines)
        if self._rows > MAX_ROWS:
            raise InputError(f"it has more than {MAX_ROWS:,} rows, which is the limit")
        for whole, part in zip(self.columns, columns, strict=False):
            whole.add(part)
        self.lines.append(lines)
        self._next_line += block.ends
        self.plain &= block.plain

    def _blame(self, rows: Iterable[int], fault: str) -> None:
        self.faults.update((self._rows + int(row), fault) for row in rows)

    def _commented_out(self, block: Block, lines: Integers) -> list[int]:
        comment = self._dialect.row_comment
        if not comment or block.plain or not (has_marks(block.text) and comment.search(block.text)):
            return []
        texts, starts = block.text.split("\n"), (lines - self._next_line).tolist()
        return [row for row, start in enumerate(starts) if comments_out(comment, texts[start])]

    def _with_gaps_placed(
        self, block: Block, columns: list[Cells], lines: Integers
    ) -> tuple[list[Cells], list[int]]:
        """Spaces do not show an empty cell. Also gives the short lines that stay in doubt."""
        spans, needed = self._dialect.spans, max(self._dialect.numeric, default=0) + 1
        last = columns[min(len(spans) or needed, self._width) - 1]
        lacking = last.codes < 0 if isinstance(last, Coded) else np.isnan(last)
        starts = (lines[lacking] - self._next_line).tolist()
        texts = self._splitter.bare(block).split("\n") if starts else []
        unplaced, moved = [], False
        for start in starts:
            count = count_cells(texts[start])
            if not 0 < count < self._width or texts[start].count('"') % 2:
                continue
            cells = placed(texts[start], spans)
            if cells and not all(cells[:count]):
                texts[start], moved = " ".join(cell or '""' for cell in cells), True
            elif not cells and count < needed:
                unplaced.append(self._next_line + start)
        mended = self._splitter.split_text("\n".join(texts), self._next_line) if moved else None
        return mended or columns, unplaced

    def _cells_in(self, line: str) -> list[str]:
        separator = self._dialect.separator
        return line.split(None if separator == WHITESPACE else separator)

    def _is_short(self, line: str) -> bool:
        return len(self._cells_in(line)) < self._width and all(self._dialect.columns[-1][:-1])

    def _line_numbers(self, block: Block, rows: int) -> Integers:
        if rows == block.line_count:
            return np.arange(self._next_line, self._next_line + rows, dtype=np.int32)
        lines = self._splitter.bare(block).removesuffix("\n").split("\n")
        starts = []
        for start, end, _ in self._splitter.records(lines, self._next_line):
            if rows >= 0 and end > start + 1 and all(map(self._is_row, lines[start:end])):
                raise swallowing(self._next_line + start)
            starts.append(start)
        return self._next_line + np.array(starts, np.int32)

    def _is_row(self, line: str) -> bool:
        """Whether a line within quotes would be a full row of data without them."""
        cells, numeric = self._cells_in(line.replace('"', "")), self._dialect.numeric
        return len(cells) >= self._width and any(
            readings(cells[at]) for at in numeric if at < len(cells)
        )

    def _column(self, position: int, cells: Cells, lines: Integers) -> Column:
        if not isinstance(cells, Coded):
            return part_of_bytes(cells) if cells.dtype.kind == "S" else Column(cells)
        if position < self._width:
            return self._decimals.column(position, *cells, lines)
        marks = [0.0 if str(cell).strip() else np.nan for cell in cells.distinct]
        return Column(np.array([*marks, np.nan])[cells.codes])


def _is_filled(column: Column) -> Mask:
    if column.codes is None:
        return ~np.isnan(column.numbers)
    worded = column.codes >= 0
    return worded if worded.all() else worded | ~np.isnan(column.numbers)


def _filled_rows(columns: list[Column]) -> Mask | None:
    """None if all are, which the first column mostly shows."""
    filled = np.zeros(len(columns[0].numbers), bool)
    for column in columns:
        filled |= _is_filled(column)
        if filled.all():
            return None
    return filled
