"""A plot without a window: all that a figure needs to draw it at any size."""

from collections.abc import Callable
from dataclasses import dataclass

from ...engine.data.transforms import Transform
from .marks import Chart
from .themes import Theme
from .viewport import Bounds, Viewport


@dataclass(frozen=True)
class Axis:
    """`whole` keeps its ticks on whole numbers, and `scale` puts them in the data's own units."""

    name: str = ""
    ticks: bool = True
    whole: bool = False
    scale: Transform | None = None


@dataclass(frozen=True, eq=False)
class Drawing:
    """`chart` may be called on any thread. `words` are the user's, which need a font.

    Without axes the chart has the whole area, and writes its own labels. With `units`, one of
    them is as long along x as along y.
    """

    chart: Callable[[Viewport], Chart]
    bounds: Bounds
    theme: Theme
    axes: tuple[Axis, Axis] | None = None
    words: tuple[str, ...] = ()
    units: tuple[float, float] | None = None
