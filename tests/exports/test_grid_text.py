from bs4 import BeautifulSoup

from gmm_explorer.charts.base.grid import Cell, Grid
from gmm_explorer.exports.grid_text import copied_grid


def pasted(*cells, exact=False):
    grid = Grid(len(cells), 1, lambda at: "<i>Größe</i>", lambda row, at: cells[row])
    copied = copied_grid(grid, range(grid.rows), range(1), exact=exact)
    return copied.text.splitlines(), BeautifulSoup(copied.html, "html.parser")


def test_users_text_is_neither_markup_nor_a_formula():
    lines, page = pasted(Cell("<img src=x> & co"), Cell("=1+1"), Cell("-2+cmd|x"), Cell("a\n=1"))
    assert not page.select("img, i")
    assert page.th.text == lines[0] == "<i>Größe</i>"
    assert [cell.text for cell in page("td")] == ["<img src=x> & co", "'=1+1", "−2+cmd|x", "a =1"]
    assert lines[2:4] == ["'=1+1", "'-2+cmd|x"]


def test_numbers_stay_numbers_and_intervals_get_no_apostrophe():
    cells = Cell("−1.2", "-1.234"), Cell("−1.2 (−1.5, −0.9)")
    assert [cell.text for cell in pasted(*cells)[1]("td")] == ["-1.2", "−1.2 (−1.5, −0.9)"]
    assert pasted(*cells, exact=True)[1].td.text == "-1.234"


def test_a_table_too_long_for_a_document_is_only_text():
    lines, page = pasted(*[Cell("1")] * 60_000)
    assert (len(lines), page.table) == (60_001, None)
