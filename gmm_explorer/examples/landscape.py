"""A small picture, drawn by formulas: a balloon over hills. Its shading makes long clusters."""

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Floats
from ..tables.readers.pictures import pixel_table
from ..tables.table import Table

_HEIGHT, _WIDTH = 320, 480
_GRAIN = 2.5  # levels, as from a camera's sensor


def _blend(first: ArrayLike, second: ArrayLike, share: Floats) -> Floats:
    share = share.clip(0, 1)[..., None]
    return np.asarray((1 - share) * np.asarray(first) + share * np.asarray(second))


def _cover(scene: Floats, colour: ArrayLike, depth: Floats) -> Floats:
    """`depth` is how far a pixel lies inside the shape, which smooths its edge."""
    return _blend(scene, colour, 0.5 + depth * _HEIGHT)


def _sky(x: Floats, y: Floats) -> Floats:
    scene = _blend((38, 104, 196), (168, 214, 240), y / 0.62)
    from_sun = np.hypot(x - 1.2, y - 0.2)
    scene = _blend(scene, (255, 236, 170), 0.8 * np.exp(-((from_sun / 0.17) ** 2)))
    return _cover(scene, (255, 214, 72), 0.08 - from_sun)


def _land(scene: Floats, x: Floats, y: Floats) -> Floats:
    peaks = ((0.12, 0.5), (0.72, 0.47), (0.98, 0.38), (1.36, 0.49))
    ridge = np.min([top + 0.72 * np.abs(x - at) for at, top in peaks], axis=0)
    ridge += 0.006 * np.sin(47 * x)
    rock = _blend((78, 76, 122), (132, 140, 180), (y - 0.45) / 0.35 + 0.12 * np.sin(9 * x))
    rock = _cover(rock, (244, 246, 252), 0.47 + 0.014 * np.sin(70 * x) - y)
    scene = _cover(scene, rock, y - ridge)
    far, near = 0.72 + 0.045 * np.sin(4.2 * x + 0.6), 0.85 - 0.06 * np.sin(3.1 * x + 0.4)
    scene = _cover(scene, _blend((150, 196, 78), (84, 150, 58), (y - far) / 0.16), y - far)
    return _cover(scene, _blend((52, 124, 56), (18, 66, 40), (y - near) / 0.2), y - near)


def _balloon(scene: Floats, x: Floats, y: Floats) -> Floats:
    across, down = (x - 0.42) / 0.17, (y - 0.25) / 0.17
    half = np.where(down < 0.55, np.sqrt((1 - down**2).clip(min=1e-6)), 1.2 - 0.66 * down)
    stripes = 0.5 + 6 * np.cos(7 * np.arcsin((across / half.clip(min=1e-3)).clip(-1, 1)))
    light = 1.02 - 0.2 * np.hypot(across - 0.45, down + 0.4) ** 1.5
    cloth = _blend((250, 200, 60), (222, 44, 48), stripes) * light[..., None]
    ropes = np.minimum(0.012 - np.abs(np.abs(across) - 0.15), 0.2 - np.abs(down - 1.6))
    basket = np.minimum(0.18 - np.abs(across), 0.12 - np.abs(down - 1.82))
    scene = _cover(scene, (104, 62, 36), 0.17 * np.maximum(ropes, basket))
    inside = np.where(down < 0.55, 1 - np.hypot(across, down), half - np.abs(across))
    return _cover(scene, cloth, 0.17 * np.minimum(inside, 1.48 - down))


def landscape() -> Table:
    y, x = np.indices((_HEIGHT, _WIDTH)) / _HEIGHT
    scene = _balloon(_land(_sky(x, y), x, y), x, y)
    scene += _GRAIN * np.random.RandomState(0).standard_normal(scene.shape)
    return pixel_table(scene.round().clip(0, 255).astype(np.uint8), "picture")
