"""Work off the GUI thread. A worker does one job at a time, and a new job cancels the old."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

from ..core.errors import InputError
from ..core.progress import Cancelled, Monitor, current_monitor
from ..core.threads import serial_blas
from ..engine.fit.problem import Problem
from ..engine.kernels import loading

T = TypeVar("T")
Failure = Callable[[InputError], None]

_INSTANT_WORK = 3_000_000  # a few milliseconds


def is_instant(problem: Problem, clusters: int, passes: int = 1, rows: int | None = None) -> bool:
    """Whether so many passes, over all points or over so many `rows`, take less time than handing
    them to a thread would be worth."""
    points = problem.points
    count = points.count if rows is None else min(rows, points.count)
    per_cluster = (count + 2000) * (
        points.dimensions * (1 + points.dimensions / 8) + len(points.cells.levels)
    )
    return loading.ready("all") and passes * clusters * per_cluster <= _INSTANT_WORK


class Worker(QObject):
    """A job with a `title` is shown in the status bar, with its progress and Cancel."""

    changed = Signal()
    _answered = Signal(object, object, bool)

    def __init__(self, parent: QObject, failed: Failure) -> None:
        super().__init__(parent)
        self.monitor: Monitor | None = None
        self.title = ""
        self._failed, self._closed = failed, False
        self._pool = ThreadPoolExecutor(1, "gmm-worker")  # its thread starts with the first job
        self._latest: Future[Callable[[], None]] | None = None
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self.monitor is not None

    def start(
        self,
        work: Callable[[], T],
        done: Callable[[T], None],
        *,
        title: str = "",
        failed: Failure | None = None,
        instant: bool = False,
    ) -> None:
        """`done` or `failed` runs on the GUI thread, unless the job is cancelled first."""
        if self._closed:
            return
        if self.monitor:
            self.monitor.cancel()
        monitor = self.monitor = Monitor()
        self.title = title
        attempt = partial(_attempt, monitor, work, done, failed or self._failed)
        if instant and (self._latest is None or self._latest.done()):
            self._deliver(monitor, attempt(), True)
            return
        self._latest = self._pool.submit(self._answer, monitor, attempt)
        self.changed.emit()

    def report(self, callback: Callable[[], None]) -> None:
        """For the work itself: hand an early result to the GUI thread."""
        self._answered.emit(current_monitor(), callback, False)

    def cancel(self) -> None:
        if self.monitor:
            self.monitor.cancel()
            self.monitor = None
            self.changed.emit()

    def wait(self) -> None:
        """Let the job end, and take its answer now."""
        if self.monitor and self._latest:
            self._deliver(self.monitor, self._latest.result(), True)

    def close(self) -> None:
        """Take no more jobs, and wait for the thread to end."""
        self._closed = True
        self.cancel()
        self._pool.shutdown()
        self._latest = None

    def _answer(
        self, monitor: Monitor, attempt: Callable[[], Callable[[], None]]
    ) -> Callable[[], None]:
        self._answered.emit(monitor, answer := attempt(), True)
        return answer

    @Slot(object, object, bool)
    def _deliver(self, monitor: Monitor, answer: Callable[[], None], final: bool) -> None:
        if monitor is not self.monitor:
            return
        if final:
            self.monitor = None
        try:
            answer()
        finally:
            if final:
                self.changed.emit()


def _attempt(
    monitor: Monitor, work: Callable[[], T], done: Callable[[T], None], failed: Failure
) -> Callable[[], None]:
    """Do the work, and return what the GUI thread should do about it."""
    try:
        # BLAS's threads spin between products, on the cores that the window needs.
        with monitor.watching(), serial_blas:
            monitor.check()
            return partial(done, work())
    except Cancelled:
        return lambda: None
    except InputError as error:
        return partial(failed, error)
    except MemoryError:
        return partial(failed, InputError("There is not enough memory for this."))
    except Exception as error:
        return partial(_raise, error)


def _raise(error: Exception) -> None:
    raise error


class Memo(Generic[T]):
    """A derived value that may lag. Asking starts the work; `ready` says to ask again.

    Work in progress is left to finish, so a quick stream of changes still yields values.
    """

    def __init__(self, worker: Worker, ready: Callable[[], None], title: str = "") -> None:
        self.value: T | None = None
        self._worker, self._ready, self._title = worker, ready, title
        self._key: object = None

    def get(self, key: object, compute: Callable[[], T], instant: bool = False) -> T | None:
        if key != self._key and instant:
            self._worker.cancel()
            self._key, self.value = key, compute()
        elif key != self._key and not self._worker.busy:
            # Work with a title can be cancelled, and must then be started again.
            self._key = None if self._title else key
            self._worker.start(compute, partial(self._store, key), title=self._title)
        return self.value

    def clear(self) -> None:
        self._worker.cancel()
        self._key = self.value = None

    def _store(self, key: object, value: T) -> None:
        self._key, self.value = key, value
        self._ready()
