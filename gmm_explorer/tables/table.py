"""A table as it was read, before anyone decides which columns to fit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from propcache.api import cached_property

from ..core.arrays import Floats, Integers
from ..core.column_names import find_name, placeholder, tidy
from ..core.errors import InputError
from ..core.progress import checkpoint
from ..core.wording import listing
from ..engine.data.pixels import Levels
from .cells import is_missing, limit_side, number_text
from .encoded_texts import EncodedTexts
from .original import Original
from .truth import Truth

Texts = NDArray[Any] | EncodedTexts  # of Python's strings, or of NumPy's own

MAX_BYTES = 2_000_000_000
SEPARATOR_WORDS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|"}


def check_size(size: int, what: str, limit: int | None = None) -> None:
    if size > (limit := limit or MAX_BYTES):
        raise InputError(f"{what} is {size / 1e9:,.2f} GB; the limit is {limit / 1e9:g} GB.")


def joined(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """A concatenation that can be cancelled: filling fresh memory may take tenths of a second."""
    whole, done = np.empty(sum(map(len, parts)), max(parts, key=lambda p: p.itemsize).dtype), 0
    for part in parts:
        checkpoint()
        whole[done : done + len(part)] = part
        done += len(part)
    return whole


def joined_texts(parts: Sequence[Texts]) -> Texts:
    encoded = [part.cells for part in parts if isinstance(part, EncodedTexts)]
    if len(encoded) == len(parts):
        return EncodedTexts(joined(encoded))
    return joined([np.asarray(part) for part in parts])


@dataclass(frozen=True)
class ReadOptions:
    """Choices that a file leaves open. None means: work it out from the file."""

    table: str | None = None
    decimal: str | None = None
    header: bool | None = None
    separator: str | None = None  # one character; a space stands for any run of them
    encoding: str | None = None
    header_line: int | None = None  # from 1; 0 if there is none
    transpose: bool | None = None  # never guessed

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be “.” or “,”, not “{self.decimal}”.")
        if self.header not in (None, True, False):
            raise InputError(f"The header option must be yes or no, not “{self.header}”.")
        if self.transpose not in (None, True, False):
            raise InputError(f"transpose is True or False, not “{self.transpose}”.")
        object.__setattr__(self, "transpose", True if self.transpose else None)
        if self.separator is not None:
            object.__setattr__(self, "separator", _separator(self.separator))
        if self.encoding is not None:
            _check_encoding(self.encoding)
        if self.header_line is not None:
            object.__setattr__(self, "header_line", _header_line(self.header_line, self.header))

    def chosen(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


def _separator(given: object) -> str:
    mark = "\t" if given == r"\t" else SEPARATOR_WORDS.get(str(given).casefold(), str(given))
    if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '".+-\r\n\0':
        raise InputError(
            f"The separator must be {', '.join(SEPARATOR_WORDS)} or one ASCII sign that is "
            f"neither a double quote nor part of a number, not “{given}”."
        )
    return mark


def _check_encoding(name: str) -> None:
    try:
        "a".encode(name, "replace")
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"“{name}” is not a known encoding. Some are utf-8, utf-16, windows-1252 and shift-jis."
        ) from None


def _header_line(given: object, header: bool | None) -> int:
    if isinstance(given, bool) or not isinstance(given, int | np.integer) or given < 0:
        raise InputError(f"The header line must be a line's number, or 0 for none, not “{given}”.")
    if header not in (None, bool(given)):
        raise InputError(
            f"Header line {given} contradicts header “{'yes' if header else 'no'}”. Give only one."
        )
    return int(given)


class AmbiguityError(InputError):
    """The file reads in two ways. `answers` maps a description of each to its option value."""

    def __init__(self, question: str, hint: str, option: str, answers: dict[str, Any]) -> None:
        super().__init__(f"{question} {hint}")
        self.question, self.option, self.answers = question, option, answers


@dataclass(frozen=True, eq=False)
class Column:
    """`numbers` is NaN where a cell holds none. `codes` indexes `texts`, or is −1.

    A cell such as 007 has both a number and a text, so that it is written back as it was.
    So has a limit such as <0.5, whose number is its bound.
    """

    numbers: Floats
    codes: Integers | None = None
    texts: Texts = field(default_factory=lambda: np.empty(0, object))
    ordered: bool = False  # whether `texts` are in an order that their source declared

    @classmethod
    def of_texts(cls, codes: Integers, texts: Sequence[str], ordered: bool = False) -> "Column":
        return cls(np.broadcast_to(np.nan, len(codes)), codes, np.array(texts, object), ordered)

    @classmethod
    def joined(cls, parts: Sequence["Column"]) -> "Column":
        numbers = joined([part.numbers for part in parts])
        if all(part.codes is None for part in parts):
            return cls(numbers)
        codes = np.full(len(numbers), -1, np.int32)
        row = offset = 0
        for part in parts:
            if part.codes is not None:
                shifted = np.where(part.codes < 0, -1, part.codes + offset)
                codes[row : row + len(shifted)] = shifted
            row, offset = row + len(part.numbers), offset + len(part.texts)
        return cls(numbers, codes, joined_texts([part.texts for part in parts]))

    def __getitem__(self, rows: Any) -> "Column":
        codes = None if self.codes is None else self.codes[rows]
        return Column(self.numbers[rows], codes, self.texts, self.ordered)

    def same_as(self, other: "Column") -> bool:
        return (
            np.array_equal(self.numbers, other.numbers, equal_nan=True)
            and self.ordered == other.ordered
            and np.array_equal(self.texts, other.texts)
            and np.array_equal(np.asarray(self.codes), np.asarray(other.codes))
        )

    def text(self, row: int) -> str | None:
        if self.codes is None or self.codes[row] < 0:
            return None
        return str(self.texts[self.codes[row]])

    def cell(self, row: int) -> str:
        text = self.text(row)
        return number_text(float(self.numbers[row])) if text is None else text

    @property
    def has_numbers_stored(self) -> bool:
        """False for a column of text whose one NaN stands for every row."""
        return bool(self.numbers.strides[0] or not np.isnan(self.numbers[:1]).all())

    @cached_property
    def span(self) -> tuple[float, float] | None:
        """Its least and greatest number, if every cell has one. That spares many a pass."""
        if not (
            self.has_numbers_stored and len(self.numbers) and np.isfinite(self.numbers[:100]).all()
        ):
            return None
        low, high = float(self.numbers.min()), float(self.numbers.max())
        return (low, high) if np.isfinite([low, high]).all() else None

    @cached_property
    def number_count(self) -> int:
        if self.span:
            return len(self.numbers)
        return int(np.count_nonzero(np.isfinite(self.numbers))) if self.has_numbers_stored else 0

    @cached_property
    def limits(self) -> Integers | None:
        """For each cell (int8), the side of its number on which it lies. None if all are exact."""
        if self.codes is None or not self.number_count:
            return None
        codes = np.where(np.isfinite(self.numbers), self.codes, -1)
        present = np.flatnonzero(np.bincount(codes[codes >= 0]))
        sides = np.zeros(len(self.texts) + 1, np.int8)
        sides[present] = list(map(limit_side, self.texts[present]))
        return sides[codes] if sides.any() else None

    @property
    def exact_numbers(self) -> Floats:
        """With NaN for the limits too."""
        return self.numbers if self.limits is None else np.where(self.limits, np.nan, self.numbers)

    @property
    def exact_count(self) -> int:
        return self.number_count - (
            0 if self.limits is None else int(np.count_nonzero(self.limits))
        )

    @cached_property
    def word_count(self) -> int:
        """About how many cells hold text that is neither a number nor a mark for “missing”."""
        if self.codes is None:
            return 0
        worded = self.codes >= 0
        worded = worded & np.isnan(self.numbers) if self.has_numbers_stored else worded
        codes = self.codes if worded.all() else self.codes[worded]
        step = 1 if len(codes) < 5000 else len(codes) // 1000
        sizes = Counter(self.texts[codes[::step]].tolist())
        return step * sum(size for text, size in sizes.items() if not is_missing(text))


@dataclass(frozen=True, eq=False)
class Table:
    """`lines` gives each row's place in its file. `faults` are rows unfit in any column."""

    name: str
    names: tuple[str, ...]
    columns: tuple[Column, ...]
    lines: Integers | range
    line_word: str = "row"
    faults: dict[int, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    path: Path | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    read_as: ReadOptions = field(default_factory=ReadOptions)  # those that apply, guesses included
    original: Original | None = None  # of a text table
    bundled: bool = False
    parts: tuple[str, ...] = ()  # the file's sheets or variables
    part: str | None = None
    blank_first_name: bool = False
    all_measurements: bool = False  # a bare matrix in memory: the caller chose its columns
    picture: Levels | None = None  # whose pixels are the rows, and channels the first columns
    truth: Truth | None = None  # of a sample
    painted: bool = False  # made by hand, so that a stroke may replace it
    clocks: tuple[str, ...] = ()  # columns in which an instrument timed its rows
    nominal: tuple[str, ...] = ()  # columns that the file declares to be categories
    weights_column: str | None = None  # as the file declares
    attached: bool = False  # its last column was given beside the data, as an array

    @property
    def row_count(self) -> int:
        return len(self.lines)

    @property
    def origin(self) -> str | None:
        """What opens this table again: a path, or the name of an example."""
        return self.name if self.bundled else str(self.path) if self.path else None

    @property
    def rereadable(self) -> bool:
        return bool(self.path or self.original) and not self.bundled

    @property
    def own_names(self) -> tuple[str, ...]:
        return self.names[:-1] if self.attached else self.names

    @property
    def nameless(self) -> bool:
        """Whether its names were made up here. A heading may say “x1” too."""
        matrix = self.path is not None and self.path.suffix.lower() in (".npy", ".npz", ".mat")
        bare = self.all_measurements or matrix or self.read_as.header_line == 0
        return bare and all(name == placeholder(at) for at, name in enumerate(self.own_names))

    @property
    def compensated(self) -> bool | None:
        """Whether a cytometer's events are, by their file's matrix. None for any other table."""
        if not self.name.lower().endswith((".fcs", ".lmd")):
            return None
        return self.uncompensated_part is not None

    @property
    def uncompensated_part(self) -> str | None:
        """The same events as the file stores them."""
        name = "uncompensated" if self.part == "compensated" else f"{self.part} uncompensated"
        return name if name in self.parts else None

    def same_as(self, other: "Table") -> bool:
        """Wherever its file is: a workspace may know that only by name."""
        facts = [
            (t.name, t.bundled, t.part, t.read_as, t.names, t.row_count, t.faults)
            for t in (self, other)
        ]
        if facts[0] != facts[1] or np.shape(self.picture) != np.shape(other.picture):  # type: ignore[arg-type]
            return False
        return all(map(Column.same_as, self.columns, other.columns))

    def position(self, name: str) -> int:
        position = find_name(name, self.names)
        if position is None:
            raise InputError(
                f"{self.name} has no column “{name}”. Its columns are: {listing(self.names)}."
            )
        return position

    def column(self, name: str) -> Column:
        return self.columns[self.position(name)]


def unique_names(given: Sequence[str]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    copies: dict[str, int] = {}
    for position, text in enumerate(given):
        base = name = " ".join(tidy(text).splitlines()) or placeholder(position)
        while name in names:
            copies[base] = copy = copies.get(base, 1) + 1
            name = f"{base} ({copy})"
        names[name] = None
    return tuple(names)


def pick_part(wanted: str, parts: Sequence[str], file: str, noun: str) -> str:
    position = find_name(wanted, [tidy(part) for part in parts])
    if position is None:
        raise InputError(f"{file} has no {noun} “{wanted}”. It has: {listing(parts)}.")
    return parts[position]


def part_note(part: str, parts: Sequence[str], noun: str) -> tuple[str, ...]:
    others = [other for other in parts if other != part]
    return (f"Read the {noun} “{part}”; the file also has {listing(others)}.",) if others else ()
