"""The parameters: each cluster's size, prior, mean and covariance, ready to be typed over."""

from ...charts.base.grid import Cell, Grid
from ...charts.base.themes import NOISE_GREY
from ...charts.runs.parameters import ParameterColumns, scale_titles
from ...charts.text.wording import prior_text, shortened, size
from ...core.errors import InputError
from ...engine.optimise.degeneracy import degeneracies
from ...tables.cells import number_text, typed_number
from ..state.explorer import Explorer
from ..widgets.controls import column, fold, label, row
from ..widgets.fields import Choice
from ..widgets.grid_view import GridView
from .panel import Panel

_LEADING = ("Cluster", "Size")


class ParametersPanel(Panel):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer)
        self._editor = explorer.editor
        self.table = GridView("Parameters", explorer.exporter)
        self.refusal = label(role="refusal", wrap=True)
        self.table.setToolTip("Double-click a parameter to change it")
        self.table.row_chosen.connect(self._select_row)
        self.table.editing.connect(explorer.playback.pause)
        self.table.refused.connect(self._refuse)
        self.fold = fold("Parameters", "Show or hide the parameters", self._rearrange, opened=True)
        self.part = Choice("Parameters shown", "", self._rearrange)
        self.part.setMinimumWidth(118)
        left = column(row(self.fold, None), self.part, None, gap=2)
        self.setLayout(row(left, (column((self.table, 1), self.refusal, gap=2), 1), margin=3))
        self.table.setMinimumHeight(40)
        self.refusal.hide()

    @property
    def wanted_height(self) -> int:
        least = self.minimumSizeHint().height()
        return max(least, self.table.wanted_height + 8) if self.fold.isChecked() else least

    def state(self) -> object:
        return self._session.snapshot, self._display.style

    def refresh(self) -> None:
        style, dataset = self._display.style, self._session.dataset
        parts = ParameterColumns(dataset.columns, dataset.categories).parts
        kept = [self.part.itemText(at) for at in range(self.part.count())] == list(parts)
        chosen = self.part.choice if kept else next(iter(parts))
        self.part.offer([(part, part, "") for part in parts], chosen)
        self.part.setVisible(len(parts) > 1 and self.fold.isChecked())
        self.table.setVisible(self.fold.isChecked())
        self.refusal.hide()
        self.table.show_grid(self.grid(parts[chosen]), style.theme.info, style.selected)

    def _rearrange(self, _: object) -> None:
        self.refresh()
        self.refreshed.emit()

    def grid(self, part: range | None = None) -> Grid:
        snapshot, style = self._session.snapshot, self._display.style
        dataset, mixture = self._session.dataset, snapshot.mixture
        columns = ParameterColumns(scale_titles(dataset), dataset.categories)
        theme, shown = style.theme, part or range(1, len(columns))

        # Blank rows, or the first stroke would move the plots.
        waiting = self._session.entry.lacks_points

        def position(at: int) -> int:
            return shown[at - len(_LEADING) - 1] if at > len(_LEADING) else 0

        degenerate = {
            degeneracy.cluster for degeneracy in degeneracies(mixture, snapshot.problem.points)
        }

        def cell(k: int, at: int) -> Cell:
            if waiting:
                return Cell("" if at else str(k + 1))
            if k == mixture.clusters:
                texts = ["Noise", size(snapshot.noise_size), prior_text(mixture.noise_prior)]
                return Cell(texts[at] if at < 3 else "", swatch=None if at else NOISE_GREY)
            fill = theme.warning if k in degenerate else None
            if at == 0:
                title = style.naming.title(k)
                return Cell(shortened(title, 24), title, swatch=theme.cluster(k), fill=fill)
            if at == 1:
                return Cell(
                    size(snapshot.sizes[k]), number_text(float(snapshot.sizes[k])), fill=fill
                )
            value, text = columns.entry(mixture, k, position(at))
            meter = (value, theme.cluster(k)) if columns.is_probability(position(at)) else None
            return Cell(text, number_text(value), fill=fill, editable=True, meter=meter)

        def heading(at: int) -> str:
            if at == 1 and snapshot.problem.algorithm.soft:
                return "Soft size"  # the sum of responsibilities, where other views count points
            return _LEADING[at] if at < len(_LEADING) else columns.heading(position(at))

        def edit(k: int, at: int, text: str) -> None:
            if self._session.building:
                raise InputError("Wait for the new start, or cancel it.")
            value = typed_number(text)
            self._editor.commit(columns.edited(snapshot.problem, mixture, k, position(at), value))

        rows = 0 if self._session.entry.plan and not waiting else mixture.groups
        return Grid(
            rows,
            len(_LEADING) + 1 + len(shown),
            heading,
            cell,
            edit=edit,
            widths_key=style.naming,
            snug=True,
        )

    def _refuse(self, message: str) -> None:
        self.refusal.setText(message)
        self.refusal.show()
