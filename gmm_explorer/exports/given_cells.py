"""A table's cells as its user wrote them, a block of rows at a time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat, zip_longest

import numpy as np
from propcache.api import cached_property

from ..core.arrays import Floats, Mask
from ..core.progress import checkpoint, chunks
from ..tables.cells import is_missing, number_text
from ..tables.original import Original
from ..tables.table import Column, Table, unique_names

SPACES = " "  # as a separator: any run of spaces and tabs
_BLOCK_CELLS = 30_000  # handled between two chances for the window to respond
_INSIDE_QUOTES = r'[^"]*+(?:""[^"]*+)*+'
_CLOSING_QUOTE = re.compile(f'{_INSIDE_QUOTES}"')
_MOST_SURPLUS = 100  # columns, which every row pays for; the last takes any further cells

Cells = Sequence[str]


class GivenCells:
    """A text table is split again from its original. Any other has its cells in its columns.

    With `only`, the other rows are left out.
    """

    def __init__(self, table: Table, only: Mask | None = None) -> None:
        self.table, self._only = table, only
        self.row_count = table.row_count if only is None else int(np.count_nonzero(only))
        original, separator = table.original, table.read_as.separator
        self._text = _Text(original, separator) if original and separator else None
        self.decimal = (self._text and table.read_as.decimal) or "."

    def kept(self, part: slice) -> slice | Mask:
        """Which rows of a block have their cells in it."""
        return slice(None) if self._only is None else self._only[part]

    def column(self, at: int, part: slice) -> Column:
        return self.table.columns[at][part][self.kept(part)]

    @property
    def from_text(self) -> bool:
        return self._text is not None

    @property
    def separator(self) -> str | None:
        """The user's own, if the table shows one."""
        if self._text is None or self._text.separator == SPACES or len(self.header) == 1:
            return None
        return self._text.separator

    @property
    def is_ascii(self) -> bool:
        if self._text:
            return all(map(bytes.isascii, self._text.original.blocks()))
        texts = (self.table.names, *(column.texts for column in self.table.columns))
        return all(all(map(str.isascii, part)) for part in texts)

    @cached_property
    def header(self) -> list[str]:
        """With an empty name over any cells beyond the user's header, which are faults."""
        names, table = self._names(), self.table
        faults = (row for row in sorted(table.faults) if self._only is None or self._only[row])
        starts = (table.lines[row] for row in faults)
        widest = max(map(_filled, self._text.anew().rows(starts)), default=0) if self._text else 0
        return names + [""] * min(widest - len(names), _MOST_SURPLUS)

    def blocks(self, added: int = 0) -> Iterator[tuple[slice, list[Cells]]]:
        """Each block's rows, and its cells by column. `added` columns make the blocks shorter."""
        table, width = self.table, len(self.header)
        text = self._text.anew() if self._text else None
        for part in chunks(table.row_count, 1 + _BLOCK_CELLS // (width + added)):
            checkpoint(part.start / table.row_count)
            if text is None:
                yield part, [_cells(self.column(at, part)) for at in range(len(table.columns))]
                continue
            starts = np.asarray(table.lines[part])[self.kept(part)].tolist()
            if plain := text.plain_columns(starts, width):
                yield part, plain
                continue
            block = list(text.rows(starts))
            for cells in block:
                if len(cells) > width and (filled := _filled(cells)) > width:
                    cells[width - 1 :] = [text.separator.join(cells[width - 1 : filled])]
            if text.separator == SPACES:
                numbers = np.arange(part.start, part.stop)[self.kept(part)]
                for row, cells in zip(numbers.tolist(), block, strict=True):
                    if len(cells) < len(table.columns):
                        self._restore_gaps(cells, row)
            columns: list[Cells] = list(islice(zip_longest(*block, fillvalue=""), width))
            yield part, columns + [[""] * len(block)] * (width - len(columns))

    def _names(self) -> list[str]:
        table, line = self.table, self.table.read_as.header_line
        if self._text and line:
            cells = next(self._text.anew().rows([line]))
            cells = cells[: _filled(cells)]
            blanks = [""] * (len(table.names) - len(cells))
            for names in (cells + blanks, blanks + cells):  # R gives its row names no heading
                if unique_names(names) == table.names:
                    return names
        return ["" if table.blank_first_name else table.names[0], *table.names[1:]]

    def _restore_gaps(self, cells: list[str], row: int) -> None:
        """In aligned text only the reader knows which cells of a short row are the empty ones."""
        columns = self.table.columns
        if not any(column.cell(row) for column in columns):
            return
        for at, column in enumerate(columns):
            if at < len(cells) < len(columns) and not (column.cell(row) or is_missing(cells[at])):
                cells.insert(at, "")


class _Text:
    """Splits as the reader does, but keeps the spaces in a cell, which `csv` cannot do as well.

    It reads forwards only.
    """

    def __init__(self, original: Original, separator: str) -> None:
        self.original, self.separator = original, separator
        if separator == SPACES:
            cell = rf'"({_INSIDE_QUOTES})("?)([^ \t\n]*)|([^ \t\n]+)'
        else:
            cut = re.escape(separator)
            cell = rf'(?: *"({_INSIDE_QUOTES})("?)([^{cut}\n]*)|([^{cut}\n]*))(?:{cut}|\n?\Z)'
        self._cells = re.compile(cell).findall
        self._lines = self._unread = original.lines()
        self._done = 0

    def anew(self) -> "_Text":
        return _Text(self.original, self.separator)

    def plain_columns(self, starts: list[int], width: int) -> list[Cells] | None:
        """All at once, if these rows follow each other, are all so wide and have no quotes."""
        separator, count = self.separator, len(starts)
        if separator == SPACES or not starts or starts[-1] - starts[0] != count - 1:
            return None
        skipped = starts[0] - 1 - self._done
        lines = list(islice(self._lines, skipped, skipped + count))
        text = "".join(lines)
        if '"' in text or set(map(str.count, lines, repeat(separator))) != {width - 1}:
            self._lines, self._done = chain(lines, self._unread), starts[0] - 1
            return None
        self._done = starts[-1]
        cells = text.removesuffix("\n").replace("\n", separator).split(separator)
        return [cells[at::width] for at in range(width)]

    def rows(self, starts: Iterable[int]) -> Iterator[list[str]]:
        """Those that start on these lines, which rise. Empty cells may follow the last."""
        lines, separator = self._lines, self.separator
        for start in starts:
            skipped, self._done = start - 1 - self._done, start
            line = next(islice(lines, skipped, None) if skipped else lines)
            if '"' not in line and separator != SPACES:
                yield line.removesuffix("\n").split(separator)
                continue
            found = self._cells(line)
            while any(quoted and not closed for quoted, closed, _, _ in found[-2:]):
                more = list(_to_the_closing_quote(lines))
                if not more:
                    break
                line, self._done = line + "".join(more), self._done + len(more)
                found = self._cells(line)
            yield [bare or quoted.replace('""', '"') + rest for quoted, _, rest, bare in found]


def _to_the_closing_quote(lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        yield line
        if _CLOSING_QUOTE.match(line):
            return


def _filled(cells: list[str]) -> int:
    """The width without empty cells at the end."""
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)


def word_cells(numbers: Floats, words: Cells) -> list[str]:
    """The texts that these numbers index, and empty cells for NaN."""
    at = np.nan_to_num(numbers, nan=len(words)).astype(np.intp)
    return list(np.array([*words, ""], object)[at])


def _cells(column: Column) -> list[str]:
    cells = list(map(number_text, column.numbers.tolist()))
    if column.codes is not None:
        worded = np.flatnonzero(column.codes >= 0)
        for row, text in zip(worded.tolist(), column.texts[column.codes[worded]], strict=True):
            cells[row] = text
    return cells
