"""The likelihood-ratio test beside `mclustBootstrapLRT`, and how often it rejects a true null.

Needs R with mclust and jsonlite. The data sets are R's and mclust's, whose help pages credit them.
Both times include the fits to the real rows.
"""

import json
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd

import gmm_explorer as gx

from .measure import ms, print_table

DRAWS = 999  # mclust's default
TABLES, ROWS = 400, 200


def mclust_tests():
    command = ["Rscript", Path(__file__).with_suffix(".R"), str(DRAWS)]
    return json.loads(subprocess.check_output(command, text=True))


def compare(name, theirs):
    ks = range(1, len(theirs["p"]) + 2)
    result = gx.fit(np.array(theirs["rows"]), 1, covariance=theirs["model"], noise="off")
    times = []
    for _ in range(3):
        began, cpu_began = time.perf_counter(), time.process_time()
        table = result.fit_table(DRAWS, ks)
        times.append((time.perf_counter() - began, time.process_time() - cpu_began))
    seconds, cpu_seconds = np.median(times, axis=0)
    return (
        f"{name}, {theirs['model']}",
        f"{ms(seconds)} / {ms(theirs['seconds'])}",
        f"{theirs['seconds'] / seconds:.0f}",
        f"{theirs['cpu_seconds'] / cpu_seconds:.0f}",
        *(", ".join(f"{p:.3f}" for p in ps) for ps in (table.blrt_p[1:], theirs["p"])),
    )


def numbers(rng, k):
    return rng.normal(size=(ROWS, 2)) + 4 * rng.integers(k, size=(ROWS, 1))


def answers(rng, k):
    chances = 0.25 + 0.55 * rng.integers(k, size=(ROWS, 1))
    return pd.DataFrame(np.where(rng.random((ROWS, 6)) < chances, "yes", "no")).add_prefix("q")


def rounded(rng, k):
    return (1.5 * numbers(rng, k)).round()


NULLS = {
    "1 Gaussian, full": (numbers, 1, {"covariance": "full"}),
    "2 Gaussians, tied": (numbers, 2, {"covariance": "tied"}),
    "1 Gaussian, rounded, shrunk": (rounded, 1, {"covariance": "shrunk", "rounding": "use"}),
    "1 latent class": (answers, 1, {}),
    "2 latent classes": (answers, 2, {}),
}


def null_p_values(name, tables):
    make, k, options = NULLS[name]
    fits = (
        gx.fit(make(np.random.default_rng(seed), k), k, noise="off", seed=seed, **options)
        for seed in range(tables)
    )
    return np.array([fit.fit_table(99, k + 1).blrt_p[0] for fit in fits])


def main():
    headings = ["Set", "Time, ours / mclust's", "Times as fast", "By CPU time", "Our p", "mclust's"]
    print_table(headings, [compare(*found) for found in mclust_tests().items()])
    rates = [(name, f"{np.mean(null_p_values(name, TABLES) <= 0.05):.1%}") for name in NULLS]
    print_table(["True model", f"Rejected at 5%, of {TABLES} tables"], rates)
