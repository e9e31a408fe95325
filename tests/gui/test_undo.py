"""One history for everything, in which nothing is lost."""

from PySide6.QtGui import QUndoStack
from PySide6.QtWidgets import QApplication

from gmm_explorer.gui.undo import Exchange
from gmm_explorer.workspace.workspace import Workspace
from tests.gui.user import texts
from tests.support import assert_same_model


def compared(user):
    panel = user.open("choose_k").window.views.choose_k
    user.type_into(panel.highest, "2").click("Compare")
    return texts(panel.table)


def test_an_edit_can_be_undone_after_an_undone_open(launch):
    user = launch("iris").press("5")
    before = user.mixture
    edited = user.press("Ins").mixture
    assert_same_model(user.trigger("penguins").press("Ctrl+Z").mixture, edited)
    assert_same_model(user.press("Ctrl+Z").mixture, before)
    assert user.press("Ctrl+Y", "Ctrl+Y").session.dataset.name == "penguins"


def test_a_change_of_options_is_a_step_of_its_own(launch):
    user = launch("iris", 3).press("Ins")
    user.type_into(user.window.sidebar.clusters, "6")
    assert [user.press("Ctrl+Z").mixture.clusters for _ in range(2)] == [4, 3]


def test_redo_brings_back_the_steps_that_followed(launch):
    user = launch("iris").press("Right", "N", "Right", "Right", "B", "Ctrl+Z")
    assert (user.session.snapshot.iteration, user.explorer.display.style.boundaries) == (1, True)
    assert user.press("Ctrl+Y").session.snapshot.iteration == 2


def test_a_comparison_outlasts_an_undone_open(launch):
    user = launch("old_faithful")
    listed = compared(user)
    assert len(listed["K"]) > 2
    assert not texts(user.trigger("iris").window.views.choose_k.table)["K"]
    assert texts(user.press("Ctrl+Z").window.views.choose_k.table) == listed


def test_a_comparison_shows_only_beside_the_scale_it_was_made_on(launch):
    user = launch("old_faithful")
    listed = compared(user)
    assert not texts(user.more_options().click("Standardize columns").window.views.choose_k.table)[
        "K"
    ]
    assert (
        texts(user.more_options().click("Standardize columns").window.views.choose_k.table)
        == listed
    )


def test_twenty_starts_are_undone_together(launch):
    user = launch("old_faithful", algorithm="kmeans").press("Ctrl+T")
    assert len(user.session.study.runs) == 21
    assert len(user.press("Ctrl+Z").session.study.runs) == 1


def test_every_data_set_keeps_its_runs(launch):
    user = launch("iris").press("5", "N", "Right")
    mixture = user.mixture
    for key in ("old_faithful", "penguins", "allvow"):
        user.trigger(key).press("Right")
    user.choose(user.window.sidebar.studies, "iris")
    assert len(user.session.study.runs) == 2
    assert_same_model(user.mixture, mixture)
    assert user.trigger("close_data").window.sidebar.studies.count() == 3
    assert_same_model(user.press("Ctrl+Z").mixture, mixture)


def test_other_columns_put_no_run_away(launch):
    user = launch("iris").press("5").open("data")
    first = user.session.entry
    for _ in range(2):
        user.click_cell(user.window.views.columns.table, 0, 0).trigger("step")
    assert [len(e.source.dataset.columns) for e in user.session.study.runs] == [4, 3, 4]
    assert user.explorer.display.shown.others == (first.run,)


def test_a_run_is_renamed_and_deleted(launch):
    user = launch("iris").press("Right", "N", "Right", "N", "Right").open("runs")
    table = user.window.views.runs.table
    user.click_cell(table, 1, 0).click("Rename")
    user.type_into(QApplication.focusWidget(), "<b>mine")
    assert texts(table)["Name"] == ["Run 1", "<b>mine", "Run 3"]
    table.setFocus()
    assert texts(user.press("Del").window.views.runs.table)["Run"] == ["1", "3"]
    assert texts(user.press("Ctrl+Z").window.views.runs.table)["Name"] == [
        "Run 1",
        "<b>mine",
        "Run 3",
    ]


def test_undo_while_data_is_opening_only_stops_that(launch):
    user = launch("iris", 3).press("Ins")
    user.action("penguins").trigger()
    user.trigger("undo")
    assert (user.session.dataset.name, user.mixture.clusters) == ("iris", 4)


def test_a_fault_within_a_command_is_reported_and_does_not_end_the_process(qtbot):
    stack, blank = QUndoStack(), Workspace(())
    with qtbot.captureExceptions() as faults:
        stack.push(Exchange("a fault", blank, lambda: blank, lambda shown: shown.study))
        stack.undo()
    assert [kind for kind, *_ in faults] == [IndexError, IndexError]
