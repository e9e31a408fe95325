"""A small file that stands for billions of cells is refused before they are made."""

import zipfile

import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.tables.readers.formats import read_table
from gmm_explorer.tables.table import ReadOptions


def ods_with_repeats(folder, rows, columns):
    pd.DataFrame({"x": [1.5, 2.5, 4.0]}).to_excel(folder / "plain.ods", index=False, engine="odf")
    row = f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell '
    filled = f'table:number-columns-repeated="{columns}" office:value-type="float" office:value="7"'
    last = f"{row}{filled}></table:table-cell></table:table-row>"
    # LibreOffice fills a sheet up with empty cells, which do not count.
    last += '<table:table-row table:number-rows-repeated="1000000">'
    last += '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
    with (
        zipfile.ZipFile(folder / "plain.ods") as old,
        zipfile.ZipFile(folder / "a.ods", "w") as new,
    ):
        for name in old.namelist():
            ending = b"</table:table>"
            new.writestr(name, old.read(name).replace(ending, last.encode() + ending))
    return folder / "a.ods"


def test_repeated_cells_in_ods(tmp_path):
    assert read_table(ods_with_repeats(tmp_path, 50, 1), ReadOptions()).row_count == 53
    with pytest.raises(gx.InputError, match="with its repeated cells, it is"):
        read_table(ods_with_repeats(tmp_path, 90_000, 1000), ReadOptions())


def test_short_lines_below_a_wide_header(tmp_path):
    (path := tmp_path / "a.csv").write_text(("1.5," * 99 + "2\n") * 10 + "\n" * 900_000 + "1\n")
    with pytest.raises(gx.InputError, match="lack most of its 100 columns"):
        read_table(path, ReadOptions())
