"""Under two runs that stand side by side: the choice of both, and where they disagree."""

import numpy as np

from ...charts.base.grid import Cell, Grid
from ...charts.text.wording import number, percent, size
from ...workspace.runs import RunEntry
from ...workspace.shown import Shown
from ..state.explorer import Explorer
from ..state.side_by_side import Disagreement
from ..widgets.controls import Caption, button, column, label, row
from ..widgets.fields import Choice
from ..widgets.grid_view import GridView
from .panel import Panel

_ALONE = (
    "There is only one run on these rows. Step it, then press New start or choose other options."
)


class SideBySidePanel(Panel):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, explorer.side_by_side.ready)
        self._side_by_side = explorer.side_by_side
        self.left = Choice("Left run", "The run on screen", explorer.editor.show_run)
        self.right = Choice(
            "Right run", "Another run on the same rows", lambda n: self._display.set_view(rival=n)
        )
        self._states = Caption("muted"), Caption("muted")
        self.summary = label(wrap=True)
        self.pick = button(
            "Select them", "Select the points on which the runs disagree", self._pick
        )
        self.table = GridView("Points by their clusters in both runs", explorer.exporter)
        sides = zip((self.left, self.right), self._states, strict=True)
        choices = row(*((column(*side, gap=1), 1) for side in sides), gap=14)
        verdict = column(self.summary, row(self.pick, None), None)
        self.setLayout(
            column(choices, (row((verdict, 1), (self.table, 1), gap=14), 1), margin=6, gap=4)
        )

    @property
    def wanted_height(self) -> int:
        return 175

    def refresh(self) -> None:
        study, rival, disagreement = (
            self._session.study,
            self._display.rival,
            self._side_by_side.disagreement,
        )
        others = study.others(study.entry)
        self.left.offer(map(_option, study.runs), study.shown)
        self.right.offer(
            map(_option, others) if rival else [(None, "", "")], rival and rival.number
        )
        self.right.setEnabled(bool(rival))
        for caption, entry in zip(self._states, (study.entry, rival), strict=True):
            caption.setText(_state(entry) if entry and not entry.plan else "")
        self.pick.setVisible(bool(disagreement and disagreement.disputed.points.size))
        right = self._side_by_side.right
        grid = (
            _crossing(disagreement, self._side_by_side.left, right)
            if disagreement and right
            else Grid()
        )
        self.table.show_grid(grid, self._display.theme.info)
        both = " Step moves both runs." if self._explorer.playback.entries[1:] else ""
        if not disagreement:
            self.summary.setText("Comparing…" if rival else _ALONE)
        elif count := len(disagreement.disputed.points):
            share = count / study.entry.points.count
            self.summary.setText(
                f"They disagree on {count:,} of {study.entry.points.count:,} points "
                f"({percent(share, 1)}), which stand out.{both}"
            )
        else:
            self.summary.setText(f"They agree on every point.{both}")

    def _pick(self) -> None:
        if disagreement := self._side_by_side.disagreement:
            self._display.pick_points(disagreement.disputed.mask)


def _option(entry: RunEntry) -> tuple[int, str, str]:
    config = entry.config
    about = f"{entry.run.algorithm.title}, K = {config.clusters}"
    if config.covariance != "full":
        about += f", {config.covariance}"
    return entry.number, f"{entry.title}: {about}, {config.start_title}", ""


def _state(entry: RunEntry) -> str:
    shown, name = entry.snapshot, entry.run.algorithm.objective.name
    ending = ", converged" if entry.run.converged_at(shown.iteration) else ""
    return f"Iteration {shown.iteration:,}{ending} · {name} {number(shown.criterion, 7)}"


def _crossing(disagreement: Disagreement, left: Shown, right: Shown) -> Grid:
    """The right run's clusters stand in the order of their partners, which form the diagonal."""
    counts, partners = disagreement.pairing.counts, disagreement.pairing.partners
    columns = np.argsort(
        np.where(partners < 0, len(counts) - 1.5, partners)[: right.snapshot.mixture.groups]
    )

    rows, theirs = (
        side.style.naming.listed(side.snapshot.mixture.clusters, side.snapshot.mixture.groups)
        for side in (left, right)
    )
    columns = columns[np.isin(columns, theirs)]

    def cell(row: int, at: int) -> Cell:
        k = rows[row]
        if not at:
            title, ink = left.style.key(k, len(counts) - 1)
            return Cell(title, swatch=ink)
        count, matched = counts[k, columns[at - 1]], partners[columns[at - 1]] == k
        fill = left.style.theme.hover if matched else None
        return Cell(size(count) if count else "·", f"{count:g}", fill=fill)

    headings = ["Left \\ right", *(right.style.key(k, len(partners) - 1)[0] for k in columns)]
    return Grid(
        len(rows), len(headings), headings.__getitem__, cell, widths_key=disagreement, snug=True
    )
