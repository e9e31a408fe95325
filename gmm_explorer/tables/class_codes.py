"""A few whole numbers that stand for classes or categories."""

import re

import numpy as np

from . import vocabulary
from .samples import LONGEST_SCALE, ROWS_A_CODE, Sample


def is_coded(sample: Sample) -> bool:
    """Two or three values such as 0 and 1. Those of 4, 6 and 8 cylinders are amounts."""
    values = sample.distinct
    if len(values) > 3 or not sample.whole or len(sample.values) < ROWS_A_CODE * len(values):
        return False
    if sample.cells.limits is not None or sample.cells.ordered:
        return False
    small = values[0] >= -1 and values[-1] <= (9 if len(values) == 2 and sample.nameless else 3)
    return bool(small) and not re.fullmatch(vocabulary.QUANTITY, sample.name)


def is_class(sample: Sample, others: list[Sample]) -> bool:
    """Unlike a rating or a count, a class comes in blocks, or evenly and with its own means."""
    kinds, count = len(sample.distinct), len(sample.values)
    if not (others and sample.whole and kinds <= min(50, count / ROWS_A_CODE)):
        return False
    if sample.distinct[0] < -1 or sample.distinct[0] > 2 or sample.distinct[-1] > 2 * kinds:
        return False
    varied = [other for other in others if len(other.distinct) > LONGEST_SCALE]
    if np.count_nonzero(np.diff(sample.values)) < kinds:
        # A table of ratings may be sorted by one of them, which then shares their scale.
        return not any(np.array_equal(other.distinct, sample.distinct) for other in others)
    if kinds == 2 and all(len(other.distinct) > 3 for other in others):
        return True
    sizes = np.bincount(np.searchsorted(sample.distinct, sample.values))
    if 2 * len(varied) <= len(others) or 4 * sizes.min() < sizes.max():
        return False
    return any(_share_explained(sample, other) > 0.5 for other in varied)


def _share_explained(classes: Sample, other: Sample) -> float:
    both = np.isfinite(classes.cells.numbers) & np.isfinite(other.cells.numbers)
    if not both.any():
        return 0.0
    codes = np.searchsorted(classes.distinct, classes.cells.numbers[both])
    values = other.cells.numbers[both] / np.abs(other.distinct).max()
    values -= values.mean()
    between = np.bincount(codes, values) ** 2 / np.maximum(1, np.bincount(codes))
    return float(between.sum() / (values @ values or 1))
