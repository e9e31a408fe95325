"""Iterations against scikit-learn and Armadillo; growth, memory and loading."""

import subprocess
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

import gmm_explorer as gx
from gmm_explorer.tables.readers.formats import read_table
from gmm_explorer.tables.source import select
from gmm_explorer.tables.table import ReadOptions

from .measure import (
    in_new_process,
    mixture_rows,
    ms,
    print_table,
    seconds,
    shape,
    side_by_side,
    start_for,
)

# Each shape, and its iterations a measurement.
SOFT_EM = [
    ((20_000, 2, 5), 30),
    ((1_000_000, 2, 5), 3),
    ((200_000, 13, 16), 2),
    ((100_000, 39, 16), 2),
]
ROUNDS = 5


def ours(rows, start, algorithm, steps, **options):
    time.sleep(0.3)  # a peer's idle threads spin for a while
    run = gx.Run(rows, start, algorithm, **options)
    run.step()
    return seconds(lambda: [run.step() for _ in range(steps)]) / steps


def per_iteration(fit, steps):
    """The difference of two fits, so that a peer is not charged for its set-up."""
    with warnings.catch_warnings(action="ignore"):
        return (seconds(partial(fit, 1 + steps)) - seconds(partial(fit, 1))) / steps


def scikit_em(rows, start, iterations, covariance="full"):
    precisions = np.linalg.inv(start.vars)
    diagonals = precisions.diagonal(axis1=1, axis2=2)
    GaussianMixture(
        start.clusters,
        reg_covar=0,
        tol=0,
        max_iter=iterations,
        init_params="random_from_data",
        means_init=start.means,
        weights_init=start.priors,
        covariance_type=covariance,
        precisions_init={"diag": diagonals, "spherical": diagonals[:, 0]}.get(
            covariance, precisions
        ),
    ).fit(rows)


def scikit_kmeans(rows, start, iterations):
    fitted = KMeans(start.clusters, init=start.means.copy(), n_init=1, tol=0, max_iter=iterations)
    assert fitted.fit(rows).n_iter_ == iterations


def build_armadillo(folder):
    source, program = Path(__file__).with_name("armadillo.cpp"), folder / "armadillo"
    flags = ["-O3", "-march=native", "-fopenmp", "-DARMA_NO_DEBUG", "-larmadillo"]
    try:
        subprocess.run(["g++", source, "-o", program, *flags], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return program


def armadillo(program, rows, clusters, steps):
    rows.tofile(data := program.with_name("rows"))
    words = [program, data, *map(str, (*rows.shape, clusters, steps))]
    return float(subprocess.run(words, capture_output=True, check=True).stdout)


def iteration_rows(folder):
    program = build_armadillo(folder)
    for size, steps in SOFT_EM:
        rows = mixture_rows(*size)
        start = start_for(rows, size[2])
        measures = [
            partial(ours, rows, start, "em", 3 * steps),
            partial(ours, rows, start, "viterbi", 3 * steps),
            partial(per_iteration, partial(scikit_em, rows, start), steps),
            *[partial(armadillo, program, rows, size[2], steps)] * bool(program),
        ]
        soft, hard, *peers = side_by_side(ROUNDS, *measures)
        against = [f"{peer / soft:.1f}× ({ms(peer)})" for peer in peers] + ["not installed"]
        yield shape(*size), ms(soft), *against[:2], ms(hard)


def other_rows(folder):
    start = start_for(rows := mixture_rows(100_000, 39, 16), 16)
    for model in ("diag", "spherical"):
        mine, theirs = side_by_side(
            ROUNDS,
            partial(ours, rows, start, "em", 9, covariance=model),
            partial(per_iteration, partial(scikit_em, rows, start, covariance=model), 3),
        )
        yield (
            f"Soft EM, `{model}`, {shape(100_000, 39, 16)}",
            ms(mine),
            f"{theirs / mine:.1f}× scikit-learn",
        )
    for size in ((100_000, 39, 16), (1_000_000, 2, 5)):
        start = start_for(rows := mixture_rows(*size), size[2])
        mine, theirs = side_by_side(
            ROUNDS,
            partial(ours, rows, start, "kmeans", 15),
            partial(per_iteration, partial(scikit_kmeans, rows, start), 15),
        )
        yield f"K-means, {shape(*size)}", ms(mine), f"{theirs / mine:.1f}× scikit-learn"
    yield "Find clusters, 1,000,000 × 2", f"{seconds(lambda: gx.fit(rows)):.1f} s", ""

    pd.DataFrame(rows, columns=["a", "b"]).to_csv(path := folder / "rows.csv", index=False)
    mine, theirs = side_by_side(
        ROUNDS,
        partial(seconds, lambda: select(read_table(path, ReadOptions()))),
        partial(seconds, lambda: pd.read_csv(path)),
    )
    limit = f"`read_csv`: {ms(theirs)}"
    yield "Loading a CSV of 1,000,000 rows", ms(mine), limit


GROWTH = """

import gmm_explorer as gx
from benchmarks.measure import mixture_rows, seconds, start_for
def peak(): return int(next(l for l in open("/proc/self/status") if "VmHWM" in l).split()[1]) * 1024
gx.fit(mixture_rows(100, 2, 2), 2)
interpreter = peak()
rows = mixture_rows({count}, 2, 5)
whole = seconds(lambda: gx.fit(rows, 5))
memory = peak() - interpreter
run = gx.Run(rows, start_for(rows, 5))
print(sorted(seconds(run.step) for _ in range(7))[3], whole, memory, memory / rows.nbytes)
"""


def growth_rows():
    for count in (100_000, 1_000_000, 10_000_000):
        step, whole, memory, ratio = in_new_process(GROWTH.format(count=count))
        yield f"{count:,}", ms(step), f"{whole:.1f} s", f"{memory / 1e6:,.0f} MB ({ratio:.1f}×)"


def main():
    with tempfile.TemporaryDirectory() as folder:
        headings = [
            "Data",
            "Soft EM",
            "Against scikit-learn",
            "Against Armadillo",
            "Viterbi-EM",
        ]
        print_table(headings, iteration_rows(Path(folder)))
        print_table(["Work", "Time", "Against the peer"], other_rows(Path(folder)))
    headings = [
        "Points (× 2, K = 5)",
        "Soft-EM iteration",
        "Default `gx.fit`",
        "Its peak memory, data included",
    ]
    print_table(headings, growth_rows())
