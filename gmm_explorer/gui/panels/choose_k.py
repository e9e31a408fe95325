"""The Choose K tab: fit a range of models and rank them."""

from collections.abc import Callable
from operator import attrgetter

from PySide6.QtWidgets import QWidget

from ...drawing.scores import MEASURES
from ...drawing.wording import number
from ...engine.covariance import FAMILIES
from ...engine.errors import MAX_CLUSTERS
from ...engine.result import Score
from ..state.explorer import Explorer
from ..widgets.controls import Choice, Panel, WholeNumber, button, column, label, row
from ..widgets.grid import Cell, Grid
from ..widgets.tables import Table

_HEADINGS = ("Covariance", "K", "BIC", "AIC")
_ALL = "all"


class ChooseKPanel(Panel):
    def __init__(
        self, explorer: Explorer, plot: QWidget, show_measure: Callable[[str], None]
    ) -> None:
        self._survey, self._display, self._session = (
            explorer.survey,
            explorer.display,
            explorer.session,
        )
        super().__init__(self._survey.scored, self._display.restyled, self._session.runs_changed)
        self._show_measure = show_measure
        self._ranked: list[Score] = []
        self.lowest = WholeNumber("Lowest K", "", 1, MAX_CLUSTERS, lambda _: None)
        self.highest = WholeNumber("Highest K", "", 1, MAX_CLUSTERS, lambda _: None)
        self.highest.show_value(self._survey.ks[-1])
        self.families = Choice("Covariance types", "Which types to compare", lambda _: None)
        options = [(key, family.title, family.summary) for key, family in FAMILIES.items()]
        self.families.offer([(_ALL, "All covariances", ""), *options], _ALL)
        self.measure = Choice("Score", "BIC charges more for each parameter", self._choose_measure)
        self.measure.offer([(key, f"Rank by {name}", "") for key, name in MEASURES.items()], "bic")
        self.compare = button("Compare", "Find the best soft-EM fit of each model", self._compare)
        self.table = Table("Models, best first")
        self.table.setToolTip("Click a fit to open it")
        self.table.row_chosen.connect(lambda row: self._survey.open(self._ranked[row]))
        self.table.setFixedWidth(330)
        ks = row(label("K"), (self.lowest, 1), label("to"), (self.highest, 1))
        controls = column(ks, self.families, self.measure, self.compare, None, margin=3, gap=4)
        self.setLayout(row(controls, (plot, 1), self.table))

    def refresh(self) -> None:
        theme, settings = self._display.look.theme, self._session.entry.settings
        ranked = self._ranked = sorted(
            self._survey.scores, key=attrgetter("degenerate", self.measure.choice)
        )

        def cell(row: int, at: int) -> Cell:
            score = ranked[row]
            if at == 0:
                title = FAMILIES[score.covariance].title + " ×" * score.degenerate
                return Cell(title, swatch=theme.cluster(list(FAMILIES).index(score.covariance)))
            value = (score.k, score.bic, score.aic)[at - 1]
            return Cell(number(value, 6) if at > 1 else str(value), repr(value))

        models = [(score.k, score.covariance) for score in ranked]
        shown = (settings.clusters, settings.covariance)
        marked = models.index(shown) if shown in models and self._session.entry.searched else None
        self.table.show_grid(Grid(len(ranked), 4, _HEADINGS.__getitem__, cell), theme.info, marked)
        self.compare.setEnabled(not self._survey.busy)

    def _compare(self) -> None:
        self.highest.interpretText()
        self.lowest.interpretText()
        low, high = sorted((self.lowest.value(), self.highest.value()))
        family = self.families.choice
        self._survey.score(range(low, high + 1), list(FAMILIES) if family == _ALL else [family])

    def _choose_measure(self, key: str) -> None:
        self._show_measure(key)
        self.refresh()
