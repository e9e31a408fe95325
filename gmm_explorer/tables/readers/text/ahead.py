"""Working on the next blocks of a text while one is being taken in."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

from ....core.threads import thread_count

Block = TypeVar("Block")
Made = TypeVar("Made")


def worked_ahead(
    work: Callable[[Block], Made], blocks: Iterable[Block]
) -> Iterator[tuple[Block, Made]]:
    """Each block with what `work` made of it, in order. A single block needs no thread."""
    rest, threads = iter(blocks), thread_count()
    if len(first := list(islice(rest, 2))) < 2 or threads < 2:
        yield from ((block, work(block)) for block in chain(first, rest))
        return
    waiting: deque[tuple[Block, Future[Made]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for block in chain(first, rest):
            waiting.append((block, pool.submit(work, block)))
            if len(waiting) > threads:
                oldest, made = waiting.popleft()
                yield oldest, made.result()
        yield from ((block, made.result()) for block, made in waiting)
