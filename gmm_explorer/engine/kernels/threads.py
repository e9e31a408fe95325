"""Spreading work over the cores without changing its result."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 8  # beyond this the interpreter lock eats the gain


def thread_count() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return min(len(affinity(0)) if affinity else os.cpu_count() or 1, _MOST_THREADS)


def ordered_map(work: Callable[[T], R], tasks: Sequence[T]) -> Iterator[R]:
    """Results in the order of the tasks, so that sums do not depend on the thread count.

    The calling thread works too, and no thread outlives the call.
    """
    count = min(thread_count(), len(tasks)) - 1
    if count < 1:
        yield from map(work, tasks)
        return
    waiting = deque(enumerate(tasks))
    done: dict[int, R] = {}

    def work_on_next() -> bool:
        try:
            index, task = waiting.popleft()
        except IndexError:
            return False
        done[index] = work(task)
        return True

    def help_out() -> None:
        while work_on_next():
            pass

    with ThreadPoolExecutor(count, thread_name_prefix="gmm-pass") as pool:
        helpers = [pool.submit(help_out) for _ in range(count)]
        try:
            for index in range(len(tasks)):
                while index not in done and work_on_next():
                    pass
                if index not in done:
                    for helper in helpers:
                        helper.result()
                yield done.pop(index)
        finally:
            waiting.clear()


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
