"""Watches the model on screen, and posts what the user should know with its remedy."""

from functools import partial

from PySide6.QtCore import QObject

from ...engine.errors import listing
from ...engine.metrics import dominant_column
from ...engine.model.degeneracy import Degeneracy, degeneracies
from .editor import Editor
from .notices import Notice, Notices, Remedy
from .session import Session


class Advisor(QObject):
    """It speaks only when something changes, so that a dismissed notice stays away."""

    def __init__(self, parent: QObject, session: Session, editor: Editor, notices: Notices) -> None:
        super().__init__(parent)
        self._session, self._editor, self._notices = session, editor, notices
        self._degeneracies: list[Degeneracy] = []
        self._scale_text = ""
        session.moved.connect(self._review)
        self._review()

    def _review(self) -> None:
        # A bar that came or went in the middle of a drag would move the plot under the pointer.
        if not self._session.snapshot.previewed:
            self._review_health()
            self._review_scale()

    def _review_health(self) -> None:
        mixture = self._session.snapshot.mixture
        found = degeneracies(mixture)
        if found == self._degeneracies:
            return
        self._degeneracies = found
        if not found:
            self._notices.withdraw("health")
            return
        text, first = found[0].message, found[0].cluster
        if found[1:]:
            text += (
                f" Also affected: {listing(degeneracy.cluster + 1 for degeneracy in found[1:])}."
            )
        remedies = (
            Remedy(f"Re-seed {first + 1}", partial(self._editor.reseed_cluster, first)),
            Remedy(f"Remove {first + 1}", partial(self._editor.remove_cluster, first)),
        )
        self._notices.post("health", Notice("warning", text, remedies * (mixture.clusters > 1)))

    def _review_scale(self) -> None:
        session, text = self._session, ""
        algorithm = session.run.algorithm
        by_raw_distance = not algorithm.uses_shapes and not session.entry.config.standardize
        if by_raw_distance and (dominant := dominant_column(session.dataset.points)):
            column, share = dominant
            text = (
                f"“{session.dataset.columns[column]}” has {min(share, 0.999):.1%} of the variance, "
                f"so its scale decides what {algorithm.title} finds."
            )
        if text == self._scale_text:
            return
        self._scale_text = text
        if text:
            remedy = Remedy("Standardize", lambda: session.change(standardize=True))
            self._notices.post("scale", Notice("warning", text, (remedy,)))
        else:
            self._notices.withdraw("scale")
