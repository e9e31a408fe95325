"""Putting the words of a column in order, which makes it a rating."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QListWidget, QWidget

from ...core.wording import counted
from ...tables.choice import looks_categorical
from ...tables.levels import levels_of
from ...tables.ratings import Steps
from ...tables.source import Source
from ..widgets.controls import Dialog, button, column, label, named, row
from ..widgets.fields import Choice
from .column_roles import CATEGORY, ticked


def word_orders(source: Source) -> dict[str, Steps]:
    """The ratings, then the other columns of a few words, which could become ratings."""
    orders, table = dict(source.spec.ratings), source.table
    for name, cells, role in zip(table.names, table.columns, source.roles, strict=True):
        worded = name not in orders and cells.word_count and name != source.spec.label_column
        if worded and looks_categorical(cells, role) and (levels := levels_of(cells)):
            orders[name] = levels.names
    return orders


class RatingDialog(Dialog):
    """`reselect` takes the changes to the `DataSpec`."""

    def __init__(
        self, parent: QWidget, source: Source, wanted: str, reselect: Callable[..., object]
    ) -> None:
        super().__init__(parent, "Order of words")
        self._source, self._orders = source, word_orders(source)
        self.columns = Choice("Column", "", self._show)
        first = wanted if wanted in self._orders else next(iter(self._orders))
        self.columns.offer([(name, name, "") for name in self._orders], first)
        self.steps = named(QListWidget(), "Steps")
        self.steps.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.alike = QCheckBox()
        answers = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(answers.Ok | answers.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: reselect(**self._changes()))
        moves = column(
            button("Up", "Move the chosen word up", lambda: self._move(-1)),
            button("Down", "Move the chosen word down", lambda: self._move(1)),
            button("Reverse", "Turn the whole order round", lambda: self._list(self._order[::-1])),
            None,
        )
        about = label("The words are fitted as rising numbers, with the lowest on top.", "muted")
        parts = (self.columns, about, row(self.steps, moves), self.alike, self.buttons)
        self.setLayout(column(*parts, margin=12))
        self._show(first)

    @property
    def _order(self) -> Steps:
        return tuple(self.steps.item(at).text() for at in range(self.steps.count()))

    def _others(self) -> list[str]:
        own = self.columns.choice
        words = set(self._orders[own])
        return [n for n, steps in self._orders.items() if n != own and set(steps) == words]

    def _show(self, name: str) -> None:
        self._list(self._orders[name])
        self.alike.setText(f"Also {counted(len(self._others()), 'other column')} with these words")
        self.alike.setVisible(bool(self._others()))

    def _list(self, steps: Steps) -> None:
        self.steps.clear()
        self.steps.addItems(steps)
        self.steps.setCurrentRow(0)

    def _move(self, by: int) -> None:
        at = self.steps.currentRow()
        if at >= 0 and 0 <= at + by < self.steps.count():
            self.steps.insertItem(at + by, self.steps.takeItem(at))
            self.steps.setCurrentRow(at + by)

    def _changes(self) -> dict[str, Any]:
        names = [self.columns.choice, *(self._others() if self.alike.isChecked() else ())]
        ratings = dict(self._source.spec.ratings) | dict.fromkeys(names, self._order)
        changes = ticked(self._source, CATEGORY, names, False, rated=names)
        return changes | {"ratings": tuple(ratings.items())}
