"""A table as people save it gives the same numbers as the clean one, or a clear message."""

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.tables import table as table_module
from gmm_explorer.tables.cells import maybe_numbers, readings
from gmm_explorer.tables.readers.formats import read_clipboard, read_table
from gmm_explorer.tables.readers.text import body, decoding
from gmm_explorer.tables.source import select
from gmm_explorer.tables.spec import DataSpec
from gmm_explorer.tables.table import AmbiguityError, ReadOptions

VALUES = np.random.default_rng(0).normal([5, -40], [1, 20], size=(30, 2)).round(2)
NAMES = ("Länge", "mass")
ROWS = [[repr(value) for value in row] for row in VALUES.tolist()]


def table(separator=",", head=NAMES, rows=ROWS, cell=str):
    lines = ([head] if head else []) + [[cell(value) for value in row] for row in rows]
    return "".join(separator.join(line) + "\n" for line in lines)


def commas(value):
    return value.replace(".", ",")


def with_row(at, row):
    return table(rows=[*ROWS[:at], row, *ROWS[at:]])


def named(*more, at=30):
    """The table with a first column of row names, and more rows put in."""
    rows = [[f"n{number}", *row] for number, row in enumerate(ROWS)]
    return table(head=["name", *NAMES], rows=[*rows[:at], *more, *rows[at:]])


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", columns=None, label=None, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return select(read_table(path, ReadOptions(**options)), DataSpec(columns, label)).dataset

    return read


CLEAN, FRAME = table(), pd.DataFrame(VALUES, columns=NAMES)
SUMS = [f"{total:.2f}" for total in VALUES.sum(axis=0)]
NAMED = {
    "commas": CLEAN,
    "semicolons": table(";"),
    "tabs": table("\t"),
    "bars": table("|"),
    "spaces": table("   "),
    "decimal commas": table(";", cell=commas),
    "decimal commas and tabs": table("\t", cell=commas),
    "quoted decimal commas": table(cell=lambda value: f'"{commas(value)}"'),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": table("\t").encode("utf-16"),
    "UTF-16 big-endian": b"\xfe\xff" + CLEAN.encode("utf-16-be"),
    "Windows code page": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "quotes": table(head=[f'"{name}"' for name in NAMES], cell='"{}"'.format),
    "spaces round values": table(" , "),
    "comments": "# made by hand\n" + with_row(9, ["# checked to here"]),
    "percent comments": "% made by hand\n" + CLEAN,
    "NumPy header": "# " + table(" "),
    "title": "Measurements of 2024\n\n" + CLEAN,
    "padded title": "Measurements,\n,\n" + CLEAN,
    "export details": "Device,X-200\nSamples,30\nExported,2024-05-01\n\n" + CLEAN,
    "sep line": "sep=;\n" + table(";"),
    "units": with_row(0, ["cm", "kg"]),
    "bracketed units": with_row(0, ["[furlong]", "(stone)"]),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n"),
    "bare separators": with_row(5, ["", ""]) + ",\n,\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": table(rows=[[*row, ""] for row in ROWS]),
    "unnamed totals": with_row(30, SUMS),
    "named totals": named(["Total", *SUMS]),
    "totals of one column, mean of the other": named(
        ["All", SUMS[0], f"{VALUES[:, 1].mean():.2f}"]
    ),
    "export details with numbers": "Rate,100,Hz\nRange,0,10\n\n" + named(),
    "a title with numbers": "Run 12\n" + table(" "),
    "a heading over an empty column": table("   ", head=[*NAMES, "note"]),
    "laboratory units": with_row(0, ["degC", "mbar"]),
    "row names that begin with #": named().replace("\nn2", "\n#2").replace("\nn0", "\n#0"),
    "a comment among named rows": named(["# checked", " twice"], at=4),
    "currency": table(cell=lambda value: f"${value}".replace("$-", "-$")),
    "accounts": table(cell=lambda value: f"(${value[1:]})" if value[0] == "-" else f"${value}"),
    "negatives in brackets": table(cell=lambda v: f"({v[1:]})" if v[0] == "-" else v),
    "trailing minus": table(cell=lambda v: f"{v[1:]}-" if v[0] == "-" else v),
    "identifiers": FRAME.assign(PassengerId=range(892, 922), Subject=101).to_csv(index=False),
    "pandas index": FRAME.to_csv(),
    "filtered pandas index": FRAME.set_axis(np.arange(30) * 7).to_csv(),
    "R row names": table(" ", rows=[[f'"{i}"', *row] for i, row in enumerate(ROWS, 1)]),
    "row counter": FRAME.assign(No=range(1, 31)).to_csv(index=False),
    "constant and empty columns": FRAME.assign(site=4, remark="").to_csv(index=False),
    "numbered classes": FRAME.assign(Target=[0, 1, 2] * 10).to_csv(index=False),
    "full-width digits": table(cell=lambda value: value.replace("5", "５").replace(".", "．")),
    "Markdown fence": f"```csv\n{CLEAN}```\n",
    "typeset minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("form", NAMED)
def test_same_as_the_clean_file(read, form):
    dataset = read(NAMED[form])
    assert dataset.columns == NAMES
    assert dataset.rows_skipped == ("totals" in form)
    np.testing.assert_array_equal(dataset.points.values.T, VALUES)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("data.CSV", table(head=None)),
        ("data.tsv", table("\t", head=None)),
        ("data.txt", table(";", head=None, cell=commas)),
        ("ascii.dat", table("", head=None, cell=lambda value: f"{float(value):16.7e}")),
    ],
)
def test_without_a_header_the_first_row_is_data(read, name, content):
    dataset = read(content, name)
    assert dataset.columns == ("x1", "x2")
    np.testing.assert_array_equal(dataset.points.values.T, VALUES)


def test_rows_of_true_statistics_are_summaries(read):
    footer = {"Mean": VALUES.mean(0), "SD": VALUES.std(0, ddof=1), "Max": VALUES.max(0)}
    dataset = read(named(*([name, *(f"{v:.2f}" for v in row)] for name, row in footer.items())))
    np.testing.assert_array_equal(dataset.points.values.T, VALUES)
    assert dataset.warnings == ("Left out as totals: line 32, 33, 34.",)


@pytest.mark.parametrize("name", ["Suma", "average"])
def test_a_row_that_is_only_named_like_a_summary_stays_with_those_below_it(read, name):
    dataset = read(named([name, "6.2", "-71"], at=24))
    assert (dataset.points.count, dataset.warnings) == (31, ())


@pytest.mark.parametrize("at", [0, 7])
@pytest.mark.parametrize(
    "row", [["% control", "9", "9"], ["n99", "<LOD", "ND"], ["x", "n.d.", "n.d."]]
)
def test_a_named_row_never_vanishes_unreported(read, row, at):
    dataset = read(named(row, at=at))
    assert (dataset.columns, dataset.rows_skipped) == (NAMES, 1)
    assert f"line {at + 2}" in dataset.warnings[0]


@pytest.mark.parametrize(
    ("head", "names"),
    [("Sepal length  Body mass", ("Sepal length", "Body mass")), ("t (s) F", ("t (s)", "F"))],
)
def test_names_with_spaces_over_spaced_columns(read, head, names):
    assert read(f"{head}\n" + table(" ", head=None)).columns == names


@pytest.mark.parametrize("encoding", ["shift_jis", "cp1250", "cp850"])
def test_another_code_page_gives_the_right_numbers(read, encoding):
    content = table(head=["身長ťü", "mass"]).encode(encoding, errors="ignore")
    np.testing.assert_array_equal(read(content).points.values.T, VALUES)


@pytest.mark.parametrize(
    "content",
    [table(cell=commas), table(rows=[[str(1385 + 37 * n % 100), *r] for n, r in enumerate(ROWS)])],
    ids=["unquoted decimal commas", "a name is missing"],
)
def test_more_cells_than_names_is_refused(read, content):
    with pytest.raises(AmbiguityError, match="line 1 has 2 names, but the rows have"):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        named().replace("Länge,mass", "450,620"),
        table(head=["400.5", "401.5"]),
        FRAME["Länge"].rename(0).to_csv(index=False),
    ],
    ids=["wavelengths", "fractions", "a pandas series"],
)
def test_a_first_row_unlike_its_columns_is_asked_about(read, content):
    with pytest.raises(AmbiguityError, match="--header"):
        read(content)
    assert read(content, header=True).points.count == 30


def test_thousands_points_beside_hundreds_are_asked_about(read):
    content = "a\tb\n1.385\t17\n726\t27\n1.106\t47\n"
    with pytest.raises(AmbiguityError, match=r"“1\.385”"):
        read(content)
    assert read(content, decimal=",").points.values[0].tolist() == [1385, 726, 1106]


def test_the_quick_look_for_numbers_misses_none():
    rng = np.random.default_rng(0)
    pieces = [*"-+.,()$€%eD '\u00a0\u2212５．", "1", "234", "50"]
    texts = ["".join(rng.choice(pieces, rng.integers(1, 6))).strip() for _ in range(20_000)]
    numbers = {index for index, cell in enumerate(texts) if readings(cell)}
    assert len(numbers) > 500
    assert numbers <= set(maybe_numbers(texts))


def test_pasted_table():
    dataset = select(read_clipboard(table("\t").replace("\n", "\r\n"), ReadOptions())).dataset
    np.testing.assert_array_equal(dataset.points.values.T, VALUES)


def test_column_names_in_another_case(read):
    assert read(CLEAN, columns=["MASS", " länge"]).columns == NAMES[::-1]


@pytest.mark.parametrize("at", [0, 12, 30])
@pytest.mark.parametrize("stray", ["n/a", "#DIV/0!", "4.5x", "", "inf", "1.2.3"])
def test_a_stray_cell_is_a_gap_and_is_reported(read, stray, at):
    dataset = read(with_row(at, ["5.0", stray]))
    expected = np.insert(VALUES, at, [5, np.nan], axis=0)
    np.testing.assert_array_equal(dataset.points.known(slice(None)).T, expected)
    assert "“mass” (1)" in dataset.notes[-1]
    assert not stray or f"line {at + 2}, column “mass”" in dataset.warnings[0]


def test_line_numbers_hold_across_blocks(read, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 300)
    dataset = read(table(rows=[*ROWS, [""], *ROWS, ["1", "oops"], *ROWS]))
    assert dataset.points.count == 91
    assert "line 63, column “mass”: “oops” is not a number" in dataset.warnings[0]


THOUSANDS = "a;b\n1,234;7\n2,500;9\n3,125;8\n"


def test_an_ambiguous_comma_is_asked_about(read):
    with pytest.raises(AmbiguityError, match=r"“1,234” \(line 2, column “a”\).*--decimal"):
        read(THOUSANDS)
    assert read(THOUSANDS, decimal=",").points.values[0, 0] == 1.234
    assert read(THOUSANDS, decimal=".").points.values[0, 0] == 1234


@pytest.mark.parametrize(("other", "value"), [("2,5", 1.234), ("2,500.5", 1234)])
def test_another_cell_settles_the_comma(read, other, value):
    assert read(THOUSANDS.replace("2,500", other)).points.values[0, 0] == value


def test_years_as_column_names_are_asked_about(read):
    content = table(head=["2019", "2020"])
    with pytest.raises(AmbiguityError, match="--header"):
        read(content)
    assert read(content, header=True).columns == ("2019", "2020")
    assert read(content, header=False).points.count == 31


def test_spellings_of_a_label_are_one_class(read):
    labels = ["café", " café ", "cafe\N{COMBINING ACUTE ACCENT}", "tea", "tea "] * 6
    dataset = read(FRAME.assign(drink=labels).to_csv(index=False))
    assert dataset.classes.names == ("café", "tea")
    assert np.bincount(dataset.classes.codes).tolist() == [18, 12]


def test_the_user_is_told_what_is_not_fitted(read):
    dataset = read(FRAME.assign(id=range(30), label=[1, 2] * 15, site=3).to_csv(index=False))
    account = " ".join(dataset.warnings + dataset.notes)
    assert all(f"“{name}” is not fitted" in account for name in ("id", "label", "site"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        ("\n \n", "it is empty"),
        ("a,b\n", "no rows of data"),
        (np.random.default_rng(0).bytes(4000), "binary"),
        (b"\x89PNG\r\n\x1a\n" + bytes(200), "binary"),
        ("a,b\nx,y\nz,w\nu,v\n", "no column holds numbers"),
        (CLEAN + '3.0,"4', "never closed"),
    ],
    ids=["empty", "blank", "header only", "random", "image", "words", "cut in a quote"],
)
def test_unusable_files(read, content, message):
    with pytest.raises(gx.InputError, match=f"data.csv: .*{message}"):
        read(content)


def test_a_file_cut_off_in_its_last_row_says_so(read):
    assert "cut off" in read(CLEAN + "3.1").warnings[0]


def test_a_folder_and_a_missing_path(tmp_path):
    with pytest.raises(gx.InputError, match="it is a folder"):
        gx.fit(tmp_path, 2)
    with pytest.raises(gx.InputError, match="no such file"):
        gx.fit(tmp_path / "absent.csv", 2)


def test_limits(read, tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(table_module.MAX_BYTES + 1)
    with pytest.raises(gx.InputError, match="limit is 2 GB"):
        gx.fit(tmp_path / "huge.csv", 2)
    with pytest.raises(gx.InputError, match="257 columns to fit; the limit is 256"):
        read(pd.DataFrame(np.random.default_rng(0).normal(size=(9, 257))).to_csv(index=False))
    with pytest.raises(gx.InputError, match="257 clusters; the limit is 256"):
        gx.fit("allvow", 257)
    monkeypatch.setattr(body, "MAX_ROWS", 29)
    with pytest.raises(gx.InputError, match="more than 29 rows"):
        read(CLEAN)


def test_bytes_that_break_the_encoding_far_down_get_a_note(read, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 30_000)
    lines = [f"Zoë,{n % 97},{n % 89}\n".encode() for n in range(9000)]
    assert not any("encoding" in note for note in read(b"n,x,y\n" + b"".join(lines)).notes)
    lines[8500] = "Zoë,1,2\n".encode("windows-1252")
    assert "From line 8502 on" in read(b"n,x,y\n" + b"".join(lines)).notes[0]
