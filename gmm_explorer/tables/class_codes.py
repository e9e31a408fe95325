"""A few whole numbers that stand for classes or categories."""

import re
from collections.abc import Mapping

import numpy as np

from ..core.arrays import Floats, Integers
from . import vocabulary
from .samples import LONGEST_SCALE, ROWS_A_CODE, SAMPLE, Sample
from .table import Column

_MANY_COUNTS, _MOSTLY = 15, 0.75


def is_coded(sample: Sample) -> bool:
    """Two or three values such as 0 and 1. Those of 4, 6 and 8 cylinders are amounts."""
    values = sample.distinct
    if len(values) > 3 or not sample.whole or len(sample.values) < ROWS_A_CODE * len(values):
        return False
    if sample.cells.limits is not None or sample.cells.ordered:
        return False
    small = values[0] >= -1 and values[-1] <= (9 if len(values) == 2 and sample.nameless else 3)
    return bool(small) and not re.fullmatch(vocabulary.QUANTITY, sample.name)


def rare_counts(columns: Mapping[int, Column]) -> set[int]:
    """In a table of counts, such as of words or species, those that are mostly 0."""
    if len(columns) < _MANY_COUNTS:
        return set()
    heads = {at: column.numbers[:SAMPLE] for at, column in columns.items()}
    known = {at: head[np.isfinite(head)] for at, head in heads.items()}
    counts = {at: v for at, v in known.items() if v.size and not (v.min() or (v % 1).any())}
    if sum(v.max() > 3 for v in counts.values()) < max(_MANY_COUNTS, len(columns) / 2):
        return set()
    return {at for at, values in counts.items() if np.mean(values == 0) > _MOSTLY}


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
    known = np.isfinite(sample.cells.numbers)
    codes = np.where(known, np.searchsorted(sample.distinct, sample.cells.numbers), -1)
    return any(_share_explained(codes, other.cells.numbers) > 0.5 for other in varied)


def explained_by_levels(text: Column, measurements: list[Floats]) -> float:
    """The most of any one's variance, less what as many levels would explain by chance."""
    if text.codes is None:
        return 0.0
    levels, codes = np.unique(text.texts[text.codes].astype("U40"), return_inverse=True)
    codes = np.where(text.codes < 0, -1, codes)
    chance = len(levels) / max(1, int((codes >= 0).sum()))
    return max(0.0, max(_share_explained(codes, values) for values in measurements) - chance)


def _share_explained(classes: Integers, numbers: Floats) -> float:
    both = (classes >= 0) & np.isfinite(numbers)
    if not both.any():
        return 0.0
    codes, values = classes[both], numbers[both] / (np.abs(numbers[both]).max() or 1)
    values -= values.mean()
    between = np.bincount(codes, values) ** 2 / np.maximum(1, np.bincount(codes))
    return float(between.sum() / (values @ values or 1))
