"""The comparison of all 14 models, beside R's mclust.

Only the held-out sets are used, unless GMM_BENCHMARK_ALL is set. GMM_BENCHMARK_CACHE may name a
folder that keeps mclust's results for quick reruns; its times are then those of an earlier run.
"""

import os
import time
from dataclasses import dataclass
from statistics import median

import numpy as np

import gmm_explorer as gx

from . import mclust
from .labelled import Labelled, labelled_sets
from .measure import ms, print_table, shape

CODES = {"full": "VVV", "tied": "EEE", "diag": "VVI", "spherical": "VII"}
ONE_COLUMN = {"tied": "EII", "full": "VII"}


@dataclass(frozen=True)
class Outcome:
    """One set's results. Each pair is ours, then mclust's."""

    data: Labelled
    seconds: tuple[float, float]
    best_bic: tuple[float, float]
    cells: np.ndarray  # whether ours is no worse, for each cell that can be compared

    @property
    def speed_up(self):
        return self.seconds[1] / self.seconds[0]


def no_worse(ours, theirs):
    return ours <= theirs + 0.1 + 1e-5 * np.abs(theirs)


def grid(result, dimensions):
    """The BICs in mclust's layout, infinite where there is no fit, and which are degenerate."""
    bic = np.full((9, len(mclust.MODELS)), np.inf)
    degenerate = np.zeros(bic.shape, bool)
    codes = ONE_COLUMN if dimensions == 1 else CODES
    for row in result.selection:
        if row.bic is not None:
            cell = row.k - 1, mclust.MODELS.index(codes.get(row.covariance, row.covariance))
            bic[cell], degenerate[cell] = row.bic, row.degenerate
    return bic, degenerate


def compare(data):
    cache = os.environ.get("GMM_BENCHMARK_CACHE")
    theirs = mclust.cached(data, cache) if cache else mclust.run(data.rows)
    start = time.perf_counter()
    result = gx.fit(data.rows, "1-9", covariance="all", noise="off")
    seconds = time.perf_counter() - start
    bic, degenerate = grid(result, data.rows.shape[1])
    sound = np.isfinite(theirs.bic) & ~theirs.degenerate
    return Outcome(
        data,
        seconds=(seconds, theirs.seconds),
        best_bic=(bic[~degenerate].min(), theirs.bic[sound].min()),
        cells=no_worse(bic, theirs.bic)[sound & ~degenerate],
    )


def per_set(outcomes):
    for o in outcomes:
        yield (
            o.data.name,
            shape(*o.data.rows.shape, o.data.labels.max() + 1),
            " / ".join(map(ms, o.seconds)),
            f"{o.best_bic[0] - o.best_bic[1]:+,.1f}",
            f"{o.cells.sum()} of {len(o.cells)}",
        )


def speed_and_quality(outcomes):
    timed = [o for o in outcomes if 150 <= len(o.data.rows) <= 10_000]
    timed = [o for o in timed if 2 <= o.data.rows.shape[1] <= 13]
    worst = min(timed, key=lambda o: o.speed_up)
    yield f"Median speed-up, of {len(timed)} sets", f"{median(o.speed_up for o in timed):.1f}×"
    yield "Worst speed-up", f"{worst.speed_up:.1f}× ({worst.data.name})"
    winners = [no_worse(*o.best_bic) for o in outcomes]
    yield "Best BIC no worse, degenerate fits aside", f"{sum(winners)} of {len(winners)} sets"
    cells = np.concatenate([o.cells for o in outcomes])
    yield "Cells no worse, degenerate fits aside", f"{cells.mean():.1%} of {len(cells):,}"


def main():
    sets = [d for d in labelled_sets() if d.held_out or os.environ.get("GMM_BENCHMARK_ALL")]
    sets = [d for d in sets if d.rows.shape[1] <= 20]  # beyond, mclust takes minutes
    gx.fit(sets[0].rows[:100], "1-3", covariance="all")  # load the engine before timing it
    outcomes = [compare(data) for data in sets]
    print_table(["14 models × K = 1–9", "Against mclust"], speed_and_quality(outcomes))
    headings = ["Set", "Size", "Time, ours / mclust's", "Best BIC − mclust's", "Cells no worse"]
    print_table(headings, per_set(outcomes))
