"""The Runs tab: every run on this table, and which of them ended in the same optimum."""

from collections.abc import Mapping
from functools import cache

from PySide6.QtGui import QAction

from ...charts.grid import Cell, Grid
from ...charts.wording import number
from ...engine.degeneracy import degeneracies
from ...engine.errors import listing
from ...workspace.runs import RunEntry, optima
from ..state.explorer import Explorer
from ..widgets.controls import Panel, action_button, column, label, row
from ..widgets.grid_view import GridView

_WORDS = ("Run", "Name", "Columns", "Algorithm", "Start", "Optimum")
_FIGURES = ("K", "Seed", "Iterations", "Mixture log-lik.", "Warnings")


class RunsPanel(Panel):
    def __init__(self, explorer: Explorer, actions: Mapping[str, QAction]) -> None:
        self._session, self._editor = explorer.session, explorer.editor
        self._analyses, self._display = explorer.analyses, explorer.display
        self._playback = explorer.playback
        super().__init__(self._playback.changed, self._analyses.ready, self._display.changed)
        self.table, self.summary = GridView("Runs"), label(role="muted", wrap=True)
        self.table.setToolTip("Click a run to bring it back. Double-click its name to change it.")
        self.table.row_chosen.connect(self._restore)
        self.table.editing.connect(self._playback.pause)
        self.table.deleting.connect(actions["delete_run"].trigger)
        self.summary.setFixedWidth(190)
        try_starts, *others = (
            action_button(actions[key]) for key in ("try_starts", "rename_run", "delete_run")
        )
        buttons = column(try_starts, row(*others, gap=4), self.summary, None, margin=3, gap=4)
        self.setLayout(row((self.table, 1), buttons))

    def rename(self) -> None:
        self._display.open_tab("runs")
        study = self._session.study
        self.table.edit_cell(study.runs.index(study.entry), _WORDS.index("Name"))

    def refresh(self) -> None:
        entries, shown = self._session.study.runs, self._session.entry
        ranks = optima(entries)
        at_rest = [
            e.run for e in entries if not e.plan and (e is not shown or not self._playback.running)
        ]
        self._analyses.request_last_likelihoods(at_rest[::-1])
        alike = len({entry.points for entry in entries}) == 1
        words = [heading for heading in _WORDS if not (alike and heading == "Columns")]
        headings = [*words, *_FIGURES]
        cells = cache(lambda row: _cells(entries[row], ranks))
        grid = Grid(
            len(entries),
            len(headings),
            headings.__getitem__,
            lambda row, at: cells(row)[headings[at]],
            len(words),
            lambda row, _, name: self._editor.rename_run(entries[row], name),
            tuple((entry.name, entry.number) for entry in entries),
            snug=True,
        )
        self.table.show_grid(grid, self._display.style.theme.info, entries.index(shown))
        rivals = [ranks[e.number][0] for e in entries if e.number in ranks and e.task == shown.task]
        self.summary.setText(
            f"{rivals.count(1)} of {len(rivals)} finished runs reached the best of their "
            f"{max(rivals)} optima."
            if len(set(rivals)) > 1
            else ""
        )

    def _restore(self, row: int) -> None:
        self._editor.show_run(self._session.study.runs[row].number)


def _cells(entry: RunEntry, ranks: Mapping[int, tuple[int, int]]) -> dict[str, Cell]:
    config, run, iteration = entry.config, entry.run, entry.run.iteration
    details = [run.algorithm.title]
    if config.covariance != "full":
        details.append(run.problem.covariance_model.key)
    if config.standardize:
        details.append("z-scores")
    optimum = "not converged"
    if entry.number in ranks:
        rank, count = ranks[entry.number]
        optimum = f"no. {rank}, shared by {count}" if count > 1 else f"no. {rank}"
    likelihood = None if entry.plan else run.known_log_likelihood(iteration)
    kinds = [
        found.kind
        for found in degeneracies(
            run.working_mixture(iteration), entry.points, run.ended_by_chance(iteration)
        )
    ]
    cells = [
        Cell(str(entry.number)),
        Cell(entry.name, entry.name, editable=True),
        Cell(listing(entry.source.dataset.columns, 3)),
        *map(Cell, (", ".join(details), config.start_title, optimum, str(config.clusters))),
        Cell(str(config.seed) if config.random else ""),
        Cell(f"{iteration:,}", str(iteration)),
        Cell("…") if likelihood is None else Cell(number(likelihood, 7), repr(likelihood)),
        Cell(", ".join(f"{kinds.count(kind)} {kind}" for kind in dict.fromkeys(kinds))),
    ]
    return dict(zip((*_WORDS, *_FIGURES), cells, strict=True))
