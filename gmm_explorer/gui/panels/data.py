"""The Data tab: each column with its role, how the file was read, and the rows."""

from dataclasses import replace
from functools import cache

import numpy as np
from PySide6.QtWidgets import QLineEdit

from ...charts.grid import Cell, Grid
from ...charts.themes import Theme
from ...engine.errors import InputError, counted
from ...engine.transforms import KINDS
from ...request import missing_codes
from ...tables.cells import number_text
from ...tables.source import Source
from ...tables.spec import NO_LABELS
from ..state.explorer import Explorer
from ..widgets.controls import Caption, Panel, button, check_box, column, describe, label, row
from ..widgets.grid_view import GridView
from ..widgets.reading import ReadingSettings

_MOST_PREVIEWED = 100_000
_HEADINGS = ("Fit", "Classes", "Column", "Values", "Missing", "", *KINDS, "Weight")
_FIT, _CLASSES, _WEIGHT = 0, 1, len(_HEADINGS) - 1
_BINS, _SAMPLE = 14, 20_000


class DataPanel(Panel):
    def __init__(self, explorer: Explorer) -> None:
        self._explorer, self._session, self._loader = explorer, explorer.session, explorer.loader
        super().__init__(explorer.display.changed, explorer.work_changed)
        self.columns, self.table = GridView("Columns"), GridView("Preview of the data")
        self.columns.setToolTip(
            "Tick the columns to fit, their scales, the known classes and the weights"
        )
        self.columns.toggled.connect(self._toggle)
        self.reading = ReadingSettings(self._loader.read_again)
        self.codes = QLineEdit(placeholderText="none")
        self.codes.setMaximumWidth(110)
        describe(self.codes, "Missing codes", "Values that mean “missing”, such as -999")
        self.codes.setFocusPolicy(self.reading.header_line.focusPolicy())
        self.codes.editingFinished.connect(self._choose_codes)
        self.only_skipped = check_box("Skipped rows only", "", lambda _: self.refresh())
        self.with_gaps = check_box(
            "Fit rows with gaps",
            "On the values that they have",
            lambda on: self._loader.reselect(missing="use" if on else "skip"),
        )
        self.keep_totals = button(
            "Fit the totals too",
            "The rows that were left out as totals",
            lambda: self._loader.reselect(excluded=()),
        )
        self.account = Caption("muted")
        self._listed: Source | None = None
        settings = row(self.reading, label("Missing codes", "muted"), self.codes, None, margin=2)
        tables = row((self.columns, 4), (self.table, 3), gap=12)
        foot = row(self.with_gaps, self.only_skipped, self.keep_totals, (self.account, 1), gap=10)
        self.setLayout(column(settings, (tables, 1), foot, gap=2))

    def state(self) -> object:
        """A choice that was refused is taken back when its job ends."""
        return self._session.source, self._explorer.display.style.theme, self._explorer.job

    def refresh(self) -> None:
        if self._explorer.job and self._listed is self._session.source:
            return
        source, theme = self._session.source, self._explorer.display.style.theme
        table, dataset, self._listed = source.table, source.dataset, source
        self.columns.show_grid(_columns(source), theme.hover)
        self.reading.show_options(replace(table.read_as, table=table.part), table.parts)
        self.reading.setEnabled(not table.bundled)
        if not self.codes.isModified():
            self.codes.setText(_codes_text(source))
        self.with_gaps.setChecked(source.spec.missing == "use")
        self.keep_totals.setVisible(bool(source.spec.excluded))
        self.only_skipped.setEnabled(dataset.rows_skipped > 0)
        self.only_skipped.setChecked(self.only_skipped.isChecked() and dataset.rows_skipped > 0)
        counts = f"{counted(dataset.points.count, 'row')} used, {dataset.rows_skipped:,} skipped."
        self.account.setText(" ".join([counts, *dataset.warnings, *dataset.notes]))
        self.table.show_grid(_preview(source, self.only_skipped.isChecked(), theme), theme.info)

    def _toggle(self, position: int, role: int) -> None:
        source = self._session.source
        name, fitted = source.table.names[position], set(source.dataset.columns)
        if (kind := _HEADINGS[role]) in KINDS:
            old = source.dataset.transforms.get(name)
            self._loader.transform({name: None if old and old.kind == kind else kind})
            return
        labels, weights = source.spec.label_column, source.spec.weights_column
        fitted = fitted ^ {name} if role == _FIT else fitted - {name}
        labels = NO_LABELS if labels == name else name if role == _CLASSES else labels
        weights = None if weights == name else name if role == _WEIGHT else weights
        columns = tuple(name for name in source.table.names if name in fitted)
        # Ticking a label must not reorder the columns, which would make other points of them.
        same = fitted == set(source.dataset.columns)
        self._loader.reselect(
            columns=source.dataset.columns if same else columns,
            label_column=labels,
            weights_column=weights,
            transforms=tuple(pair for pair in source.spec.transforms if pair[0] in fitted),
        )

    def _choose_codes(self) -> None:
        if self.codes.isModified():
            self.codes.setModified(False)
            try:
                self._loader.reselect(missing_codes=missing_codes(self.codes.text()))
            except InputError as error:
                self._explorer.notices.refuse(error)


def _codes_text(source: Source) -> str:
    return ", ".join(
        dict.fromkeys(number_text(code) for _, code in source.spec.missing_codes or ())
    )


def _columns(source: Source) -> Grid:
    table, fitted = source.table, set(source.dataset.columns)
    sample = slice(None, None, 1 + table.row_count // _SAMPLE)

    @cache
    def cells(position: int) -> list[Cell]:
        name, values = table.names[position], table.columns[position]
        numbers, is_label = source.numbers(position), name == source.spec.label_column
        if values.number_count >= values.word_count or values.codes is None:
            present, shown = np.isfinite(numbers), numbers[sample]
            shown = shown[np.isfinite(shown)]
            spread = (shown - shown.min()) / (np.ptp(shown) or 1) if shown.size else shown
            counts = np.histogram(spread, _BINS, (0, 1))[0]
        else:
            present, codes = values.codes >= 0, values.codes[sample]
            texts = values.texts[codes[codes >= 0]].astype("U40")
            counts = np.sort(np.unique(texts, return_counts=True)[1])[::-1][:_BINS]
            counts = np.pad(counts, (0, _BINS - len(counts)))
        missing, weighs = 1 - present.mean(), name == source.spec.weights_column
        scale = getattr(source.dataset.transforms.get(name), "kind", None)
        return [
            Cell("", ticked=name in fitted if values.number_count else None),
            Cell("", ticked=is_label),
            Cell(name),
            Cell("", bars=tuple((counts / max(1, counts.max())).tolist())),
            Cell(f"{max(missing, 0.001):.1%}" if missing else ""),
            Cell("" if name in fitted or is_label or weighs else source.roles[position].value),
            *(Cell("", ticked=scale == kind if name in fitted else None) for kind in KINDS),
            Cell("", ticked=weighs if values.number_count else None),
        ]

    return Grid(
        len(table.names),
        len(_HEADINGS),
        _HEADINGS.__getitem__,
        lambda position, at: cells(position)[at],
        worded=len(_HEADINGS),
        widths_key=source,
        snug=True,
    )


def _preview(source: Source, only_skipped: bool, theme: Theme) -> Grid:
    table = source.table
    rows = np.flatnonzero(~source.used) if only_skipped else range(table.row_count)
    leading = [table.line_word.capitalize(), *(["Why it is skipped"] if only_skipped else [])]
    headings = [*leading, *table.names]

    def cell(shown: int, at: int) -> Cell:
        row = int(rows[shown])
        fill = None if only_skipped or source.used[row] else theme.warning
        if at >= len(leading):
            return Cell(table.columns[at - len(leading)].cell(row)[:200], fill=fill)
        return Cell(source.why_skipped(row) if at else str(table.lines[row]), fill=fill)

    count = min(len(rows), _MOST_PREVIEWED)
    return Grid(count, len(headings), headings.__getitem__, cell, len(leading), snug=True)
