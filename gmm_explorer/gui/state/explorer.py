"""The one object that views are given. It wires the parts of the state together."""

from typing import TYPE_CHECKING

from propcache.api import cached_property
from PySide6.QtCore import QObject, QSettings, Signal

from ...engine.kernels import loading
from ...workspace.workspace import Workspace
from ..workers import Worker
from .advisor import Advisor
from .analyses import Analyses
from .autosaver import Autosaver
from .batch_fits import BatchFits
from .display import Display
from .editor import Editor
from .exporter import Exporter
from .filing import Filing
from .finisher import Finisher
from .importer import Importer
from .lesson import Lesson
from .loader import Loader
from .notices import Notice, Notices
from .painter import Painter
from .picking import Picking
from .playback import Playback
from .preferences import Preferences
from .session import Session
from .side_by_side import SideBySide
from .tuner import Tuner

if TYPE_CHECKING:
    from .findings import Findings

_PREPARING = "Preparing the engine for this computer. Only the first launch takes these seconds."


class Explorer(QObject):
    work_changed = Signal()  # a job that the user may be waiting for has begun or ended

    def __init__(self, parent: QObject, workspace: Workspace, store: QSettings) -> None:
        super().__init__(parent)
        self._workers: list[Worker] = []
        self.preferences = preferences = Preferences(store)
        self.notices = notices = Notices(self)
        starts, loads, batches, exports, saves = (self.new_worker(True) for _ in range(5))
        self.loads, self._writers = loads, (exports, saves)
        self.session = session = Session(self, starts, notices, workspace)
        self.display = display = Display(self, session, preferences)
        self.playback = Playback(self, self.new_worker(), session, display)
        self.tuner = Tuner(self, self.new_worker(True), session, self.playback)
        self.editor = Editor(session, notices)
        self.analyses = analyses = Analyses(self, self.new_worker, session)
        self.batch_fits = BatchFits(batches, session)
        self.loader = Loader(loads, session, notices, preferences)
        self.importer = Importer(loads, session, self.loader, notices, preferences)
        self.filing = filing = Filing(self, (loads, saves), session, notices, preferences)
        self.autosaver = Autosaver(self, loads, session, filing, notices)
        self.exporter = Exporter(
            (exports, self.new_worker(True)),
            session,
            display,
            analyses,
            self.batch_fits,
            filing,
            notices,
            preferences,
        )
        self.picking = Picking(self.new_worker(True), session, display, self.loader, self.exporter)
        self.painter = Painter(self, loads, session, display, self.playback, notices)
        self.side_by_side = SideBySide(self, self.new_worker(), session, display)
        self.lesson = Lesson(self, loads, session, display, self.playback, self.tuner, notices)
        Advisor(self, session, display, self.playback, self.editor, self.loader, analyses, notices)
        Finisher(self, session, display, self.playback)
        self._engine = self.new_worker()

    @cached_property
    def findings(self) -> "Findings":
        from .findings import Findings  # the first page has no use for them

        return Findings(self, self.new_worker, self.session, self.display)

    def prepare(self) -> None:
        """Load the kernels behind the window, and make the first run."""

        def work() -> None:
            if not loading.cached():
                self._engine.report(lambda: self.notices.post("engine", Notice("info", _PREPARING)))
            from ...charts.scatter import blending  # loads Numba

            blending.load()
            self._engine.report(self.display.changed.emit)
            loading.load()
            self._engine.report(lambda: self.notices.withdraw("engine"))
            loading.load("all")

        if not loading.ready("all"):
            self._engine.start(work, lambda _: None)
        self.session.resume()

    def new_worker(self, awaited: bool = False) -> Worker:
        """The titled jobs of an `awaited` one show their progress."""
        self._workers.append(Worker(self, self.notices.refuse))
        if awaited:
            self._workers[-1].changed.connect(self.work_changed)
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

    @property
    def can_undo(self) -> bool:
        return self.loads.busy or self.session.building or self.session.undo_stack.canUndo()

    def undo(self) -> None:
        """A file that is still being opened is the last thing that was asked for."""
        if self.loads.busy:
            self.loads.cancel()
        else:
            self.session.undo()

    def finish_writing(self) -> Notice | None:
        """Wait for the files that are being written. Gives the failure, if there is one."""
        before = self.notices.posted.get("error")
        failure = None
        for worker in self._writers:
            worker.wait()
            if (error := self.notices.posted.get("error")) and error is not before:
                failure = error
        if failure:
            self.notices.post("error", failure)
        return failure

    def shut_down(self) -> None:
        self.session.close()
        for worker in self._workers:
            worker.close()
        self.autosaver.close()
