"""The pass over the data: attribute a cache-sized block, add up its statistics, move on."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers
from ..points import Points
from ..progress import current_monitor
from .classifier import Classifier, block_size, label_type
from .threads import ordered_map, serial_blas

_BLOCK_VALUES = 400_000  # smaller blocks make threads queue for the interpreter lock
_MOST_TASKS = 64
_UNBUFFERED = 128  # NumPy copies broadcast rows that are shorter than its buffer
_FEW_DIMENSIONS = 3  # up to here, dot products beat BLAS's matrix product


@dataclass
class Sums:
    """Share-weighted sums of 1 (K), of offsets (K×D) and of their outer products (K×D×D)."""

    cost: float
    sizes: Floats
    offsets: Floats
    squares: Floats | None

    def add(self, other: "Sums") -> None:
        self.cost += other.cost
        self.sizes += other.sizes
        self.offsets += other.offsets
        if self.squares is not None and other.squares is not None:
            self.squares += other.squares


@dataclass(frozen=True)
class SufficientStatistics:
    """What one pass found. The offsets in `sums` are measured from `centres`."""

    sums: Sums
    centres: Floats
    labels: Integers


_idle_memory: list[Floats] = []  # reused, since a fresh array costs a page fault every 4 kB


@contextmanager
def _borrowed(size: int) -> Iterator[Floats]:
    try:
        memory = _idle_memory.pop()
    except IndexError:
        memory = np.empty(0)
    memory = memory if memory.size >= size else np.empty(size)
    yield memory
    _idle_memory.append(memory)


def _carve(memory: Floats, clusters: int, dimensions: int, count: int) -> tuple[Floats, ...]:
    """Two K×D×B arrays and one K×B."""
    size = clusters * dimensions * count
    first, second = memory[: 2 * size].reshape(2, clusters, dimensions, count)
    return first, second, memory[2 * size : 2 * size + clusters * count].reshape(clusters, count)


def e_step(
    points: Points, classifier: Classifier, *, squares: bool, centres: Floats | None = None
) -> SufficientStatistics:
    """Attribute every point, and sum about `centres` (by default the classifier's means)."""
    clusters, dimensions = classifier.means.shape
    labels = np.empty(points.count, label_type(clusters))
    blocks = math.ceil(points.count / block_size(clusters, dimensions, _BLOCK_VALUES))
    size = math.ceil(points.count / blocks)
    monitor = current_monitor()

    def block_statistics(start: int, memory: Floats) -> Sums:
        monitor.check()
        part = slice(start, start + size)
        block = points.values[:, part]
        offsets, spare, responsibilities = _carve(memory, clusters, dimensions, block.shape[1])
        np.subtract(block, classifier.means[:, :, None], out=offsets)
        costs, labels[part] = classifier.assign(
            classifier.costs_of(offsets, spare, responsibilities)
        )
        if points.weights is not None:
            responsibilities *= points.weights[part]
            costs *= points.weights[part]
        if centres is not None:
            np.subtract(block, centres[:, :, None], out=offsets)
        return Sums(
            float(costs.sum()),
            responsibilities.sum(axis=1),
            np.vecdot(offsets, responsibilities[:, None, :]),
            _outer_products(offsets, responsibilities, spare) if squares else None,
        )

    def task_statistics(starts: range) -> Sums:
        with _borrowed(clusters * (2 * dimensions + 1) * size) as memory, np.errstate():
            np.setbufsize(_UNBUFFERED)  # until errstate ends
            sums = block_statistics(starts[0], memory)
            for start in starts[1:]:
                sums.add(block_statistics(start, memory))
        return sums

    starts = range(0, points.count, size)
    each = math.ceil(len(starts) / _MOST_TASKS)
    tasks = [starts[i : i + each] for i in range(0, len(starts), each)]
    with serial_blas:
        results = ordered_map(task_statistics, tasks)
        total = next(results)
        for sums in results:
            total.add(sums)
    return SufficientStatistics(total, classifier.means if centres is None else centres, labels)


def _outer_products(offsets: Floats, responsibilities: Floats, spare: Floats) -> Floats:
    """Σₙ shareₖₙ · offsetₖₙ offsetₖₙᵀ. Overwrites all three arguments."""
    if offsets.shape[1] <= _FEW_DIMENSIONS:
        np.multiply(offsets, responsibilities[:, None, :], out=spare)
        return np.asarray(np.vecdot(spare[:, :, None, :], offsets[:, None, :, :]))
    # A matrix times its own transpose takes BLAS half the work of a general product.
    offsets *= np.sqrt(responsibilities, out=responsibilities)[:, None, :]
    return offsets @ offsets.transpose(0, 2, 1)
