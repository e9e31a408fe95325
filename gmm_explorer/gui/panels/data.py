"""Each column with its role, and how the file was read."""

from dataclasses import replace
from functools import cache

import numpy as np
from PySide6.QtWidgets import QLineEdit

from ...api.option_values import missing_codes
from ...charts.base.grid import Cell, Grid
from ...core.errors import InputError
from ...core.wording import counted
from ...engine.data.transforms import KINDS
from ...tables.cells import number_text
from ...tables.source import Source
from ...tables.spec import NO_LABELS
from ..state.explorer import Explorer
from ..widgets.controls import button, check_box, column, describe, label, row
from ..widgets.grid_view import GridView
from ..widgets.reading import ReadingSettings
from .panel import Panel

_HEADINGS = ("Fit", "Classes", "Column", "Values", "Missing", "", *KINDS, "Weight")
_FIT, _CLASSES, _WEIGHT = 0, 1, len(_HEADINGS) - 1
_BINS, _SAMPLE = 14, 20_000


class _SourcePanel(Panel):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, explorer.work_changed)
        self._loader = explorer.loader
        self._listed: Source | None = None

    def state(self) -> object:
        """A choice that was refused is taken back when its job ends."""
        return self._session.source, self._display.theme, self._explorer.loads.busy

    def refresh(self) -> None:
        if not (self._explorer.loads.busy and self._listed is self._session.source):
            self._listed = self._session.source
            self.show_source(self._listed)

    def show_source(self, source: Source) -> None:
        raise NotImplementedError


class ColumnsPanel(_SourcePanel):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer)
        self.table = GridView("Columns", explorer.exporter)
        self.table.setToolTip(
            "Tick the columns to fit, their scales, the known classes and the weights"
        )
        self.table.toggled.connect(self._toggle)
        self.setLayout(column(self.table, margin=4))

    def show_source(self, source: Source) -> None:
        self.table.show_grid(_columns(source), self._display.theme.hover)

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


class ReadingPanel(_SourcePanel):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer)
        self.reading = ReadingSettings(self._loader.read_again)
        self.codes = QLineEdit(placeholderText="none")
        self.codes.setMaximumWidth(110)
        describe(self.codes, "Missing codes", "Values that mean “missing”, such as -999")
        self.codes.setFocusPolicy(self.reading.header_line.focusPolicy())
        self.codes.editingFinished.connect(self._choose_codes)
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
        self.account = label(role="muted", wrap=True)
        self.account.setMinimumWidth(100)
        gaps = row(
            label("Missing codes", "muted"),
            self.codes,
            self.with_gaps,
            self.keep_totals,
            None,
            gap=8,
        )
        self.setLayout(column(row(self.reading, None), gaps, (self.account, 1), margin=7))

    @property
    def wanted_height(self) -> int:
        return max(self.heightForWidth(self.width()), 110)

    def show_source(self, source: Source) -> None:
        table, dataset = source.table, source.dataset
        self.reading.show_options(replace(table.read_as, table=table.part), table.parts)
        self.reading.setEnabled(not table.bundled)
        if not self.codes.isModified():
            self.codes.setText(_codes_text(source))
        self.with_gaps.setChecked(source.spec.missing == "use")
        self.keep_totals.setVisible(bool(source.spec.excluded))
        counts = f"{counted(dataset.points.count, 'row')} used, {dataset.rows_skipped:,} skipped."
        self.account.setText(" ".join([counts, *dataset.warnings, *dataset.notes]))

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
        missing = np.count_nonzero(~present) / max(1, present.size)
        weighs = name == source.spec.weights_column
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
