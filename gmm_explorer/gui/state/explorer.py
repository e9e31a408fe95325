"""The one object that views are given. It wires the parts of the state together."""

from PySide6.QtCore import QObject, QSettings, Signal

from .advisor import Advisor
from .analyses import Analyses
from .display import Display
from .editor import Editor
from .exporter import Exporter
from .importer import Importer
from .lanes import Lane
from .loader import Loader
from .notices import Notices
from .opening import Opening
from .preferences import Preferences
from .session import Session
from .survey import Survey
from .transport import Transport


class Explorer(QObject):
    work_changed = Signal()  # a job that the user may be waiting for has begun or ended

    def __init__(self, parent: QObject, opening: Opening, store: QSettings) -> None:
        super().__init__(parent)
        self._lanes: list[Lane] = []
        self.preferences = preferences = Preferences(store)
        self.notices = notices = Notices(self)
        starts, loads, surveys, self._exports = (self.new_lane() for _ in range(4))
        for lane in self._lanes:
            lane.changed.connect(self.work_changed)
        self.session = session = Session(self, starts, notices, opening.source, opening.entry)
        self.display = display = Display(self, session, preferences)
        self.transport = transport = Transport(self, self.new_lane(), session)
        self.editor = Editor(self, session, notices)
        self.analyses = analyses = Analyses(self, self.new_lane, session)
        self.survey = Survey(self, surveys, session)
        self.loader = Loader(self, loads, session, transport, display, notices, preferences)
        self.importer = Importer(loads, session, self.loader, notices)
        self.exporter = Exporter(self._exports, session, display, analyses, notices, preferences)
        Advisor(self, session, self.editor, notices)

    def new_lane(self) -> Lane:
        self._lanes.append(Lane(self, self.notices.refuse))
        return self._lanes[-1]

    @property
    def busy(self) -> bool:
        return any(lane.busy for lane in self._lanes)

    @property
    def job(self) -> Lane | None:
        """The job whose progress is shown."""
        return next((lane for lane in self._lanes if lane.busy and lane.title), None)

    def cancel_job(self) -> None:
        if job := self.job:
            job.cancel()

    def shut_down(self) -> None:
        """Stop all work, except that a file being saved is finished."""
        self.transport.pause()
        for lane in self._lanes:
            lane.close(finish=lane is self._exports)
