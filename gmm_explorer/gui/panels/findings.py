"""The tabs of the Clusters page: a few tables each, under a line that says what they hold."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from ...charts.base.grid import Grid
from ...core.wording import listing
from ...engine.results.bootstrap import DEFAULT_RESAMPLES
from ...findings.classes import class_grid, confusion_grid
from ...findings.classification import classification_grid
from ...findings.cut_offs import cut_off_caption, cut_off_grid, has_cut_offs
from ...findings.other_columns import other_grid
from ...findings.profiles import profile_grid
from ...findings.segments import are_several, segments_of
from ...findings.trust import Trust, interval_grid, stability_grid
from ...tables.few_points import TOO_FEW
from ..state.explorer import Explorer
from ..widgets.controls import button, column, label, link, row
from ..widgets.grid_view import GridView
from .panel import Panel

_WORKING = "Working…"


class _Tables(Panel):
    """All tables but the last take just the height of their rows, up to two fifths of the room."""

    def __init__(self, explorer: Explorer, names: Sequence[str], *extras: QWidget) -> None:
        super().__init__(explorer, explorer.findings.ready)
        self._findings = explorer.findings
        self.summary = label(wrap=True)
        self.summary.setMinimumWidth(100)
        self.tables = [GridView(name, explorer.exporter) for name in names]
        self._copy = link(
            "Copy",
            "Copy the table as shown. Right-click it for the exact values.",
            lambda: self.tables[-1].copy(exact=False),
        )
        top = row((self.summary, 1), *extras, self._copy)
        top.setContentsMargins(4, 2, 0, 0)
        self.setLayout(column(top, *((table, 1) for table in self.tables), margin=5, gap=8))

    def show_grids(self, words: str, *grids: Grid) -> None:
        snapshot = self._session.entry.snapshot
        if grids and not snapshot.stop_reason:
            words = f"Not converged yet: this is iteration {snapshot.iteration:,}. {words}"
        self.summary.setText(TOO_FEW if self._session.entry.lacks_points else words)
        self._copy.setVisible(bool(grids))
        for table, grid in zip(self.tables, grids or [Grid()] * len(self.tables), strict=True):
            table.show_grid(grid, self._display.theme.info)
            if table is not self.tables[-1]:
                table.setVisible(bool(grid.rows))
                table.setFixedHeight(min(table.wanted_height, round(0.4 * self.height())))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()


class ProfilesPanel(_Tables):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, ("Cut-offs", "Profiles"))

    def refresh(self) -> None:
        profiles, style = self._findings.profiles(), self._display.style
        if not profiles:
            self.show_grids(_WORKING)
        elif has_cut_offs(self._session.dataset) and (cuts := self._findings.cut_offs()):
            grids = cut_off_grid(cuts, style), profile_grid(profiles, style)
            self.show_grids(cut_off_caption(cuts), *grids)
        else:
            words = "The columns that separate best come first. Red is high, blue is low."
            if (profiles.sizes > 0).sum() < 2:
                words = "All rows are in one group, so these describe the whole table."
            elif not are_several(profiles.segments):
                words = "Apart from the noise, all rows are in one group."
            elif scaled := self._session.dataset.transforms:
                words += f" Colour and R² use the fitted scale of {listing(scaled, 3)}."
            self.show_grids(words, Grid(), profile_grid(profiles, style))


class OtherColumnsPanel(_Tables):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, ("Columns that were not fitted",))

    def refresh(self) -> None:
        if not (found := self._findings.other_columns()):
            self.show_grids(_WORKING)
        elif found.columns:
            self.show_grids(found.caption, other_grid(found, self._display.style))
        else:
            self.show_grids("The other columns only name the rows.")


class ClassesPanel(_Tables):
    """While it is open, the scatter shows the supervised ellipses."""

    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, ("Confusion matrix", "Fitted and supervised parameters"))
        self.confusion, self.parameters = self.tables
        self.confusion.setToolTip("How many points of each class went to each cluster")
        self.confusion.row_chosen.connect(self._select)
        self.parameters.row_chosen.connect(partial(self._select, of_estimates=True))

    def refresh(self) -> None:
        if found := self._findings.classes():
            style = self._display.style
            self.show_grids(found.summary, confusion_grid(found, style), class_grid(found, style))
        else:
            self.show_grids(_WORKING)

    def _select(self, row: int, of_estimates: bool = False) -> None:
        if found := self._findings.classes():
            code = row // len(found.estimates) if of_estimates else row
            self._display.select(found.cluster_of(code))


class TrustPanel(_Tables):
    def __init__(self, explorer: Explorer) -> None:
        self.start = button(
            "Run the bootstrap", f"Refit {DEFAULT_RESAMPLES} resamples of the rows", self._resample
        )
        super().__init__(explorer, ("Classification", "Stability", "Intervals"), self.start)
        self._playback = explorer.playback

    def state(self) -> object:
        findings, style = self._findings, self._display.style
        return findings.bootstrap, findings.resampling, findings.classification(), style

    def refresh(self) -> None:
        found, style = self._findings.bootstrap, self._display.style
        self.start.setVisible(not found)
        self.start.setEnabled(not (self._findings.resampling or style.bare))
        sure = self._findings.classification()
        first, caption = (classification_grid(sure, style), sure.caption) if sure else (Grid(), "")
        trust = Trust.of(found, self._session.study.outcome()) if found else None
        entry = self._session.entry
        if not are_several(segments_of(entry.snapshot.mixture, entry.naming)):
            self.show_grids(  # one group is sure, and always comes back
                "The bootstrap gives intervals for this one group. It does not test for more.",
                *((Grid(), Grid(), interval_grid(trust, style)) if trust else ()),
            )
        elif trust:
            words = f"{caption} Then {trust.resamples} resamples of the rows, each fitted again."
            self.show_grids(words, first, stability_grid(trust, style), interval_grid(trust, style))
        else:
            self.show_grids(
                f"{caption} Would other rows like these give the same clusters? The bootstrap "
                "gives intervals, and how often each cluster comes back.".strip(),
                *((Grid(), Grid(), first) if sure else ()),
            )

    def _resample(self) -> None:
        self._playback.converge(self._findings.resample)
