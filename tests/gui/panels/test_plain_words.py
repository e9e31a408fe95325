"""What the panels say fits the table on screen."""

import numpy as np
import pandas as pd
import pytest

from gmm_explorer.gui.widgets.controls import Caption
from tests.gui.user import texts


def test_one_group_of_years(launch):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"year": rng.normal(2004, 3, 200), "price": rng.normal(2004, 3, 200)})
    user = launch(frame, 1).open("profiles")
    panel = user.window.views.profiles
    assert "one group" in panel.summary.text()
    names, cells = texts(panel.tables[-1]).values()
    assert {name: cell[:3] for name, cell in zip(names[1:], cells[1:], strict=True)} == {
        "year": "200",
        "price": "2,0",
    }


def test_the_range_of_k_is_that_of_the_table(launch, tmp_path):
    centres = 20.0 * np.mgrid[:4, :3].reshape(2, -1).T
    rows = centres.repeat(30, axis=0) + np.random.default_rng(0).normal(size=(360, 2))
    pd.DataFrame(rows, columns=["a", "b"]).to_csv(path := tmp_path / "a.csv", index=False)
    panel = launch(path).open("choose_k").window.views.choose_k
    assert panel.highest.value() == max(map(int, texts(panel.table)["K"])) > 12


def test_a_key_is_whole_or_left_out(qtbot):
    qtbot.addWidget(caption := Caption())
    caption.dispensable = True
    caption.setText("Ellipses at 2σ · hollow: estimated")
    caption.resize(caption.fontMetrics().horizontalAdvance("Ellipses at 2σ · hollow: e"), 20)
    assert caption.shown() == "Ellipses at 2σ"


def test_one_column_has_a_line_for_each_cut_off_and_none_beyond_the_data(launch, tmp_path):
    rng = np.random.default_rng(0)
    speeds = np.r_[np.linspace(9.2, 10.4, 7), rng.normal(22, 3.2, 72), 32, 33, 34]
    pd.DataFrame({"speed": speeds}).to_csv(path := tmp_path / "a.csv", index=False)
    user = launch(path, 2).open("profiles")
    (cut,) = texts(user.window.views.profiles.tables[0])["Cut-off"]
    places = [line[0, 0] for line in user.window.scatter.picture.boundaries]
    assert places == [pytest.approx(float(cut), abs=0.1)]


def test_one_group_in_one_column_speaks_of_no_cut_off(launch):
    user = launch(np.random.default_rng(0).normal(size=(200, 1)), 1).open("profiles")
    assert "one group" in user.window.views.profiles.summary.text()


@pytest.mark.parametrize(
    ("columns", "text"), [("a", "tail of “a” crowds"), ("ab", "tails of “a”, “b” crowd ")]
)
def test_long_tails_are_counted(launch, tmp_path, columns, text):
    amounts = np.random.default_rng(0).lognormal(0, 1.2, (400, len(columns)))
    pd.DataFrame(amounts, columns=[*columns]).to_csv(path := tmp_path / "a.csv", index=False)
    assert text in launch(path).messages
