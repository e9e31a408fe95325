"""Rows that differ from each other."""

import numpy as np

from ...core.arrays import Floats, Integers
from ...core.progress import chunks


def first_distinct(
    values: Floats, codes: Integers | None, wanted: int, first: Integers | None
) -> Integers:
    """The numbers of at most so many rows, trying those in `first` before the rest."""
    found: list[int] = []

    def collect(rows: Integers) -> None:
        known = 0
        while rows.size and len(found) < wanted:
            if known == len(found):
                found.append(int(rows[0]))
            same = (values.take(rows, axis=1) == values[:, found[known], None]).all(axis=0)
            if codes is not None:
                same &= (codes.take(rows, axis=1) == codes[:, found[known], None]).all(axis=0)
            rows = rows[~same]
            known += 1

    if first is not None:
        collect(first)
    for part in chunks(values.shape[1], 8192):
        collect(np.arange(part.start, part.stop))
        if len(found) == wanted:
            break
    return np.array(found)


def tally(codes: Integers, weights: Floats | None) -> tuple[Integers, Floats]:
    """A row for each pattern of codes, and the weight of all that have it."""
    order = np.lexsort(codes)
    firsts = np.flatnonzero(np.r_[True, np.diff(codes[:, order]).any(axis=0)])
    ordered = np.ones(len(order)) if weights is None else weights[order]
    return order[firsts], np.add.reduceat(ordered, firsts)
