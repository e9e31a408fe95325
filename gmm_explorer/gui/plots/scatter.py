"""The scatter: the points, the model over them, and what lies under the pointer."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QMenu

from ...charts.base.drawing import Drawing
from ...charts.base.marks import Chart, Legend
from ...charts.base.viewport import Bounds, Viewport
from ...charts.scatter.layers import scatter_axes, scatter_chart, scatter_drawing
from ...charts.scatter.picture import Picture, make_picture
from ...charts.scatter.raster import data_bounds
from ...charts.scatter.shapes import between, with_headroom
from ...core.arrays import Floats
from ...engine.model.mixture import Mixture
from ...workspace.shown import Shown
from ..state.explorer import Explorer
from ..state.painter import BRUSHES
from ..workers import Memo, is_instant
from .brushes import canvas_marks
from .gestures import TOOLS, Gesture
from .plot import Plot
from .pointer import Pointer

_INSTANT_POINTS = 60_000
_MOST_GLIDING = 32  # clusters


class ScatterPlot(Plot):
    view_chosen = Signal(object)  # its bounds, or None for all the data

    def __init__(self, explorer: Explorer, shown: Shown) -> None:
        super().__init__(explorer, shown, "Scatter of the points and clusters")
        self._picture: Memo[Picture] = Memo(explorer.new_worker(), self.redraw)
        self.pointer = Pointer(explorer, self)
        self._gesture: Gesture | None = None
        self._pixel: Floats | None = None  # of the pointer
        self._glide_from = shown.snapshot.mixture
        self._glide = QVariantAnimation(self, startValue=0.0, endValue=1.0)
        self._glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._glide.valueChanged.connect(self.redraw)
        explorer.analyses.ready.connect(self.redraw)
        self._reframe()

    def refresh(self, before: Shown) -> None:
        shown = self.shown
        other_run = shown.run.past is not before.run.past
        other_axes = shown.projection is not before.projection
        if other_run or other_axes:
            self.pointer.let_go()
        if shown.snapshot is not before.snapshot:
            self._start_gliding(before, other_run or other_axes)
        rescaled = shown.style.equal_scale != before.style.equal_scale
        moved = shown.bounds != before.bounds and shown.bounds != self.area().bounds
        if other_axes or rescaled or moved or (other_run and not (shown.bounds or shown.edited)):
            self._reframe()
        elif shown.projection.flat and not shown.snapshot.previewed:
            # It only ever rises, so that the bars keep still once the curves have settled.
            self._box.setYRange(*self._with_headroom(self.area().bounds)[2:], padding=0)
        self.redraw()

    @property
    def picture(self) -> Picture | None:
        """It may lag behind the state, but never belongs to other data or axes."""
        picture = self._picture.value
        return picture if picture and picture.projection is self.shown.projection else None

    @property
    def gliding(self) -> bool:
        return self._glide.state() == QVariantAnimation.State.Running

    def fit_to_data(self) -> None:
        self.view_chosen.emit(None)
        self._reframe()

    def _reframe(self) -> None:
        projection, points = self.shown.projection, self.shown.dataset.points
        locked = self.shown.style.equal_scale and not projection.flat
        self.forget_zoom()
        self._box.setAspectLocked(locked, projection.units[-1] / projection.units[0])
        self._box.setMouseEnabled(True, not projection.flat)
        self.set_axes(scatter_axes(projection))
        # Beside each other, two scatters frame the same view.
        bounds = data_bounds(points, projection, self.explorer.session.run.start.centres)
        # Beyond these limits neighbouring pixels would be the same float.
        spans, sizes = np.diff(bounds)[::2], np.abs(bounds).reshape(2, 2).max(axis=1)
        least, most = np.maximum(sizes * 1e-12, spans * 1e-12), spans * 1e12
        self._box.setLimits(
            minXRange=least[0], minYRange=least[1], maxXRange=most[0], maxYRange=most[1]
        )
        self._data_top = bounds[3]
        self.frame(self._with_headroom(self.shown.bounds or bounds))

    def _with_headroom(self, bounds: Bounds) -> Bounds:
        shown = self.shown.projection.marginal(self.shown.snapshot.mixture)
        return with_headroom(bounds, shown, self._data_top)

    def chart(self, viewport: Viewport) -> Chart:
        shown = self.shown
        snapshot, style, projection = shown.snapshot, shown.style, shown.projection
        self._request_picture(viewport)
        wanted = style.supervised and not style.bare
        supervised = self.explorer.analyses.supervised(shown.dataset) if wanted else None
        gliding = projection.marginal(self._on_the_way(snapshot.mixture)) if self.gliding else None
        known = self.shown.dataset.classes
        names = known.names if known else ()
        chart = scatter_chart(
            snapshot,
            style,
            projection,
            viewport,
            self.picture,
            supervised,
            names,
            gliding,
            bool(self.shown.dataset.truth),
        )
        if tool := self.explorer.display.tool:
            chart = replace(chart, caption=TOOLS[tool][0])
        if self._gesture:
            return replace(chart, marks=chart.marks + self._gesture.marks())
        if tool in BRUSHES or self.explorer.session.entry.lacks_points:
            return replace(chart, marks=chart.marks + canvas_marks(self, self._pixel))
        hovered = [] if self.gliding or style.bare else self.pointer.marks(viewport, self.picture)
        probing = any(isinstance(mark, Legend) for mark in hovered)
        marks = [mark for mark in chart.marks if not (probing and isinstance(mark, Legend))]
        caption = chart.caption if tool else self.pointer.hint or chart.caption
        return replace(chart, marks=marks + hovered, caption=caption)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        held, pixel = event.modifiers(), self.pixel_of(event)
        tool = "lasso" if held & Qt.KeyboardModifier.ShiftModifier else self.explorer.display.tool
        if self._gesture:
            return
        if left and tool and self.area().holds(pixel):
            self._gesture = TOOLS[tool][1](
                self, pixel, bool(held & Qt.KeyboardModifier.ControlModifier)
            )
        elif left and self.pointer.press(self.area(), pixel):
            self._glide.stop()
        else:
            super().mousePressEvent(event)
        self._follow_pointer()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pixel = self.pixel_of(event)
        if self._gesture:
            self._gesture.move(self.pixel_of(event))
        elif self.pointer.holding:
            self.pointer.drag(self.pixel_of(event))
        else:
            idle = event.buttons() == Qt.MouseButton.NoButton
            self.pointer.hover(self.area(), self.pixel_of(event) if idle else None)
            super().mouseMoveEvent(event)
        self._follow_pointer()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if gesture := self._gesture:
            self._gesture = None
            gesture.finish()
        elif not self.pointer.holding:
            super().mouseReleaseEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self.pointer.release(self.pixel_of(event))
        self._follow_pointer()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        hit_tester, pixel = self.pointer.hit_tester(self.area()), self.pixel_of(event)
        if self.explorer.display.tool or hit_tester.handle_at(pixel, self.pointer.active):
            self.mousePressEvent(event)
        elif self.live and event.button() == Qt.MouseButton.LeftButton and self.area().holds(pixel):
            self.explorer.display.pick(None)  # the first click may have picked a point
            self._add_cluster(pixel)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.live:
            return
        editor, hit_tester = self.explorer.editor, self.pointer.hit_tester(self.area())
        pixel = np.array(event.pos().toTuple()) - self.corner()
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if handle := hit_tester.handle_at(pixel, None):
            k = handle.cluster
            edits = {"Remove": editor.remove_cluster, "Re-seed": editor.reseed_cluster}
            for verb, edit in edits.items():
                action = menu.addAction(f"{verb} cluster {k + 1}", partial(edit, k))
                action.setEnabled(hit_tester.mixture.clusters > 1)
        else:
            menu.addAction("Add a cluster here", partial(self._add_cluster, pixel))
        menu.addAction("Fit to data", self.fit_to_data)
        menu.popup(event.globalPos())

    def clicked(self, pixel: Floats) -> None:
        """On a point it picks that, on an ellipse it selects the cluster, and elsewhere nothing."""
        display, picture = self.explorer.display, self.picture
        at = picture.raster.nearest(pixel) if picture and picture.viewport == self.area() else None
        cluster = self.pointer.hit_tester(self.area()).outline_at(pixel) if self.live else None
        # Small dots lie all along an ellipse. In half steps, though, it is a point that is wanted.
        dots_win = display.style.half_steps or (picture and picture.raster.radius > 2.5)
        if picture and at is not None and (cluster is None or dots_win):
            display.pick_points(
                np.arange(self.shown.dataset.points.count) == picture.raster.rows[at]
            )
        else:
            self.explorer.picking.clear()
            display.select(cluster)

    def drawing(self) -> Drawing | None:
        shown = self.shown
        if self.live:
            return None
        return scatter_drawing(
            shown.dataset, shown.snapshot, shown.style, shown.projection, self.area().bounds
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Shift and an arrow pans."""
        steps = {"Left": (-1, 0), "Right": (1, 0), "Down": (0, -1), "Up": (0, 1)}
        step = steps.get(Qt.Key(event.key()).name.removeprefix("Key_"))
        if not step or not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            event.ignore()
            return
        spans = np.diff(self.area().bounds)[::2] * self._box.mouseEnabled()
        self._box.translateBy((0.1 * spans * step).tolist())
        self._note_zoom()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if "pointer" in vars(self):  # pyqtgraph calls this as it is made
            self.pointer.hover(self.area(), None)

    def leaveEvent(self, event: QEvent) -> None:
        self._pixel = None
        self.pointer.hover(self.area(), None)
        self.redraw()
        super().leaveEvent(event)

    def _add_cluster(self, pixel: Floats) -> None:
        editor, hit_tester = self.explorer.editor, self.pointer.hit_tester(self.area())
        if self.shown.projection.levels:
            editor.add_cluster_on_row(hit_tester.nearest_row(pixel))
        else:
            editor.add_cluster(hit_tester.place_in_data(pixel))

    def _follow_pointer(self) -> None:
        shape = Qt.CursorShape.OpenHandCursor if self.pointer.handle else Qt.CursorShape.ArrowCursor
        if self.explorer.display.tool:
            shape = Qt.CursorShape.CrossCursor
        self.viewport().setCursor(
            Qt.CursorShape.ClosedHandCursor if self.pointer.holding else shape
        )
        self.redraw()

    def _request_picture(self, viewport: Viewport) -> None:
        """Small data is placed at once, and points that have their places are recoloured at once.
        All else comes from a worker, and until it arrives the last picture is stretched into place.
        """
        shown = self.shown
        snapshot, style, projection = shown.snapshot, shown.style, shown.projection
        dataset, last = self.shown.dataset, self.picture
        rows = len(last.raster.rows) if last and not dataset.points.incomplete else None
        instant = (
            (rows is not None or dataset.points.count <= _INSTANT_POINTS)
            and (style.bare or is_instant(snapshot.problem, snapshot.mixture.clusters, rows=rows))
            and (last is None or last.viewport == viewport)
            and style.colouring != "class"
        )
        work = partial(make_picture, dataset, snapshot, style, projection, viewport, last)
        self._picture.get((dataset, snapshot, style, projection, viewport), work, instant)

    def _note_zoom(self, _: object = None) -> None:
        super()._note_zoom()
        self.view_chosen.emit(tuple(map(float, self.area().bounds)))

    def _on_the_way(self, to: Mixture) -> Mixture:
        return between(self._glide_from, to, self._glide.currentValue()) if self.gliding else to

    def _start_gliding(self, before: Shown, jump: bool) -> None:
        drawn, snapshot = self._on_the_way(before.snapshot.mixture), self.shown.snapshot
        seconds = self.explorer.playback.glide_seconds
        self._glide.stop()
        moved = snapshot.mixture.means is not before.snapshot.mixture.means
        alike = drawn.clusters == snapshot.mixture.clusters <= _MOST_GLIDING
        if moved and alike and seconds and not (jump or snapshot.previewed):
            self._glide_from = drawn
            self._glide.setDuration(round(1000 * seconds))
            self._glide.start()
