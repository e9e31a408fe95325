"""Drives a window with real clicks and keys, and reads what it shows."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel

from gmm_explorer.gui.state.tabs import TABS
from gmm_explorer.workspace.recipes import recipes

LEFT = Qt.MouseButton.LeftButton


def wait_until(condition, seconds=120):
    """QTest.qWait would hold the interpreter lock, and so stop the workers."""
    deadline = time.monotonic() + seconds
    while True:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if condition():
            return
        assert time.monotonic() < deadline, "the window never got there"
        time.sleep(0.001)


class User:
    def __init__(self, window, monkeypatch=None):
        self.window, self._monkeypatch = window, monkeypatch
        self.explorer, self.session = window.explorer, window.explorer.session

    @property
    def mixture(self):
        return self.session.snapshot.mixture

    @property
    def status(self):
        return self.window.status.line.text()

    @property
    def messages(self):
        """All of them, as after a click on More."""
        bar = self.window.messages
        if bar.more.isVisible() and not bar.sheet:
            QTest.mouseClick(bar.more, LEFT)
        labels = (bar.sheet or bar).findChildren(QLabel)
        return " ".join(label.text() for label in labels if label.isVisible())

    def settle(self):
        """Until nothing has been going on for a few turns of the event loop."""
        calm = 0

        def at_rest():
            nonlocal calm
            moving = self.explorer.playback.running or self.window.scatter.gliding
            calm = 0 if self.explorer.busy or moving else calm + 1
            return calm > 3

        wait_until(at_rest)
        return self

    def action(self, key):
        return self.window.findChild(QAction, key)

    def attempt(self, key):
        """Qt would trigger a hidden action, which no user can."""
        if self.action(key).isEnabled():
            self.action(key).trigger()

    def trigger(self, key):
        assert self.action(key).isEnabled(), key
        self.action(key).trigger()
        return self.settle()

    def open(self, tab):
        bars = self.window.arrangement.bars
        for bar, key in ((bars.pages, TABS[tab].page), (bars.tabs, tab)):
            QTest.mouseClick(bar, LEFT, pos=bar.tabRect(bar.keys.index(key)).center())
            self.settle()
        return self

    def scene(self, lesson, number):
        if [scene.title for scene in self.explorer.lesson.scenes] != [
            r["title"] for r in recipes(lesson)
        ]:
            self.trigger(lesson)
        menu = self.window.views.commands.menus["scenes"]
        menu.aboutToShow.emit()
        menu.actions()[number - 1].trigger()
        return self.settle()

    def export_the_start(self, key):
        return self.trigger(key).click("Export the start")

    def lasso(self, places, modifier=Qt.KeyboardModifier.ShiftModifier):
        viewport, spots = self.window.scatter.viewport(), list(map(self.spot, places))
        QTest.mousePress(viewport, LEFT, modifier, spots[0])
        for spot in spots[1:]:
            QTest.mouseMove(viewport, spot)
        QTest.mouseRelease(viewport, LEFT, modifier, spots[-1])
        return self.settle()

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
        return self.settle()

    def button(self, name):
        _ = self.messages
        buttons = self.window.findChildren(QAbstractButton)[::-1]
        return next(b for b in buttons if b.isVisible() and b.accessibleName() == name)

    def click(self, name, settle=True):
        button = self.button(name)
        QTest.mouseClick(button, LEFT, pos=QPoint(10, button.height() // 2))
        return self.settle() if settle else self

    def more_options(self):
        return self if self.button("More options").isChecked() else self.click("More options")

    def pick(self, menu, title):
        menu.popup(self.window.mapToGlobal(QPoint(99, 99)))
        action = next(a for a in menu.actions() if a.isVisible() and a.text() == title)
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        return self.settle()

    def choose(self, choice, title):
        titles = [choice.itemText(i).partition(": ")[0] for i in range(choice.count())]
        choice.setCurrentIndex(titles.index(title))
        return self.settle()

    def type_into(self, box, text):
        box.setFocus()
        box.selectAll()
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)
        return self.settle()

    def answer_dialogs_with(self, path, chosen_filter=""):
        for name in ("getOpenFileName", "getSaveFileName"):
            self._monkeypatch.setattr(
                QFileDialog, name, lambda *_, **__: (str(path), chosen_filter)
            )
        return self

    def spot(self, place, plot=None):
        """Where a place in data coordinates lies in a plot's widget."""
        plot = plot or self.window.scatter
        return QPoint(
            *(plot.area().to_pixels(np.asarray(place)) + plot.corner()).round().astype(int)
        )

    def place(self, spot):
        scatter = self.window.scatter
        return scatter.area().to_data(np.array(spot.toTuple()) - scatter.corner())

    def hover(self, spot):
        for near in (spot + QPoint(1, 0), spot):
            QTest.mouseMove(self.window.scatter.viewport(), near)
        return self.settle()

    def click_at(self, place, plot=None):
        QTest.mouseClick((plot or self.window.scatter).viewport(), LEFT, pos=self.spot(place, plot))
        return self.settle()

    def drag(self, start, end, release=True):
        viewport = self.window.scatter.viewport()
        QTest.mousePress(viewport, LEFT, pos=start)
        for spot in ((start + end) / 2, end):
            time.sleep(0.012)  # pyqtgraph drops moves that come faster
            QTest.mouseMove(viewport, spot)
        if release:
            QTest.mouseRelease(viewport, LEFT, pos=end)
        return self.settle()

    def click_cell(self, table, row, column):
        index = table.model().index(row, column)
        table.scrollTo(index)
        QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(index).center())
        return self.settle()

    def edit_cell(self, row, heading, text):
        table = self.window.parameters.table
        headings = [table.grid.heading(at) for at in range(table.grid.columns)]
        self.click_cell(table, row, headings.index(heading)).press("F2")
        return self.type_into(QApplication.focusWidget(), text)

    def marks(self, kind, plot=None):
        plot = plot or self.window.scatter
        plot.viewport().repaint()
        return [mark for mark in plot.drawn.marks if isinstance(mark, kind)]


def texts(table):
    """A table's cells as they are shown, by heading."""
    grid = table.grid
    return {
        grid.heading(column): [grid.cell(row, column).text for row in range(grid.rows)]
        for column in range(grid.columns)
    }
