"""Text with spaces between its cells, where only a cell's position shows a gap before it."""

import re
from collections.abc import Iterable
from itertools import pairwise

Spans = tuple[tuple[int, int], ...]

_CELL = re.compile(r'"(?:[^"]|"")*"\S*|\S+')


def find_spans(lines: Iterable[str], width: int) -> Spans:
    """Where each column lies in the full lines, or nothing if they do not line up."""
    rows = [[cell.span() for cell in _CELL.finditer(line.expandtabs())] for line in lines]
    spans = tuple(
        (min(start for start, _ in column), max(end for _, end in column))
        for column in zip(*(row for row in rows if len(row) == width), strict=True)
    )
    return spans if all(left[1] <= right[0] for left, right in pairwise(spans)) else ()


def count_cells(line: str) -> int:
    return len(_CELL.findall(line))


def placed(line: str, spans: Spans) -> list[str] | None:
    """A short line's cells in their columns, if each lies in just one. They keep their quotes."""
    cells = [""] * len(spans)
    for cell in _CELL.finditer(line.expandtabs()):
        under = [
            at for at, (start, end) in enumerate(spans) if start < cell.end() and cell.start() < end
        ]
        if len(under) != 1 or cells[under[0]]:
            return None
        cells[under[0]] = cell[0]
    return cells


def cells_at(line: str, spans: Spans) -> list[str]:
    cells = _CELL.findall(line)
    if len(cells) < len(spans):
        cells = placed(line, spans) or cells
    return [re.sub(r'(?s)^"(.*)"', lambda m: m[1].replace('""', '"'), cell) for cell in cells]
