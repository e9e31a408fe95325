"""What is said and drawn follows from the run on screen."""

import time

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint

import gmm_explorer as gx
from gmm_explorer.charts.base.marks import Line
from gmm_explorer.charts.text.wording import status
from gmm_explorer.core.progress import checkpoint
from gmm_explorer.engine.run.config import FitConfig
from gmm_explorer.engine.select.plan import Plan
from tests.support import log_joint


def test_raising_the_limit_goes_on_from_where_the_run_stopped(launch):
    user = launch(max_iter=3).press("End")
    assert "iteration limit" in user.status
    user.more_options().type_into(user.window.sidebar.limit, "5")
    assert (user.session.snapshot.iteration, "limit" in user.status) == (3, False)
    expected = gx.fit("allvow", algorithm="viterbi", init="heuristic", max_iter=5)
    assert user.press("End").window.result().history == expected.history
    assert len(user.session.study.runs) == 1


@pytest.mark.parametrize("seed", [20240101, 2**31 - 1, 10**23])
def test_every_new_start_differs(launch, seed):
    user = launch("iris", seed=seed)
    starts = {user.press("Right").click("New start").mixture.means.tobytes() for _ in range(3)}
    starts |= {user.click("New start").mixture.means.tobytes() for _ in range(3)}
    assert len(starts) == 6


def test_a_collapse_keeps_its_warning(launch):
    user = launch().scene("chapter", 12).trigger("leave_lesson").press("End")
    collapsed = user.window.result()
    assert "Cluster 3 is collapsed" in user.trigger("continue_viterbi").messages
    assert "Cluster 2 is collapsed" in user.press("C", "Del").messages
    assert "Cluster 2 is collapsed" in user.press("Ins").window.result().warnings[0]
    assert gx.fit("old_faithful", init=collapsed, max_iter=0).warnings == collapsed.warnings


def test_a_scene_s_dashed_ellipses_outlast_tabs_and_presenting(launch):
    user = launch().open("classes").scene("lab", 4)
    for key in ("present", "present", "page_fit", "present"):
        assert sum(line.dashed for line in user.trigger(key).marks(Line)) == 5


def test_exports_at_a_half_step_are_what_is_on_screen(launch, tmp_path, faithful):
    user = launch("old_faithful").press("H")
    start = user.mixture
    user.press("Right").answer_dialogs_with(tmp_path / "rows.csv").trigger("export_assignments")
    before, after = (log_joint(faithful, m).argmax(axis=1) + 1 for m in (start, user.mixture))
    assert pd.read_csv(tmp_path / "rows.csv").cluster.tolist() == before.tolist() != after.tolist()
    assert status(user.session.entry.outcome().snapshot(), True) == user.status


@pytest.mark.parametrize("columns", ["waiting", "eruptions,waiting"])
@pytest.mark.parametrize(
    ("heading", "text"),
    [("Var waiting", text) for text in ("1e308", "1e209", "1e100", "1e-249", "1e-320")]
    + [("Mean waiting", "1e100"), ("Mean waiting", "-1e308"), ("Prior", "1e-320")],
)
def test_no_typed_value_harms_the_painter(launch, columns, heading, text):
    user = launch("old_faithful", algorithm="em", covariance="diag", columns=columns)
    user.press("B", "D", "C").edit_cell(0, heading, text).press("Esc")
    user.window.scatter.setFocus()
    user.hover(QPoint(200, 100)).press("Right")
    assert np.isfinite(user.window.result().vars).all()
    assert user.marks(Line)


def test_undo_takes_back_only_the_start_that_is_being_made(launch):
    def endless():
        while True:
            checkpoint()
            time.sleep(0.001)

    user = launch("iris").press("Right").click("New start")
    before = user.window.workspace
    user.session.build("the search", Plan(FitConfig(4, init="best")), endless)
    assert user.session.building
    assert user.press("Ctrl+Z").window.workspace == before
    assert user.press("Ctrl+Z").session.snapshot.iteration == 1
