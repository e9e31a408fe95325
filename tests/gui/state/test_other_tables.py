"""No table of the user's enters a file beside another without a question."""

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from gmm_explorer.workspace.archive import open_workspace


@pytest.fixture
def user(launch, tmp_path):
    for name in ("private", "public"):
        np.save(tmp_path / f"{name}.npy", np.random.default_rng(len(name)).normal(size=(30, 2)))
    return launch(tmp_path / "public.npy", 1).answer_dialogs_with(tmp_path / "a.gmmw")


def opening(user, path):
    user.explorer.loader.open_path(path)
    return user.settle()


def save(user, answer="Save all", command="save"):
    """Gives the question, if there was one."""

    def click():
        if box := QApplication.activeModalWidget():
            said.append(box.text())
            next(button for button in box.buttons() if answer in button.text()).click()

    said, timer = [], QTimer(interval=0)
    timer.timeout.connect(click)
    timer.start()
    user.action(command).trigger()
    timer.stop()
    user.settle()
    return "".join(said)


def saved(path):
    return [table.name for table in open_workspace(path).tables]


@pytest.mark.parametrize(
    ("answer", "kept"),
    [("Save all", ["public.npy", "private.npy"]), ("Close those", ["public.npy"])],
)
@pytest.mark.parametrize("first", [True, False])
def test_any_save_asks_once(user, tmp_path, answer, kept, first):
    assert first or not save(user)
    opening(user, tmp_path / "private.npy")
    if first:
        user.choose(user.window.sidebar.studies, "public.npy")
    assert save(user, answer) == "a.gmmw would also hold all the data of private.npy."
    assert saved(tmp_path / "a.gmmw") == kept
    assert not save(user.click("New start"))


def test_cancel_writes_nothing_and_the_next_save_asks_again(user, tmp_path):
    save(user)
    assert save(opening(user, tmp_path / "private.npy"), "Cancel")
    assert saved(tmp_path / "a.gmmw") == ["public.npy"]
    assert save(user)


def test_a_file_s_own_tables_are_asked_about_only_for_another_file(launch, user, tmp_path):
    save(opening(user, tmp_path / "private.npy"))
    user = launch(tmp_path / "a.gmmw")
    assert not save(user.click("New start"))
    assert "public.npy" in save(user.answer_dialogs_with(tmp_path / "b.gmmw"), command="save_as")


def test_a_pasted_table_is_asked_about(user):
    user.explorer.loader.paste("a\tb\n" + "".join(f"{n}\t{n * n % 17}\n" for n in range(30)))
    pasted = user.settle().session.source.table.name
    assert pasted in save(user.choose(user.window.sidebar.studies, "public.npy"))


def test_a_closed_table_in_a_scene_is_asked_about(user, tmp_path):
    opening(user, tmp_path / "private.npy").explorer.lesson.add()
    assert "private.npy" in save(user.trigger("close_data"), "delete 1 scene")
    assert saved(tmp_path / "a.gmmw") == ["public.npy"]


def test_a_table_beside_a_lesson_is_asked_about(launch, user, tmp_path):
    user = launch("iris").answer_dialogs_with(tmp_path / "a.gmmw")
    user.explorer.lesson.add()
    opening(user, tmp_path / "private.npy").choose(user.window.sidebar.studies, "iris")
    assert "private.npy" in save(user.trigger("close_data"), "Close those")
    assert saved(tmp_path / "a.gmmw") == ["iris"]


def test_examples_are_not_asked_about(user):
    assert not save(user.trigger("lab").choose(user.window.sidebar.studies, "public.npy"))
