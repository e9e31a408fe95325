"""What can be done with the rows that are picked or, failing those, with the selected cluster."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from ...charts.runs.leads import labels_at
from ...core.arrays import Mask
from ...core.errors import InputError
from ...core.wording import counted
from ...tables.row_set import RowSet
from ..workers import Worker
from .display import Display
from .exporter import Exporter
from .loader import Loader
from .session import Session

_INSTANT_POINTS = 50_000


class Picking:
    def __init__(
        self, worker: Worker, session: Session, display: Display, loader: Loader, exporter: Exporter
    ) -> None:
        self._worker, self._session, self._display = worker, session, display
        self._loader, self._exporter = loader, exporter
        session.travelling.connect(worker.cancel)
        session.leaving.connect(worker.cancel)  # its answer would be taken for the next run's

    @property
    def title(self) -> str:
        """Of what the commands would act on; empty if there is nothing."""
        display = self._display
        if display.style.bare:
            return ""
        if rows := display.view.picked:
            return counted(rows.count, "row")
        cluster = display.style.selected
        return "" if cluster is None else f"Cluster {display.style.naming.title(*self._segment)}"

    def pick(self, find: Callable[[], Mask], adding: bool = False) -> None:
        """`find` marks points, and may take its time."""

        def arrive(found: Mask) -> None:
            if points is self._session.dataset.points:
                self._display.pick_points(found, adding)

        points = self._session.dataset.points
        self._worker.start(find, arrive, title="Selecting", instant=points.count < _INSTANT_POINTS)

    def exclude(self) -> None:
        dropped, old = self._segment, self._session.source.spec.left_out
        self._with_rows(
            lambda rows: self._loader.leave_out(
                "excluding the rows", RowSet.of(rows.mask | old.mask) if old else rows, dropped
            )
        )

    def fit_alone(self) -> None:
        self._display.take_tool("")
        title = "the fit of the selection"
        self._with_rows(lambda rows: self._loader.leave_out(title, RowSet.of(~rows.mask), None))

    def copy(self, exact: bool = True) -> None:
        from ...findings.row_list import RowFacts, row_grid

        source, snapshot, style = self._session.source, self._session.snapshot, self._display.style

        def copy(rows: RowSet) -> None:
            self._worker.start(
                lambda: row_grid(
                    RowFacts.of(source, snapshot, style.naming), np.flatnonzero(rows.mask), style
                ),
                partial(self._exporter.copy_table, exact=exact),
                title="Copying the rows",
            )

        self._with_rows(copy)

    def export(self, path: Path) -> None:
        self._with_rows(partial(self._exporter.save_assignments, path))

    def clear(self) -> None:
        view = self._display.view
        self._display.set_view(picked=None, overlays=view.with_overlays(selected=None).overlays)

    @property
    def _segment(self) -> tuple[int, ...]:
        """The selected cluster and those of the same name, unless rows are picked."""
        style, clusters = self._display.style, self._session.snapshot.mixture.clusters
        segments = () if self._display.view.picked else style.naming.segments(clusters)
        return next((segment for segment in segments if style.selected in segment), ())

    def _with_rows(self, act: Callable[[RowSet], None]) -> None:
        def find() -> RowSet:
            members = np.isin(labels_at(entry.run, entry.snapshot.grouped(entry.naming)), segment)
            if not (rows := entry.source.row_set(members)):
                raise InputError("This cluster has no rows.")
            return rows

        entry, segment = self._session.entry, self._segment
        if picked := self._display.view.picked:
            act(picked)
        else:
            self._worker.start(find, act, title="Selecting")
