"""Opening a workbook and choosing its sheet."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....core.errors import InputError
from ...table import AmbiguityError, ReadOptions, Table, part_note, pick_part
from ..containers import check_unpacked_size
from ..text.parser import read_text_file
from .markup import Markup, check_repeats, read_markup
from .sheet import read_sheet

_ZIP, _COMPOUND_FILE = b"PK", b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_PASSWORD = "it is protected by a password; save a copy without one"


def read_workbook(path: Path, options: ReadOptions) -> Table:
    from python_calamine import PasswordError

    with path.open("rb") as file:
        opening = file.read(100)
    if not opening.startswith((_ZIP, _COMPOUND_FILE)):
        # Many programs give text or a web page the name of a workbook.
        if opening.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            raise InputError("it is HTML or XML under a workbook's name; save it as .xlsx")
        return read_text_file(path, options)
    try:
        with _open(path, opening.startswith(_ZIP)) as book:
            return _read(book, path, options)
    except PasswordError:
        raise InputError(_PASSWORD) from None
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # Rust's, which is no Exception
            raise ValueError(error) from None
        raise


def _open(path: Path, zipped: bool) -> Any:
    from python_calamine import CalamineWorkbook

    if zipped:
        check_unpacked_size(path)
        check_repeats(path)
    elif _ENCRYPTED in path.read_bytes():
        raise InputError(_PASSWORD)
    if zipped != (path.suffix.lower() == ".xls"):
        return CalamineWorkbook.from_path(path)
    with path.open("rb") as file:  # the suffix is wrong, so the contents must decide
        return CalamineWorkbook.from_filelike(file)


def _read(book: Any, path: Path, options: ReadOptions) -> Table:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    hidden = {
        sheet.name: sheet.visible != SheetVisibleEnum.Visible
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    }
    if not (titles := tuple(hidden)):
        raise InputError("it has no sheet of cells")
    number = None
    if options.table is None:
        candidates = sorted(titles, key=hidden.__getitem__)
    elif options.table not in titles and (lower := re.fullmatch(r"(.+) #(\d{1,9})", options.table)):
        candidates, number = [pick_part(lower[1], titles, "it", "sheet")], int(lower[2])
    else:
        candidates = [pick_part(options.table, titles, "it", "sheet")]
    sheet, markup = _first_table(book, path, candidates)
    try:
        table = read_sheet(sheet, markup, number, path.name, options)
    except InputError as error:
        if markup.unsaved_formulas and not isinstance(error, AmbiguityError):
            raise InputError(markup.formula_note()) from None
        raise
    notes = part_note(sheet.name, titles, "sheet") if options.table is None else ()
    notes = (*table.notes, *notes, *markup.notes(table.lines))
    at = titles.index(sheet.name)
    return replace(table, parts=(*titles[:at], *table.parts, *titles[at + 1 :]), notes=notes)


def _first_table(book: Any, path: Path, titles: list[str]) -> tuple[Any, Markup]:
    fallback = None
    for title in titles:
        markup = read_markup(path, title) if zipfile.is_zipfile(path) else Markup()
        sheet = book.get_sheet_by_name(title, load_merged_cells=markup.may_merge)
        if markup.may_merge:
            markup.merged = sheet.merged_cell_ranges
        if _has_table(sheet) or markup.unsaved_formulas > 20:
            return sheet, markup
        if fallback is None or fallback[0].height < min(sheet.height, 3):
            fallback = sheet, markup
    assert fallback
    return fallback


def _has_table(sheet: Any) -> bool:
    """A cover sheet may hold a date or a version, but not rows of numbers or of answers."""
    rows = sheet.to_python(nrows=100)
    if sum(any(isinstance(value, int | float) for value in row) for row in rows) > 2:
        return True
    columns = ([str(cell) for cell in cells if cell != ""] for cells in zip(*rows, strict=False))
    return sum(len(cells) >= 20 and 4 * len(set(cells)) <= len(cells) for cells in columns) > 2
