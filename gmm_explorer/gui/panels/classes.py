"""The Known classes tab: the clusters beside the classes that they match."""

from ...charts.grid import Cell, Grid
from ...charts.parameters import ParameterColumns
from ...charts.themes import Theme
from ...engine.model.mixture import Mixture
from ...tables.cells import number_text
from ..state.analyses import Match
from ..state.explorer import Explorer
from ..widgets.controls import Caption, Panel, column, row
from ..widgets.grid_view import GridView


class ClassesPanel(Panel):
    """While it is open, the scatter shows the supervised ellipses."""

    def __init__(self, explorer: Explorer) -> None:
        self._session, self._display = explorer.session, explorer.display
        self._analyses = explorer.analyses
        super().__init__(self._analyses.ready, self._display.changed)
        self.summary = Caption("heading")
        self.confusion = GridView("Confusion matrix")
        self.parameters = GridView("Fitted and supervised parameters")
        self.confusion.setToolTip("How many points of each class went to each cluster")
        self._clusters: list[int | None] = []
        for table in (self.confusion, self.parameters):
            table.row_chosen.connect(self._select)
        tables = row((self.confusion, 2), (self.parameters, 3), gap=16)
        self.setLayout(column(row((self.summary, 1), margin=2), (tables, 1), gap=0))

    def refresh(self) -> None:
        comparison, supervised = (
            self._analyses.match(),
            self._analyses.supervised(self._session.dataset),
        )
        style = self._display.style
        if not comparison or not supervised:
            self.summary.setText("Comparing…")
            for table in (self.confusion, self.parameters):
                table.show_grid(Grid(), style.theme.info)
            return
        agreement, classes = comparison.agreement, comparison.classes
        self.summary.setText(
            f"Against “{classes.column}”: accuracy {agreement.accuracy:.2%} · "
            f"adjusted Rand index {agreement.adjusted_rand_index:.4f}"
        )
        self._clusters = [agreement.matches.get(code) for code in range(len(classes.names))]
        chosen = style.selected is not None and style.selected in self._clusters
        marked = self._clusters.index(style.selected) if chosen else None
        columns = ParameterColumns(self._session.dataset.scale_names)
        beside = _side_by_side(comparison, supervised, columns, style.theme)
        self.confusion.show_grid(_confusion(comparison, style.theme), style.theme.info, marked)
        self.parameters.show_grid(beside, style.theme.info, marked)

    def _select(self, row: int) -> None:
        cluster = self._clusters[row]
        if (cluster or 0) < self._session.snapshot.mixture.clusters:
            self._display.select(cluster)


def _class_cell(comparison: Match, code: int, theme: Theme) -> Cell:
    cluster = comparison.agreement.matches.get(code)
    ink = theme.faded if cluster is None else theme.cluster(cluster)
    return Cell(comparison.classes.names[code], swatch=ink)


def _confusion(comparison: Match, theme: Theme) -> Grid:
    """Clusters stand in the order of their classes, so that the matches form the diagonal."""
    counts, matches = comparison.agreement.confusion, comparison.agreement.matches
    order = list(dict.fromkeys([*matches.values(), *range(counts.shape[1])]))

    def cell(code: int, at: int) -> Cell:
        if not at:
            return _class_cell(comparison, code, theme)
        count, matched = counts[code, order[at - 1]], matches.get(code) == order[at - 1]
        return Cell(
            f"{count:,.0f}" if count else "·", str(count), fill=theme.hover if matched else None
        )

    clusters = comparison.snapshot.mixture.clusters
    headings = ["Class", *(f"to {k + 1}" if k < clusters else "noise" for k in order)]
    return Grid(len(counts), len(headings), headings.__getitem__, cell)


def _side_by_side(
    comparison: Match, supervised: Mixture, columns: ParameterColumns, theme: Theme
) -> Grid:
    fitted, matches = comparison.snapshot.mixture, comparison.agreement.matches

    def cell(code: int, at: int) -> Cell:
        if not at:
            return _class_cell(comparison, code, theme)
        position, is_class = divmod(at - 1, 2)
        if not is_class and code not in matches:
            return Cell("")
        model, index = (supervised, code) if is_class else (fitted, matches[code])
        value, text = columns.entry(model, index, position)
        return Cell(text, number_text(value), fill=theme.window if is_class else None)

    def heading(at: int) -> str:
        return "Class" if not at else columns.heading((at - 1) // 2) if at % 2 else "known"

    return Grid(supervised.clusters, 1 + 2 * len(columns), heading, cell)
