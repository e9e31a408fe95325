"""The runs that a student made in a lesson, apart from those that its scenes brought along."""

from ..tables.table import Table
from .runs import RunEntry
from .workspace import Workspace


def users_runs(workspace: Workspace) -> dict[Table, list[RunEntry]]:
    """Only on the lesson's tables, and on what was painted in its scenes: other data that is open
    is no part of it."""
    taught = {scene.study.table for scene in workspace.scenes}
    canvases = {s.title for s in workspace.scenes if s.title and s.study.table.painted}
    taught |= {
        study.table
        for study in workspace.studies
        if study.table.painted and any(entry.scene in canvases for entry in study.runs)
    }
    made = {s.table: [e for e in s.runs if e.is_users] for s in workspace.studies}
    return {table: runs for table, runs in made.items() if runs and table in taught}


def runs_by_scene(workspace: Workspace) -> list[list[RunEntry]]:
    """A run belongs to the first scene that has its start, or else to the one it was started in.

    Those of a batch belong to none.
    """
    scenes = list(enumerate(workspace.scenes))
    placed: list[list[RunEntry]] = [[] for _ in scenes]
    for entry in (entry for runs in users_runs(workspace).values() for entry in runs):
        homes = [at for at, scene in scenes if scene.is_about(entry)]
        homes += [at for at, scene in scenes if entry.scene and scene.title == entry.scene]
        if homes:
            placed[homes[0]].append(entry)
    return placed
