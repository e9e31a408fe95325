"""ARFF, SPSS, Stata, FCS, Parquet, newer MAT-files, images and awkward data in memory."""

import sys

import flowio
import matio
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat

import gmm_explorer as gx
from gmm_explorer.tables import table as table_module
from gmm_explorer.tables.readers.formats import read_table
from gmm_explorer.tables.readers.matrices import from_memory
from gmm_explorer.tables.source import select
from gmm_explorer.tables.spec import NO_WEIGHTS, DataSpec
from gmm_explorer.tables.table import ReadOptions

POINTS = np.random.default_rng(0).normal(size=(60, 2))
FRAME = pd.DataFrame(POINTS, columns=["a", "b"])
LONG = 2**53 + 1


def read(path, **options):
    return read_table(path, ReadOptions(**options))


def cells(table, name, count=3):
    return [table.column(name).cell(row) for row in range(count)]


def test_arff(tmp_path):
    head = (
        "% made up\n@RELATION demo\n@ATTRIBUTE\t'Größe in cm'\tREAL\n@attribute b integer [0,9]\n"
        "@attribute note string\n@attribute day date 'yyyy-MM-dd'\n@attribute class{1,2,3}\n@DATA\n"
    )
    rows = [f"{a},{b},'x, {a}',2024-01-02,{n % 3 + 1}\n" for n, (a, b) in enumerate(POINTS)]
    path = tmp_path / "a.arff"
    path.write_text(head + "".join(rows), encoding="utf-8", newline="\r\n")
    dataset = select(read(path)).dataset
    assert (dataset.columns, dataset.classes.names) == (("Größe in cm", "b"), ("1", "2", "3"))
    assert_array_equal(dataset.points.values.T, POINTS)
    path.write_text(head + "?,1,?,?,2\n% sparse\n{0 2.5, 2 x, 3 y}\n", encoding="utf-8")
    table = read(path)
    assert [cells(table, name, 2) for name in ("b", "class")] == [["1", "0"], ["2", "1"]]
    assert (list(table.lines), cells(table, "Größe in cm", 2)) == ([9, 11], ["", "2.5"])
    path.write_text(head + rows[0] + "1,2\n", encoding="utf-8")
    with pytest.raises(gx.InputError, match="line 10"):
        read(path)


@pytest.mark.parametrize("suffix", [".sav", ".dta"])
def test_missing_codes_and_value_labels(tmp_path, suffix):
    path, code = tmp_path / f"a{suffix}", 99.0 if suffix == ".sav" else "a"
    frame = FRAME.assign(kind=np.arange(60) % 3 + 1, q=np.arange(60) % 5 + 1)
    frame["a"] = [code, *POINTS[1:, 0].tolist()]
    steps = ["Disagree", "Rather not", "Neutral", "Rather", "Agree"]
    labels = {"kind": {1: "oak", 2: "elm", 3: "ash"}, "q": dict(enumerate(steps, 1))}
    if suffix == ".sav":
        pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges={"a": [99]})
    else:
        pyreadstat.write_dta(
            frame, path, variable_value_labels=labels, missing_user_values={"a": ["a"]}
        )
    table = read(path)
    assert_array_equal(table.column("a").numbers, [np.nan, *POINTS[1:, 0]])
    assert cells(table, "a", 1) == ["99" if suffix == ".sav" else ".a"]
    dataset = select(table).dataset
    assert (dataset.columns, dataset.classes.names) == (("a", "b", "q"), ("ash", "elm", "oak"))


def test_fcs(tmp_path):
    with (path := tmp_path / "a.fcs").open("wb") as file:
        flowio.create_fcs(file, POINTS.ravel().tolist(), ["FSC-A", "FL1-A"], ["", "CD3"])
    dataset = select(read(path)).dataset
    assert dataset.columns == ("FSC-A", "FL1-A")
    assert_array_equal(dataset.points.values.T, POINTS.astype(np.float32))
    assert "FL1-A is CD3" in dataset.notes[1]


ARFF_HEAD = (
    "@relation r\n@attribute a real % in cm\n@attribute fat% real\n"
    "@attribute kind {x\t'y, 5% {z}'} % not {w}\n@data % rows\n"
)


@pytest.mark.parametrize(
    "row",
    [
        "1.5\t2\t'y, 5% {z}'",
        "1.5 , 2  'y, 5% {z}' % it's {3}",
        '1.5,2,"y, 5% {z}"%c',
        "{0\t1.5 , 1 2\t2 'y, 5% {z}'} % c",
    ],
)
def test_arff_with_tabs_and_comments(tmp_path, row):
    (path := tmp_path / "a.arff").write_text(f"{ARFF_HEAD}{row}\n", encoding="utf-8")
    table = read(path)
    assert table.names == ("a", "fat%", "kind")
    assert [column.cell(0) for column in table.columns] == ["1.5", "2", "y, 5% {z}"]


def test_arff_row_weights_apply_until_they_are_declined(tmp_path):
    rows = "1.5,2.1,x,{5}\n2.5,3.2,x\n{0 4.5, 1 1.3}, {0.5} % c\n7.1 8.4 x { 2 }\n"
    (path := tmp_path / "a.arff").write_text(ARFF_HEAD + rows, encoding="utf-8")
    dataset = select(table := read(path)).dataset
    assert (dataset.columns, list(dataset.points.weights)) == (("a", "fat%"), [5, 1, 0.5, 2])
    declined = select(table, DataSpec(weights_column=NO_WEIGHTS))
    assert declined.dataset.columns == ("a", "fat%")
    assert select(table, declined.spec).dataset.points.weights is None
    path.write_text(ARFF_HEAD + rows + "1,2,x,{many}\n", encoding="utf-8")
    with pytest.raises(gx.InputError, match="line 10"):
        read(path)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia"])
def test_a_sparse_npz(tmp_path, layout):
    values = POINTS.clip(min=0)
    sparse.save_npz(path := tmp_path / "a.npz", sparse.coo_array(values).asformat(layout))
    assert_array_equal([column.numbers for column in read(path).columns], values.T)


def test_wide_sparse_files_are_refused_before_they_are_unpacked(tmp_path):
    head = "".join(f"@attribute w{at} real\n" for at in range(5000))
    (tmp_path / "a.arff").write_text(f"{head}@data\n" + "{7 1}\n" * 40_000, encoding="utf-8")
    sparse.save_npz(tmp_path / "a.npz", sparse.csr_array((40_000, 5000)))
    for name in ("a.arff", "a.npz"):
        with pytest.raises(gx.InputError, match="sparse table of 40,000 rows and 5,000 columns"):
            read(tmp_path / name)


@pytest.mark.parametrize("form", ["td", "tc", "tm"])
def test_a_stata_file_with_a_missing_date(tmp_path, form):
    days = pd.Series(pd.date_range("2020-01-01", periods=60, freq="MS")).mask(np.arange(60) == 1)
    path = tmp_path / "a.dta"
    FRAME.assign(day=days).to_stata(path, write_index=False, convert_dates={"day": form})
    table = read(path)
    assert [cell[:10] for cell in cells(table, "day")] == ["2020-01-01", "", "2020-03-01"]
    assert select(table).dataset.columns == ("a", "b")


def test_parquet(tmp_path, monkeypatch):
    frame = FRAME.assign(id=pd.array([None, *range(LONG, LONG + 59)], "Int64"), tags=[[1]] * 60)
    frame.rename(index="s{}".format).rename_axis("name").to_parquet(path := tmp_path / "a.parquet")
    table = read(path)
    assert (cells(table, "id", 2), cells(table, "name", 1)) == (["", str(LONG)], ["s0"])
    assert_array_equal(table.column("b").numbers, POINTS[:, 1])
    pd.DataFrame({"a": np.zeros(50_000)}).to_parquet(path)
    monkeypatch.setattr(table_module, "MAX_BYTES", 100_000)
    with pytest.raises(gx.InputError, match="unpacked"):
        read(path)


@pytest.mark.parametrize(
    ("suffix", "module", "library"),
    [(".parquet", "pyarrow.parquet", "pyarrow"), (".sav", "pyreadstat", "pyreadstat")],
)
def test_a_missing_extra_gives_its_command(tmp_path, monkeypatch, suffix, module, library):
    monkeypatch.setitem(sys.modules, module, None)
    (path := tmp_path / f"a{suffix}").write_bytes(b"data")
    with pytest.raises(gx.InputError, match=f"pip install {library}"):
        read(path)


@pytest.mark.parametrize("suffix", [".parquet", ".sav", ".dta", ".fcs", ".arff", ".xls", ".mat"])
def test_a_file_of_another_kind(tmp_path, suffix):
    (path := tmp_path / f"a{suffix}").write_bytes(bytes(range(256)) * 4)
    with pytest.raises(gx.InputError, match="Cannot read"):
        read(path)


@pytest.mark.parametrize("version", ["v7", "v7.3"])
def test_a_matrix_beside_strings_and_tables(tmp_path, version):
    words = np.array([["a long name"] * 500], np.dtypes.StringDType())
    variables = {"words": words, "T": FRAME, "X": POINTS}
    matio.save_to_mat(path := tmp_path / "a.mat", variables, version=version)
    table = read(path)
    assert (table.part, sorted(table.parts)) == ("X", ["T", "X"])
    assert_array_equal(select(table).dataset.points.values.T, POINTS)
    assert_array_equal(read(path, table="T").column("b").numbers, POINTS[:, 1])


def test_an_image_has_one_row_a_pixel(tmp_path):
    image = np.random.default_rng(0).integers(256, size=(5, 4, 3), dtype=np.uint8)
    savemat(tmp_path / "a.mat", {"A": image})
    np.save(tmp_path / "a.npy", image)
    for table in (read(tmp_path / "a.mat"), read(tmp_path / "a.npy"), from_memory(image)):
        assert_array_equal(select(table).dataset.points.values.T, image.reshape(20, 3))


@pytest.mark.parametrize(
    "cell", [[1, 2], b"\xff\x00", {"a": 1}, np.arange(3), 1j, pd.Timestamp("2024-01-02"), None]
)
def test_an_unused_column_of_any_kind(cell):
    table = from_memory(FRAME.assign(other=[cell] * 60))
    assert select(table).dataset.columns == ("a", "b")
    assert (table.path, table.original, table.bundled) == (None, None, False)


def test_a_masked_record_array():
    records = np.ma.zeros(3, [("a", float), ("n", int), ("name", "S3"), ("pair", float, 2)])
    records["name"] = b"\xe4b"
    records["a"][1] = records["n"][2] = records["name"][0] = np.ma.masked
    table = from_memory(records)
    assert [cells(table, name) for name in ("a", "n")] == [["0", "", "0"], ["0", "0", ""]]
    assert cells(table, "name", 2) == ["", "\\xe4b"]


@pytest.mark.parametrize("dtype", ["int64", "uint64", "Int64", "category", object])
def test_long_integers_keep_their_digits(dtype):
    ids = [LONG, 7, LONG + 2]
    table = from_memory(pd.DataFrame({"id": pd.Series(ids, dtype=dtype)}))
    assert cells(table, "id") == list(map(str, ids))
