"""The panels keep the keys working, and fit a small screen."""

from PySide6.QtWidgets import QApplication


def test_a_paste_into_the_parameters_sets_one_value(launch):
    user = launch("old_faithful")
    table = user.window.parameters.table
    user.click_cell(table, 0, 3).press("Ctrl+C", "Ctrl+V")
    assert "Paste one number" in user.window.parameters.refusal.text()
    QApplication.clipboard().setText("2.5\n")
    user.press("Ctrl+V")
    assert (user.mixture.means[0, 0], user.session.dataset.points.count) == (2.5, 272)


def test_the_arrows_still_step_when_the_focused_table_is_hidden(launch):
    user = launch("iris").press("Right", "Right")
    user.click_cell(user.window.parameters.table, 0, 3).press("F11")
    assert QApplication.focusWidget() is user.window.scatter
    assert user.press("Left").session.snapshot.iteration == 1


def test_a_scene_s_standardizing_stays_with_its_data(launch):
    user = launch().scene("chapter", 1)
    assert user.session.config.standardize
    assert not user.trigger("penguins").session.config.standardize


def test_a_short_axis_has_two_labels(launch):
    axis = launch().window.curve.y_axis
    for low in range(-5200, -5100, 7):
        assert len(axis.tickValues(low, low + 11, 70)[0][1]) >= 2


def test_data_with_more_columns_opens_while_the_known_classes_show(launch):
    user = launch().open("classes").trigger("penguins")
    assert "species" in user.window.views.classes.summary.text()


def test_the_five_vowels_fit_the_table_on_a_small_screen(launch):
    user = launch()
    assert user.settle().window.parameters.table.verticalScrollBar().maximum() == 0
