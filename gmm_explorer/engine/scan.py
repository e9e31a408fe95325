"""The pass over the data: attribute a cache-sized block, add up its statistics, move on."""

import math
import threading
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Integers
from .classifier import Classifier, block_size, label_type
from .points import Points
from .progress import current_monitor
from .threads import ordered_map, serial_blas

_BLOCKS_PER_TASK = 8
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
class Tally:
    """What one pass found. The offsets in `sums` are measured from `centres`."""

    sums: Sums
    centres: Floats
    labels: Integers


class _Scratch(threading.local):
    """Each thread's reusable memory: fresh arrays of this size cost a page fault every 4 kB."""

    memory = np.empty(0)

    def carve(self, clusters: int, dimensions: int, count: int) -> tuple[Floats, Floats, Floats]:
        shape = (clusters, dimensions, count)
        size = math.prod(shape)
        end = 2 * size + clusters * count
        if self.memory.size < end:
            self.memory = np.empty(end)
        return (
            self.memory[:size].reshape(shape),
            self.memory[size : 2 * size].reshape(shape),
            self.memory[2 * size : end].reshape(clusters, count),
        )


_scratch = _Scratch()


def scan(
    points: Points, classifier: Classifier, *, squares: bool, centres: Floats | None = None
) -> Tally:
    """Attribute every point, and sum about `centres` (by default the classifier's means)."""
    clusters, dimensions = classifier.means.shape
    labels = np.empty(points.count, label_type(clusters))
    size = block_size(clusters, dimensions)
    monitor = current_monitor()

    def scan_block(start: int) -> Sums:
        monitor.check()
        part = slice(start, start + size)
        block = points.values[:, part]
        offsets, spare, shares = _scratch.carve(clusters, dimensions, block.shape[1])
        np.subtract(block, classifier.means[:, :, None], out=offsets)
        costs, labels[part] = classifier.share_out(classifier.costs_of(offsets, spare, shares))
        if points.weights is not None:
            shares *= points.weights[part]
            costs *= points.weights[part]
        if centres is not None:
            np.subtract(block, centres[:, :, None], out=offsets)
        return Sums(
            float(costs.sum()),
            shares.sum(axis=1),
            np.vecdot(offsets, shares[:, None, :]),
            _outer_products(offsets, shares, spare) if squares else None,
        )

    def scan_task(starts: range) -> Sums:
        sums = scan_block(starts[0])
        for start in starts[1:]:
            sums.add(scan_block(start))
        return sums

    starts = range(0, points.count, size)
    tasks = [starts[i : i + _BLOCKS_PER_TASK] for i in range(0, len(starts), _BLOCKS_PER_TASK)]
    with serial_blas:
        results = ordered_map(scan_task, tasks)
        total = next(results)
        for sums in results:
            total.add(sums)
    return Tally(total, classifier.means if centres is None else centres, labels)


def _outer_products(offsets: Floats, shares: Floats, spare: Floats) -> Floats:
    """Σₙ shareₖₙ · offsetₖₙ offsetₖₙᵀ. Overwrites all three arguments."""
    if offsets.shape[1] <= _FEW_DIMENSIONS:
        np.multiply(offsets, shares[:, None, :], out=spare)
        return np.asarray(np.vecdot(spare[:, :, None, :], offsets[:, None, :, :]))
    # A matrix times its own transpose takes BLAS half the work of a general product.
    offsets *= np.sqrt(shares, out=shares)[:, None, :]
    return offsets @ offsets.transpose(0, 2, 1)
