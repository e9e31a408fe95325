"""Choosing what an exported figure shows, its size, its format and its resolution."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QDialogButtonBox, QDoubleSpinBox, QFormLayout, QWidget

from ...charts.figures import (
    CM_PER_INCH,
    FIGURE_FORMATS,
    LEAST_DPI,
    LEAST_INCHES,
    MOST_INCHES,
    PANELS,
    Inches,
    usual_size,
)
from ..state.tabs import PLOTS
from ..widgets.controls import Dialog, describe, label, row
from ..widgets.fields import Choice, WholeNumber

_OF_THE_RUN = ("all", "scatter", "curve", "attribution")
_TITLES = PANELS | {"applied": "The model on other data"}


class FigureDialog(Dialog):
    """`chosen` gets the plot, the suffix or None for the clipboard, the dpi and the size."""

    def __init__(
        self,
        parent: QWidget,
        others: Sequence[str],
        plot: str,
        stepped: bool,
        chosen: Callable[[str, str | None, int, Inches], None],
    ) -> None:
        super().__init__(parent, "Export a figure")
        self.setMinimumWidth(360)
        self._stepped, self._chosen = stepped, chosen
        titles = {key: PANELS[key] for key in _OF_THE_RUN} | {
            key: PLOTS[key][0] if key in PLOTS else _TITLES[key] for key in others
        }
        self.panel = Choice("Plots", "", self._choose_panel)
        self.panel.offer(
            [(k, title, "") for k, title in titles.items()],
            plot if plot in titles else next((key for key in others if key in PLOTS), "all"),
        )
        self.sides = [_centimetres(name) for name in ("Width", "Height")]
        self.dpi = WholeNumber(
            "Resolution", "In SVG and PDF, that of the points", LEAST_DPI, 999, lambda _: None
        )
        self.dpi.setSuffix(" dpi")
        self.format = Choice(
            "Format", "A GIF shows the run up to this iteration", self._choose_format
        )
        self._choose_panel(self.panel.choice)
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Save | standard.Cancel)
        self.copy = buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.clicked.connect(self._copy)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: self._hand_over(self.format.choice))
        form = QFormLayout(self)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.addRow("&Plots", self.panel)
        form.addRow("Size", row((self.sides[0], 1), label("×"), (self.sides[1], 1)))
        form.addRow("&Format", self.format)
        form.addRow("&Resolution", self.dpi)
        form.addRow(buttons)

    def _hand_over(self, suffix: str | None) -> None:
        width, height = (side.value() / CM_PER_INCH for side in self.sides)
        self._chosen(self.panel.choice, suffix, self.dpi.value(), (width, height))

    def _copy(self) -> None:
        self._hand_over(None)
        self.reject()

    def _choose_panel(self, panel: str) -> None:
        for side, inches in zip(self.sides, usual_size(panel), strict=True):
            side.setValue(inches * CM_PER_INCH)
        animated = self._stepped and panel in (*_OF_THE_RUN, "picture", "probabilities")
        formats = {
            suffix: name
            for suffix, (name, _, _) in FIGURE_FORMATS.items()
            if animated or suffix != ".gif"
        }
        kept = self.format.count() and self.format.choice in formats
        self.format.offer(
            [(*item, "") for item in formats.items()], self.format.choice if kept else ".png"
        )
        if not kept:
            self._choose_format(".png")

    def _choose_format(self, suffix: str) -> None:
        _, usual, most = FIGURE_FORMATS[suffix]
        self.dpi.setMaximum(most)
        self.dpi.show_value(usual)


def _centimetres(name: str) -> QDoubleSpinBox:
    box = QDoubleSpinBox(suffix=" cm", decimals=2)
    box.setRange(LEAST_INCHES * CM_PER_INCH, MOST_INCHES * CM_PER_INCH)
    describe(box, name, "Text keeps its size, so choose the size that it will have on the page")
    return box
