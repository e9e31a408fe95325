"""What the window offers for a table's shape."""

import numpy as np
import pandas as pd

VALUES = np.random.default_rng(0).normal(size=(40, 3)).round(3)


def test_counts_become_weights(launch, tmp_path):
    lengths = np.arange(10, 50)
    counts = (90 * np.exp(-(((lengths - 30) / 6) ** 2))).astype(int)
    pd.DataFrame({"length": lengths, "count": counts}).to_csv(tmp_path / "a.csv", index=False)
    user = launch(tmp_path / "a.csv", 1).click("Use as weights")
    assert user.session.source.spec.weights_column == "count"
    assert user.session.dataset.columns == ("length",)
    assert "how often" not in user.messages


def test_a_table_is_turned_and_turned_back(launch, tmp_path):
    pd.DataFrame(VALUES.T, list("abc")).add_prefix("s").to_csv(tmp_path / "a.csv")
    user = launch(tmp_path / "a.csv", 1).click("Transpose")
    assert (user.session.dataset.columns, user.session.dataset.points.count) == (tuple("abc"), 40)
    user.open("data")
    assert user.click("Transpose").session.dataset.points.count == 3


def test_the_next_table_opens(launch, tmp_path):
    tables = (pd.DataFrame(VALUES, columns=list(names)) for names in ("abc", "xyz"))
    (tmp_path / "a.csv").write_text("\n".join(table.to_csv(index=False) for table in tables))
    user = launch(tmp_path / "a.csv", 1).click("Open the next table")
    assert user.session.dataset.columns == tuple("xyz")
    user.window.save(tmp_path / "work.gmmw")
    again = launch(tmp_path / "work.gmmw").open("data")
    assert again.session.source.table.part == "2"
    assert again.click("Transpose").session.dataset.points.count == 3
    again.window.save(tmp_path / "turned.gmmw")
    assert launch(tmp_path / "turned.gmmw").session.source.table.same_as(again.session.source.table)


def test_far_zeros_become_gaps_and_their_cluster_goes(launch, tmp_path):
    rng = np.random.default_rng(0)
    pulse = rng.normal(72, 9, 300).round() * (np.arange(300) % 8 > 0)
    table = pd.DataFrame({"pulse": pulse, "weight": rng.normal(75, 11, 300).round(1)})
    table.assign(visits=rng.poisson(4, 300)).to_csv(tmp_path / "a.csv", index=False)
    user = launch(tmp_path / "a.csv")
    assert user.session.run.start.clusters == 2
    user.click("Take 0 as missing")
    assert user.session.run.start.clusters == 1
    assert user.session.dataset.points.gaps.sum(axis=1).tolist() == [38, 0, 0]
    assert "may mean" not in user.messages
    assert user.click("Show data").window.views.reading.codes.text() == "pulse=0"
