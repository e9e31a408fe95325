"""Which of the user's tables a save would take along, and the workspace without them."""

from collections.abc import Collection
from dataclasses import replace
from functools import reduce

from ..tables.table import Table
from .workspace import Workspace


def taken_along(workspace: Workspace, in_file: Workspace | None) -> list[Table]:
    """Those that would enter a file for the first time, beside what the file is meant for.

    That is what it holds already. A new file is meant for the table on screen, or for a lesson.
    """
    present, shown = {_identity(table) for table in workspace.tables}, workspace.study.table
    held = present & {_identity(table) for table in in_file.tables} if in_file else set()
    new = [table for table in workspace.own_tables if _identity(table) not in held]
    if held:
        return new
    taught = {scene.study.table for scene in workspace.scenes if not scene.bundled}
    others = [table for table in new if table is not shown]
    return new if taught and shown not in taught and not others else others


def leaving_out(workspace: Workspace, tables: Collection[Table]) -> Workspace:
    """Without their runs and scenes. There must be another table."""
    kept = [at for at, scene in enumerate(workspace.scenes) if scene.study.table not in tables]
    if all(study.table in tables for study in workspace.studies):
        workspace = workspace.staging(kept[0])
    workspace = replace(
        workspace,
        scenes=tuple(workspace.scenes[at] for at in kept),
        scene=kept.index(workspace.scene) if workspace.scene in kept else None,
    )
    closed = [study for study in workspace.studies if study.table in tables]
    return reduce(Workspace.without, closed, workspace)


def _identity(table: Table) -> object:
    """Each stroke makes a new table of a canvas."""
    return table.name if table.painted else table
