"""Messages for the bar at the top of the window, one for each topic."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QObject, Signal

from ...core.errors import InputError

Level = Literal["info", "warning", "error"]
Topic = Literal[
    "error",
    "model",
    "lab",
    "lesson",
    "data",
    "offer",
    "health",
    "scale",
    "labels",
    "recovery",
    "autosave",
    "found",
    "treatment",
    "engine",
]


@dataclass(frozen=True)
class Remedy:
    title: str
    apply: Callable[[], None]


@dataclass(frozen=True)
class Notice:
    level: Level
    text: str
    remedies: tuple[Remedy, ...] = ()
    brief: str = ""  # stands in where the text would be cut


class Notices(QObject):
    changed = Signal()
    said = Signal(str)  # a passing word for the status bar

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.posted: dict[Topic, Notice] = {}

    def post(self, topic: Topic, notice: Notice) -> None:
        self.posted[topic] = notice
        self.changed.emit()

    def withdraw(self, *topics: Topic) -> None:
        if [self.posted.pop(topic) for topic in topics if topic in self.posted]:
            self.changed.emit()

    def refuse(self, error: InputError) -> None:
        self.post("error", Notice("error", str(error)))

    def confirm(self, text: str) -> None:
        self.withdraw("error")
        self.said.emit(text)
