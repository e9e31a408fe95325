"""Says what the user should know about the run on screen, each with its remedy."""

from functools import partial

from PySide6.QtCore import QObject

from ...engine.errors import listing
from ...engine.metrics import dominant_column
from ...engine.model.degeneracy import degeneracies
from .display import Display
from .editor import Editor
from .notices import Notice, Notices, Remedy, Topic
from .session import Session

_LONGEST_ACCOUNT = 320  # characters; the Data tab has the rest


class Advisor(QObject):
    """Its notices follow from the workspace. One that was dismissed stays away while it holds."""

    def __init__(
        self, parent: QObject, session: Session, display: Display, editor: Editor, notices: Notices
    ) -> None:
        super().__init__(parent)
        self._session, self._display = session, display
        self._editor, self._notices = editor, notices
        self._said: dict[Topic, str] = {}
        self._past = session.run.past
        session.changed.connect(self._review)
        self._review()

    def _review(self) -> None:
        session = self._session
        # A bar that came or went in the middle of a drag would move the plot under the pointer.
        if session.snapshot.previewed:
            return
        if session.run.past is not self._past:
            self._past = session.run.past
            self._notices.withdraw("model")
        note = session.entry.note
        self._say("scene", Notice("info", note) if note else None)
        self._say("data", self._about_data())
        self._say("health", self._about_health())
        self._say("scale", self._about_scale())

    def _say(self, topic: Topic, notice: Notice | None) -> None:
        text = notice.text if notice else ""
        if text != self._said.get(topic, ""):
            self._said[topic] = text
            if notice:
                self._notices.post(topic, notice)
            else:
                self._notices.withdraw(topic)

    def _about_data(self) -> Notice | None:
        """What was left out. The examples come with their columns chosen."""
        dataset, table = self._session.dataset, self._session.study.table
        text = " ".join([*dataset.warnings, *(() if table.bundled else dataset.notes)])
        if len(text) > _LONGEST_ACCOUNT:
            text = text[:_LONGEST_ACCOUNT].rpartition(" ")[0] + " …"
        remedy = Remedy("Show data", partial(self._display.open_tab, "data"))
        return Notice("warning" if dataset.warnings else "info", text, (remedy,)) if text else None

    def _about_health(self) -> Notice | None:
        mixture = self._session.snapshot.mixture
        if not (found := degeneracies(mixture)):
            return None
        text, first = found[0].message, found[0].cluster
        if found[1:]:
            text += f" Also affected: {listing(other.cluster + 1 for other in found[1:])}."
        remedies = (
            Remedy(f"Re-seed {first + 1}", partial(self._editor.reseed_cluster, first)),
            Remedy(f"Remove {first + 1}", partial(self._editor.remove_cluster, first)),
        )
        return Notice("warning", text, remedies if mixture.clusters > 1 else ())

    def _about_scale(self) -> Notice | None:
        session, algorithm = self._session, self._session.run.algorithm
        by_raw_distance = not (algorithm.objective.is_likelihood or session.run.config.standardize)
        if not (by_raw_distance and (dominant := dominant_column(session.dataset.points))):
            return None
        column, share = dominant
        text = (
            f"“{session.dataset.columns[column]}” has {min(share, 0.999):.1%} of the variance, "
            f"so its scale decides what {algorithm.title} finds."
        )
        remedy = Remedy("Standardize", lambda: session.change(standardize=True))
        return Notice("warning", text, (remedy,))
