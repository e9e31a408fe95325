"""From the costs of a tile to its responsibilities: the part of a pass that all blocks share."""

import numpy as np

from ...core.arrays import Floats
from .compiler import INT, MATRIX, VECTOR, inlined, kernel
from .lanes import (
    WIDTH,
    Strip,
    all_zero,
    exponent,
    floor,
    get,
    if_equal,
    if_less,
    larger,
    power_of_two,
    put,
    smaller,
    spread,
    total,
)
from .layout import COST, ENTROPY, HARD, HARD_ENTROPY, LEAST, SOFT, WEIGHT, WINNER

_NEGLIGIBLE = 50.0  # nats above the cheapest cluster, beyond which a responsibility is 0
_VANISHING = 2e-22  # just above exp(−_NEGLIGIBLE)
_LN2 = 0.6931471805599453


@inlined
def _exp(x: Strip) -> Strip:
    """For x from −700 to 0, to 14 digits."""
    power = floor(x * (1 / _LN2) + 0.5)
    r = x - power * _LN2
    square = r * r
    fourth = square * square
    low = 1.0 + r + square * (1 / 2 + r * (1 / 6))
    middle = 1 / 24 + r * (1 / 120) + square * (1 / 720 + r * (1 / 5040))
    high = 1 / 40320 + r * (1 / 362880) + square * (1 / 3628800 + r * (1 / 39916800))
    return (low + fourth * (middle + fourth * high)) * power_of_two(power)


@inlined
def _log(x: Strip) -> Strip:
    """For x from 1 up, by the series of 2·atanh."""
    power = exponent(x * 1.4142135623730951)
    nearest = power_of_two(power)
    s = (x - nearest) / (x + nearest)
    z = s * s
    high = 1 / 11 + z * (1 / 13 + z * (1 / 15 + z * (1 / 17 + z * (1 / 19))))
    series = 1.0 + z * (1 / 3 + z * (1 / 5 + z * (1 / 7 + z * (1 / 9 + z * high))))
    return 2.0 * s * series + power * _LN2


@kernel(MATRIX, INT, INT, INT, INT, VECTOR)
def attribute(s: Floats, costs: int, groups: int, padded: int, rule: int, totals: Floats) -> None:
    """Weighted responsibilities take the place of the costs, and `totals` grow."""
    cost = spread(0.0)
    for t in range(0, padded, WIDTH):
        least, winner, weight = smaller(np.inf, get(s, costs, t)), spread(0.0), get(s, WEIGHT, t)
        for k in range(1, groups):
            own = get(s, costs + k, t)
            winner, least = if_less(own, least, k, winner), smaller(least, own)
        for k in range(groups if rule == HARD else 0):
            put(s, costs + k, t, if_equal(winner, k, weight, 0.0))
        cost += if_less(0.0, weight, weight * least, 0.0)
        put(s, WINNER, t, winner)
        put(s, LEAST, t, least)
    totals[COST] += total(cost)
    if rule != SOFT:
        return
    hard_entropy = entropy = spread(0.0)
    for t in range(0, padded, WIDTH):
        whole = gaps = spread(0.0)
        for k in range(costs, costs + groups):
            gap = smaller(_NEGLIGIBLE, get(s, k, t) - get(s, LEAST, t))
            if all_zero(gap - _NEGLIGIBLE):
                put(s, k, t, spread(0.0))
                continue
            share = larger(0.0, _exp(0.0 - gap) - _VANISHING)
            put(s, k, t, share)
            whole, gaps = whole + share, gaps + share * gap
        weight = get(s, WEIGHT, t)
        doubt, scale = _log(whole), weight / whole
        for k in range(costs, costs + groups):
            put(s, k, t, get(s, k, t) * scale)
        put(s, LEAST, t, get(s, LEAST, t) - doubt)
        hard_entropy, entropy = hard_entropy + weight * doubt, entropy + scale * gaps
    doubts = total(hard_entropy)
    totals[COST] -= doubts
    totals[HARD_ENTROPY] += doubts
    totals[ENTROPY] += doubts + total(entropy)
