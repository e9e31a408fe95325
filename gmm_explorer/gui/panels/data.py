"""Each column with its role, and how the file was read."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit

from ...api.option_values import missing_codes
from ...core.errors import InputError
from ...core.wording import counted
from ...tables.missing_codes import codes_text
from ...tables.source import Source
from ...tables.table import ReadOptions
from ..state.explorer import Explorer
from ..widgets.controls import button, check_box, column, describe, label, row
from ..widgets.grid_view import GridView
from ..widgets.reading import ReadingSettings
from .column_roles import CLASSES, WEIGHT, columns_grid, ticked
from .data_ratings import RatingDialog, word_orders
from .panel import Panel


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
            "Tick what each column is. Shift+click ticks all from the last one clicked"
        )
        self.table.toggled.connect(self._toggle)
        self.order = button(
            "Order of words…", "Fit a column's words as a rating, in your order", self._ask_order
        )
        self.steps = label("", "muted", wrap=True)
        self.table.selectionModel().currentChanged.connect(self._show_order)
        self.setLayout(column((self.table, 1), row(self.order, (self.steps, 100), None), margin=4))

    def show_source(self, source: Source) -> None:
        self.table.show_grid(columns_grid(source), self._display.theme.hover)
        self.order.setVisible(bool(word_orders(source)))
        self._show_order()

    def _show_order(self) -> None:
        """Of the chosen column, or else of the first rating. In the table it would have no room."""
        source = self._session.source
        ratings, at = source.dataset.ratings, max(0, self.table.currentIndex().row())
        name = next((n for n in (*source.table.names[at : at + 1], *ratings) if n in ratings), "")
        self.steps.setText(f"{name}: {' < '.join(ratings[name])}" if name else "")
        self.steps.setVisible(bool(name))

    def _ask_order(self) -> None:
        source = self._session.source
        wanted = source.table.names[max(0, self.table.currentIndex().row())]
        RatingDialog(self, source, wanted, self._loader.reselect).open()

    def _toggle(self, position: int, at: int) -> None:
        source, grid = self._session.source, self.table.grid
        if not self._listed or self._listed.table is not source.table:
            return  # other data has arrived since the list was drawn
        heading, on = grid.heading(at), not grid.cell(position, at).ticked
        rows = [position] if heading in (CLASSES, WEIGHT) else self.table.rows_with(position)
        names = [source.table.names[row] for row in rows if grid.cell(row, at).ticked is not None]
        self._loader.reselect(**ticked(source, heading, names, on))


class ReadingPanel(_SourcePanel):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer)
        self.reading = ReadingSettings(self._loader.read_again)
        self.codes = QLineEdit(placeholderText="none")
        self.codes.setMaximumWidth(110)
        describe(self.codes, "Missing codes", "Values that mean “missing”, such as -999 or pulse=0")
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
        self.rounding = check_box(
            "Rounded cells as intervals",
            "A 3 stands for all from 2.5 to 3.5, so that no cluster gains by sitting on one value",
            lambda on: self._loader.reselect(rounding="use" if on else "ignore"),
        )
        self.hold = check_box(
            "Hold labels",
            "Rows with a known class stay in it",
            lambda on: self._loader.reselect(hold_labels=on),
        )
        self.account = label(role="muted", wrap=True)
        self.account.setMinimumWidth(100)
        gaps = row(
            label("Missing codes", "muted"),
            self.codes,
            self.with_gaps,
            self.rounding,
            self.hold,
            self.keep_totals,
            None,
            gap=8,
        )
        self.setLayout(column(row(self.reading, None), gaps, (self.account, 1), margin=7))
        # Shown all at once, before the first refresh, they would widen the window for good.
        for optional in (self.rounding, self.hold, self.keep_totals):
            optional.hide()
        self.reading.show_options(ReadOptions())

    @property
    def wanted_height(self) -> int:
        return max(self.heightForWidth(self.width()), 110)

    def show_source(self, source: Source) -> None:
        table, dataset = source.table, source.dataset
        self.reading.show_options(replace(table.read_as, table=table.part), table.parts)
        self.reading.setEnabled(not table.bundled)
        self.reading.transpose.setVisible(table.rereadable and table.picture is None)
        if not self.codes.isModified():
            self.codes.setText(codes_text(table, source.spec.missing_codes or ()))
            self.codes.setCursorPosition(0)
        self.with_gaps.setChecked(source.spec.missing == "use")
        self.keep_totals.setVisible(bool(source.spec.excluded))
        rounds = source.spec.rounding == "use"
        self.rounding.setChecked(rounds)
        self.rounding.setVisible(rounds or bool(dataset.points.rounding_steps.any()))
        self.hold.setChecked(source.spec.hold_labels)
        self.hold.setVisible(source.spec.hold_labels or source.partly_labelled)
        counts = f"{counted(dataset.points.count, 'row')} used, {dataset.rows_skipped:,} skipped."
        self.account.setText(" ".join([counts, *dataset.warnings, *dataset.notes]))

    def _choose_codes(self) -> None:
        if self.codes.isModified():
            self.codes.setModified(False)
            try:
                self._loader.reselect(missing_codes=missing_codes(self.codes.text()))
            except InputError as error:
                self._explorer.notices.refuse(error)
