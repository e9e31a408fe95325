"""Moving through the run on screen: step, play, converge, go back."""

import sys
import time
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from ...engine.run import Run
from ...engine.snapshot import Snapshot, take_snapshot
from ..workers import Worker, is_instant
from .display import Display
from .session import Session

SPEEDS = (0.5, 1, 2, 4, 8, 15, 30, 60)  # steps a second
_END = sys.maxsize - 1
_GLIDE_SECONDS = 0.2
_FASTEST_GLIDE = 4  # steps a second


class Playback(QObject):
    """Positions count half steps: 2i is iteration i, and 2i − 1 the moment after its M step.

    The worker reads the goal as it goes, so presses that come faster than steps add up.
    """

    changed = Signal()

    def __init__(self, parent: QObject, worker: Worker, session: Session, display: Display) -> None:
        super().__init__(parent)
        self._worker, self._session = worker, session
        self._goal = 0
        self._display = display
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        session.leaving.connect(self.pause)
        worker.changed.connect(self.changed)

    @property
    def speed(self) -> float:
        return self._session.workspace.speed

    @property
    def half_steps(self) -> bool:
        return self._display.view.half_steps

    @property
    def position(self) -> int:
        snapshot = self._session.entry.snapshot
        return 2 * snapshot.iteration - (not snapshot.attributed)

    @property
    def running(self) -> bool:
        return self._timer.isActive() or (self._worker.busy and self._goal > self.position + 2)

    @property
    def can_advance(self) -> bool:
        return self._free and self.position < self._last_position(self._session.run)

    @property
    def can_go_back(self) -> bool:
        return self._free and (self.position > 0 or self.running)

    @property
    def glide_seconds(self) -> float:
        too_fast = self.speed > _FASTEST_GLIDE if self._timer.isActive() else self.running
        return 0 if too_fast else _GLIDE_SECONDS

    def step(self, count: int = 1) -> None:
        self._stop_running_on()
        self._advance(count)

    def back(self) -> None:
        self._stop_running_on()
        origin = self._origin
        self._go(origin - 1 if self.half_steps else 2 * ((origin - 1) // 2))

    def seek(self, iteration: int) -> None:
        if self.running:
            self.pause()
        self._go(2 * iteration)

    def converge(self) -> None:
        self._timer.stop()
        self._go(_END)

    def toggle(self) -> None:
        if self.running:
            self.pause()
        elif self.can_advance:
            self._timer.start(round(1000 / self.speed))
            self._tick()
            self.changed.emit()

    def pause(self) -> None:
        if self._timer.isActive() or self._worker.busy:
            self._timer.stop()
            self._goal = self.position
            self._worker.cancel()
            self.changed.emit()

    def set_speed(self, speed: float) -> None:
        self._session.amend(replace(self._session.workspace, speed=speed))
        self._timer.setInterval(round(1000 / speed))
        self.changed.emit()

    def set_half_steps(self, on: bool) -> None:
        self._display.set_view(half_steps=on)
        if not on and self.position % 2:
            self._go(self.position + 1)
        self.changed.emit()

    @property
    def _free(self) -> bool:
        session = self._session
        return not (session.building or session.snapshot.previewed or session.entry.plan)

    @staticmethod
    def _last_position(run: Run) -> int:
        return 2 * run.iteration if run.finished else _END

    def _tick(self) -> None:
        if not self._worker.busy:
            self._advance(1)

    @property
    def _origin(self) -> int:
        return self._goal if self._worker.busy else self.position

    def _stop_running_on(self) -> None:
        if self._timer.isActive() or self._goal == _END:
            self.pause()

    def _advance(self, count: int) -> None:
        origin = self._origin
        self._go(origin + 1 if self.half_steps and count == 1 else 2 * (origin // 2 + count))

    def _go(self, goal: int) -> None:
        if not self._free:
            return
        run = self._session.run
        self._goal = max(0, min(goal, self._last_position(run)))
        if self._worker.busy:
            self.changed.emit()
        elif self._goal != self.position:
            steps = max(0, self._goal // 2 - run.iteration)
            instant = is_instant(run.problem, run.start.clusters, steps + 1)
            work = partial(self._travel, run, instant)
            self._worker.start(work, self._arrive, instant=instant)

    def _travel(self, run: Run, instant: bool) -> Snapshot:
        """Runs on the worker. Progress is shown seldom enough not to slow it down."""
        shown_at = time.perf_counter()
        pause = 0.2 if is_instant(run.problem, run.start.clusters) else 0.6
        while 2 * run.iteration < self._goal and not run.finished:
            if not instant and time.perf_counter() - shown_at > pause:
                self._worker.report(partial(self._session.show, take_snapshot(run, run.iteration)))
                shown_at = time.perf_counter()
            run.step()
        position = min(self._goal, 2 * run.iteration)
        return take_snapshot(run, (position + 1) // 2, attributed=position % 2 == 0)

    def _arrive(self, snapshot: Snapshot) -> None:
        self._session.show(snapshot)
        if not self.can_advance:
            self._timer.stop()
        self._go(self._goal)
