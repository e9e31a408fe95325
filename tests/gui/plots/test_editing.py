"""Hands on the model, with real drags."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

import gmm_explorer as gx
from gmm_explorer.charts.base.marks import Legend, Text
from tests.gui.user import LEFT
from tests.support import assert_same_model, responsibilities


def geyser(launch, **options):
    return launch("old_faithful", init="kmeans", **{"algorithm": "em"} | options).press("End")


def sigmas(mixture, cluster, place):
    offset = place - mixture.means[cluster]
    return np.sqrt(offset @ np.linalg.solve(mixture.vars[cluster], offset))


def handle_spot(user, cluster, handle):
    scatter = user.window.scatter
    user.hover(user.spot(user.mixture.means[cluster]))
    pixel = scatter.pointer.hit_tester(scatter.area()).handles(cluster)[handle]
    return user.spot(scatter.area().to_data(pixel))


def test_dragging_a_mean_is_live_and_can_be_undone(launch):
    user = geyser(launch)
    before, picture, status = user.window.result(), user.window.scatter.picture.image, user.status
    end = user.spot([3.2, 70])
    user.drag(user.spot(before.means[0]), end, release=False)
    assert user.status != status
    assert not np.array_equal(user.window.scatter.picture.image, picture)
    live = user.session.snapshot.criterion
    QTest.mouseRelease(user.window.scatter.viewport(), LEFT, pos=end)
    after = user.settle().window.result()
    assert (user.spot(after.means[0]) - end).manhattanLength() <= 1
    assert_array_equal(after.vars, before.vars)
    assert after.history == [pytest.approx(live)]
    assert len(user.session.study.runs) == 2
    assert user.press("Ctrl+Z").window.result().history == before.history
    assert_same_model(user.press("Ctrl+Y").window.result(), after)


@pytest.mark.parametrize("handle", range(4))
@pytest.mark.parametrize("stretch", [1, 1e6])
def test_an_ellipse_follows_the_cursor_whatever_the_scales(launch, faithful, stretch, handle):
    user = launch(faithful * [1, stretch], 2, algorithm="em", init="kmeans")
    before, start = user.mixture, handle_spot(user, 1, handle)
    end = start + QPoint(25, -18)
    user.drag(start, end)
    assert sigmas(user.mixture, 1, user.place(end)) == pytest.approx(2, abs=0.06)
    assert min((handle_spot(user, 1, each) - end).manhattanLength() for each in range(4)) <= 2
    assert_array_equal(user.mixture.means, before.means)
    assert_array_equal(user.mixture.vars[0], before.vars[0])


@pytest.mark.parametrize("family", ["tied", "diag", "spherical"])
def test_a_dragged_ellipse_stays_in_its_family(launch, family):
    user = geyser(launch, covariance=family, standardize=True)
    before, start, centre = user.mixture, handle_spot(user, 0, 0), user.spot(user.mixture.means[0])
    end = centre + (start - centre) * 1.5
    user.drag(start, end)
    assert sigmas(user.mixture, 0, user.place(end)) == pytest.approx(2, abs=0.1)
    assert_allclose(user.session.run.problem.conform(user.mixture).vars, user.mixture.vars)
    assert np.array_equal(user.mixture.vars[1], before.vars[1]) == (family != "tied")


def test_dragging_in_a_projection_changes_only_what_is_shown(launch):
    user = launch("iris", algorithm="em", init="labels")
    user.choose(user.window.sidebar.y_axis, "petal_length")
    before = user.mixture
    start = user.spot(before.means[1, [0, 2]])
    user.drag(start, start + QPoint(-40, 30))
    assert (user.mixture.means != before.means).tolist() == [[0] * 4, [1, 0, 1, 0], [0] * 4]

    user.choose(user.window.sidebar.x_axis, "Principal comp. 1")
    before, projection = user.mixture, user.explorer.display.projection
    start = user.spot(projection.places(before.means[2]))
    user.drag(start, start + QPoint(-40, 30))
    shift = user.mixture.means[2] - before.means[2]
    hidden = np.linalg.eigh(user.session.dataset.points.covariance).eigenvectors[:, :2]
    assert np.linalg.norm(shift) > 0.1
    assert_allclose(shift @ hidden, 0, atol=1e-12)


def test_a_mean_is_dragged_along_a_single_column(launch):
    user = geyser(launch, columns="waiting")
    scatter = user.window.scatter
    start = user.spot(
        scatter.area().to_data(scatter.pointer.hit_tester(scatter.area()).centres()[0])
    )
    user.drag(start, QPoint(user.spot([65, 0]).x(), start.y() + 30))
    assert user.mixture.means[0, 0] == pytest.approx(65, abs=0.2)


def test_dragging_the_background_pans_and_fit_brings_the_data_back(launch):
    user = geyser(launch)
    home, start = user.window.scatter.area().bounds, user.spot([2, 90])
    user.drag(start, start + QPoint(80, 0))
    assert user.window.scatter.area().bounds[0] < home[0] - 0.3
    assert len(user.session.study.runs) == 1
    assert user.press("+", "F").window.scatter.area().bounds == pytest.approx(home)


def test_adding_and_removing_clusters(launch):
    user, viewport = (user := geyser(launch)), user.window.scatter.viewport()
    QTest.mouseDClick(viewport, LEFT, pos=user.spot([3, 85]))
    assert_allclose(user.settle().mixture.means[2], [3, 85], rtol=0.01)
    assert user.window.sidebar.clusters.value() == 3
    kept = user.mixture.means[1:]
    user.click_at(user.mixture.means[0]).press("Del")
    assert_array_equal(user.mixture.means, kept)
    spot = user.spot(kept[0])
    QApplication.sendEvent(viewport, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, spot, spot))
    menu = QApplication.activePopupWidget()
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[0]).center())
    assert_array_equal(user.settle().mixture.means, kept[1:])


def test_typing_parameters(launch):
    user = geyser(launch)
    user.edit_cell(0, "Mean waiting", "61,5").edit_cell(1, "Cov eruptions, waiting", "-0.2")
    user.edit_cell(0, "Prior", "0.9")
    result = user.window.result()
    assert result.means[0, 1] == 61.5
    assert result.vars[1, 0, 1] == result.vars[1, 1, 0] == -0.2
    assert_allclose(result.priors, [0.9, 0.1])


@pytest.mark.parametrize(
    ("heading", "text", "reason"),
    [
        ("Var waiting", "-1", "above 0"),
        ("Cov eruptions, waiting", "500", "too large"),
        ("Prior", "1.5", "from 0 to 1"),
        ("Mean waiting", "soon", "not a number"),
        ("Mean waiting", "1,234", "ambiguous"),
    ],
)
def test_an_invalid_value_is_refused_in_place(launch, heading, text, reason):
    user = geyser(launch)
    before = user.mixture
    user.edit_cell(0, heading, text)
    assert reason in user.window.parameters.refusal.text()
    assert user.window.parameters.refusal.isVisible()
    assert isinstance(QApplication.focusWidget(), QLineEdit)
    assert user.mixture is before


def test_continue_with_hands_the_model_on(launch):
    user = launch("iris", algorithm="kmeans").press("End")
    for algorithm in ("viterbi", "em"):
        handed = user.window.result()
        user.trigger(f"continue_{algorithm}").press("End")
        assert_same_model(user.window.result(), gx.fit("iris", init=handed, algorithm=algorithm))


@pytest.mark.parametrize(("remedy", "clusters"), [("Re-seed 3", 3), ("Remove 3", 2)])
def test_a_collapse_is_marked_and_can_be_mended(launch, remedy, clusters):
    user = launch().scene("chapter", 12).trigger("leave_lesson").press("End")
    assert "Cluster 3 is collapsed" in user.messages
    assert "collapsed" in [mark.text for mark in user.marks(Text)]
    result = user.click(remedy).window.result()
    assert (len(result.priors), result.warnings) == (clusters, [])
    assert "is collapsed" not in user.messages


def test_hovering_tells_of_a_point_or_a_place(launch, faithful):
    user = geyser(launch)
    row = int(np.flatnonzero((faithful == [2.9, 63]).all(axis=1))[0])
    told = [text for text, _ in user.hover(user.spot(faithful[row])).marks(Legend)[0].entries]
    assert told[0] == f"Line {row + 2} of the file"
    assert f"Cluster 1: {responsibilities(faithful, user.mixture)[row, 0]:.1%}" in told
    spot = user.spot([2.85, 88])
    told = [text for text, _ in user.hover(spot).marks(Legend)[0].entries]
    shares = responsibilities(np.array([user.place(spot)] * 2), user.mixture)[0]
    x, y = user.place(spot)
    assert told[:2] == [
        f"At ({x:.3f};  {y:.2f})",
        f"Cluster {shares.argmax() + 1}: {shares.max():.1%}",
    ]


def test_a_cluster_chosen_in_one_view_is_highlighted_in_all(launch):
    user = geyser(launch)
    window, table = user.window, user.window.parameters.table
    plain = [plot.grab().toImage() for plot in (window.scatter, window.attribution)]
    user.click_cell(table, 1, 0)
    assert user.explorer.display.style.selected == 1
    assert all(plot.grab().toImage() not in plain for plot in (window.scatter, window.attribution))
    assert user.click_at([0.05, 0.7], window.attribution).window.parameters.table.marked_row == 0
    assert user.click_at(user.mixture.means[1]).window.parameters.table.marked_row == 1
    assert user.press("Esc").window.parameters.table.marked_row is None
