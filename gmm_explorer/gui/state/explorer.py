"""The one object that views are given. It wires the parts of the state together."""

from PySide6.QtCore import QObject, QSettings, Signal

from ..workers import Worker
from .advisor import Advisor
from .analyses import Analyses
from .batch_fits import BatchFits
from .display import Display
from .editor import Editor
from .exporter import Exporter
from .importer import Importer
from .loader import Loader
from .notices import Notices
from .opening import Opening
from .playback import Playback
from .preferences import Preferences
from .session import Session


class Explorer(QObject):
    work_changed = Signal()  # a job that the user may be waiting for has begun or ended

    def __init__(self, parent: QObject, opening: Opening, store: QSettings) -> None:
        super().__init__(parent)
        self._workers: list[Worker] = []
        self.preferences = preferences = Preferences(store)
        self.notices = notices = Notices(self)
        starts, loads, batches, self._exports = (self.new_worker() for _ in range(4))
        for worker in self._workers:
            worker.changed.connect(self.work_changed)
        self.session = session = Session(self, starts, notices, opening.source, opening.entry)
        self.display = display = Display(self, session, preferences)
        self.playback = playback = Playback(self, self.new_worker(), session)
        self.editor = Editor(self, session, notices)
        self.analyses = analyses = Analyses(self, self.new_worker, session)
        self.batch_fits = BatchFits(self, batches, session)
        self.loader = Loader(self, loads, session, playback, display, notices, preferences)
        self.importer = Importer(loads, session, self.loader, notices)
        self.exporter = Exporter(self._exports, session, display, analyses, notices, preferences)
        Advisor(self, session, self.editor, notices)

    def new_worker(self) -> Worker:
        self._workers.append(Worker(self, self.notices.refuse))
        return self._workers[-1]

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self._workers)

    @property
    def job(self) -> Worker | None:
        """The job whose progress is shown."""
        return next((worker for worker in self._workers if worker.busy and worker.title), None)

    def cancel_job(self) -> None:
        if job := self.job:
            job.cancel()

    def shut_down(self) -> None:
        """Stop all work, except that a file being saved is finished."""
        self.playback.pause()
        for worker in self._workers:
            worker.close(finish=worker is self._exports)
