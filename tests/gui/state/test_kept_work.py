"""What the autosaves and lessons keep, and what they must not."""

import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QLockFile

from gmm_explorer.api.request import Request
from gmm_explorer.gui.app import open_window
from gmm_explorer.gui.state.preferences import autosave_root, settings_store
from gmm_explorer.workspace.archive import open_workspace
from gmm_explorer.workspace.autosave import Autosave, leftovers
from gmm_explorer.workspace.recipes import recipes
from tests.gui.user import wait_until
from tests.support import ROOT


@pytest.fixture
def own(tmp_path):
    return Path(shutil.copy(ROOT / "data" / "iris.csv", tmp_path / "own.csv"))


def left_behind(workspace, count):
    slots = [Autosave(autosave_root()) for _ in range(count)]
    autosave_root().mkdir(exist_ok=True)
    for slot in slots:
        slot.write(workspace, None, True)
    return [slot.folder for slot in slots]


@pytest.mark.parametrize("on_an_example", [False, True])
def test_examples_never_push_out_real_work(launch, own, on_an_example):
    user = launch("iris" if on_an_example else own, 3, init="points")
    user.explorer.editor.name_cluster(0, "mine")
    user.window.close()
    user = launch("penguins")
    left_behind(user.window.workspace, 12)
    user.press("Right").window.close()
    *examples, oldest = leftovers(autosave_root())
    assert len(examples) == 5
    assert oldest.open().study.entry.naming.names[0] == "mine"


def test_the_oldest_work_goes_unless_its_window_is_open(launch, own):
    user = launch(own, 3, init="points")
    in_use, *closed = left_behind(user.window.workspace, 12)
    lock = QLockFile(f"{in_use}.lock")
    assert lock.tryLock(0)
    user.press("Right").window.close()
    assert [folder.exists() for folder in (in_use, *closed)] == [True, False, False, *[True] * 9]
    lock.unlock()


def test_a_clean_save_and_quit_leaves_no_copy_of_the_data(launch, own, tmp_path):
    user = launch(own, 3, init="points").press("Right")
    wait_until(lambda: leftovers(autosave_root()))
    assert leftovers(autosave_root())[0].open().study.table.path == own
    user.answer_dialogs_with(file := tmp_path / "work.gmmw").press("Ctrl+S").window.close()
    (note,) = autosave_root().glob("*/*")
    assert "sepal" not in note.read_text()
    user = launch(None).click("Bring it back")
    assert (user.explorer.filing.file.path, user.session.snapshot.iteration) == (file, 1)
    file.unlink()
    assert not leftovers(autosave_root())


def test_the_copy_stays_if_the_saved_file_has_gone(launch, own, tmp_path):
    user = launch(own, 3, init="points").press("Right")
    user.window.save(file := tmp_path / "work.gmmw")
    file.unlink()
    user.window.close()
    assert launch(None).click("Bring it back").session.snapshot.iteration == 1


def test_the_tests_have_their_own_settings_and_autosaves(qapp, tmp_path_factory):
    window = open_window(Request("iris"))
    window.explorer.display.choose_theme("dark")
    window.close()
    assert settings_store().value("theme") == "dark"
    for place in (autosave_root(), Path(settings_store().fileName())):
        assert place.is_relative_to(tmp_path_factory.getbasetemp())


def test_only_deleting_takes_a_lesson_out_of_its_file(launch, tmp_path):
    user = launch("iris")
    user.explorer.lesson.add()
    user.window.save(file := tmp_path / "lesson.gmmw")
    user = launch(file)
    assert user.action("leave_lesson").text() == "&Close the lesson"
    assert not user.trigger("leave_lesson").press("Ctrl+S").explorer.lesson.scene
    assert len(open_workspace(file).scenes) == 1
    user.trigger("delete_scenes").press("Ctrl+S")
    assert not open_workspace(file).scenes


def test_a_lesson_built_on_a_bundled_one_is_kept_whole(launch):
    user = launch().trigger("lab")
    user.explorer.lesson.remove(1)
    user.trigger("leave_lesson").explorer.lesson.add()
    assert len(user.trigger("lab").explorer.lesson.scenes) == 2 * len(recipes("lab"))
