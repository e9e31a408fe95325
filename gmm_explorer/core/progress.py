"""Progress and cancellation for long work, without a callback in every signature."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Cancelled(Exception):
    """Unwinds the work of a cancelled monitor."""


class Monitor:
    """Watches one piece of work. Any thread may cancel it or read its fraction."""

    def __init__(self) -> None:
        self.fraction: float | None = None
        self._cancelled = threading.Event()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    @contextmanager
    def watching(self) -> Iterator[None]:
        token = _monitor.set(self)
        try:
            yield
        finally:
            _monitor.reset(token)


_UNWATCHED = Monitor()
_monitor = ContextVar("monitor", default=_UNWATCHED)
_span = ContextVar("span", default=(0.0, 1.0))


def current_monitor() -> Monitor:
    return _monitor.get()


def checkpoint(fraction: float | None = None) -> None:
    """Stop here if the work is cancelled; report how much of the current stage is done."""
    monitor = _monitor.get()
    monitor.check()
    if fraction is not None:
        start, length = _span.get()
        monitor.fraction = max(monitor.fraction or 0.0, start + length * min(fraction, 1.0))


@contextmanager
def stage(index: int, count: int) -> Iterator[None]:
    """Make the fractions reported inside count as one of `count` equal parts."""
    start, length = _span.get()
    token = _span.set((start + length * index / count, length / count))
    try:
        checkpoint(0.0)
        yield
    finally:
        _span.reset(token)


def chunks(count: int, size: int = 131_072) -> Iterator[slice]:
    """Slices that cover `count` items, with a chance to cancel before each."""
    for start in range(0, count, size):
        checkpoint()
        yield slice(start, min(start + size, count))
