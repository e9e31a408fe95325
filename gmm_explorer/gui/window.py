"""The main window. It only assembles."""

import gc
import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QSettings, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from ..core.errors import InputError
from ..tables.few_points import TOO_FEW
from ..workspace.archive import save_workspace
from ..workspace.runs import RunEntry
from ..workspace.workspace import Workspace
from .menus.actions import Actions
from .menus.edit_menu import edit_menu
from .menus.export_dialogs import ExportDialogs
from .menus.file_dialogs import FileDialogs
from .menus.file_menu import examples_menu, file_menu
from .menus.help_menu import help_menu
from .menus.keyboard import KeyKeeper
from .menus.lesson_menu import lesson_menu
from .menus.run_menu import run_menu
from .menus.toolbar import Toolbar
from .menus.view_menu import view_menu
from .panels.messages import MessageBar
from .panels.sidebar import Sidebar
from .panels.status import StatusBar
from .panels.timeline import Timeline
from .state.explorer import Explorer
from .views import Views
from .widgets.icons import app_icon
from .widgets.style_sheet import palette, style_sheet
from .window_layout import WindowLayout

if TYPE_CHECKING:
    from ..api.fitted_model import Result


class MainWindow(QMainWindow):
    """A `standalone` window is the whole program. Any other is a guest in a user's Python."""

    closed = Signal()
    emptied = Signal()

    def __init__(self, workspace: Workspace, store: QSettings, standalone: bool) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(app_icon())
        self._standalone = standalone
        self._left: Workspace | None = None  # once the window has closed
        explorer = self.explorer = Explorer(self, workspace, store)
        views = self.views = Views(self, explorer)
        self.scatter, self.curve = views.scatter, views.curve
        self.attribution, self.parameters = views.attribution, views.parameters
        explorer.display.changed.connect(self._retitle)
        self._dialogs = FileDialogs(self, explorer, asks=standalone)
        exports = ExportDialogs(self, explorer, self._dialogs, views.plots_in_view)
        menus = (
            file_menu(explorer, self._dialogs, exports, super().close),
            edit_menu(explorer, self.parameters.grid, exports),
            run_menu(explorer, lambda: views.runs.rename()),
            view_menu(explorer, self.scatter, self.curve, lambda: self.arrangement.reset()),
            examples_menu(explorer),
            lesson_menu(self, explorer, self._dialogs),
            help_menu(self),
        )
        views.commands = actions = Actions(self, explorer, menus)
        self.toolbar, self.status = Toolbar(explorer, actions), StatusBar(explorer, actions.by_key)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.sidebar = Sidebar(explorer, actions.by_key)
        self.messages, self.timeline = MessageBar(explorer), Timeline(explorer)
        self.arrangement: WindowLayout = WindowLayout(
            self,
            explorer,
            views,
            sidebar=self.sidebar,
            messages=self.messages,
            timeline=self.timeline,
        )
        KeyKeeper(self, self.scatter)
        explorer.display.restyled.connect(self._restyle)
        explorer.filing.changed.connect(self._retitle)
        self._restyle()  # last, or every widget would be styled again as it finds its parent
        self._retitle()
        self.scatter.setFocus()

    @property
    def workspace(self) -> Workspace:
        return self._left or self.explorer.session.workspace

    def result(self) -> "Result":
        """The iteration on screen. It can still be had after the window has closed."""
        from ..api.fitted_model import Result

        if not self._left:
            self.explorer.session.wait()
        workspace = self.workspace
        if workspace.study.entry.lacks_points:
            raise InputError(TOO_FEW)
        if plan := workspace.study.entry.plan:  # closed before its first run was ready
            workspace = workspace.introducing(RunEntry.begin(workspace.study.entry.source, plan))
        return Result.of(workspace.study.entry.source, workspace.study.outcome())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the workspace, with its data, as a .gmmw file."""
        if self._left:
            save_workspace(self._left, Path(path).expanduser())
        else:
            self.explorer.filing.save_now(Path(path).expanduser())

    def close(self) -> bool:
        """A script may never return to the event loop, so its window is emptied at once."""
        if closed := super().close():
            self.empty()
        return closed

    def close_without_asking(self) -> None:
        if not self._left:
            self.explorer.filing.ask_to_drop = lambda: True  # the autosave has the changes
            super().close()

    def empty(self) -> None:
        """Destroy all but the workspace, here on the GUI thread. What is left has no cycles, so
        it goes with the caller's last reference and never waits for the garbage collector."""
        if not self._left or "explorer" not in vars(self):
            return
        _destroy(child for child in self.children() if child is not self.layout())
        for name in [
            name for name, part in vars(self).items() if isinstance(part, QObject | FileDialogs)
        ]:
            delattr(self, name)
        gc.collect()
        self.emptied.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        url = next(url for url in event.mimeData().urls() if url.isLocalFile())
        self._dialogs.open_path(Path(url.toLocalFile()))
        event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._left:
            return
        if failure := self.explorer.finish_writing():
            logging.getLogger("gmm_explorer").error(failure.text)
        stays_to_tell = failure and (self._standalone or event.spontaneous())
        if stays_to_tell or not self.explorer.filing.may_drop():
            event.ignore()
            return
        self.arrangement.save()
        self.hide()
        self.explorer.shut_down()
        self._left = self.explorer.session.workspace
        self.closed.emit()

    def _restyle(self) -> None:
        style = self.explorer.display.style
        if self._standalone:
            QApplication.setPalette(palette(style))
        self.setPalette(palette(style))
        self.setStyleSheet(style_sheet(style))

    def _retitle(self) -> None:
        filing, name = self.explorer.filing, self.explorer.session.dataset.name
        if filing.file:
            name = f"{name} – {filing.file.path.name}{' •' if filing.modified else ''}"
        self.setWindowTitle(f"{name} – GMM Explorer")


def _destroy(objects: Iterable[QObject]) -> None:
    for each in objects:
        each.deleteLater()
        QCoreApplication.sendPostedEvents(each, QEvent.Type.DeferredDelete)
