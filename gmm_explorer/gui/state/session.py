"""The one owner of the workspace. It is changed whole, and `changed` is signalled once."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from ...api.request import with_clusters
from ...engine.data.dataset import Dataset
from ...engine.fit.algorithms import SOFT_EM
from ...engine.model.mixture import Mixture
from ...engine.run.config import FitConfig
from ...engine.run.run import Run
from ...engine.run.snapshot import Snapshot, preview
from ...engine.run.start_methods import STARTS
from ...engine.select.plan import Plan, run_of
from ...engine.select.selection import Scope
from ...tables.source import Source
from ...workspace.overruling import plan_after, present_scope
from ...workspace.runs import RunEntry
from ...workspace.study import Study
from ...workspace.workspace import Workspace
from ..undo import Exchange
from ..workers import Worker, is_instant
from .notices import Notices

LARGEST_SEED = 2**31 - 1  # that a spin box holds
_MOST_UNDOS = 200


class Session(QObject):
    """Two things on screen are not yet part of the workspace: a model in the middle of a drag,
    and the options of a run that is being built."""

    leaving = Signal()  # the run on screen is about to be replaced
    travelling = Signal()  # to another point in the undo history, or to another workspace
    opened = Signal()  # another workspace
    changed = Signal()
    looked = Signal(object)  # mere looking has made the present workspace out of this one

    def __init__(
        self, parent: QObject, worker: Worker, notices: Notices, workspace: Workspace
    ) -> None:
        super().__init__(parent)
        self._worker, self._notices = worker, notices
        self.workspace = workspace
        self.undo_stack = QUndoStack(self, undoLimit=_MOST_UNDOS)
        self._draft: Snapshot | None = None
        self._asked: Plan | None = None
        self._batch: object = None
        worker.changed.connect(self._fall_back)

    @property
    def study(self) -> Study:
        return self.workspace.study

    @property
    def entry(self) -> RunEntry:
        return self.study.entry

    @property
    def source(self) -> Source:
        return self.entry.source

    @property
    def dataset(self) -> Dataset:
        return self.source.dataset

    @property
    def run(self) -> Run:
        return self.entry.run

    @property
    def snapshot(self) -> Snapshot:
        return self._draft or self.entry.snapshot

    @property
    def config(self) -> FitConfig:
        return self._asked.config if self._asked else self.entry.config

    @property
    def drawn_config(self) -> FitConfig:
        """With the last start method that is random and quick."""
        return replace(self.own_config, init=self.workspace.method)

    @property
    def own_config(self) -> FitConfig:
        return self._asked.config if self._asked else self.entry.own_config

    @property
    def building(self) -> bool:
        return self._worker.busy

    def amend(self, workspace: Workspace) -> None:
        """A change that is no step of its own in the undo history."""
        if workspace != self.workspace:
            self.workspace = workspace
            self.changed.emit()

    def commit(self, title: str, workspace: Workspace, batch: object = None) -> None:
        """Changes in a row with the same `batch` are undone together."""
        if batch is not None and batch is self._batch:
            self.amend(workspace)
        elif workspace != self.workspace:
            self._batch = batch
            self.undo_stack.push(Exchange(title, workspace, lambda: self.workspace, self.go_to))

    def go_to(self, workspace: Workspace) -> None:
        """Show a workspace that may have another run on screen."""
        if other_run := workspace.study.entry.run is not self.run:
            self._stop()
            self._notices.withdraw("error")
        self.workspace = workspace
        self.changed.emit()
        if other_run:
            self.resume()

    def resume(self) -> None:
        """Make the run that the entry on screen stands in for, if it does."""
        if (plan := self.entry.plan) and not (self.building or self.entry.lacks_points):
            until, known = None if self.entry.to_the_end else 0, self.workspace.known
            self.build(None, plan, partial(RunEntry.begin, self.source, plan, until, known=known))

    def wait(self) -> None:
        self.resume()
        while self.entry.plan and self.building:
            self._worker.wait()

    def undo(self) -> None:
        """A start that is still being made is the last thing that was asked for."""
        pending = self.building and not self.entry.plan
        self.prepare_to_travel()
        if not pending:
            self.undo_stack.undo()
        self.resume()

    def redo(self) -> None:
        self.prepare_to_travel()
        self.undo_stack.redo()
        self.resume()

    def open(self, workspace: Workspace) -> None:
        self.prepare_to_travel()
        self.undo_stack.clear()
        self.go_to(workspace)
        self.opened.emit()

    def show(self, snapshots: Mapping[int, Snapshot]) -> None:
        """For runs by their numbers."""
        runs = (
            replace(entry, snapshot=snapshots[entry.number]) if entry.number in snapshots else entry
            for entry in self.study.runs
        )
        self.amend(self.workspace.with_study(replace(self.study, runs=tuple(runs))))

    def preview(self, mixture: Mixture) -> None:
        """Show a model in the middle of an edit. `start` or `end_preview` must follow."""
        self.leaving.emit()
        self._draft = preview(self.run.problem, mixture)
        self.changed.emit()

    def end_preview(self) -> None:
        if self._draft:
            self._draft = None
            self.changed.emit()

    def change(self, **changes: Any) -> None:
        """Other options start a new run, unless they only say when to stop."""
        if changes.keys() <= set(FitConfig.names("stopping")) and not self.building:
            study = self.study.with_entry(self.entry.stopping_at(**changes))
            self.commit_study("the stopping rule", study)
            return
        if plan := plan_after(self.entry, self._asked, changes):
            ended = "init" in changes or self.snapshot.iteration > 0
            self.start("the change of options", plan.config, None if ended else 0, plan.scope)
            return
        # A start that fixes K gives way to a new K.
        frees_start = not self.config.random and changes.keys() & {"clusters", "seed"}
        config = replace(self.drawn_config if frees_start else self.own_config, **changes)
        # A search ends on its fit, unless the run that it replaces is still at its start.
        to_the_end = config.init == "best" and ("init" in changes or self.snapshot.iteration > 0)
        config = config if config.random else replace(config, clusters=None)
        if self.entry.plan and self.entry.plan.scope and config.init == "best":
            scope = self.entry.plan.scope  # what the user has now named is no longer looked for
            scope = replace(scope, ks=(config.clusters,)) if config.clusters else scope
            if "covariance" in changes:
                scope = replace(scope, models=(config.covariance,))
            self.start("the change of options", config, scope=scope)
        else:
            until = None if to_the_end else 0
            self.start("the change of options", with_clusters(config, self.source), until)

    def leave_alone(self, part: str) -> None:
        """Find clusters again, without this part of its treatment of the columns."""
        if found := self.entry.found:
            scope = present_scope(self.entry)
            scope = replace(scope, leaves=(*scope.leaves, part))
            until = None if self.snapshot.iteration else 0
            self.start("the change of columns", replace(found.config, clusters=None), until, scope)

    def show_answer(self, k: int, until: int | None) -> None:
        """`until` is for a new run. One that is listed comes back as it was left."""
        if not (found := self.study.answers):
            return
        if listed := self.study.run_of_answer(k):
            self.commit_study("the choice of answer", self.study.returning_to(listed))
            return
        found, known = replace(found, source=self.entry.own_source), self.workspace.known

        def work() -> RunEntry:
            score = found.selection.with_k(k)[0]
            chosen = run_of(found.source.dataset, found.config, found.selection, score)
            return RunEntry.answering(found, chosen, until, known)

        self.build("the choice of answer", Plan(found.config, found.selection.scope), work)

    def find_best(self) -> None:
        self.change(init="best", clusters=self.snapshot.mixture.clusters)

    def find_clusters(self) -> None:
        config = replace(self.own_config, clusters=None, algorithm=SOFT_EM.key, init="best")
        self.start("Find clusters", config, None, Scope(leaves=present_scope(self.entry).leaves))

    def new_start(self) -> None:
        config = replace(self.drawn_config, seed=self.unused_seeds(1)[0])
        self.start("the new start", with_clusters(config, self.source))

    def unused_seeds(self, count: int) -> range:
        used = {self.config.seed, *(entry.config.seed for entry in self.study.runs)}
        last = max((seed for seed in used if seed < LARGEST_SEED - 10**6), default=-1)
        return range(last + 1, last + 1 + count)

    def start(
        self,
        title: str,
        config: FitConfig,
        until: int | None = 0,
        scope: Scope | None = None,
        **facts: Any,
    ) -> None:
        """`facts` are fields of the new `RunEntry`. Only with `found` among them does the run
        keep the columns as Find clusters took them."""
        plan, old, known = Plan(config, scope), self.entry, self.workspace.known

        def work() -> RunEntry:
            source = old.source if facts.get("found") else old.own_source
            given, scales = source.dataset.treatment, old.source.dataset.transforms
            if not isinstance(config.init, str) and scales != given.transforms:
                treated = source.dataset.treated(replace(given, transforms=scales))
                source = known(source.treated_as(treated))  # the start's means are on these
            entry = RunEntry.begin(source, plan, until, facts.get("plane"), known)
            return replace(entry.named_like(old), **facts)

        self.build(title, plan, work)

    def build(
        self, title: str | None, plan: Plan, work: Callable[[], RunEntry], cancellable: bool = True
    ) -> None:
        """Make a run and show it. Without a title it completes the last change."""

        def arrive(entry: RunEntry) -> None:
            entry = entry.relabelled(self.entry.own_source)
            if title:
                self.introduce(title, entry)
            else:
                self.go_to(self.workspace.introducing(entry))

        self.leaving.emit()
        self._asked, init = plan, plan.config.init
        self.changed.emit()
        iterates = plan.scope or (isinstance(init, str) and STARTS[init].iterates)
        clusters = plan.config.clusters or self.snapshot.mixture.clusters
        doing = "Searching for the best fit" if init == "best" else "Making the start"
        doing = "Finding clusters" if plan.scope else doing
        self._worker.start(
            work,
            arrive,
            title=doing if cancellable else "",
            instant=not iterates and is_instant(self.run.problem, clusters, 3),
        )

    def commit_study(self, title: str, study: Study, batch: object = None) -> None:
        self.commit(title, self.workspace.with_study(study), batch)

    def introduce(self, title: str, entry: RunEntry) -> None:
        self.commit(title, self.workspace.introducing(entry))

    def _stop(self) -> None:
        self.leaving.emit()
        self._draft = self._asked = None
        self._worker.cancel()

    def prepare_to_travel(self) -> None:
        """Stop all work whose answer would belong to the present state."""
        self._batch = None
        self.travelling.emit()
        self._stop()
        self.changed.emit()

    def _fall_back(self) -> None:
        """After a start that failed or was cancelled, the old run is still the one on screen.
        Where there was none yet, a quick start takes its place, and Cancel spares that one."""
        if self._worker.busy or not self._asked:
            return
        tried, self._draft, self._asked = self._asked.config, None, None
        self.changed.emit()
        quick = with_clusters(replace(tried, init="kmeans++", clusters=None), self.source)
        if self.entry.plan and tried != quick:
            failure, source = self._notices.posted.get("error"), self.source
            self.build(None, Plan(quick), lambda: RunEntry.begin(source, Plan(quick)), False)
            if failure:
                self._notices.post("model", failure)

    def close(self) -> None:
        self._stop()
        self.undo_stack.clear()
