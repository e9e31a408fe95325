"""Making data by hand: canvases, strokes, and samples from the model on screen."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from ...charts.base.style import Overlays
from ...charts.base.viewport import Bounds
from ...core.errors import InputError
from ...engine.run.config import USUAL_CLUSTERS, FitConfig
from ...tables.classes import class_letters
from ...tables.sketch import Sketch, sample_source
from ...workspace.canvas import copy_of, fresh_entry, going_on, repainted
from ...workspace.idle_runs import quickly_drawn
from ...workspace.runs import RunEntry
from ...workspace.study import Study, View
from ..workers import Worker
from .display import Display
from .notices import Notices
from .playback import Playback
from .session import Session

BRUSHES = ("spray", "erase", "move")  # among the values of `Display.tool`
RADII = range(6, 91)  # pixels at normal text size


class Painter(QObject):
    """A brush can be held only while painted data is on screen, so no other data can change."""

    changed = Signal()  # the brush's size or class

    def __init__(
        self,
        parent: QObject,
        worker: Worker,
        session: Session,
        display: Display,
        playback: Playback,
        notices: Notices,
    ) -> None:
        super().__init__(parent)
        self._worker, self._session, self._display = worker, session, display
        self._playback, self.notices = playback, notices
        self.radius, self.class_name = 36, ""
        self.rng = np.random.default_rng(0)
        self._was_blank = False
        session.changed.connect(self._follow_data)
        self._follow_data()

    @property
    def on_canvas(self) -> bool:
        """Once its classes are fitted as a category, a place on screen is no longer a row."""
        return self._session.source.table.painted and not self._session.dataset.categories

    @property
    def classes(self) -> tuple[str, ...]:
        known = self._session.dataset.few_classes
        return known.names if known else ()

    @property
    def new_class(self) -> str:
        return next(name for name in class_letters() if name not in self.classes)

    def set_radius(self, radius: int) -> None:
        self.radius = radius
        self.changed.emit()

    def choose_class(self, name: str) -> None:
        """Without a name, new points have no class."""
        self.class_name = name
        self._take_spray()
        self.changed.emit()

    def new_canvas(self, clusters: int = USUAL_CLUSTERS, algorithm: str = "em") -> None:
        entry = fresh_entry(Sketch.empty().source(), FitConfig(clusters, algorithm, "kmeans++"))
        self._open("the new canvas", entry, View(Overlays(equal_scale=True)))

    def paint_on_copy(self) -> None:
        def work() -> RunEntry:
            source = copy_of(old.source, projection).source()
            return going_on(old, projection.marginal(old.snapshot.mixture), source, "As it was")

        self._playback.pause()
        old, projection, view = self._session.entry, self._display.projection, self._display.view
        seen = View(replace(view.overlays, pairs=False), bounds=view.bounds)
        self._worker.start(work, lambda new: self._open("the copy", new, seen), title="Copying")

    def draw_sample(self, size: int) -> None:
        """Its run has a new start, so that the fit has to find the truth again."""

        def work() -> RunEntry:
            source = sample_source(outcome.model(), size, rng, name)
            return fresh_entry(source, config)

        def arrive(new: RunEntry) -> None:
            """A small sample may lack a rare level, and with it a whole column."""
            self._open("the sample", new, replace(seen, axes=seen.carried(old, new).axes))

        self._playback.pause()
        session, view, rng = self._session, self._display.view, self.rng.spawn(1)[0]
        old, outcome = session.entry, session.study.outcome()
        name = f"Sample of {session.dataset.name.removeprefix('Sample of ')}"
        clusters = min(size, session.snapshot.mixture.clusters)
        config = quickly_drawn(
            replace(session.entry.own_config, init="kmeans++", clusters=clusters)
        )
        seen = View(replace(view.overlays, supervised=True, selected=None), view.axes)
        self._worker.start(work, arrive, title="Drawing the sample")

    def stroke(self, title: str, change: Callable[[Sketch], Sketch], bounds: Bounds) -> None:
        """The new points take the place of the old, with one run that goes on to its end.

        It is done on the spot, so that a quick second stroke builds on the first.
        """
        session = self._session
        old, workspace, view = session.entry, session.workspace, session.study.view
        try:
            source = repainted(old, change)
            entry = going_on(old, old.snapshot.mixture, source, "Before the stroke")
        except InputError as error:
            self.notices.refuse(error)
            return
        view = replace(view, bounds=bounds, picked=None, rival=None)
        if source.dataset.classes and not old.source.dataset.classes:
            view = view.with_overlays(supervised=True)  # or the class would not show at all
        scene = old.scene if workspace.scene is None else workspace.scenes[workspace.scene].title
        study, studies = Study.of(replace(entry, scene=scene), view), list(workspace.studies)
        studies[workspace.shown] = replace(study, own_overlays=session.study.own_overlays)
        session.commit(title, replace(workspace, studies=tuple(studies)))
        self._playback.converge()

    def _open(self, title: str, entry: RunEntry, view: View) -> None:
        workspace = self._session.workspace.introducing(entry).with_view(view)
        self._session.commit(title, replace(workspace, tab="fit", filled=""))
        if self.on_canvas:
            self.choose_class("")

    def _take_spray(self) -> None:
        if self._display.tool != "spray":
            self._display.take_tool("spray")

    def _follow_data(self) -> None:
        """An empty canvas comes with the brush in hand, from wherever it was opened."""
        was_blank, self._was_blank = self._was_blank, not self._session.dataset.points.count
        if self._was_blank and not was_blank:
            self._take_spray()
        elif not self.on_canvas and self._display.tool in BRUSHES:
            self._display.take_tool("")
