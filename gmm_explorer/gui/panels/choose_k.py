"""The Choose K tab: fit a range of models and rank them."""

from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter

from PySide6.QtWidgets import QWidget

from ...charts.scores import MEASURES
from ...charts.wording import number
from ...engine.errors import MAX_CLUSTERS
from ...engine.model.covariance import COVARIANCE_MODELS
from ...engine.result import Score
from ...workspace.runs import Comparison
from ..state.explorer import Explorer
from ..widgets.controls import Choice, Panel, WholeNumber, button, column, label, row
from ..widgets.grid import Cell, Grid
from ..widgets.grid_view import GridView

_HEADINGS = ("Covariance", "K", "BIC", "AIC")
_ALL = "all"


class ChooseKPanel(Panel):
    def __init__(
        self,
        explorer: Explorer,
        plot: QWidget,
        show_comparison: Callable[[Comparison | None, str], None],
    ) -> None:
        self._batch_fits, self._display, self._session = (
            explorer.batch_fits,
            explorer.display,
            explorer.session,
        )
        super().__init__(self._display.changed, explorer.work_changed)
        self._show_comparison = show_comparison
        self._ranked: list[Score] = []
        self.lowest = WholeNumber("Lowest K", "", 1, MAX_CLUSTERS, lambda _: None)
        self.highest = WholeNumber("Highest K", "", 1, MAX_CLUSTERS, lambda _: None)
        self.highest.show_value(9)
        self.covariance_models = Choice(
            "Covariance types", "Which types to compare", lambda _: None
        )
        options = [
            (key, covariance_model.title, covariance_model.summary)
            for key, covariance_model in COVARIANCE_MODELS.items()
        ]
        self.covariance_models.offer([(_ALL, "All covariances", ""), *options], _ALL)
        self.measure = Choice("Score", "BIC charges more for each parameter", self._choose_measure)
        self.compare = button("Compare", "Find the best soft-EM fit of each model", self._compare)
        self.table = GridView("Models, best first")
        self.table.setToolTip("Click a fit to open it")
        self.table.row_chosen.connect(lambda row: self._batch_fits.open(self._ranked[row]))
        self.table.setFixedWidth(330)
        ks = row(label("K"), (self.lowest, 1), label("to"), (self.highest, 1))
        controls = column(
            ks, self.covariance_models, self.measure, self.compare, None, margin=3, gap=4
        )
        self.setLayout(row(controls, (plot, 1), self.table))

    def state(self) -> object:
        session, theme = self._session, self._display.style.theme
        shown = session.study.comparison, session.workspace.criterion, session.run
        return shown, theme, self._batch_fits.busy

    def refresh(self) -> None:
        comparison, criterion = self._session.study.comparison, self._session.workspace.criterion
        self.measure.offer(
            [(key, f"Rank by {name}", "") for key, name in MEASURES.items()], criterion
        )
        self._show_comparison(comparison, criterion)
        scores = [score for score, _ in comparison.fits] if comparison else []
        theme, config = self._display.style.theme, self._session.entry.config
        ranked = self._ranked = sorted(scores, key=attrgetter("degenerate", self.measure.choice))

        def cell(row: int, at: int) -> Cell:
            score = ranked[row]
            if at == 0:
                title = COVARIANCE_MODELS[score.covariance].title + " ×" * score.degenerate
                return Cell(
                    title, swatch=theme.cluster(list(COVARIANCE_MODELS).index(score.covariance))
                )
            value = (score.k, score.bic, score.aic)[at - 1]
            return Cell(number(value, 6) if at > 1 else str(value), repr(value))

        models = [(score.k, score.covariance) for score in ranked]
        shown = (config.clusters, config.covariance)
        marked = models.index(shown) if shown in models and self._session.entry.searched else None
        self.table.show_grid(Grid(len(ranked), 4, _HEADINGS.__getitem__, cell), theme.info, marked)
        self.compare.setEnabled(not self._batch_fits.busy)

    def _compare(self) -> None:
        self.highest.interpretText()
        self.lowest.interpretText()
        low, high = sorted((self.lowest.value(), self.highest.value()))
        covariance_model = self.covariance_models.choice
        self._batch_fits.compare(
            range(low, high + 1),
            list(COVARIANCE_MODELS) if covariance_model == _ALL else [covariance_model],
        )

    def _choose_measure(self, key: str) -> None:
        self._session.amend(replace(self._session.workspace, criterion=key))
