"""The Runs tab: every run on this data, and which of them ended in the same optimum."""

from collections.abc import Mapping

from PySide6.QtGui import QAction

from ...charts.wording import number
from ...engine.model.degeneracy import degeneracies
from ..state.entries import RunEntry, optima
from ..state.explorer import Explorer
from ..widgets.controls import Panel, action_button, column, label, row
from ..widgets.grid import Cell, Grid
from ..widgets.grid_view import GridView

_HEADINGS = (
    "Run",
    "Algorithm",
    "Start",
    "Optimum",
    "K",
    "Seed",
    "Iterations",
    "Mixture log-lik.",
    "Warnings",
)


class RunsPanel(Panel):
    def __init__(self, explorer: Explorer, actions: Mapping[str, QAction]) -> None:
        session = self._session = explorer.session
        self._analyses, self._display = explorer.analyses, explorer.display
        self._playback = explorer.playback
        super().__init__(
            self._playback.changed,
            session.runs_changed,
            session.moved,
            self._analyses.ready,
            self._display.restyled,
        )
        self.table, self.summary = GridView("Runs"), label(role="muted", wrap=True)
        self.table.setToolTip("Click a run to bring it back")
        self.table.row_chosen.connect(self._restore)
        self._listed: list[RunEntry] = []
        self.summary.setFixedWidth(140)
        buttons = (action_button(actions[key]) for key in ("try_starts", "forget_runs"))
        self.setLayout(row((self.table, 1), column(*buttons, self.summary, None, margin=3)))

    def refresh(self) -> None:
        session = self._session
        entries = self._listed = list(session.entries)
        ranks = optima(entries)
        at_rest = session.others if self._playback.running else [*session.others, session.run]
        self._analyses.request_last_likelihoods(at_rest[::-1])
        grid = Grid(
            len(entries),
            len(_HEADINGS),
            _HEADINGS.__getitem__,
            lambda row, at: _cells(entries[row], ranks)[at],
            worded=4,
        )
        self.table.show_grid(grid, self._display.style.theme.info, entries.index(session.entry))
        rivals = [rank for entry, (rank, _) in ranks.items() if entry.task == session.entry.task]
        self.summary.setText(
            f"{rivals.count(1)} of {len(rivals)} finished runs reached the best of their "
            f"{max(rivals)} optima."
            if len(set(rivals)) > 1
            else ""
        )

    def _restore(self, row: int) -> None:
        if self._listed[row] is not self._session.entry:
            self._session.activate(self._listed[row])


def _cells(entry: RunEntry, ranks: Mapping[RunEntry, tuple[int, int]]) -> list[Cell]:
    config, run = entry.config, entry.run
    iteration = run.iteration
    details = [run.algorithm.title]
    details += [run.problem.covariance_model.title.lower()] * (config.covariance != "full")
    details += ["z-scores"] * config.standardize
    optimum = "not converged"
    if entry in ranks:
        rank, count = ranks[entry]
        optimum = f"no. {rank}" + f", shared by {count}" * (count > 1)
    likelihood = run.known_log_likelihood(iteration)
    kinds = [degeneracy.kind for degeneracy in degeneracies(run.working_mixture(iteration))]
    texts = (entry.number, ", ".join(details), config.start_title, optimum, run.start.clusters)
    return [
        *(Cell(str(text)) for text in texts),
        Cell(str(config.seed) if config.random else ""),
        Cell(f"{iteration:,}", str(iteration)),
        Cell("…") if likelihood is None else Cell(number(likelihood, 7), repr(likelihood)),
        Cell(", ".join(f"{kinds.count(kind)} {kind}" for kind in dict.fromkeys(kinds))),
    ]
