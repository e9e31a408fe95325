"""Turning declared commands into actions and menus, and keeping them up to date."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from ...charts.base.themes import ink_on
from ..state.explorer import Explorer
from ..widgets.controls import plain_tip
from ..widgets.icons import icon
from .keyboard import on_platform

# Left to guess from the titles, a Mac would also move other commands to its application menu.
_ROLES = {"about": QAction.MenuRole.AboutRole, "quit": QAction.MenuRole.QuitRole}


@dataclass(frozen=True)
class Command:
    """`key` is the action's object name. `face` gives a title and an icon that change. Unless it
    is `offered`, it is out of the menus and its keys do nothing."""

    key: str
    title: str
    run: Callable[[], object]
    tip: str = ""
    keys: tuple[str, ...] = ()
    icon: str = ""
    short: str = ""
    enabled: Callable[[], object] | None = None
    checked: Callable[[], bool] | None = None
    face: Callable[[], tuple[str, str]] | None = None
    offered: Callable[[], object] | None = None


@dataclass(frozen=True)
class Menu:
    """None is a separator. `fill` makes the items each time that the menu opens."""

    key: str
    title: str
    items: Sequence["Command | Menu | None"] = ()
    icon: str = ""
    exclusive: bool = False
    fill: Callable[[QMenu], None] | None = None
    if_empty: str = ""
    offered: Callable[[], object] | None = None


class Actions(QObject):
    def __init__(self, window: QMainWindow, explorer: Explorer, menus: Sequence[Menu]) -> None:
        super().__init__(window)
        self._window, self._display, self._playback = window, explorer.display, explorer.playback
        self.by_key: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        self._commands: list[tuple[Command, QAction]] = []
        self._offers: list[tuple[Callable[[], object], QAction]] = []
        self._icons: dict[str, str] = {}
        self._transport: object = None
        for menu in menus:
            window.menuBar().addMenu(self._menu(menu))
        for signal in (
            explorer.session.undo_stack.indexChanged,
            explorer.display.changed,
            explorer.work_changed,
        ):
            signal.connect(self._refresh)
        explorer.playback.changed.connect(self._follow_playback)
        explorer.display.restyled.connect(self._paint_icons)
        self._refresh()
        self._paint_icons()

    def _menu(self, declared: Menu) -> QMenu:
        menu = self.menus[declared.key] = QMenu(declared.title, self._window, toolTipsVisible=True)
        if declared.icon:  # for a button; the menu bar would show the icon in place of the title
            self._register(declared.key, QAction(declared.title, self._window), declared.icon)
        if declared.offered:
            self._offers.append((declared.offered, menu.menuAction()))
        group = QActionGroup(menu) if declared.exclusive else None
        for item in declared.items:
            if item is None:
                menu.addSeparator()
            elif isinstance(item, Menu):
                menu.addMenu(self._menu(item))
            else:
                menu.addAction(action := self._action(item))
                if group:
                    group.addAction(action)
        if fill := declared.fill:
            menu.aboutToShow.connect(lambda: _refill(menu, fill, declared.if_empty))
        return menu

    def _action(self, command: Command) -> QAction:
        action = QAction(command.title, self._window, checkable=command.checked is not None)
        action.setObjectName(command.key)
        action.setProperty("title", command.title)  # its text may change
        action.setShortcuts([QKeySequence(keys) for keys in on_platform(command.keys)])
        action.setMenuRole(_ROLES.get(command.key, QAction.MenuRole.NoRole))
        action.setIconText(command.short)
        if command.tip:
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(plain_tip(f"{command.tip} ({keys})" if keys else command.tip))
        action.triggered.connect(lambda: command.run())
        action.triggered.connect(self._refresh, Qt.ConnectionType.QueuedConnection)
        self._window.addAction(action)  # so that its keys work while the menu bar is hidden
        self._commands.append((command, action))
        if command.offered:
            self._offers.append((command.offered, action))
        self._register(command.key, action, command.icon)
        return action

    def _register(self, key: str, action: QAction, icon_name: str) -> None:
        self.by_key[key] = action
        action.setIconVisibleInMenu(False)
        if icon_name:
            self._icons[key] = icon_name

    def _follow_playback(self) -> None:
        """It signals at every step, mostly with no news for the commands."""
        if self._playback.transport != self._transport:
            self._refresh()

    def _refresh(self) -> None:
        self._transport = self._playback.transport
        for offered, action in self._offers:
            action.setVisible(bool(offered()))
        for command, action in self._commands:
            if command.enabled:
                action.setEnabled(bool(command.enabled()))
            if command.checked:
                action.setChecked(command.checked())
            if command.face and (face := command.face())[0] != action.text():
                action.setText(face[0])
                if face[1]:
                    self._icons[command.key] = face[1]
                    self._paint_icons()

    def _paint_icons(self) -> None:
        theme = self._display.style.theme
        for key, name in self._icons.items():
            self.by_key[key].setIcon(
                icon(name, ink_on(theme.accent) if key == "step" else theme.text)
            )


def _refill(menu: QMenu, fill: Callable[[QMenu], None], if_empty: str) -> None:
    menu.clear()
    fill(menu)
    if menu.isEmpty():
        menu.addAction(if_empty).setEnabled(False)
