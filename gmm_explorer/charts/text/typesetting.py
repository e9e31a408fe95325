"""Formulas as outlines, which can be filled at any size and in any colour."""

import threading
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...core.arrays import Floats

_lock = threading.Lock()  # Matplotlib has one parser for all threads


@dataclass(frozen=True, eq=False)
class Typeset:
    """Closed polygons in units of the font's size, from the top left corner, with y downwards."""

    polygons: list[Floats]
    width: float
    height: float


@cache
def typeset(formula: str) -> Typeset:
    """Slow the first time, since it imports Matplotlib."""
    with _lock:
        from matplotlib.font_manager import FontProperties
        from matplotlib.textpath import TextPath

        size, font = 100, FontProperties(family=["DejaVu Sans"], math_fontfamily="stix")
        path = TextPath((0, 0), f"${formula}$", size, font, usetex=False)
        polygons = [np.asarray(polygon) / (size, -size) for polygon in path.to_polygons()]
    corners = np.vstack(polygons)
    width, height = np.ptp(corners, axis=0).tolist()
    return Typeset([polygon - corners.min(axis=0) for polygon in polygons], width, height)
