"""How much the window shows at first, and that the rest comes when it applies."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import gmm_explorer as gx
from gmm_explorer.engine.model.covariance import COVARIANCE_MODELS
from tests.gui.test_window import controls
from tests.gui.user import LEFT
from tests.support import assert_same_model


def entries(menu):
    return [action for action in menu.actions() if action.isVisible() and not action.isSeparator()]


def titles(choice):
    return [choice.itemText(at).partition(": ")[0] for at in range(choice.count())]


def test_the_first_screen_and_the_menus_stay_small(launch):
    """Every button, field, slider, table, page and menu counts; a passing message does not."""
    window = launch(None).window
    widgets = [each for each in controls(window) if not window.messages.isAncestorOf(each)]
    menus = entries(window.menuBar())
    assert len(widgets) + window.arrangement.bars.pages.count() + len(menus) <= 30
    assert sum(len(entries(action.menu())) for action in menus) <= 55


def test_tools_come_when_they_apply(launch):
    user = launch("old_faithful")

    def shown():
        return {control.accessibleName() for control in controls(user.window)}

    first = shown()
    user.press("+", "A", "Space")
    assert shown() - first >= {"Fit to data", "Lasso", "Speed"}
    user.click("Fit to data").click("Lasso").trigger("iris")
    assert not shown() & {"Fit to data", "Lasso"}
    assert shown() - first >= {"X axis", "Y axis", "Data set"}


def test_two_columns_can_be_swapped(launch):
    user = launch("old_faithful").more_options()
    assert user.click("Swap X and Y").explorer.display.projection.axes == (1, 0)


def test_four_shapes_are_in_plain_words_and_the_rest_under_more(launch):
    user = launch("iris").more_options()
    choice, run = user.window.sidebar.covariance, user.session.run
    plain = ["Any ellipse", "One shared ellipse", "Upright ellipses", "Circles"]
    assert titles(choice) == [*plain, "More…"]
    choice.showPopup()
    QTest.keyClick(choice.view(), Qt.Key.Key_End)
    QTest.keyClick(choice.view(), Qt.Key.Key_Return)
    assert user.settle().session.run is run
    assert (choice.choice, choice.count()) == ("full", len(COVARIANCE_MODELS))
    assert choice.view().isVisible()
    choice.hidePopup()
    assert user.choose(choice, "EVE").session.config.covariance == "EVE"
    assert titles(launch("iris", covariance="VEV").window.sidebar.covariance)[4:] == [
        "VEV",
        "More…",
    ]
    assert launch("iris", columns="petal_length").window.sidebar.covariance.count() == 3


@pytest.mark.parametrize(
    ("options", "ignored", "summary"),
    [
        ({"algorithm": "em", "standardize": True}, set(), "Any ellipse · standardized · seed 0"),
        ({"algorithm": "fixed"}, {"covariance"}, "seed 0"),
        ({"algorithm": "kmeans", "noise": "on", "tol": 0.1}, {"noise", "tolerance"}, "seed 0"),
        ({"algorithm": "viterbi", "init": "labels"}, {"seed", "tolerance"}, "Any ellipse"),
    ],
)
def test_no_control_shows_a_value_that_is_ignored(launch, options, ignored, summary):
    user = launch("iris", **options)
    sidebar, names = user.window.sidebar, ("covariance", "noise", "seed", "tolerance")
    assert sidebar.summary.text() == summary
    user.more_options()
    assert {name for name in names if not getattr(sidebar, name).isVisible()} == ignored


def test_find_clusters_can_keep_k(launch):
    user = launch("old_faithful", 4)
    assert "Find clusters" not in titles(user.window.sidebar.method)
    user.pick(user.window.toolbar.buttons["find"].menu(), "&Find 4 clusters")
    assert (user.mixture.clusters, user.window.sidebar.method.currentText()) == (4, "Find clusters")
    QTest.mouseClick(user.window.toolbar.buttons["find"], LEFT)
    assert user.settle().mixture.clusters == 2


def test_the_clusters_page_shows_the_result(launch):
    user = launch("iris", algorithm="em", init="heuristic").open("profiles")
    assert_same_model(user.window.result(), gx.fit("iris", 3, algorithm="em", init="heuristic"))
    assert "Converged" in user.type_into(user.window.sidebar.clusters, "2").status
    assert user.click("Reset").open("classes").session.snapshot.iteration == 0
    assert user.open("fit").click("Step").open("profiles").session.snapshot.iteration == 1


def test_changing_the_page_is_no_change_to_the_workspace(launch, tmp_path):
    user = launch("old_faithful").click("Find clusters").click("Reset")
    user.window.save(tmp_path / "a.gmmw")
    for tab in ("rows", "profiles", "choose_k", "fit"):
        assert "•" not in user.open(tab).window.windowTitle(), tab
    assert user.session.study.comparison
    assert "•" in user.click("New start").open("profiles").window.windowTitle()
