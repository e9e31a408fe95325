"""Moving through the run on screen: step, play, converge, go back."""

import math
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from ...engine.run.snapshot import Snapshot, take_snapshot
from ...workspace.runs import RunEntry
from ..workers import Worker, is_instant
from .display import Display
from .session import Session

SPEEDS = (0.5, 1, 2, 4, 8, 15, 30, 60)  # steps a second
_END = sys.maxsize - 1
_FIRST_STRIDE, _HASTE = 0.4, 1.3  # steps a tick on the way to a stop, and their growth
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
        self._then: Callable[[], None] | None = None
        self._stop_at, self._stride, self._hastens = _END, 1.0, False  # while it plays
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
        return self._display.style.half_steps

    @property
    def entries(self) -> list[RunEntry]:
        """Two runs that stand side by side move together, unless a scene keeps one at its end."""
        workspace, rival = self._session.workspace, self._display.rival
        scene = None if workspace.scene is None else workspace.scenes[workspace.scene]
        moves = rival and not (scene and scene.keeps_still(rival))
        return [self._session.entry, *([rival] if rival and moves else [])]

    @property
    def moment(self) -> float:
        """The iteration on screen, or the one that a step under way will reach."""
        return (self.position if self._goal == _END else self._origin) / 2

    @property
    def position(self) -> int:
        entries = self.entries
        own = _position(entries[0])
        return own if own < _last_position(entries[0]) else max(map(_position, entries))

    @property
    def running(self) -> bool:
        return self._timer.isActive() or (self._worker.busy and self._goal > self.position + 2)

    @property
    def can_advance(self) -> bool:
        return self._free and self.position < max(map(_last_position, self.entries))

    @property
    def can_go_back(self) -> bool:
        return self._free and (any(map(_position, self.entries)) or self.running)

    @property
    def transport(self) -> tuple[bool, bool, bool]:
        """All that a command may ask about it, beyond what the workspace holds."""
        return self.running, self.can_advance, self.can_go_back

    @property
    def glide_seconds(self) -> float:
        too_fast = self.speed > _FASTEST_GLIDE if self._timer.isActive() else self.running
        # A picture takes its new colours at once, and needs the time that a glide would cost.
        return 0 if too_fast or self._session.dataset.pixels else _GLIDE_SECONDS

    def step(self, count: int = 1) -> None:
        self._stop_running_on()
        self._go(self._after(count))

    def back(self) -> None:
        self._stop_running_on()
        origin = self._origin
        self._go(origin - 1 if self.half_steps else 2 * ((origin - 1) // 2))

    def seek(self, iteration: float) -> None:
        """2.5 is the moment after the third M step."""
        if self.running:
            self.pause()
        self._go(round(2 * iteration))

    def play_to(self, stop: float | None) -> None:
        """Or to the end. It gathers pace, so that a long way takes little longer than a short."""
        self._play(_END if stop is None else round(2 * stop), _FIRST_STRIDE)

    def converge(self, then: Callable[[], None] | None = None) -> None:
        """`then` is called at the end, unless the run is stopped on the way."""
        self._timer.stop()
        self._then = then
        self._go(_END)

    def toggle(self) -> None:
        if self.running:
            self.pause()
        else:
            self._play(_END, 1)

    def pause(self) -> None:
        self._then = None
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
        self._display.set(half_steps=on)
        self.end_stray_half()
        self.changed.emit()

    def end_stray_half(self) -> None:
        """Without half steps, no run rests between M and E."""
        if not self.half_steps and self.position % 2:
            self._go(self.position + 1)

    @property
    def _free(self) -> bool:
        session = self._session
        return not (session.building or session.snapshot.previewed or session.entry.plan)

    def _play(self, stop: int, stride: float) -> None:
        if self.can_advance:
            self._stop_at, self._stride, self._hastens = stop, stride, stride != 1
            self._timer.start(round(1000 / self.speed))
            self._tick()
            self.changed.emit()

    def _tick(self) -> None:
        if self._worker.busy:
            return
        goal = min(self._after(math.ceil(self._stride)), self._stop_at)
        self._stride *= _HASTE if self._hastens else 1
        if goal == self._stop_at:
            self._timer.stop()
        self._go(goal)
        if not self._timer.isActive():
            self.changed.emit()

    @property
    def _origin(self) -> int:
        return self._goal if self._worker.busy else self.position

    def _stop_running_on(self) -> None:
        if self._timer.isActive() or self._goal == _END:
            self.pause()

    def _after(self, steps: int) -> int:
        origin = self._origin
        return origin + 1 if self.half_steps and steps == 1 else 2 * (origin // 2 + steps)

    def _go(self, goal: int) -> None:
        if not self._free:
            return
        entries = self.entries
        self._goal = goal = max(0, min(goal, max(map(_last_position, entries))))
        if self._worker.busy:
            self.changed.emit()
        elif any(_position(entry) != min(goal, _last_position(entry)) for entry in entries):
            runs = [entry.run for entry in entries]
            steps = sum(
                max(0, min(goal, _last_position(e)) // 2 - e.run.iteration) + 1 for e in entries
            )
            instant = is_instant(runs[0].problem, max(run.start.clusters for run in runs), steps)
            work = partial(self._travel, entries, instant)
            self._worker.start(work, self._arrive, instant=instant)
        elif then := self._then:
            self._then = None
            then()

    def _travel(self, entries: list[RunEntry], instant: bool) -> dict[int, Snapshot]:
        """Runs on the worker. Progress is shown seldom enough not to slow it down."""

        def snapshots() -> dict[int, Snapshot]:
            positions = [min(self._goal, 2 * entry.run.iteration) for entry in entries]
            return {
                entry.number: take_snapshot(entry.run, (at + 1) // 2, attributed=at % 2 == 0)
                for entry, at in zip(entries, positions, strict=True)
            }

        runs, shown_at = [entry.run for entry in entries], time.perf_counter()
        pause = 0.2 if is_instant(runs[0].problem, runs[0].start.clusters) else 0.6
        while behind := [r for r in runs if 2 * r.iteration < self._goal and not r.finished]:
            if not instant and time.perf_counter() - shown_at > pause:
                self._worker.report(partial(self._session.show, snapshots()))
                shown_at = time.perf_counter()
            for run in behind:
                run.step()
        return snapshots()

    def _arrive(self, snapshots: dict[int, Snapshot]) -> None:
        self._session.show(snapshots)
        if not self.can_advance:
            self._timer.stop()
        if snapshots.keys() == {entry.number for entry in self.entries}:
            self._go(self._goal)


def _position(entry: RunEntry) -> int:
    return 2 * entry.snapshot.iteration - (not entry.snapshot.attributed)


def _last_position(entry: RunEntry) -> int:
    return 2 * entry.run.iteration if entry.run.finished else _END
