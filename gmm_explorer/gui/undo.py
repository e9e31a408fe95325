"""Undo: every command exchanges the whole workspace for the one on its other side."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtGui import QUndoCommand

from ..workspace.workspace import Workspace
from .overrides import errors_reported


class Exchange(QUndoCommand):
    """It takes the present workspace when it is undone, so Redo also brings back later steps."""

    def __init__(
        self,
        title: str,
        other: Workspace,
        present: Callable[[], Workspace],
        show: Callable[[Workspace], None],
    ) -> None:
        super().__init__(title)
        self._other, self._present, self._show = other, present, show
        self._done = False
        self._keeps_view = other.scene is None or other.scene == present().scene

    @errors_reported()
    def redo(self) -> None:
        present = self._present()
        target = self._other.seen_like(present) if self._done and self._keeps_view else self._other
        self._other, self._done = present, True
        # Typed answers have an undo of their own, in their box.
        self._show(replace(target, student=present.student, replies=present.replies))

    undo = redo
