"""Workbooks, NumPy and MATLAB files, arrays and the bundled examples."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.examples.allvow import VOWELS
from gmm_explorer.examples.data_sets import EXAMPLES
from gmm_explorer.tables import table as table_module
from tests.support import ROOT


def dataset_of(data, **options):
    request = Request(data, 2, **options)
    return request.source().dataset


def rows_of(data, **options):
    return dataset_of(data, **options).points.values.T


@pytest.fixture
def workbook(tmp_path, faithful):
    book = openpyxl.Workbook()
    book.active.title = "Read me"
    book.active.append(["Version", 3])
    sheet = book.create_sheet("Geyser")
    for row in (
        ["Old Faithful"],
        [],
        ["eruptions", "waiting"],
        *faithful.tolist(),
        ["#DIV/0!", 70],
    ):
        sheet.append(row)
    other = book.create_sheet("Doubled")
    for row in (2 * faithful).tolist():
        other.append(row)
    book.save(tmp_path / "book.XLSX")
    return tmp_path / "book.XLSX"


def test_workbook(workbook, faithful):
    dataset = dataset_of(workbook)
    assert dataset.columns == ("eruptions", "waiting")
    assert_array_equal(dataset.points.values.T[~dataset.points.gaps[0]], faithful)
    assert "row 276, column “eruptions”" in dataset.warnings[0]
    assert_array_equal(rows_of(workbook, table="doubled"), 2 * faithful)
    with pytest.raises(gx.InputError, match="It has: Read me, Geyser, Doubled"):
        rows_of(workbook, table="absent")


def test_a_sheet_has_no_commented_rows_and_a_hidden_one_comes_last(tmp_path, faithful):
    book = openpyxl.Workbook()
    for sheet, values in ((book.active, 2 * faithful), (book.create_sheet(), faithful)):
        sheet.append(["% name", "a", "b"])
        for number, row in enumerate(values.tolist()):
            sheet.append([f"# {number}", *row])
    book.active = 1
    book.worksheets[0].sheet_state = "hidden"
    book.save(tmp_path / "book.xlsx")
    assert dataset_of(tmp_path / "book.xlsx").columns == ("a", "b")
    assert_array_equal(rows_of(tmp_path / "book.xlsx"), faithful)


def test_labels_in_an_archive_are_not_taken_for_the_data(tmp_path, faithful):
    np.savez(tmp_path / "data.npz", X=faithful, names=["a rather long name"] * len(faithful))
    assert_array_equal(rows_of(tmp_path / "data.npz"), faithful)


def test_a_categorical_column_is_not_fitted(faithful):
    frame = pd.DataFrame(faithful, columns=["a", "b"])
    dataset = dataset_of(frame.assign(c=pd.Categorical((frame.a > 3) * 1)))
    assert (dataset.columns, dataset.classes.names) == (("a", "b"), ("0", "1"))


def test_python_takes_the_command_line_s_words(tmp_path, faithful):
    np.savetxt(path := tmp_path / "data.txt", faithful)
    assert [len(rows_of(path, header=word)) for word in ("no", "yes")] == [272, 271]


@pytest.mark.parametrize(
    "option",
    [{"columns": [0, 1]}, {"label_column": 0}, {"table": 0}, {"init": [[2, 55], [4, 80]]}],
)
def test_an_option_of_the_wrong_type_is_named(faithful, option):
    with pytest.raises(gx.InputError, match=f"{next(iter(option))} takes"):
        gx.fit(faithful, 2, **option)


def test_npy(tmp_path, faithful):
    np.save(tmp_path / "data.npy", faithful)
    assert_array_equal(rows_of(tmp_path / "data.npy"), faithful)


@pytest.mark.parametrize("suffix", [".npz", ".mat"])
def test_the_largest_variable_is_read_unless_one_is_named(tmp_path, vowels, suffix):
    path, variables = tmp_path / f"vowels{suffix}", {"a": vowels[:50], "allvow": vowels}
    savemat(path, variables) if suffix == ".mat" else np.savez(path, **variables)
    assert_array_equal(rows_of(path), vowels)
    assert "also has a" in dataset_of(path).notes[0]
    assert_array_equal(rows_of(path, table="a"), vowels[:50])


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("name", ["data.npy", "data.npz"])
def test_nothing_is_unpickled(tmp_path, name):
    trap = np.array([Trap(tmp_path / "sprung")], object)
    np.save(tmp_path / "data.npy", trap)
    np.savez(tmp_path / "data.npz", means=trap)
    with pytest.raises(gx.InputError, match="pickled"):
        gx.fit(tmp_path / name, 2)
    with pytest.raises(gx.InputError):
        gx.fit("iris", init_file=tmp_path / name)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".mat", ".xlsx"])
def test_a_truncated_file(tmp_path, faithful, suffix):
    path = tmp_path / f"data{suffix}"
    {
        ".npy": lambda: np.save(path, faithful),
        ".npz": lambda: np.savez(path, faithful),
        ".mat": lambda: savemat(path, {"x": faithful}),
        ".xlsx": lambda: pd.DataFrame(faithful).to_excel(path),
    }[suffix]()
    path.write_bytes(path.read_bytes()[:1500])
    with pytest.raises(gx.InputError, match="damaged or cut off"):
        gx.fit(path, 2)


@pytest.mark.parametrize("suffix", [".npz", ".mat"])
def test_the_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch, suffix):
    path, zeros = tmp_path / f"zeros{suffix}", {"x": np.zeros((50_000, 2))}
    savemat(path, zeros, do_compression=True) if suffix == ".mat" else np.savez_compressed(
        path, **zeros
    )
    monkeypatch.setattr(table_module, "MAX_BYTES", 100_000)
    with pytest.raises(gx.InputError, match="unpacked"):
        gx.fit(path, 2)


def test_a_data_frame_is_read_like_its_file():
    path = ROOT / "data" / "penguins.csv"
    from_frame, from_file = dataset_of(pd.read_csv(path)), dataset_of(path)
    assert from_frame.columns == from_file.columns == EXAMPLES["penguins"].columns
    assert (from_frame.rows_skipped, from_frame.classes.column) == (2, "species")
    assert_array_equal(from_frame.points.values, from_file.points.values)


def test_the_saved_vowels_are_the_generated_ones(vowels):
    dataset = dataset_of("allvow")
    assert_array_equal(dataset.points.values.T, vowels)
    for code, (prior, mean, root) in enumerate(VOWELS.values()):
        own = vowels[dataset.classes.codes == code]
        assert len(own) == prior * 20_000
        assert_allclose(own.mean(axis=0), mean, rtol=0.01)
        assert_allclose(np.cov(own.T), np.array(root) @ root, rtol=0.15)


@pytest.mark.parametrize("key", [key for key in EXAMPLES if key not in ("old_faithful", "picture")])
def test_an_example_has_as_many_classes_as_clusters(key):
    for dataset in (dataset_of(key), EXAMPLES[key].source().dataset):
        assert len(dataset.classes.names) == EXAMPLES[key].clusters
