"""Runs on the same few points, each with its own weights, at one compiled call a run."""

import sys

import numpy as np

from ...core.arrays import Floats, Integers
from ...core.progress import current_monitor
from . import loading
from .layout import WORK_BLOCKS, Runs
from .passes import new_scratch


def drive_reweighted(
    values: Floats, weights: Floats, fits: Floats, runs: Runs, columns: Floats
) -> Integers:
    """Take each run to its end, with its row of `weights`. Gives the labels, runs × points."""
    loading.load()
    from .batch import advance_all

    clusters, _, even = fits.shape[2:]
    labels, work = np.zeros(weights.shape, np.uint8), np.zeros((WORK_BLOCKS, *fits.shape[2:]))
    spare, monitor = (np.zeros(4), new_scratch(clusters, even), sys.maxsize), current_monitor()
    for at in range(len(runs)):
        monitor.check()
        one = slice(at, at + 1)
        advance_all(values, weights[at], labels[at], fits[one], work, columns, runs[one], *spare)
    return labels
