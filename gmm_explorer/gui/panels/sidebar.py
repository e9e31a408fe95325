"""The sidebar: what is shown of the data, which model is fitted, and how it starts."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFormLayout, QFrame, QScrollArea, QWidget

from ...charts.scatter.projection import PRINCIPAL, SEPARATING
from ...core.limits import MAX_CLUSTERS
from ...core.wording import counted, listing
from ...engine.fit.algorithms import ALGORITHMS, SOFT_EM, VITERBI
from ...engine.run.config import NOISE_CHOICES, FitConfig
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
    link,
    literal,
    row,
)
from ..widgets.fields import Choice, Option, WholeNumber
from .answers import Answers
from .column_roles import CATEGORY, ticked
from .shapes import ShapeChoice
from .tuning import TuningPanel

_WIDTH, _LINK_WIDTH = 236, 200
_TOLERANCES = (1e-3, 1e-4, 1e-5, 1e-6, 1e-8, 1e-10, 0.0)
_NOISE_IN_BRIEF = {"on": "outliers set aside", "off": "outliers kept"}
_LARGEST_INT = 2**31 - 1


def options_of(choices: Mapping[str, Any]) -> list[Option]:
    return [(key, choice.title, choice.summary) for key, choice in choices.items()]


class Sidebar(QScrollArea):
    def __init__(self, explorer: Explorer, actions: Mapping[str, QAction]) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        session = self._session = explorer.session
        self._display, change = explorer.display, session.change
        self._name, self._size = Caption("heading"), Caption("muted")
        self._loader = explorer.loader
        self.fit_categories = link("Fit the categories too", "", self._fit_categories)
        self.fit_categories.setStyleSheet("padding: 0; text-align: left")
        self.studies = Choice("Data set", "Each keeps its own runs", explorer.editor.show_study)
        self.x_axis = Choice("X axis", "The column along the scatter's X axis", self._choose_x)
        self.y_axis = Choice("Y axis", "The column along the scatter's Y axis", self._choose_y)
        self.algorithm = Choice("Algorithm", "", lambda key: change(algorithm=key))
        self.clusters = WholeNumber(
            "Clusters", "K, the number of clusters", 1, MAX_CLUSTERS, lambda k: change(clusters=k)
        )
        self.covariance = ShapeChoice(
            "Shape",
            "The covariance model: which shapes the clusters may take",
            lambda key: change(covariance=key),
        )
        self._in_words = label(role="muted", wrap=True)
        self.standardize = check_box(
            "Standardize columns",
            "Fit on z-scores, so that no column wins by its units. Results keep the data's units.",
            lambda on: change(standardize=on),
        )
        self.noise = Choice(
            "Outliers", "A grey, uniform component can take them", lambda key: change(noise=key)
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
            "Most steps",
            "The iteration limit: a run stops here",
            0,
            _LARGEST_INT,
            lambda n: change(max_iter=n),
        )
        self.summary = label(role="muted", wrap=True)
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
        self._swap = link(
            "Swap X and Y", "", lambda: self._choose_x(self._display.projection.axes[1])
        )
        self._shapes = _form(("Shape", self.covariance))
        self._outliers = QWidget()
        self._outliers.setLayout(column(label("Outliers"), self.noise, gap=2))
        self._seeding = _form(("Seed", self.seed))
        self._gain = _form(("Tolerance", self.tolerance))
        self._options = QWidget()
        self._options.setLayout(
            column(
                self._shapes,
                self._in_words,
                self.standardize,
                self._outliers,
                self._seeding,
                self._gain,
                _form(("Most steps", self.limit)),
                row(self._swap, None),
                gap=5,
            )
        )
        self._options.hide()
        more = fold("More options", "Shapes, outliers, the seed and when to stop", self._unfold)
        layout = column(
            column(self._name, self.studies, self._size, self.fit_categories, gap=0),
            self._axes,
            _heading("Model"),
            _form(
                ("Algorithm", self.algorithm), ("Clusters", self.clusters), ("Start", self.method)
            ),
            self.tuning,
            action_button(actions["new_start"]),
            row(more, None),
            self.summary,
            self._options,
            self.answers,
            None,
        )
        layout.setContentsMargins(4, 2, 4, 0)
        self.setWidget(frame("sidebar", layout))
        self.setFixedWidth(_WIDTH)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def _unfold(self, opened: bool) -> None:
        self._options.setVisible(opened)
        self.summary.setHidden(opened)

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
        self._offer_categories()
        only_pair = len(dataset.columns) == 2 and not dataset.categories
        self._axes.setVisible(len(dataset.columns) > 1 and not only_pair)
        self._swap.setVisible(only_pair)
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

    def _offer_categories(self) -> None:
        """Here, since the message that they are left out seldom has one of the two lines."""
        able = self._session.own_config.algorithm in (SOFT_EM.key, VITERBI.key)
        names, offer = self._session.source.unfitted_categories if able else (), self.fit_categories
        offer.setVisible(bool(names))
        texts = (f"Also fit {listing(names, most)}" for most in (4, 3, 2, 1))
        short = (t for t in texts if offer.fontMetrics().horizontalAdvance(t) <= _LINK_WIDTH)
        offer.setText(literal(next(short, offer.accessibleName())))
        describe(offer, offer.accessibleName(), f"Categories that are left out: {listing(names)}")

    def _fit_categories(self) -> None:
        source = self._session.source
        self._loader.reselect(**ticked(source, CATEGORY, source.unfitted_categories, True))

    def _show_config(self) -> None:
        config, algorithm = self._session.config, ALGORITHMS[self._session.config.algorithm]
        self.algorithm.offer(options_of(ALGORITHMS), config.algorithm)
        describe(self.algorithm, "Algorithm", algorithm.summary)
        self.clusters.show_value(config.clusters or self._session.snapshot.mixture.clusters)
        self.clusters.setSpecialValueText(
            "" if config.clusters or not self._session.entry.plan else "to be found"
        )
        labelled = self._session.dataset.classes or config.init == "labels"
        starts = {key: start for key, start in STARTS.items() if start.draw or labelled}
        if config.init != "best":  # the toolbar's Find clusters is the way to that one
            del starts["best"]
        methods = options_of(starts)
        if not isinstance(config.init, str):
            methods.append((config.init, config.start_title, config.start_title))
        self.method.offer(methods, config.init)
        self._show_options(config)

    def _show_options(self, config: FitConfig) -> None:
        """Only those that this algorithm heeds. While they are folded away, a line sums them up."""
        algorithm = ALGORITHMS[config.algorithm]
        dimensions = self._session.dataset.points.dimensions
        shaped = dimensions > 0 and algorithm.option != "epsilon"
        self.covariance.show_model(config.covariance, dimensions)
        shape, _, words = self.covariance.currentText().partition(": ")
        gaussian = algorithm.e_step.gaussian
        self._in_words.setText(words if gaussian else "Only for the vars that are reported")
        self.standardize.setChecked(config.standardize)
        self.noise.offer([(key, title, "") for key, title in NOISE_CHOICES.items()], config.noise)
        self.seed.show_value(config.seed)
        tolerances = sorted({*_TOLERANCES, config.tol}, reverse=True)
        self.tolerance.offer([(t, f"{t:g}" if t else "Off", "") for t in tolerances], config.tol)
        self.limit.show_value(config.max_iter)
        usual = FitConfig()
        said = []
        for control, heeded, setting in (
            (self._shapes, shaped, shape * gaussian),
            (self._in_words, shaped, ""),
            (self.standardize, dimensions > 0, "standardized" * config.standardize),
            (self._outliers, gaussian, _NOISE_IN_BRIEF.get(config.noise, "")),
            (self._seeding, config.random, f"seed {config.seed}"),
            (self._gain, algorithm.soft, f"tolerance {config.tol:g}" * (config.tol != usual.tol)),
        ):
            control.setVisible(heeded)
            said.append(setting * heeded)
        if config.max_iter != usual.max_iter:
            said.append(f"at most {counted(config.max_iter, 'step')}")
        self.summary.setText(" · ".join(filter(None, said)))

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
