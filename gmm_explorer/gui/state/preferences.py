"""What the window remembers between launches, and where that and the autosaves are kept."""

import os
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QStandardPaths

HOME_VARIABLE = "GMM_EXPLORER_HOME"  # one folder for both, in place of the system's places
_MOST_RECENT = 8


class Preferences:
    def __init__(self, store: QSettings) -> None:
        self._store = store

    @property
    def theme(self) -> str:
        return str(self._store.value("theme", "system"))

    @theme.setter
    def theme(self, name: str) -> None:
        self._store.setValue("theme", name)

    @property
    def folder(self) -> Path:
        folder = Path(str(self._store.value("folder", "")))
        return folder if folder.is_absolute() and folder.is_dir() else Path.cwd()

    @folder.setter
    def folder(self, path: Path) -> None:
        self._store.setValue("folder", str(path.absolute()))

    @property
    def recent(self) -> list[Path]:
        names = self._store.value("recent", [], type=list)
        return [Path(str(name)) for name in names] if isinstance(names, list) else []

    def add_recent(self, path: Path) -> None:
        paths = [path, *(other for other in self.recent if other != path)]
        self._store.setValue("recent", [str(path) for path in paths[:_MOST_RECENT]])
        self.folder = path.parent

    @property
    def geometry(self) -> QByteArray:
        saved = self._store.value("layout/window")
        return saved if isinstance(saved, QByteArray) else QByteArray()

    @geometry.setter
    def geometry(self, saved: QByteArray) -> None:
        self._store.setValue("layout/window", saved)
        self._store.sync()


def settings_store() -> QSettings:
    if home := _chosen_home():
        return QSettings(str(home / "settings.ini"), QSettings.Format.IniFormat)
    return QSettings("gmm-explorer", "gmm-explorer")


def autosave_root() -> Path:
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return (_chosen_home() or Path(data) / "gmm-explorer") / "autosave"


def _chosen_home() -> Path | None:
    home = os.environ.get(HOME_VARIABLE)
    return Path(home).absolute() if home else None
