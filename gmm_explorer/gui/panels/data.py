"""The Data tab: the table as it was read, which columns are fitted, and which rows are not."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from ...charts.themes import Theme
from ...engine.errors import counted
from ...tables.source import Source
from ...tables.spec import NO_LABELS
from ..state.explorer import Explorer
from ..widgets.controls import Caption, Choice, Panel, check_box, column, label, plain_tip, row
from ..widgets.grid import Cell, Grid
from ..widgets.grid_view import GridView

_MOST_PREVIEWED = 100_000


class DataPanel(Panel):
    def __init__(self, explorer: Explorer) -> None:
        self._session, self._loader, self._display = (
            explorer.session,
            explorer.loader,
            explorer.display,
        )
        super().__init__(self._display.changed, explorer.work_changed)
        self._explorer = explorer
        self.columns = QListWidget()
        self.columns.setAccessibleName("Columns to fit")
        self.columns.setFixedWidth(230)
        self.columns.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.columns.itemChanged.connect(self._choose_columns)
        self.labels = Choice("Label column", "Known classes to compare with", self._choose_labels)
        self.parts = Choice("Sheet or variable", "Which table of the file", self._loader.open_part)
        self._parts_name = label("GridView")
        self.only_skipped = check_box("Skipped rows only", "", lambda _: self.refresh())
        self.account, self.table = Caption("muted"), GridView("Preview of the data")
        self._listed: Source | None = None
        for choice in (self.labels, self.parts):
            choice.setMinimumWidth(130)
        choices = (self._parts_name, self.parts, label("Labels"), self.labels, self.only_skipped)
        left = column(label("Columns to fit", "heading"), self.columns, margin=3, gap=4)
        self.setLayout(row(left, (column(row(*choices, (self.account, 1)), self.table, gap=2), 1)))

    def state(self) -> object:
        """A choice that was refused is taken back when its job ends."""
        return self._session.source, self._display.style.theme, self._explorer.job

    def refresh(self) -> None:
        if self._explorer.job and self._listed is self._session.source:
            return
        source, theme = self._session.source, self._display.style.theme
        table, dataset = source.table, source.dataset
        self._list_columns(source)
        names = [(NO_LABELS, "None", ""), *((name, name, name) for name in table.names)]
        self.labels.offer(names, self._label_column())
        for widget in (self._parts_name, self.parts):
            widget.setVisible(len(table.parts) > 1)
        if table.parts:
            self.parts.offer([(part, part, part) for part in table.parts], table.part)
        self.only_skipped.setEnabled(dataset.rows_skipped > 0)
        self.only_skipped.setChecked(self.only_skipped.isChecked() and dataset.rows_skipped > 0)
        counts = f"{counted(dataset.points.count, 'row')} used, {dataset.rows_skipped:,} skipped."
        self.account.setText(" ".join([counts, *dataset.warnings, *dataset.notes]))
        self.table.show_grid(_preview(source, self.only_skipped.isChecked(), theme), theme.info)

    def _list_columns(self, source: Source) -> None:
        table, fitted = source.table, set(source.dataset.columns)
        with QSignalBlocker(self.columns):
            if not self._listed or self._listed.table is not table:
                self.columns.clear()
                self.columns.addItems([""] * len(table.names))
            for position, (name, role) in enumerate(zip(table.names, source.roles, strict=True)):
                item, on = self.columns.item(position), name in fitted
                item.setText(name if on or not role.value else f"{name} ({role.value})")
                item.setToolTip(plain_tip(item.text()))
                item.setCheckState(Qt.CheckState.Checked if on else Qt.CheckState.Unchecked)
                if not table.columns[position].number_count:
                    item.setFlags(Qt.ItemFlag.NoItemFlags)
        self._listed = source

    def _label_column(self) -> str:
        classes = self._session.dataset.classes
        return classes.column if classes else NO_LABELS

    def _choose_columns(self, _: QListWidgetItem) -> None:
        chosen = [
            name
            for position, name in enumerate(self._session.source.table.names)
            if self.columns.item(position).checkState() == Qt.CheckState.Checked
        ]
        label = self._label_column()
        self._loader.reselect(chosen, NO_LABELS if label in chosen else label)

    def _choose_labels(self, name: str) -> None:
        self._loader.reselect([c for c in self._session.dataset.columns if c != name], name)


def _preview(source: Source, only_skipped: bool, theme: Theme) -> Grid:
    table = source.table
    rows = np.flatnonzero(~source.used) if only_skipped else range(table.row_count)
    leading = [table.line_word.capitalize(), *["Why it is skipped"] * only_skipped]
    headings = [*leading, *table.names]

    def cell(shown: int, at: int) -> Cell:
        row = int(rows[shown])
        fill = None if only_skipped or source.used[row] else theme.warning
        if at >= len(leading):
            return Cell(table.columns[at - len(leading)].cell(row)[:200], fill=fill)
        return Cell(source.why_skipped(row) if at else str(table.lines[row]), fill=fill)

    return Grid(
        min(len(rows), _MOST_PREVIEWED), len(headings), headings.__getitem__, cell, len(leading)
    )
