"""Rows of headers, aligned gaps, quoted lines, and the settings that override a guess."""

import csv
import tracemalloc

import numpy as np
import pytest

from gmm_explorer.core.errors import InputError
from gmm_explorer.tables.readers.formats import read_table
from gmm_explorer.tables.readers.text import decoding
from gmm_explorer.tables.table import AmbiguityError, ReadOptions

VALUES = np.random.default_rng(1).normal([50, 900], [2, 9], size=(40, 2)).round(2)


def body(separator=","):
    return "".join(f"r{n}{separator}{x}{separator}{y}\n" for n, (x, y) in enumerate(VALUES))


def numbers(table):
    return np.column_stack([column.numbers for column in table.columns[-2:]])


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "data.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, ReadOptions(**options))

    return read


KEY = '"{""ImportId"":""QID%d""}"'
HEADERS = {
    "survey": (f"id,a,b\nWho,How calm?,How busy?\n{KEY % 0},{KEY % 1},{KEY % 2}\n", ",", 1),
    "questions on two lines": ('id,a,b\nID,"Calm\n# or not",Busy\n', ",", 1),
    "labels": ("id,a,b\nCase,Body mass,Yearly income\n", ",", 1),
    "logger": ("TOA5,Hill,CR1000,1234,Std.32\nid,a,b\nTS,Volts,Deg C\n,Min,Smp\n", ",", 2),
    "catalogue": ("#\n# stars\nid;a;b\n ;mag;mag\n---;-----;-\n", ";", 3),
    "units below a rule": ("id a b\n== ==== ====\n- cm kg\n", " ", 1),
    "rules round the names": ("Results\n-------\nid a b\n-------\n", " ", 3),
    "types": ("id\ta\tb\nstring\tfloat\tint\n", "\t", 1),
    "groups": (",Size,Size\nid,a,b\n", ",", 2),
    "a title with commas": ("Birds of prey, north coast, Norway\nid,a,b\n", ",", 2),
    "column numbers": ("id,a,b\n1,2,3\n", ",", 1),
    "bracketed numbers": ("id a b\n(1) (2) (3)\n", " ", 1),
    "numbers in square brackets": ("id,a,b\n[1],[2],[3]\n", ",", 1),
    "prose": ("Variables:\n1. a: in 100 kg\n2. b: 3 tries\n\nid a b\n", " ", 5),
    "commented names and units": ("# id a b\n# - cm kg\n# -----\n", " ", 1),
}


@pytest.mark.parametrize("form", HEADERS)
def test_the_names_among_several_rows(read, form):
    head, separator, line = HEADERS[form]
    table = read(head + body(separator))
    assert (table.names, table.faults) == (("id", "a", "b"), {})
    np.testing.assert_array_equal(numbers(table), VALUES)
    assert table.read_as == ReadOptions(None, ".", None, separator, "utf-8", line)
    assert table.lines[0] == head.count("\n") + 1
    assert read(head + body(separator), **table.read_as.chosen()).same_as(table)


@pytest.mark.parametrize(
    ("head", "separator", "names"),
    [
        ("id from to\n", " ", ("id", "from", "to")),
        ("Some formants\n\ncol1: token\n\n 1 2 3\n", " ", ("1", "2", "3")),
        ("Country,2018,2019\n", ",", ("Country", "2018", "2019")),
        ("Country,2020,2010\n", ",", ("Country", "2020", "2010")),
        ("Weights of birds\n\n", " ", ("x1", "x2", "x3")),
        ("1. HP: power\n\nMAKE\tMODEL\tHP\tWT\n", "\t", ("MAKE MODEL", "HP", "WT")),
        ("id,a,b,note\n", ",", ("id", "a", "b", "note")),
    ],
)
def test_unusual_names(read, head, separator, names):
    table = read(head + body(separator))
    assert table.names == names
    np.testing.assert_array_equal(table.columns[1].numbers, VALUES[:, 0])


def test_a_spare_name_is_asked_about(read):
    with pytest.raises(AmbiguityError, match="4 names, but the rows have 3"):
        read("id,a,b,c\n" + body())
    assert read("id,a,b,c\n" + body(), header=True).names == ("id", "a", "b", "c")


def test_one_two_three_among_its_like_is_data(read):
    assert read("a,b,c\n1,2,3\n" + "2,5,1\n4,1,3\n" * 10).row_count == 21


@pytest.mark.parametrize("name", ["Δt", "Größe", "身長", "µ", "€"])
def test_valid_utf8_is_utf8(read, name):
    assert read(f"id,{name},b\n" + body()).names[1] == name


def test_a_chosen_encoding(read):
    table = read(("id,身長,b\n" + body()).encode("shift-jis"), encoding="Shift-JIS")
    assert (table.names[1], table.read_as.encoding) == ("身長", "shift_jis")


@pytest.mark.parametrize(("given", "mark"), [("TAB", "\t"), (r"\t", "\t"), ("space", " "), "::"])
def test_a_chosen_separator(read, given, mark):
    np.testing.assert_array_equal(numbers(read(body(mark), separator=given)), VALUES)


def test_a_chosen_header_line(read):
    content = '"unclosed\n' + "1;2\n" * 600 + "id,a,b\n" + body()
    table = read(content, header_line=602)
    assert (table.names, table.row_count) == (("id", "a", "b"), 40)
    assert read("id,a,b\n" + body(), header_line=0).names == ("x1", "x2", "x3")
    with pytest.raises(InputError, match="the last line is 40"):
        read(body(), header_line=99)
    with pytest.raises(InputError, match="line 1 is empty"):
        read("\n" + body(), header_line=1)


@pytest.mark.parametrize(
    "options",
    [
        *({"separator": mark} for mark in ("", ";;", '"', "5")),
        *({"encoding": name} for name in ("klingon", "hex", 5)),
        *({"header_line": line} for line in (-1, 1.5, True)),
        {"header_line": 2, "header": False},
    ],
)
def test_bad_settings(options):
    with pytest.raises(InputError):
        ReadOptions(**options)


@pytest.mark.parametrize("other", ["2.5", "2"])
def test_thousands_among_small_whole_numbers(read, other):
    table = read(f'a,b\n3,{other}\n7,4\n"1,250",5\n12,6\n')
    assert table.columns[0].numbers.tolist() == [3, 7, 1250, 12]


@pytest.mark.parametrize("head", ["", "      a       b       c\n"])
@pytest.mark.parametrize("row", [0, 9, 39])
@pytest.mark.parametrize("gap", [0, 1])
def test_a_gap_in_aligned_text_stays_in_its_column(read, head, row, gap):
    values = np.column_stack([VALUES, VALUES[:, 0] + 7]).round(2)
    values[row, gap] = np.nan
    lines = [" ".join(f"{value:7.2f}" for value in cells).replace("nan", "   ") for cells in values]
    table = read(head + "\n".join(lines) + "\n")
    np.testing.assert_array_equal(np.column_stack([c.numbers for c in table.columns]), values)


def test_a_short_row_in_unaligned_text_is_reported(read):
    assert list(read("a b c\n1.5 20 3\n100.25 2 30\n4 5\n1 2000 3\n").faults) == [2]


@pytest.mark.parametrize("block", [150, 211, 1_000_000])
@pytest.mark.parametrize("first", [True, False])
def test_lines_in_a_quoted_cell_are_no_comments(read, monkeypatch, block, first):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", block)
    note = '# one\n# two, and, more\n-----\n% "three"'
    cell = '"' + note.replace('"', '""') + '"'
    rows = [f"{cell},{x},{y}\n" if first else f"{x},{y},{cell}\n" for x, y in VALUES]
    rows.insert(20, '# a real comment, "unclosed\n')
    table = read(("note,a,b\n" if first else "a,b,note\n") + "".join(rows))
    assert (table.row_count, table.faults) == (40, {})
    assert {table.column("note").cell(row) for row in range(40)} == {note}
    lines = list(table.original.lines())
    assert all(note in next(csv.reader(lines[line - 1 :])) for line in table.lines)


def test_a_stray_quote_that_swallows_rows_is_refused(read):
    with pytest.raises(InputError, match="line 42 swallows"):
        read("id,a,b\n" + body() + '"x,1,2\ny,3,4\n"z,5,6\n')


def test_floats_are_exact(read):
    values = np.random.default_rng(0).normal(size=(500, 2))
    table = read("".join(f"{x!r},{y!r}\n" for x, y in values.tolist()))
    np.testing.assert_array_equal(numbers(table), values)


@pytest.mark.parametrize("separator", ", ")
def test_width_costs_little_memory(read, separator):
    read(body())
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="300,000 columns"):
            read((separator.join(["1.5"] * 300_000) + "\n") * 3)
        rows = f"1.5{separator}2\n" * 10_000
        assert list(read(rows + separator.join("7" * 4000) + "\n" + rows).faults) == [10_000]
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("yes_no", [["urban"], ["urban", "home", "work", "lunch"]])
def test_a_column_may_be_named_after_one_of_its_levels(read, yes_no):
    names = ["sex", "age", "income", "plan", *yes_no]
    lines = [",".join(names)]
    for n, (x, y) in enumerate(VALUES):
        levels = (name if n % 3 else f"not {name}" for name in yes_no)
        lines.append(",".join(["mf"[n % 2], str(x), str(y), "ab"[n % 2], *levels]))
    table = read("\n".join(lines))
    assert (list(table.names), table.row_count) == (names, len(VALUES))


def test_sample_numbers_out_of_order_are_names(read):
    rng = np.random.default_rng(0)
    names = ["Gene", *map(str, rng.permutation(30) + 1)]
    rows = [[f"Gene{n}x", *map(str, rng.integers(1, 900, 30))] for n in range(40)]
    assert read("\n".join(map(",".join, [names, *rows]))).names == tuple(names)
    rankings = [[f"Judge{n}x", *map(str, rng.permutation(30) + 1)] for n in range(40)]
    assert read("\n".join(map(",".join, [names, *rankings]))).row_count == 41


def test_capitals_over_the_same_small_letters_are_names(read):
    rows = map(",".join, np.random.default_rng(0).choice(list("abc"), (40, 3)))
    assert read("\n".join(["A,B,C", *rows])).names == ("A", "B", "C")
