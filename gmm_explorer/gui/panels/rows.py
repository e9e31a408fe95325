"""Every row of the table with its cluster, sorted and filtered, and linked with the plots."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit

from ...charts.base.grid import Grid
from ...core.arrays import Integers, Mask
from ...core.errors import InputError
from ...engine.model.cluster_names import ClusterNames
from ...findings.row_list import RowFacts, in_order, matching, row_grid
from ...tables.row_set import RowSet
from ..state.explorer import Explorer
from ..widgets.controls import Caption, column, describe, link, row
from ..widgets.fields import Choice
from ..widgets.row_view import RowView
from ..workers import Memo, is_instant
from .panel import Panel

_INSTANT_ROWS = 20_000
_KINDS: dict[str | int, str] = {
    "all": "All rows",
    "picked": "Selected rows",
    "outliers": "Outliers",
    "skipped": "Not fitted",
}


@dataclass(frozen=True)
class _Wish:
    """`kind` is a key of `_KINDS`, or a cluster's number."""

    kind: str | int
    picked: RowSet | None
    query: str
    order: tuple[int, bool]
    naming: ClusterNames

    def rows(self, facts: RowFacts) -> tuple[RowFacts, Integers, str]:
        """With what is wrong with the query, if anything is."""
        try:
            rows = np.flatnonzero(self._of_kind(facts) & matching(facts, self.naming, self.query))
            fault = ""
        except InputError as error:
            rows, fault = np.flatnonzero(self._of_kind(facts)), str(error)
        at, descending = self.order
        if 0 < at < len(facts.headings):
            return facts, in_order(facts.column(at, self.naming), rows, descending), fault
        return facts, rows[::-1] if descending else rows, fault

    def _of_kind(self, facts: RowFacts) -> Mask:
        if self.kind == "picked":
            return self.picked.mask if self.picked else np.zeros_like(facts.outlier)
        if isinstance(self.kind, int):
            return np.asarray(facts.cluster == self.kind)
        kinds = {"outliers": facts.outlier, "skipped": ~facts.source.used}
        return kinds.get(self.kind, np.ones_like(facts.outlier))


class RowsPanel(Panel):
    def __init__(self, explorer: Explorer) -> None:
        super().__init__(explorer)
        self._exporter = explorer.exporter
        self._picking = explorer.picking
        self._facts: Memo[RowFacts] = Memo(
            explorer.new_worker(True), self.refresh, "Listing the rows"
        )
        self._listed: Memo[tuple[RowFacts, Integers, str]] = Memo(
            explorer.new_worker(True), self.refresh, "Sorting the rows"
        )
        self._rows: Integers = np.empty(0, np.intp)
        self._table = self._session.source.table
        self._own_pick: RowSet | None = None  # made here, so the list does not follow it
        self._followed: RowSet | None = None
        self.kind = Choice("Rows shown", "", lambda _: self._choose_kind())
        self.kind.setMinimumWidth(125)
        self.filter = QLineEdit(
            placeholderText="Filter: a word, or certainty < 90%", clearButtonEnabled=True
        )
        describe(
            self.filter,
            "Filter",
            "A word to look for, or conditions such as: age > 40 and region = north",
        )
        self.filter.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.filter.textChanged.connect(self.refresh)
        self.table, self.count = RowView("Rows", explorer.exporter), Caption("muted")
        self.table.swept.connect(self._pick)
        self.table.copying.connect(self._copy)
        header = self.table.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self.refresh)
        self.pick_all = link(
            "Select these",
            "Select the rows of this list",
            lambda: self._pick(range(len(self._rows)), False),
        )
        self.put_back = link(
            "Put back excluded", "Fit the excluded rows again", explorer.loader.put_back
        )
        foot = row((self.count, 1), self.put_back, self.pick_all)
        self.setLayout(
            column(row(self.kind, (self.filter, 1)), (self.table, 1), foot, margin=5, gap=3)
        )

    def state(self) -> object:
        return (
            self._session.source,
            self._session.snapshot,
            self._display.style,
            self._display.view.picked,
        )

    def refresh(self, *_: object) -> None:
        source, style, picked = self._session.source, self._display.style, self._display.view.picked
        snapshot = None if style.bare else self._session.entry.snapshot
        self._offer_kinds()
        small = source.table.row_count * len(source.table.names) <= _INSTANT_ROWS
        quick = small and (not snapshot or is_instant(snapshot.problem, snapshot.mixture.clusters))
        facts = self._facts.get(
            (source, snapshot, style.naming.names),
            partial(RowFacts.of, source, snapshot, style.naming),
            quick and self._facts.value is not None,
        )
        header, kind = self.table.horizontalHeader(), self.kind.choice
        order = (
            header.sortIndicatorSection(),
            header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        wish = _Wish(
            kind,
            self._followed if kind == "picked" else None,
            self.filter.text(),
            order,
            style.naming,
        )
        listed = None
        if facts and facts.source.table is source.table:  # they may still be another table's
            listed = self._listed.get((facts, wish), partial(wish.rows, facts), small)
        self.put_back.setVisible(bool(source.spec.left_out))
        if not listed or listed[0].source.table is not source.table:
            self._rows = np.empty(0, np.intp)
            self.table.show_grid(Grid(), style.theme.info)
            self.count.setText("Listing the rows…")
            return
        facts, self._rows, fault = listed
        self.table.show_grid(row_grid(facts, self._rows, style, picked), style.theme.info)
        self.pick_all.setVisible(0 < len(self._rows) < source.table.row_count and kind != "picked")
        self.count.setText(fault or f"{len(self._rows):,} of {source.table.row_count:,} rows")

    def _offer_kinds(self) -> None:
        """Points that are picked in a plot become the list."""
        mixture = self._session.snapshot.mixture
        style = self._display.style
        picked = self._display.view.picked
        kinds: dict[str | int, str] = dict(_KINDS)
        for k in [] if style.bare else style.naming.listed(mixture.clusters, mixture.groups):
            title = style.key(k, mixture.clusters)[0]
            kinds[(k + 1) % (mixture.clusters + 1)] = (
                f"Cluster {title}" if k < mixture.clusters else title
            )
        kind = self.kind.choice if self.kind.count() and self.kind.choice in kinds else "all"
        if self._table is not self._session.source.table:
            self._table, kind = self._session.source.table, "all"
            with (
                QSignalBlocker(self.filter),
                QSignalBlocker(header := self.table.horizontalHeader()),
            ):
                self.filter.clear()
                header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        if picked is not self._own_pick:
            self._own_pick = self._followed = picked
            kind = "picked" if picked else "all" if kind == "picked" else kind
        self.kind.offer([(key, title, "") for key, title in kinds.items()], kind)

    def _choose_kind(self) -> None:
        self._followed = self._display.view.picked
        self.refresh()

    def _pick(self, shown: range, adding: bool) -> None:
        old, rows = self._display.view.picked, self._rows[shown.start : shown.stop]
        mask = old.mask.copy() if adding and old else np.zeros(self._table.row_count, bool)
        mask[rows] = not (adding and len(rows) == 1 and mask[rows[0]])
        if (picked := RowSet.of(mask)) != old:
            self._own_pick = picked
            self._display.pick(picked)

    def _copy(self, exact: bool) -> None:
        if self._display.view.picked:
            self._picking.copy(exact)
        else:
            self._exporter.copy_table(self.table.grid, exact)
