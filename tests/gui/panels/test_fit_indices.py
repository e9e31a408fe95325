"""The fit table and the classification table in the window."""

import numpy as np
import pandas as pd

from tests.gui.user import texts


def test_one_button_makes_the_fit_table_and_then_tests_it(launch):
    user = launch("old_faithful", 3, algorithm="em", init="best", covariance="tied")
    panel = user.press("End").open("choose_k").window.views.choose_k
    listed = texts(user.click("Fit table").window.views.choose_k.table)
    assert (listed["K"][2], listed["BIC"][2]) == ("3 (this fit)", "2,314.3")
    assert "Tied (EEE)" in panel.remarks.text()
    user.click("Test each K")
    assert texts(panel.table)["BLRT p"][:3] == ["–", "0.005", "0.005"]
    user.click("Compare")
    assert "Behind" in texts(panel.table)


def test_trust_opens_with_the_classification_table(launch):
    user = launch("iris", algorithm="em", init="best").press("End").open("trust")
    expected = user.window.result().classification_table()["Cluster 2"]
    listed = texts(user.window.views.trust.tables[-1])
    assert listed["Cluster 2"] == [f"{mean:.3f}" for mean in expected]


def test_the_fit_table_opens_at_its_first_row(launch):
    user = launch("old_faithful", 3, algorithm="em", init="best").press("End").open("choose_k")
    table = user.click("Compare").window.views.choose_k.table
    table.scrollToBottom()
    user.click("Fit table")
    assert table.rowViewportPosition(0) == 0


def test_the_choice_of_bic_is_said_to_be_a_spike_on_ties(launch, tmp_path):
    rng = np.random.default_rng(0)
    spend = rng.normal(0, 30, 400).clip(min=0).round(2)
    pd.DataFrame({"spend": spend}).to_csv(tmp_path / "t.csv", index=False)
    user = launch(tmp_path / "t.csv").open("choose_k")
    panel = user.window.views.choose_k
    assert "One group" in user.messages
    assert "That fit has a spike" in panel.remarks.text()
    user.click("Fit table")
    assert texts(panel.table)["K"][:2] == ["1 (this fit)", "2 (spike)"]
    assert "all have the same “spend”" in panel.table.grid.cell(1, 0).tip
