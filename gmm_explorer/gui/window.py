"""The main window. It only assembles."""

from pathlib import Path

from PySide6.QtCore import QSettings, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from ..charts.viewport import Bounds
from ..engine.result import Result
from .menus.actions import Actions
from .menus.edit_menu import edit_menu
from .menus.file_dialogs import FileDialogs
from .menus.file_menu import examples_menu, file_menu
from .menus.help_menu import help_menu
from .menus.keyboard import KeyKeeper
from .menus.run_menu import run_menu
from .menus.toolbar import Toolbar, menu_button
from .menus.view_menu import view_menu
from .panels.choose_k import ChooseKPanel
from .panels.classes import ClassesPanel
from .panels.data import DataPanel
from .panels.messages import MessageBar
from .panels.parameters import ParametersPanel
from .panels.runs import RunsPanel
from .panels.sidebar import Sidebar
from .panels.status import StatusBar
from .panels.tabs import Tabs
from .panels.timeline import Timeline
from .plots.attribution import AttributionPlot
from .plots.curve import CurvePlot
from .plots.pairs import PairMatrix
from .plots.scatter import ScatterPlot
from .plots.scores import ScorePlot
from .state.explorer import Explorer
from .state.opening import Opening
from .widgets.controls import tool_button
from .widgets.icons import app_icon
from .widgets.style_sheet import palette, style_sheet
from .window_layout import WindowLayout


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, opening: Opening, store: QSettings) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(app_icon())
        explorer = self.explorer = Explorer(self, opening, store)
        self.scatter, self.curve = ScatterPlot(explorer), CurvePlot(explorer)
        self.attribution, self.scores = AttributionPlot(explorer), ScorePlot(explorer)
        self.pairs, self.parameters = PairMatrix(explorer), ParametersPanel(explorer)
        self._dialogs = FileDialogs(self, explorer, self._chosen_bounds)
        menus = (
            file_menu(explorer, self._dialogs, self),
            edit_menu(explorer, self.parameters.as_text, self._chosen_bounds),
            run_menu(explorer),
            view_menu(explorer, self.scatter, self.curve, lambda: self._layout.reset()),
            examples_menu(explorer),
            help_menu(self),
        )
        actions = Actions(self, explorer, menus)
        self.toolbar, self.status = Toolbar(explorer, actions), StatusBar(explorer)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.sidebar = Sidebar(explorer, actions.by_key, self.pairs)
        self.messages, self.timeline = MessageBar(explorer), Timeline(explorer)
        self.runs, self.classes = RunsPanel(explorer, actions.by_key), ClassesPanel(explorer)
        self.choose_k = ChooseKPanel(explorer, self.scores.in_card(), self.scores.show_measure)
        self.data = DataPanel(explorer)
        self.tabs = Tabs(
            explorer, [self.parameters, self.runs, self.classes, self.choose_k, self.data]
        )
        tools = (
            menu_button(actions, "overlays", "Boundaries, density and other colourings", "small"),
            tool_button(actions.by_key["fit"], "small", text=False),
        )
        self._layout: WindowLayout = WindowLayout(
            self,
            explorer,
            (self.scatter.in_card(*tools), self.curve.in_card(), self.attribution.in_card()),
            sidebar=self.sidebar,
            messages=self.messages,
            timeline=self.timeline,
            tabs=self.tabs,
        )
        KeyKeeper(self, self.scatter)
        explorer.display.restyled.connect(self._restyle)
        explorer.session.data_changed.connect(self._retitle)
        self._restyle()  # last, or every widget would be styled again as it finds its parent
        self._retitle()
        self.scatter.setFocus()

    def result(self) -> Result:
        """The iteration on screen. It can still be had after the window has closed."""
        return self.explorer.session.outcome().result()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        url = next(url for url in event.mimeData().urls() if url.isLocalFile())
        self._dialogs.open_path(Path(url.toLocalFile()))
        event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._layout.save()
        self.hide()
        self.explorer.shut_down()
        super().closeEvent(event)
        self.closed.emit()

    def _chosen_bounds(self) -> Bounds | None:
        return self.scatter.area().bounds if self.scatter.zoomed else None

    def _restyle(self) -> None:
        style = self.explorer.display.style
        QApplication.setPalette(palette(style))
        self.setPalette(palette(style))
        self.setStyleSheet(style_sheet(style))

    def _retitle(self) -> None:
        self.setWindowTitle(f"{self.explorer.session.dataset.name} – GMM Explorer")
