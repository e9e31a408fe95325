"""Tables below one another. A new one begins at a heading, or where the columns change kind."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from ....core.wording import listing
from ...cells import is_word, readings
from ...table import Table
from .blocks import Block
from .comments import MARK, RULE
from .header import heads
from .rows import Row, is_name, split_rows

SAMPLED = 30  # lines of a paragraph
_MOST_PARAGRAPHS = 500
_MOST_SETTINGS, _FEWEST_ROWS = 12, 4
_FAILURE = re.compile(r"(?i)^(err|fail|time ?out|over|under|invalid|no |not |absent|lost|broken)")
_EMPTY = re.compile(r'(?:[\s,;|]|"")*+')

Paragraph = tuple[int, int, list[str]]  # its first line from 0, the one after it, and a sample


@dataclass
class Section:
    start: int = 0
    stop: int | None = None
    numbers: int = 0  # in a row
    size: int = 0
    rows: list[Row] = field(default_factory=list)  # its first


def inner_headings(table: Table) -> list[int]:
    """The lines, from 0, that have words and no number below a row of numbers."""
    counted = [column for column in table.columns if column.number_count > column.word_count]
    worded = [column.codes >= 0 for column in counted if column.codes is not None]
    if len(worded) < 2:
        return []
    numbered = np.any([np.isfinite(column.numbers) for column in counted], axis=0)
    rows = np.flatnonzero((np.sum(worded, axis=0) > 1)[1:] & numbered[:-1] & ~numbered[1:]) + 1
    named = (
        row
        for row in rows[:_MOST_PARAGRAPHS].tolist()
        if sum(is_name(column.cell(row)) for column in counted) > 1
    )
    return [int(table.lines[row]) - 1 for row in named]


def follows_numbers(blocks: Iterable[Block], table: Table) -> bool:
    """Whether what was passed over as a preface to its header ends in rows of numbers alone."""
    line, separator = (table.read_as.header_line or 0) - 1, table.read_as.separator
    if line <= _FEWEST_ROWS or not separator:
        return False
    lines = islice(chain.from_iterable(map(Block.lines, blocks)), line - _FEWEST_ROWS, line)
    rows = split_rows(list(lines), separator)
    numbered = (row.filled > 1 and _number_count(row) == row.filled for row in rows)
    return sum(numbered) == _FEWEST_ROWS


def paragraphs_of(blocks: Iterable[Block], headings: Collection[int]) -> Iterator[Paragraph]:
    """Empty lines part them, and a new one begins at each of these lines too."""
    start, number, quoted = 0, 0, False
    sample: list[str] = []
    for block in chain.from_iterable(map(Block.pieces, blocks)):
        unbroken = block.plain and not any(0 <= at - number <= block.ends for at in headings)
        if unbroken and len(sample) == SAMPLED:  # it can only make the paragraph longer
            number += block.line_count
            quoted ^= b'"' in block.content and block.content.count(b'"') % 2 == 1
            continue
        for line in block.lines():
            if number in headings and sample:
                yield start, number, sample
                start, sample = number, []
            number += 1
            if not quoted and not line[0].isalnum() and _EMPTY.fullmatch(line):
                if sample:
                    yield start, number - 1, sample
                start, sample = number, []
                continue
            if '"' in line:
                quoted ^= line.count('"') % 2 == 1
            if len(sample) < SAMPLED and not (
                MARK.match(line) or RULE.match(line) or line[0] == "`"
            ):
                sample.append(line)
    if sample:
        yield start, number, sample


def find_sections(
    paragraphs: Iterable[Paragraph], separator: str, header_line: int | None
) -> list[Section]:
    """At least one. The first starts with the file. The last ends with it, or above footnotes."""
    found: list[Section] = []
    above: tuple[int, list[Row]] | None = None  # names may stand apart from their rows
    footnotes, end, rest = None, -1, iter(paragraphs)
    for start, stop, sample in islice(rest, _MOST_PARAGRAPHS):
        rows, adjoins, end = split_rows(sample, separator), start == end, stop
        if not (numbers := max(map(_number_count, rows), default=0)):
            above = start, rows[-1:]
            if not rows:
                continue
            apart = (
                found
                and not adjoins
                and len(sample) < SAMPLED
                and _are_remarks(rows, found[-1].rows)
            )
            footnotes = (footnotes or start) if apart else None
            continue
        headed = _is_headed(rows)
        if adjoins and found:
            headed = headed and _interrupts(rows, found[-1].rows)
        elif not headed and above and _is_headed(above[1] + rows):
            headed, start = True, above[0]
        elif found and not headed:
            headed = _breaks_with(rows, found[-1].rows)
        above = footnotes = None
        if not found and numbers == 1 and len(rows) < _MOST_SETTINGS and is_word(rows[-1].cells[0]):
            continue  # settings, each with its value
        if headed or (not found and len(_columns_of_numbers(rows)) * 2 >= rows[-1].filled):
            found.append(Section(start if found else 0, stop, numbers, rows=rows))
        if found and (adjoins or 2 * numbers > found[-1].numbers):
            found[-1].stop = stop
            found[-1].size += numbers * (stop - start)
    found = found or [Section()]
    found[-1].stop = (
        None if next(rest, None) or (header_line or 0) > (footnotes or 0) else footnotes
    )
    return found


def _interrupts(rows: list[Row], table: list[Row]) -> bool:
    """Whether words amid numbers head a new table. Joined files repeat their header."""
    if not _are_names(rows[0]) or any(rows[0].cells == row.cells for row in table):
        return False
    numeric = _columns_of_numbers(table)
    if numeric != _columns_of_numbers(rows[1:]) or len(numeric) == rows[0].filled:
        return True
    # Beside a column of text it may be a row with excuses, unless a name recurs.
    return any(rows[0].cells[0] == row.cells[0] for row in table if not row.has_number)


def _are_names(row: Row) -> bool:
    """Unlike the words for a failed reading."""
    cells = list(filter(None, row.cells))
    return len(set(cells)) == len(cells) and not any(map(_FAILURE.search, cells))


def _breaks_with(rows: list[Row], table: list[Row]) -> bool:
    """Whether rows of numbers have words where the table above has numbers, or names for those."""
    numeric = _columns_of_numbers(table)
    if len(rows) < 2 or not numeric or not all(row.has_number for row in rows[1:]):
        return False
    if not rows[0].has_number:
        names = sum(map(is_name, rows[0].at(numeric)))
        return names > 1 and rows[1].filled > 1 and _are_names(rows[0])
    # In the first column, they may be the labels of its sums and means.
    return any(
        all(is_name(row.cell(at)) for row in rows) for at in numeric if at or _is_wider(rows, table)
    )


def _is_wider(rows: list[Row], table: list[Row]) -> bool:
    return min(row.filled for row in rows) > max(len(row.cells) for row in table)


def _are_remarks(rows: list[Row], table: list[Row]) -> bool:
    """Whether rows without numbers cannot be the table's: they are short, or have words instead."""
    numeric, last = _columns_of_numbers(table), table[-1]
    if not numeric or not all(row.has_number for row in table[len(table) // 2 :]):
        return False
    return all(row.filled < last.filled or any(map(is_name, row.at(numeric))) for row in rows)


def _number_count(row: Row) -> int:
    return sum(bool(readings(cell)) for cell in row.cells)


def _columns_of_numbers(rows: list[Row]) -> list[int]:
    columns = zip(*(row.padded(rows[-1].filled) for row in rows), strict=True)
    return [
        at
        for at, cells in enumerate(columns)
        if sum(bool(readings(cell)) for cell in cells) >= max(2, 4 * sum(map(is_word, cells)))
    ]


def _is_headed(rows: list[Row]) -> bool:
    first = next(at for at, row in enumerate(rows) if row.has_number)
    for at in range(max(0, first - 3), min(first + 1, len(rows) - 2)):
        if len(below := rows[max(first, at + 1) :]) < 2:
            return False
        # A heading of numbers may have its empty corner at the end.
        wide = rows[at].filled + (at == first) >= max(2, below[0].filled, below[1].filled)
        if wide and (numeric := _columns_of_numbers(below)) and heads(rows[at], below, numeric):
            return True
    return False


def usual_section(sections: list[Section]) -> int:
    """The first that is more than a preface to another."""
    largest = max(section.size for section in sections)
    return next(at for at, section in enumerate(sections) if 10 * section.size >= largest)


def section_at(sections: list[Section], line: int) -> int:
    """`line` is from 1."""
    return next(
        (at for at, one in enumerate(sections[:-1]) if line <= (one.stop or 0)), len(sections) - 1
    )


def section_notes(sections: list[Section], names: list[str], read: int, word: str) -> list[str]:
    others = [
        f"“{name}” from {word} {section.start + 1}"
        for at, (name, section) in enumerate(zip(names, sections, strict=True))
        if at != read
    ]
    notes = []
    if others:
        notes.append(
            f"Read table {read + 1} of {len(sections)}; there is also table {listing(others)}."
        )
    if read == len(others) and (stop := sections[read].stop):
        notes.append(f"From {word} {stop + 1} on there are no numbers, so that is not read.")
    return notes
