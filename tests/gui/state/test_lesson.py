from PySide6.QtCore import QUrl
from PySide6.QtTest import QTest

from gmm_explorer.gui.menus.manual import Manual
from gmm_explorer.gui.menus.scenes_dialog import ScenesDialog
from gmm_explorer.workspace.recipes import recipes
from tests.support import assert_same_model


def note(user):
    return user.window.views.scene_bar.note.accessibleName()


def test_the_first_screen_offers_the_lab_and_an_answer_waits_for_the_end(launch):
    user = launch(None)
    assert user.press("Right").window.result().iterations == 1
    first = user.click("Start the lab").explorer.lesson.scene
    assert (note(user), user.window.result().iterations) == (first.question, 0)
    assert note(user.press("Right")) == first.question
    assert first.answer in note(user.press("End"))
    second = user.press(".").explorer.lesson.scene
    assert note(user) == second.question
    assert second.answer in note(user.press("R"))
    assert len(user.window.curve.curves.others) >= 1  # the first start stays to compare with
    assert user.press(",").session.run.iteration == 0  # and its scene gives nothing away


def test_the_algorithm_pages_and_plots_have_keys_in_full_screen(launch):
    user = launch("old_faithful").press("F11", "G")
    assert user.window.toolbar.algorithm.choice == user.session.run.algorithm.key == "em"
    assert user.press("Ctrl+2").window.views.profiles.isVisible()
    assert user.press("]", "W", "W").explorer.display.filled == "profile_plot"


def test_a_teacher_makes_a_lesson_and_hands_it_out(launch, tmp_path):
    user, models = launch("old_faithful"), []
    for keys, title in ((["Right", "B"], "<b>one"), (["N", "End", "Ctrl+3"], "two")):
        models.append(user.press(*keys).mixture)
        dialog = user.trigger("add_scene").window.findChild(ScenesDialog)
        for field, text in (
            (dialog.title, title),
            (dialog.question, f"Why {title}?"),
            (dialog.answer, "So."),
        ):
            QTest.keyClicks(field, text)
        if title == "two":
            dialog.up.click()
        dialog.accept()
        user.window.activateWindow()
        user.settle()
    user.window.save(tmp_path / "lesson.gmmw")
    student = launch(tmp_path / "lesson.gmmw")
    assert [scene.title for scene in student.explorer.lesson.scenes] == ["two", "<b>one"]
    assert (note(student), student.explorer.display.tab) == ("Why two?", "runs")
    assert_same_model(student.mixture, models[1])
    assert_same_model(student.press(".").mixture, models[0])
    assert (student.session.run.iteration, student.explorer.display.style.boundaries) == (1, True)
    assert len(student.session.workspace.studies) == 1
    assert note(student.press("Ctrl+Z")) == "Why two?"
    assert len(student.trigger("lab").explorer.lesson.scenes) == len(recipes("lab")) + 2


def test_the_manual_opens_inside_and_follows_its_links(launch):
    manual = launch().press("F1").window.findChild(Manual)
    assert manual.page.toPlainText().startswith("Using the window")
    manual.page.anchorClicked.emit(QUrl("real-data.md#noise"))
    assert manual.page.textCursor().block().text() == "Noise"
    QTest.keyClicks(manual.search, "Viterbi log-likelihood\r")
    assert manual.page.textCursor().selectedText().lower() == "viterbi log-likelihood"


def test_a_scene_comes_back_as_it_was_and_leaves_with_its_data(launch):
    user = launch().scene("chapter", 4)

    def shown():
        return [entry.snapshot.iteration for entry in user.explorer.playback.entries]

    before = shown()
    user.press("Right", "Right").press(".").press(",")
    assert shown() == before
    user.action("find").trigger()
    user.explorer.lesson.go_to(3)
    assert (user.settle().session.run.config.init, shown()) == ("kmeans", before)
    assert not user.choose(user.window.sidebar.studies, "old_faithful").explorer.lesson.scene


def test_an_answer_is_not_given_away_or_given_for_another_run(launch):
    user = launch().scene("lab", 1).press("N").press("End")
    assert not user.explorer.lesson.revealed
    assert not user.scene("lab", 8).messages
    for _ in range(2):
        user.scene("lab", 2).press("End")
    starts = [
        (e.config.start_title, e.config.seed) for e in user.scene("lab", 6).session.study.runs
    ]
    assert len(set(starts)) == len(starts) == 6
    assert user.press("PgUp").explorer.lesson.index == 4


def test_in_half_steps_a_click_on_a_point_beside_an_ellipse_takes_the_point(launch):
    user = launch().scene("chapter", 9)
    scatter, places = user.window.scatter, user.session.dataset.points.values.T
    tester = scatter.pointer.hit_tester(scatter.area())
    beside = (p for p in places if tester.outline_at(scatter.area().to_pixels(p)) is not None)
    assert user.click_at(next(beside)).window.views.formulas.numbers
