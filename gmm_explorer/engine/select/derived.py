"""Columns that were computed from others, such as a total, a ratio or a rank.

They add nothing, and they bend the rows onto a thin sheet, which a mixture would cut into pieces.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import solve_triangular

from ...core.arrays import Floats, Integers, Mask
from ..model.blocks import NO_LEVEL
from .relations import midranks

_LEAST_ROWS, _ROWS_A_COLUMN = 20, 3
_MOST_FOR_PRODUCTS, _PRODUCT_ROWS = 24, 500
_ROUNDINGS = 3.0  # times the variance that rounding leaves
_MOST_UNEXPLAINED = 0.01  # of the variance
_EXACT = 1e-9
_MOSTLY = 0.8  # of the rows, beyond those that agree by chance
_DIGITS = 1e-2  # of the narrowest tenth of a column, for values whose rounding is unknown


def sources(values: Floats, steps: Floats, multimodal: Mask) -> Mask:
    """D×D: whether each column follows from each other. `values` is D×n, and NaN in a gap.

    Of columns that follow from each other, those with several modes stay. Then, of a sum,
    those stay that are least correlated, and otherwise the most normal.
    """
    found = np.zeros((len(values), len(values)), bool)
    values = values[:, ~np.isnan(values).any(axis=0)]
    if len(values) < 2 or values.shape[1] < _LEAST_ROWS:
        return found
    scores = values - values.mean(axis=1, keepdims=True)
    scores /= np.where(np.ptp(values, axis=1) > 0, scores.std(axis=1) + 1e-300, np.inf)[:, None]
    squares = scores * scores
    oddness = (squares * scores).mean(axis=1) ** 2 + ((squares**2).mean(axis=1) - 3) ** 2 / 4
    order = np.lexsort((oddness.round(9), ~multimodal))
    order = order[np.ptp(values, axis=1)[order] > 0]
    for column, source in _in_the_same_order(values, order):
        found[column, source] = multimodal[source] >= multimodal[column]
    for column, others in _picked_from_others(values, order[~found[order].any(axis=1)]):
        found[column, others] = True
    dependence = ((scores @ scores.T / scores.shape[1]) ** 2).sum(axis=1)
    loosest = order[np.lexsort((dependence[order].round(9), ~multimodal[order]))]
    # A ratio of counts has far more values than they have, and spikes that pass for modes.
    fineness = np.log2(_distinct(values)).round()
    for logs in (False, True):
        usable = (found.sum(axis=1) == 0) & ((values.min(axis=1) > 0) | (not logs))
        own = loosest[usable[loosest]]
        own = own[np.argsort(logs * fineness[own], kind="stable")]
        if 1 < len(own) <= values.shape[1] / _ROWS_A_COLUMN:
            errors = steps[own] ** 2 / 12 * ((values[own] ** -2).mean(axis=1) if logs else 1)
            found[np.ix_(own, own)] = _sums(np.log(values[own]) if logs else values[own], errors)
    own = order[(found.sum(axis=1) == 0)[order]]
    own = own[np.argsort(fineness[own], kind="stable")]
    if 2 < len(own) <= _MOST_FOR_PRODUCTS:
        for triple in _products(values[own], steps[own] ** 2 / 12):
            *firsts, last = own[sorted(triple)]
            if not found[[*firsts, last]].any():
                found[last, firsts] = True
    return found


def recodings(values: Floats, codes: Integers) -> Mask:
    """The categorical columns that only restate another, or put a numeric one into bands.

    Beside its follow-up, a question such as "Do you smoke?" has one answer. That restates nothing.
    """
    found, known = np.zeros(len(codes), bool), codes != NO_LEVEL
    sizes = np.array([len(np.unique(own[there])) for own, there in zip(codes, known, strict=True)])
    for column in values if len(codes) else ():
        order = np.argsort(column)[: np.count_nonzero(~np.isnan(column))]
        for at, (own, there) in enumerate(zip(codes[:, order], known[:, order], strict=True)):
            if there.sum() >= _LEAST_ROWS:
                found[at] |= 0 < np.count_nonzero(np.diff(own[there])) < sizes[at]
    finest_first = np.argsort(-sizes, kind="stable")
    for place, at in enumerate(finest_first):
        finer = finest_first[:place][~found[finest_first[:place]]]
        both = known[finer] & known[at]
        # What each level of a finer column stands for, going by its last row.
        meanings, rows = np.zeros((len(finer), 256), np.uint8), np.arange(len(finer))[:, None]
        meanings[rows, np.where(both, codes[finer], NO_LEVEL)] = codes[at]
        agree = ((meanings[rows, codes[finer]] == codes[at]) | ~both).all(axis=1)
        agree &= (both & (codes[at] != codes[at, both.argmax(axis=1), None])).any(axis=1)
        found[at] |= (agree & (both.sum(axis=1) >= _LEAST_ROWS + 3 * sizes[finer])).any()
    return found


def _products(values: Floats, errors: Floats) -> Iterator[tuple[int, int, int]]:
    """Triples in which one is a + bx + cy + dxy of the others: a ratio, or a change in percent."""
    errors, units = _with_unknown_digits(values, errors), values.std(axis=1)
    scores = ((values.T - values.mean(axis=1)) / units)[:: 1 + values.shape[1] // _PRODUCT_ROWS]
    errors, (first, second) = errors / units**2, np.triu_indices(len(values), 1)
    x, y = scores.T[first], scores.T[second]
    terms = np.stack([np.ones_like(x), x, y, x * y], axis=1)
    sums = terms @ scores
    weights = np.linalg.solve(terms @ terms.swapaxes(1, 2) + 1e-9 * np.eye(4), sums)
    rest = (scores**2).mean(axis=0) - (weights * sums).sum(axis=1) / len(scores)
    slopes = weights[:, 1:3] ** 2 + weights[:, 3:] ** 2
    allowed = errors + slopes[:, 0] * errors[first, None] + slopes[:, 1] * errors[second, None]
    close = rest < np.minimum(_ROUNDINGS * allowed + 1e-10, _MOST_UNEXPLAINED)
    for pair, third in np.argwhere(close & (np.abs(weights[:, 3]) > _MOST_UNEXPLAINED)).tolist():
        if third not in (first[pair], second[pair]):  # beside a nearly constant x, xy stands for y
            yield int(first[pair]), int(second[pair]), third


def _distinct(values: Floats) -> Integers:
    return np.asarray((np.diff(np.sort(values)) > 0).sum(axis=1) + 1)


def _with_unknown_digits(values: Floats, errors: Floats) -> Floats:
    tenths = np.diff(np.sort(values)[:, np.arange(11) * (values.shape[1] - 1) // 10])
    return np.asarray(errors + (_DIGITS * tenths.min(axis=1)) ** 2)


def _in_the_same_order(values: Floats, order: Integers) -> Iterator[tuple[int, int]]:
    """A column, and one with at least as many values that it never falls, or never rises, with."""
    distinct = _distinct(values)
    order = order[np.argsort(-distinct[order], kind="stable")]
    ranks = midranks(values[order])
    agreement = np.corrcoef(ranks) if len(order) > 1 else np.zeros((0, 0))
    most = ranks.std(axis=1) * 12**0.5  # ties lower it
    for later, row in enumerate(np.tril(agreement, -1)):
        for earlier in np.flatnonzero(np.abs(row) > 0.95 * most[later]):
            own = values[order[later]] * np.sign(row[earlier])
            if (np.diff(own[np.lexsort((own, values[order[earlier]]))]) >= 0).all():
                yield int(order[later]), int(order[earlier])
                break


def _picked_from_others(values: Floats, order: Integers) -> Iterator[tuple[int, Integers]]:
    """A column that mostly repeats a cell of its row, as a maximum or a corrected copy does, and
    the columns that it repeats, in any unit. The last in `order` go first."""
    some = np.abs(values[:, :: 1 + values.shape[1] // _PRODUCT_ROWS])
    left, count = order[_distinct(some)[order] > _LEAST_ROWS], some.shape[1]
    logs, run = np.log(np.where(some > 0, some, np.nan)), max(3, count // _LEAST_ROWS)
    for at in left[::-1] if len(left) <= _MOST_FOR_PRODUCTS else ():
        others = left[left != at]
        ordered = np.sort(ratios := logs[at] - logs[others])
        if not (tied := ordered[:, run:] - ordered[:, :-run] < _EXACT).any():
            continue
        middle = (2 * tied.cumsum(axis=1) > tied.sum(axis=1, keepdims=True)).argmax(axis=1)
        units = np.where(tied.any(axis=1), ordered[np.arange(len(others)), middle], np.nan)[:, None]
        same = np.abs(ratios - units) < _EXACT
        by_chance = np.abs(np.roll(logs[at], count // 2) - logs[others] - units) < _EXACT
        if same.any(axis=0).mean() - by_chance.any(axis=0).mean() > _MOSTLY:
            yield int(at), others[tied.any(axis=1)]
            left = others


def _sums(values: Floats, errors: Floats) -> Mask:
    """Whether each is a weighted sum of earlier ones, but for these variances of rounding."""
    errors, units = _with_unknown_digits(values, errors), values.std(axis=1)
    correlation, errors = np.atleast_2d(np.corrcoef(values)), errors / units**2
    found, root, kept = np.zeros(correlation.shape, bool), np.eye(len(values)), [0]
    for at in range(1, len(values)):
        known = root[: len(kept), : len(kept)]
        half = solve_triangular(known, correlation[kept, at], lower=True, check_finite=False)
        rest = 1 - half @ half
        if rest < _MOST_UNEXPLAINED:
            weights = solve_triangular(known.T, half, check_finite=False)
            if rest < _ROUNDINGS * (errors[at] + weights**2 @ errors[kept]) + 1e-14:
                found[at, kept] = np.abs(weights) > _MOST_UNEXPLAINED
                continue
        root[len(kept), : len(kept) + 1] = *half, np.sqrt(rest)
        kept.append(at)
    return found
