"""Open, step, run, go back and export, by clicks and keys."""

import json

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import gmm_explorer as gx
from tests.gui.user import LEFT, texts, wait_until
from tests.support import ALGORITHMS, ROOT, assert_same_model, blobs


def fitted(data="allvow", clusters=5, **options):
    return gx.fit(data, clusters, **{"algorithm": "viterbi", "init": "heuristic"} | options)


def test_the_first_window(launch):
    user = launch()
    result = user.window.result()
    assert (result.rows_used, len(result.priors), result.algorithm) == (20_000, 5, "viterbi")
    enabled = [user.action(key).isEnabled() for key in ("step", "run", "converge", "back", "reset")]
    assert enabled == [True, True, True, False, False]
    assert not user.messages


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_clicking_through_gives_what_fit_gives(launch, tmp_path, algorithm):
    path, user = ROOT / "data" / "iris.csv", launch(algorithm=algorithm, init="heuristic")
    user.answer_dialogs_with(path).click("Open")
    assert user.window.windowTitle().startswith("iris.csv")
    user.click("Step").click("Step").click("Step").click("Back")
    assert_same_model(user.window.result(), fitted(path, 3, algorithm=algorithm, max_iter=2))
    assert user.status.startswith("Iteration 2 ·")

    user.trigger("faster").window.toolbar.speed.setFocus()
    assert user.press("End").explorer.playback.speed == 60
    user.click("Run")
    expected = fitted(path, 3, algorithm=algorithm)
    assert user.window.result().history == expected.history
    assert "Converged" in user.status
    assert not any(user.action(key).isEnabled() for key in ("step", "run", "converge"))

    user.answer_dialogs_with(tmp_path / "model.json").press("Ctrl+M")
    assert json.loads((tmp_path / "model.json").read_text())["vars"] == expected.vars.tolist()
    user.click("Reset")
    assert_same_model(user.window.result(), expected.start)
    user.click("To convergence")
    assert_same_model(user.window.result(), expected)


def test_keys_and_the_slider(launch):
    user = launch()
    assert user.press("Right", "5", "0", "Left").window.result().iterations == 15
    slider = user.window.timeline.slider
    QTest.mouseClick(slider, LEFT, pos=QPoint(slider.width() // 2, 10))
    assert_same_model(user.settle().window.result(), fitted(max_iter=8))
    assert user.press("End").window.result().converged
    assert user.press("Home").window.result().iterations == 0


def test_presses_that_come_faster_than_steps_add_up(launch):
    user = launch(blobs(400_000, 2, 5), 5, algorithm="em")
    for _ in range(4):
        user.click("Step", settle=False)
    assert user.settle().window.result().iterations == 4


def test_half_steps_move_the_model_and_then_the_colours(launch):
    user = launch("old_faithful").press("H")
    start, picture = user.mixture, user.window.scatter.picture.image
    user.click("Step")
    assert "M step" in user.window.views.formulas.words
    assert not np.array_equal(user.mixture.means, start.means)
    assert np.array_equal(user.window.scatter.picture.image, picture)
    moved = user.mixture
    user.click("Step")
    assert "E step" in user.window.views.formulas.words
    assert_same_model(user.mixture, moved)
    assert not np.array_equal(user.window.scatter.picture.image, picture)


def test_ellipses_glide_but_the_numbers_do_not(launch):
    user = launch("old_faithful").click("Step", settle=False)
    assert user.window.scatter.gliding
    assert_same_model(user.window.result(), fitted("old_faithful", 2, max_iter=1))
    user.settle().explorer.playback.set_speed(30)
    assert not user.click("Run", settle=False).window.scatter.gliding


def test_settings_start_a_new_run(launch):
    user = launch("iris")
    sidebar = user.more_options().window.sidebar
    user.choose(sidebar.algorithm, "Soft EM").choose(sidebar.covariance, "One shared ellipse")
    user.choose(sidebar.method, "k-means++").type_into(sidebar.clusters, "4")
    user.type_into(sidebar.seed, "7").click("New start").press("End")
    expected = gx.fit("iris", 4, covariance="tied", init="kmeans++", seed=8)
    assert_same_model(user.window.result(), expected)
    assert len(user.session.study.runs) == 1


def test_an_impossible_setting_is_refused_and_taken_back(launch):
    user = launch([[0, 1], [2, 3], [5, 1]] * 9, 2).click("Step")
    user.type_into(user.window.sidebar.clusters, "4")
    assert "only 3 distinct rows" in user.messages
    assert (user.window.sidebar.clusters.value(), user.window.result().iterations) == (2, 1)


@pytest.mark.parametrize("interruption", ["Space", "Home", "N", "open", "setting", "close"])
def test_a_run_can_be_interrupted(launch, interruption):
    data = blobs(200_000, 2, 5)
    user = launch(data, 5, algorithm="em", tol=0).click("To convergence", settle=False)
    run = user.session.run
    wait_until(lambda: run.iteration > 2)
    if interruption == "open":
        user.trigger("iris")
    elif interruption == "setting":
        user.choose(user.window.sidebar.algorithm, "K-means")
    elif interruption == "close":
        user.window.close()
    else:
        user.press(interruption)
    assert not run.finished
    assert not user.explorer.busy
    result = user.window.result()
    again = gx.fit(
        "iris" if interruption == "open" else data,
        init=result.start,
        algorithm=result.algorithm,
        max_iter=result.iterations,
        tol=0,
    )
    assert_same_model(result, again)


def test_the_table_is_live_and_copies_exact_numbers(launch):
    user = launch("old_faithful").press("End")
    result = user.window.result()
    assert texts(user.window.parameters.table)["Prior"] == [f"{p:.4f}" for p in result.priors]
    user.press("Ctrl+C")
    head, *rows = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    assert head[3:] == [
        "Mean eruptions",
        "Mean waiting",
        "Var eruptions",
        "Var waiting",
        "Cov eruptions, waiting",
    ]
    copied = np.array(rows, float)
    assert np.array_equal(copied[:, 3:5], result.means)
    assert np.array_equal(copied[:, 7], result.vars[:, 0, 1])


def test_the_curve_names_its_quantity(launch):
    user = launch("iris", algorithm="kmeans").press("End")
    curve, result = user.window.curve, user.window.result()
    assert curve.title.text().startswith("J")
    assert curve.curves.values == result.history
    user.press("L")
    assert curve.title.text() == "Mixture log-likelihood"
    assert (len(curve.curves.values), curve.curves.values[-1]) == (
        len(result.history),
        result.log_likelihood,
    )
    assert user.click_at([1, curve.curves.values[1]], curve).window.result().iterations == 1
