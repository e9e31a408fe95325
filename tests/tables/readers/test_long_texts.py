"""The short cuts for long files give the same cells as the careful way."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.cli import main
from gmm_explorer.tables import original
from gmm_explorer.tables.readers.formats import read_clipboard, read_table
from gmm_explorer.tables.readers.text import decoding
from gmm_explorer.tables.table import ReadOptions

IDS = [f"S{at}" for at in range(4000)]


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 9000)
    monkeypatch.setattr(original, "_IN_MEMORY", 25_000)


def text_of(names):
    return pd.DataFrame({"name": names, "x": range(len(names))}).to_csv(index=False)


@pytest.mark.parametrize("names", [IDS, ["a", "NA", "b c", "TRUE"] * 1000], ids=["ids", "levels"])
@pytest.mark.parametrize("odd", ["", "NA", "L" * 90, "Zoë", "007", "USD 5", "a, b", "a\nb", "S1"])
def test_an_odd_cell_far_down_comes_back_as_written(names, odd):
    names = [*names[:2500], odd, *names[2501:]]
    table = read_clipboard(text_of(names), ReadOptions())
    assert list(map(table.columns[0].cell, range(4000))) == names
    assert table.columns[0].number_count == (odd in ("007", "USD 5"))
    assert table.columns[1].numbers.tolist() == list(range(4000))
    assert table.lines[-1] == 4001 + odd.count("\n")


DATES = [f"2020-01-01 {at // 60:02}:{at % 60:02}" for at in range(4000)]
FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("odd", ["Zoë", "é\nb"])
def test_any_encoding_and_line_end_gives_the_same_cells_and_text(tmp_path, form, odd):
    names = [*DATES[:2500], odd, *DATES[2501:]]
    (path := tmp_path / "a.csv").write_bytes(FORMS[form](text := text_of(names).replace("\r", "")))
    table = read_table(path, ReadOptions())
    assert list(map(table.columns[0].cell, range(4000))) == names
    assert list(table.columns[0].texts[table.columns[0].codes]) == names
    assert "".join(table.original.lines()) == text


@pytest.mark.parametrize("line", ["", "# 1,2", "-----", ",", "  "])
@pytest.mark.parametrize("first", ["S{}", "{}"])
def test_a_line_far_down_that_is_no_row_is_not_fitted(line, first):
    lines = [f"{first.format(at)},{at}.5" for at in range(4000)]
    table = read_clipboard("\n".join(["a,b", *lines[:2500], line, *lines[2500:]]), ReadOptions())
    sound = np.delete(np.arange(table.row_count), list(table.faults))
    assert table.columns[1].numbers[sound].tolist() == [at + 0.5 for at in range(4000)]
    assert table.lines[-1] == 4002


def test_spaces_before_cells_far_down_are_no_part_of_them():
    text = text_of(IDS).replace("S2500,2500", ' "S, 2500", NA').replace("S3500,", "S3500 ,")
    names, numbers = read_clipboard(text, ReadOptions()).columns
    assert (names.cell(2500), numbers.cell(2500), names.cell(3500)) == ("S, 2500", "", "S3500")


def test_rows_that_grow_shorter_and_a_text_that_turns_to_numbers_all_find_room():
    names = ["a long level's name"] * 500 + ["b"] * 9000 + ["7"] * 3000
    names_read, numbers = read_clipboard(text_of(names), ReadOptions()).columns
    assert list(map(names_read.cell, range(len(names)))) == names
    assert names_read.number_count == 3000
    assert numbers.numbers.tolist() == list(range(len(names)))


def test_identifiers_are_exported_with_their_rows(tmp_path):
    (path := tmp_path / "a.csv").write_text(text_of(IDS))
    gx.fit(path, 2, max_iter=2).save(model := tmp_path / "m.json")
    for suffix, read in (("csv", pd.read_csv), ("xlsx", partial(pd.read_excel, engine="calamine"))):
        main(["predict", str(model), str(path), "-o", str(out := tmp_path / f"b.{suffix}")])
        assert read(out)["name"].tolist() == IDS


def test_a_last_paragraph_of_words_above_one_row_is_no_table():
    table = read_clipboard("x,y\n1,2\n3,5\n4,9\n\na,b\nc,d\ne,f\n7,8\n", ReadOptions())
    assert not table.parts
    assert table.columns[0].numbers[-1] == 7


def test_one_endless_row_does_not_widen_every_exported_row(tmp_path):
    (path := tmp_path / "a.csv").write_text(text_of(IDS[:500]) + "T,1" + ",z" * 3000 + "\n")
    gx.fit(path, 2, max_iter=2).save(model := tmp_path / "m.json")
    main(["predict", str(model), str(path), "-o", str(out := tmp_path / "b.csv")])
    lines = out.read_text().splitlines()
    assert lines[1].count(",") < 120
    assert lines[-1].count("z") == 3000


def test_a_sparse_matrix_whose_rows_run_backwards_is_refused(tmp_path):
    parts = {"data": [1.0], "indices": [0], "indptr": [0, 10**8, 0], "shape": [2, 2]}
    np.savez(tmp_path / "a.npz", format="csr", **parts)
    with pytest.raises(gx.InputError, match="rows of its sparse matrix overlap"):
        gx.fit(tmp_path / "a.npz")
