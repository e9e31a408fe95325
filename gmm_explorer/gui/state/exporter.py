"""Saving and copying the iteration on screen."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication, QImage

from ...engine.fitted import Model
from ...exports.models import write_model
from ...exports.row_tables import write_applied, write_assignments, write_history
from ...exports.snippets import matlab_text, python_text
from ...tables.new_rows import Rows
from ...tables.table import Table
from ..workers import Worker
from .analyses import Analyses
from .display import Display
from .filing import Filing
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
        filing: Filing,
        notices: Notices,
        preferences: Preferences,
    ) -> None:
        self._worker, self._session, self._display = worker, session, display
        self._filing = filing
        self._analyses, self._notices, self._preferences = analyses, notices, preferences

    @property
    def free(self) -> bool:
        """A second export would cancel the first, so it has to wait."""
        return not self._worker.busy and not self._session.entry.plan

    @property
    def _protected(self) -> tuple[Path, ...]:
        return tuple(self._filing.data_files)

    def save_model(self, path: Path) -> None:
        outcome, protected = self._session.study.outcome(), self._protected
        self._save(path, lambda: write_model(outcome.result(), path, protected))

    def save_assignments(self, path: Path) -> None:
        session = self._session
        self._save(
            path,
            partial(
                write_assignments, session.source, session.study.outcome(), path, self._protected
            ),
        )

    def save_applied(self, model: Model, table: Table, rows: Rows, path: Path) -> None:
        protected = (*self._protected, *filter(None, [table.path]))
        self._save(path, partial(write_applied, model, table, rows, path, protected))

    def save_history(self, path: Path) -> None:
        session = self._session
        self._save(path, partial(write_history, session.study.outcome(), path, self._protected))

    def save_figure(self, path: Path, panel: str, dpi: int) -> None:
        def work() -> None:
            from ...exports.figures import write_figure

            write_figure(outcome, options(), path, protected)

        outcome, protected = self._session.study.outcome(), self._protected
        options = self._figure_options(panel, dpi)
        self._save(path, work)

    def copy_figure(self, panel: str) -> None:
        def work() -> QImage:
            from ...exports.figures import png_bytes

            return QImage.fromData(png_bytes(outcome, options()))

        def done(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self._notices.confirm("Copied the figure")

        outcome, options = self._session.study.outcome(), self._figure_options(panel, None)
        self._worker.start(work, done, title="Drawing the figure")

    def copy_python(self) -> None:
        session = self._session
        text = python_text(
            session.snapshot.mixture, session.dataset.scale_names, session.run.problem
        )
        self.copy(text, "as Python")

    def copy_matlab(self) -> None:
        session = self._session
        text = matlab_text(
            session.snapshot.mixture, session.dataset.scale_names, session.run.algorithm.key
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

    def _figure_options(self, panel: str, dpi: int | None) -> Callable[[], "FigureOptions"]:
        """The state is read now; Matplotlib is imported later, on the worker."""
        shown = self._display.shown
        supervised = self._analyses.supervised(shown.dataset) if shown.style.supervised else None

        def options() -> "FigureOptions":
            from ...charts.figures.sheet import Setting
            from ...exports.figures import FigureOptions

            return FigureOptions(
                panel,
                dpi,
                Setting(
                    shown.style,
                    shown.projection.axes,
                    shown.bounds,
                    supervised,
                    shown.others,
                    shown.best,
                ),
            )

        return options
