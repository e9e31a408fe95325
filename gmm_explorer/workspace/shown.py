"""What a plot is given."""

from dataclasses import dataclass

from ..charts.base.style import Style
from ..charts.base.viewport import Bounds
from ..charts.scatter.projection import Projection
from ..engine.data.dataset import Dataset
from ..engine.run.run import Run
from ..engine.run.snapshot import Snapshot
from ..tables.source import Source
from .runs import Plane


@dataclass(frozen=True)
class Shown:
    """One moment of one run, with the way to draw it and the runs to draw it against."""

    source: Source
    run: Run
    snapshot: Snapshot
    style: Style
    projection: Projection
    bounds: Bounds | None = None
    others: tuple[Run, ...] = ()
    best: Run | None = None
    edited: bool = False
    plane: Plane | None = None

    @property
    def dataset(self) -> Dataset:
        return self.source.dataset

    @property
    def point(self) -> int | None:
        """The picked point, or the first of several."""
        picked = self.style.picked
        return int(picked.points[0]) if picked else None
