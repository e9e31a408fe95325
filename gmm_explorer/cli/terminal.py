"""The standard streams and Ctrl+C. Nothing that happens to standard error may cost a result."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from ..core.errors import InputError
from ..core.progress import Monitor

_SECONDS = 1.0  # quick work shows nothing


def _exit(*_: object) -> None:
    os._exit(130)


def exit_on_interrupt() -> None:
    """Libraries that are loading swallow a KeyboardInterrupt, or turn it into another error."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _exit)


@contextmanager
def unwinding_on_interrupt() -> Iterator[None]:
    """For work that has something to clear up, such as a half-written file."""
    if signal.getsignal(signal.SIGINT) is not _exit:
        yield
        return
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, _exit)


def settle_standard_error() -> None:
    """`print` takes a closed one for standard output, and a full one spoils the exit status."""
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w", errors="replace")  # noqa: PTH123, SIM115
    tell("", end="")


def tell(text: str, end: str = "\n") -> None:
    """On standard error, if that can be written."""
    try:
        print(text, end=end, file=sys.stderr, flush=True)
    except (OSError, ValueError):
        _discard(sys.stderr)


def check_standard_output() -> None:
    if sys.stdout is None:
        raise InputError("Cannot write the result: standard output is closed. Name a file with -o.")


@contextmanager
def printing() -> Iterator[None]:
    """Around the writing of a result to standard output."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        _discard(sys.stdout)
        if not isinstance(error, BrokenPipeError):  # the reader has seen enough, as `head` does
            raise InputError(f"Cannot write the result: {error.strerror}.") from error


def _discard(stream: TextIO) -> None:
    """Or the exit would flush it, and fail, again."""
    with suppress(OSError, ValueError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), stream.fileno())


@contextmanager
def progress_line(title: str) -> Iterator[None]:
    """A line on standard error that rewrites itself. A log file gets none."""
    monitor, done = Monitor(), threading.Event()

    def show() -> None:
        line = ""
        while not done.wait(_SECONDS) and sys.stderr.isatty():
            line = f"{title}… " + ("" if monitor.fraction is None else f"{monitor.fraction:.0%}")
            tell(f"\r{line}", end="")
        if line:
            tell(f"\r{' ' * len(line)}\r", end="")

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        with monitor.watching():
            yield
    finally:
        done.set()
        thread.join()
