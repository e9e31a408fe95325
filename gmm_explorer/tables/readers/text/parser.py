"""Reading delimited text: from its characters to the table that is asked for."""

import io
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, repeat
from pathlib import Path

from ....core.errors import InputError
from ...table import ReadOptions, Table, joined, pick_part, unique_names
from .blocks import Block, Blocks
from .body import Body
from .decoding import TextFile, encoded, loss_notes
from .dialect import find_dialect, separator_of
from .numbers import DecimalMarks
from .rows import HEAD_CHARACTERS, HEAD_LINES, head_of
from .stacked import (
    SAMPLED,
    Section,
    find_sections,
    follows_numbers,
    inner_headings,
    paragraphs_of,
    section_at,
    section_notes,
    usual_section,
)


def read_text_file(path: Path, options: ReadOptions) -> Table:
    file = TextFile(path, options.encoding)
    try:
        table = read_text(file, path.stat().st_size, path.name, options)
    except UnicodeError:
        raise InputError(f"its encoding is not {file.encoding}") from None
    read_as = replace(table.read_as, encoding=file.encoding)
    assert table.original
    losses = loss_notes(table.original, file.encoding)
    return replace(table, notes=(*table.notes, *losses), read_as=read_as)


def read_pasted(text: str, options: ReadOptions) -> Table:
    return read_text(encoded(io.StringIO(text, newline=None)), len(text), "Clipboard", options)


def read_text(contents: Iterable[bytes], size: int, name: str, options: ReadOptions) -> Table:
    """`contents` are whole lines in UTF-8, of about `size` bytes together."""
    blocks, whole, headings = Blocks(contents, size), None, []
    # Nearly every text is one table, so it is parsed as such while it is read.
    with suppress(InputError):  # which may come of another table below
        whole, plain = _read_section(blocks, Section(), name, options)
        headings = inner_headings(whole)
        if (line := whole.read_as.header_line) and follows_numbers(blocks, whole):
            headings.append(line - 1)
        if plain and blocks.first.plain and not headings:
            return whole
    blocks.read_to_the_end()
    sections = _sections(blocks, set(headings), options)
    parts = [str(at + 1) for at in range(len(sections))]
    chosen = usual_section(sections)
    if options.header_line:
        chosen = section_at(sections, options.header_line)
    elif options.table is not None and parts[1:]:
        chosen = parts.index(pick_part(options.table, parts, "it", "table"))
    section = sections[chosen]
    if not whole or section.start or section.stop:
        whole, _ = _read_section(blocks, section, name, options)
    table = replace(whole, notes=(*whole.notes, *section_notes(sections, parts, chosen, "line")))
    return replace(table, parts=tuple(parts), part=parts[chosen]) if parts[1:] else table


def _sections(blocks: Blocks, headings: set[int], options: ReadOptions) -> list[Section]:
    head = list(islice(blocks.original.lines(), HEAD_LINES))
    if sum(map(len, head[:SAMPLED])) > 10 * HEAD_CHARACTERS:  # too wide to split twice
        return [Section()]
    try:
        paragraphs = paragraphs_of(blocks, headings)
        if len(first := list(islice(paragraphs, 2))) < 2:
            return [Section()]
        return find_sections(
            chain(first, paragraphs), options.separator or separator_of(head), options.header_line
        )
    except InputError:  # the reader proper names the line
        return [Section()]


def _read_section(
    blocks: Blocks, section: Section, name: str, options: ReadOptions
) -> tuple[Table, bool]:
    """Also whether every line below the header was a row."""
    # The lines above the section are empty, so that all keep their numbers.
    own = islice(chain.from_iterable(map(Block.lines, blocks)), section.start, section.stop)
    head = head_of(chain(repeat("\n", section.start), own), options.header_line or section.start)
    if not any(map(str.strip, head)):
        raise InputError("it is empty")
    dialect = find_dialect(head, options, sheet=False)
    decimals = DecimalMarks(dialect, options.decimal)
    body = Body(dialect, decimals, blocks, section.stop)
    table = Table(
        name,
        unique_names(dialect.names),
        tuple(column.finished() for column in body.columns),
        joined(body.lines),
        "line",
        body.faults,
        dialect.notes,
        read_as=ReadOptions(
            decimal=decimals.applied, separator=dialect.separator, header_line=dialect.header_line
        ),
        original=blocks.original,
        blank_first_name=not dialect.names[0] and any(dialect.names),
    )
    return table, body.plain
