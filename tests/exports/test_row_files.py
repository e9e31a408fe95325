import codecs
import csv
import io
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.cli import main
from gmm_explorer.exports import given_cells, row_sheet
from gmm_explorer.exports.row_files import write_rows
from gmm_explorer.exports.row_tables import write_assignments
from gmm_explorer.exports.writing import as_text, as_texts
from gmm_explorer.tables.readers.formats import read_clipboard
from gmm_explorer.tables.readers.matrices import from_memory
from gmm_explorer.tables.table import ReadOptions
from tests.findings.fits import fitted

ODD = [
    *("02500", "+491511000037", "+1 (555) 123-4567", "12345678901234567891", "2E2", "1.10", "NA"),
    *("nan", "-", "-0", "-inf", "TRUE", " padded ", 'say "hi", twice', "two\nlines", '"\n\n"'),
    *("a;b", "a\tb", "Zoë", "東京", "", "5%", "<r>a</r>"),
]
odd_cells = st.sampled_from(ODD) | st.text('ab1 .,;|"\n\té', max_size=6)


def exported(table, suffix=".csv", **more):
    file, halves = io.BytesIO(), np.arange(table.row_count) / 2
    write_rows(table, ["half"], lambda part: halves[None, part], file, suffix, **more)
    return file.getvalue()


def pasted(text):
    return read_clipboard(text, ReadOptions())


def split(content, separator=","):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig")), delimiter=separator))


def sheet_of(content):
    return openpyxl.load_workbook(io.BytesIO(content)).active


@given(
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    odd=st.dictionaries(
        st.tuples(st.integers(5, 599), st.sampled_from([0, 3, 4])), odd_cells, max_size=12
    ),
)
def test_every_cell_comes_back(separator, decimal, quoting, odd):
    rows = [
        [str(1000 + n), f"{n / 7:.2f}".replace(".", decimal), str(-(n % 13)), "word", ""]
        for n in range(600)
    ]
    for (row, column), cell in odd.items():
        if column < 4 or (row > 400 and cell.strip()):
            rows[row][column] = cell
    header, text = ["no", "x", "y", "remark"], io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\r\n")
    writer.writerows([header, *(row if row[4] else row[:4] for row in rows)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(given_cells, "_BLOCK_CELLS", 500)
        written = split(exported(pasted(text.getvalue())), separator)
    width = 4 + any(row[4] for row in rows)
    assert [row[:-1] for row in written] == [row[:width] for row in [[*header, ""], *rows]]
    assert [row[-1] for row in written[:3]] == ["half", "0", f"0{decimal}5"]


def test_the_header_keeps_its_spelling():
    table = pasted('# about\n x ,x,,"two\nlines",half\n1,2,3,4,5\n\n2,4,1,7,3\n')
    table = replace(table, read_as=replace(table.read_as, header_line=2))
    assert split(exported(table))[0] == [" x ", "x", "", "two\nlines", "half", "half (2)"]


@pytest.mark.parametrize(
    ("text", "suffix", "line"),
    [
        ('n x y\n"a b"  1.50 007\nc 2.5 8\n', ".csv", "a b,1.50,007,0"),
        ("x y\n1,50 2,5\n2,5 8,25\n", ".csv", "1,50;2,5;0"),
        ("x;y\n1,50;2\n2,5;8\n", ".tsv", "1,50\t2\t0"),
        ("x;y\n1,50;2\n2,5;8\n", ".txt", "1,50;2;0"),
        ("x\n1.50\n2.5\n", ".csv", "1.50,0"),
        ('x, n, y\n1, "a, b", 2\n3, c, 5\n', ".csv", '1,"a, b", 2,0'),
    ],
)
def test_separators(text, suffix, line):
    assert exported(pasted(text), suffix).decode().splitlines()[1] == line


@pytest.mark.parametrize(("name", "marked"), [("a", False), ("é", True), ("ID", True)])
def test_a_byte_order_mark_only_where_excel_needs_it(name, marked):
    assert exported(pasted(f"{name},y\n1,2\n3,5\n")).startswith(codecs.BOM_UTF8) == marked


@pytest.mark.parametrize("cell", ["=1+1", " =A1", "+1+1", "-2+3", "-A1", "@SUM(1)", "+1|'a'!A0"])
def test_formulas_are_disarmed(cell):
    assert as_texts(["-1", cell]) == ["-1", f"'{cell}"]


@pytest.mark.parametrize("cell", ["+49 151 100-00", "+1-555-123-4567 x12", "-1,5e-3", "-$4", "--"])
def test_phone_numbers_and_negative_numbers_are_not(cell):
    assert as_text(cell) == cell


def test_a_workbook_has_numbers_as_numbers_and_codes_as_text():
    sheet = sheet_of(
        exported(
            pasted(
                "x;zip;phone;release;price;n;note\n"
                "-1,50;10000;+4915110;1,2;3,10;4;=1+1\n"
                '2,5;02500;+4915111;1,10;4,25;NA;"<r>a\nb</r>"\n'
            ),
            ".xlsx",
            measurements=["x"],
        )
    )
    assert list(sheet.values)[1:] == [
        (-1.5, "10000", "+4915110", "1,2", 3.1, 4, "=1+1", 0),
        (2.5, "02500", "+4915111", "1,10", 4.25, "NA", "<r>a\nb</r>", 0.5),
    ]
    assert (sheet["G2"].data_type, sheet["E2"].number_format) == ("s", "0.00")


def test_a_table_that_is_not_text():
    table = from_memory(pd.DataFrame({"x": [1.5, np.nan], "code": ["007", "=é"]}))
    assert split(exported(table))[1:] == [["1.5", "007", "0"], ["", "'=é", "0.5"]]
    rows = list(sheet_of(exported(table, ".xlsx")).values)
    assert rows[1:] == [(1.5, "007", 0), (None, "=é", 0.5)]


def test_excels_limits(tmp_path, monkeypatch, capsys):
    with pytest.raises(gx.InputError, match="32,767 characters"):
        exported(from_memory(pd.DataFrame({"x": [1, 2], "n": ["a", "a" * 40_000]})), ".xlsx")
    monkeypatch.setattr(row_sheet, "_MOST_ROWS", 100)
    monkeypatch.setattr(Request, "fit", pytest.fail)
    assert main(["fit", "iris", "--assignments", str(tmp_path / "rows.xlsx")]) == 1
    assert "holds 100 rows, not 150" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("from_text", [True, False])
@pytest.mark.parametrize("chosen", [[1, 2, 45, 99], []])
def test_only_some_rows_with_a_column_of_words(suffix, from_text, chosen, monkeypatch):
    monkeypatch.setattr(given_cells, "_BLOCK_CELLS", 40)
    frame = pd.DataFrame({"x": np.arange(100) + 0.5, "note": ["a", "b\nc"] * 50})
    table = pasted(frame.to_csv(index=False)) if from_text else from_memory(frame)
    added = np.array([np.arange(100) % 3, np.arange(100)], float)
    added[0, 99], words, file = np.nan, ["007", "=1+1", "é, too"], io.BytesIO()
    only = np.isin(np.arange(100), chosen)
    write_rows(table, ["name", "n"], lambda at: added[:, at], file, suffix, (), only, {0: words})
    if suffix == ".csv":
        assert file.getvalue().startswith(codecs.BOM_UTF8)
        rows, formula, blank = split(file.getvalue()), "'=1+1", ""
    else:
        rows, formula, blank = list(sheet_of(file.getvalue()).values), "=1+1", None
    names = {1: formula, 2: "é, too", 45: "007", 99: blank}
    assert [(float(x), note, name, int(n)) for x, note, name, n in rows[1:]] == [
        (n + 0.5, frame.note[n], names[n], n) for n in chosen
    ]


def test_named_clusters_get_a_column_of_names(tmp_path, faithful):
    rows = np.vstack([faithful, [[np.nan, np.nan], [900, 70]]])
    source, outcome = fitted(rows, 2, names=["", "=short"])
    write_assignments(source, outcome, path := tmp_path / "rows.csv")
    written = split(path.read_bytes())
    assert written[0][2:5] == ["cluster", "name", "responsibility_1"]
    pairs = {("1", ""), ("2", "'=short"), ("", ""), ("0", "noise")}
    assert {tuple(row[2:4]) for row in written[1:]} == pairs
