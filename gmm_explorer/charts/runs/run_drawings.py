"""The three plots of a run, as drawings of any of its iterations."""

from dataclasses import dataclass, field, replace

from ...engine.data.dataset import Dataset
from ...engine.model.cluster_names import ClusterNames
from ...engine.model.mixture import Mixture
from ...engine.results.result import Outcome
from ...engine.run.run import Run
from ...engine.run.snapshot import Snapshot, take_snapshot
from ..base.drawing import Axis, Drawing
from ..base.style import Style
from ..base.viewport import Bounds
from ..scatter.first_view import telling_axes
from ..scatter.layers import scatter_drawing
from ..scatter.pairs import pairs_drawing
from ..scatter.picture import Picture
from ..scatter.projection import SEPARATING, Projection, first_axes
from ..scatter.recolouring import in_mean_colours, recoloured_drawing
from ..scatter.separation import separating_plane
from .attribution import attribution_drawing
from .curves import Curves
from .mean_pictures import mean_pictures_drawing
from .probabilities import probabilities_drawing


@dataclass(frozen=True)
class Setting:
    """What the window shows besides the run. The defaults suit a fit without a window."""

    style: Style = field(default_factory=Style)
    projection: Projection | None = None
    bounds: Bounds | None = None
    supervised: Mixture | None = None
    others: tuple[Run, ...] = ()
    best: Run | None = None


def first_projection(outcome: Outcome) -> Projection:
    """The window's first view: for an answer of Find clusters, the one that shows it best."""
    run, points = outcome.run, outcome.dataset.points
    found = outcome.selection and outcome.selection.answers and run.config.init == "best"
    axes = (
        telling_axes(points, run.problem.classifier(run.mixture)) if found else first_axes(points)
    )
    mixture = run.mixture_at(outcome.iteration)
    plane = separating_plane(mixture, points.count) if axes == SEPARATING else None
    return Projection.of(outcome.dataset, run.problem.scale, axes, plane)


def picture_drawing(dataset: Dataset, snapshot: Snapshot, style: Style) -> Drawing:
    if dataset.grid:
        return mean_pictures_drawing(dataset, snapshot, style)
    return recoloured_drawing(dataset.as_picture(), snapshot, style)


class RunDrawings:
    """Their bounds are the same at every iteration, so that an animation stands still."""

    def __init__(self, outcome: Outcome, setting: Setting) -> None:
        self._outcome, self._setting = outcome, setting
        self._style = setting.style.named(outcome.naming, outcome.run.start.clusters)
        self._projection = setting.projection or first_projection(outcome)
        self._pictures: list[Picture] = []

    def of(self, panel: str, snapshot: Snapshot) -> Drawing:
        setting, style = self._setting, self._style
        dataset, run = self._outcome.dataset, self._outcome.run
        if panel == "picture":
            return picture_drawing(dataset, snapshot, style)
        if dataset.pixels:
            theme, naming = in_mean_colours(style.theme, dataset, snapshot), style.naming
            style = replace(style, theme=theme, naming=ClusterNames()).named(
                naming, run.start.clusters
            )
        if panel == "attribution":
            return attribution_drawing(run, snapshot, style)
        if panel == "probabilities":
            return probabilities_drawing(dataset, snapshot, style)
        if panel == "pairs":
            return pairs_drawing(dataset, snapshot, style)
        if panel == "scatter":
            view = self._projection, setting.bounds
            return scatter_drawing(
                dataset, snapshot, style, *view, setting.supervised, self._pictures
            )
        if style.likelihood:
            run.extend_likelihood_curve(run.iteration)
        first, now = (
            Curves.of(run, moment, style, setting.others, setting.best)
            for moment in (take_snapshot(run, 0), snapshot)
        )
        axes = Axis("Iteration", whole=True), Axis()
        return Drawing(
            lambda viewport: now.chart(style, viewport.bounds), first.bounds(), style.theme, axes
        )
