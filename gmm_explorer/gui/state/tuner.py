"""Trying another ε or concentration on the run on screen, without losing one's place in it."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from ...engine.run.run import Run
from ...engine.run.snapshot import take_snapshot
from ...workspace.runs import RunEntry
from ..workers import Worker, is_instant
from .playback import Playback
from .session import Session


class Tuner(QObject):
    """The run is made again from its own start, up to the same step or, if it had converged, to
    its end. It takes the old one's place in the list.

    Work in progress is left to finish, so that a drag shows results on its way.
    """

    changed = Signal()

    def __init__(
        self, parent: QObject, worker: Worker, session: Session, playback: Playback
    ) -> None:
        super().__init__(parent)
        self._worker, self._session, self._playback = worker, session, playback
        self._origin: RunEntry | None = None  # as it was when this drag began
        self._held = self._arriving = False
        self._begun: float | None = None
        self.wanted: float | None = None  # until its run is on screen
        session.leaving.connect(self._abandon)
        worker.changed.connect(self._go_on)

    def hold(self) -> None:
        """All values until `release` are one step in the undo history."""
        self._held = True

    def release(self) -> None:
        self._held = False
        self._go_on()

    def tune(self, value: float) -> None:
        session = self._session
        if session.building or session.entry.plan or not session.run.algorithm.option:
            return
        self._playback.pause()
        self._origin = self._origin or replace(session.entry)  # a copy, to stand for this drag
        self.wanted = value
        self._go_on()

    def _go_on(self) -> None:
        if self._worker.busy or self._arriving:
            return
        origin, value = self._origin, self.wanted
        if origin and value is not None and value != self._begun:
            self._begun, run = value, origin.run
            passes = origin.snapshot.iteration + 3
            quick = is_instant(run.problem, run.start.clusters, passes)
            self._worker.start(
                partial(_retuned, origin, value),
                self._arrive,
                title="Fitting again",
                instant=quick and not origin.snapshot.stop_reason,
            )
            return
        self._begun = self.wanted = None
        if not self._held:
            self._origin = None
        self.changed.emit()

    def _arrive(self, made: RunEntry) -> None:
        session = self._session
        entry = replace(session.entry, run=made.run, snapshot=made.snapshot, bootstrap=None)
        workspace = session.workspace.with_study(session.study.with_entry(entry))
        self._playback.pause()
        self._arriving = True
        try:
            session.commit(f"the change of {made.run.algorithm.option}", workspace, self._origin)
        finally:
            self._arriving = False

    def _abandon(self) -> None:
        if self._origin and not self._arriving:
            self._origin = self.wanted = None
            self._worker.cancel()
            self._go_on()


def _retuned(origin: RunEntry, value: float) -> RunEntry:
    old, shown = origin.run, origin.snapshot
    config = old.config
    if origin.searched:  # no search vouches for this start under another value
        config = config.starting_at(old.start, "That of the best fit")
    options: dict[str, Any] = vars(config) | {old.algorithm.option: value}
    run = Run(origin.points, old.start, **options)
    run.converge(None if shown.stop_reason else shown.iteration)
    attributed = shown.attributed or run.iteration < shown.iteration
    return replace(origin, run=run, snapshot=take_snapshot(run, run.iteration, attributed))
