"""xls, xlsx and ods."""

import datetime
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
import xlwt
from numpy.testing import assert_array_equal

import gmm_explorer as gx
from gmm_explorer.tables import table as table_module
from gmm_explorer.tables.readers.formats import read_table
from gmm_explorer.tables.table import AmbiguityError, ReadOptions

ROWS = [["x", "y"], *([n * 1.125, n % 7 + 0.5] for n in range(30))]


def read(path, **options):
    return read_table(path, ReadOptions(**options))


def cells(table, name):
    return [table.column(name).cell(row) for row in range(table.row_count)]


def write(path, rows, change=lambda sheet: None):
    if path.suffix == ".ods":
        frame = pd.DataFrame(map(dict, map(enumerate, rows)))
        frame.to_excel(path, engine="odf", header=False, index=False)
    elif path.suffix == ".xls":
        sheet = (book := xlwt.Workbook()).add_sheet("Data")
        for number, row in enumerate(rows):
            for at, cell in enumerate(row):
                sheet.write(number, at, cell)
        book.save(path)
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        change(book.active)
        book.save(path)
    return path


def rewrite(path, entry, old, new):
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    entries[entry] = re.sub(old, new, entries[entry])
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in entries.items():
            archive.writestr(name, data)


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".ods"])
def test_text_stays_text_below_a_title_and_units(tmp_path, suffix):
    odd = ["02500", "+4917012345", "2E2", "12345678901234567891", "NA", "1.10", "a\n# b", " c "]
    body = [[n / 8, n % 5 + 0.25, "plain"] for n in range(450)] + [[1.5, 2, text] for text in odd]
    rows = [[], [None, "Survey"], [], [None, "x", "y", "id"], [None, "mm", "kg"]]
    table = read(write(tmp_path / f"a{suffix}", rows + [[None, *row] for row in body]))
    assert (table.names, table.lines[0], table.read_as.header_line) == (("x", "y", "id"), 6, 4)
    assert cells(table, "id")[-len(odd) :] == odd
    assert_array_equal(table.column("x").numbers, [row[0] for row in body])
    assert table.original is None


def test_dates_comments_and_cells_beyond_the_header(tmp_path):
    rows = [["day", "x"], *([datetime.date(2024, 1, 2), n / 4] for n in range(500))]
    rows += [["# checked"], [], [datetime.datetime(2024, 1, 3, 4, 5), 7, None, "007"]]
    table = read(write(tmp_path / "a.xlsx", rows))
    assert (table.row_count, table.lines[-1], table.faults) == (501, 504, {})
    assert cells(table, "day")[-2:] == ["2024-01-02", "2024-01-03 04:05:00"]
    assert table.columns[-1].cell(500) == "007"


def test_numbers_stored_as_text(tmp_path):
    path = write(tmp_path / "a.xlsx", [["x", "y"], *([f"{n},5", "1,234"] for n in range(9))])
    assert read(path).column("y").numbers[0] == 1.234
    path = write(tmp_path / "b.xlsx", [["x", "y"], *([n, f"{n + 1},234"] for n in range(9))])
    with pytest.raises(AmbiguityError):
        read(path)
    assert read(path, decimal=".").column("y").numbers[0] == 1234


def test_a_wrong_stored_size_and_far_cells(tmp_path):
    def style(sheet):
        sheet["XFD1"].font = sheet["XFD900000"].font = openpyxl.styles.Font(bold=True)

    path = write(tmp_path / "a.xlsx", ROWS, style)
    rewrite(path, "xl/worksheets/sheet1.xml", rb'dimension ref="[^"]*"', b'dimension ref="A1"')
    assert (read(path).names, read(path).row_count) == (("x", "y"), 30)
    write(path, ROWS, lambda sheet: sheet.cell(900_000, 16_384, "stray"))
    with pytest.raises(gx.InputError, match="900,000 rows and 16,384 columns"):
        read(path)


def test_hidden_rows_are_reported(tmp_path):
    xlsx = write(tmp_path / "a.xlsx", ROWS, lambda s: s.row_dimensions.group(3, 4, hidden=True))
    assert "2 hidden rows: 3, 4" in read(xlsx).notes[-1]
    ods = write(tmp_path / "a.ods", ROWS)
    rewrite(ods, "content.xml", b"<table:table-row", b'<table:table-row table:visibility="filter"')
    assert "30 hidden rows" in read(ods).notes[-1]


def test_formulas_without_saved_values(tmp_path):
    path = write(tmp_path / "a.xlsx", [["x", "y"], *([n / 4, "=1+1"] for n in range(9))])
    assert "no value is saved for 9 formulas" in read(path).notes[-1]
    write(path, [["x", "y"], *[["=1+1", "=2+2"]] * 9])
    with pytest.raises(gx.InputError, match="no value is saved for 18 formulas"):
        read(path)
    for value in (0, 2):
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for row in range(9):
                sheet.write(row, 0, row / 4)
                sheet.write_formula(row, 1, "=1+1", value=value)
        assert bool(read(path).notes) == (value == 0)


def test_a_password(tmp_path):
    path = tmp_path / "a.xlsx"
    path.write_bytes(b"\xd0\xcf\x11\xe0" + bytes(508) + "EncryptedPackage".encode("utf-16-le"))
    with pytest.raises(gx.InputError, match="password"):
        read(path)


def test_the_contents_outrank_the_suffix(tmp_path):
    assert read(write(tmp_path / "a.xlsx", ROWS).rename(tmp_path / "a.xls")).row_count == 30
    assert read(write(tmp_path / "b.xls", ROWS).rename(tmp_path / "b.xlsx")).row_count == 30
    np.savetxt(tmp_path / "c.xls", ROWS[1:], delimiter="\t")
    assert read(tmp_path / "c.xls").row_count == 30


def test_the_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch):
    path = write(tmp_path / "a.xlsx", ROWS * 50)
    monkeypatch.setattr(table_module, "MAX_BYTES", 100_000)
    with pytest.raises(gx.InputError, match="unpacked"):
        read(path)
