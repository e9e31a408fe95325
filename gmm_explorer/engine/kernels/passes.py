"""Making the passes that the loop asks for: in chunks, on threads, with a chance to cancel."""

import math
import threading
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ...core.arrays import Floats, Integers
from ...core.progress import current_monitor
from ...core.threads import ordered_map
from ..data.points import ByGaps, Points
from . import loading
from .layout import (
    DONE,
    EXTRA,
    FACTORS,
    FULL_SUMS,
    GIVEN,
    HARD,
    MEAN,
    NOISE,
    SUMMED,
    SUMS,
    TILE,
    WORK_SLABS,
    Runs,
)

_CHUNK_WORK, _SHARE_WORK = 30_000_000, 2_000_000  # of a pass, and of a batch, for the first thread
_MOST_CHUNK_WORK = 200_000_000
_USUAL_CHUNKS = 8
_CALL_WORK = 100_000_000  # between two chances to cancel
SMALL_PASS, _PASSES_BETWEEN_CHECKS = 1_000_000, 200
_MOST_KEPT = 400  # numbers in a cluster's slab, for a scratch that is used again

Scratch = tuple[Floats, Floats, Floats]
NO_VALUES, NO_LABELS, NO_TABLE = np.empty(0), np.empty(0, np.uint8), np.empty((0, 0))
_NO_CODES = np.empty((0, 0), np.uint8)


def work_per_point(clusters: int, dimensions: int, tilted: bool = True, levels: int = 0) -> int:
    """In multiplications, roughly."""
    return clusters * (24 + dimensions * (dimensions + 4 if tilted else 5) + 2 * levels)


def pass_work(points: Points, clusters: int, tilted: bool = True) -> int:
    levels = points.blocks.level_count
    return points.count * work_per_point(clusters, points.dimensions, tilted, levels)


def blank_scratch(slab: Floats) -> Scratch:
    """It serves until this thread asks again."""
    small = slab.shape[-2] * slab.shape[-1] <= _MOST_KEPT
    memory, scratch = (_kept if small else _scratch)(threading.get_ident(), *slab.shape[-3:])
    memory.fill(0)
    return scratch


def _scratch(thread: int, clusters: int, rows: int, even: int) -> tuple[Floats, Scratch]:
    """The tile begins on a cache line. A row has room for a strip beyond it, and an odd number of
    cache lines, which spreads the rows over the cache."""
    features = (rows - even - 3) * even
    size, length = (9 + clusters + 2 * even + features) * (TILE + 40), TILE + 40
    memory = np.empty(8 + size + 2 * (sums := (clusters + 1) * (features + 3)))
    skipped = -memory.__array_interface__["data"][0] // 8 % 8
    slopes, summed = memory[-2 * sums :].reshape(2, clusters + 1, features + 3)
    return memory, (memory[skipped : skipped + size].reshape(-1, length), slopes, summed)


_kept = lru_cache(32)(_scratch)


def _chunk_size(points: Points, clusters: int, tilted: bool) -> int:
    """It depends on nothing but the data's size, so the number of threads changes no bit."""
    if (work := pass_work(points, clusters, tilted)) <= _CHUNK_WORK:
        return points.count
    # Each chunk has its overhead, so their number grows slower than the work.
    chunks = max(
        min(math.ceil(math.sqrt(work / _CHUNK_WORK)), _USUAL_CHUNKS), work // _MOST_CHUNK_WORK
    )
    return math.ceil(points.count / max(1, chunks + chunks % 2 * (chunks > 1)))


def _data(points: Points, gaussian: bool) -> tuple[Any, ...]:
    """As the kernels take it. To K-means an interval is its midpoint."""
    cells = points.cells
    return (
        points.values,
        NO_TABLE if points.weights is None else points.weights[None],
        cells.variances if gaussian and cells.variances is not None else NO_TABLE,
        _NO_CODES if cells.codes is None else cells.codes,
        points.tiled_levels,
        points.level_noise_costs,
        points.level_table,
    )


def make_pass(
    points: Points,
    factors: Floats,
    rule: int,
    wanted_sums: int,
    sums: Floats,
    labels: Integers = NO_LABELS,
    costs: Floats = NO_VALUES,
    table: Floats = NO_TABLE,
) -> Floats:
    """Adds to `sums`, fills those of the last three that are given, and gives the totals."""
    loading.load("steps")
    from .e_step import e_step
    from .gaps import e_step_with_gaps

    size, monitor = _chunk_size(points, len(factors), wanted_sums == FULL_SUMS), current_monitor()
    if points.gaps is not None and rule != GIVEN:
        return _pass_in_groups(
            points.by_gaps, factors, rule, wanted_sums, sums, labels, costs, table
        )
    gaussian = rule == GIVEN or factors[0, NOISE, 1] > 0
    data, limits = _data(points, gaussian), points.cells.limits if rule != GIVEN else None

    def chunk(first: int) -> tuple[Floats, Floats]:
        monitor.check()
        own, totals = blank.copy() if several else sums, np.empty(4)
        last, scratch = min(first + size, points.count), blank_scratch(factors)
        given = data, limits if gaussian else None, first, last, factors, rule, wanted_sums
        outputs = own, totals, labels, costs[None], table, scratch
        if isinstance(points, ByGaps):
            work = np.zeros((3, *factors.shape))
            e_step_with_gaps(*given, *outputs, points.edges, points.patterns, work)
        else:
            e_step(*given, *outputs)
        return own, totals

    if not (several := size < points.count):
        return chunk(0)[1]
    blank, totals = sums.copy(), np.zeros(4)
    for part, its_totals in ordered_map(chunk, range(0, points.count, size)):
        sums[:, :MEAN] += part[:, :MEAN]
        sums[:, EXTRA:] += part[:, EXTRA:]
        totals += its_totals
    return totals


def _pass_in_groups(
    points: ByGaps, factors: Floats, rule: int, wanted_sums: int, sums: Floats, *outputs: Any
) -> Floats:
    """The outputs are in the rows' own order."""
    labels, *others = outputs
    grouped = [labels.take(points.order) if labels.size else labels, *map(np.zeros_like, others)]
    totals = make_pass(points, factors, rule, wanted_sums, sums, *grouped)
    for output, found in zip(outputs, grouped, strict=True):
        if output.size:
            found.take(points.places, axis=-1, out=output, mode="clip")
    return totals


def drive(points: Points, fits: Floats, runs: Runs, columns: Floats, labels: Integers) -> Floats:
    """Take each run to its end. `fits` is one fit for each, and is changed in place.

    Gives the factors of the last pass.
    """
    loading.load("steps")
    from .loop import advance

    work, totals = np.zeros((WORK_SLABS, *fits.shape[2:])), np.zeros(4)
    for fit, run in zip(fits, runs, strict=True):
        while run["phase"] != DONE:
            if run["phase"] > SUMMED:
                rule, wanted = int(run["rule"]), int(run["sums"])
                totals = make_pass(points, work[FACTORS], rule, wanted, fit[SUMS], labels)
            advance(fit, work, columns, points.level_table, run, totals)
    return np.asarray(work[FACTORS])


def drive_quickly(points: Points, fits: Floats, runs: Runs, columns: Floats) -> None:
    """The same for runs whose ends alone matter. They share the threads, and on small data do not
    return to Python between passes."""
    advance_all, points, (clusters, _, even) = _advance_all(), points.tallied, fits.shape[2:]
    each, first, monitor = pass_work(points, clusters), runs[0], current_monitor()
    work = each + 20 * even * work_per_point(clusters, points.dimensions)
    data, hard = _data(points, first["gaussian"]), first["rule"] == HARD

    def share(part: slice) -> None:
        labels = np.zeros(points.count, np.uint8) if hard else NO_LABELS
        if each > _CHUNK_WORK or points.incomplete:
            with monitor.watching():
                drive(points, fits[part], runs[part], columns, labels)
            return
        state = fits[part], np.zeros((WORK_SLABS, *fits.shape[2:])), columns, runs[part]
        spare = np.zeros(4), blank_scratch(fits), 1 + _CALL_WORK // work
        monitor.check()
        while not advance_all(data, labels, *state, *spare):
            monitor.check()

    # A hard run compares its labels with those of the run before it, so the shares must not vary.
    passes = min(10, int(first["steps"] - first["iteration"]) + 1)
    shares = min(len(runs), _USUAL_CHUNKS, 1 + len(runs) * passes * work // _SHARE_WORK)
    size = math.ceil(len(runs) / shares)
    for _ in ordered_map(share, [slice(at, at + size) for at in range(0, len(runs), size)]):
        pass


def labelled(points: Points, fits: Floats, runs: Runs, columns: Floats) -> Integers:
    """The labels of the last pass of one short run."""
    labels = np.zeros(points.count, np.uint8)
    if are_few(points, fits.shape[2]):
        drive_each(points, [{}], fits, runs, columns, labels[None])
    else:
        drive(points, fits, runs, columns, labels)
    return labels


@cache
def _advance_all() -> Any:
    loading.load()
    from .many_runs import advance_all

    return advance_all


def are_few(points: Points, clusters: int) -> bool:
    """Whether Python's overhead would be most of a short fit's time, which `drive_each` spares."""
    return pass_work(points, clusters) <= SMALL_PASS and not points.incomplete


def drive_each(
    points: Points,
    changes: Sequence[Mapping[str, Any]],
    fits: Floats,
    runs: Runs,
    columns: Floats,
    labels: Integers | None = None,
) -> None:
    """The same on a few points, with as many runs for each of their `changes`: other values,
    weights, variances or codes. `labels` has a row for each change."""
    advance_all = _advance_all()
    values, weights, variances, codes, *rest = _data(points, runs["gaussian"][0])
    usual = {"values": values, "weights": weights, "variances": variances, "codes": codes}
    work, each = np.zeros((WORK_SLABS, *fits.shape[2:])), len(runs) // len(changes)
    spare, monitor = (np.zeros(4), blank_scratch(fits), _PASSES_BETWEEN_CHECKS), current_monitor()
    for at, change in enumerate(changes):
        data, own = (*{**usual, **change}.values(), *rest), slice(at * each, (at + 1) * each)
        state = NO_LABELS if labels is None else labels[at], fits[own], work, columns, runs[own]
        monitor.check()
        while not advance_all(data, *state, *spare):
            monitor.check()
