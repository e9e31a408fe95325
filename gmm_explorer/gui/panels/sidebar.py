"""The sidebar: what is shown of the data, which model is fitted, and how it starts."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFormLayout, QFrame, QScrollArea, QWidget

from ...charts.scatter.projection import PRINCIPAL, SEPARATING
from ...core.limits import MAX_CLUSTERS
from ...core.wording import counted
from ...engine.fit.algorithms import ALGORITHMS
from ...engine.model.covariance import COVARIANCE_MODELS
from ...engine.run.config import NOISE_CHOICES
from ...engine.run.start_methods import STARTS
from ...tables.table import unique_names
from ..state.explorer import Explorer
from ..state.session import LARGEST_SEED
from ..widgets.controls import (
    Caption,
    action_button,
    check_box,
    column,
    describe,
    fold,
    frame,
    label,
    row,
)
from ..widgets.fields import Choice, Option, WholeNumber
from .answers import Answers
from .tuning import TuningPanel

_WIDTH = 236
_TOLERANCES = (1e-3, 1e-4, 1e-5, 1e-6, 1e-8, 1e-10, 0.0)
_LARGEST_INT = 2**31 - 1


def options_of(choices: Mapping[str, Any]) -> list[Option]:
    return [(key, choice.title, choice.summary) for key, choice in choices.items()]


def covariance_options(dimensions: int) -> list[Option]:
    """Each title has the model in words after a colon."""
    if dimensions <= 1:
        return [
            ("full", "Varying (V): own variance", ""),
            ("tied", "Equal (E): one variance for all", ""),
            ("shrunk", "Shrunk: own variance, drawn towards the shared one", ""),
        ]
    return [(key, f"{model.title}: {model.words}", "") for key, model in COVARIANCE_MODELS.items()]


class Sidebar(QScrollArea):
    def __init__(self, explorer: Explorer, actions: Mapping[str, QAction]) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        session = self._session = explorer.session
        self._display, change = explorer.display, session.change
        self._name, self._size = Caption("heading"), Caption("muted")
        self.studies = Choice("Data set", "Each keeps its own runs", explorer.editor.show_study)
        self.x_axis = Choice("X axis", "The column along the scatter's X axis", self._choose_x)
        self.y_axis = Choice("Y axis", "The column along the scatter's Y axis", self._choose_y)
        self.algorithm = Choice("Algorithm", "", lambda key: change(algorithm=key))
        self.clusters = WholeNumber(
            "Clusters", "K, the number of clusters", 1, MAX_CLUSTERS, lambda k: change(clusters=k)
        )
        self.covariance = Choice(
            "Covariance", "Which shapes the clusters may take", lambda key: change(covariance=key)
        )
        self.covariance.abridged = True
        self._in_words = label(role="muted", wrap=True)
        self.standardize = check_box(
            "Standardize columns",
            "Fit on z-scores, so that no column wins by its units. Results keep the data's units.",
            lambda on: change(standardize=on),
        )
        self.noise = Choice(
            "Noise", "A uniform component that takes the outliers", lambda key: change(noise=key)
        )
        self.method = Choice(
            "Start method", "How iteration 0 is made", lambda key: change(init=key)
        )
        self.seed = WholeNumber(
            "Seed", "The same seed gives the same start", 0, LARGEST_SEED, lambda n: change(seed=n)
        )
        self.tolerance = Choice(
            "Tolerance", "Soft EM stops at this gain per point", lambda tol: change(tol=tol)
        )
        self.limit = WholeNumber(
            "Iteration limit", "A run stops here", 0, _LARGEST_INT, lambda n: change(max_iter=n)
        )
        self.tuning = TuningPanel(explorer)
        self.answers = Answers(explorer)
        self._lay_out(actions)
        self._shown: object = None
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        tables = [study.table for study in session.workspace.studies]
        shown = session.config, session.entry.plan, session.source, self._display.projection, tables
        if shown != self._shown:
            self._shown = shown
            self._show_config()
            self._show_data()

    def _lay_out(self, actions: Mapping[str, QAction]) -> None:
        self._axes = _form(("X", self.x_axis), ("Y", self.y_axis))
        stopping = _form(("Tolerance", self.tolerance), ("Limit", self.limit))
        stopping.hide()
        more = fold(
            "Stopping rule", "Show the tolerance and the iteration limit", stopping.setVisible
        )
        model = (("Algorithm", self.algorithm), ("Clusters", self.clusters))
        self._shapes = _form(("Covariance", self.covariance))
        layout = column(
            column(self._name, self.studies, self._size, gap=0),
            self._axes,
            _heading("Model"),
            _form(*model),
            self._shapes,
            self._in_words,
            self.tuning,
            _form(("Noise", self.noise)),
            self.standardize,
            _heading("Start"),
            _form(("Method", self.method), ("Seed", self.seed)),
            row(action_button(actions["new_start"]), action_button(actions["best"]), gap=4),
            row(more, None),
            stopping,
            self.answers,
            None,
        )
        layout.setContentsMargins(4, 2, 4, 0)
        self.setWidget(frame("sidebar", layout))
        self.setFixedWidth(_WIDTH)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def _show_data(self) -> None:
        dataset, axes = self._session.dataset, self._display.projection.axes
        workspace = self._session.workspace
        tables = [study.table for study in workspace.studies]
        names = unique_names([f"{t.name}: {t.part}" if t.parts[1:] else t.name for t in tables])
        self.studies.offer([(at, name, name) for at, name in enumerate(names)], workspace.shown)
        self.studies.setVisible(len(names) > 1)
        self._name.setVisible(len(names) == 1)
        self._name.setText(dataset.name)
        rows = counted(dataset.points.count, "point")
        if self._session.source.spec.left_out:
            rows = f"{dataset.points.count:,} of {self._session.source.table.row_count:,} rows"
        fitted = len(dataset.columns) + len(dataset.categories)
        self._size.setText(f"{rows} · {counted(fitted, 'column')}")
        self._axes.setVisible(len(dataset.columns) > 1)
        columns = [(index, name, name) for index, name in enumerate(dataset.columns)]
        for at, (choice, axis) in enumerate(zip((self.x_axis, self.y_axis), axes, strict=False)):
            apart, spread = "Where the clusters lie farthest apart", "The directions of most spread"
            planes = [
                (SEPARATING[at], f"Best separation {at + 1}", apart),
                (PRINCIPAL[at], f"Principal comp. {at + 1}", spread),
            ]
            if len(columns) <= 2:
                planes = planes[1:] if dataset.categories else []
            choice.offer([*planes, *columns], axis)

    def _show_config(self) -> None:
        config, algorithm = self._session.config, ALGORITHMS[self._session.config.algorithm]
        self.algorithm.offer(options_of(ALGORITHMS), config.algorithm)
        describe(self.algorithm, "Algorithm", algorithm.summary)
        model = COVARIANCE_MODELS[config.covariance]
        dimensions = self._session.dataset.points.dimensions
        for control in (self._shapes, self._in_words, self.standardize):
            control.setVisible(dimensions > 0)
        in_one_column = model.key if model.shrunk else "full" if model.code[0] == "V" else "tied"
        self.covariance.offer(
            covariance_options(dimensions), model.key if dimensions > 1 else in_one_column
        )
        words = self.covariance.currentText().partition(": ")[2]
        self._in_words.setText(
            words if algorithm.e_step.gaussian else "K-means uses it only for its vars"
        )
        self.clusters.show_value(config.clusters or self._session.snapshot.mixture.clusters)
        self.clusters.setSpecialValueText(
            "" if config.clusters or not self._session.entry.plan else "to be found"
        )
        self.noise.offer([(key, title, "") for key, title in NOISE_CHOICES.items()], config.noise)
        self.covariance.setEnabled(algorithm.option != "epsilon")
        self.noise.setEnabled(algorithm.e_step.gaussian)
        self.standardize.setChecked(config.standardize)
        labelled = self._session.dataset.classes or config.init == "labels"
        methods = options_of(
            {key: start for key, start in STARTS.items() if start.draw or labelled}
        )
        if not isinstance(config.init, str):
            methods.append((config.init, config.start_title, config.start_title))
        self.method.offer(methods, config.init)
        self.seed.show_value(config.seed)
        self.seed.setEnabled(config.random)
        tolerances = sorted({*_TOLERANCES, config.tol}, reverse=True)
        self.tolerance.offer([(t, f"{t:g}" if t else "Off", "") for t in tolerances], config.tol)
        self.tolerance.setEnabled(algorithm.soft)
        self.limit.show_value(config.max_iter)

    def _choose_x(self, axis: int) -> None:
        self._display.set_axes(self._paired(axis, *self._display.projection.axes))

    def _choose_y(self, axis: int) -> None:
        axes = self._paired(axis, *self._display.projection.axes[::-1])
        self._display.set_axes(axes if min(axes) < 0 else axes[::-1])

    @staticmethod
    def _paired(chosen: int, replaced: int, other: int) -> tuple[int, int]:
        """The new axis and its partner. Choosing the partner's column swaps the two."""
        if chosen < 0:
            return PRINCIPAL if chosen in PRINCIPAL else SEPARATING
        if other < 0:
            return chosen, int(chosen == 0)
        return chosen, replaced if other == chosen else other


def _heading(text: str) -> QWidget:
    heading = label(text, "heading")
    heading.setContentsMargins(0, 8, 0, 0)
    heading.setIndent(0)
    return heading


def _form(*fields: tuple[str, QWidget]) -> QWidget:
    form = QWidget()
    layout = QFormLayout(form, verticalSpacing=5)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for text, field in fields:
        name = label(text)
        name.setBuddy(field)
        name.setMinimumWidth(76 if len(text) > 1 else 12)
        layout.addRow(name, field)
    return form
