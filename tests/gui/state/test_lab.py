"""The lab as a student does it, and a lesson as a lecturer hands it out."""

import html
import re
import zipfile

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gmm_explorer.gui.menus.lesson_exports import HandInDialog, HandOutDialog
from gmm_explorer.gui.menus.scenes_dialog import ScenesDialog
from gmm_explorer.workspace.archive import open_workspace
from gmm_explorer.workspace.users_runs import users_runs
from tests.gui.user import LEFT, texts


def box(user):
    return user.window.arrangement.reply_bar.box


def answer(user, *lines):
    QTest.mouseClick(box(user).viewport(), LEFT)
    for at, line in enumerate(lines):
        if at:
            QTest.keyClick(box(user), Qt.Key.Key_Return)
        QTest.keyClicks(box(user), line)
    return user.press("Esc")


def confirm(user, dialog, path):
    user.answer_dialogs_with(path)
    QTest.mouseClick(dialog.export, LEFT)
    user.window.activateWindow()
    return user.settle()


def hand_in(user, path):
    dialog = user.click("Hand in").window.findChild(HandInDialog)
    assert not dialog.export.isEnabled()
    QTest.keyClicks(dialog.name, "Ada <i>L</i>")
    confirm(user, dialog, path)
    return path.read_text("utf-8")


def hand_out(user, path, answers=False):
    dialog = user.trigger("hand_out").window.findChild(HandOutDialog)
    dialog.answers.setChecked(answers)
    return confirm(user, dialog, path)


def add_scene(user, title):
    dialog = user.trigger("add_scene").window.findChild(ScenesDialog)
    QTest.keyClicks(dialog.title, title)
    QTest.keyClicks(dialog.question, f"Why {title}?")
    QTest.keyClicks(dialog.answer, "Solution.")
    dialog.accept()
    user.window.activateWindow()
    return user.settle()


def sections(page):
    return dict(re.findall(r"<h2>(.*?)</h2>(.*?)</section>", page, re.S))


def test_a_student_does_the_whole_lab_and_hands_it_in(launch, tmp_path):
    user, ends = launch().trigger("lab"), []
    for scene in range(1, 11):
        if scene <= 5:
            ends.append(user.press("Right", "End").mixture)
        answer(user, f"No. {scene}: <script>b, n & r</script>", "  =1+1 {{ 2 }}")
        assert user.explorer.lesson.index == scene - 1  # the typed keys were no shortcuts
        user.press(".")
    page = hand_in(user, tmp_path / "in.html")
    assert "<h1>Hand-in of Ada &lt;i&gt;L&lt;/i&gt;</h1>" in page
    assert "10 of 10 questions answered · 5 runs" in page
    assert "<script" not in page
    parts = list(sections(page).values())
    for at, scene in enumerate(user.explorer.lesson.scenes):
        text = html.unescape(parts[at])
        assert scene.question in text
        assert scene.answer not in text
        assert f"No. {at + 1}: <script>b, n & r</script>\n  =1+1 {{{{ 2 }}}}" in text
        assert text.count("<img") == (at < 5)
    for part, end in zip(parts, ends, strict=False):
        assert all(f">{prior:.4f}<" in part for prior in end.priors)
        compared = part.partition("beside the supervised model")[2]
        assert all(f">{name}" in compared for name in ("Var F1", "Var F2", "Cov F1", "supervised"))


def test_runs_that_a_scene_brings_are_not_the_students(launch, tmp_path):
    user = launch().scene("lab", 6).scene("lab", 10)
    assert not users_runs(user.session.workspace)
    user.scene("lab", 2).press("Right", "Right").scene("lab", 1).press("End")
    user.scene("lab", 6).scene("lab", 5).press("N", "Right").scene("lab", 8)
    user.window.save(tmp_path / "mine.gmmw")
    page = hand_in(launch(tmp_path / "mine.gmmw"), tmp_path / "in.html")
    assert "0 of 10 questions answered · 3 runs" in page
    parts = list(sections(page).values())
    assert [at for at, part in enumerate(parts, 1) if "<img" in part] == [1, 2, 5]
    assert "Not converged after 2 iterations" in parts[1]
    assert parts[-1].count("<tr>") == 1 + 3


def test_a_batch_of_starts_is_listed_without_figures(launch, tmp_path):
    user = launch().scene("lab", 6).click("Try 20 starts")
    parts = sections(hand_in(user, tmp_path / "in.html"))
    assert parts["All my runs"].count("Heuristic, seed") == 20
    assert not any("<img" in part for part in parts.values())


def test_an_answer_is_never_lost(launch, tmp_path):
    user = answer(launch().scene("lab", 1), "first")
    assert user.session.workspace.is_work
    assert not user.session.workspace.only_examples
    assert box(user.press(".")).toPlainText() == ""
    answer(user, "second").press("Ctrl+Z")
    assert box(user).toPlainText() == "first"
    assert box(user.press(".")).toPlainText() == "second"
    assert not box(user.trigger("chapter")).isVisible()
    user.trigger("delete_scenes").window.save(tmp_path / "work.gmmw")
    user = launch(tmp_path / "work.gmmw")
    confirm_page = user.trigger("hand_in").window.findChild(HandInDialog)
    QTest.keyClicks(confirm_page.name, "Ada")
    confirm(user, confirm_page, tmp_path / "in.html")
    assert "<blockquote>second</blockquote>" in (tmp_path / "in.html").read_text("utf-8")
    assert box(user.scene("lab", 2)).toPlainText() == "second"


def test_five_runs_need_no_scrolling(launch):
    user = launch().scene("lab", 6)
    table = user.window.views.runs.table
    for _ in range(2):
        assert len(texts(table)["Run"]) >= 5
        assert not table.horizontalScrollBar().maximum()
        assert table.viewport().height() >= 5 * table.rowHeight(0)
        user.session.change(algorithm="em", covariance="tied", standardize=True)
        user.settle().press("End")


@pytest.fixture
def lecturer(launch, tmp_path):
    """With secrets in unused columns, in a row that is not fitted, and in another file."""
    points = np.random.default_rng(0).normal(size=(80, 2)) + 5 * (np.arange(80) % 2)[:, None]
    rows = [
        f"{x:.3f},{y:.3f},SECRET-{at},SECRET-{'ab'[at % 2]},{987654.25 + at * at}"
        for at, (x, y) in enumerate(points)
    ]
    folder = tmp_path / "SECRET-folder"
    folder.mkdir()
    lines = ["x,y,SECRET-who,class,SECRET-pay", *rows, "SECRET-cell,SECRET-too,SECRET,SECRET-a,1"]
    (folder / "heights.csv").write_text("\n".join(lines))
    (folder / "SECRET-marks.csv").write_text("\n".join(lines[:40]))
    user = launch(folder / "heights.csv", 2, columns=["x", "y"], init="heuristic")
    assert user.session.dataset.classes
    add_scene(user.press("End", "N", "Right"), "one")
    add_scene(user.press("N", "End"), "two")
    answer(user, "SECRET-reply")
    user.answer_dialogs_with(folder / "SECRET-marks.csv").press("Ctrl+O")
    assert len(user.session.workspace.studies) == 2
    return user


@pytest.mark.parametrize("answers", [False, True])
def test_a_hand_out_holds_its_scenes_and_their_data_only(lecturer, launch, tmp_path, answers):
    before = lecturer.session.workspace
    hand_out(lecturer, path := tmp_path / "out.gmmw", answers)
    assert lecturer.session.workspace == before
    with zipfile.ZipFile(path) as archive:
        content = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    for secret in (b"SECRET", tmp_path.name.encode(), np.float64(987654.25).tobytes()):
        assert secret not in content
    assert (b"Solution." in content) == answers
    given = open_workspace(path)
    assert [(t.name, t.names, t.row_count) for t in given.tables] == [
        ("heights.csv", ("x", "y"), 80)
    ]
    assert [len(study.runs) for study in given.all_studies] == [1, 1, 1]
    assert not users_runs(given)
    student = launch(path)
    assert student.explorer.lesson.index == 0
    for scene in before.scenes:
        assert np.array_equal(student.mixture.means, scene.study.entry.snapshot.mixture.means)
        answer(student.press("End"), "mine").press(".")
    assert "2 of 2 questions answered · 1 run<" in hand_in(student, tmp_path / "in.html")


def test_a_hand_out_keeps_the_classes_that_a_scene_shows(lecturer, tmp_path):
    lecturer.explorer.lesson.go_to(1)
    hand_out(add_scene(lecturer.settle().open("classes"), "three"), tmp_path / "out.gmmw")
    assert open_workspace(tmp_path / "out.gmmw").study.table.names == ("x", "y", "class")


@pytest.mark.parametrize("tab", ["runs", "choose_k", "side", "other"])
def test_a_scene_takes_only_what_its_tab_shows(lecturer, tmp_path, tab):
    lecturer.explorer.lesson.go_to(1)
    lecturer.settle().session.find_clusters()
    runs = len(lecturer.settle().session.study.runs)
    hand_out(add_scene(lecturer.open(tab), "three"), tmp_path / "out.gmmw")
    study = open_workspace(tmp_path / "out.gmmw").scenes[2].study
    assert len(study.runs) == {"runs": runs, "side": 2}.get(tab, 1)
    assert bool(study.comparisons) == (tab == "choose_k")
    assert "SECRET-who" not in study.table.names
    assert ("class" in study.table.names) == (tab == "other")


def test_a_sample_does_not_name_the_file_that_it_is_of(lecturer, tmp_path):
    lecturer.trigger("delete_scenes").explorer.painter.draw_sample(200)
    assert "SECRET" in lecturer.settle().session.source.table.name
    hand_out(add_scene(lecturer, "drawn"), tmp_path / "out.gmmw")
    assert b"SECRET-marks" not in (tmp_path / "out.gmmw").read_bytes()


@pytest.mark.parametrize("kind", ["answers", "picture"])
def test_other_kinds_of_data_are_handed_out_with_the_same_fit(launch, tmp_path, kind):
    rng = np.random.default_rng(0)
    if kind == "picture":
        pixels = rng.integers(256, size=(12, 10, 3), dtype=np.uint8)
        Image.fromarray(pixels).save(path := tmp_path / "photo.png")
        user = launch(path, 2, init="kmeans++")
    else:
        words = rng.choice(["red", "green", "blue"], 90)
        sizes = rng.choice(["", "<0.5", *map(str, rng.uniform(1, 9, 40))], 90)
        rows = [f"{w},{s},{1 + at % 3}" for at, (w, s) in enumerate(zip(words, sizes, strict=True))]
        (path := tmp_path / "poll.csv").write_text("\n".join(["hue,size,n", "SECRET,2,0", *rows]))
        user = launch(path, 2, init="kmeans++", columns=["hue", "size"], weights_column="n")
    hand_out(add_scene(user.press("Right"), "one"), tmp_path / "out.gmmw")
    assert b"SECRET" not in (tmp_path / "out.gmmw").read_bytes()
    reached = user.press("Right").session.snapshot
    student = launch(tmp_path / "out.gmmw").press("Right")
    assert student.session.snapshot.criterion == reached.criterion
    assert bool(student.session.dataset.pixels) == (kind == "picture")


def test_a_hand_out_never_replaces_the_lecturers_workspace(lecturer, tmp_path):
    lecturer.window.save(path := tmp_path / "own.gmmw")
    assert "your own workspace" in hand_out(lecturer, path).messages
    assert len(open_workspace(path).studies) == 2


@pytest.mark.parametrize("lesson", ["lab", "chapter"])
def test_a_bundled_lesson_can_be_handed_out(launch, tmp_path, lesson):
    user = hand_out(launch().trigger(lesson), tmp_path / "out.gmmw")
    given = open_workspace(tmp_path / "out.gmmw")
    assert (given.scene, len(given.studies)) == (0, 1)
    for new, old in zip(given.scenes, user.explorer.lesson.scenes, strict=True):
        assert (new.question, new.answer, new.stops) == (old.question, "", old.stops)
        assert np.array_equal(new.study.entry.run.start.means, old.study.entry.run.start.means)
