"""Weka's ARFF files, dense or sparse. A nominal attribute is text, even if written in digits."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...core.progress import checkpoint, chunks
from ..table import Column, ReadOptions, Table
from .arff_lines import plain_levels, plain_row, without_comment
from .columns import names_column
from .matrices import check_shape, check_sparse_shape, from_columns
from .text.decoding import LIKELY_ENCODINGS

_FLAGS = re.IGNORECASE | re.MULTILINE
_DATA = re.compile(r"^[ \t]*@data\b.*", _FLAGS)
_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute\s++(?:(['"])((?:\\.|[^\\\n])*?)\1|([^\s{]++))\s*+(\{.*\}|\w+)""", _FLAGS
)
_BLOCK_CELLS = 30_000
_NUMERIC = ("numeric", "real", "integer")


def read_arff(path: Path, options: ReadOptions) -> Table:
    import arff
    from bs4 import UnicodeDammit

    encodings = [options.encoding] if options.encoding else []
    decoded = UnicodeDammit(path.read_bytes(), encodings, user_encodings=LIKELY_ENCODINGS)
    head, *body = _DATA.split(re.sub(r"\r\n?", "\n", decoded.unicode_markup or ""), maxsplit=1)
    attributes = _ATTRIBUTE.findall("\n".join(map(without_comment, head.split("\n"))))
    if not body or not attributes:
        raise InputError("it is no ARFF file: it lacks @attribute lines or the @data line")
    names = [re.sub(r"\\(.)", r"\1", quoted) or bare for _, quoted, bare, _ in attributes]
    kinds = [_plain_kind(kind) for *_, kind in attributes]
    lines = {
        number: line
        for number, line in enumerate(body[0].split("\n"), head.count("\n") + 1)
        if line.strip()[:1] not in ("", "%")
    }
    sparse = any(line.lstrip().startswith("{") for line in lines.values())
    (check_sparse_shape if sparse else check_shape)(len(lines), len(names))
    weights: dict[int, float] = {}
    declared = [f"@attribute a{at} {kind}" for at, kind in enumerate(kinds)]
    source = chain(["@relation data", *declared, "@data"], _plain_rows(lines, weights))
    try:
        rows = arff.load(source, return_type=arff.DENSE_GEN)["data"]
    except (arff.ArffException, ValueError):
        raise InputError("an @attribute line has a faulty list of values") from None
    columns = list(_columns(rows, kinds, list(lines)))
    if weights:
        names.append("row weight")
        columns.append(Column(np.array([weights.get(number, 1.0) for number in lines])))
    table = from_columns(names, columns, len(lines), path.name)
    return replace(
        table,
        notes=("The file weights its rows: see the column “row weight”.",) if weights else (),
        weights_column=table.names[-1] if weights else None,
        lines=np.array(list(lines), np.int32),
        line_word="line",
        read_as=ReadOptions(encoding=decoded.original_encoding),
    )


def _plain_rows(lines: dict[int, str], weights: dict[int, float]) -> Iterator[str]:
    """Enters the weights that it meets, by line."""
    for number, line in lines.items():
        row, weight = plain_row(line)
        if weight is not None:
            weights[number] = weight
        yield row


def _columns(rows: Iterator[list[Any]], kinds: list[str], lines: list[int]) -> Iterator[Column]:
    """A block at a time: as Python's objects, the cells of a sparse file would fill the memory."""
    import arff

    numbers = {at: np.empty(len(lines)) for at, kind in enumerate(kinds) if kind == "numeric"}
    texts: dict[int, list[str]] = {at: [] for at in range(len(kinds)) if at not in numbers}
    for part in chunks(len(lines), max(100, _BLOCK_CELLS // len(kinds))):
        checkpoint(part.start / len(lines))
        block: list[list[Any]] = []
        try:
            block.extend(islice(rows, part.stop - part.start))
        except (arff.ArffException, ValueError):
            line = lines[part.start + len(block)]
            raise InputError(f"line {line} does not agree with the @attribute lines") from None
        for at, cells in enumerate(zip(*block, strict=True)):
            if at in numbers:
                numbers[at][part] = cells
            else:
                texts[at] += cells
    for at in range(len(kinds)):
        yield Column(numbers[at]) if at in numbers else names_column(texts.pop(at))


def _plain_kind(kind: str) -> str:
    """The library knows no dates, and cuts the fractions off what is declared an integer."""
    if kind.lower() == "relational":
        raise InputError("it has a relational attribute, so it is no flat table")
    if kind.startswith("{"):
        return plain_levels(kind)
    return "numeric" if kind.lower() in _NUMERIC else "string"
