"""Ticks in the data's own units, for an axis along which a transformed column is drawn."""

import numpy as np

from ...engine.data.transforms import Transform

_ROUND = np.array([1, 2, 5, 10])


def own_ticks(transform: Transform, low: float, high: float, count: float) -> list[float]:
    """The places of about `count` round values between these places."""
    step, places = (high - low) / max(2.0, count), list[float]()
    for wanted in np.arange(low + step / 2, high, step):
        value = float(transform.inverse(wanted))
        if not 0 < abs(value) < np.inf:
            continue
        power = np.sign(value) * 10 ** np.floor(np.log10(abs(value)))
        simple = power * _ROUND[np.abs(np.log(_ROUND * power / value)).argmin()]
        choices = np.array([0, simple, *(float(f"{value:.{n}e}") for n in range(12))])
        spots = transform.forward(choices)
        near = spots[np.abs(spots - wanted) <= step / 2]
        if near.size and (not places or near[0] - places[-1] > 0.6 * step):
            places.append(float(near[0]))
    return places


def own_tick_text(transform: Transform, place: float) -> str:
    return f"{float(transform.inverse(np.array(place))):,.12g}".replace("-", "−")
