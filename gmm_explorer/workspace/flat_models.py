"""Models end to end in one array: each one's arrays, then its noise's prior and sides."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.limits import MAX_CLUSTERS
from ..engine.data.points import Points
from ..engine.model.mixture import Mixture, Noise
from ..engine.model.schema import FLAT_ORDER, positive_definite
from .checks import require


def packed(mixtures: Iterable[Mixture]) -> Floats:
    parts = [np.empty(0)]
    for m in mixtures:
        parts += [getattr(m, array.name).ravel() for array in FLAT_ORDER]
        parts.append(np.append(m.noise_prior, m.noise.sides if m.noise else np.zeros(m.dimensions)))
    return np.concatenate(parts)


def unpacked(flat: Floats, name: str, ks: Sequence[int], points: Points) -> list[Mixture]:
    dimensions, levels = points.dimensions, points.cells.levels
    lengths = {"column": dimensions, "level": sum(levels), "held_class": points.cells.classes}
    each = sum(prod(array.shape(1, **lengths)) for array in FLAT_ORDER)
    require(all(0 < k <= MAX_CLUSTERS for k in ks) and np.isfinite(flat).all(), name)
    require(len(flat) == sum(k * each + 1 + dimensions for k in ks), name)
    mixtures = []
    for k in ks:
        arrays: dict[str, Any] = {}
        for array in FLAT_ORDER:
            size = prod(shape := array.shape(k, **lengths))
            arrays[array.name] = flat[:size].reshape(shape).astype(array.dtype, copy=False)
            flat = flat[size:]
        rest, flat = flat[: 1 + dimensions], flat[1 + dimensions :]
        noise = Noise.checked(rest[0], rest[1:], dimensions) if rest.any() else None
        shares = np.hstack([arrays["probabilities"], arrays["held"]])
        require(((shares >= 0) & (shares <= 1 + 1e-9)).all(), name)
        mixtures.append(Mixture.unchecked(**arrays, noise=noise, levels=levels))
    if mixtures:
        require(positive_definite(np.concatenate([m.vars for m in mixtures])), name)
        require(np.concatenate([m.priors for m in mixtures]).min() >= 0, name)
    return mixtures
