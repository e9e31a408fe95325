"""A range of models, ranked, or the fit table of the model on screen."""

from ...charts.base.grid import Cell, Grid
from ...charts.runs.scores import model_colours
from ...charts.text.answers import bic_remark, spikes
from ...charts.text.wording import number
from ...core.limits import MAX_CLUSTERS
from ...engine.fit.algorithms import SOFT_EM
from ...engine.model.covariance import COVARIANCE_MODELS, MCLUST_MODELS
from ...engine.results.fit_table import FitTable
from ...engine.results.likelihood_ratio import DEFAULT_DRAWS
from ...engine.select.criteria import CRITERIA, NotFitted, Score, ranked, winner
from ...engine.select.selection import Scope, Selection
from ...findings.fit_indices import fit_grid, fit_notes
from ..state.explorer import Explorer
from ..widgets.controls import button, column, describe, label, row
from ..widgets.fields import Choice, WholeNumber
from ..widgets.grid_view import GridView
from .panel import Panel
from .shapes import ShapeChoice

_ALL = "all"
_FIGURES = {
    "log_likelihood": "Log-lik.",
    "free_parameters": "Parameters",
    "bic": "BIC",
    "icl": "ICL",
}
_ABOUT = {
    "overall": "As Find clusters does: it favours groups that are really apart",
    "bic": "The likelihood, less a charge for each parameter",
    "icl": "BIC, with a further charge for points that are in doubt",
    "aic": "Like BIC, with a smaller charge",
}


class ChooseKPanel(Panel):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, explorer.work_changed)
        self._batch_fits = explorer.batch_fits
        self._ranked: list[Score] = []
        self._scope: Scope | None = None
        self._tabled: Selection | None = None
        self._shows_indices = False
        self.lowest = WholeNumber("Lowest K", "", 1, MAX_CLUSTERS, lambda _: None)
        self.highest = WholeNumber("Highest K", "", 1, MAX_CLUSTERS, lambda _: None)
        self.highest.show_value(9)
        every = [(_ALL, "All shapes", "mclust's 14 covariance models")]
        self.models = ShapeChoice("Covariance models", "Which to compare", lambda _: None, every)
        self.criterion = Choice("Criterion", "What ranks the models", self._batch_fits.rank_by)
        self._offer_criteria("bic")
        self.compare = button("Compare", "Find the best soft-EM fit of each model", self._compare)
        self.indices = button("Fit table", "", self._tabulate)
        self.table = GridView("Models, best first", explorer.exporter)
        self.remarks = label(wrap=True)
        self.table.row_chosen.connect(self._open)
        ks = row(label("K"), (self.lowest, 1), label("to"), (self.highest, 1))
        actions = row((self.compare, 1), (self.indices, 1))
        controls = column(ks, self.models, self.criterion, actions, None, margin=3, gap=4)
        results = column(self.remarks, (self.table, 1), gap=2)
        self.setLayout(row((controls, 1), (results, 4), margin=4))

    @property
    def wanted_height(self) -> int:
        return 148 + max(0, self.remarks.heightForWidth(self.remarks.width()))

    def state(self) -> object:
        session, theme = self._session, self._display.theme
        batches = self._batch_fits
        return session.study.comparison, session.run, theme, batches.busy, batches.fit_table

    def refresh(self) -> None:
        self._table_the_models()
        study, theme = self._session.study, self._display.theme
        selection = study.comparison.selection if study.comparison else None
        chosen = self.models.choice if self.models.count() else _ALL
        if selection and selection.scope is not self._scope:  # the controls say what is shown
            self._scope = scope = selection.scope
            chosen = _ALL if scope.models[1:] else scope.models[0]
            if (ks := scope.ks or sorted({score.k for score in selection.scores}))[1:]:
                self.lowest.show_value(ks[0])
                self.highest.show_value(ks[-1])
        self.models.show_model(chosen, study.entry.points.dimensions)
        shaped = study.entry.points.dimensions > 0
        self.models.setVisible(shaped)
        criterion = selection.scope.criterion if selection else self.criterion.choice
        self._offer_criteria(criterion)
        self.compare.setEnabled(not self._batch_fits.busy)
        self._offer_next_step(indices := self._batch_fits.fit_table)
        if bool(indices) != self._shows_indices:  # the other table's place means nothing here
            self._shows_indices = bool(indices)
            self.table.scrollToTop()
        self.table.setToolTip("" if indices else "Click a fit to open it")
        if indices:
            self._ranked = []
            self.table.show_grid(fit_grid(indices, self._display.style), theme.info)
            self.remarks.setText(" ".join([*fit_notes(indices), indices.obstacle]).strip())
        else:
            self._show_ranking(selection, criterion, shaped)

    def _show_ranking(self, selection: Selection | None, criterion: str, shaped: bool) -> None:
        theme = self._display.theme
        scores = selection.scores if selection else []
        self._ranked = ranked(scores, criterion)
        rows: list[Score | NotFitted] = [
            *self._ranked,
            *(selection.not_fitted if selection else ()),
        ]
        figures = _FIGURES | {criterion: CRITERIA[criterion]}
        headings = [
            "Model",
            "K",
            "Behind",
            *figures.values(),
            "Why it cannot win" if any(fit.reason for fit in rows) else "",
        ]
        colours = model_colours(scores, criterion, theme)

        def cell(row: int, at: int) -> Cell:
            fit = rows[row]
            if at == 0:
                swatch = colours.get(fit.covariance, theme.axis)
                return Cell(
                    COVARIANCE_MODELS[fit.covariance].title if shaped else "Latent classes",
                    swatch=swatch,
                )
            if at in (1, len(headings) - 1):
                return Cell(str(fit.k) if at == 1 else fit.reason)
            if at == 2 and not fit.reason:
                gap = getattr(fit, criterion) - getattr(rows[0], criterion)
                return Cell(f"{gap:,.1f}" if row else "best", repr(gap))
            if at == 2 or isinstance(fit, NotFitted):
                return Cell("×" if at == 2 else "")
            value = getattr(fit, list(figures)[at - 3])
            return Cell(f"{value:,}" if isinstance(value, int) else number(value), repr(value))

        grid = Grid(
            len(rows), len(headings), headings.__getitem__, cell, widths_key=selection, snug=True
        )
        self.table.show_grid(grid, theme.info, self._own_row(selection))
        self.remarks.setText(self._remarks(selection) if selection else "")

    def _own_row(self, selection: Selection | None) -> int | None:
        """That of the model on screen. Find clusters may have other columns, or its own noise."""
        entry, config = self._session.entry, self._session.entry.config
        if not (selection and self._session.study.selection and entry.source is entry.own_source):
            return None
        own = config.algorithm, config.clusters, config.covariance, bool(entry.run.start.noise)
        for score, fit in selection.fits:
            if (SOFT_EM.key, score.k, score.covariance, bool(fit.noise)) == own:
                return self._ranked.index(score)
        return None

    @property
    def _draws(self) -> int:
        return int(self._explorer.loader.named.options.get("likelihood_ratio", DEFAULT_DRAWS))

    def _offer_next_step(self, table: FitTable | None) -> None:
        """One button makes the fit table, and then tests its rows."""
        text, tip = "Fit table", "The indices that papers print, for each K of the model on screen"
        if table:
            text, tip = "Test each K", f"The bootstrap likelihood-ratio test, {self._draws} draws"
        self.indices.setText(text)
        describe(self.indices, text, tip)
        spent = bool(table and (table.draws or table.obstacle)) or self._session.entry.lacks_points
        self.indices.setEnabled(not (spent or self._batch_fits.busy))

    def _tabulate(self) -> None:
        self._batch_fits.tabulate(self._refresh_if_stale, self._draws)

    def _table_the_models(self) -> None:
        """Find clusters makes no such table. One that was cancelled is not begun again."""
        study = self._session.study
        found = study.selection if study.entry.is_answer else None
        if found and found is not self._tabled and not (study.comparison or self._batch_fits.busy):
            self._tabled = found
            self._batch_fits.compare(Scope(None, MCLUST_MODELS, "bic"), asked=False)

    def _remarks(self, selection: Selection) -> str:
        entry, said = self._session.entry, [*selection.warnings, selection.near_tie]
        if entry.is_answer and entry.found and (won := winner(selection.scores, "bic")):
            fit = dict(selection.fits)[won]
            spiked = bool(spikes(fit, entry.own_source.dataset.points))
            said.insert(0, bic_remark(won, entry.found.selection, bool(fit.noise), spiked))
        return " ".join(filter(None, said))

    def _offer_criteria(self, chosen: str) -> None:
        titles = {key: f"Rank by {name}" for key, name in CRITERIA.items()} | {
            "overall": "Rank overall"
        }
        self.criterion.offer([(key, title, _ABOUT[key]) for key, title in titles.items()], chosen)

    def _open(self, row: int) -> None:
        if row < len(self._ranked):
            self._batch_fits.open(self._ranked[row])

    def _compare(self) -> None:
        self.highest.interpretText()
        self.lowest.interpretText()
        low, high = sorted((self.lowest.value(), self.highest.value()))
        models = MCLUST_MODELS if self.models.choice == _ALL else (self.models.choice,)
        self._batch_fits.compare(Scope(tuple(range(low, high + 1)), models, self.criterion.choice))
