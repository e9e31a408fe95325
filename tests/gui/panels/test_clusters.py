import json

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication, QMenu

import gmm_explorer as gx
from gmm_explorer.charts.base.marks import Dots, Text
from gmm_explorer.workspace.archive import open_workspace
from tests.gui.user import texts
from tests.support import assert_same_model, content


@pytest.fixture
def user(launch):
    return launch("iris", algorithm="em", init="kmeans").press("End").open("profiles")


def name(user, cluster, text):
    user.click_cell(user.window.views.cluster_list.table, cluster, 0).click("Name")
    return user.type_into(QApplication.focusWidget(), text)


def from_menu(user, button, at):
    menu = next(m for m in user.click(button).window.findChildren(QMenu) if m.isVisible())
    menu.actions()[at].trigger()
    menu.close()
    return user.settle()


def test_names_reach_every_view_and_export(user, tmp_path):
    name(user, 1, "=<b>small")
    assert "=<b>small" in [text.text for text in user.marks(Text)]
    assert "2 =<b>small" in texts(user.window.views.profiles.tables[-1])
    assert "2 =<b>small" in texts(user.open("rows").window.views.rows.table)["Cluster"]
    assert texts(user.open("fit").window.parameters.table)["Cluster"] == ["1", "2 =<b>small", "3"]
    for suffix in (".json", ".csv", ".npz", ".mat"):
        user.answer_dialogs_with(tmp_path / f"m{suffix}").trigger("export_model")
        assert gx.load(tmp_path / f"m{suffix}").names == ["", "=<b>small", ""]
    user.answer_dialogs_with(tmp_path / "rows.csv").trigger("export_assignments")
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert set(rows.name[rows.cluster == 2]) == {"'=<b>small"}
    user.answer_dialogs_with(tmp_path / "r.html").trigger("export_report")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "=&lt;b&gt;small" in page
    assert "<b>small" not in page
    assert user.press("Ctrl+Z").window.result().names is None


def test_reordering_renumbers_the_whole_run(user, tmp_path):
    before = name(user, 0, "first").window.result()
    after = user.click("Down").window.result()
    assert np.array_equal(after.means, before.means[[1, 0, 2]])
    assert np.array_equal(after.labels, np.array([1, 0, 2])[before.labels])
    assert (after.names, after.history) == (["", "first", ""], before.history)
    assert np.array_equal(user.trigger("reset").mixture.means, before.start.means[[1, 0, 2]])
    user.window.save(tmp_path / "a.gmmw")
    assert content(open_workspace(tmp_path / "a.gmmw")) == content(user.window.workspace)
    assert_same_model(user.trigger("undo").window.result(), before)


def test_grouped_clusters_share_a_name_a_colour_and_a_profile(user):
    from_menu(name(user, 2, "large"), "Group", 0)
    from_menu(user, "Colour", 7)
    badges = [dots.fill for dots in user.marks(Dots) if dots.radius > 9]
    assert badges[0] == badges[2] == user.explorer.display.theme.clusters[7] != badges[1]
    labels = user.window.result().labels
    size = texts(user.window.views.profiles.tables[-1])["1+3 large"][0]
    assert size.startswith(f"{(labels != 1).sum()} ")
    rows = user.open("rows").window.views.rows
    assert texts(rows.table)["Cluster"] == [("1+3 large", "2")[label] for label in labels]
    kinds = [rows.kind.itemText(at) for at in range(rows.kind.count())]
    assert kinds[-3:] == ["Not fitted", "Cluster 1+3 large", "Cluster 2"]


def test_the_bootstrap_and_rounded_or_exact_copies(user):
    user.open("trust").click("Run the bootstrap")
    _, stability, intervals = user.window.views.trust.tables
    setosa = int(user.mixture.means[:, 2].argmin())
    assert texts(stability)["Comes back"][setosa] == "100%"
    user.click("Copy")
    rounded = QApplication.clipboard().text()
    intervals.setFocus()
    user.press("Ctrl+C")
    assert rounded.splitlines()[1].split("\t")[1] == texts(intervals)["Cluster 1"][0]
    assert len(QApplication.clipboard().text()) > 2 * len(rounded)


def test_one_column_has_its_cut_off(launch):
    user = launch("old_faithful", algorithm="em", columns="waiting").press("End").open("profiles")
    cut = float(texts(user.window.views.profiles.tables[0])["Cut-off"][0])
    assert len(set(user.window.result().predict([cut - 0.05, cut + 0.05]))) == 2
    shown, own = texts(user.window.views.profiles.tables[0]), user.window.result().cut_offs()
    for heading, ends in (
        ("95% interval", ["low", "high"]),
        ("Grey zone", ["grey_low", "grey_high"]),
    ):
        figures = list(map(float, shown[heading][0].split(" to ")))
        assert figures == pytest.approx(own.loc[0, ends].tolist(), abs=0.06)


def test_the_profile_plot_has_intervals_only_for_a_finished_fit(user):
    plot = user.open("heat_map").window.views.profile_plot
    assert plot.chart(plot.area()).caption == "95% intervals"
    user.press("Home")
    assert plot.chart(plot.area()).caption == "no intervals"


def test_many_columns_open_on_a_separating_view_that_stays_still(launch):
    user = launch("iris", algorithm="em", init="kmeans++")
    projection, area = user.explorer.display.projection, user.window.scatter.area()
    assert user.window.sidebar.x_axis.currentText() == "Best separation 1"
    assert set(user.session.dataset.columns) <= {text.text for text in user.marks(Text)}
    assert user.press("End").explorer.display.projection is projection
    assert user.window.scatter.area() == area


def test_two_runs_step_together_in_matching_colours(launch):
    user = launch("iris", algorithm="em", init="kmeans").press("End")
    first = user.window.result()
    second = (
        user.choose(user.window.sidebar.algorithm, "K-means")
        .choose(user.window.sidebar.method, "Data points")
        .press("End")
        .window.result()
    )
    views = user.open("side").window.views
    inks = [
        np.array([plot.shown.style.theme.cluster(k) for k in range(3)])
        for plot in (views.scatter, views.rival)
    ]
    differ = inks[0][second.labels] != inks[1][first.labels]
    assert 0 < differ.sum() < 40
    assert f"disagree on {differ.sum()} of 150" in views.side_by_side.summary.text()
    assert np.array_equal(user.click("Select them").explorer.display.view.picked.mask, differ)
    user.press("Home", "Right", "Right")
    assert [plot.shown.snapshot.iteration for plot in (views.scatter, views.rival)] == [2, 2]
    user.press("End", "+")
    assert [plot.shown.snapshot.iteration for plot in (views.scatter, views.rival)] == [
        second.iterations,
        first.iterations,
    ]
    assert views.rival.area().bounds == pytest.approx(views.scatter.area().bounds)


def test_exporting_a_start_says_so_first(launch, tmp_path):
    user, path = launch("old_faithful", algorithm="em"), tmp_path / "m.json"
    user.answer_dialogs_with(path).trigger("export_model")
    assert not path.exists()
    user.click("Export the start")
    assert json.loads(path.read_text())["iterations"] == 0
    user.trigger("export_model").click("Fit, then export")
    assert json.loads(path.read_text())["converged"]


def test_a_bootstrap_follows_its_clusters_and_is_saved(user, tmp_path):
    before = texts(user.open("trust").click("Run the bootstrap").window.views.trust.tables[2])
    user.open("profiles").press("C").click("Down")
    after = texts(user.open("trust").window.views.trust.tables[2])
    assert (after["Cluster 1"], after["Cluster 2"]) == (before["Cluster 2"], before["Cluster 1"])
    user.window.save(tmp_path / "a.gmmw")
    assert content(open_workspace(tmp_path / "a.gmmw")) == content(user.window.workspace)
    assert user.trigger("undo").explorer.display.style.selected == 0


@pytest.mark.parametrize(("tab", "view"), [("other", "other_columns"), ("trust", "trust")])
def test_a_cancelled_finding_waits_until_it_is_next_asked_for(user, tab, view):
    user.explorer.display.open_tab(tab)
    user.explorer.cancel_job()
    assert not user.explorer.job
    tables = getattr(user.open("fit").open(tab).window.views, view).tables
    assert any(map(texts, tables))


def test_a_search_that_finds_the_same_clusters_keeps_names_colours_and_order(user, tmp_path):
    colour = name(user, 0, "first").explorer.display.style.theme.cluster(0)
    before = user.click("Down").window.result()
    after = user.press("Ctrl+B").window.result()
    assert (after.names, user.session.entry.searched) == (["", "first", ""], True)
    assert np.array_equal(after.labels, before.labels)
    assert user.explorer.display.style.theme.cluster(1) == colour
    user.answer_dialogs_with(tmp_path / "p.csv").trigger("export_profiles")
    means = pd.read_csv(tmp_path / "p.csv").set_index(["cluster", "column"])["mean"]
    values = user.session.dataset.points.values[0]
    assert means["2 first", "sepal_length"] == pytest.approx(values[after.labels == 1].mean())


def test_weights_are_no_other_column(launch):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (400, 3)), columns=[*"abw"])
    assert not launch(frame, weights_column="w").explorer.display.offers("other")
