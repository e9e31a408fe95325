"""Timing, and the data that the speed benchmarks share."""

import subprocess
import sys
import time
from statistics import median

import numpy as np

import gmm_explorer as gx


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(rounds, *measures):
    """The median of each measure. They take turns, so that a noisy moment hits them all."""
    return [
        median(times)
        for times in zip(*([m() for m in measures] for _ in range(rounds)), strict=True)
    ]


def mixture_rows(count, dimensions, clusters):
    """Overlapping Gaussians, filled in pieces so that no temporary is as large as the data."""
    rng = np.random.default_rng(0)
    centres = rng.normal(scale=5 / dimensions**0.5, size=(clusters, dimensions))
    rows = rng.standard_normal((count, dimensions))
    for start in range(0, count, 100_000):
        part = rows[start : start + 100_000]
        part += centres[rng.integers(clusters, size=len(part))]
    return rows


def start_for(rows, clusters):
    shapes = [np.cov(rows[:10_000].T)] * clusters
    return gx.Mixture(rows[:clusters], shapes, np.full(clusters, 1 / clusters))


def in_new_process(code):
    """What the code prints, as numbers."""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    return [float(word) for word in done.stdout.split()]


def ms(time):
    return f"{1000 * time:,.{2 if time < 0.01 else 1 if time < 0.1 else 0}f} ms"


def shape(count, dimensions, clusters):
    return f"{count:,} × {dimensions}, K = {clusters}"


def print_table(headings, rows):
    for cells in (headings, ["---"] * len(headings)):
        print("| " + " | ".join(cells) + " |")
    for cells in rows:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    print(flush=True)
