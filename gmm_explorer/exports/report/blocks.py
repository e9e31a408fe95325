"""What a report's sections are made of. Texts are plain: the template escapes them."""

import base64
from dataclasses import dataclass

from ...charts.base.drawing import Drawing
from ...charts.base.grid import Cell, Grid
from ...core.progress import checkpoint
from ..figures import drawing_bytes, still_bytes

_PAGE_INCHES, _DPI = 7.0, 200
_PAGE_WIDTH, _PADDING, _SWATCH = 106, 2.1, 2.2  # in digits
_PART_WIDTH = 94  # a table that must be cut anyway leaves room for a wide font
_BOLD = 1.15  # a heading's width over that of plain text
_NARROW = " .,()/fijlrt"
_MOST_STUBS = 2  # more would leave a later part no room for figures


@dataclass(frozen=True)
class Headline:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Quote:
    """Someone's own words, with their line breaks."""

    text: str


@dataclass(frozen=True)
class Remarks:
    texts: list[str]


@dataclass(frozen=True)
class Facts:
    """Those without a text are not shown."""

    texts: dict[str, str]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Attachment:
    name: str
    text: str

    @property
    def address(self) -> str:
        return _data_address("text/plain", self.text.encode())


@dataclass(frozen=True)
class Figure:
    """An image of its own, so that nothing in it can touch the page."""

    caption: str
    address: str

    @classmethod
    def of(cls, caption: str, drawing: Drawing, inches_high: float) -> "Figure":
        image = drawing_bytes(drawing, ".svg", (_PAGE_INCHES, inches_high), _DPI)
        return cls(caption, _data_address("image/svg+xml", image))

    @classmethod
    def beside(cls, caption: str, drawings: list[Drawing]) -> "Figure":
        """The three plots of a run, as in the window."""
        image = still_bytes(drawings, ".svg", (9.0, 4.4), 150)
        return cls(caption, _data_address("image/svg+xml", image))


@dataclass(frozen=True)
class Table:
    """A grid in `parts` that each fit a page's width. Each has its headings as the first row.

    `worded` counts the flush-left columns of each part.
    """

    caption: str
    parts: list[list[list[Cell]]]
    worded: list[int]

    @classmethod
    def of(cls, caption: str, grid: Grid) -> "Table":
        """Later parts repeat the worded columns that name a row."""
        columns = []
        for at in range(grid.columns):
            checkpoint()
            columns.append([Cell(grid.heading(at)), *(grid.cell(r, at) for r in range(grid.rows))])
        groups, stubs = [columns[: grid.worded]], columns[: min(grid.worded, _MOST_STUBS)]
        taken = sum(map(_width, groups[0]))
        room = _PAGE_WIDTH if sum(map(_width, columns)) <= _PAGE_WIDTH else _PART_WIDTH
        for at, column in enumerate(columns[grid.worded :]):
            if at and taken + _width(column) > room:
                groups.append(stubs.copy())
                taken = sum(map(_width, stubs))
            groups[-1].append(column)
            taken += _width(column)
        parts = [list(map(list, zip(*group, strict=True))) for group in groups]
        return cls(caption, parts, [grid.worded, *[len(stubs)] * len(parts[1:])])


Block = Headline | Paragraph | Quote | Remarks | Facts | Code | Attachment | Figure | Table


def _width(column: list[Cell]) -> float:
    """In digits. A heading may break between its words."""

    def of(text: str) -> float:
        return len(text) - sum(map(text.count, _NARROW)) / 2

    heading, *cells = column
    widths = [of(cell.text) + (_SWATCH if cell.swatch else 0) for cell in cells]
    return (
        max([*widths, *(_BOLD * of(word) for word in heading.text.split())], default=0) + _PADDING
    )


def _data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
