"""Themes, small screens, the keyboard, errors, and use from Python."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QHeaderView,
    QLabel,
    QMainWindow,
    QMessageBox,
    QSlider,
    QSplitter,
)

import gmm_explorer as gx
from gmm_explorer.charts.base.themes import DARK, LIGHT
from gmm_explorer.core.errors import InputError
from gmm_explorer.engine.fit.problem import Problem
from gmm_explorer.gui.menus.figure_dialog import FigureDialog
from gmm_explorer.gui.state.tabs import PLOTS, TABS
from tests.support import assert_same_model

CONTROLS = (QAbstractButton, QComboBox, QAbstractSpinBox, QSlider, QAbstractItemView)


def controls(window):
    found = [widget for kind in CONTROLS for widget in window.findChildren(kind)]
    return [w for w in found if w.isVisible() and not isinstance(w, QHeaderView)]


def paper(user):
    return user.window.scatter.grab().toImage().pixelColor(2, 2).name()


def test_the_theme_is_remembered_and_the_layout_resets(launch):
    user = launch()
    assert paper(user) == LIGHT.paper
    assert paper(user.trigger("theme_dark")) == DARK.paper
    user.window.close()
    user = launch()
    assert paper(user) == DARK.paper
    across = (
        s
        for s in user.window.findChildren(QSplitter)
        if s.orientation() == Qt.Orientation.Horizontal
    )
    next(across).moveSplitter(300, 1)
    assert user.open("rows").open("fit").window.scatter.width() < 300
    user.trigger("reset_layout")
    assert user.window.scatter.width() > user.window.curve.width()


def test_nothing_jumps_and_the_scatter_has_half_the_height(launch):
    user = launch("peterson_barney")
    window = user.window
    steady = window.arrangement.bars.pages, window.timeline, window.status, window.sidebar

    def places(*widgets):
        return [QRect(widget.mapTo(window, QPoint()), widget.size()) for widget in widgets]

    before = places(*steady, window.scatter)
    assert window.scatter.height() >= 360
    user.explorer.notices.refuse(InputError("A long message. " * 40))
    assert user.messages.count("A long message.") == 40
    assert places(*steady, user.press("Esc", "C").window.scatter) == before
    for tab in TABS:
        user.open(tab)
        assert places(*steady) == before[:-1], tab


@pytest.mark.parametrize("plot", [plot for plot in PLOTS if plot not in ("bound", "collapse")])
def test_any_plot_fills_the_window_and_exports(launch, tmp_path, plot):
    user = launch("picture") if plot == "picture" else launch("iris", algorithm="em")
    user.press("End").press("N").press("End").open(PLOTS[plot][1])
    card = (user.press("M") if plot == "pairs" else user).window.views.card(plot)
    user.pick(card.menu, "Fill the window")
    assert user.settle().window.width() - card.plot.width() < 40
    user.answer_dialogs_with(tmp_path / "plot.png")
    user.pick(card.menu, "Export or copy this plot…")
    dialog = user.window.findChild(FigureDialog)
    assert dialog.panel.choice == plot
    for side in dialog.sides:
        side.setValue(10.16)
    dialog.dpi.setValue(60)
    dialog.accept()
    user.settle()
    with Image.open(tmp_path / "plot.png") as image:
        assert image.size == (240, 240)
        assert len(image.getcolors(2**24)) > 50
    assert user.click("Back to all plots").window.sidebar.isVisible()
    assert card.plot.width() < 700


@pytest.mark.parametrize("tab", TABS)
def test_at_1280_by_720_every_control_is_whole_named_and_reached_by_tab(launch, tab):
    user = launch("penguins", algorithm="kmeans").press("Right", "H").open(tab).more_options()
    window, reached = user.window, set()
    assert window.size().toTuple() == (1280, 720)
    for _ in range(80):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        reached.add(QApplication.focusWidget())
    for control in controls(window):
        name = control.accessibleName()
        assert name, control
        assert control in reached or not control.isEnabled(), name
        assert window.rect().contains(QRect(control.mapTo(window, QPoint()), control.size())), name
        if not isinstance(control, QAbstractItemView):
            assert control.visibleRegion().boundingRect() == control.rect(), name
        if isinstance(control, QAbstractButton):
            assert control.width() >= control.sizeHint().width(), name


def test_presentation_mode(launch):
    user = launch()
    window, size = user.window, user.window.status.line.font().pixelSize()
    user.press("F11")
    assert not any(
        view.isVisible() for view in (window.sidebar, window.parameters, window.menuBar())
    )
    assert window.status.line.font().pixelSize() >= 1.35 * size
    assert user.press("PgDown").window.result().iterations == 1
    assert user.press("Esc").window.sidebar.isVisible()


@pytest.mark.parametrize(
    ("key", "words"),
    [("shortcuts", ["To convergence", "F11"]), ("about", [gx.__version__, "Härdle"])],
)
def test_help(launch, key, words):
    dialog = launch().trigger(key).window.findChild(QDialog)
    text = " ".join(label.text() for label in dialog.findChildren(QLabel))
    assert all(word in text for word in words)
    assert dialog.height() < 700


def test_an_unexpected_error_is_shown_and_export_still_works(launch, qtbot, monkeypatch, tmp_path):
    def broken(*_):
        raise ZeroDivisionError("<b>oops")

    with qtbot.capture_exceptions() as caught:
        user = launch().click("Step")
        monkeypatch.setattr(Problem, "step", broken)
        user.click("Run")
        box = user.window.findChild(QMessageBox)
        assert "ZeroDivisionError: <b>oops" in box.text()
        next(button for button in box.buttons() if button.text() == "Copy details").click()
        assert "in broken" in QApplication.clipboard().text()
        user.answer_dialogs_with(tmp_path / "model.json").trigger("export_model")
        user.window.close()
    assert len(caught) == 1
    assert (tmp_path / "model.json").exists()


def test_viterbs_three_calls_in_one_process(qapp, faithful):
    def step_and_close():
        window = next(
            w for w in qapp.topLevelWidgets() if isinstance(w, QMainWindow) and w.isVisible()
        )
        QTest.mouseClick(
            window.toolbar.buttons["step"], Qt.MouseButton.LeftButton, pos=QPoint(9, 9)
        )
        QMainWindow.close(window)
        shown.append(window)

    means, vars, priors, shown = [[2, 50], [4, 80]], [np.eye(2)] * 2, [0.3, 0.7], []
    for arguments, options in (
        ((2,), {"clusters": 2, "init": "heuristic"}),
        ((means, vars), {"init": gx.Mixture(means, vars, [0.5, 0.5])}),
        ((means, vars, priors), {"init": gx.Mixture(means, vars, priors)}),
    ):
        QTimer.singleShot(0, step_and_close)
        result = gx.viterb(faithful, *arguments)
        assert_same_model(result, gx.fit(faithful, algorithm="viterbi", max_iter=1, **options))
    assert len(shown) == 3
    shown.clear()
    assert not QApplication.allWidgets()


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_ends_the_app_in_the_middle_of_a_run():
    code = """
import sys
from gmm_explorer import cli
from gmm_explorer.gui import app
from PySide6.QtCore import QTimer
wait = app.wait_until_closed
def converge_and_wait(window):
    window.explorer.playback.converge()
    QTimer.singleShot(0, lambda: print("up", flush=True))
    wait(window)
app.wait_until_closed = converge_and_wait
sys.exit(cli.main(["--algorithm", "em", "--tol", "0", "--max-iter", "1000000"]))
"""
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", code], stdout=pipe, stderr=pipe, text=True) as app:
        assert app.stdout.readline() == "up\n"
        app.send_signal(signal.SIGINT)
        assert app.wait(60) == 130
        assert "Traceback" not in app.stderr.read()
