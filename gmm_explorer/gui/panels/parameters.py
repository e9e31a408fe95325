"""The Parameters tab: each cluster's size, prior, mean and covariance, ready to be typed over."""

from ...charts.grid import Cell, Grid
from ...charts.parameters import ParameterColumns
from ...charts.themes import NOISE_GREY
from ...charts.wording import size
from ...engine.degeneracy import degeneracies
from ...engine.errors import InputError
from ...tables.cells import number_text, typed_number
from ..state.explorer import Explorer
from ..widgets.controls import Panel, column, label
from ..widgets.grid import grid_text
from ..widgets.grid_view import GridView

_LEADING = ("Cluster", "Size")


class ParametersPanel(Panel):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer.display.changed)
        self._session, self._display, self._editor = (
            explorer.session,
            explorer.display,
            explorer.editor,
        )
        self.table, self.refusal = GridView("Parameters"), label(role="refusal", wrap=True)
        self.table.setToolTip("Double-click a prior, mean or covariance to change it")
        self.table.row_chosen.connect(self._select)
        self.table.editing.connect(explorer.playback.pause)
        self.table.refused.connect(self._refuse)
        self.setLayout(column((self.table, 1), self.refusal, gap=2))
        self.refusal.hide()

    def as_text(self) -> str:
        grid = self._grid()
        return grid_text(grid, range(grid.rows), range(grid.columns))

    def state(self) -> object:
        return self._session.snapshot, self._display.style

    def refresh(self) -> None:
        style = self._display.style
        self.refusal.hide()
        self.table.show_grid(self._grid(), style.theme.info, style.selected)

    def _grid(self) -> Grid:
        snapshot, theme = self._session.snapshot, self._display.style.theme
        mixture, columns = snapshot.mixture, ParameterColumns(self._session.dataset.scale_names)
        degenerate = {
            degeneracy.cluster for degeneracy in degeneracies(mixture, snapshot.problem.points)
        }

        def cell(k: int, at: int) -> Cell:
            if k == mixture.clusters:
                texts = ["Noise", size(snapshot.noise_size), f"{mixture.noise_prior:.4f}"]
                return Cell(texts[at] if at < 3 else "", swatch=None if at else NOISE_GREY)
            fill = theme.warning if k in degenerate else None
            if at == 0:
                return Cell(str(k + 1), swatch=theme.cluster(k), fill=fill)
            if at == 1:
                return Cell(
                    size(snapshot.sizes[k]), number_text(float(snapshot.sizes[k])), fill=fill
                )
            value, text = columns.entry(mixture, k, at - len(_LEADING))
            return Cell(text, number_text(value), fill=fill, editable=True)

        def heading(at: int) -> str:
            return _LEADING[at] if at < len(_LEADING) else columns.heading(at - len(_LEADING))

        def edit(k: int, at: int, text: str) -> None:
            if self._session.building:
                raise InputError("Wait for the new start, or cancel it.")
            value = typed_number(text)
            self._editor.commit(
                columns.edited(snapshot.problem, mixture, k, at - len(_LEADING), value)
            )

        rows = 0 if self._session.entry.plan else mixture.groups
        return Grid(rows, len(_LEADING) + len(columns), heading, cell, edit=edit)

    def _select(self, row: int) -> None:
        self._display.select(row if row < self._session.snapshot.mixture.clusters else None)

    def _refuse(self, message: str) -> None:
        self.refusal.setText(message)
        self.refusal.show()
