"""A lesson for students: its scenes and the data that they use, and nothing else."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.errors import InputError
from ..engine.run.given_start import GivenStart
from ..engine.run.run import Run
from ..findings.other_columns import OtherColumns
from ..tables.excerpt import Excerpt
from ..tables.source import Source
from ..tables.table import Table
from .comparison import Comparison
from .runs import RunEntry
from .scene import Scene
from .study import Study
from .workspace import Workspace


def excerpts(scenes: Sequence[Scene]) -> dict[Table, Excerpt]:
    """What the scenes use of each table."""
    found = {}
    for table in dict.fromkeys(scene.study.table for scene in scenes):
        own = [scene for scene in scenes if scene.study.table is table]
        sources = [source for scene in own for source in _in_view(scene).sources]
        names = {name for scene in own for name in _columns_used(scene)}
        found[table] = Excerpt.of(table, names, np.any([s.used for s in sources], axis=0))
    return found


def hand_out(scenes: Sequence[Scene], answers: bool) -> Workspace:
    """Built from nothing, so that only what is named here can enter it."""
    if not scenes:
        raise InputError("There are no scenes to hand out.")
    parts = excerpts(scenes)
    given = tuple(
        replace(
            scene,
            study=_cut(scene, parts[scene.study.table]),
            answer=scene.answer if answers else "",
            bundled=False,
        )
        for scene in scenes
    )
    return Workspace((given[0].staged_on(None),), scenes=given).staging(0)


def _in_view(scene: Scene) -> Study:
    """A scene on the Compare page has all its table's runs, but only one tab shows them all."""
    study = scene.study
    if scene.tab in ("side", "choose_k") and not study.view.overlays.other_runs:
        beside = study.rival if scene.tab == "side" else None
        runs = tuple(entry for entry in study.runs if entry is study.entry or entry is beside)
        study = replace(study, runs=runs)
    shown = (study.comparison, study.answers) if scene.tab not in ("side", "runs") else ()
    return replace(study, comparisons=tuple(c for c in study.comparisons if c in shown))


def _columns_used(scene: Scene) -> set[str | None]:
    """The known classes may have been guessed, so they count only where the scene shows them."""
    study, names = _in_view(scene), set[str | None]()
    overlays, shown = study.view.overlays, study.entry.source
    labelled = (
        scene.tab == "classes"
        or overlays.supervised
        or overlays.colouring == "class"
        or any(entry.config.init == "labels" for entry in study.runs)
    )
    for source in study.sources:
        names |= {*source.fitted_names, source.spec.weights_column}
        if labelled or source.spec.hold_labels:
            names.add(source.spec.label_column)
    if scene.tab == "other" and not study.entry.plan:
        names |= {column.name for column in OtherColumns.of(shown, study.outcome()).columns}
    return names


def _cut(scene: Scene, excerpt: Excerpt) -> Study:
    study = _in_view(scene)
    sources: dict[Source, Source] = {source: excerpt.source(source) for source in study.sources}

    def comparison(old: Comparison) -> Comparison:
        return replace(old, source=sources[old.source])

    def entry(old: RunEntry) -> RunEntry:
        run = old.run if scene.bundled else _with_untitled_start(old.run)
        found = old.found and comparison(old.found)
        return replace(old, source=sources[old.source], run=run, found=found, scene="")

    return replace(
        study,
        runs=tuple(map(entry, study.runs)),
        comparisons=tuple(map(comparison, study.comparisons)),
        view=replace(study.view, picked=excerpt.among(study.view.picked)),
    )


def _with_untitled_start(run: Run) -> Run:
    """Its title may be the name of a model's file."""
    if not isinstance(run.config.init, GivenStart):
        return run
    config = run.config.starting_at(run.start, "From the lesson")
    return Run.resumed(run.problem.points, config, run.past)
