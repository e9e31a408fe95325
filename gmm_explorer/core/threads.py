"""Spreading work over the cores without changing its result."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from contextvars import Context, ContextVar
from functools import cache
from itertools import islice
from queue import SimpleQueue
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 8  # beyond this the interpreter lock eats the gain
_in_task = ContextVar("in_task", default=False)


def thread_count() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return min(len(affinity(0)) if affinity else os.cpu_count() or 1, _MOST_THREADS)


def ordered_map(work: Callable[[T], R], tasks: Iterable[T]) -> Iterator[R]:
    """Results in the order of the tasks, so that sums do not depend on the thread count.

    Of a stream of tasks only a few are taken ahead, as they may be large.
    """
    ahead = len(tasks) if isinstance(tasks, Sized) else thread_count() + 2
    if ahead < 2 or _in_task.get() or (count := thread_count()) == 1:
        return map(work, tasks)
    return _shared_map(work, iter(tasks), ahead, count - 1)


def _shared_map(work: Callable[[T], R], tasks: Iterator[T], ahead: int, others: int) -> Iterator[R]:
    """The caller takes tasks too: waking a thread, and being woken, would outlast a short one."""
    outcomes: deque[SimpleQueue[Any]] = deque()
    waiting: deque[tuple[T, SimpleQueue[Any]]] = deque()

    def attempt(task: T) -> tuple[R | None, Exception | None]:
        _in_task.set(True)
        try:
            return work(task), None
        except Exception as error:
            return None, error

    def take(until: Callable[[], int] = bool) -> None:
        with suppress(IndexError):  # none is waiting
            while not until():
                task, outcome = waiting.popleft()
                outcome.put(Context().run(attempt, task))

    def add(count: int) -> None:
        before = len(outcomes)
        for task in islice(tasks, count):
            outcomes.append(SimpleQueue())
            waiting.append((task, outcomes[-1]))
        for _ in range(min(others, len(outcomes) - max(before, 1))):
            _pool(others, os.getpid()).submit(take)

    try:
        add(ahead)
        while outcomes:
            take(outcomes[0].qsize)
            result, error = outcomes.popleft().get()
            if error:
                raise error
            add(1)
            yield result
    finally:
        waiting.clear()


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One for each process, since a fork does not inherit threads."""
    return ThreadPoolExecutor(threads, "gmm-pass")


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class _SerialBlas:
    """Holds BLAS to one thread. The setting is process-wide, so the last one out restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._restore = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._holders:
                self._restore.enter_context(_blas().limit(limits=1))
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._restore.close()


serial_blas = _SerialBlas()
