"""The whole state. Saving, autosave and undo all take this one value."""

from dataclasses import dataclass, replace

from ..charts.base.style import Overlays
from ..tables.source import Source
from ..tables.table import Table
from .replies import Reply
from .runs import RunEntry
from .scene import Scene
from .study import Study, View


@dataclass(frozen=True)
class Workspace:
    """`shown` indexes `studies`. `method` is the start method that New start draws with."""

    studies: tuple[Study, ...]
    shown: int = 0
    method: str = "heuristic"
    tab: str = "fit"
    filled: str = ""  # the plot that has the window to itself
    speed: float = 4.0  # steps a second
    placeholder: bool = False  # the only data is the example that a plain launch shows
    scenes: tuple[Scene, ...] = ()  # which make it a lesson
    scene: int | None = None  # the one on stage
    student: str = ""
    replies: tuple[Reply, ...] = ()

    @classmethod
    def of(cls, entry: RunEntry) -> "Workspace":
        return cls((Study.of(entry, View.first(entry)),))._drawing_like(entry)

    @property
    def study(self) -> Study:
        return self.studies[self.shown]

    @property
    def is_work(self) -> bool:
        return bool(self.studies[1:]) or self._has_own_words or self.study.is_work

    @property
    def all_studies(self) -> tuple[Study, ...]:
        return (*self.studies, *(scene.study for scene in self.scenes))

    @property
    def tables(self) -> list[Table]:
        """Also those that only a scene still holds."""
        return list(dict.fromkeys(study.table for study in self.all_studies))

    @property
    def own_tables(self) -> list[Table]:
        """The user's, however they came: opened, pasted, passed from Python or made here."""
        return [table for table in self.tables if table.row_count and not table.bundled]

    @property
    def only_examples(self) -> bool:
        """Whether it has no data and no words of the user's."""
        runs = (entry for study in self.studies for entry in study.runs)
        staged = {entry.name for scene in self.scenes for entry in scene.study.runs}
        return not (
            self.own_tables
            or self._has_own_words
            or any(e.has_names or (e.name and e.name not in staged) for e in runs)
        )

    def showing(self, index: int) -> "Workspace":
        """A scene's note would mislead over other data."""
        return self if index == self.shown else replace(self.unstaged(), shown=index)

    def unstaged(self) -> "Workspace":
        """A scene's way of looking leaves with it. Its runs stay."""
        if self.scene is None:
            return self
        overlays = replace(self.study.own_overlays or Overlays(), selected=None)
        study = replace(self.study, view=View(overlays, self.study.view.axes), own_overlays=None)
        return replace(self.with_study(study), scene=None)

    def keeping_own_view(self) -> "Workspace":
        """For when a scene is about to take the stage."""
        if self.scene is not None:
            return self
        return self.with_study(replace(self.study, own_overlays=self.study.view.overlays))

    def study_of(self, table: Table) -> Study | None:
        return next((study for study in self.studies if study.table is table), None)

    def known(self, source: Source) -> Source:
        """On the table and points that are open already, if they are the same."""
        for study in self.all_studies:
            if study.table is source.table or study.table.same_as(source.table):
                return replace(source, table=study.table).sharing_points(study.sources)
        return source

    def with_study(self, new: Study) -> "Workspace":
        studies = tuple(new if study.table is new.table else study for study in self.studies)
        return replace(self, studies=studies)

    def with_view(self, view: View) -> "Workspace":
        return self.with_study(replace(self.study, view=view))

    def introducing(self, entry: RunEntry) -> "Workspace":
        """With this run on screen, in the study of its table or in a new one."""
        if study := self.study_of(entry.source.table):
            shown = self.showing(self.studies.index(study))
            if shown.scene is not None:
                entry = replace(entry, scene=self.scenes[shown.scene].title)
            return shown.with_study(study.introducing(entry))._drawing_like(entry)
        if self.scene is not None:
            return self.unstaged().introducing(entry)
        view = self.study.view.carried(self.study.entry, entry)
        kept = () if self.placeholder and not self.is_work else self.studies
        studies = (*kept, Study.of(entry, view))
        return replace(
            self, studies=studies, shown=len(kept), placeholder=False, scene=None
        )._drawing_like(entry)

    def staging(self, index: int) -> "Workspace":
        if self.scene is not None:
            return self.unstaged().staging(index)
        scene = self.scenes[index]
        present = self.study_of(scene.study.table)
        study = replace(
            scene.staged_on(present), own_overlays=present.view.overlays if present else None
        )
        if present:
            studies = self.with_study(study).studies
        else:
            kept = () if self.placeholder and not self.study.is_work else self.studies
            studies = (*kept, study)
        staged = replace(self, studies=studies, shown=studies.index(study), placeholder=False)
        staged = replace(staged, scene=index, tab=scene.tab, filled=scene.filled)
        return staged._drawing_like(study.entry)

    def without(self, closed: Study) -> "Workspace":
        """There must be another study."""
        index = self.studies.index(closed)
        studies = self.studies[:index] + self.studies[index + 1 :]
        shown = max(0, self.shown - (index <= self.shown))
        scene = None if index == self.shown else self.scene
        return replace(self, studies=studies, shown=shown, scene=scene)

    def seen_like(self, present: "Workspace") -> "Workspace":
        """With the present way of looking at things, which is no part of what gets undone."""
        seen = replace(self, tab=present.tab, filled=present.filled, speed=present.speed)
        if self.study.table is not present.study.table or self.scene != present.scene:
            return seen
        view = present.study.view.carried(present.study.entry, self.study.entry)
        if self.study.entry.run.past is not present.study.entry.run.past:  # numbers may differ
            view = view.with_overlays(selected=self.study.view.overlays.selected)
        return seen.with_view(view)

    @property
    def _has_own_words(self) -> bool:
        return bool(self.student or self.replies) or any(not s.bundled for s in self.scenes)

    def _drawing_like(self, entry: RunEntry) -> "Workspace":
        init = entry.config.init
        quick = isinstance(init, str) and entry.config.random and not entry.searched
        return replace(self, method=str(init)) if quick else self
