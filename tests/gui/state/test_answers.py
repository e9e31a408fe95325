"""What Find clusters answers is shown, can be overruled, and does not outstay its run."""

import threading

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.charts.base.marks import BADGE_RADIUS, Bitmap, Dots, Text
from gmm_explorer.charts.scatter.projection import SEPARATING
from gmm_explorer.engine.data.dataset import Treatment
from gmm_explorer.engine.run import rough_start
from gmm_explorer.gui.panels.column_roles import FIT, UNRELATED
from gmm_explorer.gui.state import batch_fits
from tests.gui.user import texts, wait_until
from tests.support import apart


def written(folder, **columns):
    pd.DataFrame(columns).to_csv(folder / "own.csv", index=False)
    return folder / "own.csv"


@pytest.fixture
def cloud(tmp_path):
    a, b = np.random.default_rng(0).normal(size=(2, 400))
    return written(tmp_path, a=a, b=a + b)


@pytest.fixture
def bystanders(tmp_path):
    """Two groups in the last two columns, beside four that say nothing."""
    rng = np.random.default_rng(0)
    flat = dict(zip("abcd", rng.uniform(size=(4, 500)), strict=True))
    spend, visits = rng.normal(size=(2, 500)) + 6 * (np.arange(500) % 2)
    return written(tmp_path, **flat, spend=spend, visits=visits)


def pictures(user):
    shown = [each for each in user.window.sidebar.answers.pictures if each.isVisible()]
    return {picture.accessibleName(): picture.current for picture in shown}


def test_one_group_is_said_and_its_slices_can_be_stepped(launch, cloud):
    user = launch(cloud)
    assert "One group" in user.messages
    one, slices, *_ = pictures(user)
    assert (one, slices[1:]) == ("One group", " slices")
    user.click("Step through them")
    assert "slices of one cloud" in user.messages
    assert (pictures(user)[slices], user.mixture.clusters) == (True, int(slices[0]))
    assert user.click("Step").window.result().iterations == 1
    assert user.click("One group").mixture.clusters == 1


def test_a_start_by_hand_on_one_group_has_clusters_to_watch(launch, cloud):
    user = launch(cloud).click("New start")
    assert user.mixture.clusters > 1
    assert user.press("End").window.sidebar.answers.separation.text().endswith("of one cloud")


def test_bystanders_are_shown_and_put_back_in_one_click(launch, bystanders):
    user = launch(bystanders)
    assert "Found 2 clusters, clearly apart" in user.messages
    assert "Set aside as adding nothing: “a”" in user.messages
    assert user.window.result().unrelated_columns == gx.fit(bystanders).unrelated_columns
    assert {4, 5} & set(user.explorer.display.view.axes)
    assert not user.click("Undo set-aside").window.result().unrelated_columns
    assert not user.type_into(user.window.sidebar.clusters, "3").window.result().unrelated_columns
    assert user.press("Ctrl+Z", "Ctrl+Z").window.result().unrelated_columns


def test_scales_are_shown_saved_and_undone(launch, tmp_path):
    logs = np.random.default_rng(0).normal(0, 2, (2, 600))
    logs[0] += 12 * (np.arange(600) % 2)
    user = launch(written(tmp_path, a=np.exp(logs[0]), b=np.exp(logs[1]))).press("End")
    assert "Fitted as log(a)" in user.messages
    user.window.save(tmp_path / "work.gmmw")
    again = launch(tmp_path / "work.gmmw")
    assert again.session.study.selection.treatments == user.session.study.selection.treatments
    assert not again.click("Undo scales").session.dataset.transforms
    assert again.press("Ctrl+Z").trigger("continue_kmeans").session.dataset.transforms


def test_rounded_values_can_be_taken_as_exact(launch, tmp_path):
    a, b = (np.random.default_rng(0).normal(0, 0.35, (2, 600)) + 3 * (np.arange(600) % 2)).round()
    user = launch(path := written(tmp_path, a=a, b=b))
    assert "Rounded values count as intervals" in user.messages
    assert user.session.dataset.rounding_steps == {"a": 1, "b": 1}
    result = user.click("Take as exact").press("End").window.result()
    assert not user.session.dataset.rounding_steps
    assert "Rounded values" not in user.messages
    exact = gx.fit(path, rounding="ignore")
    assert result.log_likelihood == pytest.approx(exact.log_likelihood, abs=0.5)
    assert user.press("Ctrl+Z").session.dataset.rounding_steps == {"a": 1, "b": 1}


def test_another_k_is_the_same_method_at_that_k(launch, bystanders):
    user = launch(bystanders)
    result = user.type_into(user.window.sidebar.clusters, "3").press("End").window.result()
    wanted = gx.fit(bystanders, 3, covariance="auto")
    assert result.covariance == wanted.covariance
    assert result.unrelated_columns == wanted.unrelated_columns
    assert result.log_likelihood == pytest.approx(wanted.log_likelihood, abs=0.5)


@pytest.mark.parametrize(
    "by_hand",
    [
        lambda user: user.choose(user.window.sidebar.algorithm, "K-means"),
        lambda user: user.choose(user.window.sidebar.method, "k-means++"),
        lambda user: user.click("New start"),
        lambda user: user.trigger("continue_kmeans"),
        lambda user: user.edit_cell(0, "Prior", "0.4").click("New start"),
    ],
)
def test_only_the_users_own_choices_stick(launch, bystanders, by_hand):
    user = launch(bystanders, transform={"a": "sqrt"})
    own = user.session.entry.own_source.dataset.transforms
    assert user.session.dataset.unrelated_columns
    by_hand(user)
    assert (user.session.dataset.treatment, list(own)) == (Treatment(own), ["a"])
    assert (user.session.config.covariance, user.mixture.clusters) == ("full", 2)


def test_ticks_on_the_data_page_overrule_only_what_they_change(launch, bystanders):
    user = launch(bystanders).open("data")
    table = user.window.views.columns.table
    headings = list(texts(table))
    user.click_cell(table, 0, headings.index(FIT))
    assert user.session.dataset.unrelated_columns == tuple("bcd")
    assert not user.session.entry.own_source.spec.unrelated
    user.click_cell(table, 1, headings.index(UNRELATED))
    assert user.session.dataset.unrelated_columns == tuple("cd")


def test_a_guessed_class_column_sets_k_for_no_start(launch, tmp_path):
    a, b = apart(400, 2, 2).T
    path = written(tmp_path, a=a, b=b, group=np.where(a > a.mean(), "high", "low"))
    user = launch(path, init="points")
    assert (user.session.dataset.classes.column, user.mixture.clusters) == ("group", 3)
    assert launch(path, init="points", label_column="group").mixture.clusters == 2


def test_the_table_of_models_is_made_when_its_page_opens(launch, bystanders):
    user = launch(bystanders)
    assert not user.session.study.comparison
    panel = user.open("choose_k").window.views.choose_k
    assert len(set(texts(panel.table)["Model"])) == 14
    assert "on the columns as they are" in panel.remarks.text()
    assert not user.click_cell(panel.table, 0, 0).session.dataset.unrelated_columns


def test_a_cancelled_table_of_models_waits_to_be_asked_for(launch, bystanders, monkeypatch):
    def held_up(*arguments):
        begun.append(arguments)
        cancelled.wait(60)
        return select_model(*arguments)

    user, begun, cancelled = launch(bystanders), [], threading.Event()
    select_model, shown = batch_fits.select_model, user.session.snapshot
    monkeypatch.setattr(batch_fits, "select_model", held_up)
    user.explorer.display.open_tab("choose_k")
    wait_until(lambda: begun and user.window.status.progress.isVisible())
    user.click("Cancel", settle=False)
    cancelled.set()
    panel = user.settle().open("fit").open("choose_k").window.views.choose_k
    assert (len(begun), panel.table.grid.rows) == (1, 0)
    assert user.session.snapshot is shown
    assert len(set(texts(user.click("Compare").window.views.choose_k.table)["Model"])) == 14


def test_a_workspace_keeps_the_answers_and_what_was_overruled(launch, bystanders, tmp_path):
    user = launch(bystanders).press("End")
    user.window.save(tmp_path / "found.gmmw")
    again = launch(tmp_path / "found.gmmw")
    assert (again.messages, pictures(again)) == (user.messages, pictures(user))
    assert again.session.study.selection.treatments == user.session.study.selection.treatments
    again.click("Undo set-aside").window.save(tmp_path / "overruled.gmmw")
    assert launch(tmp_path / "overruled.gmmw").session.study.selection.scope.leaves == (
        "unrelated",
    )
    assert not launch(tmp_path / "found.gmmw").click("New start").session.dataset.unrelated_columns


def test_the_first_view_is_a_plane_only_where_no_pair_shows_the_groups(launch, tmp_path):
    rows, side = np.random.default_rng(0).normal(size=(8, 600)), np.arange(600) % 2
    spread = launch(written(tmp_path, **dict(zip("abcdefgh", rows + 2 * side, strict=True))))
    assert (spread.mixture.clusters, spread.explorer.display.view.axes) == (2, SEPARATING)
    rows[2] += 8 * side
    rows[6] += 8 * (np.arange(600) % 4 > 1)
    paired = launch(written(tmp_path, **dict(zip("abcdefgh", rows, strict=True))))
    assert paired.explorer.display.view.axes == (2, 6)


def test_noise_is_part_of_the_verdict_before_the_fit_is_shown(launch, tmp_path):
    rng = np.random.default_rng(0)
    groups = rng.normal(size=(2, 360)) + 10 * (np.arange(360) % 2)
    a, b = np.c_[groups, rng.uniform(-60, 60, (2, 40))]
    user = launch(written(tmp_path, a=a, b=b))
    assert "Found 2 clusters, clearly apart, and noise. This is a rough start" in user.messages


def test_slices_with_their_scales_undone_are_none_of_the_pictures(launch, tmp_path):
    a, b = np.exp(np.random.default_rng(0).normal(size=(2, 600)))
    user = launch(written(tmp_path, a=a, b=b)).click("Show 2 slices").click("Undo scales")
    assert not any(pictures(user).values())
    assert user.click("2 slices").session.dataset.transforms
    assert pictures(user)["2 slices"]


def test_a_rough_start_leaves_the_bystanders_as_they_were_fitted():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(400, 3))
    rows[::2, :2] += 8
    rows[:8] = rng.uniform(-30, 30, (8, 3))
    frame = pd.DataFrame(rows, columns=[*"abc"])
    frame["rare"] = 1.0 * (np.arange(400) == 99)
    options = {"noise": "on", "unrelated": "c,rare", "rounding": "use", "categories": "none"}
    fit = gx.fit(frame, 2, columns=list(frame), **options)._outcome.run
    run = rough_start.run_towards(fit.problem.points, fit.config, fit.mixture)
    np.testing.assert_array_equal(run.start.vars[:, 2:], fit.mixture.vars[:, 2:])
    assert run.history[0] + 50 < run.history[-1] == pytest.approx(fit.history[-1], abs=0.25)


def test_the_fit_itself_is_never_called_a_rough_start(launch, bystanders, monkeypatch):
    monkeypatch.setattr(rough_start, "_ROUGHNESS", ())
    user = launch(bystanders)
    assert user.window.result().converged
    assert "Found 2 clusters" in user.messages
    assert "rough start" not in user.messages + user.click("Reset").messages


def test_dozens_of_clusters_are_not_hidden_by_their_badges(launch, tmp_path):
    centres = 10.0 * np.mgrid[:6, :6].reshape(2, -1)
    a, b = np.random.default_rng(0).normal(centres.repeat(40, axis=1))
    user = launch(written(tmp_path, a=a, b=b)).click("Show the fit")

    def badges():
        return [mark for mark in user.marks(Dots) if mark.radius == BADGE_RADIUS]

    assert not badges()
    assert {mark.text for mark in user.marks(Text)} >= set(map(str, range(1, 37)))
    user.click_at(user.mixture.means[7])
    np.testing.assert_array_equal([mark.places[0] for mark in badges()], user.mixture.means[[7]])


def listed_runs(user):
    return [entry.config.clusters for entry in user.session.study.runs], user.session.study.shown


def test_returning_to_an_answer_returns_to_its_run(launch, cloud, tmp_path):
    user = launch(cloud).press("End").click("2 slices").click("One group")
    assert listed_runs(user) == ([1, 2], 1)
    assert user.press("Ctrl+Z").mixture.clusters == 2
    assert user.click("One group").click("Step through them").session.snapshot.iteration == 0
    assert user.click("One group").click("Show 2 slices").window.result().converged
    assert listed_runs(user) == ([1, 2], 2)
    user.window.save(tmp_path / "work.gmmw")
    assert listed_runs(launch(tmp_path / "work.gmmw").click("One group")) == ([1, 2], 1)


def test_a_run_with_its_scales_undone_is_not_the_answer_to_return_to(launch, tmp_path):
    a, b = np.exp(np.random.default_rng(0).normal(size=(2, 600)))
    user = launch(written(tmp_path, a=a, b=b)).press("End").click("2 slices").click("Undo scales")
    before, _ = listed_runs(user)
    assert listed_runs(user.click("2 slices")) == (before, 2)


def test_one_group_opens_as_a_fit_and_is_exported_as_one(launch, cloud, tmp_path):
    user = launch(cloud)
    assert "Converged" in user.status
    assert not user.session.workspace.is_work
    user.answer_dialogs_with(tmp_path / "model.json").trigger("export_model")
    assert (tmp_path / "model.json").exists()


def test_a_model_without_noise_is_not_marked_as_the_answer_with_it(launch, tmp_path):
    a, b = np.random.default_rng(0).normal(size=(2, 200))
    user = launch(written(tmp_path, a=a, b=a + b)).open("choose_k")
    assert user.window.views.choose_k.table.marked_row is not None
    b = a + b / 10
    a[7], b[7] = 8, -8  # noise to Find clusters, but too mild for the other models
    user = launch(written(tmp_path, a=a, b=b)).open("choose_k")
    assert user.mixture.noise
    assert user.window.views.choose_k.table.marked_row is None


def test_finding_the_same_answer_again_lists_it_once(launch, bystanders):
    user = launch(bystanders).press("End")
    user.explorer.editor.name_cluster(0, "keen")
    clusters = user.window.sidebar.clusters
    user.type_into(clusters, "3").type_into(clusters, "2")
    assert listed_runs(user) == ([2, 3], 1)
    assert listed_runs(user.click("Find K instead")) == ([2, 3], 1)
    assert "Found 2 clusters" in user.messages
    assert user.session.entry.naming.name(0) == "keen"
    assert user.click("Back").click("Step").window.result().converged


@pytest.mark.parametrize("table", ["cloud", "bystanders"])
def test_a_picture_has_the_clusters_that_a_click_on_it_gives(launch, request, table):
    path = request.getfixturevalue(table)
    user, result = launch(path), gx.fit(path)
    rows = user.session.dataset.points.spread_rows(400)
    shown = [each for each in user.window.sidebar.answers.pictures if each.isVisible()]
    assert shown[1:]
    for picture, answer in zip(shown, (result, *result.alternatives), strict=True):
        np.testing.assert_array_equal(picture._labels, answer.labels[rows])


def test_small_pictures_of_ratings_show_their_rows_and_not_only_their_values(launch, tmp_path):
    camps = np.where(np.arange(600) % 3, 1.2, 4.2)
    ratings = np.random.default_rng(0).normal(camps, 0.6, (3, 600)).round().clip(1, 5)
    user = launch(written(tmp_path, **dict(zip("abc", ratings, strict=True)))).press("End")
    picture = user.window.sidebar.answers.pictures[0]
    assert picture.isVisible()
    assert len(np.unique(picture._spots, axis=0)) > 300
    pairs = user.press("M").window.views.pairs
    (bitmap,) = user.marks(Bitmap, pairs)
    assert pairs.drawn.caption == "ties are spread out"
    assert np.count_nonzero(bitmap.image[..., 3]) > 3 * 25 * 60  # pairs, values, a dot's pixels


def test_no_columns_separate_one_group_best(launch, tmp_path):
    values = np.random.default_rng(0).normal(size=(7, 300))
    user = launch(written(tmp_path, **dict(zip("abcdefg", values, strict=True)))).press("M")
    assert user.marks(Bitmap, pairs := user.window.views.pairs)
    assert pairs.drawn.caption == "5 of 7"


def test_the_table_of_models_tells_of_its_noise(launch, tmp_path):
    a, b = np.random.default_rng(0).normal(size=(2, 200)) + 8 * (np.arange(200) % 2)
    a[7] = 5000
    user = launch(written(tmp_path, a=a, b=b)).open("choose_k")
    assert "K = 2 and noise" in user.window.views.choose_k.remarks.text()


def test_a_range_among_the_pairs_is_in_the_units_of_its_name(launch, tmp_path):
    a, b, c = np.exp(np.random.default_rng(0).normal(5, 1, (3, 300))).round()
    user = launch(written(tmp_path, a=a, b=b, c=c), 2, transform=dict.fromkeys("abc", "log"))
    said = {text.text for text in user.press("M").marks(Text, user.window.views.pairs)}
    assert {"c (log scale)", f"{c.min():,.0f} to {c.max():,.0f}"} <= said
