"""Names that are numbers, tables below one another, merged cells, and tables on their side."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import gmm_explorer as gx
from gmm_explorer.core.errors import InputError
from gmm_explorer.exports.given_cells import GivenCells
from gmm_explorer.tables.offers import likely_weights, looks_turned
from gmm_explorer.tables.readers.formats import read_table
from gmm_explorer.tables.readers.text import decoding
from gmm_explorer.tables.source import select
from gmm_explorer.tables.table import ReadOptions

RNG = np.random.default_rng(3)
VALUES = RNG.normal(50, 9, (30, 4)).round(2)
COUNTS = RNG.integers(0, 400, (30, 4))
PLACES = [f"{a}{b}land" for a in "BDFGH" for b in "aeiouy"]


def named(values):
    return [[place, *row] for place, row in zip(PLACES, values.tolist(), strict=False)]


def write(path, rows, change=lambda sheet: None):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([None if cell == "" else cell for cell in row])
        change(book.active)
        book.save(path)
    else:
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
        path.write_text(text.getvalue(), encoding="utf-8")
    return path


def read(path, **options):
    return read_table(path, ReadOptions(**options))


def last_four(table):
    return np.column_stack([column.numbers for column in table.columns[-4:]])


@pytest.fixture(params=["csv", "xlsx"])
def path(request, tmp_path):
    return tmp_path / f"data.{request.param}"


SOURCE = [["Data Source", "Indicators"], [], ["Last Updated", "2024-06-28"], []]
SETTINGS = [
    ["Mode", "", "", "", "Absorbance"],
    ["Wavelength", "", "", 600, "nm"],
    ["Bandwidth", "", "", 9, "nm"],
    ["Flashes", "", "", "", 25],
]
NUMBERED = {
    "years": (SOURCE, ["Country", 1960, 1961, 1962, 1963]),
    "years as floats": ([], ["Country", "1960.0", "1961.0", "1962.0", "1963.0"]),
    "uneven years": ([], ["geo\\time", 2020, 2015, 2012, 2000]),
    "samples": ([], ["gene", 1, 2, 3, 4]),
    "no name in the corner": ([], ["", 11, 12, 13, 14]),
    "a plate": ([*SETTINGS, []], ["<>", 1, 2, 3, 4]),
    "a plate close to its settings": (SETTINGS, ["<>", 1, 2, 3, 4]),
}


@pytest.mark.parametrize("values", [VALUES, COUNTS], ids=["fractions", "whole"])
@pytest.mark.parametrize("form", NUMBERED)
def test_numbers_as_names(path, form, values):
    above, names = NUMBERED[form]
    table = read(write(path, [*above, names, *named(values)]))
    assert table.names[1:] == tuple(map(str, names[1:]))
    assert_array_equal(last_four(table), values)


def test_an_empty_corner_at_the_end(path):
    table = read(write(path, [[4, 3, 2, 1, ""], *(row[::-1] for row in named(VALUES))]))
    assert (table.names[:4], table.row_count) == (tuple("4321"), 30)


def test_years_over_empty_columns(path):
    rows = [[place, place[:3].upper(), "", "", *row] for place, *row in named(VALUES)]
    rows[0][4:] = [""] * 4
    table = read(write(path, [*SOURCE, ["Name", "Code", *range(1960, 1966)], *rows]))
    assert (table.names[2:4], table.row_count) == (("1960", "1961"), 30)


def test_samples_in_no_order_beside_their_calls(path):
    rows = [
        [f"G{n}", a, "AP"[a % 2], b, "AP"[b % 2], c, "A"]
        for n, (a, b, c, _) in enumerate(COUNTS.tolist())
    ]
    table = read(write(path, [["gene", 42, "call", 39, "call", 40, "call"], *rows]))
    assert (table.names[1::2], table.row_count) == (("42", "39", "40"), 30)


@pytest.mark.parametrize("first", [[17, 260, 3, 88], [5, 60, 170, 301], [1961, 20, 3, 88]])
def test_a_row_like_the_others_is_data(path, first):
    assert read(write(path, [["Zed", *first], *named(COUNTS)])).row_count == 31


@pytest.mark.parametrize(
    "below",
    [
        [["", "", "adjusted", "", "adjusted"], ["", "[ppm]", "[ppm]", "[ppm]", "[ppm]"]],
        [["", "ppm", "ppm", "wt pct", "ppm"]],
        [[], ["", "ppm", "ppm", "ppm", "ppm"]],
    ],
)
def test_names_win_over_units(path, below):
    names = ["site", "CO2", "seasonally", "fit", "seasonally"]
    table = read(write(path, [["Monthly air"], names, *below, *named(VALUES)]))
    assert table.names[:4] == tuple(names[:4])
    assert_array_equal(last_four(table), VALUES)


FIRST = [["site", *"abcd"], *named(VALUES)]


@pytest.mark.parametrize("title", [[[]], [[], ["Results"], []], [[], *SETTINGS, []]])
@pytest.mark.parametrize("names", [["", 1, 2, 3, 4], ["site", *"abcd"], ["n", "m", "o", *"wxyz"]])
def test_a_second_table(path, monkeypatch, title, names):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 2000)
    second = [[place, *["k"] * (len(names) - 5), *row] for place, *row in named(VALUES[:9] * 2)]
    table = read(write(path, [*FIRST, *title, names, *second]))
    assert_array_equal(last_four(table), VALUES)
    assert len(table.parts) == 2
    assert "Read table 1 of 2" in " ".join(table.notes)
    other = read(path, table=table.parts[1])
    assert other.names[-1] == str(names[-1])
    assert_array_equal(last_four(other), VALUES[:9] * 2)
    assert other.lines[0] == len(FIRST) + len(title) + 2
    assert read(path, header_line=other.read_as.header_line).same_as(other)


@pytest.mark.parametrize("between", [[[]], [[], ["Group B"]], [[], ["Ex", "n.d.", "n.d.", 1, 2]]])
def test_an_empty_line_alone_starts_no_table(path, between):
    table = read(write(path, [*FIRST[:16], *between, *FIRST[16:]]))
    assert not table.parts[1:]
    assert table.column("a").number_count == 30


def test_merged_cells_fill_their_range_and_hidden_columns_are_told(tmp_path):
    def change(sheet):
        for cells in ("A1:E1", "A3:A17", "A18:A32", "D3:E3"):
            sheet.merge_cells(cells)
        sheet.column_dimensions["C"].hidden = True

    table = read(write(tmp_path / "a.xlsx", [["A title"], *FIRST], change))
    assert table.names == ("site", *"abcd")
    assert [table.columns[0].cell(row) for row in range(30)] == [PLACES[0]] * 15 + [PLACES[15]] * 15
    assert table.column("d").numbers[0] == VALUES[0, 2]
    assert "Hidden columns are read too: “b”." in table.notes


def test_merged_cells_in_ods(tmp_path):
    index = pd.MultiIndex.from_product([["north", "south"], PLACES[:15]], names=["side", "site"])
    pd.DataFrame(VALUES, index, list("abcd")).to_excel(tmp_path / "a.ods", engine="odf")
    table = read(tmp_path / "a.ods")
    assert [table.column("side").cell(row) for row in range(30)] == ["north"] * 15 + ["south"] * 15


SIDEWAYS = [
    ["gene", "about", *PLACES],
    *([n, "a kinase", *v] for n, v in zip("abcd", VALUES.T.tolist(), strict=True)),
]


def test_transposed(path):
    assert looks_turned(read(write(path, SIDEWAYS)))
    table = read(path, transpose=True)
    assert table.names == ("sample", *"abcd")
    assert_array_equal(last_four(table), VALUES)
    assert "Left out: “about”" in table.notes[-1]
    assert not looks_turned(table)
    ((_, cells),) = GivenCells(table).blocks()
    assert list(cells[0]) == PLACES


def test_an_array_transposed():
    assert_array_equal(gx.fit(VALUES.T, 1, transpose=True).means, gx.fit(VALUES, 1).means)


def test_a_table_too_wide_to_fit_is_offered_transposed(tmp_path):
    frame = pd.DataFrame(RNG.normal(size=(4, 300)), list("abcd")).add_prefix("s")
    frame.to_csv(tmp_path / "wide.csv")
    with pytest.raises(InputError, match="transpose=True"):
        gx.fit(tmp_path / "wide.csv", 1)


@pytest.mark.parametrize(
    ("values", "name", "offered"),
    [
        (np.arange(30) + 9, "count", "count"),
        (np.arange(30) / 2 + 0.25, "Frequency", "Frequency"),
        (VALUES[:, 0], "count", None),
        (np.arange(30) % 15, "count", None),
        (np.arange(30) / 2, "height", None),
    ],
)
def test_counts_are_offered_as_weights(path, values, name, offered):
    rows = zip(values.tolist(), COUNTS[:, 0].tolist(), strict=True)
    assert likely_weights(select(read(write(path, [["length", name], *rows])))) == offered
