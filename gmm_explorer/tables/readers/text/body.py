"""The rows below the header: pandas parses them, a block of lines at a time."""

import csv
import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from ....core.arrays import Integers
from ....core.errors import InputError
from ....core.limits import MAX_ROWS
from ...cells import readings
from ...table import Column
from .ahead import worked_ahead
from .aligned import count_cells, placed
from .comments import comments_out, has_marks, without_comments
from .dialect import Dialect
from .identifiers import are_identifiers, identifier_column, identifier_type
from .numbers import DecimalMarks
from .rows import WHITESPACE, is_plain, line_ends

if TYPE_CHECKING:
    import pandas as pd

_MOST_PADDING = 50_000_000  # cells in a block
_FEWEST_FOR_LEVELS = 300  # rows
_GAPS = ["", "NA", "NaN", "nan"]  # in text only the first is one: NA may be Namibia


def _exact_floats(pandas_version: str) -> dict[str, Any]:
    """Before 3.1, the fast way of pandas could be wrong in the last digit."""
    version = tuple(map(int, pandas_version.split(".")[:2]))
    return {"float_precision": "round_trip"} if version < (3, 1) else {}


def _check_padding(block: str, ends: int, width: int, line: int) -> None:
    """pandas fills each short line up with empty cells."""
    if ends * width > _MOST_PADDING + 4 * len(block):
        raise InputError(f"from line {line} on, very many lines lack most of its {width:,} columns")


class Body:
    """Gathers the rows below the header."""

    def __init__(self, dialect: Dialect, decimals: DecimalMarks, all_plain: bool) -> None:
        self._dialect, self._decimals = dialect, decimals
        self._width = len(dialect.names)
        self._as_text: dict[int, Any] = {
            at: self._text_type(at)
            for at in range(self._width)
            if dialect.holds_text[at] or dialect.holds_codes(at) or decimals.needs_care(at)
        }
        self._parts: list[list[Column]] = [[] for _ in dialect.names]
        self._next_line = dialect.first_line + 1
        self._rows = 0
        self._ends, self._plain = 0, all_plain  # of the block in hand
        self._all_plain = all_plain
        self.lines: list[Integers] = []
        self.faults: dict[int, str] = {}

    def _text_type(self, position: int) -> Any:
        """Making a Python string of each cell would take longer than all the rest."""
        if not self._dialect.holds_text[position] or self._dialect.separator == WHITESPACE:
            return object
        sample = [row[position] for row in self._dialect.sample]
        few = 10 * len(set(sample)) < len(sample) > _FEWEST_FOR_LEVELS
        return "category" if few else identifier_type(sample) or object

    def columns(self) -> Iterator[Column]:
        while self._parts:
            yield Column.joined(self._parts.pop(0))

    def read(self, blocks: Iterable[str]) -> None:
        # The filters are shared by all threads, so only this one may set them.
        with warnings.catch_warnings(action="ignore"):
            self._read(worked_ahead(self._parsed_alone, blocks))

    def _parsed_alone(self, block: str) -> "tuple[int, pd.DataFrame] | None":
        """Its line ends and rows, unless those or a fault's line depend on the blocks above."""
        if not self._all_plain or "\0" in block:
            return None
        with suppress(InputError):
            # Without quotes each row is a line, which spares a narrow table the count.
            counts = '"' in block or len(block) * self._width > _MOST_PADDING
            ends = line_ends(block.encode()) if counts else 0
            _check_padding(block, ends, self._width, 0)
            if (frame := self._parse(block)) is not None:
                return ends if counts else len(frame) - (not block.endswith("\n")), frame
        return None

    def _read(self, blocks: "Iterable[tuple[str, tuple[int, pd.DataFrame] | None]]") -> None:
        unfinished, frame = "", None
        for more, parsed in blocks:
            if parsed and more and not unfinished:
                self._ends, frame = parsed
                self._add(more, frame)
                continue
            if "\0" in more:
                raise InputError(f"it has binary bytes after line {self._next_line}")
            block, unfinished = unfinished + more, ""
            content = block.encode()
            self._ends, self._plain = line_ends(content), self._all_plain or is_plain(content)
            _check_padding(block, self._ends, self._width, self._next_line)
            frame = self._parse(block)
            if frame is None:  # the block ends inside a quoted cell, so its last row must wait
                whole = int(self._line_numbers(block, -1)[-1]) - self._next_line
                unfinished = block.split("\n", whole)[-1]
                block = block.removesuffix(unfinished)
                self._ends = block.count("\n")
                frame = self._parse(block) if block else None
                unfinished = unfinished if frame is not None else block + unfinished
            if frame is not None and block:
                self._add(block, frame)
        if unfinished:
            raise InputError(
                f"a quote opened on line {self._next_line} is never closed; is the file cut off?"
            )

    def _add(self, block: str, frame: "pd.DataFrame") -> None:
        lines = self._line_numbers(block, len(frame))
        unplaced: list[int] = []
        if self._dialect.separator == WHITESPACE:
            frame, unplaced = self._with_gaps_placed(block, frame, lines)
        columns = [self._column(at, frame[at], lines) for at in range(frame.shape[1])]
        filled = [
            ~np.isnan(c.numbers) if c.codes is None else ~np.isnan(c.numbers) | (c.codes >= 0)
            for c in columns
        ]
        kept = np.any(filled, axis=0)
        for row in np.flatnonzero(np.any(filled[self._width :], axis=0)[kept]).tolist():
            self.faults[self._rows + row] = "it has more cells than the header"
        for row in np.flatnonzero(np.isin(lines[kept], unplaced)).tolist() if unplaced else ():
            self.faults[self._rows + row] = "it is short of cells, and nothing shows of which"
        for row in self._commented_out(block, lines[kept]):
            self.faults[self._rows + row] = "it is marked as a comment"
        self._rows += int(kept.sum())
        if not block.endswith("\n") and kept[-1] and self._is_short(block.rpartition("\n")[2]):
            self.faults[self._rows - 1] = "the file seems to be cut off here"
        if self._rows > MAX_ROWS:
            raise InputError(f"it has more than {MAX_ROWS:,} rows, which is the limit")
        for parts, column in zip(self._parts, columns, strict=False):
            parts.append(column if kept.all() else column[kept])
        self.lines.append(lines[kept])
        self._next_line += self._ends

    def _without_comments(self, block: str) -> str:
        if self._plain:
            return block
        return without_comments(block, self._dialect.comment, self._dialect.separator)

    def _commented_out(self, block: str, lines: Integers) -> list[int]:
        comment = self._dialect.row_comment
        if not comment or self._plain or not has_marks(block) or not comment.search(block):
            return []
        texts, starts = block.split("\n"), (lines - self._next_line).tolist()
        return [row for row, start in enumerate(starts) if comments_out(comment, texts[start])]

    def _with_gaps_placed(
        self, block: str, frame: "pd.DataFrame", lines: Integers
    ) -> tuple["pd.DataFrame", list[int]]:
        """Spaces do not show an empty cell. Also gives the short lines that stay in doubt."""
        spans, needed = self._dialect.spans, max(self._dialect.numeric, default=0) + 1
        last = frame[min(len(spans) or needed, self._width) - 1]
        starts = (lines[last.isna().to_numpy()] - self._next_line).tolist()
        texts = self._without_comments(block).split("\n") if starts else []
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
        mended = self._parse("\n".join(texts)) if moved else None
        return frame if mended is None else mended, unplaced

    def _cells_in(self, line: str) -> list[str]:
        separator = self._dialect.separator
        return line.split(None if separator == WHITESPACE else separator)

    def _is_short(self, line: str) -> bool:
        return len(self._cells_in(line)) < self._width and all(
            row[-1] for row in self._dialect.sample[:-1]
        )

    def _parse(self, block: str, trimmed: bool = False) -> "pd.DataFrame | None":
        import pandas as pd

        kinds = self._as_text  # which another block may replace meanwhile
        separator, spare = self._dialect.separator, self._width + 1
        # A full-width first row stops pandas from taking a longer one for an index.
        ruler = separator.join(['""'] * spare) + "\n"
        text = self._without_comments(block if block.endswith("\n") else block + "\n")
        try:
            frame = pd.read_csv(
                io.BytesIO((ruler + text).encode()),
                sep=r"\s+" if separator == WHITESPACE else separator,
                header=None,
                dtype=kinds,
                decimal=self._decimals.for_parser,
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values={at: _GAPS[: 1 if at in kinds else None] for at in range(spare)},
                low_memory=False,
                **_exact_floats(pd.__version__),
            ).iloc[1:]
        except pd.errors.ParserError:
            shorter = text if trimmed else self._without_long_tails(text)
            return None if shorter == text else self._parse(shorter, trimmed=True)
        # From here on, a column whose cells are not all plain names is read as any other text.
        other = [
            at
            for at, kind in kinds.items()
            if kind not in (object, "category") and not are_identifiers(np.asarray(frame[at], kind))
        ]
        if not other:
            return frame
        self._as_text = self._as_text | dict.fromkeys(other, object)
        return self._parse(block, trimmed)

    def _records(self, lines: list[str]) -> Iterator[tuple[int, int, list[str]]]:
        """Each row's first line, the line after it, and its cells."""
        separator, start = self._dialect.separator, 0
        spaced = separator == WHITESPACE
        texts = (f"{line.expandtabs(1).strip() if spaced else line}\n" for line in lines)
        reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                yield start, reader.line_num, cells
                start = reader.line_num
        except csv.Error:
            raise self._swallowing(start) from None

    def _swallowing(self, start: int) -> InputError:
        line = self._next_line + start
        return InputError(f"a quote opened on line {line} swallows the lines below it")

    def _without_long_tails(self, text: str) -> str:
        """Leaves one cell for all beyond the header: pandas would pad each row to the longest."""
        lines, rows = text.split("\n"), []
        for start, end, cells in self._records(lines):
            if len(cells) > self._width + 1 and end < len(lines):
                tail = "x" if "".join(cells[self._width :]).strip() else ""
                quoted = (cell.replace('"', '""') for cell in [*cells[: self._width], tail])
                rows.append(self._dialect.separator.join(f'"{cell}"' for cell in quoted))
            else:
                rows += lines[start:end]
        return "\n".join(rows)

    def _line_numbers(self, block: str, rows: int) -> Integers:
        if rows == self._ends + (not block.endswith("\n")):
            return np.arange(self._next_line, self._next_line + rows, dtype=np.int32)
        lines = self._without_comments(block).removesuffix("\n").split("\n")
        starts = []
        for start, end, _ in self._records(lines):
            if rows >= 0 and end > start + 1 and all(map(self._is_row, lines[start:end])):
                raise self._swallowing(start)
            starts.append(start)
        return self._next_line + np.array(starts, np.int32)

    def _is_row(self, line: str) -> bool:
        """Whether a line within quotes would be a full row of data without them."""
        cells, numeric = self._cells_in(line.replace('"', "")), self._dialect.numeric
        return len(cells) >= self._width and any(
            readings(cells[at]) for at in numeric if at < len(cells)
        )

    def _column(self, position: int, cells: "pd.Series", lines: Integers) -> Column:
        import pandas as pd

        if cells.dtype.kind in "fiu":
            return Column(cells.to_numpy(np.float64))
        if len(cells) and isinstance(cells.iloc[0], bytes):
            return identifier_column(np.asarray(cells, bytes))
        codes, distinct = pd.factorize(
            cells.array if cells.dtype == "category" else cells.to_numpy(object)
        )
        distinct = np.asarray(distinct, object)
        if position >= self._width:
            return Column(
                np.array([0.0 if str(c).strip() else np.nan for c in distinct] + [np.nan])[codes]
            )
        return self._decimals.column(position, codes, distinct, lines)
