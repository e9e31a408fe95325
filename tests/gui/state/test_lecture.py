"""The lecturer's remote, and what the room sees."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtTest import QTest

from gmm_explorer.charts.base.marks import BADGE_RADIUS, Dots
from gmm_explorer.gui.menus.scenes_dialog import ScenesDialog
from gmm_explorer.workspace.recipes import LESSONS, recipes
from tests.gui.user import LEFT


def at(user, title, lesson="chapter"):
    titles = [recipe["title"] for recipe in recipes(lesson)]
    user.scene(lesson, 1 + next(n for n, each in enumerate(titles) if title in each))
    user.explorer.playback.set_speed(60)
    return user


def moments(user, *keys):
    return [user.press(key).explorer.playback.position / 2 for key in keys]


def gap_to_badges(user, place):
    area, dots = user.window.scatter.area(), user.marks(Dots)
    badges = np.vstack([mark.places for mark in dots if mark.radius == BADGE_RADIUS])
    return np.hypot(*(area.to_pixels(badges) - area.to_pixels(place)).T).min()


@pytest.mark.parametrize("name", LESSONS)
def test_a_remote_gives_the_whole_lecture_in_under_80_presses(launch, name):
    user = launch().trigger(name).press("F11")
    user.window.showNormal()
    user.window.resize(1280, 720)
    user.explorer.playback.set_speed(60)
    lesson, bar, presses = user.explorer.lesson, user.window.views.scene_bar, 0
    for number, recipe in enumerate(recipes(name)):
        assert (user.settle().explorer.lesson.index, bar.title.text()) == (number, recipe["title"])
        assert bar.title.isVisible()
        assert bar.note.accessibleName() == " ".join(recipe["question"].split())
        scatter = user.window.scatter
        place = QRect(scatter.mapTo(user.window, QPoint()), scatter.size())
        while not lesson.revealed and presses < 80:
            user.press("PgDown")
            presses += 1
        assert " ".join(recipe["answer"].split()) in bar.note.accessibleName()
        assert not user.explorer.playback.can_advance
        assert QRect(scatter.mapTo(user.window, QPoint()), scatter.size()) == place
        assert user.window.size().toTuple() == (1280, 720)
        user.press("PgDown")
        presses += 1
    assert presses < 80
    assert user.explorer.display.presenting


def test_the_keys_go_from_stop_to_stop_in_both_directions(launch):
    user = at(launch(), "(9.1)")
    assert moments(user, *["PgDown"] * 5) == [0.5, 1, 1.5, 2, 4]
    assert moments(user, *["PgUp"] * 5) == [2, 1.5, 1, 0.5, 0]
    index = at(user, "plateau").explorer.lesson.index
    assert moments(user, "Right", "PgDown", "PgDown", "PgUp", "PgUp") == [1, 10, 23, 10, 0]
    assert user.press("PgUp").explorer.lesson.index == index - 1


def test_a_press_on_the_way_arrives_at_once_and_no_further(launch):
    user = at(launch(), "plateau")
    user.explorer.playback.set_speed(0.5)
    assert user.press("PgDown", "PgDown").session.snapshot.iteration == 10


def test_an_author_chooses_the_stops_and_they_are_saved(launch, tmp_path):
    user = launch("old_faithful", algorithm="em", init="points")
    dialog = user.trigger("add_scene").window.findChild(ScenesDialog)
    QTest.keyClicks(dialog.stops, "3, 1 soon")
    assert "“soon” is no stop" in dialog.refusal.text()
    dialog.accept()
    user.settle().window.save(tmp_path / "lesson.gmmw")
    student = launch(tmp_path / "lesson.gmmw")
    assert moments(student, "PgDown", "PgDown") == [1, 3]


def test_k_is_changed_while_presenting_and_the_remote_goes_on(launch):
    user = at(launch(), "(9.2)").press("F11")
    box = user.window.toolbar.clusters
    QTest.mouseClick(box, LEFT, pos=QPoint(box.width() - 8, 6))
    assert (user.settle().mixture.clusters, box.text()) == (3, "K = 3")
    assert moments(user, "PgDown") == [0.5]
    assert (user.press(",").mixture.clusters, box.text()) == (3, "K = 3")
    assert user.press(".").window.toolbar.clusters.text() == "K = 2"


def test_k_means_stays_at_its_end_beside_em(launch):
    user = at(launch(), "beside EM")
    ended = user.explorer.display.rival.snapshot
    assert ended.stop_reason
    for key in ("PgDown", "PgDown", "PgUp", "Left", "Home"):
        assert user.press(key).explorer.display.rival.snapshot is ended


@pytest.mark.parametrize("way", ["close", "delete", "other data", "other scene", "undo", "file"])
def test_a_lessons_settings_leave_with_it(launch, tmp_path, way):
    user = launch("old_faithful").press("B")
    table, own = user.session.source.table, user.explorer.display.view
    assert user.trigger("chapter").explorer.display.style.equal_scale
    if way == "file":
        user.window.save(tmp_path / "midway.gmmw")
        user = launch(tmp_path / "midway.gmmw")
        table = user.session.source.table
    if way == "other data":
        user.trigger("iris")
    elif way == "other scene":
        user.press(".")
    elif way == "undo":
        user.press("Ctrl+Z")
    else:
        user.press("Right").trigger("delete_scenes" if way == "delete" else "leave_lesson")
        assert user.session.snapshot.attributed
    assert user.session.workspace.study_of(table).view == own


def test_the_three_plots_have_room_under_a_note(launch):
    user = launch()
    window = user.window
    for title, least in (("Start 1", 100), ("Question 2", 70)):
        at(user, title, "lab").press("Right")
        assert min(plot.area().height for plot in (window.curve, window.attribution)) >= least
        assert window.scatter.area().height >= 2 * least
    assert user.trigger("leave_lesson").window.parameters.table.isVisible()


def test_no_badge_hides_the_ringed_point(launch):
    user = at(launch(), "(9.2)")
    point = user.session.dataset.points.values[:, 243]
    for _ in range(8):
        assert gap_to_badges(user.press("Right"), point) > BADGE_RADIUS + 5


def test_the_collapse_is_seen_and_is_not_called_convergence(launch):
    user = at(launch(), "collapses")
    assert user.window.attribution.isVisible()
    assert "Stopped: cluster 3" in user.press("End").status
    assert gap_to_badges(user, user.mixture.means[2]) > BADGE_RADIUS + 5
    plot = user.window.views.collapse
    assert plot.isVisible()
    assert plot.area().bounds[3] > user.session.snapshot.criterion + 400
    user.pick(user.window.views.card("collapse").menu, "Fill the window")
    assert user.settle().window.width() - plot.width() < 60
    assert user.window.views.plots_in_view()["collapse"]
    assert user.click("Reset").window.attribution.isVisible()
