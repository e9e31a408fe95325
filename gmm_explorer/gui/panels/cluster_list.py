"""The clusters, to be named, recoloured, reordered and grouped."""

from functools import partial

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QMenu

from ...charts.base.grid import Cell, Grid
from ...charts.base.themes import NOISE_GREY
from ...charts.text.wording import percent, shortened, size
from ..state.explorer import Explorer
from ..widgets.controls import button, column, literal, row
from ..widgets.grid_view import GridView
from ..widgets.icons import swatch
from .panel import Panel

_HEADINGS = ("Cluster", "Name", "What sets it apart", "Size", "Share")
_NAME = 1


class ClusterList(Panel):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer, explorer.findings.ready)
        self._editor = explorer.editor
        self._findings = explorer.findings
        self.table = GridView("Clusters", explorer.exporter)
        self.table.setToolTip("Click a cluster to select it. Double-click its name to change it.")
        self.table.row_chosen.connect(self._select_row)
        self.table.editing.connect(explorer.playback.pause)
        self.table.setMinimumHeight(40)
        self.name = button(
            "Name", "Name the selected cluster", lambda: self.table.edit_cell(self._chosen, _NAME)
        )
        self.colour = button("Colour", "Recolour the selected cluster", self._offer_colours)
        self.group = button(
            "Group", "Put it under one name with another cluster", self._offer_groups
        )
        self.up = button("Up", "Give it the number before", partial(self._move, -1))
        self.down = button("Down", "Give it the next number", partial(self._move, 1))
        buttons = column(
            row(self.name, self.colour, self.group, gap=3),
            row(self.up, self.down, gap=3),
            None,
            gap=3,
        )
        self.setLayout(row((self.table, 1), buttons, margin=4))

    @property
    def wanted_height(self) -> int:
        return self.table.wanted_height + 10

    def refresh(self) -> None:
        style, mixture = self._display.style, self._session.snapshot.mixture
        summary = self._findings.by_cluster()

        def cell(k: int, at: int) -> Cell:
            noise = k == mixture.clusters
            if at == 0:
                return Cell(
                    "Noise" if noise else str(k + 1),
                    swatch=NOISE_GREY if noise else style.theme.cluster(k),
                )
            if at == _NAME:
                name = style.naming.name(k)
                return Cell(name, name, editable=not noise)
            if not summary or len(summary.sizes) != mixture.groups:
                return Cell("")
            count, share = summary.sizes[k], summary.shares[k]
            texts = summary.words[k], size(count), percent(share, 1)
            return Cell(texts[at - 2], (None, f"{count:.12g}", repr(float(share)))[at - 2])

        grid = Grid(
            0 if style.bare else mixture.groups,
            len(_HEADINGS),
            _HEADINGS.__getitem__,
            cell,
            3,
            lambda k, _, name: self._editor.name_cluster(k, name),
            (style.naming, summary),
            snug=True,
        )
        self.table.show_grid(grid, style.theme.info, style.selected)
        free = not (style.bare or self._session.building or self._session.snapshot.previewed)
        for control, possible in (
            (self.name, True),
            (self.colour, True),
            (self.group, mixture.clusters > 1),
            (self.up, self._chosen > 0),
            (self.down, self._chosen < mixture.clusters - 1),
        ):
            control.setEnabled(free and possible and style.selected is not None)

    @property
    def _chosen(self) -> int:
        return self._display.style.selected or 0

    def _move(self, by: int) -> None:
        self._editor.move_cluster(
            self._chosen, self._chosen + by, self._display.style.theme.clusters
        )

    def _menu(self) -> QMenu:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        return menu

    def _offer_colours(self) -> None:
        menu, paint = self._menu(), partial(self._editor.colour_cluster, self._chosen)
        for colour in self._display.theme.clusters[:10]:
            menu.addAction(swatch(colour), colour, partial(paint, colour))
        menu.addAction("Another…", self._ask_for_colour)
        menu.addAction("The usual", partial(paint, ""))
        menu.popup(self.colour.mapToGlobal(self.colour.rect().bottomLeft()))

    def _ask_for_colour(self) -> None:
        cluster = self._chosen
        colour = QColorDialog.getColor(QColor(self._display.style.theme.cluster(cluster)), self)
        if colour.isValid():
            self._editor.colour_cluster(cluster, colour.name())

    def _offer_groups(self) -> None:
        menu, style, cluster = self._menu(), self._display.style, self._chosen
        for segment in style.naming.segments(self._session.snapshot.mixture.clusters):
            if cluster not in segment:
                title = f"With {literal(shortened(style.naming.title(*segment)))}"
                join = partial(self._editor.group_clusters, cluster, segment[0])
                menu.addAction(swatch(style.theme.cluster(segment[0])), title, join)
            elif segment[1:]:
                menu.addAction("On its own", partial(self._editor.name_cluster, cluster, ""))
        menu.popup(self.group.mapToGlobal(self.group.rect().bottomLeft()))
