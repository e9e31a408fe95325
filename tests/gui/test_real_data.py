"""Gaps, noise, transforms, weights and applying a model, in the window."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox

import gmm_explorer as gx
from gmm_explorer.gui.menus.applied_dialog import AppliedDialog
from tests.gui.user import texts
from tests.support import apart


@pytest.fixture
def untidy():
    frame = pd.DataFrame(apart(200, 2, 2), columns=["a", "b"]).assign(n=1 + np.arange(200) % 7)
    frame.loc[0, "a"], frame.loc[1:10, "b"] = 900, np.nan
    return frame


def test_noise_and_gaps_are_shown_edited_and_saved(launch, untidy, tmp_path):
    user = launch(untidy, 2, columns=["a", "b"], weights_column="n").press("End")
    result = user.window.result()
    assert (len(result.priors), np.flatnonzero(result.labels < 0).tolist()) == (2, [0])
    assert "Noise takes 1 row: row 1." in str(user.messages)
    assert len(user.window.scatter.picture.estimated) == 10
    assert texts(user.window.parameters.table)["Cluster"] == ["1", "2", "Noise"]
    for key in ("B", "D", "H", "Left", "Right", "Right", "H"):
        user.press(key)
    user.hover(user.spot(untidy.loc[0, ["a", "b"]].to_numpy()))
    assert user.edit_cell(0, "Prior", "0.3").window.result().priors[0] == pytest.approx(0.3)
    user.window.save(tmp_path / "work.gmmw")
    before, again = user.window.result(), launch(tmp_path / "work.gmmw").window.result()
    assert (again.bic, again.noise_prior) == (before.bic, result.noise_prior)
    assert (
        user.choose(user.window.sidebar.noise, "Keep in the clusters").window.result().noise_prior
        == 0
    )
    user.choose(user.window.sidebar.noise, "Set aside as noise").choose(
        user.window.sidebar.algorithm, "K-means"
    )
    assert user.click("Step").window.result().noise_prior == 0


def test_weights_scales_and_gaps_are_one_click_in_the_data_tab(launch, untidy):
    user = launch(untidy, 2, init="points").open("data")
    columns = user.window.views.columns.table
    result = user.click_cell(columns, 2, 10).click_cell(columns, 0, 9).window.result()
    assert (result.columns, result.weights_column) == (["a", "b"], "n")
    assert result.transforms == {"a": "asinh"}
    assert user.click("Fit rows with gaps").window.result().rows_skipped == 10


def test_a_long_tail_is_offered_its_transform(launch):
    values = np.random.default_rng(0).lognormal(8, 1.2, (600, 2))
    user = (
        launch(pd.DataFrame(values, columns=["a", "b"]), 2)
        .click("Fit on the log scale")
        .press("End")
    )
    assert list(user.session.dataset.transforms) == ["a", "b"]
    axis = user.window.scatter.x_axis
    places = axis.tickValues(*axis.range, axis.width())[0][1]
    labels = [float(text.replace(",", "")) for text in axis.tickStrings(places, 1, 1)]
    assert len(labels) > 2
    np.testing.assert_allclose(np.log(labels), places)


def test_apply_to_other_data(launch, untidy, tmp_path):
    untidy[["b", "a"]][:50].to_csv(path := tmp_path / "new.csv", index=False)
    user = launch(untidy, columns=["a", "b"]).press("End")
    dialog = user.answer_dialogs_with(path).trigger("apply").window.findChild(AppliedDialog)
    assert texts(dialog.shares)["New rows"][2] == "1"
    assert texts(dialog.shares)["New, %"][2].startswith("2.0 (0.")
    assert dialog.plot.drawn.title == "The model on new.csv"
    user.answer_dialogs_with(tmp_path / "both.html").click("Export the report…")
    assert "50 rows of new.csv" in (tmp_path / "both.html").read_text("utf-8")
    user.answer_dialogs_with(tmp_path / "both.png").click("Export the figure…")
    save = dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Save)
    QTest.mouseClick(save, Qt.MouseButton.LeftButton)
    user.settle()
    assert (tmp_path / "both.png").read_bytes().startswith(b"\x89PNG")
    user.answer_dialogs_with(tmp_path / "rows.csv").click("Export the assignments…")
    labels = gx.fit(untidy, columns=["a", "b"]).labels[:50]
    assert pd.read_csv(tmp_path / "rows.csv")["cluster"].tolist() == (labels + 1).tolist()
