"""Weka's ARFF files, dense or sparse. A nominal attribute is text, even if written in digits."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...engine.errors import InputError
from ..table import Column, ReadOptions, Table
from .columns import names_column
from .matrices import check_shape, from_columns
from .text.decoding import LIKELY_ENCODINGS

_FLAGS = re.IGNORECASE | re.MULTILINE
_DATA = re.compile(r"^[ \t]*@data\b.*", _FLAGS)
_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute\s++(?:(['"])((?:\\.|[^\\\n])*?)\1|([^\s{]++))\s*+(\{.*\}|\w+)""", _FLAGS
)
_NUMERIC = ("numeric", "real", "integer")


def read_arff(path: Path, options: ReadOptions) -> Table:
    import arff
    from bs4 import UnicodeDammit

    encodings = [options.encoding] if options.encoding else []
    decoded = UnicodeDammit(path.read_bytes(), encodings, user_encodings=LIKELY_ENCODINGS)
    head, *body = _DATA.split(re.sub(r"\r\n?", "\n", decoded.unicode_markup or ""), maxsplit=1)
    attributes = _ATTRIBUTE.findall(head)
    if not body or not attributes:
        raise InputError("it is no ARFF file: it lacks @attribute lines or the @data line")
    names = [re.sub(r"\\(.)", r"\1", quoted) or bare for _, quoted, bare, _ in attributes]
    kinds = [_plain_kind(kind) for *_, kind in attributes]
    lines = {
        number: line
        for number, line in enumerate(body[0].split("\n"), head.count("\n") + 1)
        if line.strip()[:1] not in ("", "%")
    }
    check_shape(len(lines), len(names))
    declared = [f"@attribute a{at} {kind}" for at, kind in enumerate(kinds)]
    source = iter(["@relation data", *declared, "@data", *lines.values()])
    rows: list[list[float | str | None]] = []
    try:
        rows.extend(arff.load(source, return_type=arff.DENSE_GEN)["data"])
    except arff.ArffException:
        line = list(lines)[len(rows)]
        raise InputError(f"line {line} does not agree with the @attribute lines") from None
    columns = (
        Column(np.array(cells, float)) if kind == "numeric" else names_column(cells)
        for kind, cells in zip(kinds, zip(*rows, strict=True), strict=True)
    )
    return replace(
        from_columns(names, columns, len(rows), path.name),
        lines=np.array(list(lines), np.int32),
        line_word="line",
        read_as=ReadOptions(encoding=decoded.original_encoding),
    )


def _plain_kind(kind: str) -> str:
    """The library knows no dates, and cuts the fractions off what is declared an integer."""
    if kind.lower() == "relational":
        raise InputError("it has a relational attribute, so it is no flat table")
    if kind.startswith("{"):
        return kind
    return "numeric" if kind.lower() in _NUMERIC else "string"
