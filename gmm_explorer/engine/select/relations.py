"""Which columns depend on another. One that does not, and has one mode, cannot carry groups."""

import numpy as np
from scipy.special import betainc, chdtrc, ndtri

from ...core.arrays import Floats, Integers, Mask
from ..model.blocks import NO_LEVEL

_CHANCE = 0.01  # that an unrelated column passes as related
_FEW_COLUMNS = 12  # for the tests that cost more
_CLOSEST = 3
_ECHO = 0.6  # a partial correlation; three columns that are all alike have under 0.5
_ROWS_A_COLUMN, _REACH, _COUNTS = 3, 3.0, 4.0  # for a regression: rows, deviations, and t²
_FEW_ROWS = 200  # below which the test of a few columns grows lenient, or it would miss too much


def midranks(values: Floats) -> Floats:
    """Of each row of D×n values, from 0 to 1; NaN in a gap."""
    ranks = np.empty_like(values)
    for own, column, ordered in zip(ranks, values, np.sort(values), strict=True):
        ends = np.searchsorted(ordered, column) + np.searchsorted(ordered, column, "right")
        own[:] = ends / (2 * np.count_nonzero(~np.isnan(column)) or 1) + 0 * column
    return ranks


def related(values: Floats, codes: Integers) -> Mask:
    """Each column with each, the numeric ones first: by a G-test of the pair's table of counts,
    by their rank correlation, or by a regression. `values` is standardized."""
    count, ranks = values.shape[1], midranks(values)
    if (size := len(values)) + len(codes) < 2:
        return np.zeros((size + len(codes),) * 2, bool)
    least = 3 if count >= 36 else 2  # halves would not show three groups in a triangle
    chances = _by_counts(np.vstack([_binned(ranks, np.clip(np.sqrt(count / 15), least, 6)), codes]))
    if 1 < size <= _FEW_COLUMNS and count >= _FEW_ROWS:  # nor would coarse bins show twenty
        fine = _by_counts(_binned(ranks, min(np.sqrt(count / 5), 16)))
        chances[:size, :size] = np.minimum(chances[:size, :size], fine)
    scores = rank_scores(ranks)
    correlations = scores @ scores.T
    chances[:size, :size] = np.minimum(chances[:size, :size], chdtrc(1, count * correlations**2))
    chances[size:, size:][_exclude_each_other(codes)] = 1
    np.fill_diagonal(chances, 1)
    lenience = max(1, _FEW_ROWS / count) ** 2 if size <= _FEW_COLUMNS else 1
    found = chances < _CHANCE * min(1, lenience / (len(chances) - 1))
    if size > _FEW_COLUMNS:
        found[:size, :size] |= _faintly_related(correlations, found[:size, :size], count)
    elif size > 2:  # groups on a chequerboard show in no pair
        sums, spreads = ((own[:, None] * own) @ own.T for own in (scores, scores * scores))
        triples = sums**2 / spreads.clip(min=count**-2)  # or two rows of rare values would do
        distinct = 1 - np.eye(size)
        triples *= distinct[:, :, None] * distinct[:, None] * distinct
        found[:size, :size] |= chdtrc(1, triples.max(axis=2)) < _CHANCE / size**2
    if len(codes) > _FEW_COLUMNS:  # with the correlations that would be as rare
        alike = (-ndtri(chances[size:, size:] / 2) / np.sqrt(count)).clip(max=1)
        np.fill_diagonal(alike, 1)
        found[size:, size:] |= _faintly_related(alike, found[size:, size:], count)
    lone = found[:size, :size].sum(axis=1) == 0
    if lone.any() and 2 < size < count / _ROWS_A_COLUMN:
        found[:size, :size] |= _jointly_related(values, lone)
    return np.asarray(found)


def of_length_one(rows: Floats) -> Floats:
    """A row of zeros stays so."""
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-300))


def rank_scores(ranks: Floats) -> Floats:
    """Their products are rank correlations. A gap lies in the middle."""
    return of_length_one(np.nan_to_num(ranks - 0.5))


def precision_of(scores: Floats) -> Floats:
    """The inverse of their correlations, also where some follow from others."""
    return np.asarray(np.linalg.inv(scores @ scores.T + 1e-6 * np.eye(len(scores))))


def _jointly_related(values: Floats, lone: Mask) -> Mask:
    """Where each column marks one group, no pair goes together much, but the others predict it.
    A `lone` column that does so well in a regression is linked to those that count there."""
    size, count = values.shape
    values = np.nan_to_num(values).clip(-_REACH, _REACH)
    scores = of_length_one(values - values.mean(axis=1, keepdims=True))
    precision = precision_of(scores)
    rests = 1 / precision.diagonal()
    predicted = betainc((count - size) / 2, (size - 1) / 2, rests.clip(max=1)) < _CHANCE
    squares = precision**2 * np.outer(rests, rests) * (count - size) * (1 - np.eye(size))
    counting = squares >= squares.max(axis=1, keepdims=True).clip(max=_COUNTS)
    found = (lone & predicted & scores.any(axis=1))[:, None] & counting
    return np.asarray(found | found.T)


def _faintly_related(correlations: Floats, links: Mask, count: int) -> Mask:
    """A column's correlations may each be too weak to show, but not all together. It is then linked
    to its closest. Their sum is about a scaled χ²."""
    blocks = blocks_of(links)
    others, squares = blocks[:, None] != blocks, correlations**2 * (count - 1)
    terms = others.sum(axis=1).clip(min=1)
    overlap = (squares - 1) / (count - 1)  # less what chance adds to each
    scale = (((others @ overlap) * others).sum(axis=1) / terms).clip(min=1)
    squares = squares * others
    chances = chdtrc(terms / scale, squares.sum(axis=1) / scale)
    closest = others & (squares >= np.sort(squares)[:, -_CLOSEST, None])
    found = closest & (chances < _CHANCE / len(links))[:, None]
    return np.asarray(found | found.T)


def echoes(values: Floats, codes: Integers) -> Mask:
    """The categories that ask another's question again, and so would split each class in two.
    They go together, and do so given all other columns, unlike three or more signs of a class."""
    marks, owner = _marks(codes)
    known = (codes != NO_LEVEL)[owner.argmax(axis=1)]
    marks -= known * (marks.sum(axis=1) / known.sum(axis=1))[:, None]
    scores = of_length_one(np.vstack([marks, values - values.mean(axis=1, keepdims=True)]))
    correlation = scores @ scores.T + np.eye(len(scores)) * max(0.01, len(scores) / len(codes.T))
    size, pairs = len(marks), ~_exclude_each_other(codes)
    freedom = (owner.sum(axis=0) - 1).clip(min=1)
    for matrix in (correlation, np.linalg.inv(correlation)):
        slopes = np.linalg.solve(matrix[:size, :size] * (owner @ owner.T), matrix[:size, :size])
        canonical = owner.T @ (slopes * slopes.T) @ owner  # the sum of their squares
        pairs &= canonical > _ECHO**2 * np.maximum.outer(freedom, freedom)
    # Of a pair, the one stays that says more of the other columns.
    says = (owner.T @ (correlation[:size] ** 2).sum(axis=1)).round(3).argsort().argsort()
    return np.asarray((pairs & (says > says[:, None])).any(axis=1))


def _exclude_each_other(codes: Integers) -> Mask:
    """Yes/no columns that are never both yes are the levels of one column, written out."""
    yes, binary = (codes == 1).astype("f4"), ((codes < 2) | (codes == NO_LEVEL)).all(axis=1)
    return np.asarray((yes @ yes.T == 0) & binary & binary[:, None])


def _binned(ranks: Floats, bins: float) -> Integers:
    return np.nan_to_num(ranks * int(bins), nan=NO_LEVEL).astype(np.uint8)


def _marks(codes: Integers) -> tuple[Floats, Floats]:
    """For each level in use, the rows that have it and the column that owns it, as 0 and 1."""
    levels = [np.flatnonzero(np.bincount(column, minlength=1)[:NO_LEVEL]) for column in codes]
    marks = np.vstack([own[:, None] == c for own, c in zip(levels, codes, strict=True)], dtype="f4")
    return marks, np.eye(len(codes)).repeat([len(own) for own in levels], axis=0)


def _by_counts(codes: Integers) -> Floats:
    """For each pair of columns, the chance of so uneven a table if they were independent."""
    marks, owner = _marks(codes)
    seen, sizes = (marks @ marks.T).astype(float), owner.sum(axis=0)
    margins = seen @ owner

    def entropies(counts: Floats) -> Floats:
        return np.asarray(counts * np.log(counts.clip(min=1)))

    sides = owner.T @ entropies(margins)
    g = 2 * (owner.T @ entropies(seen) @ owner - sides - sides.T + entropies(owner.T @ margins))
    freedom = np.outer(sizes - 1, sizes - 1).clip(min=1)
    # Williams' correction, for small expected counts.
    g /= 1 + np.outer(sizes + 1, sizes + 1) / (6 * codes.shape[1])
    return np.asarray(chdtrc(freedom, g.clip(min=0)))


def blocks_of(links: Mask) -> Integers:
    """For each column, the first of those that a chain of links joins it to."""
    blocks = np.arange(len(links))
    while True:
        least = np.where(links, blocks, blocks[:, None]).min(axis=1, initial=len(links))
        if (least == blocks).all():
            return blocks
        blocks = least[least]
