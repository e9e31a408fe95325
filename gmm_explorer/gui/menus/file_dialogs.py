"""Asking which file to open or write."""

import html
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from ...charts.figures import FIGURE_FORMATS
from ...charts.viewport import Bounds
from ...exports.models import MODEL_FORMATS
from ...tables.readers.formats import TABLE_SUFFIXES
from ..state.explorer import Explorer
from .figure_dialog import FigureDialog

_CSV = {".csv": "CSV"}


class FileDialogs:
    def __init__(
        self, window: QWidget, explorer: Explorer, bounds: Callable[[], Bounds | None]
    ) -> None:
        self._window, self._explorer, self._bounds = window, explorer, bounds
        self._exporter = explorer.exporter

    def open_path(self, path: Path) -> None:
        """JSON is never a table, so it is taken as a model."""
        if path.suffix.lower() == ".json":
            self._explorer.importer.open_model(path)
        else:
            self._explorer.loader.open_path(path)

    def open_data(self) -> None:
        if path := self._ask_to_open("Open data", "Tables", (*TABLE_SUFFIXES, ".json")):
            self.open_path(path)

    def open_model(self) -> None:
        if path := self._ask_to_open("Open a model as the start", "Models", tuple(MODEL_FORMATS)):
            self._explorer.importer.open_model(path)

    def export_model(self) -> None:
        formats = {suffix: name for suffix, (name, _) in MODEL_FORMATS.items()}
        if path := self._ask_to_save("model", formats):
            self._exporter.save_model(path)

    def export_assignments(self) -> None:
        if path := self._ask_to_save("assignments", _CSV):
            self._exporter.save_assignments(path)

    def export_history(self) -> None:
        if path := self._ask_to_save("history", _CSV):
            self._exporter.save_history(path)

    def export_figure(self) -> None:
        def chosen(panel: str, suffix: str, dpi: int) -> None:
            what = "run" if suffix == ".gif" else "figure" if panel == "all" else panel
            if path := self._ask_to_save(what, {suffix: FIGURE_FORMATS[suffix][0]}):
                self._exporter.save_figure(path, panel, dpi, self._bounds())

        self._explorer.playback.pause()
        FigureDialog(self._window, self._explorer.session.snapshot.iteration > 0, chosen).open()

    def _ask_to_open(self, title: str, kind: str, suffixes: tuple[str, ...]) -> Path | None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in suffixes)
        folder = str(self._explorer.preferences.folder)
        filters = f"{kind} ({patterns});;All files (*)"
        hide = QFileDialog.Option.HideNameFilterDetails
        name, _ = QFileDialog.getOpenFileName(self._window, title, folder, filters, options=hide)
        return Path(name) if name else None

    def _ask_to_save(self, what: str, formats: Mapping[str, str]) -> Path | None:
        """The run pauses first, so that what is saved is what was on screen."""
        self._explorer.playback.pause()
        filters = {f"{name} (*{suffix})": suffix for suffix, name in formats.items()}
        stem = re.sub(r"\W+", "_", Path(self._explorer.session.dataset.name).stem).strip("_")
        suggestion = self._explorer.preferences.folder / f"{stem}_{what}{next(iter(formats))}"
        name, chosen = QFileDialog.getSaveFileName(
            self._window, f"Export the {what}", str(suggestion), ";;".join(filters)
        )
        if not name:
            return None
        path = Path(name)
        if path.suffix.lower() in formats:
            return path
        # The dialog asked about replacing the name as typed, not the one with its suffix.
        path = Path(name + filters.get(chosen, next(iter(formats))))
        return path if not path.exists() or self._may_replace(path) else None

    def _may_replace(self, path: Path) -> bool:
        buttons = QMessageBox.StandardButton
        question = f"<p>{html.escape(path.name)} already exists. Replace it?</p>"
        answer = QMessageBox.question(self._window, "Export", question, defaultButton=buttons.No)
        return answer == buttons.Yes
