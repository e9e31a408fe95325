"""The runs that opening other data put away, so that a slip can be undone."""

from collections.abc import Callable
from dataclasses import dataclass

from ...tables.source import Source
from .entries import RunEntry
from .notices import Notices
from .session import Session


@dataclass(frozen=True)
class Work:
    source: Source
    entry: RunEntry
    entries: list[RunEntry]


class Shelf:
    """It holds one data set each way, since each may fill much of the memory."""

    def __init__(self, session: Session, notices: Notices, show: Callable[[Work], None]) -> None:
        self._session, self._notices, self._show = session, notices, show
        self.past: Work | None = None
        self.future: Work | None = None

    def put_away(self) -> None:
        """A lone start that was never stepped does not displace real work."""
        work, self.future = self._now(), None
        if work.entries[1:] or work.entry.run.iteration or work.entry.edited:
            self.past = work
            self._notices.confirm(f"Ctrl+Z brings back the runs on {work.source.dataset.name}")

    def undo(self) -> None:
        if work := self.past:
            self.past, self.future = None, self._now()
            self._show(work)

    def redo(self) -> None:
        if work := self.future:
            self.past, self.future = self._now(), None
            self._show(work)

    def _now(self) -> Work:
        return Work(self._session.source, self._session.entry, self._session.entries)
