"""A slip of the hand loses nothing, and leaves the keys as they were."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.support import assert_same_model


def test_a_paste_into_the_parameters_sets_one_value(launch):
    user = launch("old_faithful")
    table = user.window.parameters.table
    user.click_cell(table, 0, 3).press("Ctrl+C", "Ctrl+V")
    assert "Paste one number" in user.window.parameters.refusal.text()
    QApplication.clipboard().setText("2.5\n")
    user.press("Ctrl+V")
    assert (user.mixture.means[0, 0], user.session.dataset.points.count) == (2.5, 272)


def test_undo_brings_back_the_runs_that_other_data_replaced(launch):
    user = launch("iris").press("5").click("New start").press("Right")
    entries, mixture = list(user.session.entries), user.mixture
    user.trigger("old_faithful").trigger("penguins").press("Ctrl+Z")
    assert user.session.entries == entries
    assert_same_model(user.mixture, mixture)
    assert user.press("Right").session.snapshot.iteration == 2
    assert user.press("Ctrl+Y").session.dataset.name == "penguins"


def test_undo_brings_back_the_runs_on_a_column_that_was_unticked(launch):
    user = launch("iris").press("5").trigger("tab_data")
    run = user.session.run
    for state in (Qt.CheckState.Unchecked, Qt.CheckState.Checked):
        user.window.data.columns.item(0).setCheckState(state)
        user.settle()
    assert user.session.run is not run
    assert user.press("Ctrl+Z").session.run is run


def test_the_arrows_still_step_when_the_focused_table_is_hidden(launch):
    user = launch("iris").press("Right", "Right")
    user.click_cell(user.window.parameters.table, 0, 3).press("F11")
    assert QApplication.focusWidget() is user.window.scatter
    assert user.press("Left").session.snapshot.iteration == 1


def test_a_scene_s_standardizing_stays_with_its_data(launch):
    user = launch().trigger("bishop-kmeans")
    assert user.session.config.standardize
    assert not user.trigger("penguins").session.config.standardize


def test_a_short_axis_has_two_labels(launch):
    axis = launch().window.curve.y_axis
    for low in range(-5200, -5100, 7):
        assert len(axis.tickValues(low, low + 11, 70)[0][1]) >= 2


def test_data_with_more_columns_opens_while_the_known_classes_show(launch):
    user = launch().trigger("tab_classes").trigger("penguins")
    assert "species" in user.window.classes.summary.text()


def test_the_five_vowels_fit_the_table_on_a_small_screen(launch):
    user = launch()
    user.window.resize(1280, 680)
    assert user.settle().window.parameters.table.verticalScrollBar().maximum() == 0
