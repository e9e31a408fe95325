"""The questions that come before each export."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from ...charts.base.drawing import Drawing
from ...charts.figures import FIGURE_FORMATS, Inches
from ...core.errors import InputError
from ...engine.results.result import Outcome
from ...exports import ASSIGNMENT_FORMATS
from ...exports.model_files.formats import MODEL_FORMATS
from ...exports.recoloured import RECOLOURED_FORMATS
from ...tables.readers.formats import TABLE_SUFFIXES
from ..state.explorer import Explorer
from .figure_dialog import FigureDialog
from .file_dialogs import FileDialogs


class ExportDialogs:
    def __init__(
        self,
        window: QWidget,
        explorer: Explorer,
        files: FileDialogs,
        plots_in_view: Callable[[], dict[str, Drawing | None]],
    ) -> None:
        self._window, self._explorer, self._exporter = window, explorer, explorer.exporter
        self._files, self._plots_in_view = files, plots_in_view
        self._exporter.ask_for_figure = self.figure

    def model(self) -> None:
        formats = {suffix: kind.title for suffix, kind in MODEL_FORMATS.items()}
        self._of_a_fit("model", formats, self._exporter.save_model)

    def assignments(self) -> None:
        self._of_a_fit("assignments", ASSIGNMENT_FORMATS, self._exporter.save_assignments)

    def profiles(self) -> None:
        self._of_a_fit("profiles", {".csv": "CSV"}, self._exporter.save_profiles)

    def report(self) -> None:
        self._of_a_fit("report", {".html": "Web page"}, self._exporter.save_report)

    def recoloured(self) -> None:
        self._of_a_fit("colours", RECOLOURED_FORMATS, self._exporter.save_recoloured)

    def rows(self) -> None:
        self._ask("rows", ASSIGNMENT_FORMATS, self._explorer.picking.export)

    def history(self) -> None:
        self._ask("history", {".csv": "CSV"}, self._exporter.save_history)

    def figure(
        self,
        plot: str = "",
        own: dict[str, Drawing | None] | None = None,
        parent: QWidget | None = None,
    ) -> None:
        """A dialog gives its `own` plots, and itself as the `parent`."""

        def chosen(panel: str, suffix: str | None, dpi: int, inches: Inches) -> None:
            if suffix is None:
                self._exporter.copy_figure(panel, inches, drawings.get(panel))
                return
            what = "run" if suffix == ".gif" else "figure" if panel == "all" else panel
            save = partial(
                self._exporter.save_figure,
                panel=panel,
                dpi=dpi,
                inches=inches,
                drawing=drawings.get(panel),
            )
            self._ask(what, {suffix: FIGURE_FORMATS[suffix][0]}, save)

        explorer = self._explorer
        if self._exporter.free:
            explorer.playback.pause()
            in_view = own or self._plots_in_view()
            drawings = {key: drawing for key, drawing in in_view.items() if drawing}
            stepped = explorer.session.snapshot.iteration > 0
            others = [*drawings, *["probabilities"] * bool(explorer.session.dataset.categories)]
            FigureDialog(
                parent or self._window, others, plot or explorer.display.filled, stepped, chosen
            ).open()

    def apply_model(self) -> None:
        from .applied_dialog import AppliedDialog, OtherTable

        def show(other: OtherTable) -> None:
            def assignments() -> None:
                suggestion = other.table.path or Path("new")
                suggestion = suggestion.with_name(f"{suggestion.stem}_assignments.csv")
                if target := self._files.ask_for_path(
                    "Export the assignments", suggestion, ASSIGNMENT_FORMATS
                ):
                    model = other.applied.model
                    self._exporter.save_applied(model, other.table, other.rows, target)

            def figure() -> None:
                self.figure("applied", {"applied": dialog.plot.drawing()}, dialog)

            def report() -> None:
                save = partial(self._exporter.save_report, applied=other.applied)
                self._ask("report", {".html": "Web page"}, save, other.outcome)

            exports = [
                ("Export the figure…", "Save or copy this plot", figure),
                ("Export the report…", "The fit's report, with this comparison", report),
                ("Export the assignments…", "The new table with each row's cluster", assignments),
            ]
            dialog = AppliedDialog(self._window, other, self._explorer, exports)
            dialog.open()

        self._explorer.playback.pause()
        session = self._explorer.session
        outcome, missing = session.study.outcome(), session.source.spec.missing
        if path := self._files.ask_to_open(
            "Apply the model to other data", "Tables", TABLE_SUFFIXES
        ):
            work = partial(OtherTable.read, path, outcome, missing)
            self._explorer.loads.start(work, show, title=f"Applying the model to {path.name}")

    def _ask(
        self,
        what: str,
        formats: Mapping[str, str],
        save: Callable[[Path], None],
        meant: Outcome | None = None,
    ) -> None:
        self._explorer.playback.pause()
        meant = meant or self._explorer.session.study.outcome()
        path = self._files.ask_to_save(what, formats)
        if path and self._still_shows(meant, f"{path.name} was not written"):
            save(path)

    def _still_shows(self, meant: Outcome, or_else: str) -> bool:
        """Work goes on behind a dialog, and may bring another run on screen."""
        shown = self._explorer.session.entry
        same = shown.run.past is meant.run.past and shown.snapshot.iteration == meant.iteration
        if not same:
            text = f"{or_else}: another model came on screen meanwhile."
            self._explorer.notices.refuse(InputError(text))
        return same

    def _of_a_fit(
        self, what: str, formats: Mapping[str, str], save: Callable[[Path], None]
    ) -> None:
        """A start looks like a result once it is in a file."""
        ask, playback = partial(self._ask, what, formats, save), self._explorer.playback
        playback.pause()
        if self._explorer.session.snapshot.iteration or not playback.can_advance:
            ask()
            return
        box = QMessageBox(self._window, text="This is only the start: no step has been made yet.")
        box.setWindowTitle("Not fitted yet")
        box.setIcon(QMessageBox.Icon.Question)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for title, go_on in (
            ("Fit, then export", partial(playback.converge, ask)),
            ("Export the start", ask),
        ):
            answer = box.addButton(title, QMessageBox.ButtonRole.AcceptRole)
            answer.setAccessibleName(title)
            answer.clicked.connect(
                lambda _=False, go_on=go_on: QTimer.singleShot(0, self._window, go_on)
            )
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.open()
