"""Two runs side by side: the other one in matching colours, and the points in dispute."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from ...charts.base.style import Subset
from ...charts.runs.leads import labels_at
from ...engine.model.cluster_names import ClusterNames
from ...workspace.pairing import Pairing
from ...workspace.runs import RunEntry
from ...workspace.shown import Shown
from ..workers import Memo, Worker
from .display import Display
from .session import Session


@dataclass(frozen=True, eq=False)
class Disagreement:
    entries: tuple[RunEntry, RunEntry]
    pairing: Pairing
    disputed: Subset

    @classmethod
    def of(cls, first: RunEntry, second: RunEntry) -> "Disagreement":
        one, other = (labels_at(e.run, e.snapshot.grouped(e.naming)) for e in (first, second))
        clusters = first.run.start.clusters, second.run.start.clusters
        pairing = Pairing.of((one, other), clusters, first.points.weights)
        return cls((first, second), pairing, Subset(pairing.disputed))


class SideBySide(QObject):
    ready = Signal()

    def __init__(self, parent: QObject, worker: Worker, session: Session, display: Display) -> None:
        super().__init__(parent)
        self._session, self._display = session, display
        self._disagreement: Memo[Disagreement] = Memo(worker, self.ready.emit)

    @property
    def disagreement(self) -> Disagreement | None:
        """It may lag by some steps, but is never about other runs."""
        entry, rival = self._session.entry, self._display.rival
        if not rival:
            return None
        key = entry.snapshot, rival.snapshot, entry.naming.names, rival.naming.names
        disagreement = self._disagreement.get(key, lambda: Disagreement.of(entry, rival))
        return (
            disagreement
            if disagreement and [e.run for e in disagreement.entries] == [entry.run, rival.run]
            else None
        )

    @property
    def left(self) -> Shown:
        shown, disagreement = self._display.shown, self.disagreement
        return (
            replace(shown, style=replace(shown.style, ringed=disagreement.disputed))
            if disagreement
            else shown
        )

    @property
    def right(self) -> Shown | None:
        if not (rival := self._display.rival):
            return None
        left, disagreement, clusters = self.left, self.disagreement, rival.run.start.clusters
        own = left.run.start.clusters
        spare = iter(range(own, own + clusters))
        partners = disagreement.pairing.partners[:-1].tolist() if disagreement else range(clusters)
        inks = tuple(left.style.theme.cluster(k if k >= 0 else next(spare)) for k in partners)
        style = replace(left.style, selected=None).named(
            ClusterNames(rival.naming.names, inks), clusters
        )
        return replace(left, run=rival.run, snapshot=rival.snapshot, style=style)
