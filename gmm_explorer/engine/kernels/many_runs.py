"""Many short runs on small data in one call, where Python's overhead would be most of the time."""

from typing import Any

from ...core.arrays import Floats, Integers
from .compiler import DATA, FITS, INT, LABELS, MATRIX, RUNS, SCRATCH, SLABS, VECTOR, kernel
from .e_step import e_step
from .layout import DONE, FACTORS, SUMMED, SUMS
from .loop import advance


@kernel(DATA, LABELS, FITS, SLABS, MATRIX, RUNS, VECTOR, SCRATCH, INT)
def advance_all(
    data: Any,
    labels: Integers,
    fits: Floats,
    work: Floats,
    columns: Floats,
    runs: Any,
    totals: Floats,
    scratch: Any,
    passes: int,
) -> bool:
    """Whether all runs are done. If so many passes were not enough, the next call goes on.

    Several rows of weights, and as many stretches of `labels`, are dealt out evenly to the runs.
    """
    values, weights, variances, codes, tiled, noise_costs, levels = data
    count = values.shape[1]
    for which in range(len(runs)):
        run, fit, row = runs[which], fits[which], which * len(weights) // len(runs)
        own = values, weights[row : row + 1], variances, codes, tiled, noise_costs, levels
        its_labels = labels[row * count : (row + 1) * count]
        while run.phase != DONE:
            if run.phase > SUMMED:
                if not passes:
                    return False
                passes -= 1
                e_step(
                    own, None, 0, count, work[FACTORS], run.rule, run.sums,
                    fit[SUMS], totals, its_labels, columns[:0], columns[:0], scratch,
                )  # fmt: skip
            advance(fit, work, columns, levels, run, totals)
    return True
