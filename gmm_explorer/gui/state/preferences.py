"""What the window remembers between launches."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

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

    def layout(self, part: str) -> QByteArray:
        saved = self._store.value(f"layout/{part}")
        return saved if isinstance(saved, QByteArray) else QByteArray()

    def save_layout(self, parts: dict[str, QByteArray]) -> None:
        for part, saved in parts.items():
            self._store.setValue(f"layout/{part}", saved)
        self._store.sync()
