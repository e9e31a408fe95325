"""Saving and copying the iteration on screen. What is slow to import waits until it is needed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage

from ...charts.base.drawing import Drawing
from ...charts.base.grid import Grid
from ...charts.base.style import Style
from ...charts.figures import Inches
from ...charts.runs.run_drawings import Setting
from ...core.errors import InputError
from ...engine.results.predictor import Predictor
from ...exports.grid_text import Copied, copied_grid
from ...exports.history import write_history
from ...exports.model_files.formats import write_model
from ...exports.recoloured import write_recoloured
from ...exports.snippets import matlab_text, python_text
from ...tables.row_set import RowSet
from ...tables.table import Table
from ...workspace.run_list import accuracy_reached, runs_drawing, runs_grid
from ..workers import Worker
from .analyses import Analyses
from .batch_fits import BatchFits
from .display import Display
from .filing import Filing
from .notices import Notices
from .preferences import Preferences
from .session import Session

if TYPE_CHECKING:
    from ...findings.applied import Applied
    from ...tables.new_rows import Rows

T = TypeVar("T")
_INSTANT_CELLS, _MOST_COPIED = 3000, 2_000_000


class Exporter:
    def __init__(
        self,
        workers: tuple[Worker, Worker],
        session: Session,
        display: Display,
        analyses: Analyses,
        batch_fits: BatchFits,
        filing: Filing,
        notices: Notices,
        preferences: Preferences,
    ) -> None:
        (self._worker, self._copies), self._session, self._display = workers, session, display
        self._filing, self._batch_fits = filing, batch_fits
        self.ask_for_figure: Callable[[str], None] = lambda plot: None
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

    def save_assignments(self, path: Path, only: RowSet | None = None) -> None:
        from ...exports.row_tables import write_assignments

        source, outcome = self._session.source, self._session.study.outcome()
        mask = only.mask if only else None
        self._save(
            path, partial(write_assignments, source, outcome, path, self._protected, only=mask)
        )

    def save_applied(self, model: Predictor, table: Table, rows: "Rows", path: Path) -> None:
        from ...exports.row_tables import write_applied

        protected = (*self._protected, *filter(None, [table.path]))
        self._save(path, partial(write_applied, model, table, rows, path, protected))

    def save_history(self, path: Path) -> None:
        session = self._session
        outcome, halves = session.study.outcome(), self._display.style.half_steps
        self._save(path, partial(write_history, outcome, path, self._protected, halves))

    def save_recoloured(self, path: Path) -> None:
        outcome = self._session.study.outcome()
        self._save(path, partial(write_recoloured, outcome, path, self._protected))

    def save_profiles(self, path: Path) -> None:
        from ...exports.profile_table import write_profiles
        from ...findings.profiles import Profiles

        source = self._session.source
        outcome = self._session.study.outcome()
        protected = self._protected
        self._save(path, lambda: write_profiles(Profiles.of(source, outcome), path, protected))

    def save_report(self, path: Path, applied: "Applied | None" = None) -> None:
        def work() -> None:
            from ...exports.report.page import Report, write_report  # slow to import

            runs, curves = None, None
            if study.runs[1:]:
                runs = runs_grid(study.runs, style, accuracy_reached)
                curves = runs_drawing(study, style)
            source, outcome = study.entry.source, study.outcome()
            report = Report(source, outcome, bootstrap, runs, curves, setting, fit_table=indices)
            tried = {entry.run.start.clusters for entry in study.runs if not entry.plan}
            tried |= {score.k for made in study.comparisons for score in made.selection.scores}
            write_report(replace(report, applied=applied, tried=frozenset(tried)), path, protected)

        study, protected = self._session.study, self._protected
        bootstrap, indices = study.entry.shown_bootstrap, self._batch_fits.fit_table
        style = Style()
        setting = Setting(projection=self._display.projection, bounds=study.view.bounds)
        self._save(path, work)

    def save_figure(
        self, path: Path, panel: str, dpi: int, inches: Inches, drawing: Drawing | None
    ) -> None:
        def work() -> None:
            from ...exports.figures import FigureOptions, write_figure  # slow to import

            write_figure(
                outcome, FigureOptions(panel, dpi, inches, setting, drawing), path, protected
            )

        outcome = self._session.study.outcome()
        setting = self._setting()
        protected = self._protected
        self._save(path, work)

    def save_with(self, write: Callable[[Path, tuple[Path, ...]], None], path: Path) -> None:
        """`write` is also given the files that it must not replace."""
        self._save(path, partial(write, path, self._protected))

    def copy_figure(
        self, panel: str, inches: Inches | None = None, drawing: Drawing | None = None
    ) -> None:
        def work() -> QImage:
            from ...exports.figures import FigureOptions, figure_bytes

            options = FigureOptions(panel, None, inches, setting, drawing)
            return QImage.fromData(figure_bytes(outcome, options, ".png"))

        def done(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self._notices.confirm("Copied the figure")

        outcome, setting = self._session.study.outcome(), self._setting()
        self._start(work, done, "Drawing the figure")

    def copy_python(self) -> None:
        write = partial(python_text, ratings=self._session.dataset.ratings)
        self._copy_model("as Python", write, self._session.run.problem)

    def copy_matlab(self) -> None:
        self._copy_model("as MATLAB", matlab_text, self._session.run.algorithm.key)

    def copy_table(
        self, grid: Grid, exact: bool = True, part: tuple[range, range] | None = None
    ) -> None:
        rows, columns = part or (range(grid.rows), range(grid.columns))
        text = partial(copied_grid, grid, rows, columns, len(rows) == grid.rows, exact)
        self._copy(text, "the exact values" if exact else "the table", len(rows) * len(columns))

    def _copy_model(self, what: str, write: Callable[..., str], fitted_by: object) -> None:
        mixture, columns = self._session.snapshot.mixture, self._session.dataset.scale_names
        names = list(map(self._session.entry.naming.name, range(mixture.clusters)))
        text = partial(write, mixture, columns, fitted_by, names, self._session.dataset.categories)
        self._copy(lambda: Copied(text()), what, mixture.vars.size)

    def _copy(self, text: Callable[[], Copied], what: str, cells: int) -> None:
        def done(made: Copied) -> None:
            content = QMimeData()
            content.setText(made.text)
            if made.html:
                content.setHtml(made.html)
            QGuiApplication.clipboard().setMimeData(content)
            self._notices.confirm(f"Copied {what}")

        if cells > _MOST_COPIED:
            limit = f"{cells:,} cells are too many to copy; the limit is {_MOST_COPIED:,}."
            self._notices.refuse(InputError(f"{limit} Export them instead."))
        else:
            self._copies.start(text, done, title="Copying", instant=cells < _INSTANT_CELLS)

    def _save(self, path: Path, work: Callable[[], None]) -> None:
        def done(_: None) -> None:
            self._preferences.folder = path.parent
            self._notices.confirm(f"Saved {path.name}")

        self._start(work, done, f"Saving {path.name}")

    def _start(self, work: Callable[[], T], done: Callable[[T], None], title: str) -> None:
        """A dialog's buttons do not wait to be `free`, and must not cancel the export before."""
        self._worker.wait()
        self._worker.start(work, done, title=title)

    def _setting(self) -> Setting:
        shown = self._display.shown
        supervised = self._analyses.supervised(shown.dataset) if shown.style.supervised else None
        return Setting(
            shown.style, shown.projection, shown.bounds, supervised, shown.others, shown.best
        )
