"""Reading delimited text: from its characters to the table that is asked for."""

import codecs
import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from ....core.errors import InputError
from ....core.progress import checkpoint
from ...original import Original
from ...table import ReadOptions, Table, joined, pick_part, unique_names
from .body import Body
from .decoding import guess_encoding, loss_notes
from .dialect import find_dialect, separator_of
from .numbers import DecimalMarks
from .rows import HEAD_CHARACTERS, HEAD_LINES, head_of, is_plain
from .stacked import (
    SAMPLED,
    Section,
    find_sections,
    paragraphs_of,
    section_at,
    section_note,
    usual_section,
)

_BLOCK_CHARACTERS = 3_000_000  # more would stall the window; less costs time in setting pandas up


def read_text_file(path: Path, options: ReadOptions) -> Table:
    size = path.stat().st_size
    encoding = codecs.lookup(options.encoding or guess_encoding(path)).name
    try:
        with path.open(encoding=encoding, errors="replace") as stream:
            table = read_text(_blocks(stream, size), path.name, options)
    except UnicodeError:
        raise InputError(f"its encoding is not {encoding}") from None
    read_as = replace(table.read_as, encoding=encoding)
    assert table.original
    losses = loss_notes(table.original, encoding)
    return replace(table, notes=(*table.notes, *losses), read_as=read_as)


def read_pasted(text: str, options: ReadOptions) -> Table:
    return read_text(_blocks(io.StringIO(text, newline=None), len(text)), "Clipboard", options)


def _blocks(stream: TextIO, size: int) -> Iterator[str]:
    done = 0
    while block := stream.read(_BLOCK_CHARACTERS):
        block += stream.readline(20 * _BLOCK_CHARACTERS)
        done += len(block)
        checkpoint(done / size / 10)
        yield block


def read_text(blocks: Iterable[str], name: str, options: ReadOptions) -> Table:
    """`blocks` are whole lines."""
    original, size, plain = Original(), 0, True
    for block in blocks:
        content = (block if size else block.removeprefix("\ufeff")).encode(errors="replace")
        original.append(content)
        size, plain = size + len(content), plain and is_plain(content)
    sections = [Section()] if plain else _sections(original, options)
    parts = [str(at + 1) for at in range(len(sections))]
    chosen = usual_section(sections)
    if options.header_line:
        chosen = section_at(sections, options.header_line)
    elif options.table is not None and parts[1:]:
        chosen = parts.index(pick_part(options.table, parts, "it", "table"))
    table = _read_section(
        original,
        _blocks_of(original, size, sections[chosen]),
        sections[chosen].start,
        plain,
        name,
        options,
    )
    if not parts[1:]:
        return table
    notes = (*table.notes, section_note(sections, parts, chosen, "line"))
    return replace(table, parts=tuple(parts), part=parts[chosen], notes=notes)


def _sections(original: Original, options: ReadOptions) -> list[Section]:
    head = list(islice(original.lines(), HEAD_LINES))
    if sum(map(len, head[:SAMPLED])) > 10 * HEAD_CHARACTERS:  # too wide to split twice
        return [Section()]
    try:
        paragraphs = paragraphs_of(original.lines())
        if len(first := list(islice(paragraphs, 2))) < 2:
            return [Section()]
        return find_sections(chain(first, paragraphs), options.separator or separator_of(head))
    except InputError:  # the reader proper names the line
        return [Section()]


def _blocks_of(original: Original, size: int, section: Section) -> Iterator[str]:
    """The lines above the section are empty, so that all keep their numbers."""
    line = done = 0
    for content in original.blocks(_BLOCK_CHARACTERS):
        done += len(content)
        checkpoint((1 + 9 * done / size) / 10)
        block = content.decode(errors="replace")
        if section.start > line or section.stop is not None:
            lines = list(io.StringIO(block, newline="\n"))
            stop = None if section.stop is None else max(0, section.stop - line)
            start = min(len(lines), max(0, section.start - line))
            block, line = "\n" * start + "".join(lines[start:stop]), line + len(lines)
        if not block:
            return
        yield block


def _read_section(
    original: Original,
    blocks: Iterator[str],
    start: int,
    plain: bool,
    name: str,
    options: ReadOptions,
) -> Table:
    opening = next(blocks, "")
    above = options.header_line or start
    while above and opening.count("\n") < above + HEAD_LINES and (more := next(blocks, "")):
        opening += more
        if len(opening) > 20 * _BLOCK_CHARACTERS + HEAD_CHARACTERS:
            break
    if not opening.strip():
        raise InputError("it is empty")
    head = head_of(opening, above)
    dialect = find_dialect(head, options, sheet=False)
    decimals = DecimalMarks(dialect, options.decimal)
    body = Body(dialect, decimals, plain)
    body.read(chain([opening[sum(map(len, head[: dialect.first_line])) :]], blocks))
    return Table(
        name,
        unique_names(dialect.names),
        tuple(body.columns()),
        joined(body.lines),
        "line",
        body.faults,
        dialect.notes,
        read_as=ReadOptions(
            decimal=decimals.applied, separator=dialect.separator, header_line=dialect.header_line
        ),
        original=original,
        blank_first_name=not dialect.names[0] and any(dialect.names),
    )
