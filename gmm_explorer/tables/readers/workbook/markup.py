"""What a sheet's XML says and calamine does not: what is hidden, unsaved formulas, its extent."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

import numpy as np

from ....core.arrays import Integers
from ....core.errors import InputError
from ....core.progress import checkpoint
from ....core.wording import counted, listing
from ...table import MAX_BYTES, check_size

# Every scan is bounded, or a tag that never ends would be gone through from each of its starts.
_HIDDEN_ROW = re.compile(rb'row (?=[^>]{0,999}\bhidden="(?:1|true)")[^>]{0,999}?\br="(\d{1,9})"')
_HIDDEN_COLUMNS = re.compile(
    rb'col (?=[^>]{0,999}\bhidden="(?:1|true)")(?=[^>]{0,999}\bmin="(\d{1,5})")'
    rb'[^>]{0,999}\bmax="(\d{1,5})"'
)
# The cell's attributes and its saved value.
_FORMULA = re.compile(rb"<c ([^<>]*+)>\s*+<f\b[^<>]*?(?:/>|>[^<]*+</f>)\s*(?:<v>([^<]*))?")
_FAR_COLUMN = re.compile(rb'r="([A-Z]{2,9})\d++"[^>/]{0,999}+>')
_CELL_ROW = re.compile(rb'<c [^<>]*?\br="[A-Z]+(\d{1,12})"')
_MANY_TIMES = re.compile(rb"-repeated=[\"']\d\d[^<>]{0,999}+(?<!/)>")  # and not empty
_LONGEST_ROW = 10_000_000  # bytes; a longer one comes in pieces
_CELL_BYTES = 32  # calamine keeps the whole rectangle, empty cells too
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"

Merged = tuple[tuple[int, int], tuple[int, int]]  # the first and last row and column, from 0


@dataclass
class Markup:
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)  # from 0
    unsaved_formulas: int = 0
    may_merge: bool = True  # calamine takes a second pass over the sheet to find out
    merged: list[Merged] = field(default_factory=list)

    def formula_note(self) -> str:
        return (
            f"no value is saved for {counted(self.unsaved_formulas, 'formula')}; "
            "recalculate the workbook in a spreadsheet program, and save it"
        )

    def notes(self, rows: Integers | range) -> Iterator[str]:
        if self.unsaved_formulas:
            yield f"In this sheet {self.formula_note()}."
        if self.hidden_rows and (hidden := np.intersect1d(self.hidden_rows, rows).tolist()):
            yield (
                "Rows that are hidden or filtered out are fitted too "
                f"({counted(len(hidden), 'hidden row')}: {listing(hidden)})."
            )


def read_markup(path: Path, title: str) -> Markup:
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        if "xl/workbook.xml" in names:
            return _of_xlsx(archive, title)
        return _of_ods(archive, title) if "content.xml" in names else Markup()


def _of_xlsx(archive: zipfile.ZipFile, title: str) -> Markup:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    markup, formulas, zeros, height, width = Markup(may_merge=False), 0, 0, 0, 26
    for block in _whole_rows(archive, _sheet_entry(archive, book, title)):
        if b"h" in block and b"hidden=" in block:  # one byte is found far sooner
            markup.hidden_rows += map(int, _HIDDEN_ROW.findall(block))
            spans = _HIDDEN_COLUMNS.findall(block)
            markup.hidden_columns += (range(int(low) - 1, int(high)) for low, high in spans)
        markup.may_merge |= b"g" in block and b"mergeCell" in block
        for attributes, value in (
            _FORMULA.findall(block) if b"f" in block and b"<f" in block else ()
        ):
            formulas, zeros = formulas + 1, zeros + (value == b"0")
            markup.unsaved_formulas += not value and b't="str"' not in attributes
        if _has_two_capitals(block):
            width = max([width, *map(_column_number, set(_FAR_COLUMN.findall(block)))])
        last_filled = block.rfind(b"<c ", 0, max(0, block.rfind(b"</c>")))
        if last_filled >= 0 and (cell := _CELL_ROW.match(block, last_filled)):
            height = int(cell[1])
    if _CELL_BYTES * height * width > 2 * MAX_BYTES:
        raise InputError(
            f"the cells of the sheet “{title}” span {height:,} rows and {width:,} columns, "
            "which is too many; delete any that lie far from the table"
        )
    # Programs that cannot calculate may save 0 for every formula, and ask for a recalculation.
    if formulas == zeros > 1 and book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None:
        markup.unsaved_formulas = formulas
    return markup


def _sheet_entry(archive: zipfile.ZipFile, book: ElementTree.Element, title: str) -> str:
    sheet = next(s for s in book.iterfind("{*}sheets/{*}sheet") if s.get("name") == title)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    entry = str(PurePosixPath("/xl", target))[1:].casefold()
    return next(name for name in archive.namelist() if name.casefold() == entry)


def _whole_rows(archive: zipfile.ZipFile, entry: str) -> Iterator[bytes]:
    rest = b""
    with archive.open(entry) as stream:
        while more := stream.read(1_000_000):
            checkpoint()
            block, end, rest = (rest + more).rpartition(b"row>")
            if len(rest) > _LONGEST_ROW:
                block, end, rest = block + end + rest, b"", b""
            yield block + end
    yield rest


def _has_two_capitals(block: bytes) -> bool:
    """Much quicker than a pattern at ruling out columns beyond Z."""
    capitals = np.frombuffer(block, np.uint8) - ord("A") < 26
    return bool((capitals[:-1] & capitals[1:]).any())


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def check_repeats(path: Path) -> None:
    """An .ods file may say “this cell, a million times”. calamine makes every copy as it opens the
    file, and ends the process if the memory runs out."""
    size = 0
    with zipfile.ZipFile(path) as archive:
        blocks = _whole_rows(archive, "content.xml") if "content.xml" in archive.namelist() else ()
        for block in filter(_MANY_TIMES.search, blocks):
            for row in block.split(b"table-row>"):
                if b"value-type" in row and _MANY_TIMES.search(row):
                    cells = [cell for cell in row.split(b"table-cell ") if b"value-type" in cell]
                    copies = sum(len(cell) * _repeats(b"columns", cell) for cell in cells)
                    size += _repeats(b"rows", row) * copies
            check_size(size, "with its repeated cells, it")


def _repeats(what: bytes, xml: bytes) -> int:
    found = re.search(rb"number-%s-repeated=[\"'](\d{1,18})" % what, xml)
    return int(found[1]) if found else 1


def _of_ods(archive: zipfile.ZipFile, title: str) -> Markup:
    markup, row, column, within = Markup(may_merge=False), 1, 0, False
    blocks = _whole_rows(archive, "content.xml")
    if not any(
        sign in block for block in blocks for sign in (b":visibility=", b":formula=", b"-spanned=")
    ):
        return markup
    with archive.open("content.xml") as stream:
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            if element.tag == f"{_TABLE}table":
                within = event == "start" and element.get(f"{_TABLE}name") == title
            elif element.tag == f"{_TABLE}table-column" and event == "end" and within:
                first, column = column, column + _count(element, "columns-repeated")
                if element.get(f"{_TABLE}visibility", "visible") != "visible":
                    markup.hidden_columns.append(range(first, column))
            elif element.tag == f"{_TABLE}table-row" and event == "end":
                checkpoint()
                if within:
                    repeats = _count(element, "rows-repeated")
                    if element.get(f"{_TABLE}visibility", "visible") != "visible":
                        markup.hidden_rows += range(row, min(row + repeats, 2**24))
                    markup.unsaved_formulas += sum(map(_lacks_value, element))
                    markup.merged += _spans(element, row - 1)
                    row += repeats
                element.clear()
    return markup


def _count(element: ElementTree.Element, what: str) -> int:
    return max(1, int(element.get(f"{_TABLE}number-{what}", 1)))


def _spans(cells: ElementTree.Element, row: int) -> Iterator[Merged]:
    column = 0
    for cell in cells:
        height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
        if height * width > 1:
            yield (row, column), (row + height - 1, column + width - 1)
        column += _count(cell, "columns-repeated")


def _lacks_value(cell: ElementTree.Element) -> bool:
    return f"{_TABLE}formula" in cell.attrib and _VALUE_TYPE not in cell.attrib and not len(cell)
