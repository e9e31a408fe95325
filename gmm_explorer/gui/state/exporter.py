"""Saving and copying the iteration on screen."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication, QImage

from ...charts.viewport import Bounds
from ...exports.models import write_model
from ...exports.row_tables import write_assignments, write_history
from ...exports.snippets import matlab_text, python_text
from ..workers import Worker
from .analyses import Analyses
from .display import Display
from .notices import Notices
from .preferences import Preferences
from .session import Session

if TYPE_CHECKING:
    from ...exports.figures import FigureOptions


class Exporter:
    def __init__(
        self,
        worker: Worker,
        session: Session,
        display: Display,
        analyses: Analyses,
        notices: Notices,
        preferences: Preferences,
    ) -> None:
        self._worker, self._session, self._display = worker, session, display
        self._analyses, self._notices, self._preferences = analyses, notices, preferences

    @property
    def free(self) -> bool:
        """A second export would cancel the first, so it has to wait."""
        return not self._worker.busy

    def save_model(self, path: Path) -> None:
        outcome, protected = self._session.outcome(), self._session.source.table.path
        self._save(path, lambda: write_model(outcome.result(), path, protected))

    def save_assignments(self, path: Path) -> None:
        session = self._session
        self._save(path, partial(write_assignments, session.source, session.outcome(), path))

    def save_history(self, path: Path) -> None:
        session = self._session
        self._save(path, partial(write_history, session.outcome(), path, session.source.table.path))

    def save_figure(self, path: Path, panel: str, dpi: int, bounds: Bounds | None) -> None:
        def work() -> None:
            from ...exports.figures import write_figure

            write_figure(outcome, options(), path, protected)

        outcome, protected = self._session.outcome(), self._session.source.table.path
        options = self._figure_options(panel, dpi, bounds)
        self._save(path, work)

    def copy_figure(self, panel: str, bounds: Bounds | None) -> None:
        def work() -> QImage:
            from ...exports.figures import png_bytes

            return QImage.fromData(png_bytes(outcome, options()))

        def done(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self._notices.confirm("Copied the figure")

        outcome, options = self._session.outcome(), self._figure_options(panel, None, bounds)
        self._worker.start(work, done, title="Drawing the figure")

    def copy_python(self) -> None:
        session = self._session
        self.copy(python_text(session.snapshot.mixture, session.dataset.columns), "as Python")

    def copy_matlab(self) -> None:
        session = self._session
        text = matlab_text(
            session.snapshot.mixture, session.dataset.columns, session.run.algorithm.key
        )
        self.copy(text, "as MATLAB")

    def copy(self, text: str, what: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self._notices.confirm(f"Copied {what}")

    def _save(self, path: Path, work: Callable[[], None]) -> None:
        def done(_: None) -> None:
            self._preferences.folder = path.parent
            self._notices.confirm(f"Saved {path.name}")

        self._worker.start(work, done, title=f"Saving {path.name}")

    def _figure_options(
        self, panel: str, dpi: int | None, bounds: Bounds | None
    ) -> Callable[[], "FigureOptions"]:
        """The state is read now; Matplotlib is imported later, on the worker."""
        style, axes = self._display.style, self._display.projection.axes
        supervised = self._analyses.supervised() if style.supervised else None
        others, best = tuple(self._session.others), self._session.best

        def options() -> "FigureOptions":
            from ...charts.figures.sheet import View
            from ...exports.figures import FigureOptions

            return FigureOptions(panel, dpi, View(style, axes, bounds, supervised, others, best))

        return options
