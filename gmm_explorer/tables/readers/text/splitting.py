"""From a block of lines to the cells of each column, by pandas. Any thread may do this."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from ....core.arrays import Floats
from ....core.errors import InputError
from .blocks import Block
from .comments import without_comments
from .dialect import Dialect
from .fixed_width import Coded, compact, fixed_type, is_cut_short, signs_of
from .numbers import DecimalMarks
from .rows import WHITESPACE

if TYPE_CHECKING:
    import pandas as pd

_MOST_PADDING = 50_000_000  # cells in a block
_GLANCED = 4000  # bytes
_GAPS = ["", "NA", "NaN", "nan"]  # in text only the first is one: NA may be Namibia


Cells = NDArray[Any] | Coded  # the array holds numbers, or texts as bytes of a fixed width


def _exact_floats(pandas_version: str) -> dict[str, Any]:
    """Before 3.1, the fast way of pandas could be wrong in the last digit."""
    version = tuple(map(int, pandas_version.split(".")[:2]))
    return {"float_precision": "round_trip"} if version < (3, 1) else {}


def swallowing(line: int) -> InputError:
    return InputError(f"a quote opened on line {line} swallows the lines below it")


class Splitter:
    def __init__(self, dialect: Dialect, decimals: DecimalMarks, long: bool) -> None:
        self._dialect, self._decimal = dialect, decimals.for_parser
        self._separator, self._width = dialect.separator, len(dialect.names)
        fixed = long and self._separator != WHITESPACE
        self._as_text: dict[int, Any] = {
            at: fixed_type(dialect.columns[at]) if fixed and dialect.holds_text[at] else object
            for at in range(self._width)
            if dialect.holds_text[at] or dialect.holds_codes(at) or decimals.needs_care(at)
        }

    def bare(self, block: Block) -> str:
        """With its comment lines emptied."""
        if block.plain:
            return block.text
        return without_comments(block.text, self._dialect.comment, self._separator)

    def split(self, block: Block, line: int) -> list[Cells] | None:
        """None if the block ends inside a quoted cell. One more column may hold any surplus."""
        if b"\0" in block.content:
            raise InputError(f"it has binary bytes after line {line}")
        # pandas fills each short line up with empty cells.
        size, most = len(block.content), _MOST_PADDING + 4 * len(block.content)
        if size * self._width > most and block.ends * self._width > most:
            raise InputError(
                f"from line {line} on, very many lines lack most of its {self._width:,} columns"
            )
        if columns := self._split_evenly(block):
            return columns
        return self.split_text(self.bare(block), line)

    def _split_evenly(self, block: Block) -> list[Cells] | None:
        """The bytes as they are, if each line is a full row."""
        content = block.content
        first = io.BytesIO(content).readline()
        cut = None if self._separator == WHITESPACE else self._separator.encode()
        # The first line sets the width for pandas.
        if len(first.split(cut, most := 3 * self._width)) > most:
            return None
        # Told to expect spaces before the cells, pandas is much slower.
        padded = f"{self._separator} ".encode() in content[:_GLANCED]
        try:
            columns = self._parsed(content, self._as_text, padded)
        except ValueError:
            return None
        if not 0 <= len(columns) - self._width <= 1:
            return None
        if b'"' not in content:
            block.ends = row_count(columns) - block.is_open
        if row_count(columns) != block.line_count or (not padded and any(map(_is_padded, columns))):
            return None
        unmarked = _is_numbers(columns[0]) or not any(mark in content for mark in b"#%/`")
        if unmarked and _each_row_has_a_number(columns):
            block.plain = True
        return columns if block.plain else None

    def split_text(self, text: str, line: int) -> list[Cells] | None:
        from pandas.errors import ParserError

        # A full-width first row stops pandas from taking a longer one for an index.
        ruler = self._separator.join(['""'] * (self._width + 1)) + "\n"
        text += "" if text.endswith("\n") else "\n"
        with suppress(ParserError):
            return self._parsed((ruler + text).encode(), self._as_text, skipped=1)
        if (shorter := self._without_long_tails(text, line)) != text:
            with suppress(ParserError):
                return self._parsed((ruler + shorter).encode(), self._as_text, skipped=1)
        return None

    def _parsed(
        self, content: bytes, kinds: dict[int, Any], padded: bool = True, skipped: int = 0
    ) -> list[Cells]:
        import pandas as pd

        gaps = {at: _GAPS[: 1 if at in kinds else None] for at in range(self._width + 1)}
        frame = pd.read_csv(
            io.BytesIO(content),
            sep=r"\s+" if self._separator == WHITESPACE else self._separator,
            header=None,
            dtype=kinds or None,
            decimal=self._decimal,
            skipinitialspace=padded,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=gaps if kinds else _GAPS,
            low_memory=False,
            **_exact_floats(pd.__version__),
        )
        frame = frame.iloc[skipped:] if skipped else frame
        if not kinds and all(kind.kind in "fiu" for kind in frame.dtypes.tolist()):
            return list(frame.to_numpy(np.float64).T)  # many times as fast as one by one
        columns = [_cells(cells, kinds.get(at)) for at, cells in frame.items()]
        if cut := [at for at, own in enumerate(columns) if _is_fixed(own) and is_cut_short(own)]:
            return self._parsed(content, kinds | dict.fromkeys(cut, object), padded, skipped)
        return [compact(own) if _is_fixed(own) else own for own in columns]

    def records(self, lines: list[str], line: int) -> Iterator[tuple[int, int, list[str]]]:
        """Each row's first line, the line after it, and its cells. They begin on `line`."""
        spaced, start = self._separator == WHITESPACE, 0
        texts = (f"{text.expandtabs(1).strip() if spaced else text}\n" for text in lines)
        reader = csv.reader(texts, delimiter=self._separator, skipinitialspace=True)
        try:
            for cells in reader:
                yield start, reader.line_num, cells
                start = reader.line_num
        except csv.Error:
            raise swallowing(line + start) from None

    def _without_long_tails(self, text: str, line: int) -> str:
        """Leaves one cell for all beyond the header: pandas would pad each row to the longest."""
        lines, rows = text.split("\n"), []
        for start, end, cells in self.records(lines, line):
            if len(cells) > self._width + 1 and end < len(lines):
                tail = "x" if "".join(cells[self._width :]).strip() else ""
                quoted = (cell.replace('"', '""') for cell in [*cells[: self._width], tail])
                rows.append(self._separator.join(f'"{cell}"' for cell in quoted))
            else:
                rows += lines[start:end]
        return "\n".join(rows)


def _cells(cells: "pd.Series", kind: Any) -> Cells:
    import pandas as pd

    if kind not in (None, object):
        return np.ascontiguousarray(cells.to_numpy(), kind)
    if cells.dtype.kind in "fiu":
        return np.asarray(cells.to_numpy(np.float64))
    return Coded(*pd.factorize(cells.to_numpy(object)))


def _is_fixed(cells: Cells) -> TypeGuard[NDArray[np.bytes_]]:
    return not isinstance(cells, Coded) and cells.dtype.kind == "S"


def _is_numbers(cells: Cells) -> TypeGuard[Floats]:
    return not isinstance(cells, Coded) and cells.dtype.kind == "f"


def _each_row_has_a_number(columns: list[Cells]) -> bool:
    lacking = np.ones(row_count(columns), bool)
    for numbers in filter(_is_numbers, columns):
        lacking &= np.isnan(numbers)
        if not lacking.any():
            return True
    return False


def _is_padded(cells: Cells) -> bool:
    if isinstance(cells, Coded):
        return any(str(cell).startswith(" ") for cell in cells.distinct.tolist())
    return _is_fixed(cells) and bool((signs_of(cells)[:, 0] == ord(" ")).any())


def row_count(columns: list[Cells]) -> int:
    return len(columns[0].codes if isinstance(columns[0], Coded) else columns[0])
