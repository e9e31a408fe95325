"""The Clusters page is about a result, so a run that stands at its start goes to its end there."""

from PySide6.QtCore import QObject, QTimer

from .display import Display
from .playback import Playback
from .session import Session


class Finisher(QObject):
    """Once for each visit and run, so that Reset still works on that page. A model edited there,
    a scene, and a state that is opened or brought back by undo stay as they are."""

    def __init__(
        self, parent: QObject, session: Session, display: Display, playback: Playback
    ) -> None:
        super().__init__(parent)
        self._session, self._display, self._playback = session, display, playback
        self._seen = self._place
        self._travelled = False
        self._soon = QTimer(self, singleShot=True, interval=0)  # not in the middle of a change
        self._soon.timeout.connect(self._review)
        session.changed.connect(self._soon.start)
        session.travelling.connect(self._note_travel)

    @property
    def _place(self) -> tuple[str, int | None, object]:
        session = self._session
        return self._display.page, session.workspace.scene, session.run.past

    def _note_travel(self) -> None:
        self._travelled = True

    def _review(self) -> None:
        session, travelled = self._session, self._travelled
        (old_page, old_scene, old_run), (page, scene, run) = self._seen, self._place
        self._seen, self._travelled = (page, scene, run), False
        staged = scene is not None and scene != old_scene
        if page != "clusters" or travelled or staged or session.snapshot.iteration:
            return
        if old_page != page or (run is not old_run and not session.entry.edited):
            self._finish()

    def _finish(self) -> None:
        session = self._session
        before, edits = session.workspace, session.undo_stack.index()

        def arrive() -> None:
            if session.undo_stack.index() == edits:
                session.looked.emit(before)

        if self._playback.can_advance:
            self._playback.converge(arrive)
