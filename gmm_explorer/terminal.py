"""Showing the progress of a long fit in a terminal."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from .engine.progress import Monitor

_SECONDS = 1.0  # quick work shows nothing


@contextmanager
def progress_line(title: str) -> Iterator[None]:
    """A line on standard error that rewrites itself. A log file gets none."""
    monitor, done = Monitor(), threading.Event()

    def show() -> None:
        line = ""
        while not done.wait(_SECONDS) and sys.stderr.isatty():
            line = f"{title}… " + ("" if monitor.fraction is None else f"{monitor.fraction:.0%}")
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        with monitor.watching():
            yield
    finally:
        done.set()
        thread.join()
