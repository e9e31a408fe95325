"""Spreading work over the cores without changing its result."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from contextvars import Context, ContextVar
from functools import cache
from itertools import chain, islice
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


def ordered_map(work: Callable[[T], R], tasks: Sequence[T]) -> Iterator[R]:
    """Results in the order of the tasks, so that sums do not depend on the thread count."""
    count = thread_count()
    if count == 1 or len(tasks) < 2 or _in_task.get():
        return map(work, tasks)
    return _shared_map(work, tasks, count - 1)


def _shared_map(work: Callable[[T], R], tasks: Sequence[T], others: int) -> Iterator[R]:
    """The caller takes tasks too: waking a thread, and being woken, would outlast a short one."""
    outcomes: list[SimpleQueue[Any]] = [SimpleQueue() for _ in tasks]
    waiting = deque(zip(tasks, outcomes, strict=True))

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

    try:
        for _ in range(min(others, len(tasks) - 1)):
            _pool(others, os.getpid()).submit(take)
        for outcome in outcomes:
            take(outcome.qsize)
            result, error = outcome.get()
            if error:
                raise error
            yield result
    finally:
        waiting.clear()


def worked_ahead(work: Callable[[T], R], tasks: Iterable[T]) -> Iterator[tuple[T, R]]:
    """Each task with its result, in order. Only a few are taken ahead, as they may be large."""
    rest, count = iter(tasks), thread_count()
    first = list(islice(rest, 2))
    if len(first) < 2 or count < 2:
        yield from ((task, work(task)) for task in chain(first, rest))
        return
    pool = _pool(count, os.getpid(), "gmm-ahead")  # so as not to wait behind a bootstrap
    waiting: deque[tuple[T, Future[R]]] = deque()
    try:
        for task in chain(first, rest):
            waiting.append((task, pool.submit(work, task)))
            if len(waiting) > count + 2:
                oldest, made = waiting.popleft()
                yield oldest, made.result()
        yield from ((task, made.result()) for task, made in waiting)
    finally:
        for _, made in waiting:
            made.cancel()


@cache
def _pool(threads: int, process: int, name: str = "gmm-pass") -> ThreadPoolExecutor:
    """One for each process, since a fork does not inherit threads."""
    return ThreadPoolExecutor(threads, name)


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
