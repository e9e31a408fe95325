"""Running the event loop until a window closes."""

import gc
import signal
import threading

from PySide6.QtCore import QEventLoop, QTimer

from .window import MainWindow

_SWEEP_MILLISECONDS = 100
_SWEEPS_BETWEEN_FULL_ONES = 100  # a full collection stalls the window for tens of milliseconds


def wait_until_closed(window: MainWindow) -> None:
    """In a loop of its own, which also works inside IPython's. Ctrl+C closes the window."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        QTimer.singleShot(0, window, window.close_without_asking)

    loop = QEventLoop()
    window.closed.connect(loop.quit)
    # This timer also gives Python its chance to notice a signal.
    sweeper = QTimer(loop, interval=_SWEEP_MILLISECONDS)
    sweeper.timeout.connect(_sweep)
    sweeper.start()
    main = threading.current_thread() is threading.main_thread()
    previous = signal.signal(signal.SIGINT, interrupt) if main else None
    collecting = gc.isenabled()
    gc.disable()  # it would run on any thread, and Qt objects must die on their own
    try:
        loop.exec()
    finally:
        sweeper.stop()
        window.empty()
        if collecting:
            gc.enable()
        if previous is not None:
            signal.signal(signal.SIGINT, previous)
    if interrupted:
        raise KeyboardInterrupt


def _sweep() -> None:
    (young, middle, old), (young_limit, middle_limit, _) = gc.get_count(), gc.get_threshold()
    if young > young_limit:
        gc.collect(2 if old > _SWEEPS_BETWEEN_FULL_ONES else int(middle > middle_limit))
