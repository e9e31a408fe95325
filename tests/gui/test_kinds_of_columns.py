"""Categories, limits, rounding, held labels and unrelated columns, by clicks and keys."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gmm_explorer.charts.base.marks import Area, Legend, Text
from gmm_explorer.gui.state.tabs import TABS
from tests.gui.user import LEFT, texts

ITEMS = ["cycles", "cooks", "reads", "travels", "gardens", "games", "sings", "runs"]


def table(rows=600):
    rng = np.random.default_rng(1)
    kind = rng.integers(3, size=rows)
    likes = np.array([[1, 1, 1, 0, 0, 0, 1, 0], [0, 0, 1, 1, 1, 0, 0, 1], [0, 1, 0, 0, 1, 1, 0, 0]])
    yes = rng.random((rows, 8)) < 0.12 + 0.76 * likes[kind]
    frame = pd.DataFrame(np.where(yes, "Yes", "No"), columns=ITEMS)
    frame["height"] = (rng.normal(size=rows) + 3 * kind).round(1)
    lead = np.exp(0.35 * rng.normal(size=rows) + np.array([-0.6, 0.9, 0.3])[kind]).round(2)
    frame["lead"] = np.where(lead < 0.5, "<0.5", lead.astype(str))
    frame["gears"] = np.array([3, 6, 7])[(kind + (rng.random(rows) < 0.1)) % 3]
    frame["class"] = np.where(rng.random(rows) < 0.1, np.array(["ash", "elm", "oak"])[kind], "")
    return frame


@pytest.fixture
def opened(launch, tmp_path):
    def opened(columns, **options):
        table()[columns].to_csv(tmp_path / "table.csv", index=False)
        return launch(
            str(tmp_path / "table.csv"), 3, **{"init": "kmeans++", "algorithm": "em"} | options
        )

    return opened


def tick(user, name, heading, modifier=Qt.KeyboardModifier.NoModifier):
    view = user.window.views.columns.table
    listed = texts(view)
    index = view.model().index(listed["Column"].index(name), list(listed).index(heading))
    view.scrollTo(index)
    QTest.mouseClick(view.viewport(), LEFT, modifier, view.visualRect(index).center())
    return user.settle()


KINDS = {
    "answers": (ITEMS, {}),
    "one number": ([*ITEMS, "height"], {}),
    "noise": ([*ITEMS, "height", "lead"], {"noise": "on"}),
    "limit alone": (["lead"], {"covariance": "shrunk", "rounding": "use"}),
    "held": (["height", "lead", "class"], {"hold_labels": True, "algorithm": "viterbi"}),
    "unrelated": ([*ITEMS, "height", "lead", "gears"], {"unrelated": ("lead", "runs")}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_view_and_edit_works(opened, kind, tmp_path):
    user = opened(KINDS[kind][0], **KINDS[kind][1])
    first = user.trigger("step").status
    assert user.trigger("step").trigger("back").status == first
    user.trigger("half_steps").explorer.display.pick_points(np.arange(600) == 3)
    assert "M step" in user.trigger("step").status
    assert user.window.views.formulas.lines
    assert user.window.views.formulas.numbers.rows
    user.trigger("half_steps").press("Esc", "B", "D", "J", "S").trigger("converge")
    for colouring in ("uncertainty", "cluster"):
        user.trigger(f"colour_{colouring}")
    centre = user.window.scatter.pointer.hit_tester(user.window.scatter.area()).centres()[0]
    spot = user.spot(user.window.scatter.area().to_data(centre))
    user.drag(spot, spot + QPoint(25, 0))
    assert user.session.entry.edited
    QTest.mouseDClick(user.window.scatter.viewport(), LEFT, pos=spot + QPoint(-30, 30))
    assert user.settle().mixture.clusters == 4
    user.explorer.editor.remove_cluster(0)
    user.settle().explorer.editor.reseed_cluster(1)
    assert user.settle().trigger("step").mixture.clusters == 3
    user.trigger("new_start").trigger("converge")
    for tab in filter(user.explorer.display.offers, TABS):
        user.open(tab).window.grab()
    user.open("choose_k").click("Compare")
    assert user.window.views.choose_k.table.grid.rows >= 9
    user.open("fit").explorer.display.pick_points(np.arange(600) < 50)
    user.explorer.picking.exclude()
    assert user.settle().session.dataset.points.count == 550
    fitted = user.press("Ctrl+Z").session.source.fitted_names
    assert user.trigger("sample_100").session.source.fitted_names == fitted
    assert user.press("Ctrl+Z").trigger("paint_copy").explorer.painter.on_canvas
    assert "error" not in user.explorer.notices.posted


def test_answers_are_spread_out_and_the_classes_pull_apart(opened):
    user = opened(ITEMS)
    assert not user.more_options().window.sidebar.covariance.isVisible()
    before = texts(user.window.parameters.table)["cycles\nYes"]
    assert texts(user.trigger("converge").window.parameters.table)["cycles\nYes"] != before
    assert user.window.parameters.table.grid.cell(0, 3).meter[0] == user.mixture.probabilities[0, 1]
    points, projection = user.session.dataset.points, user.explorer.display.projection
    spots, shown = projection.spots(points, np.arange(600)), projection.marginal(user.mixture)
    assert len(np.unique(spots, axis=0)) == 600
    nearest = np.linalg.norm(spots[:, None] - shown.means, axis=2).argmin(axis=1)
    assert np.mean(nearest == user.session.snapshot.classifier.labels(points)) > 0.95
    # The ellipses are those of the rows that the model would draw.
    shares = user.session.snapshot.classifier.attribute(points).responsibilities
    for share, mean, var in zip(shares, shown.means, shown.vars, strict=True):
        assert np.average(spots, axis=0, weights=share) == pytest.approx(mean, abs=0.03)
        assert np.cov(spots.T, aweights=share) == pytest.approx(var, abs=0.15)
    legend = user.hover(user.spot(spots[spots[:, 0].argmax()])).marks(Legend)[0]
    assert legend.entries[1][0] in ("cycles = Yes", "cycles = No")


def test_a_probability_can_be_typed_and_an_algorithm_says_what_it_cannot_do(opened):
    user = opened(ITEMS).edit_cell(0, "cooks\nYes", "0.3")
    assert user.mixture.probabilities[0, 2:4] == pytest.approx([0.7, 0.3])
    assert (
        "cannot fit categorical" in user.choose(user.window.sidebar.algorithm, "K-means").messages
    )
    assert user.window.sidebar.algorithm.choice == "em"


def test_one_click_fits_the_categories_of_the_penguins(launch):
    user = launch("penguins", algorithm="em").click("Fit the categories too")
    assert list(user.session.dataset.categories) == ["island", "sex"]
    assert user.session.dataset.classes.column == "species"
    assert not user.press("Ctrl+Z").session.dataset.categories


def test_columns_are_marked_many_at_once_and_unrelated_ones_are_released(opened):
    user = opened([*ITEMS, "height", "gears"], unrelated=("runs",)).open("data")
    assert "gears" in tick(user, "gears", "Category").session.dataset.categories
    assert "gears" in tick(user, "gears", "Category").session.dataset.columns
    assert user.click("Rounded cells as intervals").session.dataset.rounding_steps["height"] == 0.1
    assert not tick(user, "runs", "Unrelated").session.dataset.unrelated_columns
    tick(tick(user, "cycles", "Fit"), "travels", "Fit", Qt.KeyboardModifier.ShiftModifier)
    assert list(user.session.dataset.categories) == ITEMS[4:]


def test_limits_are_marked_and_labels_are_offered_for_holding(opened):
    user = opened(["height", "lead", "class"])
    assert "<0.5" in [text.text for text in user.marks(Text)]
    assert len(user.marks(Area)) == pytest.approx((table()["lead"] == "<0.5").sum(), abs=3)  # piles
    assert not len(user.window.scatter.picture.held)
    assert "can be held" in user.messages
    user.click("Hold labels")
    assert len(user.window.scatter.picture.held) == pytest.approx(
        (table()["class"] != "").sum(), abs=3
    )
    assert "can be held" not in user.messages


def test_figures_and_models_with_categories(opened, tmp_path):
    user = opened([*ITEMS, "height"]).trigger("step")
    for panel, name in (("all", "all.png"), ("probabilities", "bars.svg"), ("scatter", "run.gif")):
        user.explorer.exporter.save_figure(tmp_path / name, panel, 80, (7.5, 5), None)
        user.settle()
        assert (tmp_path / name).stat().st_size > 5000
    assert "cycles: Yes" in (tmp_path / "bars.svg").read_text()
    saved = user.mixture.probabilities
    user.window.result().save(tmp_path / "model.json")
    tick(user.open("data"), "cooks", "Fit").explorer.importer.open_model(tmp_path / "model.json")
    assert user.settle().mixture.probabilities == pytest.approx(saved)


def test_a_table_of_answers_opens_on_its_classes(launch, tmp_path):
    table()[ITEMS].to_csv(tmp_path / "answers.csv", index=False)
    user = launch(str(tmp_path / "answers.csv"))
    assert "Found 3 clusters, clearly apart." in user.messages
    assert user.trigger("converge").session.snapshot.sizes == pytest.approx([200] * 3, abs=30)


def test_a_tick_in_the_list_of_data_that_has_just_left_changes_nothing(opened):
    user = opened([*ITEMS, "height"]).trigger("old_faithful")
    user.explorer.editor.show_study(0)
    view = user.settle().open("data").window.views.columns.table
    spot = view.visualRect(view.model().index(8, 0)).center()
    user.explorer.editor.show_study(1)
    source = user.session.source
    QTest.mouseClick(view.viewport(), LEFT, pos=spot)
    assert user.settle().session.source is source


def test_going_to_a_scene_keeps_the_other_runs_on_a_table_of_categories(opened):
    user = opened(ITEMS, init="points").trigger("step")
    user.explorer.lesson.add()
    user.explorer.lesson.leave()
    for _ in range(2):
        user.trigger("new_start").trigger("step")
    before = [entry.run.history for entry in user.session.study.runs]
    user.explorer.lesson.go_to(0)
    assert len(before) == 3
    assert [entry.run.history for entry in user.settle().session.study.runs] == before


def test_a_rating_is_its_numbers_in_the_filled_column_the_python_text_and_a_copy(launch, tmp_path):
    frame, numbers = table()[["height"]], {"Disagree": 1, "Neutral": 2, "Agree": 3}
    frame["mood"] = np.resize([*numbers, "Agree", ""], 600)
    frame.to_csv(tmp_path / "rated.csv", index=False)
    given = frame["mood"].map(numbers).dropna()
    user = launch(str(tmp_path / "rated.csv"), 2, init="kmeans++").trigger("step")
    user.answer_dialogs_with(tmp_path / "out.csv").trigger("export_assignments")
    filled = pd.read_csv(tmp_path / "out.csv")["mood_filled"]
    assert filled.notna().all()
    assert filled[given.index].tolist() == given.tolist()
    user.trigger("copy_python")
    exec(QApplication.clipboard().text(), pasted := {})
    assert pasted["ratings"] == {"mood": numbers}
    copy = user.trigger("paint_copy").session.source
    assert copy.table.painted
    assert copy.dataset.points.values[1].tolist() == given.tolist()


def test_the_list_of_runs_names_the_categories(opened):
    user = opened(ITEMS[:4]).trigger("step")
    tick(user.open("data"), "cycles", "Fit").open("runs")
    first, second = texts(user.window.views.runs.table)["Data"]
    assert first.startswith("600 × cycles, cooks")
    assert second.startswith("600 × cooks, reads")


@pytest.mark.parametrize("classes", ["aa", "ab"])
def test_find_clusters_holds_labels_where_no_column_tells_them_apart(launch, tmp_path, classes):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)), columns=["x", "y"])
    frame.assign(kind=[*classes * 3, *[""] * 44]).to_csv(tmp_path / "cloud.csv", index=False)
    user = launch(str(tmp_path / "cloud.csv"), hold_labels=True, label_column="kind")
    assert user.session.entry.is_answer
    assert user.mixture.clusters == len(set(classes))


@pytest.mark.parametrize("held", [False, True])
def test_the_rows_without_a_label_can_be_fitted_alone(opened, held):
    user = opened(["height", "lead", "class"], hold_labels=held)
    user.explorer.display.pick_points(unknown := user.session.dataset.classes.codes < 0)
    assert user.trigger("fit_alone").session.dataset.points.count == unknown.sum()
