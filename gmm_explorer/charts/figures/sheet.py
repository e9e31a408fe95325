"""Laying out one plot, or all three, as a figure of any iteration of a run."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...engine.model.mixture import Mixture
from ...engine.result import Outcome
from ...engine.run import Run
from ...engine.snapshot import Snapshot, take_snapshot
from .. import attribution
from ..curves import Curves
from ..picture import Picture, make_picture
from ..projection import Projection
from ..raster import data_bounds
from ..scatter import scatter_chart
from ..style import Style
from ..viewport import Bounds, Viewport
from ..wording import status
from .render import PIXELS_PER_INCH, draw, frame, shrink_to, tick_in_own_units

# Each panel's size in inches, and the plots on it.
_LAYOUTS: dict[str, tuple[tuple[float, float], Any]] = {
    "all": ((12.0, 6.0), [["scatter", "curve"], ["scatter", "attribution"]]),
    "scatter": ((7.5, 6.0), [["scatter"]]),
    "curve": ((7.5, 4.0), [["curve"]]),
    "attribution": ((7.5, 3.5), [["attribution"]]),
}


@dataclass(frozen=True)
class Setting:
    """What the window shows besides the run. The defaults suit a fit without a window."""

    style: Style = field(default_factory=Style)
    axes: tuple[int, ...] = (0, 1)
    bounds: Bounds | None = None
    supervised: Mixture | None = None
    others: tuple[Run, ...] = ()
    best: Run | None = None


class Sheet:
    """The axes are laid out once, so that they stand still through an animation."""

    def __init__(self, outcome: Outcome, panel: str, dpi: int, view: Setting) -> None:
        self._outcome, self._view = outcome, view
        run, theme = outcome.run, view.style.theme
        size, mosaic = _LAYOUTS[panel]
        self.figure = Figure(size, dpi, facecolor=theme.paper, layout="constrained")
        ratios = [1.45, 1][: len(mosaic[0])]
        self._plots: dict[str, Axes] = self.figure.subplot_mosaic(mosaic, width_ratios=ratios)
        self._projection = Projection.of(outcome.dataset, run.problem.scale, view.axes)
        self._picture: Picture | None = None
        self._status = self.figure.supxlabel(" ", color=theme.muted)
        self._set_status(outcome.snapshot())  # the longest, for which the layout leaves room
        if view.style.likelihood and "curve" in self._plots:
            run.extend_likelihood_curve(run.iteration)
        frames = {
            "scatter": (
                view.bounds or data_bounds(run.problem.points, self._projection, run.start.means),
                self._projection.names,
            ),
            "curve": (self._curves(take_snapshot(run, 0)).bounds(), ("Iteration", "")),
            "attribution": (attribution.BOUNDS, ("Points by cluster, surest first", "Share")),
        }
        for name, axes in self._plots.items():
            frame(axes, theme, *frames[name])
            axes.set_title(" ")
            if name == "scatter":
                tick_in_own_units(axes, self._projection.transforms)
            if name == "attribution":
                axes.set_xticks([])
        self.figure.draw_without_rendering()
        self.figure.set_layout_engine("none")
        for axes in self._plots.values():
            shrink_to(axes.xaxis.label, axes.bbox.width)
            shrink_to(axes.yaxis.label, axes.bbox.height)
        if view.style.equal_scale and "scatter" in self._plots and not self._projection.flat:
            self._equalise(self._plots["scatter"])

    def show(self, iteration: int) -> None:
        attributed = self._outcome.attributed or iteration < self._outcome.iteration
        snapshot, style = take_snapshot(self._outcome.run, iteration, attributed), self._view.style
        self._set_status(snapshot)
        for name, axes in self._plots.items():
            for artist in (*axes.lines, *axes.patches, *axes.images, *axes.texts):
                artist.remove()
            viewport = self._viewport(axes)
            if name == "scatter":
                dataset, projection = self._outcome.dataset, self._projection
                picture = make_picture(
                    dataset, snapshot, style, projection, viewport, self._picture
                )
                self._picture = picture
                supervised = self._view.supervised
                chart = scatter_chart(snapshot, style, projection, viewport, picture, supervised)
            elif name == "curve":
                chart = self._curves(snapshot).chart(style, viewport.bounds)
            else:
                bars = attribution.make_bars(
                    snapshot, style, round(viewport.width * viewport.density)
                )
                chart = attribution.attribution_chart(snapshot, style, bars, viewport)
            draw(axes, chart, style.theme)

    def _set_status(self, snapshot: Snapshot) -> None:
        text, room = status(snapshot), 0.96 * self.figure.bbox.width
        self._status.set(text=text, size=9)
        if self._status.get_window_extent().width > room:
            self._status.set_text("\n".join(text.rsplit(" · ", 1)))
        shrink_to(self._status, room)

    def _curves(self, snapshot: Snapshot) -> Curves:
        view = self._view
        return Curves.of(self._outcome.run, snapshot, view.style, view.others, view.best)

    def _viewport(self, axes: Axes) -> Viewport:
        box, density = axes.get_window_extent(), self.figure.dpi / PIXELS_PER_INCH
        bounds = (*axes.get_xlim(), *axes.get_ylim())
        return Viewport(bounds, box.width / density, box.height / density, density)

    def _equalise(self, axes: Axes) -> None:
        """Widen the view along one axis until a unit is as long on both."""
        viewport = self._viewport(axes)
        lengths = np.abs(viewport.scale) * self._projection.units
        ends = np.reshape(viewport.bounds, (2, 2))
        middle = ends.mean(axis=1, keepdims=True)
        xlim, ylim = middle + (ends - middle) * (lengths / lengths.min())[:, None]
        axes.set(xlim=xlim, ylim=ylim)
