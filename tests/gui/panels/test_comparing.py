"""The Runs, Known classes and Choose K tabs, and the search."""

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

import gmm_explorer as gx
from gmm_explorer.charts.base.marks import Dots, Line, Text
from tests.gui.user import texts, wait_until
from tests.support import assert_same_model, blobs


def test_twenty_starts_are_listed_by_optimum_and_can_be_restored(launch):
    user = launch("old_faithful", 3, algorithm="kmeans").press("End", "Ctrl+T")
    listed = texts(user.window.views.runs.table)
    assert listed["Start"] == [f"Heuristic, seed {seed}" for seed in range(21)]
    fits = [
        gx.fit("old_faithful", 3, algorithm="kmeans", init="heuristic", seed=s) for s in range(21)
    ]
    ends = [round(fit.history[-1], 4) for fit in fits]
    ranks = [f"no. {sorted(set(ends)).index(end) + 1}" for end in ends]
    assert [text.partition(",")[0] for text in listed["Optimum"]] == ranks
    assert listed["Value"][5] == f"{fits[5].history[-1]:,.3f}"
    curves = user.window.views.run_curves
    ends_drawn = {round(dots.places[0, 1], 4) for dots in user.marks(Dots, curves)}
    assert ends_drawn == set(ends)
    assert "Run 1" in [text.text for text in user.marks(Text, curves)]
    listed = texts(user.click("Mixture log-likelihood for all").window.views.runs.table)
    assert listed["Value"][5] == f"{fits[5].log_likelihood:,.3f}".replace("-", "−")
    assert len(user.window.curve.curves.others) == 20
    assert_same_model(user.click_cell(user.window.views.runs.table, 5, 0).window.result(), fits[5])


def test_curves_overlay_only_against_the_same_quantity(launch):
    user = (
        launch("iris", algorithm="kmeans")
        .press("End")
        .more_options()
        .click("Standardize columns")
        .press("End")
    )
    curve = user.window.curve
    assert curve.curves.others == []
    first = user.session.study.runs[0].run
    user.trigger("continue_em").press("End")
    assert curve.curves.others == []
    user.press("L")
    assert len(curve.curves.others) == 2
    assert curve.curves.others[0][-1] == first.log_likelihood(first.iteration)


def test_known_classes(launch):
    user = launch("iris", algorithm="em", init="kmeans").press("End").open("classes")
    result, panel = user.window.result(), user.window.views.classes
    assert f"accuracy {result.accuracy:.2%}" in panel.summary.text()
    assert f"index {result.adjusted_rand_index:.4f}" in panel.summary.text()
    classes, *counts = texts(panel.confusion).values()
    assert classes == ["setosa", "versicolor", "virginica"]
    assert counts == [["50", "·", "·"], ["·", "45", "·"], ["·", "5", "50"]]
    assert sum(line.dashed and len(line.points) > 2 for line in user.marks(Line)) == 3
    assert set(classes) <= {text.text for text in user.marks(Text)}
    assert texts(panel.parameters)["Estimate"] == ["fitted", "supervised", "difference"] * 3
    assert not any(
        line.dashed and len(line.points) > 2 for line in user.press("Ctrl+1").marks(Line)
    )
    assert (
        "classes"
        not in user.trigger("old_faithful").press("Ctrl+2").window.arrangement.bars.tabs.keys
    )


def test_find_best_equals_fit_and_shows_how_far_a_run_is(launch):
    user = launch("iris", algorithm="em", seed=1).press("End")
    local = user.window.result()
    best = user.press("Ctrl+B").window.result()
    np.testing.assert_allclose(best.means, gx.fit("iris", 3, seed=1).means, rtol=1e-4)
    assert best.history[-1] - best.history[0] > 20  # a real curve
    user.open("runs").click_cell(user.window.views.runs.table, 0, 0)
    gap = f"{local.log_likelihood - best.log_likelihood:.3g}".replace("-", "−")
    assert gap in user.open("fit").marks(Text, user.window.curve)[0].text


def test_a_search_can_be_cancelled(launch):
    user = launch(blobs(30_000, 6, 30), 30, algorithm="em").click("Step")
    before = user.window.result()
    user.action("best").trigger()
    wait_until(user.window.status.progress.isVisible)
    assert not user.action("step").isEnabled()
    user.click("Cancel")
    assert user.window.result().history == before.history
    assert user.window.sidebar.method.currentText() == "Heuristic"
    assert user.action("step").isEnabled()


def test_choose_k(launch):
    user = launch("old_faithful").open("choose_k")
    panel = user.window.views.choose_k
    user.type_into(panel.highest, "3").click("Compare")
    ranked = texts(panel.table)
    assert (len(ranked["K"]), ranked["K"][0], ranked["Model"][0]) == (42, "3", "Tied (EEE)")
    assert "lower is better" in user.window.views.scores.caption.text()
    assert round(user.click_cell(panel.table, 0, 0).window.result().bic, 1) == 2314.3
    score = next(s for s in user.window.views.scores.scores if (s.k, s.covariance) == (2, "diag"))
    result = user.click_at([2, score.bic], user.window.views.scores).window.result()
    assert (result.covariance, result.bic) == ("diag", pytest.approx(score.bic, abs=0.01))


def test_a_dominant_column_is_named_and_standardizing_is_offered(launch):
    user = launch("penguins", algorithm="kmeans")
    assert "“body_mass_g” has 99.9% of the variance" in user.messages
    user.more_options().click("Standardize").press("End")
    expected = gx.fit("penguins", algorithm="kmeans", init="heuristic", standardize=True)
    assert_same_model(user.window.result(), expected)
    assert "variance" not in user.messages


def test_the_pair_matrix_picks_the_axes(launch):
    user = launch("iris")
    pairs, names = user.press("M").window.views.pairs, user.session.dataset.columns
    assert set(names) <= {text.text for text in user.marks(Text, pairs)}
    (x, y), box = next(iter(pairs.pair_layout.boxes.items()))
    user.click_at(pairs.area().to_data(box[:2] + box[2:] / 2), pairs)
    assert user.window.scatter.y_axis.labelText == names[y]
    assert user.window.sidebar.x_axis.currentText() == names[x]
    assert QApplication.focusWidget() in (user.window, user.window.scatter)
    assert "two-column marginal" in user.press("B").window.scatter.caption.text()


def test_equal_scale(launch):
    scale = launch("iris").press("E").window.scatter.area().scale
    assert np.isclose(scale[0], -scale[1], rtol=1e-3)
