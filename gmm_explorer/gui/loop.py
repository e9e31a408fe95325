"""Running the event loop until a window closes."""

import gc
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEventLoop, QTimer

from .window import MainWindow

_SWEEP_MILLISECONDS = 100
_MOST_YOUNG, _MOST_MIDDLE = 700, 10  # Python's usual thresholds
# A full collection stalls the window for a tenth of a second, so it waits for a lull if it can.
_FULL_ONE_DUE, _FULL_ONE_OVERDUE = 100, 300  # collections of the middle generation
_LULL = 30  # sweeps in a row that find no new objects
_TURN_SECONDS = 0.001  # that a worker may keep the interpreter; a repaint waits dozens of times


class Sweeper:
    """Collects garbage when it is called, in place of Python, which would do so on any thread."""

    def __init__(self) -> None:
        self._young = self._quiet = 0

    def __call__(self) -> None:
        young, middle, old = gc.get_count()
        self._quiet = self._quiet + 1 if abs(young - self._young) < 10 else 0
        self._young = young
        if old > (_FULL_ONE_DUE if self._quiet >= _LULL else _FULL_ONE_OVERDUE):
            gc.collect()
        elif young > _MOST_YOUNG:
            gc.collect(int(middle > _MOST_MIDDLE))


@contextmanager
def window_first() -> Iterator[None]:
    """The interpreter's settings while a window has the main thread."""
    # This timer also gives Python its chance to notice a signal.
    timer, sweep = QTimer(interval=_SWEEP_MILLISECONDS), Sweeper()
    timer.timeout.connect(lambda: sweep())
    timer.start()
    collecting, turn = gc.isenabled(), sys.getswitchinterval()
    gc.disable()  # Qt objects must die on their own thread
    sys.setswitchinterval(_TURN_SECONDS)
    try:
        yield
    finally:
        timer.stop()
        sys.setswitchinterval(turn)
        if collecting:
            gc.enable()


def wait_until_closed(window: MainWindow) -> None:
    """In a loop of its own, which also works inside IPython's. Ctrl+C closes the window."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        QTimer.singleShot(0, window, window.close_without_asking)

    loop = QEventLoop()
    window.closed.connect(loop.quit)
    main = threading.current_thread() is threading.main_thread()
    previous = signal.signal(signal.SIGINT, interrupt) if main else None
    with window_first():
        try:
            loop.exec()
        finally:
            window.empty()
            if previous is not None:
                signal.signal(signal.SIGINT, previous)
    if interrupted:
        raise KeyboardInterrupt
