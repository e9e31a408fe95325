"""What a chart is made of. The window and the exported figures draw the same marks.

Places are in data coordinates. Widths, radii and offsets are in pixels at normal text size.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats
from .themes import ink_on
from .viewport import Bounds

Image = NDArray[np.uint8]  # height × width × RGBA

BADGE_RADIUS = 9.5


@dataclass(frozen=True, eq=False)
class Bitmap:
    image: Image
    bounds: Bounds


@dataclass(frozen=True, eq=False)
class Line:
    points: Floats
    colour: str
    width: float = 1.0
    opacity: float = 1.0
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Area:
    """A filled polygon."""

    points: Floats
    colour: str
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Dots:
    places: Floats
    radius: float
    fill: str | None
    rim: str | None = None
    rim_width: float = 1.5


@dataclass(frozen=True, eq=False)
class Text:
    """Plain text. `anchor` is the share of its width and height left of and above the place."""

    place: Floats
    text: str
    colour: str
    anchor: tuple[float, float] = (0.5, 0.5)
    offset: tuple[float, float] = (0, 0)
    bold: bool = False
    upright: bool = False
    backed: bool = False  # by the paper's colour, to be read over points and lines


@dataclass(frozen=True, eq=False)
class Legend:
    """Plain texts, each with a colour or none. It sits in a top corner, clear of `avoid`."""

    entries: list[tuple[str, str | None]]
    avoid: Floats | None = None


Mark = Bitmap | Area | Line | Dots | Text | Legend


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    caption: str
    marks: list[Mark]


def badge(place: Floats, cluster: int, colour: str, rim: str) -> list[Mark]:
    """A cluster's number on its colour, as it appears in every view."""
    radius = BADGE_RADIUS + 3 * (cluster >= 99)
    return [
        Dots(np.reshape(place, (1, 2)), radius, colour, rim),
        Text(place, str(cluster + 1), ink_on(colour), bold=True),
    ]
