"""Ticks in the data's own units, for an axis along which a transformed column is drawn."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import Floats
from ...engine.data.transforms import Transform
from .viewport import round_step

_ROUND = np.array([1, 2, 5, 10])
_CLOSEST, _FARTHEST = 0.6, 2.5  # neighbouring ticks, in even steps


def own_ticks(transform: Transform, low: float, high: float, count: float) -> list[float]:
    """The places of about `count` round values between these places."""
    step = (high - low) / max(2.0, count)
    least, most = transform.inverse(np.array([low, high]))
    for values in _ladders(least, most, count):
        spots = transform.forward(values)
        spots = spots[(spots >= low) & (spots <= high)]
        gaps = np.diff(np.r_[low, spots, high]) / step
        if len(spots) > 2 and gaps[1:-1].min() > _CLOSEST and gaps.max() < _FARTHEST:
            return [float(spot) for spot in spots]
    return _nearest_round(transform, low, high, step)


def _ladders(least: float, most: float, count: float) -> Iterator[Floats]:
    """Regular series read best: multiples of a round step, or the same digits in each decade."""
    if not (least < most < 1e100 and least > -1e100 and most - least > 1e-100):
        return
    step = round_step((most - least) / max(2.0, count) / 2)
    for _ in range(3):
        yield step * np.arange(np.ceil(least / step), np.floor(most / step) + 1)
        step = round_step(1.5 * step)
    if least > 0:
        powers = np.arange(np.floor(np.log10(least)), np.ceil(np.log10(most)) + 1)
        for digits in ((1, 2, 5), (1, 3), (1,)):
            yield np.outer(10**powers, digits).ravel()
        for stride in (2, 3):
            yield 10 ** powers[powers % stride == 0]


def _nearest_round(transform: Transform, low: float, high: float, step: float) -> list[float]:
    places = list[float]()
    for wanted in np.arange(low + step / 2, high, step):
        value = float(transform.inverse(wanted))
        if not 0 < abs(value) < np.inf:
            continue
        power = np.sign(value) * 10 ** np.floor(np.log10(abs(value)))
        simple = power * _ROUND[np.abs(np.log(_ROUND * power / value)).argmin()]
        choices = np.array([0, simple, *(float(f"{value:.{n}e}") for n in range(12))])
        spots = transform.forward(choices)
        near = spots[np.abs(spots - wanted) <= step / 2]
        if near.size and (not places or near[0] - places[-1] > _CLOSEST * step):
            places.append(float(near[0]))
    return places


def own_tick_text(transform: Transform, place: float) -> str:
    return f"{float(transform.inverse(np.array(place))):,.12g}".replace("-", "−")
