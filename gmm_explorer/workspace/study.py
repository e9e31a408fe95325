"""One table with all that was done on it."""

from dataclasses import dataclass, field, replace
from typing import Any

from propcache.api import cached_property

from ..charts.base.style import Overlays
from ..charts.base.viewport import Bounds
from ..charts.scatter.projection import SEPARATING, first_axes
from ..engine.results.result import Outcome
from ..engine.run.run import Run
from ..engine.select.selection import Selection
from ..tables.row_set import RowSet
from ..tables.source import Source
from ..tables.table import Table
from .comparison import Comparison
from .runs import RunEntry


@dataclass(frozen=True)
class View:
    overlays: Overlays = field(default_factory=Overlays)
    axes: tuple[int, ...] = (0, 1)
    bounds: Bounds | None = None  # of the scatter, if the user has zoomed or panned
    picked: RowSet | None = None
    rival: int | None = None  # the number of the run that stands beside the one on screen

    @classmethod
    def first(cls, entry: RunEntry) -> "View":
        return cls(axes=entry.axes or first_axes(entry.points))

    def with_overlays(self, **changes: Any) -> "View":
        return replace(self, overlays=replace(self.overlays, **changes))

    def carried(self, old: RunEntry, new: RunEntry) -> "View":
        """Without what means nothing for the new run."""
        view = self
        if new.source.table is not old.source.table:
            view = replace(view, picked=None, rival=None).with_overlays(pairs=False)
        if new.points is not old.points:
            view = replace(view, bounds=None).with_overlays(selected=None)
            now, before = new.source.dataset, old.source.dataset
            if (now.columns, now.categories) != (before.columns, before.categories):
                view = replace(view, axes=new.axes or first_axes(new.points))
        if view.axes == SEPARATING and new.plane is not old.plane:
            view = replace(view, bounds=None)
        if new.config.clusters != old.config.clusters:
            view = view.with_overlays(selected=None)
        if new.config.standardize != old.config.standardize:
            view = replace(view, bounds=None).with_overlays(selected=None)
        return view


@dataclass(frozen=True)
class Study:
    """`shown` is the number of the run on screen. Each run has its own columns of the table."""

    runs: tuple[RunEntry, ...]
    shown: int
    comparisons: tuple[Comparison, ...] = ()
    view: View = field(default_factory=View)
    own_overlays: Overlays | None = None  # the user's, while a scene's stand in for them

    @classmethod
    def of(cls, entry: RunEntry, view: View) -> "Study":
        return cls((replace(entry, number=1, selection=None),), 1, view=view).comparing(entry)

    @property
    def table(self) -> Table:
        return self.runs[0].source.table

    @cached_property
    def entry(self) -> RunEntry:
        return next(entry for entry in self.runs if entry.number == self.shown)

    @property
    def sources(self) -> list[Source]:
        holders: list[RunEntry | Comparison] = [*self.runs, *self.comparisons]
        holders += [entry.found for entry in self.runs if entry.found]
        return list(dict.fromkeys(holder.source for holder in holders))

    @property
    def is_work(self) -> bool:
        # What the default search leads to is soon made again.
        asked_for = self.comparisons and not self.selection
        return bool(self.runs[1:] or asked_for or self.entry.is_work)

    @property
    def comparison(self) -> Comparison | None:
        """The table of models for the user's own form of the data on screen."""
        return self._holding(finds=False)

    @property
    def answers(self) -> Comparison | None:
        """What Find clusters gave for the data on screen, when K was left to it."""
        return self._holding(finds=True)

    def run_of_answer(self, k: int) -> RunEntry | None:
        """The listed run that leads to this one of the `answers`."""
        found = self.answers
        runs = (e for e in self.runs if e.is_answer and e.run.start.clusters == k)
        return next((e for e in runs if e.found and found and e.found.repeats(found)), None)

    def _holding(self, finds: bool) -> Comparison | None:
        asked = self.entry.own_source.dataset.points, self.entry.own_config
        return next((c for c in self.comparisons if c.finds == finds and c.holds_for(*asked)), None)

    @property
    def selection(self) -> Selection | None:
        """The comparison that the run on screen is one of the fits of."""
        if found := self.entry.found:
            return found.selection if self.entry.searched else None
        comparison, config = self.comparison, self.entry.config
        cells = {(s.k, s.covariance) for s in comparison.selection.scores} if comparison else set()
        listed = self.entry.searched and (config.clusters, config.covariance) in cells
        return comparison.selection if comparison and listed else None

    def outcome(self) -> Outcome:
        return self.entry.outcome(self.selection)

    def others(self, entry: RunEntry) -> list[RunEntry]:
        """The other runs on the same points."""
        return [e for e in self.runs if e.points is entry.points and e is not entry]

    def rivals(self, entry: RunEntry) -> tuple[Run, ...]:
        return tuple(other.run for other in self.others(entry))

    @property
    def rival(self) -> RunEntry | None:
        """The run to set beside the one on screen: the chosen one, or else the latest."""
        entry = self.entry
        others = [other for other in self.others(entry) if not other.plan]
        chosen = [other for other in others if other.number == self.view.rival] or others
        return chosen[-1] if chosen and not entry.plan else None

    def best(self, entry: RunEntry) -> Run | None:
        """The best that a search has found for the same task."""
        found = [
            other
            for other in self.runs
            if other.searched and other.run.converged and other.task == entry.task
        ]
        return min(found, key=lambda other: other.cost).run if found else None

    def showing(self, number: int) -> "Study":
        moved = replace(self, shown=number)
        return replace(moved, view=self.view.carried(self.entry, moved.entry))

    def returning_to(self, entry: RunEntry) -> "Study":
        """As a new run would, it replaces a start that was never stepped."""
        study = self.showing(entry.number)
        unused = entry is not self.entry and self.entry.gives_way_to(entry)
        return study.without(self.shown) if unused else study

    def with_entry(self, entry: RunEntry) -> "Study":
        return replace(
            self, runs=tuple(entry if e.number == entry.number else e for e in self.runs)
        )

    def adding(self, entry: RunEntry) -> "Study":
        number = 1 + max(listed.number for listed in self.runs)
        labelled = next((e.source for e in self.runs if e.points is entry.points), entry.source)
        return replace(self, runs=(*self.runs, replace(entry, number=number, source=labelled)))

    def introducing(self, entry: RunEntry) -> "Study":
        old = self.entry
        runs = [e for e in self.runs if e is not old or not old.gives_way_to(entry)]
        number = 1 + max((listed.number for listed in runs), default=0)
        if twin := next(filter(entry.repeats, runs), None):
            number, at = twin.number, runs.index(twin)
            run = twin.run if twin.run.iteration >= entry.run.iteration else entry.run
            runs[at] = replace(twin, run=run, snapshot=entry.snapshot, found=entry.found)
        else:
            runs.append(replace(entry, number=number, selection=None))
        view = self.view.carried(old, entry)
        untouched = self.view.axes in (old.axes, first_axes(old.points))
        aimed = (
            old.separation and old.run.start.clusters > 1
        )  # the view stays from answer to answer
        if entry.axes and entry.axes != view.axes and untouched and not aimed:
            view = replace(view, axes=entry.axes, bounds=None)
        study = replace(self, runs=tuple(runs), shown=number, view=view)
        return study.relabelled(entry.own_source).comparing(entry)

    def comparing(self, entry: RunEntry) -> "Study":
        if entry.found and entry.searched and not entry.found.selection.scope.ks:
            return self.with_comparison(entry.found)
        if not entry.selection:
            return self
        return self.with_comparison(Comparison(entry.source, entry.config, entry.selection))

    def without(self, number: int) -> "Study":
        """There must be another run. If this one is on screen, the one before it takes over."""
        rest = tuple(entry for entry in self.runs if entry.number != number)
        earlier = [entry for entry in rest if entry.number < number] or rest[:1]
        study = self.showing(earlier[-1].number) if number == self.shown else self
        return replace(study, runs=rest)

    def relabelled(self, source: Source) -> "Study":
        """Known classes play no part in a run, so all runs on these points take the new ones."""
        return replace(self, runs=tuple(entry.relabelled(source) for entry in self.runs))

    def with_comparison(self, new: Comparison) -> "Study":
        asked = new.source.dataset.points, new.config
        kept = [c for c in self.comparisons if c.finds != new.finds or not c.holds_for(*asked)]
        return replace(self, comparisons=(*kept, new))
