"""Saving the workspace, the autosave, and closing the window."""

import gc
import os
import shutil
import signal
import subprocess
import sys
import time
import weakref
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

import gmm_explorer as gx
from gmm_explorer.gui.state import exporter
from gmm_explorer.gui.state.preferences import autosave_root
from gmm_explorer.workspace.archive import open_workspace
from gmm_explorer.workspace.autosave import Autosave
from tests.gui.user import LEFT, wait_until
from tests.support import ROOT, assert_same_model, content

BUTTONS = QMessageBox.StandardButton


def answering(monkeypatch, answer):
    asked = []
    monkeypatch.setattr(QMessageBox, "question", lambda *words: asked.append(words[2]) or answer)
    return asked


def autosaved():
    return sorted(autosave_root().glob("*/*"))


def test_a_workspace_opens_elsewhere_exactly_as_it_was_left(launch, tmp_path):
    data, file = shutil.copy(ROOT / "data" / "penguins.csv", tmp_path), tmp_path / "work.gmmw"
    user = launch().trigger("mouse").press("End").answer_dialogs_with(data).click("Open")
    user.press("Ctrl+T", "Esc", "H", "Right", "Right", "Right", "B", "C", "+").open("runs")
    user.drag(QPoint(90, 20), QPoint(120, 40)).answer_dialogs_with(file).press("Ctrl+S")
    saved, area = content(user.window.workspace), user.window.scatter.area().bounds
    status, expected = user.status, user.press("End").window.result()
    user.window.close()
    Path(data).unlink()
    user = launch(file)
    assert content(user.window.workspace) == saved
    assert (user.status, user.window.scatter.area().bounds) == (status, area)
    assert user.window.views.runs.isVisible()
    assert user.window.windowTitle() == "penguins.csv – work.gmmw – GMM Explorer"
    assert user.press("End").window.result().history == expected.history


def test_a_workspace_opens_by_a_drop_and_the_recent_files(launch, tmp_path):
    user = launch("iris").press("5")
    user.window.save(file := tmp_path / "work.gmmw")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(file)])
    user = launch()
    keys = Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, LEFT, keys))
    assert user.settle().window.result().iterations == 5
    user = launch()
    recent = next(m for m in user.window.findChildren(QMenu) if "recent" in m.title())
    recent.aboutToShow.emit()
    recent.actions()[0].trigger()
    assert user.settle().window.result().iterations == 5


def test_a_damaged_workspace_changes_nothing(launch, tmp_path):
    (file := tmp_path / "work.gmmw").write_bytes(b"PK nonsense")
    user = launch("iris").press("5")
    before = user.window.workspace
    assert "damaged" in user.answer_dialogs_with(file).click("Open").messages
    assert user.window.workspace is before


@pytest.mark.parametrize(
    ("answer", "closes", "kept"),
    [(BUTTONS.Save, True, 2), (BUTTONS.Discard, True, 1), (BUTTONS.Cancel, False, 1)],
)
def test_changes_to_a_named_workspace_are_asked_about(
    launch, tmp_path, monkeypatch, answer, closes, kept
):
    asked, file = answering(monkeypatch, answer), tmp_path / "work.gmmw"
    user = launch("iris", standalone=True).press("Right").answer_dialogs_with(file)
    assert user.press("Ctrl+S").press("Right").window.close() == closes
    assert len(asked) == 1
    assert open_workspace(file).study.entry.snapshot.iteration == kept


def test_a_script_is_never_asked(launch, tmp_path, monkeypatch):
    asked, user = answering(monkeypatch, BUTTONS.Cancel), launch("iris")
    user.window.save(tmp_path / "work.gmmw")
    assert user.press("Right").window.close()
    assert not asked
    assert launch(None).click("Bring it back").window.result().iterations == 1


def test_a_file_that_changed_on_disk_is_not_replaced_silently(launch, tmp_path):
    first, second = launch("iris"), launch("penguins")
    first.window.save(file := tmp_path / "work.gmmw")
    second.window.save(file)
    os.utime(file, (1, 1))
    first.answer_dialogs_with(tmp_path / "other.gmmw").trigger("save")
    assert open_workspace(file).study.table.name == "penguins"
    assert open_workspace(tmp_path / "other.gmmw").study.table.name == "iris"


def test_the_last_work_comes_back_whatever_other_windows_did(launch):
    user = launch("iris").press("5")
    saved = content(user.window.workspace)
    wait_until(lambda: any(path.name == "workspace.json" for path in autosaved()))
    assert "was kept" not in launch(None).messages  # its window is still open
    assert {path.stat().st_mode & 0o077 for path in [*autosaved(), autosaved()[0].parent]} == {0}
    user.window.close()
    launch("penguins").window.close()
    launch(None).window.close()
    assert content(launch(None).click("Bring it back").window.workspace) == saved


def test_opening_a_workspace_keeps_the_work_before(launch, tmp_path):
    launch("penguins").window.save(file := tmp_path / "work.gmmw")
    user = launch("iris").press("5").answer_dialogs_with(file).click("Open")
    assert user.session.dataset.name == "penguins"
    assert user.click("Bring it back").window.result().iterations == 5


KILLED = """
import sys, time
import gmm_explorer as gx
from PySide6.QtWidgets import QApplication
window = gx.explore(sys.argv[1], 3, algorithm="em", init="points", block=False)
window.explorer.playback.step(4)
while True:
    QApplication.processEvents()
    time.sleep(0.01)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_work_outlasts_a_kill(launch):
    data = ROOT / "data" / "penguins.csv"
    with subprocess.Popen([sys.executable, "-c", KILLED, data]) as app:
        try:
            wait_until(lambda: any(path.name == "workspace.json" for path in autosaved()))
        finally:
            app.send_signal(signal.SIGKILL)
    user = launch(None).click("Bring it back").press("End")
    assert_same_model(user.window.result(), gx.fit(data, 3, init="points"))


LEFT_OPEN = """
import gmm_explorer as gx
from PySide6.QtWidgets import QApplication
window = gx.explore("iris", 3, init="points", block=False)
window.activateWindow()
window.explorer.editor.remove_cluster(0)
while not (window.isActiveWindow() and window.explorer.session.undo_stack.canUndo()):
    QApplication.processEvents()
"""


def test_python_may_end_while_its_window_is_in_front():
    ended = subprocess.run([sys.executable, "-c", LEFT_OPEN], capture_output=True, timeout=120)
    assert ended.returncode == 0
    assert b"Traceback" not in ended.stderr


@pytest.mark.parametrize("standalone", [True, False])
def test_an_export_that_fails_while_closing_is_reported(
    launch, tmp_path, monkeypatch, caplog, standalone
):
    def full(*_):
        time.sleep(0.05)
        raise gx.InputError("No space left on device.")

    monkeypatch.setattr(exporter, "write_model", full)
    user = launch("iris", standalone=standalone).answer_dialogs_with(tmp_path / "model.json")
    user.press("Right").action("export_model").trigger()
    assert user.window.close() != standalone
    assert "No space left" in caplog.text
    assert not standalone or "No space left" in user.settle().messages


def test_no_export_replaces_a_file_that_was_opened_earlier(launch, tmp_path):
    data = shutil.copy(ROOT / "data" / "iris.csv", tmp_path)
    user = launch(data).trigger("penguins")
    user.choose(user.window.sidebar.studies, "iris.csv").trigger("close_data")
    assert "input data file" in user.answer_dialogs_with(data).trigger("export_history").messages
    assert (tmp_path / "iris.csv").read_bytes() == (ROOT / "data" / "iris.csv").read_bytes()


@pytest.mark.parametrize("by_key", [False, True])
def test_a_closed_window_is_freed_and_leaves_the_host_alone(qapp, iris, by_key):
    palette = QApplication.palette()
    window = gx.explore(iris, 3, init="points", block=False)
    window.explorer.display.choose_theme("dark")
    window.explorer.playback.step()
    QApplication.processEvents()
    held = [weakref.ref(window), weakref.ref(window.explorer.session.dataset.points)]
    gc.disable()  # nothing may be left for a collection on another thread
    try:
        if by_key:
            next(a for a in window.actions() if a.objectName() == "quit").trigger()
            wait_until(lambda window=window: not hasattr(window, "explorer"))
        else:
            window.close()
        assert window.result().iterations == 1
        del window
        assert [reference() for reference in held] == [None, None]
    finally:
        gc.enable()
    assert QApplication.palette() == palette
    assert not QApplication.allWidgets()


def test_chosen_options_are_work_before_any_step(launch):
    user = launch("iris")
    user.type_into(user.window.sidebar.clusters, "5").window.close()
    assert launch(None).click("Bring it back").mixture.clusters == 5


def test_work_that_was_saved_at_once_is_still_the_last_work(launch, tmp_path):
    launch("penguins").press("Right").window.close()
    window = launch("iris").press("Right").window
    window.save(tmp_path / "work.gmmw")
    window.close()
    assert "work.gmmw" in launch(None).messages


def full_disk(*_):
    raise OSError(28, "No space left on device")


def test_an_autosave_that_failed_is_tried_again_on_closing(launch, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Autosave, "write", full_disk)
        user = launch("iris").press("5")
        wait_until(lambda: "Autosave failed" in user.messages)
    user.window.close()
    assert launch(None).click("Bring it back").window.result().iterations == 5


def test_work_that_cannot_be_autosaved_is_asked_about(launch, tmp_path, monkeypatch):
    monkeypatch.setattr(Autosave, "write", full_disk)
    asked, file = answering(monkeypatch, BUTTONS.Save), tmp_path / "work.gmmw"
    assert launch("iris", standalone=True).press("5").answer_dialogs_with(file).window.close()
    assert "Autosave failed" in asked[0]
    assert open_workspace(file).study.entry.snapshot.iteration == 5


def test_a_save_is_not_disturbed_by_the_next(launch, tmp_path):
    user = launch("iris")
    for key, name in (("save", "first"), ("save", "unasked"), ("save_as", "second")):
        user.answer_dialogs_with(tmp_path / f"{name}.gmmw").action(key).trigger()
    user.settle()
    assert sorted(path.stem for path in tmp_path.glob("*.gmmw")) == ["first", "second"]
