"""A user's own file leads to the right answer, by stepping or by one button."""

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.engine.model.covariance import COVARIANCE_MODELS
from gmm_explorer.gui.menus.applied_dialog import AppliedDialog
from tests.gui.user import texts, wait_until
from tests.support import ROOT, apart, blobs


@pytest.fixture
def own(tmp_path):
    pd.DataFrame(apart(400, 3, 4), columns=list("abc")).to_csv(tmp_path / "own.csv", index=False)
    return tmp_path / "own.csv"


def test_it_opens_at_a_rough_start_that_ends_on_the_found_fit(launch, own):
    user, found = launch().answer_dialogs_with(own).click("Open"), gx.fit(own)
    assert "rough start" in user.messages
    assert user.window.scatter.title.text() == "Soft EM, K = 4, at the start"
    assert user.window.result().log_likelihood < found.log_likelihood - 20
    result = user.click("To convergence").window.result()
    assert (result.covariance, result.converged, result.iterations > 2) == (
        found.covariance,
        True,
        True,
    )
    np.testing.assert_allclose(result.means, found.means, atol=0.01)
    assert len(result.selection) == len(found.selection)
    assert "rough start" not in user.messages
    assert user.press("Ctrl+Z").session.dataset.name == "allvow"


def test_on_a_flat_ridge_each_row_ends_in_the_cluster_that_python_gives_it(launch, tmp_path):
    rows = np.random.default_rng(3).normal(size=(9000, 2))
    rows[:4000, 0] += 1.7
    np.save(path := tmp_path / "ridge.npy", rows)
    result = launch(path, 2, algorithm="em", init="best").press("End").window.result()
    assert np.array_equal(result.labels, gx.fit(path, 2).labels)


def test_what_is_named_is_not_looked_for(launch, own):
    penguins = launch(ROOT / "data" / "penguins.csv").press("End").window.result()
    assert len(penguins.priors) == len(gx.fit(ROOT / "data" / "penguins.csv").priors)
    named = launch(own, covariance="diag", algorithm="viterbi").window.result()
    assert (named.covariance, named.algorithm, len(named.priors)) == ("diag", "viterbi", 4)
    started = launch(own, init="points").window.result()
    assert (started.algorithm, len(started.priors), started.selection) == ("viterbi", 3, None)


def test_the_points_show_during_the_search_and_cancel_leaves_a_quick_start(launch, tmp_path):
    np.save(tmp_path / "large.npy", blobs(50_000, 12, 6))
    user = launch().answer_dialogs_with(tmp_path / "large.npy").click("Open", settle=False)
    wait_until(lambda: user.session.entry.plan and user.window.scatter.picture)
    wait_until(user.window.status.progress.isVisible)
    assert not any(user.action(key).isEnabled() for key in ("step", "export_model"))
    user.window.save(tmp_path / "work.gmmw")
    user.click("Cancel")
    assert user.window.sidebar.method.currentText() == "k-means++"
    assert user.click("Step").window.result().iterations == 1


def test_find_clusters_shows_the_end_of_a_run_and_the_comparison(launch):
    user = launch("old_faithful").click("Find clusters")
    result, found = user.window.result(), gx.fit("old_faithful", "auto")
    assert (result.covariance, result.converged) == (found.covariance, True)
    assert result.log_likelihood == pytest.approx(found.log_likelihood, abs=0.25)
    assert np.ptp(user.window.curve.curves.values) > 20
    listed = texts(user.click("Compare models").window.views.choose_k.table)
    by_bic = gx.fit("old_faithful", "auto", criterion="bic")
    assert (listed["Behind"][0], listed["Parameters"][0]) == ("best", str(by_bic.free_parameters))
    assert "BIC prefers" in user.window.views.choose_k.remarks.text()
    assert set(listed["Model"]) == {model.title for model in COVARIANCE_MODELS.values()} - {
        "Shrunk"
    }


def test_a_poor_ending_and_a_starved_cluster_are_told(launch):
    user = launch().press("End")
    assert "1,121 below the best fit" in user.messages
    assert "starved: it ended with 13 of 20,000 points" in user.messages
    assert not user.click("Find 5 clusters").messages


def test_a_column_of_text_that_has_nothing_to_do_with_the_groups_does_not_give_k(launch, tmp_path):
    frame = pd.DataFrame(apart(600, 2, 5), columns=["a", "b"])
    frame["sex"] = np.random.default_rng(1).choice(["F", "M"], 600)
    frame.to_csv(tmp_path / "people.csv", index=False)
    user = launch(tmp_path / "people.csv")
    assert len(user.click("Show the fit").window.result().priors) == 5
    assert "Found 5 clusters" in user.messages


def test_rows_far_from_every_cluster_are_counted_apart_when_a_model_is_applied(launch, tmp_path):
    rows = apart(400, 2, 2)
    np.save(tmp_path / "new.npy", np.vstack([rows[:100], rows[:300] + 40]))
    user = launch(rows, 2, algorithm="em", init="kmeans").press("End")
    dialog = (
        user.answer_dialogs_with(tmp_path / "new.npy")
        .trigger("apply")
        .window.findChild(AppliedDialog)
    )
    assert sum(map(int, texts(dialog.shares)["Outliers"])) == pytest.approx(300, abs=2)


def test_a_model_is_applied_though_other_data_has_come_on_screen(launch, own):
    user = launch(own, 4, init="kmeans").trigger("old_faithful")
    user.explorer.editor.show_study(0)
    user.settle().answer_dialogs_with(own).attempt("apply")
    user.explorer.editor.show_study(1)
    assert user.settle().window.findChild(AppliedDialog).shares.grid.rows
