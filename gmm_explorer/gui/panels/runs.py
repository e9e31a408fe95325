"""The Runs tab: every run on this table, and which of them ended in the same optimum."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtGui import QAction, QResizeEvent

from ...workspace.run_list import runs_grid
from ...workspace.runs import optima
from ..state.explorer import Explorer
from ..widgets.controls import Caption, action_button, check_box, column, row
from ..widgets.grid_view import GridView
from .panel import Panel

_LEAST_WIDTH = 70
_ROWS_IN_VIEW = 5  # the lab's


class _RunsTable(GridView):
    """Where it is too wide, its longest words are cut short, so that every figure is in view."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_columns()

    def _fit_columns(self) -> None:
        super()._fit_columns()
        widths = [self.columnWidth(at) for at in range(min(self.grid.worded, self.grid.columns))]
        room = sum(widths) + self.viewport().width() - self.horizontalHeader().length()
        most = max(widths, default=0)
        while most > _LEAST_WIDTH and sum(min(width, most) for width in widths) > room:
            most -= 1
        for at, width in enumerate(widths):
            self.setColumnWidth(at, min(width, most))


class RunsPanel(Panel):
    def __init__(self, explorer: Explorer, actions: Mapping[str, QAction]) -> None:
        super().__init__(explorer, explorer.playback.changed, explorer.analyses.ready)
        self._editor, self._analyses = explorer.editor, explorer.analyses
        self._playback = explorer.playback
        self.table, self.summary = _RunsTable("Runs", explorer.exporter), Caption("muted")
        self.table.setToolTip("Click a run to bring it back. Double-click its name to change it.")
        self.table.row_chosen.connect(self._restore)
        self.table.editing.connect(self._playback.pause)
        self.table.deleting.connect(actions["delete_run"].trigger)
        buttons = (
            action_button(actions[key]) for key in ("try_starts", "rename_run", "delete_run")
        )
        self.likelihood = check_box(
            "Mixture log-likelihood for all",
            "One measure for runs of different algorithms, in place of each one's own criterion",
            lambda on: self._display.set(likelihood=on),
        )
        foot = row(*buttons, (self.summary, 1), self.likelihood)
        self.setLayout(column((self.table, 1), foot, margin=5, gap=4))

    @property
    def wanted_height(self) -> int:
        return 215

    def rename(self) -> None:
        self._display.open_tab("runs")
        study = self._session.study
        self.table.edit_cell(study.runs.index(study.entry), 1)

    def refresh(self) -> None:
        entries = self._session.study.runs
        shown = self._session.entry
        style = self._display.plain_style
        at_rest = [
            e for e in entries if not e.plan and (e is not shown or not self._playback.running)
        ]
        self._analyses.request_figures(at_rest[::-1], style.likelihood)
        grid = runs_grid(entries, style, self._analyses.accuracy)
        grid = replace(grid, edit=lambda row, _, name: self._editor.rename_run(entries[row], name))
        self.table.show_grid(grid, style.theme.info, entries.index(shown))
        heading = self.table.horizontalHeader().sizeHint().height()
        self.table.setMinimumHeight(heading + _ROWS_IN_VIEW * self.table.rowHeight(0) + 2)
        self.likelihood.setChecked(style.likelihood)
        ranks = optima(entries)
        rivals = [ranks[e.number][0] for e in entries if e.number in ranks and e.task == shown.task]
        self.summary.setText(
            f"{rivals.count(1)} of {len(rivals)} finished runs reached the best of their "
            f"{max(rivals)} optima."
            if len(set(rivals)) > 1
            else ""
        )

    def _restore(self, row: int) -> None:
        self._editor.show_run(self._session.study.runs[row].number)
