"""Tables below one another. A new one begins where empty lines are followed by a heading."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from ....core.wording import listing
from ...cells import is_word, readings
from .blocks import Block
from .comments import MARK, RULE
from .header import heads
from .rows import Row, split_rows

SAMPLED = 30  # lines of a paragraph
_MOST_PARAGRAPHS = 500
_MOST_SETTINGS = 12
_EMPTY = re.compile(r'(?:[\s,;|]|"")*+')

Paragraph = tuple[int, int, list[str]]  # its first line from 0, the one after it, and a sample


@dataclass
class Section:
    start: int = 0
    stop: int | None = None
    numbers: int = 0  # in a row
    size: int = 0


def paragraphs_of(blocks: Iterable[Block]) -> Iterator[Paragraph]:
    start, number, quoted = 0, 0, False
    sample: list[str] = []
    for block in blocks:
        if block.plain and len(sample) == SAMPLED:  # it can only make the paragraph longer
            number += block.line_count
            quoted ^= b'"' in block.content and block.content.count(b'"') % 2 == 1
            continue
        for line in block.lines():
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


def find_sections(paragraphs: Iterable[Paragraph], separator: str) -> list[Section]:
    """At least one. The first starts with the file, and the last ends with it."""
    found: list[Section] = []
    above: tuple[int, list[Row]] | None = None  # names may stand apart from their rows
    for start, stop, sample in islice(paragraphs, _MOST_PARAGRAPHS):
        rows = split_rows(sample, separator)
        if not (numbers := max(map(_number_count, rows), default=0)):
            above = start, rows[-1:]
            continue
        headed = _is_headed(rows)
        if not headed and above and _is_headed(above[1] + rows):
            headed, start = True, above[0]
        above = None
        if not found and numbers == 1 and len(rows) < _MOST_SETTINGS and is_word(rows[-1].cells[0]):
            continue  # settings, each with its value
        if headed or (not found and len(_columns_of_numbers(rows)) * 2 >= rows[-1].filled):
            found.append(Section(start if found else 0, stop, numbers))
        if found and 2 * numbers > found[-1].numbers:
            found[-1].stop = stop
            found[-1].size += numbers * (stop - start)
    found = found or [Section()]
    found[-1].stop = None
    return found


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
    return next(at for at, one in enumerate(sections) if one.stop is None or line <= one.stop)


def section_note(sections: list[Section], names: list[str], read: int, word: str) -> str:
    others = (
        f"“{name}” from {word} {section.start + 1}"
        for at, (name, section) in enumerate(zip(names, sections, strict=True))
        if at != read
    )
    return f"Read table {read + 1} of {len(sections)}; there is also table {listing(others)}."
