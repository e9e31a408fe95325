"""What the window shows and says when the answer is one group."""

import numpy as np
import pandas as pd
import pytest

from tests.gui.test_report import reported
from tests.gui.user import texts


@pytest.fixture
def incomes(tmp_path):
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(600, 2)) @ [[1.2, 0.6], [0, 0.9]] + [10, 7]
    frame = pd.DataFrame(np.exp(logs).round(), columns=["income", "spend"])
    frame["region"] = rng.choice(["north", "south"], 600, p=[0.7, 0.3])
    frame.to_csv(tmp_path / "incomes.csv", index=False)
    return tmp_path / "incomes.csv"


def test_one_skewed_group_stays_plain_and_is_a_click_from_the_log_scale(launch, incomes):
    user = launch(incomes)
    assert not user.session.dataset.transforms
    assert "crowd the rows" in user.messages
    user.click("Fit on the log scale")
    assert user.window.scatter.shown.projection.names == ("income (log scale)", "spend (log scale)")
    assert "One group" in user.messages
    assert "long tail" not in user.messages
    assert not user.press("Ctrl+Z").session.dataset.transforms


def test_one_group_has_no_accuracy_and_matches_no_class(launch, incomes):
    user = launch(incomes).open("classes")
    panel = user.window.views.classes
    assert panel.summary.text() == "One group cannot tell the classes of “region” apart"
    assert texts(panel.parameters)["Prior"][::3] == ["–", "–"]
    assert texts(user.click("Show 2 slices").open("runs").window.views.runs.table)["Accuracy"] == [
        "",
        f"{user.window.result().accuracy:.1%}",
    ]


def test_one_group_gets_intervals_and_is_not_said_to_come_back(launch, incomes):
    user = launch(incomes).open("trust")
    panel = user.window.views.trust
    assert "comes back" not in panel.summary.text()
    user.click("Run the bootstrap")
    (shown,) = (table for table in panel.tables if table.isVisible())
    assert shown.accessibleName() == "Intervals"
    assert "income" in next(iter(texts(shown).values()))


def test_nor_is_one_group_beside_noise(launch):
    rows = np.r_[np.random.default_rng(0).normal(size=(300, 2)), [[90, 90]]]
    user = launch(pd.DataFrame(rows)).open("trust")
    assert "One group and noise" in user.messages
    assert "comes back" not in user.window.views.trust.summary.text()


def test_nor_are_clusters_that_all_share_a_name(launch, tmp_path):
    user = launch("old_faithful", 2, algorithm="em").press("End")
    for k in range(2):
        user.explorer.editor.name_cluster(k, "geyser")
    assert "comes back" not in user.open("trust").window.views.trust.summary.text()
    assert "Jaccard" not in reported(user.click("Run the bootstrap"), tmp_path).text


def test_far_skewed_groups_are_a_click_from_the_log_scale_too(launch):
    rng = np.random.default_rng(0)
    logs = rng.normal(0, 0.7, (900, 2)) + 5 * (np.arange(900) % 3)[:, None]
    user = launch(pd.DataFrame(np.exp(logs), columns=["income", "spend"])).click("Find clusters")
    assert not user.session.dataset.transforms
    user.click("Fit on the log scale")
    assert list(user.session.dataset.transforms) == ["income", "spend"]
    assert "3 clusters" in user.messages


def test_a_few_categories_do_not_draw_one_group_as_stripes(launch):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 2)), columns=["pay", "service"])
    for name in ("union", "married", "commutes"):
        table[name] = rng.choice(["yes", "no"], 400)
    user = launch(table).click("Find clusters")
    assert "One group" in user.messages
    assert user.window.scatter.shown.projection.names == ("pay", "service")
