"""What the Clusters page says about the iteration on screen, worked out when it is asked for."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from ...charts.base.drawing import Drawing
from ...engine.model.cluster_names import ClusterNames
from ...engine.results.bootstrap import (
    DEFAULT_RESAMPLES,
    Bootstrap,
    Refits,
    bootstrap,
    quick_refits,
    refitted,
)
from ...engine.results.result import Outcome
from ...findings.classes import KnownClasses
from ...findings.classification import Classification
from ...findings.cut_offs import CutOff, cut_offs
from ...findings.heat_map import profile_drawing
from ...findings.other_columns import OtherColumns
from ...findings.profile_lines import ProfileLines
from ...findings.profile_plot import profile_plot
from ...findings.profiles import Profiles
from ...tables.source import Source
from ..workers import Memo, Worker
from .display import Display
from .session import Session

T = TypeVar("T")


class Findings(QObject):
    """While a run steps, a finding may lag by some iterations. It is never of another run."""

    ready = Signal()

    def __init__(
        self,
        parent: QObject,
        new_worker: Callable[[bool], Worker],
        session: Session,
        display: Display,
    ) -> None:
        super().__init__(parent)
        self._session, self._display, self._new_worker = session, display, new_worker
        self._memos: dict[str, Memo[tuple[object, Any]]] = {}
        self._resampling = new_worker(True)
        self._resampling.changed.connect(self.ready)
        session.travelling.connect(self._resampling.cancel)

    def profiles(self) -> Profiles | None:
        return self._get("profiles", Profiles.of)

    def by_cluster(self) -> Profiles | None:
        """With each cluster on its own, whatever its name."""
        if not self._session.entry.naming.names:
            return self.profiles()
        return self._get(
            "clusters", lambda source, fit: Profiles.of(source, replace(fit, naming=ClusterNames()))
        )

    def heat_map(self) -> Drawing | None:
        profiles = self.profiles()
        return profile_drawing(profiles, self._display.style) if profiles else None

    def profile_plot(self) -> Drawing | None:
        """The lines come at once, and their intervals when the refits are done."""
        if self._display.style.bare:
            return None
        lines = ProfileLines.of(self._session.entry.outcome(), self.bootstrap or self._refits())
        return profile_plot(lines, self._display.style)

    def other_columns(self) -> OtherColumns | None:
        return self._get("other columns", OtherColumns.of)

    def classification(self) -> Classification | None:
        return self._get("classification", lambda _, fit: Classification.of(fit))

    def classes(self) -> KnownClasses | None:
        return self._get("classes", lambda _, fit: KnownClasses.of(fit))

    def cut_offs(self) -> list[CutOff] | None:
        refits = self._refits()
        return self._get("cut-offs", lambda _, fit: cut_offs(fit, refits), refits)

    @property
    def bootstrap(self) -> Bootstrap | None:
        return self._session.entry.shown_bootstrap

    @property
    def resampling(self) -> bool:
        return self._resampling.busy

    def resample(self) -> None:
        def arrive(found: Bootstrap) -> None:
            study = session.workspace.study_of(table)
            if study and (entry := next((e for e in study.runs if e.run.past is past), None)):
                kept = study.with_entry(replace(entry, bootstrap=(outcome.iteration, found)))
                session.commit_study("the bootstrap", kept)

        session = self._session
        table, outcome = session.study.table, session.study.outcome()
        past, title = outcome.run.past, f"Refitting {DEFAULT_RESAMPLES} resamples"
        self._resampling.start(partial(bootstrap, outcome), arrive, title=title)

    def _refits(self) -> Refits | None:
        """Of the very iteration on screen. Large data has them once the bootstrap was asked for."""

        def work(_: Source, fit: Outcome) -> tuple[int, Refits | None]:
            return fit.iteration, refitted(fit, asked.resamples) if asked else quick_refits(fit)

        asked, snapshot = self.bootstrap, self._session.entry.snapshot
        found = self._get("refits", work, asked) if snapshot.stop_reason else None
        return found[1] if found and found[0] == snapshot.iteration else None

    def _get(
        self, name: str, work: Callable[[Source, Outcome], T], given: object = None
    ) -> T | None:
        """`given` is what else the work depends on."""
        if self._display.style.bare:
            return None
        if name not in self._memos:
            self._memos[name] = Memo(
                self._new_worker(True), self.ready.emit, "Describing the clusters"
            )
        entry = self._session.entry
        owner = entry.source, entry.run.past
        key = owner, entry.snapshot, entry.naming.names, given
        found = self._memos[name].get(key, lambda: (owner, work(entry.source, entry.outcome())))
        return found[1] if found and found[0] == owner else None
